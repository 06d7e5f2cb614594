//! What a command does to the run that is under way.

use chrono::{DateTime, Utc};

use super::state::RunState;
use crate::domain::command::Command;
use crate::domain::ids::StepId;
use crate::domain::pending::WhenBusy;
use crate::domain::run::RunStatus;
use crate::domain::step::StepStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BusyAction {
    Refuse,
    /// It joins the dialog's line. If it `steers`, the run may take it from there.
    Wait {
        steers: bool,
    },
    /// It denies this approval, with its words as the reason. No words approve one.
    Deny(StepId),
    Interrupt,
}

impl WhenBusy {
    pub fn action(self, command: &Command, run: &RunState, now: DateTime<Utc>) -> BusyAction {
        match self {
            Self::Reject => BusyAction::Refuse,
            Self::Interrupt => BusyAction::Interrupt,
            Self::Steer if !command.input.is_action() => {
                let steers = command.steering_text().is_some();
                open_approval(run, now).map_or(BusyAction::Wait { steers }, BusyAction::Deny)
            }
            Self::Queue | Self::Steer => BusyAction::Wait { steers: false },
        }
    }
}

/// The run's own, or that of a run below it.
fn open_approval(run: &RunState, now: DateTime<Utc>) -> Option<StepId> {
    let asked = run.open_steps.iter().find(|step| step.status == StepStatus::WaitingApproval);
    let own = asked.map(|step| step.id).zip(run.expires_at);
    let relayed = run.relayed_approval.as_ref().map(|approval| (approval.id, approval.expires_at));
    let (id, end) = own.or(relayed)?;
    (run.status == RunStatus::WaitingApproval && now < end).then_some(id)
}
