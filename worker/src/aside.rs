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
use tokio::runtime::Handle;
use tokio_util::task::TaskTracker;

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
    /// The tasks that store the tokens of dropped questions. A worker waits for them as it stops.
    pub counting: TaskTracker,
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
        // Made before the answer's future, so that it is dropped after the request under way.
        let uncounted =
            Uncounted { aside: self, owner, run: (dialog_id, run_id), answer: answer.clone() };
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
        let records = answer.records.lock().clone();
        self.count(owner, uncounted.run, &records).await?;
        answer.records.lock().clear();
        let text = std::mem::take(&mut *answer.text.lock());
        Ok((text, ending.unwrap_or_else(|_| Err(AgentError::transient("No answer came in time.")))))
    }

    async fn count(&self, owner: &Owner, run: (DialogId, RunId), records: &[Record]) -> Result<()> {
        let save = || self.engine.save_late_records(owner, &self.agent, run, records);
        save.retry(PAUSES).when(Error::is_unavailable).await
    }
}

/// Stores the records of a question that is dropped, as by a timeout or a shutdown.
struct Uncounted<'a> {
    aside: &'a Aside,
    owner: &'a Owner,
    run: (DialogId, RunId),
    answer: Arc<Answer>,
}

impl Drop for Uncounted<'_> {
    fn drop(&mut self) {
        let records = std::mem::take(&mut *self.answer.records.lock());
        if !records.is_empty()
            && let Ok(runtime) = Handle::try_current()
        {
            let (aside, owner, run) = (self.aside.clone(), self.owner.clone(), self.run);
            let count = async move {
                if let Err(error) = aside.count(&owner, run, &records).await {
                    tracing::warn!(%error, "could not count tokens");
                }
            };
            self.aside.counting.spawn_on(count, &runtime);
        }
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
