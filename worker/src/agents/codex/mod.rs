//! OpenAI's Codex as an application agent: a fresh, locked-down `codex app-server` for each
//! answer, which runs its own loop and reaches the run's tools over MCP.

mod agent;
mod check;
mod held_writes;
mod home;
mod process;
mod progress;
mod rpc;
mod steered_tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use surfaced_shared::config::{AgentConfig, Config, ConfigError, Limits};
use tokio::sync::{OnceCell, mpsc};

use super::meter::MeteredModel;
use super::provider::{OPENAI, Provider, most_requests};
use super::{AgentError, Prompt, Reply, Steering};
use crate::mcp::McpEndpoint;
use crate::tools::{Secrets, Toolbox};
use held_writes::HeldWrites;
use progress::Progress;
use rpc::Connection;
use steered_tools::SteeredTools;

const TESTED_VERSION: &str = "0.177.4";

pub(super) struct Codex {
    program: PathBuf,
    model: String,
    provider: Provider,
    metered: Arc<MeteredModel>,
    retries: u32,
    silence: Duration,
    limits: Limits,
    /// The patched model catalog, read from the program once.
    catalog: OnceCell<String>,
}

impl Codex {
    pub fn from_config(
        config: &Config,
        name: &str,
        agent: &AgentConfig,
    ) -> Result<Self, ConfigError> {
        let setting = format!("agents.{name}");
        if let Some(key) = agent.model_only_key() {
            return Err(ConfigError(format!("{setting}.{key} does not apply to codex")));
        }
        let model = agent.model(name)?.to_owned();
        let (base_url, key_env) = (agent.base_url.as_deref(), agent.api_key_env.as_deref());
        let command = agent.command.as_deref().unwrap_or(Path::new("codex"));
        let program = crate::program::find(config, command).ok_or_else(|| {
            ConfigError(format!(
                "{setting}.command: cannot find the program `{}`; \
                 install it with `npm install -g @openai/codex@{}`",
                command.display(),
                TESTED_VERSION,
            ))
        })?;
        let provider = Provider::new(&setting, &OPENAI, base_url, key_env)?;
        let mut secrets = Secrets::default();
        secrets.add(provider.key().unwrap_or_default());
        let metered = MeteredModel::new("openai", agent.priced_model(), secrets);
        Ok(Self {
            program,
            model,
            provider,
            metered: Arc::new(metered),
            retries: agent.retries,
            silence: agent.silence_seconds.duration(),
            limits: config.limits.clone(),
            catalog: OnceCell::new(),
        })
    }

    async fn run(
        &self,
        provider: &Provider,
        mcp: &McpEndpoint,
        tools: Arc<dyn Toolbox>,
        prompt: &Prompt,
        reply: Arc<dyn Reply>,
        steering: Arc<dyn Steering>,
    ) -> Result<(), AgentError> {
        let broken =
            |error| AgentError::transient("The agent stopped unexpectedly.").because(error);
        let mut progress = Progress::new(reply, self.metered.clone(), most_requests(&self.limits));
        let (steers, mut to_steer) = mpsc::unbounded_channel();
        let tools = Arc::new(SteeredTools { tools, steering, steers });
        let grant = mcp.grant(Arc::new(HeldWrites::new(tools, progress.counted_calls())));
        let process = self.start(provider, &grant, &prompt.system).await.map_err(broken)?;
        let mut codex = Connection::start_turn(process, prompt).await.map_err(broken)?;
        progress.begin(prompt);
        loop {
            tokio::select! {
                // Codex has named its turn before it calls a tool, so its lines come first.
                biased;
                message = codex.receive() => {
                    if progress.follow(&message.map_err(broken)?)?.is_break() {
                        return Ok(());
                    }
                }
                Some(steer) = to_steer.recv() => codex.steer(steer).await.map_err(broken)?,
            }
        }
    }
}
