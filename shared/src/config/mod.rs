//! `surfaced.toml`, overlaid by `SURFACED_*` variables and checked once at start-up.

mod agents;
mod api;
mod auth;
mod catalogs;
mod limits;
mod retention;
mod tools;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use agents::*;
pub use api::*;
pub use auth::*;
pub use catalogs::*;
pub use limits::*;
pub use retention::*;
pub use tools::*;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The agent of dialogs that name none. Optional when there is one agent.
    pub default_agent: Option<String>,
    pub agents: BTreeMap<String, AgentConfig>,
    pub tools: BTreeMap<String, HttpToolConfig>,
    pub mcp_servers: BTreeMap<String, McpServerConfig>,
    pub catalogs: BTreeMap<String, CatalogSource>,
    pub writes: WritesConfig,
    pub ui: UiConfig,
    pub limits: Limits,
    pub api: ApiConfig,
    pub auth: AuthConfig,
    pub retention: Retention,
    pub worker: WorkerConfig,
    pub database: DatabaseConfig,
    /// The folder of the config file, which its paths are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UiConfig {
    /// Hosts whose URLs an agent may compose itself. `["*"]` allows all.
    pub media_hosts: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkerConfig {
    /// The agents whose runs it takes. Empty means all.
    pub agents: Vec<String>,
    /// Runs at once in one process: 64 by default, and 8 if it serves a Codex agent.
    pub concurrency: Option<NonZeroUsize>,
    /// How long a silent worker keeps its runs. Shorter recovers sooner, and forgives less.
    pub lease_seconds: Seconds,
    /// How long a stopping worker lets its runs finish before it hands them back.
    pub drain_seconds: Seconds,
}

