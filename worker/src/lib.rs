//! Surfaced's worker: a run from its claim to its end.

pub mod agents;
pub mod mcp;
pub mod tools;

mod aside;
mod builtins;
mod context;
mod features;
mod heartbeat;
mod leases;
mod live_check;
mod model_keys;
mod outbox;
mod program;
mod queue;
mod refresh_slots;
mod refreshes;
mod run;
mod serve;
mod served_agents;
mod spans;
mod template;
mod tokens;
mod turn_index;
mod upkeep;
mod user_locale;
mod views;
mod worker;

pub use heartbeat::Heartbeat;
pub use served_agents::{Extensions, ServedAgents};
pub use tokens::estimate as estimate_tokens;
pub use views::Views;
pub use worker::Worker;
