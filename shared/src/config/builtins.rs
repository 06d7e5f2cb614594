//! What an agent can be given besides its own tools, and the limits of each.

use std::num::NonZeroU16;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::{EmbeddingsConfig, Seconds};

const MIB: u32 = 1 << 20;

/// A name in an agent's `builtins`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Builtin {
    Memory,
    Files,
    Python,
    Schedules,
    Spaces,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryConfig {
    /// How many memories enter each turn's context, and how many passages of knowledge.
    pub recalled: u16,
    pub half_life_days: NonZeroU16,
    /// Whether the agent is asked for a lesson after a run that used several tools.
    pub lessons: bool,
    pub facts_per_user: u32,
    /// Beyond it, a user's oldest episodes are deleted. Their lessons have the same cap.
    pub episodes_per_user: u32,
    /// Without it, search is lexical.
    pub embeddings: Option<EmbeddingsConfig>,
}

impl Default for MemoryConfig {
    fn default() -> Self {
        let half_life_days = const { NonZeroU16::new(14).unwrap() };
        Self {
            recalled: 6,
            half_life_days,
            lessons: true,
            facts_per_user: 10_000,
            episodes_per_user: 10_000,
            embeddings: None,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FilesConfig {
    pub file_bytes: u32,
    pub dialog_bytes: u32,
    pub user_bytes: u64,
    pub per_dialog: u32,
    /// For the process that parses one file.
    pub read_seconds: Seconds,
    pub read_memory_bytes: u64,
}

impl Default for FilesConfig {
    fn default() -> Self {
        Self {
            file_bytes: 20 * MIB,
            dialog_bytes: 100 * MIB,
            user_bytes: 1 << 30,
            per_dialog: 200,
            read_seconds: Seconds::of(30),
            read_memory_bytes: 512 << 20,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PythonConfig {
    /// The interpreter, as the sandbox sees it.
    pub command: PathBuf,
    /// Folders that the code may read besides the system's, such as a virtual environment.
    pub read_only: Vec<PathBuf>,
    pub seconds: Seconds,
    /// For each process.
    pub cpu_seconds: Seconds,
    /// For all its processes together.
    pub memory_bytes: u64,
    /// Threads count too.
    pub processes: u16,
    /// For each of the folders that it can write to.
    pub disk_bytes: u32,
    /// How much of its standard output, and of its errors, the agent reads.
    pub output_bytes: u32,
    /// Sandboxes at once in one worker.
    pub concurrency: NonZeroU16,
}

impl Default for PythonConfig {
    fn default() -> Self {
        Self {
            command: "/usr/bin/python3".into(),
            read_only: Vec::new(),
            seconds: Seconds::of(60),
            cpu_seconds: Seconds::of(30),
            memory_bytes: 1 << 30,
            processes: 32,
            disk_bytes: 200 * MIB,
            output_bytes: 24 * 1024,
            concurrency: const { NonZeroU16::new(4).unwrap() },
        }
    }
}

/// A `[webhooks.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WebhookConfig {
    pub url: Url,
    /// The variable that holds the signing secret.
    pub secret_env: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpacesConfig {
    /// Messages that may wait for one agent.
    pub inbox: u32,
    /// How many agents' messages may follow one from another.
    pub hops: u16,
    /// How many messages one may set off in all. Without it, a group's would multiply at each hop.
    pub messages_per_chain: u32,
    /// For a user, with their agents.
    pub messages_per_minute: u32,
    pub nodes: u32,
    pub per_user: u32,
}

impl Default for SpacesConfig {
    fn default() -> Self {
        Self {
            inbox: 100,
            hops: 16,
            messages_per_chain: 200,
            messages_per_minute: 600,
            nodes: 100,
            per_user: 1000,
        }
    }
}
