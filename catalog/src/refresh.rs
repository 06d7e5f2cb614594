//! Fetches a stored surface's sources again: which calls to make, and what their results change.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde_json::Value;

use crate::data_source::{self, DataSource, Fetched, STATUS_KEY, SourceCall};
use crate::derived::without_derived;
use crate::limits::JSON_DEPTH;
use crate::scene::{Budget, Context, Scene};
use crate::urls::Link;
use crate::{
    ActionError, Catalog, Limits, RawJson, Surface, UrlPolicy, apply_edits, changes, data, message,
    projection,
};

/// A surface with a client's inputs in it, which waits for the results of its calls.
#[derive(Debug)]
pub struct Refresh<'a> {
    catalog: &'a Catalog,
    limits: &'a Limits,
    before: &'a Surface,
    next: Cow<'a, Surface>,
    /// Each with the index of its source.
    calls: Vec<(usize, SourceCall)>,
    /// The paging keys that the client has changed.
    turned: Vec<String>,
}

/// A surface that a refresh has changed, and the messages that change it in a renderer.
#[derive(Debug)]
pub struct Refreshed {
    pub surface: Surface,
    pub a2ui: Vec<Value>,
}

impl Refreshed {
    fn between(before: &Surface, surface: Surface) -> Self {
        let writes = changes::between(&before.data, &surface.data).into_iter();
        let a2ui = writes.map(|(at, value)| message::data(&surface.id, &at, value)).collect();
        Self { surface, a2ui }
    }
}

impl Surface {
    /// Shows a failure beside the data that it has. `None` if it does so already.
    pub fn with_failure(&self, cause: &str) -> Option<Refreshed> {
        let mut surface = self.clone();
        let sources = &mut surface.outline.as_mut()?.sources;
        sources.iter_mut().for_each(|source| source.set_error(Some(cause.into())));
        surface.data[STATUS_KEY] = data_source::status(sources);
        (surface != *self).then(|| Refreshed::between(self, surface))
    }

    /// Whether its outline has a `Source`.
    pub fn is_live(&self) -> bool {
        !self.sources().is_empty()
    }

    /// Whether the latest fetch of one of its sources has failed.
    pub fn is_failing(&self) -> bool {
        self.sources().iter().any(|source| source.error.is_some())
    }

    /// The arguments that its sources were last called with.
    pub fn source_arguments(&self) -> Value {
        let calls = self.sources().iter().map(|source| &source.fetched_with);
        calls.flat_map(|call| call.arguments.values().cloned()).collect()
    }

    /// The part of a client's data model that a refresh takes: the inputs that sources name.
    pub fn source_inputs(&self, data_model: &Value) -> Value {
        let keys = self.sources().iter().flat_map(DataSource::input_keys);
        keys.filter_map(|(key, _)| Some((key.clone(), data_model.get(key)?.clone()))).collect()
    }

    /// Messages that set all that a refresh can change to what this surface has. A run sends them
    /// before its own, since clients may have had refreshes after it read the surface.
    pub fn live_data(&self) -> Vec<Value> {
        let Some(outline) = self.outline.as_ref().filter(|_| self.is_live()) else {
            return Vec::new();
        };
        let mut keys = IndexSet::from([STATUS_KEY.to_owned()]);
        for source in &outline.sources {
            keys.extend(source.input_keys().map(|(key, _)| key).chain([source.key.clone()]));
        }
        for derived in &outline.derived {
            let top = |pointer| data::segments(pointer).next().map(String::from);
            let is_affected = top(&derived.from).is_some_and(|from| keys.contains(&from));
            match top(&derived.rows) {
                None => keys.extend([derived.key.clone()]),
                Some(list) => keys.extend(is_affected.then_some(list)),
            }
        }
        let set = |key: &String| {
            message::data(&self.id, &format!("/{}", data::escape(key)), self.data.get(key).cloned())
        };
        keys.iter().map(set).collect()
    }

    fn sources(&self) -> &[DataSource] {
        self.outline.as_ref().map_or(&[], |outline| &outline.sources)
    }
}

