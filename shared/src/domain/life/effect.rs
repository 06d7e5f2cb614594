use serde::Serialize;
use serde_json::Value;
use surfaced_catalog::RawJson;
use surfaced_catalog::Touched;

use super::input::{ChildNews, Completion};
use crate::domain::event::{DiscardReason, Event};
use crate::domain::ids::{DialogId, RunId};
use crate::domain::record::{Record, RefusedReply};
use crate::domain::run::{Rejection, RunStatus};
use crate::domain::step::{Decision, Step};

/// What must be done, in this order and in one transaction, along with storing a run's new state.
#[derive(Debug)]
pub enum RunEffect<'a> {
    Emit(Event),
    /// Emits `draft.discarded`, which takes clients back to the stored ones among these surfaces.
    DiscardDraft {
        reason: DiscardReason,
        touched: Touched,
    },
    /// Stores the prose that has been streamed as the agent's message. If these surfaces were
    /// touched, it emits `ui.discarded`.
    KeepProse(Touched),
    /// Stores a new step, and emits `step.started`.
    StartStep(Step),
    /// Stores a step that is still open.
    UpdateStep(Step),
    /// Stores a step with its tool's data and the URLs in that, and emits `step.finished`.
    FinishStep {
        step: Step,
        result: Option<RawJson>,
        urls: &'a [String],
    },
    KeepDecision(Step, Decision),
    KeepRejection {
        rejection: &'a Rejection,
        reply: &'a RefusedReply,
    },
    KeepCause(&'a str),
    KeepTaskState(&'a Value),
    /// Stores them, and counts their tokens toward the run and in the ledger.
    KeepRecords(&'a [Record]),
    /// Moves the messages that wait to steer into the history, each with `command.merged`.
    MergeSteering,
    /// Withdraws all of the user's waiting commands, each with `command.withdrawn`.
    WithdrawWaiting,
    /// Stores the surfaces and the agent's message, and emits `run.completed`.
    Complete(&'a Completion),
    EndAttempt(AttemptEnd),
    StartChild {
        id: RunId,
        agent: &'a str,
        task: &'a str,
    },
    CancelChild(RunId),
    /// The parent may show the URLs that the child's tools brought, and not those that it made up.
    AdoptUrlsOf(DialogId),
    TellParent(ChildNews),
}

/// How an attempt ended, as operators read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AttemptEnd {
    LeaseLost,
    HandedBack,
    /// The status that it left the run in.
    #[serde(untagged)]
    As(RunStatus),
}
