use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::tools::Observation;

/// A call that a model asks for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Call {
    pub tool: String,
    pub arguments: Value,
    /// `None` for a call that was written as text.
    pub state: Option<CallState>,
}

/// A call, and what the model is told about it.
#[derive(Clone)]
pub(super) struct Exchange {
    pub call: Call,
    pub observation: Observation,
}

/// What a provider needs back with a call. It is stored with the call's step.
///
/// Any of a response's calls may never become a step, so each holds what belongs to them all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct CallState {
    /// Tells the model that made the call from every other, which would refuse its state.
    pub origin: String,
    pub response: Uuid,
    /// Its position among the calls of that response.
    pub position: usize,
    pub id: String,
    pub signature: Option<Value>,
    /// Gemini signs only a response's first call, and demands that the first be signed.
    pub first_signature: Option<Value>,
    pub reasoning: Vec<Value>,
}
