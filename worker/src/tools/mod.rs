//! Tools: the trait that a project implements, and what an agent sees of them.

mod approval_outline;
mod coerce;
mod configured;
mod credentials;
mod delegation;
mod for_users;
mod handler;
mod http;
mod http_caller;
pub(crate) mod invoke;
mod mcp_client;
mod notes;
mod observation;
mod outline_calls;
mod registry;
mod remote;
mod rest;
mod result_memory;
mod result_urls;
mod search;
mod secrets;
mod signature;
pub(crate) mod skills;
mod source_calls;
mod verify;

use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use surfaced_catalog::RawJson;
use surfaced_shared::config::{Allow, Checks, ReadBack};
use surfaced_shared::domain::{Effect, Error, Owner};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

pub use credentials::{CredentialError, RunCredential, SignIns};
pub use observation::Observation;
pub use rest::{OperationListing, list_operations};
pub use secrets::Secrets;

pub(crate) use approval_outline::{ApprovalOutline, LookedUp};
pub(crate) use coerce::coerce;
pub(crate) use configured::configured;
pub(crate) use delegation::{Delegates, Delegation};
pub(crate) use for_users::{NOT_ACCEPTED, failure_to_show, stand_in_for};
pub(crate) use notes::{Note, is_note};
pub(crate) use observation::ResultRoom;
pub(crate) use registry::{Additions, Registered, Registry, Toolset};
pub(crate) use remote::http_client;
pub(crate) use result_memory::{ResultBudgets, ResultMemory};
pub(crate) use result_urls::result_urls;
pub(crate) use search::SearchRoom;
pub(crate) use signature::Signer;
pub(crate) use source_calls::SourceCaller;

/// Something an agent can call. It never sees the store.
#[async_trait]
pub trait Tool: Send + Sync + 'static {
    /// Read once, at start-up.
    fn spec(&self) -> ToolSpec;

    /// Runs with arguments that have passed the input schema.
    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError>;

    /// What the worker calls. A tool that receives JSON as text hands that over, so that it is
    /// parsed only once there is room.
    #[doc(hidden)]
    async fn call_unparsed(&self, call: ToolCall) -> Result<RawOutput, ToolError> {
        self.call(call).await.map(RawOutput::Parsed)
    }

    /// Checks a result, if the spec says [`ToolSpec::checked_by_code`]. Either way the text is
    /// the evidence: what the check saw.
    async fn verify(&self, _call: &ToolCall, _output: &ToolOutput) -> Result<String, String> {
        Err("The tool promises a check in code, but has no `verify` method.".into())
    }
}

#[derive(Clone, Debug)]
pub struct ToolSpec {
    /// Up to 64 letters, digits, `_` and `-`.
    pub name: String,
    /// See [`ToolSpec::with_title`].
    pub title: Option<String>,
    /// See [`ToolSpec::with_editable`].
    pub editable: Vec<String>,
    pub description: String,
    pub input_schema: Value,
    pub effect: Effect,
    pub timeout: Duration,
    /// A write needs at least one.
    pub checks: Checks,
    /// For anyone else the tool does not exist.
    pub allow: Allow,
}

impl ToolSpec {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

    /// A tool that changes nothing.
    pub fn read(name: &str, description: &str, input_schema: Value) -> Self {
        Self {
            name: name.into(),
            title: None,
            editable: Vec::new(),
            description: description.into(),
            input_schema,
            effect: Effect::Read,
            timeout: Self::DEFAULT_TIMEOUT,
            checks: Checks::default(),
            allow: Allow::default(),
        }
    }

    /// A tool that changes something. It waits for the user's approval, and needs a check.
    pub fn write(name: &str, description: &str, input_schema: Value) -> Self {
        Self { effect: Effect::Write, ..Self::read(name, description, input_schema) }
    }

    /// What a step and an approval are called, such as `Refund {amount:EUR} on invoice {id}`.
    /// Without it, the title is made from the tool's name and its input schema.
    #[must_use]
    pub fn with_title(self, template: &str) -> Self {
        Self { title: Some(template.into()), ..self }
    }

    /// The arguments of a write that the user may change before approving, such as `amount` or
    /// `address/city`.
    #[must_use]
    pub fn with_editable(self, arguments: &[&str]) -> Self {
        Self { editable: arguments.iter().map(|&path| path.into()).collect(), ..self }
    }

    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    #[must_use]
    pub fn only_for(self, allow: Allow) -> Self {
        Self { allow, ..self }
    }

    #[must_use]
    pub fn checked_by_schema(mut self, result_schema: Value) -> Self {
        self.checks.result_schema = Some(result_schema);
        self
    }

    #[must_use]
    pub fn checked_by_read_back(mut self, read_back: ReadBack) -> Self {
        self.checks.read_back = Some(read_back);
        self
    }

