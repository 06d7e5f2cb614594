//! Anthropic's Messages API, which Bedrock and Vertex AI also serve.

use serde_json::{Value, json};
use surfaced_shared::config::ModelConfig;
use surfaced_shared::domain::Role;

use super::fields::{append, count_of, mark_for_cache, non_empty, set, text_of};
use crate::agents::Picture;
use crate::agents::model::conversation::Conversation;
use crate::agents::model::message::{Ending, Message, NativeCall, Part, Response};

pub(super) fn request(model: &ModelConfig, conversation: &Conversation) -> Value {
    let message = |Message { role, parts }: &Message| {
        let mut message = json!({ "role": if *role == Role::User { "user" } else { "assistant" } });
        message["content"] = blocks(parts).into();
        message
    };
    let mut messages = Vec::from_iter(conversation.messages.iter().map(message));
    // The next request of the tool loop begins with all of this one.
    let last = messages.last_mut().and_then(|last| last["content"].as_array_mut());
    mark_for_cache(last.and_then(|blocks| blocks.last_mut()));
    let tools = conversation.tools.iter().map(|tool| {
        json!({ "name": tool.name, "description": tool.description, "input_schema": tool.input_schema })
    });
    let most = model.max_output_tokens.map_or_else(|| default_max_tokens(&model.model), u32::from);
    let mut body = json!({ "stream": true, "max_tokens": most });
    match model.adapter.as_deref() {
        // It reads the model from the URL.
        Some("vertex") => body["anthropic_version"] = "vertex-2023-10-16".into(),
        _ => body["model"] = model.model.as_str().into(),
    }
    body["messages"] = messages.into();
    set(&mut body, &["system"], non_empty(blocks(&conversation.system)));
    set(&mut body, &["tools"], non_empty(tools));
    set(&mut body, &["temperature"], model.temperature);
    set(&mut body, &["output_config", "effort"], model.effort.as_deref());
    body
}

/// The API demands a limit, and refuses one above the model's own.
fn default_max_tokens(model: &str) -> u32 {
    let older = [
        ("claude-3-haiku", 4096),
        ("claude-3-5", 8192),
        ("opus-4-0", 32_000),
        ("opus-4-1", 32_000),
        ("opus-4-2025", 32_000),
    ];
    older.iter().find(|(family, _)| model.contains(family)).map_or(64_000, |(_, most)| *most)
}

fn blocks(parts: &[Part]) -> Vec<Value> {
    let text = |text: &str| json!({ "type": "text", "text": text });
    let picture = |Picture { media_type, base64 }: &Picture| {
        let source = json!({ "type": "base64", "media_type": media_type, "data": base64 });
        json!({ "type": "image", "source": source })
    };
    let mut blocks = Vec::new();
    for part in parts {
        match part {
            Part::Text(words) => blocks.push(text(words)),
            Part::Picture(it) => blocks.push(picture(it)),
            Part::CacheMark => mark_for_cache(blocks.last_mut()),
            Part::Reasoning(block) => blocks.push(block.clone()),
            Part::Call(call) => blocks.push(json!({
                "type": "tool_use", "id": call.id, "name": call.tool, "input": call.arguments_object(),
            })),
            Part::Result(result) => {
                let content: Value = match result.pictures.as_slice() {
                    [] => result.text.as_str().into(),
                    all => [text(&result.text)].into_iter().chain(all.iter().map(picture)).collect(),
                };
                let id = &result.call_id;
                blocks.push(json!({ "type": "tool_result", "tool_use_id": id, "content": content }));
            }
        }
    }
    blocks
}

pub(super) fn read(event: &Value, response: &mut Response) {
    let (block, delta) = (&event["content_block"], &event["delta"]);
    match text_of(&event["type"]) {
        "message_start" => read_usage(&event["message"]["usage"], response),
        "content_block_start" => match text_of(&block["type"]) {
            "text" => response.add_text(text_of(&block["text"])),
            "thinking" | "redacted_thinking" => response.parts.push(Part::Reasoning(block.clone())),
            "tool_use" => response.parts.push(Part::Call(NativeCall {
                id: text_of(&block["id"]).into(),
                index: event["index"].as_u64(),
                tool: text_of(&block["name"]).into(),
                // A gateway may send the arguments here, and stream none.
                arguments: match &block["input"] {
                    Value::Object(given) if !given.is_empty() => block["input"].to_string(),
                    _ => String::new(),
                },
                signature: None,
            })),
            _ => {}
        },
        "content_block_delta" => read_delta(event["index"].as_u64(), delta, response),
        "message_delta" => {
            read_usage(&event["usage"], response);
            response.ending = Some(match text_of(&delta["stop_reason"]) {
                "" => return,
                "tool_use" => Ending::Calls,
                "max_tokens" => Ending::TokenLimit,
                "model_context_window_exceeded" => Ending::WindowFull,
                word @ "refusal" => Ending::Filtered(word.into()),
                _ => Ending::Whole,
            });
        }
        "message_stop" => response.is_closed = true,
        _ => {}
    }
}

fn read_delta(index: Option<u64>, delta: &Value, response: &mut Response) {
    response.add_text(text_of(&delta["text"]));
    response.count_reasoning(text_of(&delta["thinking"]));
    for key in ["thinking", "signature"] {
        if let (Some(piece), Some(Part::Reasoning(block))) =
            (delta[key].as_str(), response.parts.last_mut())
        {
            append(&mut block[key], piece);
        }
    }
    let Some(piece) = delta["partial_json"].as_str() else { return };
    response.bytes += piece.len();
    for part in response.parts.iter_mut().rev() {
        if let Part::Call(call) = part
            && call.index == index
        {
            return call.arguments.push_str(piece);
        }
    }
}

/// The counts are running totals, and `input_tokens` leaves out what was cached.
fn read_usage(counts: &Value, response: &mut Response) {
    let count = |key: &str| count_of(&counts[key]);
    let (usage, cached) = (&mut response.usage, count("cache_read_input_tokens"));
    let fresh = count("input_tokens").saturating_add(count("cache_creation_input_tokens"));
    usage.input_tokens = usage.input_tokens.max(fresh.saturating_add(cached));
    usage.cached_input_tokens = usage.cached_input_tokens.max(cached);
    usage.output_tokens = usage.output_tokens.max(count("output_tokens"));
    response.cache_writes = response.cache_writes.max(count("cache_creation_input_tokens"));
}
