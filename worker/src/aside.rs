//! Asks an agent something for the server's own ends, with no tools and no user waiting.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use backon::{ConstantBuilder, Retryable};
use parking_lot::Mutex;
use serde_json::Value;
use surfaced_shared::domain::{
    DialogId, Error, Input, Outcome, Owner, PricedModel, Purpose, Record, RecordDetail, Result,
    RunId, Usage,
};
use surfaced_shared::engine::Engine;
use surfaced_shared::json::word;
use surfaced_shared::telemetry::Span;

use crate::agents::{Agent, AgentError, NoSteering, Prompt, Reply, Turn};
use crate::mcp::McpEndpoint;
use crate::spans;
use crate::tools::{Observation, ToolOffer, Toolbox};

const TIME_TO_STORE: Duration = Duration::from_secs(15);
const PAUSES: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_secs(1)).with_max_times(12);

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
    pub purpose: Purpose,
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
        let Question { owner, dialog_id, run_id, purpose, system, text } = question;
        let config = &self.engine.config;
        let answer = Arc::new(Answer {
            purpose,
            model: config.agents.get(&self.agent).map(|it| it.priced_model()).unwrap_or_default(),
            keeps_prompts: config.prompts.are_kept(),
            ..Answer::default()
        });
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
        let span = spans::invoke_agent(&Span::current(), &self.agent, dialog_id, run_id);
        span.set("surfaced.purpose", word(&purpose));
        let answering = span.around(self.adapter.answer(turn));
        let ending = tokio::time::timeout(config.limits.run_seconds.duration(), answering).await;
        span.end();
        let records = std::mem::take(&mut *answer.records.lock());
        let save =
            || self.engine.save_late_records(owner, &self.agent, (dialog_id, run_id), &records);
        save.retry(PAUSES).when(Error::is_unavailable).await?;
        let text = std::mem::take(&mut *answer.text.lock());
        Ok((text, ending.unwrap_or_else(|_| Err(AgentError::transient("No answer came in time.")))))
    }
}

/// Takes an answer, and has no tools.
#[derive(Default)]
struct Answer {
    purpose: Purpose,
    model: PricedModel,
    keeps_prompts: bool,
    text: Mutex<String>,
    records: Mutex<Vec<Record>>,
}

impl Reply for Answer {
    fn write(&self, text: &str) {
        self.text.lock().push_str(text);
    }

    fn restart(&self) {
        self.text.lock().clear();
    }

    fn count(&self, usage: Usage) {
        self.record(self.model.record(usage));
    }

    fn record(&self, mut record: Record) {
        if let RecordDetail::ModelRequest(request) = &mut record.detail {
            request.purpose = self.purpose;
        }
        self.records.lock().push(record);
    }

    fn keeps_prompts(&self) -> bool {
        self.keeps_prompts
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
