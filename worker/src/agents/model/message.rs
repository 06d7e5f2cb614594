//! Messages in a form that each provider's API is written from, and read into.

use serde_json::{Map, Value};
use surfaced_shared::domain::{Role, Usage};

use crate::agents::Picture;

pub(super) struct Message {
    pub role: Role,
    pub parts: Vec<Part>,
}

pub(super) enum Part {
    Text(String),
    Picture(Picture),
    /// Thinking, exactly as its provider wants it back.
    Reasoning(Value),
    Call(NativeCall),
    Result(CallResult),
    /// Asks the provider to cache everything up to here.
    CacheMark,
}

/// A call that is made through the provider's API.
#[derive(Clone, Default)]
pub(super) struct NativeCall {
    /// Empty if Gemini gave none.
    pub id: String,
    /// The number by which a stream refers to it.
    pub index: Option<u64>,
    pub tool: String,
    /// As the model spelled them, so perhaps not JSON.
    pub arguments: String,
    pub signature: Option<Value>,
}

pub(super) struct CallResult {
    pub call_id: String,
    pub tool: String,
    pub text: String,
    pub pictures: Vec<Picture>,
}

impl NativeCall {
    /// Arguments that are not an object go to the executor as they are, to be refused with a reason.
    pub fn parsed_arguments(&self) -> Value {
        match serde_json::from_str(&self.arguments) {
            Ok(Value::Null) => Map::new().into(),
            // Some servers encode the arguments twice.
            Ok(Value::String(text)) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
            Ok(arguments) => arguments,
            Err(_) if self.arguments.trim().is_empty() => Map::new().into(),
            Err(_) => self.arguments.as_str().into(),
        }
    }

    /// A provider takes nothing but an object back.
    pub fn arguments_object(&self) -> Value {
        Some(self.parsed_arguments()).filter(Value::is_object).unwrap_or_else(|| Map::new().into())
    }
}

/// A model's response, as far as it has been streamed.
#[derive(Default)]
pub(super) struct Response {
    pub parts: Vec<Part>,
    /// The text that has not been passed on yet.
    pub new_text: String,
    /// The bytes of all that the model has written, thinking and arguments included.
    pub bytes: usize,
    pub has_reasoned: bool,
    pub usage: Usage,
    /// Those of the input tokens that the provider wrote to its cache.
    pub cache_writes: u32,
    /// Why the model stopped. A stream that closes without it was cut.
    pub ending: Option<Ending>,
    /// Whether the stream's last event has come.
    pub is_closed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    Whole,
    /// The provider says that the model has called tools.
    Calls,
    TokenLimit,
    WindowFull,
    Filtered(String),
    /// A mishap that a retry may cure, in the provider's word.
    Failed(String),
}

impl Response {
    pub fn add_text(&mut self, piece: &str) {
        self.bytes += piece.len();
        self.new_text.push_str(piece);
        match self.parts.last_mut() {
            _ if piece.is_empty() => {}
            Some(Part::Text(text)) => text.push_str(piece),
            _ => self.parts.push(Part::Text(piece.into())),
        }
    }

    /// Counts thinking, which is billed but never shown.
    pub fn count_reasoning(&mut self, piece: &str) {
        self.bytes += piece.len();
        self.has_reasoned |= !piece.is_empty();
    }

    pub fn calls(&self) -> impl Iterator<Item = &NativeCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            _ => None,
        })
    }
}
