//! `surfaced.toml`, overlaid by `SURFACED_*` variables and checked once at start-up.

mod accounts;
mod agents;
mod api;
mod auth;
mod builtins;
mod catalogs;
mod credentials;
mod embeddings;
mod error;
mod limits;
mod mistakes;
mod rest_apis;
mod retention;
mod tools;
mod usage;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use accounts::*;
pub use agents::*;
pub use api::*;
pub use auth::*;
pub use builtins::*;
pub use catalogs::*;
use credentials::CredentialSettings;
pub use credentials::{Credential, ExchangeConfig, SecretKey};
pub use embeddings::EmbeddingsConfig;
pub use error::{ConfigError, advice};
pub use limits::*;
pub use rest_apis::*;
pub use retention::*;
pub use tools::*;
pub use usage::PromptsConfig;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The agent of dialogs that name none. Optional when there is one agent.
    pub default_agent: Option<String>,
    pub agents: BTreeMap<String, AgentConfig>,
    pub tools: BTreeMap<String, HttpToolConfig>,
    pub mcp_servers: BTreeMap<String, McpServerConfig>,
    pub rest_apis: BTreeMap<String, RestApiConfig>,
    pub catalogs: BTreeMap<String, CatalogSource>,
    pub webhooks: BTreeMap<String, WebhookConfig>,
    /// A folder with a folder for each skill.
    pub skills_dir: Option<PathBuf>,
    pub writes: WritesConfig,
    /// By the name of the tool.
    pub approvals: BTreeMap<String, ApprovalConfig>,
    pub memory: MemoryConfig,
    pub files: FilesConfig,
    pub python: PythonConfig,
    pub spaces: SpacesConfig,
    pub console: ConsoleConfig,
    pub ui: UiConfig,
    pub limits: Limits,
    pub api: ApiConfig,
    pub auth: AuthConfig,
    pub retention: Retention,
    pub prompts: PromptsConfig,
    pub worker: WorkerConfig,
    pub database: DatabaseConfig,
    /// The config file. Its paths are relative to it.
    #[serde(skip)]
    pub file: PathBuf,
    /// Takes the place of `SURFACED_SECRET_KEY`. No file can set it.
    #[serde(skip)]
    pub secret_key: Option<SecretKey>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UiConfig {
    /// Hosts whose URLs an agent may compose itself. `["*"]` allows all.
    pub media_hosts: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConsoleConfig {
    /// A JavaScript module that draws the project's own components.
    pub components: Option<PathBuf>,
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
    /// The most pooled connections of one process. An API opens one more, and a worker two.
    pub connections: NonZeroU32,
}

impl Default for DatabaseConfig {
    fn default() -> Self {
        Self { connections: const { NonZeroU32::new(10).unwrap() } }
    }
}

impl Config {
    /// Reads `file`, then lets the environment override it.
    pub fn load(file: &Path) -> Result<Self, ConfigError> {
        let text = read_text(file)?;
        let variables = Vec::from_iter(
            std::env::vars_os().filter_map(|(name, value)| setting_variable(name, value)),
        );
        let config = Self::parse(&text, variables.clone()).map_err(|cause| {
            mistakes::explain::<Self>(cause, &file.display().to_string(), &text, &variables)
        })?;
        Ok(Self { file: file.into(), ..config })
    }

    fn parse(
        text: &str,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, config::ConfigError> {
        let environment = config::Environment::with_prefix("SURFACED")
            .prefix_separator("_")
            .separator("__")
            .source(Some(variables.into_iter().collect()));
        let mut config: Self = config::Config::builder()
            .add_source(config::File::from_str(text, config::FileFormat::Toml))
            .add_source(environment)
            .build()?
            .try_deserialize()?;
        for agent in config.agents.values_mut() {
            expand_tool_names(&mut agent.tools, &config.rest_apis);
        }
        Ok(config)
    }

    /// Checks that the parts of the config fit together.
    pub fn check(&self) -> Result<(), ConfigError> {
        let parts = || {
            self.api.check()?;
            self.auth.check(&self.api)?;
            self.credential_settings()
                .try_for_each(|settings| settings.check(&self.auth, &self.api))?;
            self.check_agents()
        };
        parts().map_err(|error| self.blame(error))
    }

    /// Whether any tool acts with the user's own credential.
    pub fn needs_user_credentials(&self) -> bool {
        self.credential_settings().any(|settings| settings.credential.is_some())
    }

    /// Whether any tool needs what the user signed in with.
    pub fn needs_sign_ins(&self) -> bool {
        self.credential_settings().any(|it| it.credential.is_some() && it.oauth.is_none())
    }

    /// Tables that would get the same tokens share the account of the first.
    pub fn accounts(&self) -> Vec<Account> {
        let mut accounts: Vec<Account> = Vec::new();
        for new in self.credential_settings().filter_map(|settings| settings.account(&self.api)) {
            match accounts.iter_mut().find(|known| known.fingerprint() == new.fingerprint()) {
                Some(known) => known.tools.extend(new.tools),
                None => accounts.push(new),
            }
        }
        accounts
    }

    /// That of a table such as `rest_apis.billing`.
    pub fn account(&self, table: &str) -> Option<Account> {
        self.credential_settings().find(|settings| settings.table == table)?.account(&self.api)
    }

    fn credential_settings(&self) -> impl Iterator<Item = CredentialSettings<'_>> {
        macro_rules! settings {
            ($kind:literal, $name:ident, $table:ident, $url:expr, $tools:expr) => {
                CredentialSettings {
                    table: format!("{}.{}", $kind, $name),
                    url: $url,
                    credential: $table.credential,
                    exchange: $table.exchange.as_ref(),
                    oauth: $table.oauth.as_ref(),
                    tools: Vec::from_iter($tools),
                }
            };
        }
        let tools = (self.tools.iter())
            .map(|(name, tool)| settings!("tools", name, tool, tool.url.as_ref(), [name]));
        let servers = self.mcp_servers.iter().map(|(name, server)| {
            settings!("mcp_servers", name, server, server.url.as_ref(), server.tools.keys())
        });
        let apis = self.rest_apis.iter().map(|(name, api)| {
            settings!("rest_apis", name, api, Some(&api.base_url), api.tools.keys())
        });
        tools.chain(servers).chain(apis)
    }

    fn check_agents(&self) -> Result<(), ConfigError> {
        let open: Vec<_> = self.open_agents().map(|(name, _)| name.as_str()).collect();
        match (&self.default_agent, &open[..]) {
            (_, []) if self.agents.is_empty() => {
                return Err(ConfigError(
                    "no agent is configured: add an [agents.NAME] table".into(),
                ));
            }
            (_, []) => return Err(ConfigError("every agent is delegate_only".into())),
            (None, [_]) => {}
            (Some(name), _) if !self.agent("default_agent", name)?.delegate_only => {}
            _ => {
                return Err(ConfigError(format!(
                    "above the first table, set default_agent to one of: {}",
                    open.join(", ")
                )));
            }
        }
        self.worker
            .agents
            .iter()
            .try_for_each(|name| self.agent("worker.agents", name).map(drop))?;
        usage::check_embedding_price(self.memory.embeddings.as_ref(), &self.limits.cost)?;
        for (name, agent) in &self.agents {
            self.check_catalogs(name, agent)?;
            usage::check_prices(name, agent, &self.limits.cost)?;
            for delegate in &agent.delegates {
                self.agent(&format!("agents.{name}.delegates"), delegate)?;
            }
            if let Some(unknown) = agent.webhooks.iter().find(|w| !self.webhooks.contains_key(*w)) {
                let key = format!("agents.{name}.webhooks");
                return Err(ConfigError::unknown(&key, "webhook", unknown, self.webhooks.keys()));
            }
        }
        Ok(())
    }

    fn check_catalogs(&self, name: &str, agent: &AgentConfig) -> Result<(), ConfigError> {
        let key = format!("agents.{name}.catalogs");
        let known = || self.catalogs.keys().map(String::as_str).chain([BASIC, RICH]);
        match agent.catalogs.iter().find(|catalog| known().all(|known| known != *catalog)) {
            Some(unknown) => Err(ConfigError::unknown(&key, "catalog", unknown, known())),
            None => Ok(()),
        }
    }

    /// The agent that the setting or flag `key` names.
    pub fn agent(&self, key: &str, name: &str) -> Result<&AgentConfig, ConfigError> {
        let unknown = || ConfigError::unknown(key, "agent", name, self.agents.keys());
        self.agents.get(name).ok_or_else(unknown)
    }

    /// Puts the file's name before a mistake.
    pub fn blame(&self, error: ConfigError) -> ConfigError {
        match self.file.as_os_str().is_empty() {
            true => error,
            false => ConfigError(format!("{}: {error}", self.file.display())),
        }
    }

    pub fn default_agent(&self) -> Option<&str> {
        let only = || self.open_agents().next().map(|(name, _)| name);
        self.default_agent.as_ref().or_else(only).map(String::as_str)
    }

    /// The agents that users can talk to.
    pub fn open_agents(&self) -> impl Iterator<Item = (&String, &AgentConfig)> {
        self.agents.iter().filter(|(_, agent)| !agent.delegate_only)
    }

    /// Whether the agent of this name has that built-in.
    pub fn gives(&self, agent: &str, builtin: Builtin) -> bool {
        self.agents.get(agent).is_some_and(|agent| agent.builtins.contains(&builtin))
    }

    /// The names of the agents that have this built-in.
    pub fn agents_with(&self, builtin: Builtin) -> Vec<&String> {
        self.agents.keys().filter(|name| self.gives(name, builtin)).collect()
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
        self.file.parent().unwrap_or(Path::new("")).join(path)
    }
}

impl std::str::FromStr for Config {
    type Err = ConfigError;

    /// Reads TOML alone: no variable overrides it.
    fn from_str(text: &str) -> Result<Self, ConfigError> {
        Self::parse(text, [])
            .map_err(|cause| mistakes::explain::<Self>(cause, "the config", text, &[]))
    }
}

/// Keeps the variables that name a setting. Others share the prefix: Kubernetes sets
/// `SURFACED_PORT` for a service of our name, and users keep secrets in `SURFACED_TOKEN`.
fn setting_variable(name: OsString, value: OsString) -> Option<(String, String)> {
    let name = name.into_string().ok()?;
    let is_setting =
        name.contains("__") || matches!(&*name, "SURFACED_DEFAULT_AGENT" | "SURFACED_SKILLS_DIR");
    is_setting.then_some((name, value.into_string().ok()?))
}

/// Reads a file that a person wrote: UTF-8, or what its byte-order mark says. Lines end in LF.
pub fn read_text(file: &Path) -> Result<String, ConfigError> {
    let bytes = std::fs::read(file)
        .map_err(|error| ConfigError(format!("cannot read {}: {error}", file.display())))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let line = text.lines().take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        return Err(ConfigError(format!("{}:{line}: save this file as UTF-8", file.display())));
    }
    Ok(text.replace("\r\n", "\n"))
}

