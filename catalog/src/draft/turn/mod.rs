//! Applies a reply's messages to a copy of the surfaces, and decides what may be released.

mod batch;
mod block;
mod components;
mod expansion;
mod fetches;
mod outlines;
mod previews;
mod showing;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::trust::Trust;
use super::{Accepted, Piece};
use crate::catalog::ENVELOPE;
use crate::message::{self, COMPONENTS, CREATE, DATA, OPERATIONS};
use crate::parts::Parts;
use crate::problem::{Problem, Rejection, Rule, quote, some_of};
use crate::scene::{Budget, Context, Scene};
use crate::{
    BASIC_CATALOG_ID, Catalog, Limits, RICH_CATALOG_ID, Shorthand, Surface, Surfaces, UrlPolicy,
    data,
};
use batch::Batch;
use block::Block;
use fetches::Fetches;

/// More would not help an agent, and would crowd out its task.
const MOST_PROBLEMS: usize = 100;

#[derive(Debug)]
pub(super) struct Turn {
    catalog: Arc<Catalog>,
    pub limits: Limits,
    pub trust: Trust,
    pub shorthand: Shorthand,
    pub fetches: Fetches,
    /// How many more bytes references and views may add to the reply.
    expansion_room: usize,
    budget: Budget,
    preview_budget: Budget,
    /// As they were before the turn.
    stored: Surfaces,
    /// The ids that it has needed, and found not loaded.
    unloaded: IndexSet<String>,
    /// Which surfaces are live, and their order. Those in `open` have newer content there.
    surfaces: Surfaces,
    open: IndexMap<String, Open>,
    changed: IndexSet<String>,
    batch: Option<Batch>,
    block: Option<Block>,
    /// Once there is one, no more UI is released.
    problems: IndexSet<Problem>,
    /// The faults in each surface's outline. They stop nothing until the turn's end.
    bad_lines: IndexMap<String, Vec<Problem>>,
    a2ui: Vec<Value>,
    pieces: Vec<Piece>,
}

/// A surface that the turn is changing.
#[derive(Debug)]
struct Open {
    /// Whether JSON has changed the data since an outline's sums and conditions were worked out.
    is_stale: bool,
    surface: Surface,
    scene: Scene,
    data_bytes: usize,
}

impl Turn {
    pub fn new(catalog: Arc<Catalog>, stored: Surfaces, limits: Limits, urls: UrlPolicy) -> Self {
        Self {
            catalog,
            budget: Budget(limits.steps()),
            preview_budget: Budget(limits.steps()),
            shorthand: Shorthand::default(),
            fetches: Fetches::default(),
            expansion_room: limits.reply_bytes,
            limits,
            trust: Trust::new(urls, stored.clone()),
            surfaces: stored.clone(),
            stored,
            unloaded: IndexSet::new(),
            open: IndexMap::new(),
            changed: IndexSet::new(),
            batch: None,
            block: None,
            problems: IndexSet::new(),
            bad_lines: IndexMap::new(),
            a2ui: Vec::new(),
            pieces: Vec::new(),
        }
    }

    pub fn say(&mut self, text: String) {
        self.pieces.push(Piece::Text(text));
    }

    pub fn broken(&mut self, cause: String) {
        self.report([Problem::new(Rule::Json, cause)]);
    }

