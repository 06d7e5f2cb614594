//! A2A's JSON-RPC binding with the A2UI extension, as the endpoint and the adapter both speak it.

use serde_json::{Value, json};
use surfaced_catalog::Dialect;

pub const A2UI_MEDIA_TYPE: &str = "application/a2ui+json";
/// What A2UI 0.9 called it.
const EARLIER_MEDIA_TYPE: &str = "application/json+a2ui";
pub const CARD_PATH: &str = "/.well-known/agent-card.json";

/// The versions of A2A's extension for A2UI. Peers match their addresses exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum A2uiExtension {
    #[default]
    V091,
    V09,
}

impl A2uiExtension {
    /// The preferred one first.
    pub const ALL: [Self; 2] = [Self::V091, Self::V09];

    /// The best that the other side names.
    pub fn among<'a>(uris: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        Self::ALL.into_iter().find(|ours| uris.clone().any(|uri| uri.trim() == ours.uri()))
    }

    pub fn uri(self) -> &'static str {
        match self {
            Self::V091 => "https://a2ui.org/a2a-extension/a2ui/v0.9.1",
            Self::V09 => "https://a2ui.org/a2a-extension/a2ui/v0.9",
        }
    }

    fn media_type(self) -> &'static str {
        match self {
            Self::V091 => A2UI_MEDIA_TYPE,
            Self::V09 => EARLIER_MEDIA_TYPE,
        }
    }

    /// That of a peer which says no more than this.
    pub fn dialect(self) -> Dialect {
        match self {
            Self::V091 => Dialect::default(),
            Self::V09 => Dialect::default().in_earlier_version(),
        }
    }
}

/// The two versions in use. They say the same things in other words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V1,
    V03,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Send,
    Stream,
    Get,
    Cancel,
    Subscribe,
}

impl Method {
    pub fn name(self, version: Version) -> &'static str {
        let (new, old) = match self {
            Self::Send => ("SendMessage", "message/send"),
            Self::Stream => ("SendStreamingMessage", "message/stream"),
            Self::Get => ("GetTask", "tasks/get"),
            Self::Cancel => ("CancelTask", "tasks/cancel"),
            Self::Subscribe => ("SubscribeToTask", "tasks/resubscribe"),
        };
        version.pick(new, old)
    }

    /// No name is in both versions.
    pub fn named(name: &str) -> Option<(Self, Version)> {
        let methods = [Self::Send, Self::Stream, Self::Get, Self::Cancel, Self::Subscribe];
        let mut all = methods.into_iter().flat_map(|m| [(m, Version::V1), (m, Version::V03)]);
        all.find(|(method, version)| method.name(*version) == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskState {
    Submitted,
    Working,
    InputRequired,
    AuthRequired,
    Completed,
    Failed,
    Rejected,
    Canceled,
}

impl TaskState {
    const NAMES: [(Self, &str, &str); 8] = [
        (Self::Submitted, "TASK_STATE_SUBMITTED", "submitted"),
        (Self::Working, "TASK_STATE_WORKING", "working"),
        (Self::InputRequired, "TASK_STATE_INPUT_REQUIRED", "input-required"),
        (Self::AuthRequired, "TASK_STATE_AUTH_REQUIRED", "auth-required"),
        (Self::Completed, "TASK_STATE_COMPLETED", "completed"),
        (Self::Failed, "TASK_STATE_FAILED", "failed"),
        (Self::Rejected, "TASK_STATE_REJECTED", "rejected"),
        (Self::Canceled, "TASK_STATE_CANCELED", "canceled"),
    ];

    pub fn name(self, version: Version) -> &'static str {
        let names = Self::NAMES.iter().find(|(state, ..)| *state == self);
        names.map_or("", |(_, new, old)| version.pick(new, old))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, new, old)| [*new, *old].contains(&name)).map(|names| names.0)
    }

    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Submitted | Self::Working)
    }
}

/// What a result or a stream's frame holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Task,
    Message,
    Status,
    Artifact,
}

impl Kind {
    fn name(self, version: Version) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Message => "message",
            Self::Status => version.pick("statusUpdate", "status-update"),
            Self::Artifact => version.pick("artifactUpdate", "artifact-update"),
        }
    }

    /// Reads what [`Version::wrap`] writes.
    pub fn of(result: &Value) -> Option<(Self, &Value)> {
        [Self::Task, Self::Message, Self::Status, Self::Artifact].into_iter().find_map(|kind| {
            let tagged = (result["kind"] == kind.name(Version::V03)).then_some(result);
            Some((kind, tagged.or(result.get(kind.name(Version::V1)))?))
        })
    }
}

impl Version {
    pub fn pick<T>(self, new: T, old: T) -> T {
        if self == Self::V1 { new } else { old }
    }

    pub fn number(self) -> &'static str {
        self.pick("1.0", "0.3")
    }

    pub fn extensions_header(self) -> &'static str {
        self.pick("a2a-extensions", "x-a2a-extensions")
    }

    /// An object in a place that can hold only its kind.
    pub fn tag(self, kind: Kind, object: Value) -> Value {
        self.with_kind(kind.name(self), object)
    }

    /// An object in a place that can hold several kinds.
    pub fn wrap(self, kind: Kind, object: Value) -> Value {
        match self {
            Self::V1 => Value::from_iter([(kind.name(self), object)]),
            Self::V03 => self.tag(kind, object),
        }
    }

    pub fn text_part(self, text: &str) -> Value {
        self.with_kind("text", json!({ "text": text }))
    }

    pub fn data_part(self, data: Value) -> Value {
        self.with_kind("data", json!({ "data": data }))
    }

    /// In 0.3 a part's data must be an object, so there each message has a part of its own.
    pub fn a2ui_parts(self, extension: A2uiExtension, messages: Vec<Value>) -> Vec<Value> {
        let part = |data| {
            let mut part = self.data_part(data);
            part["metadata"] = json!({ "mimeType": extension.media_type() });
            if self == Self::V1 {
                part["mediaType"] = extension.media_type().into();
            }
            part
        };
        match self {
            Self::V1 if !messages.is_empty() => vec![part(messages.into())],
            _ => messages.into_iter().map(part).collect(),
        }
    }

    fn with_kind(self, kind: &str, mut object: Value) -> Value {
        if let (Self::V03, Some(fields)) = (self, object.as_object_mut()) {
            fields.insert("kind".into(), kind.into());
        }
        object
    }
}

/// A part of either version.
pub enum Part<'a> {
    Text(&'a str),
    A2ui(&'a [Value]),
    Data(&'a Value),
    Other,
}

impl<'a> Part<'a> {
    pub fn of(part: &'a Value) -> Self {
        let is_marked = [&part["mediaType"], &part["mimeType"], &part["metadata"]["mimeType"]]
            .into_iter()
            .any(|media_type| media_type == A2UI_MEDIA_TYPE || media_type == EARLIER_MEDIA_TYPE);
        // Flutter sends a click with no media type.
        let is_a2ui = is_marked || surfaced_catalog::toolkit::is_message(&part["data"]);
        match (part["text"].as_str(), part.get("data")) {
            (Some(text), _) => Self::Text(text),
            // The official SDKs carry a list through 0.3 as `{"value": [...]}`.
            (_, Some(data)) if is_a2ui => match data.get("value").unwrap_or(data) {
                Value::Array(messages) => Self::A2ui(messages),
                message => Self::A2ui(std::slice::from_ref(message)),
            },
            (_, Some(data)) => Self::Data(data),
            _ => Self::Other,
        }
    }
}
