use async_trait::async_trait;

use super::{Codex, check};
use crate::agents::{Agent, AgentError, Reader, Turn};

#[async_trait]
impl Agent for Codex {
    fn reader(&self) -> Reader {
        Reader::Model
    }

    fn reads_surfaces(&self) -> bool {
        false
    }

    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        let answer =
            self.run(&self.provider, &turn.mcp, turn.tools, &turn.prompt, turn.reply).await;
        answer.map_err(|error| AgentError {
            cause: error.cause.map(|cause| self.provider.redact(cause)),
            ..error
        })
    }

    async fn check(&self) -> anyhow::Result<()> {
        check::lockdown(self).await
    }
}
