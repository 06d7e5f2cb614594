//! A server for applications whose interface an AI agent composes in A2UI.
//!
//! The `surfaced` program is this library with nothing added. To add tools or agents in Rust,
//! build a program of your own; it has the same command line and reads the same config.
//!
//! ```no_run
//! use surfaced::{Surfaced, Tool, ToolCall, ToolError, ToolOutput, ToolSpec, async_trait};
//!
//! struct WhoAmI;
//!
//! #[async_trait]
//! impl Tool for WhoAmI {
//!     fn spec(&self) -> ToolSpec {
//!         ToolSpec::read("who_am_i", "Names the user.", serde_json::json!({ "type": "object" }))
//!     }
//!
//!     async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
//!         ToolOutput::data(call.owner.user)
//!     }
//! }
//!
//! #[tokio::main]
//! async fn main() -> std::process::ExitCode {
//!     Surfaced::new().tool(WhoAmI).main().await
//! }
//! ```

pub mod testing;

mod builder;
mod catalogs;
mod chat_bundle;
mod cli;
mod console;
mod conversation;
mod embedded;
mod endpoint;
mod env;
mod listener;
mod playground;
mod postgres;
mod server;
mod telemetry;

pub use async_trait::async_trait;
pub use axum;
pub use axum::http::HeaderMap;
pub use tokio_util::sync::CancellationToken;

pub use builder::Surfaced;
pub use postgres::PrivatePostgres;
pub use server::{Server, Service};
pub use surfaced_api::{Access, AuthError, AuthProvider, openapi};
pub use surfaced_catalog::{self as catalog, Action, Surface, Surfaces};
pub use surfaced_shared::config::{self, AgentConfig, Allow, Config, ReadBack};
pub use surfaced_shared::domain::{
    Attachment, Command, DialogId, Effect, Identity, Input, Outcome, Owner, Role, Run, RunId,
    RunStatus, Step, StepId, StepRecord, StepStatus, Usage,
};
pub use surfaced_worker::agents::{
    Agent, AgentError, ErrorKind, Overflow, Passage, Picture, Prompt, Reader, Repair, Reply,
    Scripted, Steering, SteeringMessage, Turn,
};
pub use surfaced_worker::tools::{
    Observation, Tool, ToolCall, ToolError, ToolOffer, ToolOutput, ToolSpec, Toolbox,
};
