//! What a renderer sends to a server.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A user's action, as an A2UI renderer reports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub name: String,
    pub surface_id: String,
    pub source_component_id: String,
    pub timestamp: String,
    #[serde(default)]
    pub context: Map<String, Value>,
}

/// A renderer's report that it could not draw something. Its text is untrusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RendererError {
    pub code: String,
    pub surface_id: String,
    pub message: String,
    /// Into the body of the message at fault. It comes with the code `VALIDATION_FAILED`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// A whole client message: `{"version": ..., "action": ...}` or `{"version": ..., "error": ...}`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Envelope")]
pub enum ClientMessage {
    Action(Action),
    Error(RendererError),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope {
    version: String,
    action: Option<Action>,
    error: Option<RendererError>,
}

impl TryFrom<Envelope> for ClientMessage {
    type Error = &'static str;

    fn try_from(envelope: Envelope) -> Result<Self, &'static str> {
        if !crate::message::VERSIONS.contains(&envelope.version.as_str()) {
            return Err("the version must be \"v0.9.1\" or \"v0.9\"");
        }
        match (envelope.action, envelope.error) {
            (Some(action), None) => Ok(Self::Action(action)),
            (None, Some(error)) => Ok(Self::Error(error)),
            _ => Err("a client message holds exactly one of action and error"),
        }
    }
}
