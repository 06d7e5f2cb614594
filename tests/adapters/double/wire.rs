//! How each provider streams a response.

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::providers::Api;
use super::{Ending, Part, Say, Wire};

/// What every whole response reports.
pub const INPUT_TOKENS: u64 = 100;
pub const CACHED_TOKENS: u64 = 60;
pub const OUTPUT_TOKENS: u64 = 7;

pub const THINKING: &str = "A tool is needed.";
pub const SIGNATURE: &str = "c2lnbmVk";

pub fn reasoning_item() -> Value {
    json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE })
}

/// A run's usage after this many whole responses.
pub fn usage_of(responses: u64) -> Value {
    json!({
        "input_tokens": responses * INPUT_TOKENS,
        "cached_input_tokens": responses * CACHED_TOKENS,
        "output_tokens": responses * OUTPUT_TOKENS,
    })
}

pub enum Frame {
    Event(String),
    Wait(CancellationToken),
}

impl Wire {
    /// `number` tells this response's ids from those of the others.
    pub(super) fn frames(self, say: &Say, number: usize) -> Vec<Frame> {
        let mut out = Stream {
            wire: self,
            api: self.profile().api,
            frames: Vec::new(),
            text: String::new(),
            calls: 0,
            blocks: 0,
            number,
        };
        out.open(say.parts.iter().any(|part| matches!(part, Part::Call(..))));
        for part in &say.parts {
            match part {
                Part::Text(text) => out.text(text),
                Part::Call(tool, arguments) => out.call(tool, arguments),
                Part::Item(item) => out.item(item.clone()),
                Part::Event(event) => out.send(event.clone()),
                Part::Wait(gate) => out.frames.push(Frame::Wait(gate.clone())),
            }
        }
        match say.ending {
            Ending::Cut => {}
            Ending::CutLate => out.end_text(),
            Ending::Overloaded => out.overloaded(),
            ending => out.close(ending),
        }
        out.frames
    }
}

struct Stream {
    wire: Wire,
    api: Api,
    frames: Vec<Frame>,
    /// The text of the open block or message.
    text: String,
    calls: usize,
    blocks: usize,
    number: usize,
}

impl Stream {
    fn send(&mut self, event: Value) {
        let name =
            event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
        let end = if self.api == Api::Gemini { "\r\n\r\n" } else { "\n\n" };
        self.frames.push(Frame::Event(format!("{name}data: {event}{end}")));
    }

