use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use super::{Allow, Credential, ExchangeConfig, OAuthConfig, Seconds};
use crate::domain::Effect;

/// A `[tools.NAME]` table: a tool behind an HTTP endpoint, which needs `description`, `url`,
/// `effect` and `input_schema`. A table with only `title` and `editable` gives them to another tool.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HttpToolConfig {
    /// What a step and an approval are called: `Refund {amount:EUR} on invoice {invoice_id}`.
    pub title: Option<String>,
    /// The arguments that the user may change before approving.
    pub editable: Option<Vec<String>>,
    pub description: Option<String>,
    pub url: Option<Url>,
    pub effect: Option<Effect>,
    pub input_schema: Option<Value>,
    pub timeout_seconds: Option<Seconds>,
    /// Headers to send, each with the name of the variable that holds its value.
    #[serde(default)]
    pub headers_env: BTreeMap<String, String>,
    /// Makes calls with the user's own credential.
    pub credential: Option<Credential>,
    pub exchange: Option<ExchangeConfig>,
    pub oauth: Option<OAuthConfig>,
    /// The variable that holds the key to sign requests with.
    pub secret_env: Option<String>,
    pub verify: Option<Checks>,
    pub allow: Option<Allow>,
}

impl HttpToolConfig {
    /// Whether the table only gives a `title` or `editable` to a tool of another kind.
    pub fn is_for_another_tool(&self) -> bool {
        matches!(self, Self {
            title,
            editable,
            description: None,
            url: None,
            effect: None,
            input_schema: None,
            timeout_seconds: None,
            headers_env,
            credential: None,
            exchange: None,
            oauth: None,
            secret_env: None,
            verify: None,
            allow: None,
        } if headers_env.is_empty() && (title.is_some() || editable.is_some()))
    }
}

/// An `[mcp_servers.NAME]` table: an MCP server, reached at `url` or started with `command`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpServerConfig {
    /// A streamable HTTP endpoint.
    pub url: Option<Url>,
    /// Headers to send, each with the name of the variable that holds its value.
    pub headers_env: BTreeMap<String, String>,
    /// Makes calls with the user's own credential.
    pub credential: Option<Credential>,
    pub exchange: Option<ExchangeConfig>,
    pub oauth: Option<OAuthConfig>,

    /// A program that speaks MCP on its standard input and output.
    pub command: Option<PathBuf>,
    pub args: Vec<String>,
    /// Variables to set for the program. Not for secrets.
    pub env: BTreeMap<String, String>,
    /// Variables of the worker to hand on to the program.
    pub pass_env: Vec<String>,

    /// The allow-list, by the names that agents use. The server's other tools do not exist.
    pub tools: BTreeMap<String, McpToolConfig>,
}

/// An `[mcp_servers.NAME.tools.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct McpToolConfig {
    /// The server's name for the tool, if that is another.
    pub remote_name: Option<String>,
    /// What a step and an approval are called.
    pub title: Option<String>,
    /// The arguments that the user may change before approving.
    #[serde(default)]
    pub editable: Vec<String>,
    /// Replaces the server's description.
    pub description: Option<String>,
    #[serde(default = "write")]
    pub effect: Effect,
    pub timeout_seconds: Option<Seconds>,
    #[serde(default)]
    pub verify: Checks,
    #[serde(default)]
    pub allow: Allow,
}

fn write() -> Effect {
    Effect::Write
}

/// How a tool's result is checked. Every check that is set must pass.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    /// A JSON Schema for the result.
    pub result_schema: Option<Value>,
    pub read_back: Option<ReadBack>,
    /// Whether the tool's own `verify` method checks the result.
    #[serde(skip)]
    pub code: bool,
    /// Lets a write run with no check, and stay unverified: its API's document offers none.
    #[serde(skip)]
    pub none_available: bool,
}

/// Asks a read tool whether the call really took effect.
///
/// In `arguments` and `expect`, a string such as `$result/order_id` or `$arguments/lamp` stands
/// for that part of the checked call.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadBack {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// Values that the read must return, by JSON pointer. With none, any data passes.
    #[serde(default)]
    pub expect: Map<String, Value>,
}

/// An `[approvals.TOOL]` table: what the approval of that tool shows beside its arguments.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApprovalConfig {
    /// It can name `{arguments/…}`, and each look-up.
    pub outline: String,
    #[serde(default)]
    pub look_up: BTreeMap<String, LookUp>,
}

/// A call of a read tool. In `arguments`, a string such as `$arguments/invoice_id` stands for that
/// part of the call which waits.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LookUp {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

/// The `[writes]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WritesConfig {
    /// When false, no agent is offered a write tool, and none runs.
    pub enabled: bool,
    /// Write tools that run without asking.
    pub without_approval: Vec<String>,
}

impl Default for WritesConfig {
    fn default() -> Self {
        Self { enabled: true, without_approval: Vec::new() }
    }
}