impl Default for WorkerConfig {
    fn default() -> Self {
        Self {
            agents: Vec::new(),
            concurrency: None,
            lease_seconds: Seconds::of(10),
            drain_seconds: Seconds::of(20),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DatabaseConfig {
    /// The most pooled connections of one process. An API opens one more, and a worker three.
    pub connections: NonZeroU32,
}

impl Default for DatabaseConfig {
    fn default() -> Self {
        Self { connections: const { NonZeroU32::new(10).unwrap() } }
    }
}

/// A mistake in the config, in words that say what to mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub String);

impl Config {
    /// Reads `file`, then lets the environment override it.
    pub fn load(file: &Path) -> Result<Self, ConfigError> {
        let text = read_text(file)?;
        let mut config = Self::parse(&text, std::env::vars_os().filter_map(setting_variable))
            .map_err(|error| ConfigError(format!("{}: {error}", file.display())))?;
        config.folder = file.parent().map(Path::to_owned).unwrap_or_default();
        Ok(config)
    }

    fn parse(
        text: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, config::ConfigError> {
        let environment = config::Environment::with_prefix("SURFACED")
            .prefix_separator("_")
            .separator("__")
            .source(Some(variables.into_iter().collect()));
        config::Config::builder()
            .add_source(config::File::from_str(text, config::FileFormat::Toml))
            .add_source(environment)
            .build()?
            .try_deserialize()
    }

    /// Checks that the parts of the config fit together.
    pub fn check(&self) -> Result<(), ConfigError> {
        self.api.check()?;
        self.auth.check(&self.api)?;
        let names = || self.agents.keys().cloned().collect::<Vec<_>>().join(", ");
        if let Some(name) = self.worker.agents.iter().find(|name| !self.agents.contains_key(*name))
        {
            return Err(ConfigError(format!(
                "the worker's agent `{name}` is not one of: {}",
                names()
            )));
        }
        match &self.default_agent {
            _ if self.agents.is_empty() => {
                Err(ConfigError("no agent is configured: add an [agents.NAME] table".into()))
            }
            None if self.agents.len() > 1 => {
                Err(ConfigError(format!("set default_agent to one of: {}", names())))
            }
            Some(name) if !self.agents.contains_key(name) => {
                Err(ConfigError(format!("default_agent `{name}` is not one of: {}", names())))
            }
            _ => self.agents.iter().try_for_each(|(name, agent)| self.check_catalogs(name, agent)),
        }
    }

    fn check_catalogs(&self, name: &str, agent: &AgentConfig) -> Result<(), ConfigError> {
        let is_known =
            |catalog: &&String| *catalog == BASIC || self.catalogs.contains_key(*catalog);
        match agent.catalogs.iter().find(|catalog| !is_known(catalog)) {
            Some(unknown) => Err(ConfigError(format!(
                "agents.{name}.catalogs names `{unknown}`, but there is no [catalogs.{unknown}]"
            ))),
            None if agent.catalogs.is_empty() => {
                Err(ConfigError(format!("agents.{name}.catalogs needs at least one catalog")))
            }
            None => Ok(()),
        }
    }

    pub fn default_agent(&self) -> Option<&str> {
        self.default_agent.as_ref().or(self.agents.keys().next()).map(String::as_str)
    }

    /// The agents that a worker with this config runs.
    pub fn served_agents(&self) -> impl Iterator<Item = (&String, &AgentConfig)> {
        let only = &self.worker.agents;
        self.agents.iter().filter(move |(name, _)| only.is_empty() || only.contains(name))
    }

    pub fn worker_slots(&self) -> usize {
        // Each Codex run is a process of about 130 MiB.
        let has_codex = self.served_agents().any(|(_, agent)| agent.adapter == "codex");
        self.worker.concurrency.map_or(if has_codex { 8 } else { 64 }, NonZeroUsize::get)
    }

    /// Where a path in the config file points.
    pub fn path(&self, path: &Path) -> PathBuf {
        self.folder.join(path)
    }
}

/// Keeps the variables that name a setting. Others share the prefix: Kubernetes sets
/// `SURFACED_PORT` for a service of our name, and users keep secrets in `SURFACED_TOKEN`.
fn setting_variable(
    (name, value): (std::ffi::OsString, std::ffi::OsString),
) -> Option<(String, String)> {
    let name = name.into_string().ok()?;
    let is_setting = name.contains("__") || name == "SURFACED_DEFAULT_AGENT";
    is_setting.then_some((name, value.into_string().ok()?))
}

/// Reads a file that a person wrote.
pub fn read_text(file: &Path) -> Result<String, ConfigError> {
    let text = std::fs::read_to_string(file)
        .map_err(|error| ConfigError(format!("cannot read {}: {error}", file.display())))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The secret in the variable `name`, which the setting `key` asked for.
pub fn secret(key: &str, name: &str) -> Result<String, ConfigError> {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value.ok_or_else(|| ConfigError(format!("{key} names the variable {name}, which is not set")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const AGENT: &str = "[agents.a]\nadapter = 'scripted'\n";

    fn error_of(text: &str) -> String {
        match Config::parse(text, []) {
            Ok(config) => config.check().unwrap_err().to_string(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_environment_beats_the_file_and_the_file_beats_the_default() {
        let file = "[limits]\nrun_seconds = 7\nqueued_seconds = 8";
        let variables = [("SURFACED_LIMITS__RUN_SECONDS".into(), "9".into())];
        let limits = Config::parse(file, variables).unwrap().limits;
        assert_eq!(limits.run_seconds, Seconds::of(9));
        assert_eq!(limits.queued_seconds, Seconds::of(8));
        assert_eq!(limits.approval_seconds, Seconds::of(3600));
    }

    #[test]
    fn a_mistake_is_named() {
        assert!(error_of("[limits]\nrun_secs = 7").contains("run_secs"));
        assert!(error_of("[limits]\nrun_seconds = 0").contains("limits.run_seconds"));
        assert!(error_of("").contains("[agents.NAME]"));
        assert!(error_of(&format!("default_agent = 'b'\n{AGENT}")).contains("`b`"));
        assert!(error_of(&format!("{AGENT}catalogs = ['shop']")).contains("[catalogs.shop]"));
    }

    #[test]
    fn a_worker_that_serves_codex_has_fewer_slots_unless_told_otherwise() {
        let slots = |worker: &str| {
            let text = format!("{AGENT}[agents.c]\nadapter = 'codex'\n[worker]\n{worker}");
            Config::parse(&text, []).unwrap().worker_slots()
        };
        assert_eq!([slots(""), slots("agents = ['a']"), slots("concurrency = 20")], [8, 64, 20]);
    }

    #[test]
    fn keys_in_a_schema_keep_their_case_and_order() {
        let tool = "[tools.findLamp]\ndescription = 'd'\nurl = 'http://127.0.0.1/'\neffect = 'read'\n\
                    input_schema = { type = 'object', additionalProperties = false, required = [] }";
        let schema = &Config::parse(tool, []).unwrap().tools["findLamp"].input_schema;
        assert_eq!(
            schema.to_string(),
            r#"{"type":"object","additionalProperties":false,"required":[]}"#
        );
    }
}
