//! The agent's reply, checked as it arrives. Only checked pieces go on to the recorder.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use surfaced_catalog::{
    Accepted, Catalog, Fetched, LazyDraft, Limits, RawJson, Rejection, Shorthand, SourceCall,
    StepRef, Surface, Surfaces, UrlPolicy, urls_from_tool, urls_in_text,
};
use surfaced_shared::config::Config;
use surfaced_shared::domain::life::Change;
use surfaced_shared::domain::{DiscardReason, Input, Record, RunContext, StepRecord, Usage};
use surfaced_shared::json::abridge;
use tokio::sync::Notify;

use super::Recorder;
use crate::agents::{Direct, Reply};
use crate::served_agents::ServedAgent;

/// How much of a refused reply the agent is shown again.
const QUOTED_BYTES: usize = 64 * 1024;

pub(crate) struct CheckedReply {
    catalog: Arc<Catalog>,
    limits: Limits,
    recorder: Recorder,
    overflow: Notify,
    pause: Notify,
    state: Mutex<State>,
}

struct State {
    stored: Surfaces,
    urls: UrlPolicy,
    shorthand: Shorthand,
    /// What the reply's sources have given. A reply that is written again does not fetch again.
    fetched: Vec<(SourceCall, Fetched)>,
    /// `None` between answers, when a task that the agent left behind must not be heard.
    draft: Option<LazyDraft>,
    written: String,
    /// The reply whose bad lines the agent is mending. Its draft stays, as does what the client has.
    mended: Option<String>,
}

impl CheckedReply {
    pub(super) fn new(
        config: &Config,
        served: &ServedAgent,
        context: &RunContext,
        recorder: Recorder,
    ) -> Self {
        let mut urls = UrlPolicy::new(&config.ui.media_hosts);
        urls.trust(context.trusted_urls.iter().chain(&context.background.trusted_urls).cloned());
        urls.trust(served.instructions.iter().flat_map(|text| urls_in_text(text)));
        let project = served.views.shorthand(&context.catalog);
        urls.trust(project.views.iter().flat_map(|view| view.urls()));
        urls.trust(project.definitions.iter().flat_map(|component| component.urls()));
        urls.trust(served.actions.values().flat_map(|direct| direct.urls()));
        let numbered = (1..).zip(&context.steps);
        let results = numbered.filter_map(|(step, record)| Some((step, record.data()?.clone())));
        let results = results.map(|(step, data): (u64, _)| (step.into(), data)).collect();
        let direct_events = served.actions.keys().cloned().collect();
        let mut shorthand = Shorthand { results, turn: context.turn, direct_events, ..project };
        shorthand.tools = Some(served.toolset.narrowed_to(&context.caller));
        if let Input::Action { action, .. } = &context.request.command.input {
            shorthand.results.insert(Direct::CLICK.into(), json!(action.context).into());
        }
        shorthand
            .results
            .extend(context.background.message_data.clone().map(|data| (0.into(), data)));
        Self {
            catalog: context.catalog.clone(),
            limits: config.limits.ui.clone(),
            recorder,
            overflow: Notify::new(),
            pause: Notify::new(),
            state: Mutex::new(State {
                stored: context.surfaces.clone(),
                urls,
                shorthand,
                fetched: Vec::new(),
                draft: None,
                written: String::new(),
                mended: None,
            }),
        }
    }

    pub(super) fn begin(&self) {
        let mut state = self.state.lock();
        if state.mended.is_none() {
            self.clear(&mut state);
        }
    }

    /// Whether the last refusal was only of lines, so that the next answer is to be an edit.
    pub(super) fn is_mending(&self) -> bool {
        self.state.lock().mended.is_some()
    }

    pub(super) fn end(&self) {
        self.state.lock().draft.iter_mut().for_each(LazyDraft::end);
    }

    /// The stored surfaces, as far as they are loaded.
    pub(super) fn surfaces(&self) -> Surfaces {
        self.state.lock().stored.clone()
    }

    /// The ids of the surfaces that the checks are waiting for.
    pub(super) fn missing_surfaces(&self) -> Vec<String> {
        self.state.lock().draft.iter().flat_map(LazyDraft::missing).cloned().collect()
    }

    /// The calls of sources that the checks are waiting for.
    pub(super) fn wanted_calls(&self) -> Vec<SourceCall> {
        self.state.lock().draft.iter().flat_map(LazyDraft::wanted).cloned().collect()
    }

    /// Those that have been made.
    pub(super) fn source_calls(&self) -> Vec<SourceCall> {
        self.state.lock().fetched.iter().map(|(call, _)| call.clone()).collect()
    }

    pub(super) fn supply_fetched(&self, more: Vec<(SourceCall, Fetched)>) {
        let State { fetched, draft, .. } = &mut *self.state.lock();
        fetched.extend(more);
        if let Some(draft) = draft {
            self.recorder.stream(draft.supply(fetched.clone()));
        }
    }

