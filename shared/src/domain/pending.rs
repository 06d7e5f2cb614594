//! A user's command that came while its dialog was busy, and what can become of it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use surfaced_catalog::remove_passwords;
use utoipa::ToSchema;

use super::attachment::Attachment;
use super::command::{Command, Input};
use super::error::Error;
use super::ids::{RunId, StepId};
use super::surfaces::StoredSurface;

/// What a command does if a run is under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WhenBusy {
    /// It is refused with `dialog_busy`.
    #[default]
    Reject,
    /// It waits, and becomes a run in its turn.
    Queue,
    /// It joins that run at the model's next request, or else waits as a queued one does.
    Steer,
    /// It stops that run, and starts its own.
    Interrupt,
}

/// A command that waits.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PendingCommand {
    /// The id that its run will have.
    pub run_id: RunId,
    /// An action's `context` is empty.
    pub input: Input,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// `queue` or `steer`.
    pub when_busy: WhenBusy,
    pub created_at: DateTime<Utc>,
}

/// A command that was withdrawn without the user asking, so that a client can give its text back.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WithdrawnCommand {
    pub run_id: RunId,
    pub input: Input,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    pub reason: Withdrawal,
}

/// Why a waiting command never ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Withdrawal {
    pub code: WithdrawalCode,
    /// Fit to show to the user.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WithdrawalCode {
    /// The user withdrew this very command.
    Cancelled,
    /// The run that it waited for was stopped or interrupted.
    Stopped,
    StaleAction,
    InvalidAction,
    QuotaExceeded,
    AgentGone,
    Forbidden,
    Refused,
}

impl Withdrawal {
    pub fn cancelled() -> Self {
        Self { code: WithdrawalCode::Cancelled, message: "You withdrew it.".into() }
    }

    pub fn stopped() -> Self {
        let message = "It was not sent, since the answer before it was stopped.".into();
        Self { code: WithdrawalCode::Stopped, message }
    }

    /// Whether the server withdrew it, and not something that the user did.
    pub fn is_refusal(&self) -> bool {
        !matches!(self.code, WithdrawalCode::Cancelled | WithdrawalCode::Stopped)
    }

    /// For a command that was refused when its turn came.
    pub fn refused(error: Error) -> Self {
        let (code, message) = match error {
            Error::StaleAction(why) => (WithdrawalCode::StaleAction, why),
            Error::InvalidAction(why) => (WithdrawalCode::InvalidAction, why),
            Error::QuotaExceeded { detail, .. } => (WithdrawalCode::QuotaExceeded, detail),
            Error::AgentGone(agent) => {
                (WithdrawalCode::AgentGone, format!("The agent {agent:?} is no longer available."))
            }
            Error::AgentForbidden(agent) => {
                (WithdrawalCode::Forbidden, format!("You may not use the agent {agent:?}."))
            }
            Error::Forbidden(why) => (WithdrawalCode::Forbidden, why),
            Error::Invalid(why) | Error::TooLarge(why) => (WithdrawalCode::Refused, why),
            _ => (WithdrawalCode::Refused, "The server could not start it.".into()),
        };
        Self { code, message }
    }
}

/// Marks a message of the history that joined a run under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SteeringMark {
    /// The id that the command was given when it was sent.
    pub pending_run_id: RunId,
    /// The approval that it denied, with its words as the reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<StepId>,
}

/// What the user said while the agent worked.
#[derive(Clone, Debug, PartialEq)]
pub struct SteeringMessage {
    pub text: String,
    /// How many of the run's steps had started when it was heard.
    pub after_steps: usize,
    /// The step that it denied, whose `detail` has the same words.
    pub denied_step: Option<StepId>,
}

impl Command {
    /// Its words, if it is nothing more. Only such a command can join a run: a model is given pictures
    /// when a run starts.
    pub fn steering_text(&self) -> Option<&str> {
        match &self.input {
            Input::Message { .. } if self.attachments.iter().any(Attachment::is_picture) => None,
            Input::Message { text } if !self.fresh_context => Some(text),
            _ => None,
        }
    }

    /// As it waits. Nothing ever reads a password from a data model.
    #[must_use]
    pub fn without_typed_passwords(mut self) -> Self {
        self.data_model
            .iter_mut()
            .flat_map(|models| models.values_mut())
            .for_each(remove_passwords);
        self
    }

    /// As anyone is shown it while it waits. Which of a click's values are passwords is known only
    /// when its turn comes, so it has none of them.
    #[must_use]
    pub fn without_values(&self) -> Self {
        let mut shown = Self { data_model: None, ..self.clone() };
        if let Input::Action { action, .. } = &mut shown.input {
            action.context.clear();
        }
        shown
    }

    /// Drops the client's copy of each surface that a run has changed since the event `seq`: it would
    /// put old values back. A click keeps that of its own surface, which its revision answers for.
    pub fn drop_outdated_data(&mut self, stored: &[StoredSurface], seq: i64) {
        let Some(models) = &mut self.data_model else { return };
        for StoredSurface { surface, .. } in stored.iter().filter(|stored| stored.revision > seq) {
            if !matches!(&self.input, Input::Action { action, .. } if action.surface_id == surface.id())
            {
                models.remove(surface.id());
            }
        }
    }
}
