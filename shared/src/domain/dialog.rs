use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surfaced_catalog::{Action, Catalog};
use utoipa::ToSchema;

use super::attachment::Attachment;
use super::citation::Citation;
use super::command::{ActionSchema, Command, Input};
use super::feedback::Feedback;
use super::ids::{DialogId, MessageId, RunId};
use super::pending::{PendingCommand, SteeringMark, SteeringMessage, WithdrawnCommand};
use super::run::{Run, RunStatus};
use crate::json::abridge;

const TITLE_BYTES: usize = 60;

#[derive(Clone, Debug)]
pub struct NewDialog {
    pub agent: String,
    pub title: Option<String>,
    /// One that has been stored.
    pub catalog: Arc<Catalog>,
    /// Another id of that catalog, under which the dialog's clients are to get it.
    pub catalog_alias: Option<&'static str>,
}

impl NewDialog {
    pub fn catalog_id(&self) -> &str {
        self.catalog_alias.unwrap_or(self.catalog.id())
    }
}

/// A dialog as it is listed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DialogSummary {
    pub id: DialogId,
    /// The start of the first message, unless one was given.
    pub title: Option<String>,
    pub agent: String,
    pub catalog_id: String,
    pub created_at: DateTime<Utc>,
    pub active_at: DateTime<Utc>,
}

/// One consistent read of a dialog.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Dialog {
    #[serde(flatten)]
    pub summary: DialogSummary,
    pub active_run: Option<Run>,
    /// The user's commands that wait, oldest first.
    pub pending: Vec<PendingCommand>,
    /// Those that Stop or a refusal has withdrawn since the user's last command, oldest first.
    pub withdrawn: Vec<WithdrawnCommand>,
    pub surfaces: Vec<SurfaceRevision>,
    /// Rebuilds the stored surfaces in an empty renderer.
    pub a2ui: Vec<Value>,
    /// Streaming from here gives the rest, with nothing missed or doubled.
    pub cursor: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SurfaceRevision {
    pub id: String,
    /// The `seq` of the event, such as a `run.completed`, that last changed the surface.
    pub revision: i64,
}

/// An entry in a dialog's history.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub id: MessageId,
    pub run_id: RunId,
    pub run_status: RunStatus,
    #[serde(flatten)]
    pub content: Content,
    pub created_at: DateTime<Utc>,
    /// The number of its run among the versions of its turn, unless that is the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    /// Its run's, if it is the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback: Option<Feedback>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MessageContent)]
pub struct Content {
    /// It must stay the first field, which is where the database looks for it.
    pub role: Role,
    /// Empty for an action.
    pub text: String,
    /// What the user attached, or the files that the agent wrote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<ActionSchema>)]
    pub action: Option<Action>,
    /// The surfaces that the agent drew or changed, or the one that the user acted on.
    pub surface_ids: Vec<String>,
    /// The links in `text` that passed the URL rule. Show any other as text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// The documents that `text` cites.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<Citation>,
    /// Whether a direct action answered, with no agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub direct: bool,
    /// Present if the user said this while the run was under way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steering: Option<SteeringMark>,
    /// Whether the agent sees no earlier turn from here on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fresh_context: bool,
}

impl Content {
    pub fn of_command(command: &Command) -> Self {
        let (text, action) = match &command.input {
            Input::Message { text } => (text.clone(), None),
            Input::Action { action, .. } => (String::new(), Some(action.clone())),
        };
        let surface_ids = action.iter().map(|action| action.surface_id.clone()).collect();
        let (attachments, fresh_context) = (command.attachments.clone(), command.fresh_context);
        Self {
            role: Role::User,
            action,
            attachments,
            surface_ids,
            fresh_context,
            ..Self::of_answer(text)
        }
    }

    /// Prose alone.
    pub fn of_answer(text: String) -> Self {
        let (attachments, surface_ids, links, citations) = Default::default();
        Self {
            role: Role::Agent,
            text,
            attachments,
            action: None,
            surface_ids,
            links,
            citations,
            direct: false,
            steering: None,
            fresh_context: false,
        }
    }

    /// Its text, with the names of its attachments.
    pub fn words(&self) -> String {
        self.text.clone() + &Attachment::note(&self.attachments)
    }

    pub fn as_steering(&self, after_steps: usize) -> Option<SteeringMessage> {
        let denied_step = self.steering.as_ref()?.approval_id;
        Some(SteeringMessage { text: self.words(), after_steps, denied_step })
    }

    /// The title that a dialog gets from this message, if it has none yet.
    pub fn as_title(&self) -> Option<String> {
        let name = self.attachments.first().filter(|_| self.text.trim().is_empty());
        let text = name.map_or(&self.text, |attachment| &attachment.name);
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let start = Vec::from_iter(words.filter(|word| !word.is_empty()).take(TITLE_BYTES));
        (self.role == Role::User && !start.is_empty())
            .then(|| abridge(&start.join(" "), TITLE_BYTES))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Agent,
}
