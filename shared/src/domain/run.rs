use std::iter::Sum;
use std::ops::AddAssign;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::attachment::Attachment;
use super::citation::Citation;
use super::feedback::Feedback;
use super::ids::{DialogId, RunId};
use super::pending::Withdrawal;
use super::step::{Approval, PlanItem, Step};

/// The work on one command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Run {
    pub id: RunId,
    pub dialog_id: DialogId,
    pub status: RunStatus,
    /// How many times a worker has taken the run; 0 until the first does.
    pub attempt: i32,
    pub result: Option<RunResult>,
    /// The prose of a run that was stopped, or cut off at the token limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial_text: Option<String>,
    pub error: Option<RunError>,
    /// With the status `merged`: the run that its message joined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_into: Option<RunId>,
    /// Why it was cancelled while it was still `pending`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withdrawal: Option<Withdrawal>,
    pub plan: Vec<PlanItem>,
    pub steps: Vec<Step>,
    /// The approval that the run, or one that it has delegated to, waits for.
    pub approval: Option<Approval>,
    /// The agent's replies that failed their checks, oldest first.
    pub rejections: Vec<Rejection>,
    pub usage: Usage,
    /// The run that this one is an edit or a regeneration of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<RunId>,
    /// The run whose command took this one out of the history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<RunId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback: Option<Feedback>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

impl Run {
    /// The prose that it has ended with.
    pub fn text(&self) -> Option<&str> {
        self.result.as_ref().map(|result| &*result.text).or(self.partial_text.as_deref())
    }

    /// False while its command waits, and if that has ended without a run.
    pub fn has_begun(&self) -> bool {
        !matches!(self.status, RunStatus::Pending | RunStatus::Merged) && self.withdrawal.is_none()
    }

    pub(crate) fn queued(id: RunId, dialog_id: DialogId, created_at: DateTime<Utc>) -> Self {
        Self {
            id,
            dialog_id,
            status: RunStatus::Queued,
            attempt: 0,
            result: None,
            partial_text: None,
            error: None,
            merged_into: None,
            withdrawal: None,
            plan: Vec::new(),
            steps: Vec::new(),
            approval: None,
            rejections: Vec::new(),
            usage: Usage::default(),
            replaces: None,
            replaced_by: None,
            feedback: None,
            created_at,
            finished_at: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// Its command waits for the run before it.
    Pending,
    Queued,
    Running,
    WaitingApproval,
    WaitingChild,
    Completed,
    Failed,
    Cancelled,
    /// Its message has joined another run.
    Merged,
}

impl RunStatus {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled | Self::Merged)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunResult {
    /// The agent's prose, without its A2UI blocks.
    pub text: String,
    /// The links in `text` that passed the URL rule. Show any other as text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// The documents that `text` cites.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<Citation>,
    /// The files that the run wrote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Takes a renderer from the surfaces stored before the run to those stored after it.
    pub a2ui: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunError {
    pub code: FailureCode,
    /// Fit to show to the user.
    pub message: String,
    /// Whether sending the command again is safe and may help.
    pub retryable: bool,
}

impl RunError {
    pub fn new(code: FailureCode, message: impl Into<String>) -> Self {
        use FailureCode::{OutcomeUnknown, RepeatedStep, StepLimit};
        let retryable = !matches!(code, OutcomeUnknown | RepeatedStep | StepLimit);
        Self { code, message: message.into(), retryable }
    }

    pub fn outcome_unknown(tool: &str, cause: Option<&str>) -> Self {
        let cause = cause.unwrap_or("No answer came.");
        let message = format!(
            "The call to `{tool}` was sent, and may have taken effect. \
             Check whether it did before you ask again. {cause}"
        );
        Self::new(FailureCode::OutcomeUnknown, message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    InvalidJson,
    InvalidA2ui,
    AgentFailed,
    TimedOut,
    StepLimit,
    RepeatedStep,
    QueueExpired,
    ApprovalExpired,
    OutcomeUnknown,
    WorkerLost,
    SignInRequired,
}

/// Why a reply was refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rejection {
    pub attempt: i32,
    /// `invalid_json` or `invalid_a2ui`.
    pub code: FailureCode,
    /// Each names a fault and its place, as the agent was told.
    pub problems: Vec<String>,
}

/// Model tokens, as the provider counted them. Those of a request that was cut off are estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    pub input_tokens: u32,
    /// Those of the input tokens that the provider read from its cache.
    #[serde(default)]
    #[schema(required)]
    pub cached_input_tokens: u32,
    pub output_tokens: u32,
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        all.for_each(|usage| total += usage);
        total
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.cached_input_tokens =
            self.cached_input_tokens.saturating_add(more.cached_input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}
