//! What Surfaced's API and workers agree on: domain types, config, the store and the event bus.

pub mod a2a;
pub mod ag_ui;
pub mod bus;
pub mod config;
pub mod json;
pub mod store;
pub mod telemetry;

mod command;
mod dialog;
mod event;
mod owner;
mod run;
mod step;

pub use command::{ActionSchema, Command, Input};
pub use dialog::{Content, Dialog, DialogSummary, Message, Page, Role, SurfaceRevision};
pub use event::{DiscardReason, Event, NumberedEvent, StoredEvent};
pub use owner::{Identity, Owner};
pub use run::{FailureCode, Rejection, Run, RunError, RunResult, RunStatus, Usage};
pub use step::{
    Approval, Decision, Effect, Method, Outcome, PlanItem, PlanStatus, Step, StepRecord,
    StepStatus, Verification,
};
