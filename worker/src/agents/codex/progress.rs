//! Turns the notifications of a Codex turn into a reply.

use std::ops::ControlFlow;
use std::sync::Arc;

use serde_json::Value;
use surfaced_shared::domain::Usage;
use tokio::sync::watch;

use super::rpc::Message;
use crate::agents::meter::{MeteredModel, PICTURE_BYTES, RequestMeter};
use crate::agents::provider::ModelError;
use crate::agents::transcript::WrittenCall;
use crate::agents::writer::Writer;
use crate::agents::{AgentError, Prompt, Reply, refusal};

pub(super) struct Progress {
    reply: Arc<dyn Reply>,
    model: Arc<MeteredModel>,
    writer: Writer,
    /// How much of the current message came as deltas.
    streamed: usize,
    /// The whole messages of the current model response.
    finished: Vec<String>,
    /// Whole messages of a response that was then cut. Codex shows them to the model when it
    /// retries, so the model either writes anew or lets them stand.
    orphaned: Vec<String>,
    requests_left: usize,
    /// The model's calls to our tools so far, and how many of them were in counted responses.
    calls: usize,
    counted_calls: watch::Sender<usize>,
    answered_calls: usize,
    /// The request under way. Codex does not say when one begins: it is at the start of the turn,
    /// and when all calls of the last response have their answers.
    request: Option<RequestMeter>,
    /// How much the next request holds.
    context_bytes: usize,
}

impl Progress {
    pub fn new(reply: Arc<dyn Reply>, model: Arc<MeteredModel>, most_requests: usize) -> Self {
        Self {
            writer: Writer::new(reply.clone()),
            reply,
            model,
            streamed: 0,
            finished: Vec::new(),
            orphaned: Vec::new(),
            requests_left: most_requests,
            calls: 0,
            counted_calls: watch::Sender::default(),
            answered_calls: 0,
            request: None,
            context_bytes: 0,
        }
    }

    /// Codex has been given the turn.
    pub fn begin(&mut self, prompt: &Prompt) {
        let pictures = prompt.pictures.len() * PICTURE_BYTES;
        self.context_bytes = prompt.system.len() + prompt.conversation_text().len() + pictures;
        self.request();
    }

    pub fn counted_calls(&self) -> watch::Receiver<usize> {
        self.counted_calls.subscribe()
    }

