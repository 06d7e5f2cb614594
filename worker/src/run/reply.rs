//! The agent's reply, checked as it arrives. Only checked pieces go on to the recorder.

use std::sync::{Arc, Mutex};

use surfaced_catalog::{
    Accepted, Catalog, Draft, Limits, Rejection, Surfaces, UrlPolicy, urls_in_text,
};
use surfaced_shared::config::Config;
use surfaced_shared::json::abridge;
use surfaced_shared::store::{Change, RunContext};
use surfaced_shared::{DiscardReason, Usage};
use tokio::sync::Notify;

use super::Recorder;
use crate::agents::Reply;
use crate::lock;
use crate::roster::Profile;

/// How much of a refused reply the agent is shown again.
const QUOTED_BYTES: usize = 64 * 1024;

pub(crate) struct CheckedReply {
    catalog: Arc<Catalog>,
    stored: Surfaces,
    limits: Limits,
    recorder: Recorder,
    overflow: Notify,
    state: Mutex<State>,
}

struct State {
    urls: UrlPolicy,
    /// `None` between answers, when a task that the agent left behind must not be heard.
    draft: Option<Draft>,
    written: String,
}

impl CheckedReply {
    pub(super) fn new(
        config: &Config,
        profile: &Profile,
        context: &RunContext,
        recorder: Recorder,
    ) -> Self {
        let mut urls = UrlPolicy::new(&config.ui.media_hosts);
        urls.trust(context.trusted_urls.iter().cloned());
        urls.trust(profile.instructions.iter().flat_map(|text| urls_in_text(text)));
        Self {
            catalog: context.catalog.clone(),
            stored: context.surfaces.clone(),
            limits: config.limits.ui.clone(),
            recorder,
            overflow: Notify::new(),
            state: Mutex::new(State { urls, draft: None, written: String::new() }),
        }
    }

    pub(super) fn begin(&self) {
        self.clear(&mut lock(&self.state));
    }

    /// Judges the whole reply. A refusal comes with the text that was refused.
    pub(super) fn finish(&self) -> Result<Accepted, (String, Rejection)> {
        let mut state = lock(&self.state);
        let draft = state.draft.take().unwrap_or_else(|| self.empty_draft(&state));
        draft.finish().map_err(|rejection| (abridge(&state.written, QUOTED_BYTES), rejection))
    }

    /// Returns once the reply has passed its size limit.
    pub(super) async fn overflowed(&self) {
        while !lock(&self.state).draft.as_ref().is_some_and(Draft::is_hopeless) {
            self.overflow.notified().await;
        }
    }

    /// Lets the reply use URLs that a tool has just returned.
    pub fn trust(&self, urls: &[String]) {
        let mut state = lock(&self.state);
        state.urls.trust(urls.iter().cloned());
        if let Some(draft) = &mut state.draft {
            draft.trust(urls.iter().cloned());
        }
    }

    fn empty_draft(&self, state: &State) -> Draft {
        Draft::new(
            self.catalog.clone(),
            self.stored.clone(),
            self.limits.clone(),
            state.urls.clone(),
        )
    }

    fn clear(&self, state: &mut State) {
        state.draft = Some(self.empty_draft(state));
        state.written.clear();
    }
}

impl Reply for CheckedReply {
    fn write(&self, text: &str) {
        let State { draft: Some(draft), written, .. } = &mut *lock(&self.state) else { return };
        if written.len() <= QUOTED_BYTES {
            written.push_str(text);
        }
        self.recorder.stream(draft.feed(text));
        if draft.is_hopeless() {
            self.overflow.notify_one();
        }
    }

    fn restart(&self) {
        let mut state = lock(&self.state);
        if state.draft.is_some() {
            self.recorder.send(Change::Discard(DiscardReason::Retry));
            self.clear(&mut state);
        }
    }

    fn count(&self, usage: Usage) {
        self.recorder.count(usage);
    }
}
