//! What the tools of HTTP endpoints, REST APIs and MCP servers have in common.

use std::time::Duration;

use serde_json::{Value, json};
use surfaced_shared::config::{ConfigError, Seconds};
use surfaced_shared::domain::Effect;
use surfaced_shared::outbound;
use url::Url;

use super::{ToolCall, ToolError, ToolSpec};

/// The largest reply that is read from a tool.
pub(super) const REPLY_BYTES: usize = 4 << 20;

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
pub(super) async fn unless_cancelled<T>(
    call: &ToolCall,
    effect: Effect,
    request: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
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
    let client = outbound::client_for(url);
    build(client).build().map_err(|error| ConfigError(format!("{setting}: {error}")))
}
