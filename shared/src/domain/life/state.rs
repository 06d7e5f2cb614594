use std::time::Duration;

use chrono::{DateTime, Utc};
use surfaced_catalog::Touched;

use crate::domain::command::Source;
use crate::domain::ids::{DialogId, RunId};
use crate::domain::owner::Identity;
use crate::domain::run::RunStatus;
use crate::domain::step::{Approval, Step};

/// The lost lease that fails a run.
pub const MAX_LOST_LEASES: i32 = 3;

/// How long a run may wait.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    pub queued: Duration,
    pub approval: Duration,
}

impl Timeouts {
    /// When a run that is queued `now` stops waiting for a worker.
    pub fn end_of_queueing(&self, source: &Source, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        (!source.never_expires()).then(|| now + self.queued)
    }
}

/// All that decides what can happen to a run next.
#[derive(Clone, Debug, PartialEq)]
pub struct RunState {
    pub id: RunId,
    pub dialog_id: DialogId,
    pub agent: String,
    /// The dialog's owner, with their roles as of the command or the latest approval.
    pub caller: Identity,
    pub source: Source,
    /// Whether no person is waiting for it, so that it queues behind runs that have one.
    pub is_unattended: bool,
    pub status: RunStatus,
    pub attempt: i32,
    pub leases_lost: i32,
    /// When the latest attempt began.
    pub started_at: Option<DateTime<Utc>>,
    /// The running time of the attempts that have ended.
    pub ran_for: Duration,
    /// When waiting for a worker or an approval ends.
    pub expires_at: Option<DateTime<Utc>>,
    /// The surfaces that streamed output has touched. `None` while nothing has streamed.
    pub draft: Option<Touched>,
    pub open_steps: Vec<Step>,
    /// The approval that a run below this one waits for.
    pub relayed_approval: Option<Approval>,
    /// The first write that may have changed something elsewhere, here or in a run below.
    pub write_made: Option<Step>,
    /// Whether a message waits to join it.
    pub has_steering: bool,
}

impl RunState {
    pub fn queued(
        id: RunId,
        dialog_id: DialogId,
        agent: String,
        caller: Identity,
        source: Source,
    ) -> Self {
        Self {
            id,
            dialog_id,
            agent,
            caller,
            is_unattended: source != Source::User,
            source,
            status: RunStatus::Queued,
            attempt: 0,
            leases_lost: 0,
            started_at: None,
            ran_for: Duration::ZERO,
            expires_at: None,
            draft: None,
            open_steps: Vec::new(),
            relayed_approval: None,
            write_made: None,
            has_steering: false,
        }
    }

    /// The run that waits for this one.
    pub fn parent(&self) -> Option<RunId> {
        self.source.ancestors().last().copied()
    }
}
