use std::path::PathBuf;

use serde::Deserialize;

use super::BASIC;

/// An `[agents.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentConfig {
    /// A built-in adapter, or one registered on the builder.
    pub adapter: String,
    pub instructions_file: Option<PathBuf>,
    #[serde(default)]
    pub tools: Vec<String>,
    /// The first is used unless the client asks for another.
    #[serde(default = "only_basic")]
    pub catalogs: Vec<String>,
    /// Whether the agent may publish a plan. By default it may if it has tools.
    pub plan: Option<bool>,
    /// Whether the agent may update the task state. By default it may if it has tools.
    pub task_state: Option<bool>,

    pub model: Option<String>,
    /// With its `/v1`.
    pub base_url: Option<String>,
    /// The name of the variable that holds the key.
    pub api_key_env: Option<String>,

    /// `codex` only: the native program or npm's launcher.
    pub command: Option<PathBuf>,

    /// `scripted` only: the answer to every command.
    pub reply_file: Option<PathBuf>,
    /// `scripted` only: how long to wait first.
    #[serde(default)]
    pub delay_ms: u64,
}

fn only_basic() -> Vec<String> {
    vec![BASIC.into()]
}
