//! Asks an agent something for the server's own ends, with no tools and no user waiting.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;
use surfaced_shared::domain::{DialogId, Input, Outcome, Owner, Result, RunId, Usage};
use surfaced_shared::engine::Engine;

use crate::agents::{Agent, AgentError, NoSteering, Prompt, Reply, Turn};
use crate::mcp::McpEndpoint;
use crate::tools::{Observation, ToolOffer, Toolbox};

const TIME_TO_STORE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(crate) struct Aside {
    pub engine: Engine,
    pub agent: String,
    pub adapter: Arc<dyn Agent>,
    pub mcp: McpEndpoint,
}

pub(crate) struct Question<'a> {
    /// Whose quota pays for it.
    pub owner: &'a Owner,
    pub dialog_id: DialogId,
    /// The run that led to it.
    pub run_id: RunId,
    pub counts_toward_run: bool,
    pub system: String,
    pub text: String,
}

impl Aside {
    /// An answer has a limit of its own, after which its tokens must still be stored.
    pub fn time_to_deliver(&self) -> Duration {
        self.engine.config.limits.run_seconds.duration() + TIME_TO_STORE
    }

    /// Returns what the agent wrote, and how its answer ended.
    pub async fn ask(&self, question: Question<'_>) -> Result<(String, Result<(), AgentError>)> {
        let Question { owner, dialog_id, run_id, counts_toward_run, system, text } = question;
        let answer = Arc::new(Answer::default());
        let turn = Turn {
            prompt: Prompt { system, request: text.clone(), is_aside: true, ..Prompt::default() },
            command: Input::Message { text }.into(),
            owner: owner.clone(),
            dialog_id: dialog_id.into(),
            run_id: run_id.into(),
            catalog_id: String::new(),
            surfaces: Default::default(),
            task_state: Value::Null,
            tools: answer.clone(),
            mcp: self.mcp.clone(),
            reply: answer.clone(),
            steering: Arc::new(NoSteering),
        };
        let time_limit = self.engine.config.limits.run_seconds.duration();
        let ending = tokio::time::timeout(time_limit, self.adapter.answer(turn)).await;
        let (text, usage) = std::mem::take(&mut *answer.0.lock());
        let run = counts_toward_run.then_some((dialog_id, run_id));
        self.engine.count_tokens(owner, &self.agent, run, usage).await?;
        Ok((text, ending.unwrap_or_else(|_| Err(AgentError::transient("No answer came in time.")))))
    }
}

/// Takes an answer, and has no tools.
#[derive(Default)]
struct Answer(Mutex<(String, Usage)>);

impl Reply for Answer {
    fn write(&self, text: &str) {
        self.0.lock().0.push_str(text);
    }

    fn restart(&self) {
        self.0.lock().0.clear();
    }

    fn count(&self, usage: Usage) {
        self.0.lock().1 += usage;
    }
}

#[async_trait]
impl Toolbox for Answer {
    fn offers(&self) -> &[ToolOffer] {
        &[]
    }

    async fn call(&self, _: &str, _: Value) -> Observation {
        Observation::plain(Outcome::Refused, "There are no tools now.")
    }
}
