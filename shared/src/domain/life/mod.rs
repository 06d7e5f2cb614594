//! The life of a run, as one pure function: [`advance`].
//!
//! ```text
//! queued ──> running ──> completed | failed
//!   ^           ├──> waiting_approval | waiting_child ──┐
//!   └───────────┴── lease expired, handed back ─────────┘ decided, or the child has ended
//! ```
//!
//! `cancelled` and `failed` can follow any unfinished state.

mod advance;
mod busy;
mod effect;
mod input;
mod state;
#[cfg(test)]
mod tests;

pub use advance::{Transition, advance};
pub use busy::BusyAction;
pub use effect::{AttemptEnd, RunEffect};
pub use input::{Change, ChildNews, Completion, RunInput, Write};
pub use state::{MAX_LOST_LEASES, RunState, Timeouts};
