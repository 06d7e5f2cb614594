//! Faults, caused on real processes while clients work. One checker judges every history.
//!
//! `make test` runs each in a quick form that judges no timing. `make chaos` sets `FAULTS=full`:
//! default settings, long outages, and targets for the times.

mod mix;
mod postgres;
mod processes;
mod redis;
pub mod rig;
