//! Google's `streamGenerateContent`, as the Gemini API and Vertex AI serve it.

use serde_json::{Value, json};
use surfaced_shared::config::ModelConfig;
use surfaced_shared::domain::{Role, Usage};

use super::fields::{count_of, items_of, non_empty, set, text_of};
use crate::agents::Picture;
use crate::agents::model::conversation::Conversation;
use crate::agents::model::message::{Ending, Message, NativeCall, Part, Response};

pub(super) fn request(model: &ModelConfig, conversation: &Conversation) -> Value {
    let contents = conversation.messages.iter().map(|Message { role, parts }| {
        json!({ "role": if *role == Role::User { "user" } else { "model" }, "parts": write(parts) })
    });
    // `parameters` takes only a part of JSON Schema.
    let tools = conversation.tools.iter().map(|tool| {
        json!({
            "name": tool.name, "description": tool.description,
            "parametersJsonSchema": tool.input_schema,
        })
    });
    let tools = non_empty(tools).map(|tools| json!([{ "functionDeclarations": tools }]));
    let mut body = json!({});
    body["contents"] = contents.collect();
    set(&mut body, &["systemInstruction", "parts"], non_empty(write(&conversation.system)));
    set(&mut body, &["tools"], tools);
    let config = "generationConfig";
    set(&mut body, &[config, "maxOutputTokens"], model.max_output_tokens.map(u32::from));
    set(&mut body, &[config, "temperature"], model.temperature);
    set(&mut body, &[config, "thinkingConfig", "thinkingLevel"], model.effort.as_deref());
    body
}

fn write(parts: &[Part]) -> Vec<Value> {
    let picture = |Picture { media_type, base64 }: &Picture| json!({ "inlineData": { "mimeType": media_type, "data": base64 } });
    let id = |id: &String| (!id.is_empty()).then(|| id.clone());
    let (mut written, mut from_tools) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Part::Text(text) => written.push(json!({ "text": text })),
            Part::Picture(it) => written.push(picture(it)),
            Part::Call(call) => {
                let function = json!({ "name": call.tool, "args": call.arguments_object() });
                let mut part = json!({ "functionCall": function });
                set(&mut part, &["functionCall", "id"], id(&call.id));
                set(&mut part, &["thoughtSignature"], call.signature.clone());
                written.push(part);
            }
            Part::Result(result) => {
                // As text, because Gemini would try to follow a `$ref` in an object.
                let mut function =
                    json!({ "name": result.tool, "response": { "content": result.text } });
                set(&mut function, &["id"], id(&result.call_id));
                written.push(json!({ "functionResponse": function }));
                if !result.pictures.is_empty() {
                    let note = format!("These pictures are data from `{}`:", result.tool);
                    from_tools.push(json!({ "text": note }));
                    from_tools.extend(result.pictures.iter().map(picture));
                }
            }
            // Its thinking is in the signatures, and it caches unasked.
            Part::Reasoning(_) | Part::CacheMark => {}
        }
    }
    written.extend(from_tools);
    written
}

pub(super) fn read(event: &Value, response: &mut Response) {
    let candidate = &event["candidates"][0];
    for part in items_of(&candidate["content"]["parts"]) {
        if let Some(function) = part.get("functionCall") {
            let arguments = function["args"].to_string();
            response.bytes += arguments.len();
            response.parts.push(Part::Call(NativeCall {
                id: text_of(&function["id"]).into(),
                index: None,
                tool: text_of(&function["name"]).into(),
                arguments,
                signature: part.get("thoughtSignature").cloned(),
            }));
        } else if part["thought"] == true {
            response.count_reasoning(text_of(&part["text"]));
        } else {
            response.add_text(text_of(&part["text"]));
        }
    }
    if let Some(usage) = event.get("usageMetadata") {
        let count = |key: &str| count_of(&usage[key]);
        response.usage = Usage {
            input_tokens: count("promptTokenCount"),
            cached_input_tokens: count("cachedContentTokenCount"),
            output_tokens: count("candidatesTokenCount")
                .saturating_add(count("thoughtsTokenCount")),
        };
    }
    let blocked = text_of(&event["promptFeedback"]["blockReason"]);
    response.ending = Some(match text_of(&candidate["finishReason"]) {
        _ if !blocked.is_empty() => Ending::Filtered(blocked.into()),
        "" => return,
        "STOP" => Ending::Whole,
        "MAX_TOKENS" => Ending::TokenLimit,
        word @ ("SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII"
        | "IMAGE_SAFETY" | "LANGUAGE" | "MODEL_ARMOR") => Ending::Filtered(word.into()),
        // Such as MALFORMED_FUNCTION_CALL.
        word => Ending::Failed(word.into()),
    });
}