    fn standard_message(&mut self, mut message: Value) {
        let mut problems = ENVELOPE.problems(&message);
        if OPERATIONS.iter().filter(|operation| message.get(operation).is_some()).count() != 1 {
            let text = format!("a message needs exactly one of {}", OPERATIONS.join(", "));
            problems.push(Problem::new(Rule::Schema, text));
        }
        let streamed = self.batch.is_some();
        let Some((operation, id)) = message::target(&message) else { return self.report(problems) };
        let id = &id.to_owned();
        for problem in &mut problems {
            if let Some(path) = data::below(&problem.path, &format!("/{operation}")) {
                problem.path = path.to_owned();
                problem.message.insert_str(0, &format!("in {operation}, "));
            }
        }
        self.report_on(id, problems);

        // An invalid message is applied too, as far as it goes, so that it causes no later errors.
        let mut body = message[operation].take();
        match operation {
            CREATE => self.create(id, &body),
            COMPONENTS if streamed => {}
            COMPONENTS => {
                self.begin_components(id.clone());
                let components =
                    body["components"].as_array_mut().map(std::mem::take).unwrap_or_default();
                components.into_iter().filter(Value::is_object).for_each(|c| self.component(c));
            }
            DATA => {
                let value = body.get_mut("value").map(Value::take);
                self.write(id, body["path"].as_str().unwrap_or_default(), value);
            }
            _ => self.delete(id),
        }
        self.end_components();
        // Its lines would no longer say what it shows. Its passwords are still passwords.
        if let Some(source) = self.open.get_mut(id).and_then(|open| open.surface.outline.as_mut()) {
            source.lines.clear();
        }
    }

    fn create(&mut self, id: &str, body: &Value) {
        let mut problems = Vec::new();
        let mut refuse =
            |rule, at, message: String| problems.push(Problem::new(rule, message).at(at));
        if id.is_empty() || id.len() > 200 || id.contains(char::is_control) {
            refuse(
                Rule::Surface,
                "/surfaceId",
                "an id is 1 to 200 bytes, with no control characters".into(),
            );
        }
        // The rich catalog draws all that the basic one does, and an agent may know only that one.
        let is_known = |id: &&str| {
            *id == self.catalog.id()
                || (*id, self.catalog.id()) == (BASIC_CATALOG_ID, RICH_CATALOG_ID)
        };
        if let Some(other) = body["catalogId"].as_str().filter(|id| !is_known(id)) {
            let message =
                format!("the catalog {} is unknown; use {:?}", quote(other), self.catalog.id());
            refuse(Rule::Surface, "/catalogId", message);
        }
        if self.surfaces.contains(id) {
            let message = "it exists already; update it without createSurface, or delete it first";
            refuse(Rule::Surface, "/surfaceId", message.into());
        } else if self.surfaces.len() >= self.limits.surfaces {
            let oldest = some_of(self.surfaces.ids().take(3));
            let limit = self.limits.surfaces;
            refuse(
                Rule::Limit,
                "",
                format!("at most {limit} surfaces can be live; first delete one, such as {oldest}"),
            );
        }
        if let Some(theme) = body.get("theme") {
            let (parts, mut faults) =
                Parts::check_against(&self.catalog, &self.catalog.theme, theme);
            faults.extend(parts.judge_links(&mut |link| self.trust.judge(&self.catalog, link)));
            problems.extend(faults.into_iter().map(|fault| fault.at("/theme")));
        }
        self.report_on(id, problems);

        let surface = Surface {
            theme: body.get("theme").cloned(),
            send_data_model: body["sendDataModel"] == true,
            ..Surface::new(id, self.catalog.id())
        };
        self.release(surface.creation());
        if !self.surfaces.contains(id) {
            self.surfaces.insert(surface);
            self.open(id);
        }
    }

    /// Renderers ignore the deletion of an unknown surface, and agents send one to be safe.
    fn delete(&mut self, id: &str) {
        if self.surfaces.remove(id) {
            self.open.shift_remove(id);
            self.bad_lines.shift_remove(id);
            self.changed.insert(id.to_owned());
            self.release(message::delete(id));
        }
    }

    fn write(&mut self, id: &str, path: &str, value: Option<Value>) {
        self.open(id);
        self.open[id].is_stale = true;
        match self.try_write(id, path, value) {
            Ok(message) => {
                self.settle(id);
                self.release(message);
            }
            Err(problem) => self.report_on(id, [problem]),
        }
    }

