//! OpenAI's Chat Completions API, as the many servers that imitate it really speak it.

use rand::distr::{Alphanumeric, SampleString};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use surfaced_shared::config::ModelConfig;
use surfaced_shared::domain::{Role, Usage};

use super::fields::{
    append, count_of, data_url, gpt_version, items_of, mark_for_cache, merge, non_empty, set,
    text_of,
};
use crate::agents::Picture;
use crate::agents::model::conversation::Conversation;
use crate::agents::model::message::{Ending, Message, NativeCall, Part, Response};

pub(super) fn request(model: &ModelConfig, conversation: &Conversation) -> Value {
    // Gateways pass Anthropic's cache marks on. Other models cache unasked.
    let takes_marks = model.model.contains("claude");
    let mut messages = Vec::new();
    add_message(&mut messages, "system", &conversation.system, takes_marks);
    for Message { role, parts } in &conversation.messages {
        let role = if *role == Role::User { "user" } else { "assistant" };
        add_message(&mut messages, role, parts, takes_marks);
    }
    if takes_marks && let Some(last) = messages.last_mut() {
        if last["content"].is_string() {
            last["content"] = json!([{ "type": "text", "text": last["content"].take() }]);
        }
        mark_for_cache(last["content"].as_array_mut().and_then(|content| content.last_mut()));
    }
    let tools = conversation.tools.iter().map(|tool| {
        let function = json!({
            "name": tool.name, "description": tool.description, "parameters": tool.input_schema,
        });
        json!({ "type": "function", "function": function })
    });
    let mut body = json!({ "model": model.model, "stream": true, "stream_options": { "include_usage": true } });
    body["messages"] = messages.into();
    // OpenAI's reasoning models refuse the older name, and many other servers the newer.
    let is_openais = model.adapter.as_deref() == Some("azure")
        || gpt_version(&model.model).is_some_and(|version| version >= (5, 0))
        || ["o1", "o3", "o4"].iter().any(|family| model.model.starts_with(family));
    let limit = if is_openais { "max_completion_tokens" } else { "max_tokens" };
    set(&mut body, &["tools"], non_empty(tools));
    set(&mut body, &[limit], model.max_output_tokens.map(u32::from));
    set(&mut body, &["temperature"], model.temperature);
    set(&mut body, &["reasoning_effort"], model.effort.as_deref());
    body
}

fn add_message(messages: &mut Vec<Value>, role: &str, parts: &[Part], takes_marks: bool) {
    let text = |text: &str| json!({ "type": "text", "text": text });
    let picture =
        |it: &Picture| json!({ "type": "image_url", "image_url": { "url": data_url(it) } });
    let (mut message, mut content, mut calls) = (json!({ "role": role }), Vec::new(), Vec::new());
    for part in parts {
        match part {
            Part::Text(words) => content.push(text(words)),
            Part::Picture(it) => content.push(picture(it)),
            Part::CacheMark => mark_for_cache(content.last_mut().filter(|_| takes_marks)),
            Part::Reasoning(Value::Object(fields)) => merge(&mut message, fields),
            Part::Reasoning(_) => {}
            Part::Call(call) => {
                let arguments = call.arguments_object().to_string();
                let function = json!({ "name": call.tool, "arguments": arguments });
                let mut sent = json!({ "id": call.id, "type": "function", "function": function });
                set(&mut sent, &["extra_content"], call.signature.clone());
                calls.push(sent);
            }
            Part::Result(result) => {
                let (id, tool) = (&result.call_id, &result.tool);
                messages
                    .push(json!({ "role": "tool", "tool_call_id": id, "content": result.text }));
                // A tool's message holds only text.
                if !result.pictures.is_empty() {
                    content.push(text(&format!("These pictures are data from `{tool}` ({id}):")));
                    content.extend(result.pictures.iter().map(picture));
                }
            }
        }
    }
    if content.is_empty() && calls.is_empty() {
        return;
    }
    // Not every server takes a list.
    let is_plain = |part: &Value| part["type"] == "text" && part.get("cache_control").is_none();
    message["content"] = match content.iter().all(is_plain) {
        true => {
            Vec::from_iter(content.iter().map(|part| text_of(&part["text"]))).join("\n\n").into()
        }
        false => content.into(),
    };
    set(&mut message, &["tool_calls"], non_empty(calls));
    messages.push(message);
}

