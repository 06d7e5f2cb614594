//! Tells a request's meter, and its span, what was asked and what has come.

use serde_json::{Value, json};
use surfaced_shared::config::ModelConfig;
use surfaced_shared::domain::Role;
use url::Url;

use super::conversation::Conversation;
use super::message::{Ending, Message, Part, Response};
use crate::agents::meter::RequestMeter;
use crate::agents::transcript::{WrittenCall, call_part, text_part};
use crate::spans::set_content;

/// Where the APIs put the id of a response, and the model that gave it.
const IDENTITIES: [(&str, &str); 4] = [
    ("/id", "/model"),
    ("/response/id", "/response/model"),
    ("/message/id", "/message/model"),
    ("/responseId", "/modelVersion"),
];

pub(super) fn note_request(
    meter: &mut RequestMeter,
    config: &ModelConfig,
    conversation: &Conversation,
    url: &Url,
    body: &Value,
) {
    if let Some(transcript) = &mut meter.transcript {
        // The rest of an address may hold a key.
        transcript.url = Some(format!("{}{}", url.origin().ascii_serialization(), url.path()));
        transcript.sent = Some(body.clone());
    }
    let span = meter.span.span();
    span.set("server.address", url.host_str().unwrap_or_default().to_owned());
    span.set_some("server.port", url.port_or_known_default().map(i64::from));
    span.set_some("gen_ai.request.temperature", config.temperature);
    let most_tokens = config.max_output_tokens.map(|most| i64::from(most.get()));
    span.set_some("gen_ai.request.max_tokens", most_tokens);
    set_content(span, "gen_ai.system_instructions", || {
        conversation.system.iter().filter_map(part).collect()
    });
    set_content(span, "gen_ai.input.messages", || {
        conversation.messages.iter().flat_map(messages).collect()
    });
    set_content(span, "gen_ai.tool.definitions", || {
        let tools = conversation.tools.iter().map(|tool| {
            json!({
                "type": "function", "name": tool.name, "description": tool.description,
                "parameters": tool.input_schema,
            })
        });
        tools.collect()
    });
}

pub(super) fn note_identity(meter: &mut RequestMeter, event: &Value) {
    if meter.is_identified() {
        return;
    }
    let text = |pointer: &str| event.pointer(pointer)?.as_str().filter(|text| !text.is_empty());
    if let Some((id, model)) = IDENTITIES.iter().find_map(|(id, at)| Some((text(id)?, text(at)))) {
        meter.identify(id);
        meter.span.span().set_some("gen_ai.response.model", model.map(str::to_owned));
    }
}

/// After each batch of events, while the response still has its new text.
pub(super) fn note_progress(meter: &mut RequestMeter, response: &Response) {
    meter.receive(response.bytes - meter.received());
    meter.report_so_far(response.usage, response.cache_writes);
    if let Some(transcript) = &mut meter.transcript {
        transcript.received.text.push_str(&response.new_text);
    }
}

pub(super) fn note_end(meter: &mut RequestMeter, response: &Response) {
    if let Some(transcript) = &mut meter.transcript {
        transcript.received.tool_calls.extend(response.calls().map(|call| WrittenCall {
            id: call.id.clone(),
            name: call.tool.clone(),
            arguments: call.arguments.clone(),
        }));
    }
    let Some(ending) = &response.ending else { return };
    meter.report(response.usage, response.cache_writes);
    meter.span.finish_reason = match ending {
        Ending::Whole if response.calls().next().is_none() => "stop",
        Ending::Whole | Ending::Calls => "tool_call",
        Ending::TokenLimit | Ending::WindowFull => "length",
        Ending::Filtered(_) => "content_filter",
        Ending::Failed(_) => "error",
    };
}

/// The conventions give results a role of their own.
fn messages(message: &Message) -> impl Iterator<Item = Value> {
    let is_result = |part: &Part| matches!(part, Part::Result(_));
    message.parts.chunk_by(move |a, b| is_result(a) == is_result(b)).map(move |parts| {
        let role = match message.role {
            _ if parts.iter().any(is_result) => "tool",
            Role::User => "user",
            Role::Agent => "assistant",
        };
        json!({ "role": role, "parts": Value::from_iter(parts.iter().filter_map(part)) })
    })
}

fn part(part: &Part) -> Option<Value> {
    match part {
        Part::Text(text) => Some(text_part(text)),
        // Its bytes would take a span past what a collector accepts.
        Part::Picture(_) => Some(text_part("(a picture)")),
        Part::Call(call) => Some(call_part(&call.id, &call.tool, &call.arguments)),
        Part::Result(result) => Some(
            json!({ "type": "tool_call_response", "id": result.call_id, "response": result.text }),
        ),
        Part::Reasoning(_) | Part::CacheMark => None,
    }
}
