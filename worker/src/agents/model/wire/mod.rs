//! Each API on the wire. A module writes its requests, and reads its events.

mod anthropic;
mod chat_completions;
mod fields;
mod gemini;
mod responses;

use serde_json::Value;
use surfaced_shared::config::ModelConfig;

use super::api::Api;
use super::conversation::Conversation;
use super::message::Response;

/// The body of a request for the model's next response.
pub(super) fn request(api: Api, model: &ModelConfig, conversation: &Conversation) -> Value {
    let mut body = match api {
        Api::ChatCompletions => chat_completions::request(model, conversation),
        Api::Responses => responses::request(model, conversation),
        Api::Anthropic => anthropic::request(model, conversation),
        Api::Gemini => gemini::request(model, conversation),
    };
    fields::merge(&mut body, &model.extra_body);
    body
}

/// Adds one event of a stream to `response`.
pub(super) fn read(api: Api, event: &Value, response: &mut Response) {
    match api {
        Api::ChatCompletions => chat_completions::read(event, response),
        Api::Responses => responses::read(event, response),
        Api::Anthropic => anthropic::read(event, response),
        Api::Gemini => gemini::read(event, response),
    }
}

/// Completes a response whose events have all been read.
pub(super) fn finish(api: Api, response: &mut Response) {
    if api == Api::ChatCompletions {
        chat_completions::finish(response);
    }
}
