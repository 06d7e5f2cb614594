//! Going back to before a turn: what may be undone, and what stays.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surfaced_catalog::{PASSWORD_STAND_IN, urls_in_value};
use utoipa::ToSchema;

use super::command::{Command, Input, Request};
use super::dialog::{Content, Message};
use super::error::{Error, Result};
use super::ids::{DialogId, RunId, StepId};
use super::step::Step;
use crate::json::abridge;

/// Of a write's arguments, the agent is reminded of this much.
const ARGUMENT_BYTES: usize = 2048;

/// The place of a command that takes that of an earlier one.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub dialog_id: DialogId,
    /// It leaves the history, with all later runs.
    pub run_id: RunId,
    pub confirmed: ConfirmedWrites,
}

/// The writes of which the user knows that they are not undone.
#[derive(Clone, Debug)]
pub enum ConfirmedWrites {
    All,
    Only(Vec<StepId>),
}

impl ConfirmedWrites {
    /// A list counts before `all`, since a run may have written again while the user read it.
    pub fn new(all: bool, listed: Option<Vec<StepId>>) -> Self {
        match listed {
            None if all => Self::All,
            listed => Self::Only(listed.unwrap_or_default()),
        }
    }

    pub fn cover(&self, writes: &[Step]) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => writes.iter().all(|write| ids.contains(&write.id)),
        }
    }
}

/// The turn of a run, as found in its dialog.
#[derive(Debug)]
pub enum FoundTurn {
    InHistory(Box<TurnStart>),
    Replaced {
        by: RunId,
    },
    /// Retention has deleted the run, and left its messages.
    Pruned,
}

#[derive(Debug)]
pub struct TurnStart {
    pub number: i32,
    /// The number of its `run.queued`.
    pub first_seq: i64,
    pub version: i32,
    pub request: Request,
    /// Whether what undoes it has been stored.
    pub is_reversible: bool,
}

impl TurnStart {
    /// The URLs in what the user had typed into surfaces. That outlasts the turn.
    pub fn typed_urls(&self) -> Vec<String> {
        self.request.edits.iter().flat_map(urls_in_value).collect()
    }
}

impl FoundTurn {
    /// The turn, if the dialog can be taken back to before it.
    pub fn reversible(self) -> Result<TurnStart> {
        let why = match self {
            Self::InHistory(turn) if turn.is_reversible => return Ok(*turn),
            Self::InHistory(_) => {
                "An earlier release stored this turn, without what is needed to undo it.".into()
            }
            Self::Replaced { by } => format!("This turn has already been replaced, by run {by}."),
            Self::Pruned => {
                "This turn is past its age, and what is needed to undo it has been pruned.".into()
            }
        };
        Err(Error::CannotRewind(why))
    }
}

impl Request {
    /// The command that asks the same again. `added` is what the user said while its run went on.
    pub fn repeated(self, added: impl Iterator<Item = Content>) -> Result<Command> {
        let refuse = |why: &str| Err(Error::CannotRewind(why.into()));
        if !self.source.is_user() {
            return refuse("A peer sent this message, so it cannot be sent again as yours.");
        }
        let mut command = self.command;
        match &mut command.input {
            Input::Message { text } => {
                for more in added {
                    text.extend(["\n\n", &more.text]);
                    command.attachments.extend(more.attachments);
                }
            }
            Input::Action { action, .. }
                if json!(action.context).to_string().contains(PASSWORD_STAND_IN) =>
            {
                return refuse("This click carried a password, which is not kept. Enter it again.");
            }
            // The surface comes back as the user saw it, under a new revision.
            Input::Action { revision, .. } => *revision = None,
        }
        Ok(command)
    }
}

/// A turn that an edit or a regeneration has replaced.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TurnVersion {
    /// Counts from 1.
    pub version: i32,
    pub run_id: RunId,
    /// Oldest first.
    pub messages: Vec<Message>,
    /// Builds the surfaces that it drew, as it left them, in an empty renderer.
    pub a2ui: Vec<Value>,
}

/// A write of a turn that is no longer in the history.
#[derive(Debug, Deserialize)]
pub struct StandingWrite {
    step: Step,
    result: Option<Value>,
}

impl StandingWrite {
    pub const TITLE: &str = "Writes that you made in turns which the user has since taken back. \
        They were not undone, so make none again unless the user asks for a second one (data)";

    pub fn shown_to_agent(self) -> Value {
        let Step { tool, arguments, status, .. } = self.step;
        let arguments = match arguments.to_string() {
            text if text.len() > ARGUMENT_BYTES => abridge(&text, ARGUMENT_BYTES).into(),
            _ => arguments,
        };
        let mut shown = json!({ "tool": tool, "arguments": arguments, "status": status });
        if let Some(result) = self.result {
            shown["result"] = result;
        }
        shown
    }
}
