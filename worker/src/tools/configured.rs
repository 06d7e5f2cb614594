//! The tools that `surfaced.toml` declares, and what the two kinds have in common.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};
use surfaced_shared::Effect;
use surfaced_shared::config::{Config, ConfigError, Seconds, secret};
use url::Url;

use super::http::HttpTool;
use super::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec, mcp_client};

/// The largest reply that is read from a tool.
pub(super) const REPLY_BYTES: usize = 4 << 20;
/// The most of a tool's own words that an error carries.
const DETAIL_BYTES: usize = 2048;
const HIDDEN: &str = "[secret]";

/// Builds the HTTP tools, and connects to each MCP server to learn its tools.
pub(crate) async fn configured(config: &Config) -> Result<Vec<Arc<dyn Tool>>, ConfigError> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    for (name, tool) in &config.tools {
        tools.push(Arc::new(HttpTool::new(name, tool)?));
    }
    let servers =
        config.mcp_servers.iter().map(|(name, server)| mcp_client::tools(config, name, server));
    tools.extend(try_join_all(servers).await?.into_iter().flatten());
    Ok(tools)
}

/// Whom a call is for. It comes from the run, and travels apart from the agent's arguments.
pub(super) fn context_of(call: &ToolCall) -> Value {
    json!({
        "tenant": call.owner.tenant,
        "user": call.owner.user,
        "dialog_id": call.dialog_id,
        "run_id": call.run_id,
    })
}

pub(super) fn timeout_of(seconds: Option<Seconds>) -> Duration {
    seconds.map_or(ToolSpec::DEFAULT_TIMEOUT, Seconds::duration)
}

/// Waits for a request that may already be on its way.
pub(super) async fn unless_cancelled(
    call: &ToolCall,
    effect: Effect,
    request: impl Future<Output = Result<ToolOutput, ToolError>>,
) -> Result<ToolOutput, ToolError> {
    call.cancel.run_until_cancelled(request).await.unwrap_or_else(|| match effect {
        Effect::Read => Err(ToolError::Cancelled),
        Effect::Write => Err(ToolError::NoAnswer("The tool did not answer in time.".into())),
    })
}

/// A client for one address from the config, which it cannot be led away from.
pub(crate) fn http_client(
    setting: &str,
    url: &Url,
    build: impl FnOnce(reqwest::ClientBuilder) -> reqwest::ClientBuilder,
) -> Result<reqwest::Client, ConfigError> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(ConfigError(format!("{setting}.url must start with http:// or https://")));
    }
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    build(client).build().map_err(|error| ConfigError(format!("{setting}: {error}")))
}

/// The secrets that one tool or server is given.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn read(&mut self, setting: &str, variable: &str) -> Result<String, ConfigError> {
        let value = secret(setting, variable)?;
        // Word by word, since a tool may quote a token without its `Bearer`. Hiding short words
        // would only garble the text.
        self.0.extend(value.split_whitespace().filter(|word| word.len() >= 8).map(String::from));
        Ok(value)
    }

    pub fn headers(
        &mut self,
        setting: &str,
        variables: &BTreeMap<String, String>,
    ) -> Result<HeaderMap, ConfigError> {
        let mut headers = HeaderMap::new();
        for (name, variable) in variables {
            let setting = format!("{setting}.headers_env.{name}");
            let value = HeaderValue::from_str(self.read(&setting, variable)?.trim());
            let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), value) else {
                return Err(ConfigError(format!("{setting} does not make a valid header")));
            };
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }

    /// A tool's result, less any credential that it quotes.
    pub fn hide(&self, mut output: ToolOutput) -> ToolOutput {
        if let ToolOutput::Data(result) = &mut output {
            self.hide_in(result);
        }
        output
    }

    fn hide_in(&self, result: &mut Value) {
        match result {
            Value::String(text) => {
                // A shorter value, such as an API's version, may well be honest data too.
                for secret in self.0.iter().filter(|secret| secret.len() >= 16) {
                    if text.contains(secret) {
                        *text = text.replace(secret, HIDDEN);
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_in(field)),
            _ => {}
        }
    }

    /// A tool's own words about a failure, made fit for the agent, the user and the log.
    pub fn redact(&self, text: &str) -> String {
        let hide = |text: String, secret: &String| text.replace(secret, HIDDEN);
        let mut text = self.0.iter().fold(text.trim().to_owned(), hide);
        text.truncate(text.floor_char_boundary(DETAIL_BYTES));
        text
    }
}
