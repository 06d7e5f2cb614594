//! OpenAI's Responses API. Nothing is stored at the provider, so each request stands alone.

use serde_json::{Value, json};
use surfaced_shared::config::ModelConfig;
use surfaced_shared::domain::{Role, Usage};

use super::fields::{count_of, data_url, gpt_version, items_of, non_empty, set, text_of};
use crate::agents::Picture;
use crate::agents::model::conversation::Conversation;
use crate::agents::model::message::{Ending, Message, NativeCall, Part, Response};

pub(super) fn request(model: &ModelConfig, conversation: &Conversation) -> Value {
    let version = gpt_version(&model.model);
    // These models find a cached prefix only at a mark, and mark the last message themselves.
    // Earlier ones need no mark, and take none.
    let takes_marks = version.is_some_and(|version| version >= (5, 6));
    let mut input = Vec::new();
    add_items(&mut input, "system", &conversation.system, takes_marks);
    for Message { role, parts } in &conversation.messages {
        let role = if *role == Role::User { "user" } else { "assistant" };
        add_items(&mut input, role, parts, takes_marks);
    }
    // A strict tool may have no optional argument.
    let tools = conversation.tools.iter().map(|tool| {
        json!({
            "type": "function", "name": tool.name, "description": tool.description,
            "parameters": tool.input_schema, "strict": false,
        })
    });
    let mut body = json!({ "model": model.model, "stream": true, "store": false });
    body["input"] = input.into();
    let may_reason = version.is_none_or(|version| version >= (5, 0));
    set(&mut body, &["include"], may_reason.then_some(["reasoning.encrypted_content"]));
    set(&mut body, &["tools"], non_empty(tools));
    set(&mut body, &["max_output_tokens"], model.max_output_tokens.map(u32::from));
    set(&mut body, &["temperature"], model.temperature);
    set(&mut body, &["reasoning", "effort"], model.effort.as_deref());
    body
}

fn add_items(input: &mut Vec<Value>, role: &str, parts: &[Part], takes_marks: bool) {
    let text = |text: &str| json!({ "type": "input_text", "text": text });
    let picture = |it: &Picture| json!({ "type": "input_image", "image_url": data_url(it), "detail": "auto" });
    let mut content = Vec::new();
    for part in parts {
        match part {
            Part::Text(words) if role == "assistant" => {
                input.push(json!({ "type": "message", "role": role, "content": words }));
            }
            Part::Text(words) => content.push(text(words)),
            Part::Picture(it) => content.push(picture(it)),
            Part::CacheMark => {
                if takes_marks && let Some(last) = content.last_mut() {
                    last["prompt_cache_breakpoint"] = json!({ "mode": "explicit" });
                }
            }
            Part::Reasoning(item) => input.push(item.clone()),
            Part::Call(call) => input.push(json!({
                "type": "function_call", "call_id": call.id, "name": call.tool,
                "arguments": call.arguments_object().to_string(),
            })),
            Part::Result(result) => {
                let output: Value = match result.pictures.as_slice() {
                    [] => result.text.as_str().into(),
                    all => {
                        [text(&result.text)].into_iter().chain(all.iter().map(picture)).collect()
                    }
                };
                let id = &result.call_id;
                input.push(
                    json!({ "type": "function_call_output", "call_id": id, "output": output }),
                );
            }
        }
    }
    if !content.is_empty() {
        input.push(json!({ "type": "message", "role": role, "content": content }));
    }
}

pub(super) fn read(event: &Value, response: &mut Response) {
    let (delta, item) = (text_of(&event["delta"]), &event["item"]);
    match text_of(&event["type"]) {
        "response.output_text.delta" => response.add_text(delta),
        "response.refusal.delta" => response.ending = Some(Ending::Filtered("refusal".into())),
        "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
            response.count_reasoning(delta);
        }
        "response.function_call_arguments.delta" => response.bytes += delta.len(),
        "response.output_item.added" if item["type"] == "message" => {
            let follows_text = response.parts.iter().any(|part| matches!(part, Part::Text(_)));
            response.add_text(if follows_text { "\n\n" } else { "" });
        }
        "response.output_item.done" if item["type"] == "function_call" => {
            response.parts.push(Part::Call(NativeCall {
                id: text_of(&item["call_id"]).into(),
                tool: text_of(&item["name"]).into(),
                arguments: text_of(&item["arguments"]).into(),
                ..NativeCall::default()
            }));
        }
        // Any other reasoning item only refers to what the provider was told not to store.
        "response.output_item.done" if item["encrypted_content"].is_string() => {
            response.parts.push(Part::Reasoning(item.clone()));
        }
        kind @ ("response.completed" | "response.incomplete") => {
            let whole = &event["response"];
            response.usage = Usage {
                input_tokens: count_of(&whole["usage"]["input_tokens"]),
                cached_input_tokens: count_of(
                    &whole["usage"]["input_tokens_details"]["cached_tokens"],
                ),
                output_tokens: count_of(&whole["usage"]["output_tokens"]),
            };
            let has_calls =
                items_of(&whole["output"]).iter().any(|it| it["type"] == "function_call");
            response.ending.get_or_insert(match text_of(&whole["incomplete_details"]["reason"]) {
                "max_output_tokens" => Ending::TokenLimit,
                word @ "content_filter" => Ending::Filtered(word.into()),
                word if kind == "response.incomplete" => Ending::Failed(word.into()),
                _ if has_calls => Ending::Calls,
                _ => Ending::Whole,
            });
            response.is_closed = true;
        }
        _ => {}
    }
}
