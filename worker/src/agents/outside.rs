//! What the adapters of agents that run elsewhere share.
//!
//! Every request stands alone and holds the whole prompt. The dialog is ours, with its repairs and
//! discarded drafts, so a copy that the agent kept would soon be wrong.

use eventsource_stream::Eventsource;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use surfaced_shared::config::{AgentConfig, ConfigError, secret};
use surfaced_shared::domain::Input;
use surfaced_shared::outbound;
use url::Url;

use super::provider::{ModelError, redact};
use super::{AgentError, Turn, refusal};

/// The most that one response may send. Frameworks repeat their whole state many times in a run.
const RESPONSE_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub(super) struct Peer {
    pub url: Url,
    pub http: reqwest::Client,
    key: Option<String>,
}

impl Peer {
    pub fn from_config(name: &str, agent: &AgentConfig) -> Result<Self, ConfigError> {
        let fault =
            |fault: &str| ConfigError(format!("agents.{name} uses {}, {fault}", agent.adapter));
        let url = agent.base_url.as_deref().and_then(|url| Url::parse(url).ok());
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url
            .ok_or_else(|| fault("so it needs a base_url that starts with http:// or https://"))?;
        let is_for_a_click =
            |tool: &&String| agent.actions.values().any(|click| click.tool == **tool);
        if let Some(tool) = agent.tools.iter().find(|tool| !is_for_a_click(tool)) {
            return Err(fault(&format!(
                "whose agent brings its own tools, and cannot call `{tool}`"
            )));
        }
        if let Some(key) = agent.model.as_ref().map(|_| "model").or(agent.model_only_key()) {
            return Err(fault(&format!("which does not read `{key}`")));
        }
        let key = agent.api_key_env.as_ref();
        let key = key.map(|variable| secret(&format!("agents.{name}.api_key_env"), variable));
        let key = key.transpose()?.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let mut headers = HeaderMap::new();
        if let Some(key) = &key {
            let mut bearer = HeaderValue::try_from(format!("Bearer {key}"))
                .map_err(|_| fault("and its key is not one line"))?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let http = outbound::client_for(&url)
            .default_headers(headers)
            .read_timeout(agent.silence_seconds.duration());
        Ok(Self { url, key, http: http.build().map_err(|error| fault(&format!("and {error}")))? })
    }

    /// An error as it may be logged. An agent may quote the key that it was sent.
    pub fn redact(&self, error: AgentError) -> AgentError {
        let cause = error.cause.map(|cause| redact(cause, self.key.as_deref()));
        AgentError { cause, ..error }
    }
}

/// One text, because frameworks differ in which roles and how much history reach their model.
pub(super) fn whole_prompt(turn: &Turn) -> String {
    format!("{}\n\n{}", turn.prompt.system, turn.prompt.conversation_text())
}

/// What an agent's own code may want, beside the prompt.
pub(super) fn facts(turn: &Turn) -> Value {
    json!({
        "tenant": turn.owner.tenant,
        "user": turn.owner.user,
        "dialogId": turn.dialog_id,
        "runId": turn.run_id,
        "catalogId": turn.catalog_id,
        "input": input(turn),
        "repair": turn.prompt.repair.is_some(),
        "aside": turn.prompt.is_aside,
        "resumed": turn.prompt.resumed,
    })
}

/// None in a repair: the agent has acted on it already, and only its answer is wanted again. None
/// in an aside either, on which it must not act.
pub(super) fn input(turn: &Turn) -> Option<&Input> {
    (turn.prompt.repair.is_none() && !turn.prompt.is_aside).then_some(&turn.command.input)
}

/// The JSON of each frame of an event stream, or of the one body. A failed request is not retried:
/// the agent may already have acted on it.
pub(super) async fn send(
    request: RequestBuilder,
) -> Result<BoxStream<'static, Result<Value, AgentError>>, AgentError> {
    let response = request.send().await.map_err(broken)?;
    let (status, headers) = (response.status(), response.headers());
    if !status.is_success() {
        let error = match ModelError::of_status(status.as_u16().into()) {
            ModelError::Unauthorized => {
                AgentError::permanent("The agent refused this server's key.")
            }
            ModelError::Busy => AgentError::transient("The agent is busy, or has failed."),
            _ => AgentError::permanent("The agent refused the request."),
        };
        let moved = headers.get(LOCATION).map(|url| format!(", to {url:?}")).unwrap_or_default();
        let body = bounded(response).try_concat().await.unwrap_or_default();
        let overflow =
            refusal::overflow(Some(status.as_u16().into()), &String::from_utf8_lossy(&body));
        return Err(overflow
            .map_or(error, AgentError::too_large)
            .because(format!("{status}{moved}")));
    }
    let is_stream =
        headers.get(CONTENT_TYPE).is_some_and(|t| t.as_bytes().starts_with(b"text/event-stream"));
    let parse = |json: &[u8]| serde_json::from_slice(json).map_err(unreadable);
    if !is_stream {
        let body = parse(&bounded(response).try_concat().await?);
        return Ok(futures::stream::iter([body]).boxed());
    }
    let frames = bounded(response).eventsource().map(move |frame| match frame {
        Ok(frame) if frame.data.trim().is_empty() => Ok(Value::Null),
        Ok(frame) => parse(frame.data.as_bytes()),
        Err(eventsource_stream::EventStreamError::Transport(error)) => Err(error),
        Err(error) => Err(unreadable(error)),
    });
    Ok(frames.try_filter(|frame| std::future::ready(!frame.is_null())).fuse().boxed())
}

fn bounded(response: Response) -> impl Stream<Item = Result<Vec<u8>, AgentError>> {
    let mut room = RESPONSE_BYTES;
    response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(broken)?;
        room = room.checked_sub(chunk.len()).ok_or_else(too_long)?;
        Ok(chunk.into())
    })
}

fn broken(error: reqwest::Error) -> AgentError {
    let message = match error.is_timeout() {
        true => "The agent stopped answering.",
        false => "The connection to the agent failed.",
    };
    AgentError::transient(message).because(anyhow::Error::from(error.without_url()))
}

pub(super) fn too_long() -> AgentError {
    AgentError::permanent("The agent's answer is too long.")
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> AgentError {
    AgentError::permanent("The agent's answer does not follow its protocol.").because(cause)
}

pub(super) fn cut_off() -> AgentError {
    AgentError::transient("The agent's answer broke off.")
}

/// The agent's own words for it go to the log only: they often hold a stack trace or a URL.
pub(super) fn failed(report: &Value) -> AgentError {
    AgentError::transient("The agent failed.").because(report)
}

/// If the prompt was too large, the agent is asked again with less. So this is only for an agent
/// that has reported no work, which it would do a second time.
pub(super) fn failed_before_acting(report: &Value) -> AgentError {
    let overflow = refusal::overflow(None, &report.to_string());
    overflow.map_or_else(|| failed(report), |sizes| AgentError::too_large(sizes).because(report))
}