    #[must_use]
    pub fn checked_by_code(mut self) -> Self {
        self.checks.code = true;
        self
    }
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    /// Written by the agent, so never a source of identity.
    pub arguments: Value,
    /// The verified owner of the run.
    pub owner: Owner,
    pub dialog_id: Uuid,
    /// Nil when a live surface is refreshed, which is no run.
    pub run_id: Uuid,
    /// Counts from 1.
    pub attempt: i32,
    /// Stable for this call on any worker: use it as an idempotency key.
    pub step_id: Uuid,
    /// Fires when nobody waits for the result any more. A read is dropped soon after; a write
    /// is left to finish, and its signal fires only at its timeout.
    pub cancel: CancellationToken,
    /// For the tools that the config gives a `credential`.
    pub credential: RunCredential,
}

impl ToolCall {
    /// The arguments as a type of the tool's own.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ToolError> {
        T::deserialize(&self.arguments)
            .map_err(|error| ToolError::Refused(format!("The arguments do not fit: {error}")))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolOutput {
    Data(Value),
    /// The source answered, and has nothing.
    Empty,
}

impl ToolOutput {
    pub fn data(data: impl Serialize) -> Result<Self, ToolError> {
        serde_json::to_value(data).map(Self::Data).map_err(|e| ToolError::Source(e.to_string()))
    }
}

#[doc(hidden)]
pub enum RawOutput {
    Parsed(ToolOutput),
    /// JSON that a built-in tool has written, which needs no check and so no parse.
    Trusted(RawJson),
    /// Text that should be JSON, and what hides the credentials that it may quote.
    Text(String, Box<dyn FnOnce(ToolOutput) -> ToolOutput + Send + Sync>),
}

impl RawOutput {
    pub(crate) fn parse(self) -> Result<ToolOutput, ToolError> {
        let (text, hide_secrets) = match self {
            Self::Parsed(output) => return Ok(output),
            Self::Trusted(data) => return Ok(ToolOutput::Data(data.parse())),
            Self::Text(text, hide_secrets) => (text, hide_secrets),
        };
        match text.trim_start_matches('\u{feff}').trim() {
            "" => Ok(ToolOutput::Empty),
            json => match serde_json::from_str(json) {
                Ok(data) => Ok(hide_secrets(ToolOutput::Data(data))),
                Err(error) => {
                    Err(ToolError::NoAnswer(format!("The tool's reply is not JSON: {error}.")))
                }
            },
        }
    }
}

/// The agent and the user read these texts, so keep secrets out of them.
///
/// Only `Refused` and `Unreachable` say that nothing changed. Any other error of a write ends the
/// run as `outcome_unknown`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ToolError {
    /// The call was wrong or not allowed, and nothing changed.
    #[error("{0}")]
    Refused(String),
    /// The call never reached the source, so nothing changed.
    #[error("{0}")]
    Unreachable(String),
    /// The source failed, perhaps after it had done the work.
    #[error("{0}")]
    Source(String),
    /// The call was sent, and no answer came.
    #[error("{0}")]
    NoAnswer(String),
    #[error("The call was cancelled.")]
    Cancelled,
}

impl From<CredentialError> for ToolError {
    fn from(error: CredentialError) -> Self {
        match error {
            CredentialError::Unavailable => Self::Unreachable(error.to_string()),
            _ => Self::Refused(error.to_string()),
        }
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        match error {
            Error::LeaseLost => Self::Cancelled,
            Error::NotFound => Self::Refused("There is no such thing.".into()),
            Error::Unavailable(_) | Error::Internal(_) | Error::Schema(_) => {
                tracing::warn!(%error, "a built-in tool failed");
                Self::Source("The server's storage failed.".into())
            }
            refusal => Self::Refused(refusal.to_string()),
        }
    }
}

/// The tools of one attempt, as an agent sees them.
#[async_trait]
pub trait Toolbox: Send + Sync {
    fn offers(&self) -> &[ToolOffer];

    /// Whether this call is a write. [`Self::offers`] does not tell for a tool that is searched for.
    fn is_write(&self, tool: &str, _arguments: &Value) -> bool {
        self.offers().iter().any(|offer| offer.name == tool && offer.effect == Effect::Write)
    }

    /// Checks, records and runs a call. Calls may overlap; a write waits until it is alone.
    ///
    /// Whatever is wrong with the call comes back as an observation. When the call ends the
    /// attempt (a budget is spent, or a write needs approval) this never returns, and the
    /// agent's future is dropped.
    async fn call(&self, tool: &str, arguments: Value) -> Observation;

    /// Like [`Self::call`], and stores with the step what the model's provider needs back with it.
    async fn call_with_state(
        &self,
        tool: &str,
        arguments: Value,
        _provider_state: Option<Value>,
    ) -> Observation {
        self.call(tool, arguments).await
    }
}

/// A tool as it is described to a model.
#[derive(Clone, Debug)]
pub struct ToolOffer {
    pub name: String,
    pub description: String,
    /// The tool's own schema, plus an optional `intent` in which the agent says why it calls.
    pub input_schema: Value,
    pub effect: Effect,
}