    fn chat_delta(&mut self, delta: Value) {
        self.send(json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }], "usage": null }));
    }

    fn gemini_part(&mut self, part: Value) {
        self.send(json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] }));
    }

    fn start_block(&mut self, block: Value) {
        self.send(
            json!({ "type": "content_block_start", "index": self.blocks, "content_block": block }),
        );
    }

    fn block_delta(&mut self, delta: Value) {
        self.send(json!({ "type": "content_block_delta", "index": self.blocks, "delta": delta }));
    }

    fn stop_block(&mut self) {
        self.send(json!({ "type": "content_block_stop", "index": self.blocks }));
        self.blocks += 1;
    }

    fn item(&mut self, item: Value) {
        self.end_text();
        self.send(json!({ "type": "response.output_item.done", "item": item }));
    }

    fn message(&self, content: Value) -> Value {
        let id = format!("msg_{}_{}", self.number, self.calls);
        json!({ "type": "message", "id": id, "role": "assistant", "content": content })
    }

    fn open(&mut self, will_call: bool) {
        match self.wire {
            _ if self.api == Api::Anthropic => self.open_anthropic(will_call),
            _ if !will_call => {}
            Wire::DeepSeek => THINKING.split_inclusive(' ').for_each(|word| {
                self.chat_delta(json!({ "content": null, "reasoning_content": word }));
            }),
            Wire::Groq => self.chat_delta(json!({ "reasoning": THINKING })),
            Wire::OpenRouter => {
                let words = THINKING.split_inclusive(' ').map(|word| ("text", word));
                for (key, piece) in words.chain([("signature", SIGNATURE)]) {
                    let detail = json!({ "type": "reasoning.text", "index": 0, key: piece });
                    self.chat_delta(json!({ "reasoning": piece, "reasoning_details": [detail] }));
                }
            }
            Wire::OpenAi | Wire::Azure => self.item(reasoning_item()),
            _ if self.api == Api::Gemini => {
                self.gemini_part(json!({ "text": THINKING, "thought": true }))
            }
            _ => {}
        }
    }

    fn open_anthropic(&mut self, will_call: bool) {
        let usage = json!({ "input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 1 });
        self.send(
            json!({ "type": "message_start", "message": { "role": "assistant", "usage": usage } }),
        );
        if will_call {
            self.start_block(json!({ "type": "thinking", "thinking": "" }));
            self.block_delta(json!({ "type": "thinking_delta", "thinking": THINKING }));
            self.block_delta(json!({ "type": "signature_delta", "signature": SIGNATURE }));
            self.stop_block();
            self.start_block(json!({ "type": "redacted_thinking", "data": SIGNATURE }));
            self.stop_block();
        }
    }

    fn text(&mut self, text: &str) {
        match self.api {
            Api::ChatCompletions => self.chat_delta(json!({ "content": text })),
            Api::Gemini => self.gemini_part(json!({ "text": text })),
            Api::Anthropic => {
                if self.text.is_empty() {
                    self.start_block(json!({ "type": "text", "text": "" }));
                }
                self.block_delta(json!({ "type": "text_delta", "text": text }));
            }
            Api::Responses => {
                if self.text.is_empty() {
                    self.send(json!({ "type": "response.output_item.added", "item": self.message(json!([])) }));
                }
                self.send(json!({ "type": "response.output_text.delta", "delta": text }));
            }
        }
        self.text.push_str(text);
    }

    fn end_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        match self.api {
            _ if text.is_empty() => {}
            Api::Anthropic => self.stop_block(),
            Api::Responses => {
                self.item(self.message(json!([{ "type": "output_text", "text": text }])))
            }
            _ => {}
        }
    }

    fn call(&mut self, tool: &str, arguments: &str) {
        self.end_text();
        let (index, id) = (self.calls, format!("call_{}_{}", self.number, self.calls));
        let halves = <[&str; 2]>::from(
            arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2)),
        );
        match self.api {
            Api::ChatCompletions => {
                let function = json!({ "name": tool, "arguments": "" });
                let mut call = json!({ "index": index, "id": id, "type": "function", "function": function });
                if self.wire == Wire::GeminiCompatible && index == 0 {
                    call["extra_content"] = json!({ "google": { "thought_signature": SIGNATURE } });
                }
                self.chat_delta(json!({ "tool_calls": [call] }));
                for half in halves {
                    self.chat_delta(json!({ "tool_calls": [{ "index": index, "function": { "arguments": half } }] }));
                }
            }
            Api::Anthropic => {
                self.start_block(json!({ "type": "tool_use", "id": id, "name": tool, "input": {} }));
                for half in halves {
                    self.block_delta(json!({ "type": "input_json_delta", "partial_json": half }));
                }
                self.stop_block();
            }
            Api::Gemini => {
                let arguments: Value = serde_json::from_str(arguments).unwrap();
                let mut part = json!({ "functionCall": { "name": tool, "args": arguments } });
                if index == 0 {
                    part["thoughtSignature"] = json!(SIGNATURE);
                }
                self.gemini_part(part);
            }
            Api::Responses => self.item(json!({
                "type": "function_call", "call_id": id, "namespace": "mcp__app", "name": tool, "arguments": arguments,
            })),
        }
        self.calls += 1;
    }

    fn overloaded(&mut self) {
        self.send(match self.api {
            Api::Anthropic => json!({ "type": "error", "error": { "type": "overloaded_error" } }),
            Api::Gemini => json!({ "error": { "code": 503, "status": "UNAVAILABLE" } }),
            Api::Responses => json!({
                "type": "response.failed",
                "response": { "error": { "code": "server_error", "message": "The model failed." } },
            }),
            _ => json!({ "error": { "type": "server_error", "code": null } }),
        });
    }

    fn close(&mut self, ending: Ending) {
        self.end_text();
        let has_calls = self.calls > 0;
        let reason = |[stop, calls, limit, filtered]: [&'static str; 4]| match ending {
            Ending::TokenLimit => limit,
            Ending::Filtered => filtered,
            _ if has_calls => calls,
            _ => stop,
        };
        match self.api {
            Api::ChatCompletions => {
                let reason = reason(["stop", "tool_calls", "length", "content_filter"]);
                self.send(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }));
                let usage = json!({
                    "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS,
                    "prompt_tokens_details": { "cached_tokens": CACHED_TOKENS },
                });
                self.send(json!({ "choices": [], "usage": usage }));
                self.frames.push(Frame::Event("data: [DONE]\n\n".into()));
            }
            Api::Anthropic => {
                let delta = json!({ "stop_reason": reason(["end_turn", "tool_use", "max_tokens", "refusal"]) });
                self.send(json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": OUTPUT_TOKENS } }));
                self.send(json!({ "type": "message_stop" }));
            }
            Api::Gemini => self.send(json!({
                "candidates": [{
                    "content": { "role": "model", "parts": [{ "text": "" }] },
                    "finishReason": reason(["STOP", "STOP", "MAX_TOKENS", "SAFETY"]),
                }],
                "usageMetadata": {
                    "promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS - 2, "thoughtsTokenCount": 2,
                    "cachedContentTokenCount": CACHED_TOKENS,
                },
            })),
            Api::Responses if ending == Ending::Whole => {
                let usage = json!({
                    "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
                    "input_tokens_details": { "cached_tokens": CACHED_TOKENS },
                });
                self.send(json!({ "type": "response.completed", "response": { "id": "r", "usage": usage } }));
            }
            Api::Responses => {
                let details = json!({ "reason": reason(["", "", "max_output_tokens", "content_filter"]) });
                self.send(json!({ "type": "response.incomplete", "response": { "id": "r", "incomplete_details": details } }));
            }
        }
    }
}