    pub(super) fn urls(&self) -> UrlPolicy {
        self.state.lock().urls.clone()
    }

    /// Returns when surfaces or the data of sources may be missing.
    pub(super) async fn paused(&self) {
        self.pause.notified().await;
    }

    pub(super) fn supply(&self, loaded: Vec<Surface>) {
        let State { stored, draft, .. } = &mut *self.state.lock();
        loaded.into_iter().for_each(|surface| stored.insert(surface));
        if let Some(draft) = draft {
            self.recorder.stream(draft.resume(stored.clone()));
        }
    }

    /// Judges the whole reply. A refusal comes with the text that was refused.
    pub(super) fn finish(&self) -> Result<Accepted, (String, Rejection)> {
        let mut state = self.state.lock();
        let mut draft = state.draft.take().unwrap_or_else(|| self.empty_draft(&state));
        let written = std::mem::take(&mut state.written);
        let quoted = abridge(&written, QUOTED_BYTES);
        if state.mended.is_none()
            && let Some((rejection, pieces)) = draft.mend()
        {
            self.recorder.stream(pieces);
            (state.draft, state.mended) = (Some(draft), Some(written));
            return Err((quoted, rejection));
        }
        draft.finish().map_err(|rejection| (quoted, rejection))
    }

    /// Returns once the reply has passed its size limit.
    pub(super) async fn overflowed(&self) {
        while !self.state.lock().draft.as_ref().is_some_and(LazyDraft::is_hopeless) {
            self.overflow.notified().await;
        }
    }

    pub(super) fn links_in(&self, prose: &str) -> Vec<String> {
        self.state.lock().urls.links_in(prose)
    }

    pub fn urls_from_tool(&self, result: &Value, arguments: &[&Value]) -> Vec<String> {
        let State { urls, fetched, .. } = &*self.state.lock();
        let of_sources = fetched.iter().flat_map(|(call, _)| call.arguments.values());
        urls_from_tool(result, &Vec::from_iter(of_sources.chain(arguments.iter().copied())), urls)
    }

    /// Lets the reply use the data and the URLs that a tool has just returned.
    pub fn learn(&self, step: u64, record: &StepRecord, found: &[String]) {
        let State { urls, shorthand, draft, .. } = &mut *self.state.lock();
        urls.trust(found.iter().cloned());
        shorthand.results.extend(record.data().map(|data| (step.into(), data.clone())));
        if let Some(draft) = draft {
            draft.trust(found.to_vec());
            draft.allow(shorthand.clone());
        }
    }

    /// Lets the reply show URLs that the user has just given.
    pub(super) fn trust(&self, given: Vec<String>) {
        let State { urls, draft, .. } = &mut *self.state.lock();
        draft.iter_mut().for_each(|draft| draft.trust(given.clone()));
        urls.trust(given);
    }

    /// Lets the reply use a result of an earlier turn.
    pub(super) fn allow(&self, step: StepRef, data: RawJson) {
        let State { shorthand, draft, .. } = &mut *self.state.lock();
        shorthand.results.insert(step, data);
        draft.iter_mut().for_each(|draft| draft.allow(shorthand.clone()));
    }

    pub(super) fn shorthand(&self) -> Shorthand {
        self.state.lock().shorthand.clone()
    }

    fn empty_draft(&self, state: &State) -> LazyDraft {
        let (catalog, limits) = (self.catalog.clone(), self.limits.clone());
        let mut draft = LazyDraft::new(catalog, state.stored.clone(), limits, state.urls.clone());
        draft.supply(state.fetched.clone());
        draft.allow(state.shorthand.clone());
        draft
    }

    fn clear(&self, state: &mut State) {
        state.draft = Some(self.empty_draft(state));
        state.written.clear();
    }
}

impl Reply for CheckedReply {
    fn write(&self, text: &str) {
        let State { draft: Some(draft), written, .. } = &mut *self.state.lock() else { return };
        if !draft.is_hopeless() {
            written.push_str(text);
        }
        self.recorder.stream(draft.feed(text));
        if draft.is_hopeless() {
            self.overflow.notify_one();
        }
        if draft.is_paused() {
            self.pause.notify_one();
        }
    }

    fn restart(&self) {
        let mut state = self.state.lock();
        if state.draft.is_some() {
            self.recorder.send(Change::Discard(DiscardReason::Retry));
            self.clear(&mut state);
            // Only the edit is taken back, so the reply that it mends is shown again.
            if let State { draft: Some(draft), mended: Some(reply), .. } = &mut *state {
                self.recorder.stream(draft.feed(reply));
                draft.end();
                self.recorder.stream(draft.mend().map(|(_, pieces)| pieces).unwrap_or_default());
            }
        }
    }

    fn count(&self, usage: Usage) {
        self.recorder.count(usage);
    }

    fn record(&self, record: Record) {
        self.recorder.record(record);
    }

    fn keeps_prompts(&self) -> bool {
        self.recorder.keeps_prompts()
    }
}