impl<'a> Refresh<'a> {
    /// If `data_model` changes an argument, it calls the sources whose data is for other arguments
    /// or has failed. Otherwise, or if `wants_all` says so, it calls all.
    pub fn new(
        catalog: &'a Catalog,
        limits: &'a Limits,
        before: &'a Surface,
        data_model: Option<&Value>,
        wants_all: bool,
    ) -> Result<Self, ActionError> {
        let mut next = Cow::Borrowed(before);
        if let Some(data_model) = data_model {
            apply_edits(catalog, next.to_mut(), &before.source_inputs(data_model), limits)?;
        }
        let sources = before.sources();
        let keys = sources.iter().filter_map(DataSource::paging_key);
        let turned = keys.filter(|key| next.data[key] != before.data[key]).collect();
        let mut calls = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let mut call = source.call(&next.data);
            if call != source.fetched_with {
                source.reset_page(&mut next.to_mut().data);
                call = source.call(&next.data);
            }
            if let Some(fault) = call.fault.as_ref().filter(|_| data_model.is_some()) {
                return Err(ActionError::UnsafeEdits(fault.clone()));
            }
            calls.push((index, call));
        }
        if !wants_all && calls.iter().any(|(at, call)| *call != sources[*at].call(&before.data)) {
            calls.retain(|(at, call)| {
                *call != sources[*at].fetched_with || sources[*at].error.is_some()
            });
        }
        Ok(Self { catalog, limits, before, next, calls, turned })
    }

    pub fn calls(&self) -> impl Iterator<Item = &SourceCall> {
        self.calls.iter().map(|(_, call)| call)
    }

    /// Takes a result for each of the calls. `None` if the surface stays as it was. Where a call
    /// failed, or its result may not be shown, the old data stays beside the error.
    pub fn finish(&self, results: &[Fetched], mut urls: UrlPolicy) -> Option<Refreshed> {
        if self.has_nothing_new(results) {
            return None;
        }
        let is_known = |it: &Surface| it == self.before && self.undone_paging(it).is_empty();
        let mut surface = self.filled(results, None);
        if is_known(&surface) {
            return None;
        }
        urls.trust(results.iter().flat_map(|fetched| fetched.urls.clone()));
        let fault = self.check(&surface, urls).err();
        if let Some(fault) = &fault {
            surface = self.filled(results, Some(format!("The new data cannot be shown: {fault}")));
            if is_known(&surface) {
                return None;
            }
        }
        if let Some(outline) = &mut surface.outline {
            for ((index, _), fetched) in self.calls.iter().zip(results) {
                if fetched.result.is_ok() && fault.is_none() {
                    outline.sources[*index].fetched_at = Some(fetched.at.clone());
                }
            }
            surface.data[STATUS_KEY] = data_source::status(&outline.sources);
        }
        let mut refreshed = Refreshed::between(self.before, surface);
        refreshed.a2ui.extend(self.undone_paging(&refreshed.surface));
        Some(refreshed)
    }

    /// Sets a client's table back, where it has turned to a page that could not be fetched.
    fn undone_paging(&self, surface: &Surface) -> Vec<Value> {
        let failed = surface.sources().iter().filter(|source| source.error.is_some());
        let keys = failed.filter_map(DataSource::paging_key);
        keys.filter(|key| self.turned.contains(key))
            .map(|key| {
                message::data(&surface.id, &format!("/{key}"), Some(surface.data[&key].clone()))
            })
            .collect()
    }

    /// Most polls end here, before the surface is copied and its sums are worked out.
    fn has_nothing_new(&self, results: &[Fetched]) -> bool {
        let is_known = |((index, call), fetched): (&(usize, SourceCall), &Fetched)| {
            let source = &self.before.sources()[*index];
            let shown = || without_derived(&self.before.data[&source.key]);
            let is_shown =
                |result: &RawJson| projection::keep(&result.parse(), &source.fields) == shown();
            source.error.is_none()
                && *call == source.fetched_with
                && fetched.result.as_ref().is_ok_and(is_shown)
        };
        matches!(self.next, Cow::Borrowed(_)) && self.calls.iter().zip(results).all(is_known)
    }

    /// With the times left as they were, so that the same data gives the same surface.
    fn filled(&self, results: &[Fetched], fault: Option<String>) -> Surface {
        let mut surface = Surface::clone(&self.next);
        let Surface { outline: Some(outline), data: model, .. } = &mut surface else {
            return surface;
        };
        for ((index, call), fetched) in self.calls.iter().zip(results) {
            let source = &mut outline.sources[*index];
            source.set_error(
                fetched.result.as_ref().err().map(ToString::to_string).or(fault.clone()),
            );
            if let (Ok(result), None) = (&fetched.result, &source.error) {
                source.fill(model, &result.parse());
                source.fetched_with = call.clone();
            } else if let Some(key) = source.paging_key() {
                // The old rows stay, and so do their page and order.
                model[&key] = self.before.data[&key].clone();
            }
        }
        model[STATUS_KEY] = data_source::status(&outline.sources);
        outline.derived.iter().for_each(|derived| _ = derived.update(model));
        surface
    }

    /// The checks that a reply's data gets. URLs that the surface shows already stay allowed.
    fn check(&self, surface: &Surface, mut urls: UrlPolicy) -> Result<(), String> {
        let (catalog, limits, data) = (self.catalog, self.limits, &surface.data);
        if data::size(data) > limits.data_bytes.max(data::size(&self.next.data)) {
            return Err(format!("a screen holds {} bytes.", limits.data_bytes));
        }
        if data::depth(data) > JSON_DEPTH {
            return Err(format!("it nests more than {JSON_DEPTH} levels deep."));
        }
        let mut scene = Scene::of_stored(catalog, &self.next, &mut |link| {
            if let Link::Url(url) | Link::Choice(url) = link {
                urls.trust([url.clone()]);
            }
            Ok(())
        });
        let (judge, budget) = (&mut |link: &_| urls.judge(link), &mut Budget(limits.steps()));
        let cx = &mut Context { catalog, limits, data, judge, budget };
        scene.data_changed("", cx);
        scene.settle(cx).first().map_or(Ok(()), |problem| Err(format!("{}.", problem.message)))
    }
}
