//! Agents: what an adapter is given, and what it owes in return.

mod a2a;
mod adapters;
mod ag_ui;
mod button;
mod codex;
mod direct;
mod error;
mod meter;
mod model;
mod outside;
mod prompt;
mod provider;
mod refusal;
mod scripted;
mod steering;
mod transcript;
mod writer;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use surfaced_catalog::Surfaces;
use surfaced_shared::domain::{Command, Owner, Record, Usage};
use uuid::Uuid;

use crate::mcp::McpEndpoint;
use crate::tools::Toolbox;

pub(crate) use adapters::built_in;
pub use error::{AgentError, ErrorKind, Overflow};
pub use prompt::{Passage, Prompt, Reader, Repair};
pub use scripted::Scripted;
pub use steering::{Steering, SteeringMessage};
pub use surfaced_shared::domain::Picture;

pub(crate) use button::Button;
pub(crate) use direct::Direct;
pub(crate) use steering::NoSteering;

/// Answers commands. It never sees the store.
#[async_trait]
pub trait Agent: Send + Sync + 'static {
    /// Writes prose and `<a2ui-json>` blocks to `turn.reply`, calling tools as it goes.
    ///
    /// A cancel, a timeout or a pause for approval drops this future, so release what it holds
    /// in `Drop`. It is called again after a pause, on a lost worker, and once to repair an
    /// invalid reply; `turn.prompt` then holds the steps so far.
    async fn answer(&self, turn: Turn) -> Result<(), AgentError>;

    /// Whether `turn.surfaces` must hold every surface. If not, large and older ones are there by
    /// id alone, and a turn costs no more for their size. The prompt and the checks are the same.
    fn reads_surfaces(&self) -> bool {
        true
    }

    /// Who reads `turn.prompt`, which decides how much of the dialog goes into it.
    fn reader(&self) -> Reader {
        Reader::Code
    }

    /// Says what to mend if the agent cannot work. A worker refuses to start until it passes.
    async fn check(&self) -> anyhow::Result<()> {
        Ok(())
    }
}

/// One request for an answer.
#[derive(Clone)]
pub struct Turn {
    /// Everything a model should read, the fields below included.
    pub prompt: Prompt,
    pub command: Command,
    /// The verified user who sent it.
    pub owner: Owner,
    pub dialog_id: Uuid,
    pub run_id: Uuid,
    /// The catalog that `createSurface` must name.
    pub catalog_id: String,
    /// What the user sees now, with their edits. See [`Agent::reads_surfaces`].
    pub surfaces: Surfaces,
    pub task_state: Value,
    pub tools: Arc<dyn Toolbox>,
    /// Gives `tools` to a child process.
    pub mcp: McpEndpoint,
    pub reply: Arc<dyn Reply>,
    /// An agent that runs a model's loop can ask it before each request.
    pub steering: Arc<dyn Steering>,
}

/// Where an agent's answer goes. It is checked as it arrives, and streamed to the user.
pub trait Reply: Send + Sync {
    /// Adds text, cut anywhere.
    fn write(&self, text: &str);
    /// Takes back everything written so far.
    fn restart(&self);
    /// Adds to the run's token count. Call it from `Drop` for a request that is cut off.
    fn count(&self, usage: Usage);

    /// What the built-in adapters call in place of `count`, with all that they know of a request.
    #[doc(hidden)]
    fn record(&self, record: Record) {
        self.count(Record::usage_of_run([&record]));
    }

    /// Whether a record should hold what was sent and received.
    #[doc(hidden)]
    fn keeps_prompts(&self) -> bool {
        false
    }
}
