//! One streamed request to one model, with its retries.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatStreamEvent, ReasoningEffort, StopReason, StreamEnd};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use surfaced_shared::config::{AgentConfig, ConfigError, ModelConfig, ToolCalling};
use surfaced_shared::domain::Usage;
use surfaced_shared::outbound;
use tracing::Dispatch;
use tracing::instrument::WithSubscriber;

use super::conversation::{Conversation, Dialect, Response};
use super::text_calls::Splitter;
use crate::agents::meter::UsageMeter;
use crate::agents::provider::{ModelError, OPENAI, Provider, Service};
use crate::agents::writer::{ANSWER_BYTES, Writer};
use crate::agents::{AgentError, Reply};
use crate::spans::ModelCall;

const ANTHROPIC: Service =
    Service { base_url: "https://api.anthropic.com/v1", key_env: "ANTHROPIC_API_KEY" };
const GEMINI: Service = Service {
    base_url: "https://generativelanguage.googleapis.com/v1beta",
    key_env: "GEMINI_API_KEY",
};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A provider that asks for a longer pause is not waited for: a person is waiting too.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct Model {
    pub dialect: Dialect,
    name: String,
    provider: Provider,
    client: genai::Client,
    options: ChatOptions,
    retries: u32,
}

pub(super) struct Failure {
    pub kind: ModelError,
    /// For the log, with no key in it.
    pub cause: String,
    retry_after: Option<Duration>,
    /// The request never reached the provider, or got its error in answer. After any other
    /// failure the model may have been thinking unseen, and that is billed.
    is_turned_away: bool,
}