    /// Breaks when the answer is complete.
    pub fn follow(&mut self, message: &Message) -> Result<ControlFlow<()>, AgentError> {
        let params = &message.params;
        match (message.method.as_str(), text_of(&params["item"]["type"])) {
            ("item/agentMessage/delta", _) => self.write(text_of(&params["delta"]))?,
            ("item/reasoning/summaryTextDelta" | "item/reasoning/textDelta", _) => {
                self.request().receive(text_of(&params["delta"]).len());
            }
            ("item/completed", "agentMessage") => {
                let text = text_of(&params["item"]["text"]);
                self.write(text.get(self.streamed..).unwrap_or_default())?;
                self.writer.end_message();
                self.streamed = 0;
                self.finished.push(text.to_owned());
            }
            ("item/started", "mcpToolCall") => self.keep()?,
            ("item/completed", "mcpToolCall") => {
                self.answered_calls += 1;
                self.context_bytes += params["item"]["result"].to_string().len();
                self.expect_request();
            }
            ("rawResponseItem/completed", "function_call") => {
                let [id, name, arguments] = ["call_id", "name", "arguments"]
                    .map(|key| text_of(&params["item"][key]).to_owned());
                self.request().receive(arguments.len());
                if let Some(transcript) = &mut self.request().transcript {
                    transcript.received.tool_calls.push(WrittenCall { id, name, arguments });
                }
                self.calls += usize::from(params["item"]["namespace"] == "mcp__app");
            }
            // The regular usage report waits for the tools, so a run that pauses would miss it.
            ("rawResponse/completed", _) => {
                self.count(&params["usage"])?;
                self.keep()?;
                if self.counted_calls.send_replace(self.calls) < self.calls {
                    self.expect_request();
                }
            }
            ("error", _) if params["willRetry"] == true => {
                self.end_request(&params["error"]);
                // Codex would send a refused key, or a filtered answer, round again.
                if !kind_of(&params["error"]).may_pass() {
                    return Err(failure(&params["error"]));
                }
                self.writer.take_back();
                self.streamed = 0;
                self.orphaned.append(&mut self.finished);
                self.request();
            }
            ("turn/completed", _) => {
                self.end_request(&params["turn"]["error"]);
                return self.end(&params["turn"]).map(ControlFlow::Break);
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn request(&mut self) -> &mut RequestMeter {
        self.request.get_or_insert_with(|| {
            RequestMeter::start(&self.reply, &self.model, self.context_bytes)
        })
    }

    fn expect_request(&mut self) {
        if self.answered_calls >= self.calls {
            self.request();
        }
    }

    /// Ends one that brought no count of its own.
    fn end_request(&mut self, error: &Value) {
        // A stream that had begun may have carried hidden reasoning, which is billed.
        let had_begun = ["stream closed before", "error decoding response body", "idle timeout"]
            .into_iter()
            .any(|words| mentions(error, words));
        let Some(mut request) = self.request.take() else { return };
        if !error.is_null() {
            request.set_status(status_of(error).and_then(|status| status.try_into().ok()));
            request.fail(kind_of(error), &error.to_string());
        }
        if !had_begun {
            request.waive_if_unanswered();
        }
    }

    fn write(&mut self, piece: &str) -> Result<(), ModelError> {
        if !piece.is_empty() {
            self.request().receive(piece.len());
            if let Some(transcript) = &mut self.request().transcript {
                transcript.received.text.push_str(piece);
            }
            self.orphaned.clear();
        }
        self.streamed += piece.len();
        self.writer.write(piece)
    }

    /// What the model has written so far will not be written again.
    fn keep(&mut self) -> Result<(), ModelError> {
        self.writer.write(&std::mem::take(&mut self.orphaned).join("\n\n"))?;
        self.writer.keep();
        self.finished.clear();
        Ok(())
    }

    fn count(&mut self, usage: &Value) -> Result<(), AgentError> {
        let tokens = |key| usage[key].as_u64().map_or(0, |n| n.try_into().unwrap_or(u32::MAX));
        let usage = Usage {
            input_tokens: tokens("inputTokens"),
            cached_input_tokens: tokens("cachedInputTokens"),
            output_tokens: tokens("outputTokens"),
        };
        self.request().report(usage, 0);
        self.request = None;
        self.context_bytes = self.context_bytes.max(RequestMeter::bytes_of(usage));
        // Codex has no limit of its own, and calls to tools that it lacks never reach ours.
        self.requests_left = self.requests_left.checked_sub(1).ok_or(ModelError::Confused)?;
        Ok(())
    }

    fn end(&self, turn: &Value) -> Result<(), AgentError> {
        if turn["status"] != "completed" {
            return Err(failure(&turn["error"]));
        }
        if self.writer.is_empty() { Err(ModelError::Empty.into()) } else { Ok(()) }
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn failure(error: &Value) -> AgentError {
    let text = error.to_string();
    refusal::overflow(None, &text)
        .map_or_else(|| kind_of(error).into(), AgentError::too_large)
        .because(text)
}

/// Some failures have no code of their own. A notice of a retry has the cause in its details.
fn mentions(error: &Value, words: &str) -> bool {
    ["message", "additionalDetails"].iter().any(|key| text_of(&error[key]).contains(words))
}

fn status_of(error: &Value) -> Option<u64> {
    let mut kinds = error["codexErrorInfo"].as_object()?.values();
    kinds.find_map(|details| details["httpStatusCode"].as_u64())
}

fn kind_of(error: &Value) -> ModelError {
    if let Some(kind) = refusal::kind(&error.to_string()) {
        return kind;
    }
    let says = |words| mentions(error, words);
    match &error["codexErrorInfo"] {
        _ if says("reason: max_output_tokens") => ModelError::TooLong,
        Value::Object(_) => status_of(error).map_or(ModelError::Unreachable, ModelError::of_status),
        kind => match text_of(kind) {
            "rateLimitExceeded" | "serverOverloaded" | "internalServerError" => ModelError::Busy,
            "usageLimitExceeded" => ModelError::QuotaSpent,
            "unauthorized" => ModelError::Unauthorized,
            _ if says("stream disconnected") => ModelError::Unreachable,
            _ => ModelError::Rejected,
        },
    }
}
