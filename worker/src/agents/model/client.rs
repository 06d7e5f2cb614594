//! One streamed request to one model, with its retries.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::Value;
use surfaced_shared::config::{AgentConfig, Config, ConfigError, ModelConfig, ToolCalling};
use surfaced_shared::domain::PricedModel;

use super::api::Api;
use super::conversation::{Conversation, Dialect, Heard};
use super::endpoint::Endpoint;
use super::events::{self, DONE};
use super::failure::Failure;
use super::message::{Ending, Response};
use super::text_calls::Splitter;
use super::think_tags::{ThinkFilter, ThinkingHabit, Unopened};
use super::window_signs::{ran_out_of_window, was_cut};
use super::{telemetry, wire};
use crate::agents::meter::{MeteredModel, RequestMeter};
use crate::agents::provider::ModelError;
use crate::agents::writer::{ANSWER_BYTES, Writer};
use crate::agents::{Overflow, Reply};

/// How many events that have come together are read before their text is passed on.
const EVENTS_AT_ONCE: usize = 256;

pub(super) struct Model {
    config: ModelConfig,
    endpoint: Endpoint,
    metered: Arc<MeteredModel>,
    retries: u32,
    /// Whether the server has said that this model calls tools only through the Responses API.
    needs_responses_api: AtomicBool,
    habit: Mutex<ThinkingHabit>,
}

impl Model {
    pub fn new(
        config: &Config,
        setting: &str,
        model: ModelConfig,
        agent: &AgentConfig,
    ) -> Result<Self, ConfigError> {
        if model.temperature.is_some_and(|degree| !degree.is_finite() || degree < 0.0) {
            return Err(ConfigError(format!("{setting}.temperature must be 0 or more")));
        }
        let endpoint = Endpoint::new(config, setting, &model, agent.silence_seconds)?;
        Ok(Self {
            metered: Arc::new(MeteredModel::new(
                endpoint.vendor.telemetry_name(),
                PricedModel { name: model.model.clone(), price: model.price },
                endpoint.secrets(),
            )),
            endpoint,
            habit: ThinkingHabit::of(&model.model).into(),
            config: model,
            retries: agent.retries,
            needs_responses_api: false.into(),
        })
    }

    pub fn name(&self) -> &str {
        &self.config.model
    }

    /// How to write to the model, as far as is known before it has refused anything.
    pub fn dialect(&self) -> Dialect {
        let api =
            if self.needs_responses_api.load(Relaxed) { Api::Responses } else { self.endpoint.api };
        Dialect {
            api,
            origin: self.endpoint.origin(api, self.name()),
            calls_in_text: self.config.tool_calling == Some(ToolCalling::Text),
            takes_pictures: true,
            replays_calls: true,
        }
    }

    /// Another way to write `conversation`, if `failure` shows that the provider wants one.
    pub fn other_dialect(&self, conversation: &Conversation, failure: &Failure) -> Option<Dialect> {
        let dialect = conversation.dialect.clone();
        let may_switch = dialect.api == Api::ChatCompletions && self.config.api.is_none();
        if may_switch && failure.objects_to(&["/v1/responses"]) {
            self.needs_responses_api.store(true, Relaxed);
            Some(Dialect { takes_pictures: dialect.takes_pictures, ..self.dialect() })
        } else if conversation.has_native_calls()
            && failure.objects_to(&[
                "signature",
                "thinking",
                "reasoning",
                "encrypted",
                "extra_content",
                // Mistral lets no user speak right after a tool, as one who steers does.
                "after role 'tool'",
            ])
        {
            // Newer Claude models tie their thinking to the exact prompt, which an approval changes.
            Some(Dialect { replays_calls: false, ..dialect })
        } else if conversation.has_pictures() && failure.may_be_about_pictures() {
            Some(Dialect { takes_pictures: false, ..dialect })
        } else {
            None
        }
    }

    /// Streams the model's next response to `writer`.
    pub async fn ask(
        &self,
        conversation: &Conversation,
        writer: &mut Writer,
        reply: &Arc<dyn Reply>,
    ) -> Result<Heard, Failure> {
        let mut retry = 0;
        loop {
            let mut meter =
                RequestMeter::for_tokens(reply, &self.metered, conversation.tokens(), retry);
            let mut failure = match self.ask_once(conversation, writer, &mut meter).await {
                Ok(heard) => return Ok(heard),
                Err(failure) => failure,
            };
            failure.cause = self.endpoint.redact(&failure.cause);
            meter.set_status(failure.status);
            meter.fail(failure.kind, &failure.cause);
            if failure.is_turned_away {
                meter.waive_if_unanswered();
            }
            drop(meter);
            let Some(pause) = failure.pause(retry).filter(|_| retry < self.retries) else {
                return Err(failure);
            };
            tracing::warn!(model = self.name(), cause = failure.cause, ?pause, "retrying");
            writer.take_back();
            tokio::time::sleep(pause).await;
            retry += 1;
        }
    }

