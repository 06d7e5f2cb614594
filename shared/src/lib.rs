//! What Surfaced's API and workers have in common.
//!
//! There are four rooms, and each may use only those before it: [`domain`] has the types and the
//! rules, [`store`] the rows, [`engine`] the transactions, and [`features`] what is built on them.

pub mod a2a;
pub mod ag_ui;
pub mod bus;
pub mod config;
pub mod domain;
pub mod engine;
pub mod features;
pub mod json;
pub mod memory_budget;
pub mod oauth;
pub mod outbound;
pub mod skills;
pub mod store;
pub mod telemetry;
