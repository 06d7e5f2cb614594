//! What the fault tests stand on.

mod checker;
mod client;
mod cluster;
mod ledger;
mod line;
mod outside;

use std::io::Write;
use std::time::Duration;

pub use client::Client;
pub use cluster::Cluster;
pub use outside::{Answer, Behaviour, Outside};

pub fn is_full() -> bool {
    std::env::var("FAULTS").is_ok_and(|form| form == "full")
}

pub fn quick_or_full<T>(quick: T, full: T) -> T {
    if is_full() { full } else { quick }
}

/// Prints a line of the full form's report, past the test runner's capture.
pub fn report(line: impl std::fmt::Display) {
    if is_full() {
        std::io::stdout().write_all(format!("\n    {line} ").as_bytes()).unwrap();
    }
}

/// Only the full form holds a time to its target: the quick one must pass on any machine.
#[track_caller]
pub fn figure(what: &str, took: Duration, target_seconds: u64) {
    report(format!("{what}: {:.3} s (target {target_seconds} s)", took.as_secs_f64()));
    assert!(!is_full() || took <= Duration::from_secs(target_seconds), "{what}: {took:?}");
}
