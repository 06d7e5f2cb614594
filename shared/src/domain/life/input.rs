use serde_json::Value;
use surfaced_catalog::{Piece, Surfaces};

use crate::domain::event::DiscardReason;
use crate::domain::ids::{DialogId, RunId, StepId};
use crate::domain::record::{Record, RefusedReply};
use crate::domain::run::{Rejection, RunError, RunResult};
use crate::domain::step::{Approval, ApprovalAnswer, PlanItem, Step, StepRecord};
use crate::domain::surfaces::Placement;

/// Something that happens to a run.
#[derive(Clone, Debug)]
pub enum RunInput<'a> {
    /// A worker takes it. The SQL function `claim` does this itself, so as to pick and take a run
    /// in one statement, and a test holds the two to the same result.
    Claim,
    Write {
        attempt: i32,
        write: &'a Write,
    },
    /// The owner, who now has these roles, answers the approval of a step.
    Decide {
        step_id: StepId,
        answer: ApprovalAnswer,
        roles: Vec<String>,
    },
    Cancel,
    /// Its worker has not renewed the lease in time.
    LeaseExpired,
    /// Time has passed, and its wait for a worker or an approval may be over.
    ClockChecked,
    /// What it waits for will never come, for this reason.
    Abandon(RunError),
    /// The run that delegated to it no longer wants its answer.
    ParentEnded,
    Child(ChildNews),
}

/// What a delegated run tells the run that waits for it.
#[derive(Clone, Debug, PartialEq)]
pub enum ChildNews {
    ApprovalRequested(Approval),
    ApprovalResolved(Approval),
    Ended {
        run_id: RunId,
        dialog_id: DialogId,
        /// Its answer or its error. `None` if it was cancelled.
        outcome: Option<Result<String, RunError>>,
    },
}

/// One commit of an attempt: the output since the last, then at most one change.
#[derive(Debug, Default)]
pub struct Write {
    /// Counts from 1 in each attempt, so that a retry of a doubtful commit does nothing twice.
    pub number: i32,
    pub pieces: Vec<Piece>,
    pub records: Vec<Record>,
    pub change: Option<Change>,
}

#[derive(Debug)]
pub enum Change {
    Discard(DiscardReason),
    /// With the reply that was refused.
    Reject(Rejection, RefusedReply),
    /// What the agent's provider said as it failed.
    Cause(String),
    Plan(Vec<PlanItem>),
    TaskState(Value),
    /// The model is about to be asked, so the messages that wait to steer join the run.
    HearSteering,
    StartStep(Step),
    /// An approved step is about to be sent.
    ResumeStep(Step),
    /// With the URLs that its result brought.
    FinishStep(StepRecord, Vec<String>),
    AskApproval(Step),
    /// The step gives a task to another agent, and the run waits for it.
    Delegate {
        step: Step,
        child_id: RunId,
        agent: String,
        task: String,
    },
    Complete(Completion),
    Fail(RunError),
    /// It fails at the model's length limit, and keeps its prose.
    CutOff(RunError),
    /// The worker is stopping. This costs the run nothing.
    HandBack,
}

impl Change {
    pub fn ends_attempt(&self) -> bool {
        matches!(
            self,
            Self::AskApproval(_)
                | Self::Delegate { .. }
                | Self::Complete(_)
                | Self::Fail(_)
                | Self::CutOff(_)
                | Self::HandBack
        )
    }
}

#[derive(Debug)]
pub struct Completion {
    pub result: RunResult,
    /// Whether a direct action answered, with no agent.
    pub direct: bool,
    /// The dialog's surfaces after the turn, and the ids of those that it touched.
    pub surfaces: Surfaces,
    pub changed: Vec<String>,
    /// As they were before the run.
    pub placements: Vec<Placement>,
    /// The dialog's from now on, if the run has set one.
    pub task_state: Option<Value>,
    /// Of all its attempts.
    pub steps: Vec<StepRecord>,
}
