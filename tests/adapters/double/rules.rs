//! What each provider demands of a request.

use serde_json::{Value, json};

use super::providers::{Api, Profile};
use super::wire::{SIGNATURE, THINKING, reasoning_item};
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
    let (Profile { api, path, key, .. }, body) = (wire.profile(), &request.body);
    if wire == Wire::OpenAi && request.path == "/v1/chat/completions" {
        return Err(
            "Function tools with reasoning_effort are not supported in /v1/chat/completions. \
                    To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
        );
    }
    demand(request.path == path, "the path is wrong")?;
    let has_token = wire == Wire::Vertex && request.headers.contains_key("authorization");
    let has_key = request.headers.contains_key(key) || has_token;
    demand(has_key || wire == Wire::ChatCompletions, "the key is missing")?;
    demand(api == Api::Gemini || body["stream"] == true, "this is not a stream")?;
    demand(body["tools"] != json!([]), "`tools` may not be empty")?;
    let is_plain = |tool: &Value| {
        let schemas = [&tool["input_schema"], &tool["parameters"], &tool["function"]["parameters"]];
        schemas
            .iter()
            .all(|schema| ["anyOf", "oneOf", "allOf"].iter().all(|key| schema[key].is_null()))
    };
    demand(
        items(&body["tools"]).iter().all(is_plain),
        "a schema has anyOf, oneOf or allOf at its root",
    )?;
    demand(
        body.to_string().matches("\"cache_control\"").count() <= 4,
        "there are over 4 cache marks",
    )?;
    match api {
        Api::ChatCompletions => chat_completions(body).and_then(|()| state_of_calls(wire, body)),
        Api::Anthropic => anthropic(wire, request),
        Api::Gemini => gemini(body),
        Api::Responses if wire == Wire::Responses => responses(body),
        Api::Responses => responses(body).and_then(|()| unstored_responses(body)),
    }
}

/// What each Chat Completions server wants back with a call. It refuses any other field.
fn state_of_calls(wire: Wire, body: &Value) -> Verdict {
    let details =
        json!([{ "type": "reasoning.text", "index": 0, "text": THINKING, "signature": SIGNATURE }]);
    let wanted = match wire {
        Wire::DeepSeek => json!({ "reasoning_content": THINKING }),
        Wire::OpenRouter => json!({ "reasoning_details": details }),
        _ => json!({}),
    };
    let signed = (wire == Wire::GeminiCompatible)
        .then(|| json!({ "google": { "thought_signature": SIGNATURE } }));
    for message in items(&body["messages"]) {
        let Some(first) = items(&message["tool_calls"]).first() else { continue };
        let mut others = message.as_object().unwrap().clone();
        others.retain(|key, _| !["role", "content", "tool_calls"].contains(&key.as_str()));
        // In words that give the client no hint to try something else.
        demand(json!(others) == wanted, "a message has the wrong fields")?;
        demand(first.get("extra_content") == signed.as_ref(), "a call has the wrong fields")?;
    }
    Ok(())
}

fn unstored_responses(body: &Value) -> Verdict {
    demand(body["store"] == false, "the provider would keep the dialog")?;
    demand(body["include"] == json!(["reasoning.encrypted_content"]), "no state was asked for")?;
    demand(items(&body["tools"]).iter().all(|tool| tool["strict"] == false), "a tool is strict")?;
    let mut last_was_ours = false;
    for item in items(&body["input"]) {
        match item["type"].as_str().unwrap() {
            "reasoning" => last_was_ours = *item == reasoning_item(),
            "function_call" => demand(last_was_ours, "a call lacks the item that led to it")?,
            _ => last_was_ours &= item["role"] == "assistant",
        }
    }
    Ok(())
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

fn anthropic(wire: Wire, request: &Asked) -> Verdict {
    let has_version = match wire {
        Wire::VertexClaude => request.body["anthropic_version"] == "vertex-2023-10-16",
        _ => request.headers.contains_key("anthropic-version"),
    };
    demand(has_version, "the version is missing")?;
    let names_model = request.body["model"].is_string();
    demand(
        names_model != (wire == Wire::VertexClaude),
        "only Vertex AI has the model in its path",
    )?;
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
        demand(blocks.starts_with(&thinking), "the first blocks must come back unchanged")?;
        demand(calls.iter().all(|call| call["input"].is_object()), "`input` must be an object")?;
        let results =
            items(&messages[at + 1]["content"]).iter().map_while(|it| it.get("tool_use_id"));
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
        demand(first["thoughtSignature"] == SIGNATURE, "the first call is not signed")?;
        let results = items(&contents[at + 1]["parts"]).iter();
        let results = results.filter_map(|part| part.pointer("/functionResponse/name"));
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
pub fn results(api: Api, body: &Value) -> Vec<Value> {
    let parts = |list: &str, key: &str| -> Vec<&Value> {
        items(&body[list]).iter().flat_map(|message| items(&message[key])).collect()
    };
    let (holders, pointer): (Vec<&Value>, _) = match api {
        Api::ChatCompletions => (
            items(&body["messages"]).iter().filter(|message| message["role"] == "tool").collect(),
            "/content",
        ),
        Api::Anthropic => (parts("messages", "content"), "/content"),
        Api::Gemini => (parts("contents", "parts"), "/functionResponse/response/content"),
        Api::Responses => (items(&body["input"]).iter().collect(), "/output"),
    };
    let results = holders.into_iter().filter_map(|holder| holder.pointer(pointer));
    let read = |result: &Value| {
        // Codex puts a line about the time before a result.
        let text = items(result).last().map_or(result, |part| &part["text"]).as_str().unwrap();
        serde_json::from_str(text.rsplit("Output:").next().unwrap()).unwrap_or_else(|_| json!(text))
    };
    results.map(read).collect()
}
