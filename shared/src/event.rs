use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Approval, Input, PlanItem, RunError, Step, SurfaceRevision};

/// The `data` of an SSE frame. Feed any `a2ui` list to the renderer, in order.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Event)]
pub struct NumberedEvent {
    /// Counts from 1 in each dialog, without gaps.
    pub seq: i64,
    pub run_id: Uuid,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "type")]
#[schema(as = EventBody)]
pub enum Event {
    #[serde(rename = "run.queued")]
    RunQueued {
        input: Input,
        message_id: Uuid,
        /// Present if the user's edits changed stored data.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        a2ui: Vec<Value>,
    },
    #[serde(rename = "run.started")]
    RunStarted { attempt: i32 },
    #[serde(rename = "text.delta")]
    TextDelta { text: String },
    #[serde(rename = "ui.delta")]
    UiDelta { a2ui: Vec<Value> },
    /// Drop this run's text so far. `a2ui` restores the surfaces that the draft touched.
    #[serde(rename = "draft.discarded")]
    DraftDiscarded { reason: DiscardReason, a2ui: Vec<Value> },
    #[serde(rename = "plan.updated")]
    PlanUpdated { plan: Vec<PlanItem> },
    #[serde(rename = "step.started")]
    StepStarted { step: Step },
    #[serde(rename = "step.finished")]
    StepFinished { step: Step },
    #[serde(rename = "approval.requested")]
    ApprovalRequested { approval: Approval },
    #[serde(rename = "approval.resolved")]
    ApprovalResolved { approval: Approval },
    #[serde(rename = "run.completed")]
    RunCompleted { text: String, surfaces: Vec<SurfaceRevision> },
    #[serde(rename = "run.failed")]
    RunFailed { error: RunError },
    #[serde(rename = "run.cancelled")]
    RunCancelled,
}

impl Event {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::RunQueued { .. } => "run.queued",
            Self::RunStarted { .. } => "run.started",
            Self::TextDelta { .. } => "text.delta",
            Self::UiDelta { .. } => "ui.delta",
            Self::DraftDiscarded { .. } => "draft.discarded",
            Self::PlanUpdated { .. } => "plan.updated",
            Self::StepStarted { .. } => "step.started",
            Self::StepFinished { .. } => "step.finished",
            Self::ApprovalRequested { .. } => "approval.requested",
            Self::ApprovalResolved { .. } => "approval.resolved",
            Self::RunCompleted { .. } => "run.completed",
            Self::RunFailed { .. } => "run.failed",
            Self::RunCancelled => "run.cancelled",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DiscardReason {
    /// The reply was invalid, and the agent is mending it.
    Repair,
    /// The agent's model broke off, and is asked again.
    Retry,
    Approval,
    Delegation,
    Requeued,
    Failed,
    Cancelled,
}

/// An event as Postgres holds it and Redis carries it. It is serialised once, whoever reads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredEvent {
    pub seq: i64,
    pub run_id: Uuid,
    pub kind: String,
    /// A [`NumberedEvent`].
    pub data: Box<RawValue>,
}

impl StoredEvent {
    pub fn ends_run(&self) -> bool {
        matches!(self.kind.as_str(), "run.completed" | "run.failed" | "run.cancelled")
    }

    pub fn asks_approval(&self) -> bool {
        self.kind == "approval.requested"
    }
}