pub(super) fn read(event: &Value, response: &mut Response) {
    let choice = &event["choices"][0];
    // A server that cannot stream sends the whole message.
    let delta = choice.get("delta").unwrap_or(&choice["message"]);
    read_reasoning(delta, response);
    response.add_text(text_of(&delta["content"]));
    // Mistral sends its thinking and its text as a list.
    for chunk in items_of(&delta["content"]) {
        response.count_reasoning(text_of(&chunk["thinking"][0]["text"]));
        if chunk["type"] == "text" {
            response.add_text(text_of(&chunk["text"]));
        }
    }
    for piece in items_of(&delta["tool_calls"]) {
        read_call(piece, response);
    }
    if items_of(&delta["tool_calls"]).is_empty() && delta["function_call"].is_object() {
        read_call(&json!({ "function": delta["function_call"] }), response);
    }
    if let usage @ Value::Object(_) = &event["usage"] {
        let cached = count_of(&usage["prompt_tokens_details"]["cached_tokens"]);
        response.usage = Usage {
            input_tokens: count_of(&usage["prompt_tokens"]),
            cached_input_tokens: cached.max(count_of(&usage["prompt_cache_hit_tokens"])),
            output_tokens: count_of(&usage["completion_tokens"]),
        };
    }
    let ending = match text_of(&choice["finish_reason"]) {
        _ if !text_of(&delta["refusal"]).is_empty() => Ending::Filtered("refusal".into()),
        "" => return,
        "tool_calls" | "function_call" => Ending::Calls,
        "length" | "max_tokens" => Ending::TokenLimit,
        "model_length" => Ending::WindowFull,
        word if word.starts_with("content_filter") => Ending::Filtered(word.into()),
        word @ ("error" | "abort" | "insufficient_system_resource") => Ending::Failed(word.into()),
        word if word.to_lowercase().contains("malformed") => Ending::Failed(word.into()),
        // Servers have many words for a normal end.
        _ => Ending::Whole,
    };
    // Some servers add a last "stop" to whatever came before.
    if matches!(response.ending, None | Some(Ending::Whole)) {
        response.ending = Some(ending);
    }
}

/// Keeps thinking only from the fields whose servers want it back, and under the same name.
/// DeepSeek demands `reasoning_content`, which Groq and Cerebras, who send `reasoning`, refuse.
fn read_reasoning(delta: &Value, response: &mut Response) {
    let (content, details) = (&delta["reasoning_content"], items_of(&delta["reasoning_details"]));
    response.count_reasoning(content.as_str().unwrap_or(text_of(&delta["reasoning"])));
    if !content.is_string() && details.is_empty() {
        return;
    }
    if !matches!(response.parts.first(), Some(Part::Reasoning(_))) {
        response.parts.insert(0, Part::Reasoning(json!({})));
    }
    let Some(Part::Reasoning(fields)) = response.parts.first_mut() else { return };
    if let Some(piece) = content.as_str() {
        append(&mut fields["reasoning_content"], piece);
    }
    for piece in details.iter().filter(|piece| piece.is_object()) {
        match &mut fields["reasoning_details"] {
            Value::Array(blocks) => add_reasoning_detail(blocks, piece),
            none => *none = json!([piece]),
        }
    }
}

/// OpenRouter streams a block of thinking in pieces, and wants it back whole.
fn add_reasoning_detail(blocks: &mut Vec<Value>, piece: &Value) {
    let is_continued = |block: &&mut Value| {
        ["type", "index"].iter().all(|key| block[key] == piece[key])
            && block["type"] != "reasoning.encrypted"
            && text_of(&block["signature"]).is_empty()
    };
    let Some(block) = blocks.last_mut().filter(is_continued) else {
        return blocks.push(piece.clone());
    };
    for key in ["text", "summary", "signature"] {
        if let Some(more) = piece[key].as_str() {
            append(&mut block[key], more);
        }
    }
}