/// The secret in the variable `name`, which the setting `key` asked for.
pub fn secret(key: &str, name: &str) -> Result<String, ConfigError> {
    std::env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
        // Anything else may be the secret itself, which must not reach a log.
        let is_name = name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
        ConfigError(match is_name {
            true => format!("{key} names the variable {name}, which is not set"),
            false => format!("{key} must name a variable that is set, and never holds the secret"),
        })
    })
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
        assert!(error_of(&format!("{AGENT}catalogs = ['shop']")).contains("no catalog `shop`"));
    }

    #[test]
    fn a_credential_that_could_not_work_is_refused() {
        let cookie = "[auth.forward]\nurl = 'http://localhost/me'\ncookie = 'id'\n";
        let header = &cookie.replace("cookie = 'id'", "header = 'Authorization'");
        let (forward, exchange) = ("credential = 'forward'", "credential = 'exchange'");
        let oauth = "credential = 'oauth'\noauth = { client_id = 'c'";
        let table = "exchange = { token_url = 'http://id.example/token', client_id = 'c' }";
        for (auth, keys, problem) in [
            ("", "credential = 'oauth'", "oauth is missing"),
            ("", "oauth.client_id = 'c'", "oauth needs credential"),
            ("", &format!("{oauth} }}"), "needs api.public_url"),
            ("", &format!("{oauth}, token_url = 'https://id.example/t' }}"), "either an issuer"),
            ("", &format!("{oauth}, issuer = 'http://id.example' }}"), "must start with https://"),
            ("", &format!("{oauth}, parameters.state = 's' }}"), "may not replace"),
            ("", forward, "mcp_servers.m.credential needs users who sign in"),
            (cookie, exchange, "exchange is missing"),
            (cookie, table, "exchange needs credential"),
            (cookie, &format!("{exchange}\n{table}"), "needs a bearer token"),
            (header, &format!("{exchange}\n{table}"), "must start with https://"),
        ] {
            let error = error_of(&format!(
                "{AGENT}{auth}[mcp_servers.m]\nurl = 'http://localhost/'\n{keys}"
            ));
            assert!(error.contains(problem), "{error}");
        }
        let program = format!("{AGENT}{cookie}[mcp_servers.m]\ncommand = 'm'\n{forward}");
        assert!(error_of(&program).contains("needs a `url`"));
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
            schema.as_ref().unwrap().to_string(),
            r#"{"type":"object","additionalProperties":false,"required":[]}"#
        );
    }
}
