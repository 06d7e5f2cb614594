use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::BoxFuture;
use surfaced_shared::config::{AgentConfig, Config, ConfigError, read_text};

use super::{Agent, AgentError, Reader, Turn};

type Script = dyn Fn(Turn) -> BoxFuture<'static, Result<(), AgentError>> + Send + Sync;

/// An agent with no model, for tests.
///
/// ```
/// # use surfaced_worker::agents::Scripted;
/// let agent = Scripted::new(|turn| async move {
///     let found = turn.tools.call("search", serde_json::json!({ "q": "lamp" })).await;
///     turn.reply.write(&format!("Found {}", found.json["data"]));
///     Ok(())
/// });
/// ```
pub struct Scripted {
    script: Box<Script>,
    reads_turn: bool,
}

impl Scripted {
    pub fn new<F>(script: impl Fn(Turn) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), AgentError>> + Send + 'static,
    {
        Self { script: Box::new(move |turn| script(turn).boxed()), reads_turn: true }
    }

    /// Gives the same reply to every command, after `delay`.
    pub fn always(reply: impl Into<String>, delay: Duration) -> Self {
        let reply: std::sync::Arc<str> = reply.into().into();
        let agent = Self::new(move |turn| {
            let reply = reply.clone();
            async move {
                if !delay.is_zero() {
                    tokio::time::sleep(delay).await;
                }
                turn.reply.write(&reply);
                Ok(())
            }
        });
        Self { reads_turn: false, ..agent }
    }

    pub(super) fn from_config(
        config: &Config,
        name: &str,
        agent: &AgentConfig,
    ) -> Result<Self, ConfigError> {
        let Some(file) = &agent.reply_file else {
            return Err(ConfigError(format!(
                "agents.{name} is scripted, so it needs a reply_file"
            )));
        };
        Ok(Self::always(read_text(&config.path(file))?, Duration::from_millis(agent.delay_ms)))
    }
}

#[async_trait]
impl Agent for Scripted {
    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        (self.script)(turn).await
    }

    fn reader(&self) -> Reader {
        if self.reads_turn { Reader::Code } else { Reader::Nobody }
    }

    fn reads_surfaces(&self) -> bool {
        self.reads_turn
    }
}