    async fn ask_once(
        &self,
        conversation: &Conversation,
        writer: &mut Writer,
        meter: &mut RequestMeter,
    ) -> Result<Heard, Failure> {
        let (api, sent_tokens) = (conversation.dialect.api, conversation.tokens());
        let url = self.endpoint.url(api, self.name());
        let body = wire::request(api, &self.config, conversation);
        telemetry::note_request(meter, &self.config, conversation, &url, &body);
        let request = self.endpoint.post(url).await?.json(&body);
        drop(body);
        let mut events = events::send(request, sent_tokens).await?.ready_chunks(EVENTS_AT_ONCE);
        meter.set_status(Some(200));

        let mut response = Response::default();
        let mut thinking = ThinkFilter::new(match api {
            Api::ChatCompletions => self.habit.lock().unopened(),
            _ => Unopened::Never,
        });
        let new_splitter = || Splitter::new(conversation.dialect.calls_in_text);
        let (mut splitter, mut text) = (new_splitter(), String::new());
        while !response.is_closed
            && let Some(events) = events.next().await
        {
            let read = events
                .into_iter()
                .try_for_each(|it| read(api, it, &mut response, sent_tokens, meter));
            telemetry::note_progress(meter, &response);
            if response.has_reasoned {
                thinking.expect_none_unopened();
            }
            let filtered = thinking.push(&std::mem::take(&mut response.new_text));
            if filtered.takes_back {
                writer.take_back();
                (splitter, text) = (new_splitter(), String::new());
            }
            text.push_str(&filtered.answer);
            writer.write(&splitter.push(&filtered.answer))?;
            read?;
            if response.bytes > ANSWER_BYTES {
                return Err(ModelError::TooLong.into());
            }
        }
        telemetry::note_end(meter, &response);
        if response.ending == Some(Ending::TokenLimit)
            && ran_out_of_window(response.usage, self.config.max_output_tokens.map(u32::from))
        {
            response.ending = Some(Ending::WindowFull);
        }
        check_whole(conversation, &response)?;
        self.habit.lock().learn(&thinking);
        wire::finish(api, &mut response);

        let rest = thinking.finish();
        let prose = splitter.push(&rest);
        let (last, withheld) = splitter.finish();
        writer.write(&(prose + &last))?;
        Ok(Heard { parts: response.parts, text: text + &rest, withheld })
    }
}

fn read(
    api: Api,
    event: Result<String, Failure>,
    response: &mut Response,
    sent_tokens: usize,
    meter: &mut RequestMeter,
) -> Result<(), Failure> {
    if let (Some(transcript), Ok(data)) = (&mut meter.transcript, &event) {
        transcript.add_event(data);
    }
    match event {
        _ if response.is_closed => {}
        // Only the token counts can have been lost.
        Err(_) if response.ending.is_some() => response.is_closed = true,
        Err(failure) => return Err(failure),
        Ok(data) if data.trim() == DONE => {
            response.ending.get_or_insert(Ending::Whole);
            response.is_closed = true;
        }
        Ok(data) if data.trim().is_empty() => {}
        Ok(data) => {
            let event: Value = serde_json::from_str(&data).map_err(|error| {
                Failure::new(ModelError::Unreachable, format!("an event is not JSON: {error}"))
            })?;
            Failure::in_event(&event, sent_tokens).map_or(Ok(()), Err)?;
            telemetry::note_identity(meter, &event);
            wire::read(api, &event, response);
        }
    }
    Ok(())
}

/// Fails unless the model has read the whole prompt, and written all that it meant to.
fn check_whole(conversation: &Conversation, response: &Response) -> Result<(), Failure> {
    let (sent_tokens, counted) = (conversation.tokens(), response.usage.input_tokens as usize);
    if conversation.dialect.api == Api::ChatCompletions
        && was_cut(conversation.texts(), response.usage)
    {
        let cause = format!("the server read only {counted} of about {sent_tokens} tokens");
        let overflow = Overflow { sent_tokens, counted_tokens: None, window_tokens: Some(counted) };
        return Err(Failure::too_large(overflow, cause));
    }
    let ended = |kind, word: &str| Failure::new(kind, format!("the response ended with {word}"));
    Err(match &response.ending {
        None => Failure::new(ModelError::Unreachable, "the stream ended early"),
        Some(Ending::Calls) if response.calls().next().is_none() => {
            ended(ModelError::Malformed, "a tool call that the server did not send")
        }
        Some(Ending::Whole | Ending::Calls) => return Ok(()),
        Some(Ending::TokenLimit) => ended(ModelError::TooLong, "the token limit"),
        Some(Ending::WindowFull) => {
            let known = |tokens: usize| (counted > 0).then_some(tokens);
            let window_tokens = known(counted + response.usage.output_tokens as usize);
            let overflow = Overflow { sent_tokens, counted_tokens: known(counted), window_tokens };
            Failure::too_large(overflow, "the response filled the context window")
        }
        Some(Ending::Filtered(word)) => ended(ModelError::Declined, word),
        Some(Ending::Failed(word)) => ended(ModelError::Malformed, word),
    })
}