impl Model {
    pub fn new(
        setting: &str,
        model: &ModelConfig,
        agent: &AgentConfig,
    ) -> Result<Self, ConfigError> {
        let (kind, service) = match model.adapter.as_deref() {
            Some("openai") => (AdapterKind::OpenAI, OPENAI),
            Some("anthropic") => (AdapterKind::Anthropic, ANTHROPIC),
            Some("gemini") => (AdapterKind::Gemini, GEMINI),
            _ => {
                return Err(ConfigError(format!(
                    "{setting}.adapter must be openai, anthropic or gemini"
                )));
            }
        };
        let (base_url, key_env) = (model.base_url.as_deref(), model.api_key_env.as_deref());
        let provider = Provider::new(setting, &service, base_url, key_env)?;

        let silence = agent.silence_seconds.duration();
        let mut options = ChatOptions::default()
            .with_stream_header_timeout(silence)
            .with_stream_read_timeout(silence)
            .with_capture_usage(true)
            .with_capture_content(true)
            .with_capture_tool_calls(true)
            // Thinking must go back with the calls that it led to. Gemini needs only its
            // signatures, and would take this as a request for summaries.
            .with_capture_reasoning_content(kind != AdapterKind::Gemini);
        options.max_tokens = model.max_output_tokens.map(Into::into);
        if kind == AdapterKind::OpenAI {
            // Sends nothing, and stops genai from reading the end of `mistral-medium` as an effort.
            options.reasoning_effort = Some(ReasoningEffort::Budget(0));
        }

        let unusable = |error: &dyn std::error::Error| ConfigError(format!("{setting}: {error}"));
        let url = provider.base_url.parse().map_err(|error| unusable(&error))?;
        let http = outbound::client_for(&url).build().map_err(|error| unusable(&error))?;
        Ok(Self {
            dialect: Dialect {
                kind,
                tool_calling: model.tool_calling.unwrap_or(ToolCalling::Native),
            },
            name: model.model.clone(),
            provider,
            client: genai::Client::builder()
                .with_reqwest(http)
                .build()
                .map_err(|error| unusable(&error))?,
            options,
            retries: agent.retries,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// As OpenTelemetry names it.
    fn provider_name(&self) -> &'static str {
        match self.dialect.kind {
            AdapterKind::Anthropic => "anthropic",
            AdapterKind::Gemini => "gcp.gemini",
            _ => "openai",
        }
    }

    /// Streams the model's next response to `writer`.
    pub async fn ask(
        &self,
        conversation: &Conversation,
        writer: &mut Writer,
        reply: &Arc<dyn Reply>,
    ) -> Result<Response, Failure> {
        let mut retry = 0;
        loop {
            let call = ModelCall::begin(self.provider_name(), &self.name);
            let mut meter = UsageMeter::start(reply, conversation.bytes());
            let asked = self.ask_once(conversation, writer, &mut meter).await;
            if asked.as_ref().is_err_and(|failure| failure.is_turned_away) {
                meter.waive_if_unanswered();
            }
            drop(meter);
            call.end(asked.as_ref().map(|response| usage_of(&response.end)).map_err(|e| &e.kind));
            let failure = match asked {
                Ok(response) => return Ok(response),
                Err(failure) => failure,
            };
            let Some(pause) = failure.pause(retry).filter(|_| retry < self.retries) else {
                return Err(failure);
            };
            tracing::warn!(model = self.name, cause = failure.cause, ?pause, "retrying");
            writer.take_back();
            tokio::time::sleep(pause).await;
            retry += 1;
        }
    }

    async fn ask_once(
        &self,
        conversation: &Conversation,
        writer: &mut Writer,
        meter: &mut UsageMeter,
    ) -> Result<Response, Failure> {
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(format!("{}/", self.provider.base_url)),
            auth: AuthData::from_single(self.provider.key()),
            model: ModelIden::new(self.dialect.kind, &self.name),
        };
        let started =
            self.client.exec_chat_stream(target, conversation.request(), Some(&self.options));
        // Nothing is sent until the stream is read.
        let unsent = |error| Failure { is_turned_away: true, ..self.failure(&error) };
        let mut events = started.await.map_err(unsent)?.stream;
        let mut splitter = Splitter::new(conversation.calls_in_text());
        let mut arguments = HashMap::new();
        // genai logs error bodies as they come, with any key that they quote.
        while let Some(event) = events.next().with_subscriber(Dispatch::none()).await {
            match event.map_err(|error| self.failure(&error))? {
                ChatStreamEvent::Chunk(chunk) => {
                    meter.receive(chunk.content.len());
                    writer.write(&splitter.push(&chunk.content))?;
                }
                ChatStreamEvent::ReasoningChunk(chunk) => meter.receive(chunk.content.len()),
                // Each of these holds all the arguments so far.
                ChatStreamEvent::ToolCallChunk(chunk) => {
                    let call = chunk.tool_call;
                    let size = call.fn_arguments.as_str().map_or_else(|| call.size(), str::len);
                    let before = arguments.insert(call.call_id, size).unwrap_or(0);
                    meter.receive(size.saturating_sub(before));
                }
                ChatStreamEvent::End(end) => {
                    meter.report(usage_of(&end));
                    self.check_ending(end.captured_stop_reason.as_ref())?;
                    let (prose, withheld) = splitter.finish();
                    writer.write(&prose)?;
                    return Ok(Response { end, withheld });
                }
                _ => {}
            }
            if meter.received() > ANSWER_BYTES {
                return Err(ModelError::TooLong.into());
            }
        }
        Err(Failure::new(ModelError::Unreachable, "the stream ended early"))
    }

    fn check_ending(&self, reason: Option<&StopReason>) -> Result<(), Failure> {
        let is_gemini = self.dialect.kind == AdapterKind::Gemini;
        let kind = match reason {
            Some(StopReason::MaxTokens(_)) => ModelError::TooLong,
            Some(StopReason::ContentFilter(_)) => ModelError::Declined,
            // Gemini has no closing event, so only a reason tells a whole stream from a cut one.
            None if is_gemini => ModelError::Unreachable,
            // Its other reasons, such as MALFORMED_FUNCTION_CALL, are mishaps that a retry may
            // cure. Chat Completions servers have many words for a normal end.
            Some(StopReason::Other(word)) if is_gemini || matches!(&**word, "error" | "abort") => {
                ModelError::Busy
            }
            _ => return Ok(()),
        };
        Err(Failure::new(kind, format!("the response ended with {reason:?}")))
    }

    fn failure(&self, error: &genai::Error) -> Failure {
        let (kind, headers) = match error {
            genai::Error::WebStream { error: inner, .. } => {
                match inner.downcast_ref::<genai::Error>() {
                    Some(genai::Error::HttpError { status, headers, .. }) => {
                        (ModelError::of_status(status.as_u16().into()), Some(headers))
                    }
                    _ if inner.is::<genai::webc::StreamTimeout>() => (ModelError::Silent, None),
                    _ => (ModelError::Unreachable, None),
                }
            }
            // An error event in a stream that began well, such as Anthropic's `overloaded_error`.
            genai::Error::ChatResponse { body, .. } => {
                let status = body.get("error").unwrap_or(body)["code"].as_u64();
                (status.map_or(ModelError::Busy, ModelError::of_status), None)
            }
            genai::Error::StreamParse { .. } => (ModelError::Unreachable, None),
            _ => (ModelError::Rejected, None),
        };
        let retry_after = headers.and_then(|headers| retry_after(headers));
        let is_turned_away = match error {
            genai::Error::WebStream { error: inner, .. } => {
                headers.is_some() || inner.downcast_ref().is_some_and(reqwest::Error::is_connect)
            }
            other => matches!(other, genai::Error::ChatResponse { .. }),
        };
        Failure { kind, cause: self.provider.redact(error), retry_after, is_turned_away }
    }
}

impl Failure {
    pub fn new(kind: ModelError, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), retry_after: None, is_turned_away: false }
    }

    /// How long to wait before asking again, if that may help.
    fn pause(&self, retry: u32) -> Option<Duration> {
        let doubled = FIRST_PAUSE * 2u32.pow(retry.min(5));
        // Jitter, so that the runs which one outage hit do not all return at once.
        let pause =
            self.retry_after.unwrap_or_else(|| doubled.mul_f64(rand::random_range(0.75..1.25)));
        (self.kind.may_pass() && pause <= LONGEST_PAUSE).then_some(pause)
    }
}

