//! Exactly what one model request sent and received. It has no header, since those hold the keys.

use serde::Serialize;
use serde_json::{Value, json};

/// Some 15,000 tokens, each of which comes wrapped in a few hundred bytes.
const EVENT_BYTES: usize = 4 << 20;

#[derive(Default, Serialize)]
pub(super) struct Transcript {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<Value>,
    pub received: Received,
}

#[derive(Default, Serialize)]
pub(super) struct Received {
    pub text: String,
    pub tool_calls: Vec<WrittenCall>,
    events: Vec<String>,
    events_left_out: usize,
    #[serde(skip)]
    event_bytes: usize,
}

#[derive(Serialize)]
pub(super) struct WrittenCall {
    pub id: String,
    pub name: String,
    /// As the model spelled them.
    pub arguments: String,
}

impl Transcript {
    pub fn add_event(&mut self, data: &str) {
        let received = &mut self.received;
        received.event_bytes += data.len();
        match received.event_bytes <= EVENT_BYTES {
            true => received.events.push(data.into()),
            false => received.events_left_out += 1,
        }
    }

    /// The answer as the parts of a message in OpenTelemetry's conventions.
    pub fn output_parts(&self) -> Value {
        let Received { text, tool_calls, .. } = &self.received;
        let text = (!text.is_empty()).then(|| text_part(text));
        let calls = tool_calls.iter().map(|call| call_part(&call.id, &call.name, &call.arguments));
        text.into_iter().chain(calls).collect()
    }
}

pub(super) fn text_part(text: &str) -> Value {
    json!({ "type": "text", "content": text })
}

pub(super) fn call_part(id: &str, name: &str, arguments: &str) -> Value {
    let arguments = serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments));
    json!({ "type": "tool_call", "id": id, "name": name, "arguments": arguments })
}
