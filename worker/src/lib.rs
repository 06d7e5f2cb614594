//! Surfaced's worker: a run from its claim to its end.

pub mod agents;
pub mod mcp;
mod program;
pub mod tools;
