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

    async fn answer(&self, mut turn: Turn) -> Result<(), AgentError> {
        turn.prompt.steering.extend(turn.steering.hear().await);
        let Turn { mcp, tools, prompt, reply, steering, .. } = turn;
        let answer = self.run(&self.provider, &mcp, tools, &prompt, reply, steering).await;
        answer.map_err(|error| AgentError {
            cause: error.cause.map(|cause| self.provider.redact(cause)),
            ..error
        })
    }

    async fn check(&self) -> anyhow::Result<()> {
        check::lockdown(self).await
    }
}