    fn try_write(&mut self, id: &str, path: &str, value: Option<Value>) -> Result<Value, Problem> {
        let bad_path = |cause| Problem::new(Rule::Data, cause).at("/path");
        if !path.is_empty() && !path.starts_with('/') {
            return Err(bad_path(format!("the path {} must start with /", quote(path))));
        }
        data::check_path(path).map_err(bad_path)?;
        self.budget.spend(1)?;
        let pointer = data::resolve("", path);
        let open = &mut self.open[id];
        let written =
            data::write(&mut open.surface.data, &pointer, value.clone()).map_err(bad_path)?;
        open.data_bytes = open.data_bytes.saturating_add_signed(written.growth);
        self.budget.spend(written.growth.unsigned_abs() / 16)?;
        if written.growth > 0 && open.data_bytes > self.limits.data_bytes {
            let limit = self.limits.data_bytes;
            let message =
                format!("its data would exceed {limit} bytes; first remove what is not needed");
            return Err(Problem::new(Rule::Limit, message).at("/value"));
        }
        // Older renderers take null as "remove", so they neither create parents nor lengthen a list
        // for it. They are sent what grew instead, and then differ only in fields that are null.
        let (at, value) = match value {
            Some(Value::Null) => (written.top, data::get(&open.surface.data, written.top).cloned()),
            value => (&*pointer, value),
        };
        self.budget.spend(value.as_ref().map_or(0, data::size) / 16)?;
        let message = message::data(id, at, value);
        self.with_scene(id, |scene, cx| scene.data_changed(written.top, cx));
        Ok(message)
    }

    pub fn take_pieces(&mut self) -> Vec<Piece> {
        if self.problems.is_empty() {
            self.pieces.extend(self.batch.as_mut().and_then(Batch::take_safe));
            self.preview_outline();
        }
        std::mem::take(&mut self.pieces)
    }

    /// The checks that wait for the end of the reply.
    pub fn end(&mut self) {
        if self.mendable().is_some() {
            return;
        }
        // What broken JSON would have defined is unknown, so nothing can be called missing.
        if !self.problems.iter().any(|problem| problem.rule == Rule::Json) {
            Vec::from_iter(self.open.keys().cloned()).iter().for_each(|id| self.close(id));
            self.open.drain(..).for_each(|(_, open)| self.surfaces.insert(open.surface));
            self.check_total();
        }
    }

    /// The bad lines, if there are any and nothing else is wrong.
    pub fn mendable(&self) -> Option<Rejection> {
        let bad_lines = self.bad_lines.values().flatten().take(MOST_PROBLEMS).cloned();
        (self.problems.is_empty() && !self.bad_lines.is_empty())
            .then(|| Rejection::new(bad_lines.collect()))
    }

    fn check_total(&mut self) {
        let limit = self.limits.total_bytes;
        let bytes = if self.changed.is_empty() { 0 } else { self.surfaces.bytes() };
        if bytes > limit && !self.limits.allows_total(self.stored.bytes(), bytes) {
            let message = format!(
                "the surfaces would hold {bytes} bytes in all, and the limit is {limit}; show less, \
                 or delete some, such as the largest: {}",
                self.surfaces.largest()
            );
            self.report([Problem::new(Rule::Limit, message)]);
        }
    }

    pub fn finish(self, text: String) -> Result<Accepted, Rejection> {
        if !(self.problems.is_empty() && self.bad_lines.is_empty()) {
            return Err(self.into_rejection());
        }
        let changed = self.changed.into_iter().collect();
        Ok(Accepted {
            pieces: self.pieces,
            text,
            a2ui: self.a2ui,
            surfaces: self.surfaces,
            changed,
        })
    }

    pub fn into_rejection(self) -> Rejection {
        let bad_lines = self.bad_lines.into_values().flatten();
        Rejection::new(self.problems.into_iter().chain(bad_lines).take(MOST_PROBLEMS).collect())
    }

    /// The checks that wait for the end of the turn.
    fn close(&mut self, id: &str) {
        if let Err(problem) = self.derive_again(id) {
            self.report_on(id, [problem]);
        }
        let problems = self.with_scene(id, Scene::settle);
        self.report_on(id, problems);
        let Open { surface, scene, .. } = &mut self.open[id];
        match scene.graph.orphans() {
            Ok(orphans) => surface.orphans = orphans,
            Err(problems) => return self.report_on(id, problems),
        }
        if surface.fits(&self.limits) {
            return;
        }
        // No message removes a component, so the renderer gets the surface anew.
        surface.drop_orphans();
        if !surface.fits(&self.limits) {
            return self.report_on(id, [self.too_many_components()]);
        }
        let replay = surface.replay();
        self.surfaces.remove(id);
        [message::delete(id)].into_iter().chain(replay).for_each(|message| self.release(message));
    }