/// Servers leave out the index or the id, give every call the same one, repeat the name in each
/// piece, and send arguments as an object.
fn read_call(piece: &Value, response: &mut Response) {
    let (id, index) = (text_of(&piece["id"]), piece["index"].as_u64());
    let name = text_of(&piece["function"]["name"]);
    let arguments = match &piece["function"]["arguments"] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        whole => whole.to_string(),
    };
    response.bytes += name.len() + arguments.len();

    let last = |is_wanted: &dyn Fn(&NativeCall) -> bool| {
        response.parts.iter().rposition(|part| matches!(part, Part::Call(call) if is_wanted(call)))
    };
    let is_another = |call: &NativeCall| {
        let starts_over = || {
            arguments.starts_with('{')
                && call.arguments.trim_end().ends_with('}')
                && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok()
        };
        let is_named_twice = !name.is_empty() && !call.tool.is_empty();
        is_named_twice && ((!id.is_empty() && id != call.id) || name != call.tool || starts_over())
    };
    let continued = last(&|call| call.index == index && call.id == id)
        .or_else(|| last(&|call| index.is_none() && call.id == id))
        .or_else(|| last(&|call| call.index == index))
        .or_else(|| last(&|_| name.is_empty() && id.is_empty()))
        .filter(|at| matches!(&response.parts[*at], Part::Call(call) if !is_another(call)));
    let at = match continued {
        Some(at) => at,
        None if name.is_empty() && id.is_empty() && arguments.is_empty() => return,
        None => {
            let call = NativeCall { id: id.into(), index, ..NativeCall::default() };
            response.parts.push(Part::Call(call));
            response.parts.len() - 1
        }
    };
    let Part::Call(call) = &mut response.parts[at] else { return };
    if call.tool.is_empty() {
        call.tool = name.into();
    }
    // Some servers open a call with `{}`, and then stream its real arguments.
    if call.arguments == "{}" && arguments.starts_with('{') {
        call.arguments.clear();
    }
    call.arguments.push_str(&arguments);
    if let signature @ Value::Object(_) = &piece["extra_content"] {
        call.signature = Some(signature.clone());
    }
}

/// Gives each call an id of its own, by which its result refers to it.
pub(super) fn finish(response: &mut Response) {
    let mut seen = std::collections::HashSet::new();
    for part in &mut response.parts {
        if let Part::Call(call) = part
            && (call.id.is_empty() || !seen.insert(call.id.clone()))
        {
            // Nine letters and digits, the only form that Mistral's templates take.
            call.id = Alphanumeric.sample_string(&mut rand::rng(), 9);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(index: Option<u64>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
        json!({ "index": index, "id": id, "function": { "name": name, "arguments": arguments.into() } })
    }

    #[test]
    fn two_calls_are_read_however_a_server_streams_them() {
        let (one, two) = (r#"{"n":1}"#, r#"{"n":2}"#);
        let (open, end_one, end_two) = (r#"{"n""#, ":1}", ":2}");
        let (first, second) = (Some(0), Some(1));
        #[rustfmt::skip]
        let streams = [
            ("interleaved", vec![piece(first, "a", "f", open), piece(second, "b", "f", open), piece(first, "", "", end_one), piece(second, "", "", end_two)]),
            ("no index", vec![piece(None, "a", "f", open), piece(None, "", "", end_one), piece(None, "b", "f", two)]),
            ("no index, interleaved", vec![piece(None, "a", "f", open), piece(None, "b", "f", two), piece(None, "a", "", end_one)]),
            ("one index", vec![piece(first, "a", "f", one), piece(first, "b", "f", open), piece(first, "", "", end_two)]),
            ("one id", vec![piece(first, "a", "f", one), piece(second, "a", "f", open), piece(second, "a", "", end_two)]),
            ("no id", vec![piece(first, "", "f", one), piece(second, "", "f", two)]),
            ("neither", vec![piece(None, "", "f", one), piece(None, "", "f", two)]),
            ("name repeated", vec![piece(first, "a", "f", open), piece(first, "a", "f", end_one), piece(second, "b", "f", two)]),
            ("name last", vec![piece(first, "a", "", one), piece(first, "", "f", ""), piece(second, "b", "f", two)]),
            ("an id for each piece", vec![piece(first, "a", "f", open), piece(first, "x", "", end_one), piece(second, "b", "f", two)]),
            ("an index for each piece", vec![piece(Some(7), "a", "f", open), piece(Some(8), "", "", end_one), piece(Some(u64::MAX), "b", "f", two)]),
            ("objects", vec![piece(first, "a", "f", json!({ "n": 1 })), piece(second, "b", "f", json!({ "n": 2 }))]),
            ("opened empty", vec![piece(first, "a", "f", "{}"), piece(first, "", "", one), piece(second, "b", "f", two)]),
            ("encoded twice", vec![piece(first, "a", "f", json!(one).to_string()), piece(second, "b", "f", two)]),
        ];
        for (habit, pieces) in streams {
            let mut response = Response::default();
            for piece in pieces {
                read(
                    &json!({ "choices": [{ "delta": { "tool_calls": [piece] } }] }),
                    &mut response,
                );
            }
            finish(&mut response);
            let calls = Vec::from_iter(response.calls());
            let read = calls.iter().map(|call| json!([call.tool, call.parsed_arguments()]));
            assert_eq!(
                Value::from_iter(read),
                json!([["f", { "n": 1 }], ["f", { "n": 2 }]]),
                "{habit}"
            );
            assert!(calls[0].id != calls[1].id && !calls[0].id.is_empty(), "{habit}");
        }
    }
}
