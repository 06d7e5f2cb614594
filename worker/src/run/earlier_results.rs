//! Loads the results of earlier turns as the agent names them, in its reply or in a tool's arguments.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use surfaced_catalog::StepRef;
use surfaced_shared::domain::{DialogId, Record, RunContext, Usage};
use surfaced_shared::engine::Engine;
use surfaced_shared::store::history;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::CheckedReply;
use super::retry::DatabaseRetry;
use crate::agents::{AgentError, Reply};
use crate::tools::ResultMemory;

/// What references may copy into one call. It is stored with the step, and shown in its approval.
const ARGUMENT_BYTES: usize = 1 << 20;

/// Stands before the checked reply, and holds text back until the results that it names are there.
pub(super) struct EarlierResults {
    engine: Engine,
    retry: DatabaseRetry,
    dialog_id: DialogId,
    turn: u32,
    reply: Arc<CheckedReply>,
    memory: Arc<ResultMemory>,
    has_missing: Notify,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The end of what has been written, since a reference may be cut anywhere.
    recent: String,
    held: String,
    missing: BTreeSet<StepRef>,
    looked_up: BTreeSet<StepRef>,
}

impl EarlierResults {
    pub fn new(
        engine: &Engine,
        retry: &DatabaseRetry,
        context: &RunContext,
        reply: &Arc<CheckedReply>,
        memory: &Arc<ResultMemory>,
    ) -> Self {
        Self {
            engine: engine.clone(),
            retry: retry.clone(),
            dialog_id: context.lease.dialog_id,
            turn: context.turn,
            reply: reply.clone(),
            memory: memory.clone(),
            has_missing: Notify::new(),
            state: Mutex::default(),
        }
    }

    /// Forgets the text of the answer before.
    pub fn begin(&self) {
        let State { recent, held, missing, .. } = &mut *self.state.lock();
        (*recent, *held, *missing) = Default::default();
    }

    /// Replaces the references in a call's arguments with the data that they name.
    pub async fn fill(&self, arguments: &mut Value) -> Result<(), String> {
        let text = arguments.to_string();
        if !text.contains("\"$step\":") {
            return Ok(());
        }
        let named = self.unread_in(&text, &self.state.lock().looked_up);
        for step in named {
            self.load(step).await.map_err(|error| error.message)?;
        }
        let mut filled = arguments.clone();
        self.reply.shorthand().fill_arguments(&mut filled, ARGUMENT_BYTES)?;
        *arguments = filled;
        Ok(())
    }

    /// Keeps the reply streaming until it is `written`. A read that is under way then is finished.
    pub async fn follow_reply(&self, written: &CancellationToken) -> Result<(), AgentError> {
        while written.run_until_cancelled(self.has_missing.notified()).await.is_some() {
            self.load_missing().await?;
        }
        Ok(())
    }

    pub async fn load_missing(&self) -> Result<(), AgentError> {
        loop {
            let step = {
                let State { held, missing, .. } = &mut *self.state.lock();
                let Some(step) = missing.first() else {
                    if !held.is_empty() {
                        self.reply.write(&std::mem::take(held));
                    }
                    return Ok(());
                };
                *step
            };
            self.load(step).await?;
        }
    }

    async fn load(&self, step: StepRef) -> Result<(), AgentError> {
        let read = || async {
            history::step(&mut self.engine.db(), self.dialog_id, step.turn, step.step).await
        };
        let unread = AgentError::transient("The server could not read an earlier result.");
        let record = self.retry.run(read).await.map_err(|error| unread.because(error))?;
        if let Some(data) = record.as_ref().and_then(|record| record.data()) {
            self.memory.keep(data.text().len()).await;
            self.reply.allow(step, data.clone());
        }
        let mut state = self.state.lock();
        state.looked_up.insert(step);
        state.missing.remove(&step);
        Ok(())
    }

    /// Most prices look like a reference, and name no step that could exist.
    fn unread_in(&self, text: &str, looked_up: &BTreeSet<StepRef>) -> BTreeSet<StepRef> {
        let most_steps = self.engine.config.limits.steps as u64;
        let may_exist = |named: &StepRef| named.turn < Some(self.turn) && named.step <= most_steps;
        StepRef::mentioned_in(text).filter(may_exist).filter(|s| !looked_up.contains(s)).collect()
    }
}

impl Reply for EarlierResults {
    fn write(&self, text: &str) {
        let State { recent, held, missing, looked_up } = &mut *self.state.lock();
        recent.push_str(text);
        if recent.contains('$') {
            missing.extend(self.unread_in(recent, looked_up));
        }
        let stale = recent.len().saturating_sub(StepRef::LONGEST_MENTION);
        recent.drain(..recent.floor_char_boundary(stale));
        if missing.is_empty() && held.is_empty() {
            self.reply.write(text);
        } else {
            held.push_str(text);
            self.has_missing.notify_one();
        }
    }

    fn restart(&self) {
        self.begin();
        self.reply.restart();
    }

    fn count(&self, usage: Usage) {
        self.reply.count(usage);
    }

    fn record(&self, record: Record) {
        self.reply.record(record);
    }

    fn keeps_prompts(&self) -> bool {
        self.reply.keeps_prompts()
    }
}
