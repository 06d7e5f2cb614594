use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use surfaced_catalog::{Action, ButtonCall, holds_password, urls_in_text, urls_in_value};
use utoipa::ToSchema;

use super::attachment::Attachment;
use super::ids::{LogId, PeerMessageId, RunId, SignInId};
use super::passwords::Passwords;

/// What a user asks of a dialog. Each accepted command becomes one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub input: Input,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The client's data models by surface id. Only values that an input can edit are taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_model: Option<Map<String, Value>>,
    /// Facts from the client, such as page, locale and time zone. The agent gets them as untrusted data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<Map<String, Value>>,
    /// From this command on, the agent sees no earlier turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fresh_context: bool,
}

/// What the user said or did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Input {
    Message {
        text: String,
    },
    Action {
        #[schema(value_type = ActionSchema)]
        action: Action,
        /// The revision of the surface that the user saw.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        revision: Option<i64>,
    },
}

impl Input {
    pub fn is_action(&self) -> bool {
        matches!(self, Self::Action { .. })
    }
}

impl Command {
    /// Those in its words and in the client's context.
    pub fn urls(&self) -> Vec<String> {
        let mut urls = urls_in_value(&json!(self.context));
        if let Input::Message { text } = &self.input {
            urls.extend(urls_in_text(text));
        }
        urls
    }

    pub fn has_typed_password(&self) -> bool {
        self.data_model.iter().flat_map(|models| models.values()).any(holds_password)
    }
}

/// Who sent a command. It runs as the dialog's owner all the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Source {
    User,
    Schedule,
    /// A member of a space, by this message.
    Peer {
        space_id: LogId,
        seq: i64,
        chain: PeerMessageId,
        hops: i32,
    },
    /// The last of these runs, which all wait for this one.
    Parent {
        ancestors: Vec<RunId>,
    },
}

impl Source {
    /// Whether the words are the user's own.
    pub fn is_user(&self) -> bool {
        matches!(self, Self::User | Self::Schedule)
    }

    /// Whether its run may wait for a worker without limit. A peer's message has left an inbox,
    /// from which nothing is dropped.
    pub fn never_expires(&self) -> bool {
        matches!(self, Self::Peer { .. })
    }

    pub fn ancestors(&self) -> &[RunId] {
        if let Self::Parent { ancestors } = self { ancestors } else { &[] }
    }
}

/// What a run was asked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// It must stay the first field, which is where the database looks for it when the run ends.
    #[serde(default, skip_serializing_if = "Passwords::is_empty")]
    pub passwords: Passwords,
    /// Without its `data_model`, of which only `edits` was taken.
    pub command: Command,
    pub source: Source,
    /// The `updateDataModel` messages that stored what the user had typed.
    pub edits: Vec<Value>,
    pub renderer_errors: Vec<Value>,
    /// A click on a surface that came from an outline, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub click_in_words: Option<String>,
    /// The call that the clicked button makes, with no agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<ButtonCall>,
    /// The credential that the user sent the command with, if it was kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<SignInId>,
}

impl From<Input> for Command {
    fn from(input: Input) -> Self {
        Self {
            input,
            attachments: Vec::new(),
            data_model: None,
            context: None,
            fresh_context: false,
        }
    }
}

/// An A2UI client action, as the renderer gives it.
#[derive(ToSchema)]
#[schema(as = Action, rename_all = "camelCase")]
#[expect(dead_code, reason = "documents a type of the catalog crate, which knows no OpenAPI")]
pub struct ActionSchema {
    name: String,
    surface_id: String,
    source_component_id: String,
    timestamp: String,
    #[schema(required = false, value_type = HashMap<String, Value>)]
    context: Map<String, Value>,
}