impl From<ModelError> for Failure {
    fn from(kind: ModelError) -> Self {
        Self::new(kind, format!("{kind:?}"))
    }
}

impl From<Failure> for AgentError {
    fn from(failure: Failure) -> Self {
        Self::from(failure.kind).because(failure.cause)
    }
}

/// The header holds either seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => (DateTime::parse_from_rfc2822(value).ok()?.to_utc() - Utc::now()).to_std().ok(),
    }
}

fn usage_of(end: &StreamEnd) -> Usage {
    let count = |tokens: Option<i32>| tokens.and_then(|n| n.try_into().ok()).unwrap_or(0);
    end.captured_usage.as_ref().map_or_else(Usage::default, |usage| Usage {
        input_tokens: count(usage.prompt_tokens),
        cached_input_tokens: count(
            usage.prompt_tokens_details.as_ref().and_then(|d| d.cached_tokens),
        ),
        output_tokens: count(usage.completion_tokens),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(value: &str) -> Option<Duration> {
        retry_after(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]))
    }

    #[test]
    fn retry_after_is_read_as_seconds_or_as_a_date() {
        assert_eq!(asked("7"), Some(Duration::from_secs(7)));
        let in_an_hour = (Utc::now() + Duration::from_secs(3600)).format("%a, %d %b %Y %T GMT");
        assert!((3500..=3600).contains(&asked(&in_an_hour.to_string()).unwrap().as_secs()));
        for nonsense in ["-1", "NaN", "1e999", "soon", "Sun, 06 Nov 1994 08:49:37 GMT"] {
            assert_eq!(asked(nonsense), None, "{nonsense}");
        }
    }

    #[test]
    fn the_pause_doubles_unless_the_provider_names_one() {
        let mut busy = Failure::from(ModelError::Busy);
        let millis = |failure: &Failure, retry| failure.pause(retry).map(|pause| pause.as_millis());
        assert!((375..=625).contains(&millis(&busy, 0).unwrap()));
        assert!((1500..=2500).contains(&millis(&busy, 2).unwrap()));
        assert!(millis(&busy, u32::MAX).is_some());
        busy.retry_after = Some(Duration::from_secs(9));
        assert_eq!(millis(&busy, 0), Some(9000));
        busy.retry_after = Some(Duration::from_secs(61));
        assert_eq!(millis(&busy, 0), None);
    }
}
