//! What the compiler asks about an agent's tools, so that a wrong call is a bad line.

use std::fmt::Debug;

use serde_json::Value;

/// The tools that an outline may name. Each error is a sentence for the agent.
pub trait Tools: Debug + Send + Sync {
    /// What `tool` takes at a path such as `body/amount`.
    fn argument(&self, tool: &str, path: &str) -> Result<ArgumentKind, String>;

    /// The only values that the argument at `path` takes, if its schema lists them.
    fn choices(&self, tool: &str, path: &str) -> Option<Vec<String>>;

    /// Refuses a tool that no `Source` may call.
    fn ensure_read(&self, tool: &str) -> Result<(), String>;

    /// Checks all but the values at the `unknown` pointers, which come from the data.
    fn check(&self, tool: &str, arguments: &Value, unknown: &[String]) -> Result<(), String>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Text,
    Other,
    /// The schema takes it without naming it.
    Undeclared,
}
