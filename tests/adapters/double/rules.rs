//! What each provider demands of a request.

use serde_json::{Value, json};

use super::wire::{SIGNATURE, THINKING};
use super::{Asked, Wire};

type Verdict = Result<(), &'static str>;

fn demand(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn is_blank(text: &Value) -> bool {
    text.as_str().is_some_and(|text| text.trim().is_empty())
}

pub fn check(wire: Wire, request: &Asked) -> Verdict {
    let (path, key) = match wire {
        Wire::ChatCompletions => ("/v1/chat/completions", "authorization"),
        Wire::Responses => ("/v1/responses", "authorization"),
        Wire::Anthropic => ("/v1/messages", "x-api-key"),
        Wire::Gemini => {
            ("/v1/models/gemini-3-flash:streamGenerateContent?alt=sse", "x-goog-api-key")
        }
    };
    demand(request.path == path, "the path is wrong")?;
    demand(request.headers.contains_key(key), "the key is missing")?;
    demand(wire == Wire::Gemini || request.body["stream"] == true, "this is not a stream")?;
    demand(request.body["tools"] != json!([]), "`tools` may not be empty")?;
    match wire {
        Wire::ChatCompletions => chat_completions(&request.body),
        Wire::Anthropic => anthropic(request),
        Wire::Gemini => gemini(&request.body),
        Wire::Responses => responses(&request.body),
    }
}

fn chat_completions(body: &Value) -> Verdict {
    demand(body["stream_options"]["include_usage"] == true, "a stream has no usage unless asked")?;
    let messages = items(&body["messages"]);
    for (at, message) in
        messages.iter().enumerate().filter(|(_, message)| message["role"] != "tool")
    {
        let calls = items(&message["tool_calls"]).iter().map(|call| &call["id"]);
        let results = messages[at + 1..].iter().take_while(|next| next["role"] == "tool");
        demand(
            calls.eq(results.map(|result| &result["tool_call_id"])),
            "each call needs its result",
        )?;
    }
    demand(
        messages.last().is_some_and(|last| last["role"] != "assistant"),
        "it is not the model's turn",
    )
}

fn anthropic(request: &Asked) -> Verdict {
    demand(request.headers.contains_key("anthropic-version"), "the version is missing")?;
    demand(request.body["max_tokens"].is_u64(), "`max_tokens` is required")?;
    let is_ours = |tool: &Value| tool["input_schema"]["type"] == "object";
    demand(items(&request.body["tools"]).iter().all(is_ours), "a tool has no schema")?;
    let messages = items(&request.body["messages"]);
    take_turns(messages, "assistant")?;
    for (at, message) in messages.iter().enumerate() {
        let blocks = items(&message["content"]);
        let has_blank =
            is_blank(&message["content"]) || blocks.iter().any(|block| is_blank(&block["text"]));
        demand(!has_blank, "text may not be blank")?;
        let calls: Vec<_> = blocks.iter().filter(|block| block["type"] == "tool_use").collect();
        if calls.is_empty() {
            continue;
        }
        let thinking = [
            json!({ "type": "thinking", "thinking": THINKING, "signature": SIGNATURE }),
            json!({ "type": "redacted_thinking", "data": SIGNATURE }),
        ];
        demand(blocks.starts_with(&thinking), "thinking must come back unchanged")?;
        demand(calls.iter().all(|call| call["input"].is_object()), "`input` must be an object")?;
        let results =
            items(&messages[at + 1]["content"]).iter().map(|result| &result["tool_use_id"]);
        demand(calls.iter().map(|call| &call["id"]).eq(results), "each call needs its result")?;
    }
    Ok(())
}

fn gemini(body: &Value) -> Verdict {
    let contents = items(&body["contents"]);
    take_turns(contents, "model")?;
    for (at, content) in contents.iter().enumerate() {
        let parts = items(&content["parts"]);
        demand(!parts.iter().any(|part| is_blank(&part["text"])), "text may not be blank")?;
        let calls: Vec<_> = parts.iter().filter(|part| part["functionCall"].is_object()).collect();
        let Some(first) = calls.first() else { continue };
        demand(
            first["thoughtSignature"] == SIGNATURE,
            "the first call lacks its thought signature",
        )?;
        let results =
            items(&contents[at + 1]["parts"]).iter().map(|part| &part["functionResponse"]["name"]);
        demand(
            calls.iter().map(|call| &call["functionCall"]["name"]).eq(results),
            "each call needs its result",
        )?;
    }
    Ok(())
}

fn responses(body: &Value) -> Verdict {
    let ids = |ending: &'static str| {
        let is_kind =
            move |item: &&Value| item["type"].as_str().is_some_and(|kind| kind.ends_with(ending));
        items(&body["input"]).iter().filter(is_kind).map(|item| &item["call_id"])
    };
    demand(ids("_call").eq(ids("_call_output")), "each call needs its result")
}

fn take_turns(messages: &[Value], model: &str) -> Verdict {
    let in_turn = messages
        .iter()
        .zip(["user", model].iter().cycle())
        .all(|(message, role)| message["role"] == *role);
    demand(in_turn && messages.len() % 2 == 1, "the user must speak first, last and in turn")
}

/// The results in a request's native tool messages. One that is not ours stays a string.
pub fn results(wire: Wire, body: &Value) -> Vec<Value> {
    let parts = |list: &str, key: &str| -> Vec<&Value> {
        items(&body[list]).iter().flat_map(|message| items(&message[key])).collect()
    };
    let (holders, pointer): (Vec<&Value>, _) = match wire {
        Wire::ChatCompletions => (
            items(&body["messages"]).iter().filter(|message| message["role"] == "tool").collect(),
            "/content",
        ),
        Wire::Anthropic => (parts("messages", "content"), "/content"),
        Wire::Gemini => (parts("contents", "parts"), "/functionResponse/response/content"),
        Wire::Responses => (items(&body["input"]).iter().collect(), "/output"),
    };
    let results = holders.into_iter().filter_map(|holder| holder.pointer(pointer));
    let read = |result: &Value| {
        // Codex puts a line about the time before a result.
        let text = items(result).last().map_or(result, |part| &part["text"]).as_str().unwrap();
        serde_json::from_str(text.rsplit("Output:").next().unwrap()).unwrap_or_else(|_| json!(text))
    };
    results.map(read).collect()
}