    fn too_many_components(&self) -> Problem {
        let Limits { components, component_bytes, .. } = self.limits;
        let message = format!(
            "a surface holds at most {components} components, of {component_bytes} bytes in all; \
             remove some, or draw repeated ones with a template"
        );
        Problem::new(Rule::Limit, message)
    }

    /// Notes that the turn cannot be judged without the surface's content.
    fn require(&mut self, id: &str) {
        if self.surfaces.contains(id) && self.surfaces.get(id).is_none() {
            self.unloaded.insert(id.to_owned());
            self.report_on(id, [Problem::new(Rule::Surface, "it is not loaded")]);
        }
    }

    /// The surfaces without which what has been read so far cannot be judged.
    pub fn missing(&self) -> Vec<String> {
        // A refusal that follows a missing surface may be only for the lack of it.
        if self.unloaded.is_empty() && self.trust.has_refused_url {
            return self.stored.unloaded_ids();
        }
        self.unloaded.iter().cloned().collect()
    }

    /// Makes sure that `self.open` has the surface. An unknown one is reported once, then pretended.
    fn open(&mut self, id: &str) {
        if self.open.contains_key(id) {
            return;
        }
        self.require(id);
        let surface = self.surfaces.get(id).cloned().unwrap_or_else(|| {
            let live = match some_of(self.surfaces.ids().rev()) {
                none if none.is_empty() => String::new(),
                some => format!(", or use one of {some}"),
            };
            let message = format!("it does not exist; send createSurface first{live}");
            self.report_on(id, [Problem::new(Rule::Surface, message).at("/surfaceId")]);
            Surface::new(id, self.catalog.id())
        });
        self.changed.insert(id.to_owned());
        surface.live_data().into_iter().for_each(|message| self.release(message));
        let open = self.opened(surface);
        self.open.insert(id.to_owned(), open);
    }

    /// A live surface as the turn has left it so far, if it is loaded.
    fn live(&self, id: &str) -> Option<&Surface> {
        self.open.get(id).map(|open| &open.surface).or_else(|| self.surfaces.get(id))
    }

    fn opened(&mut self, surface: Surface) -> Open {
        let (catalog, limits, budget) = (&*self.catalog, &self.limits, &mut self.budget);
        let judge = &mut |_: &_| Ok(());
        let scene = Scene::new(
            &surface,
            &mut Context { catalog, limits, data: &surface.data, judge, budget },
        );
        Open { is_stale: false, data_bytes: data::size(&surface.data), surface, scene }
    }

    /// Once the reply has failed nothing is released, and one verdict at its end is enough.
    fn settle(&mut self, id: &str) {
        if self.problems.is_empty() {
            let problems = self.with_scene(id, Scene::settle);
            self.report_on(id, problems);
        }
    }

    fn with_scene<T>(&mut self, id: &str, act: impl FnOnce(&mut Scene, &mut Context) -> T) -> T {
        let Open { surface, scene, .. } = &mut self.open[id];
        let (catalog, limits, budget) = (&*self.catalog, &self.limits, &mut self.budget);
        let judge = &mut |link: &_| self.trust.judge(catalog, link);
        act(scene, &mut Context { catalog, limits, data: &surface.data, judge, budget })
    }

    fn release(&mut self, message: Value) {
        if self.problems.is_empty() {
            self.a2ui.push(message.clone());
            self.pieces.push(Piece::Ui(message));
        }
    }

    fn report_on(&mut self, id: &str, problems: impl IntoIterator<Item = Problem>) {
        self.report(problems.into_iter().map(|problem| problem.on_surface(id)));
    }

    pub fn report(&mut self, problems: impl IntoIterator<Item = Problem>) {
        let room = MOST_PROBLEMS.saturating_sub(self.problems.len());
        self.problems.extend(problems.into_iter().take(room));
    }
}
