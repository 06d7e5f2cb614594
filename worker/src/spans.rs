//! A run's spans and timings, in OpenTelemetry's GenAI conventions.

use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};
use surfaced_catalog::{Accepted, Rejection};
use surfaced_shared::domain::life::Change;
use surfaced_shared::domain::{
    DialogId, Input, ModelRequest, Record, RecordDetail, RequestEnd, RunId, Step, StepRecord,
    StepStatus,
};
use surfaced_shared::json::word;
use surfaced_shared::store::jobs::Claim;
use surfaced_shared::telemetry::{KeyValue, METRICS, Span, SpanKind, agent_label};

use crate::model_keys;

const OPERATION: &str = "gen_ai.operation.name";

/// Sets an attribute that holds someone's text, if the operator has asked for those.
pub(crate) fn set_content(span: &Span, key: &'static str, content: impl FnOnce() -> Value) {
    span.set_content(key, || model_keys::hide(content()));
}

/// Records the wait in the queue, and opens the attempt's span. Both are the request's children.
pub(crate) fn attempt(claim: &Claim) -> Span {
    let Claim { lease, agent, waited, origin, .. } = claim;
    METRICS.queue_wait.record(waited.as_secs_f64(), &[agent_label(agent)]);
    let request = origin.span();
    request.elapsed(format!("queued {agent}"), SpanKind::Internal, [], *waited);
    let span = invoke_agent(&request, agent, lease.dialog_id, lease.run_id);
    span.set("surfaced.run.attempt", i64::from(lease.attempt));
    span
}

pub(crate) fn invoke_agent(parent: &Span, agent: &str, dialog_id: DialogId, run_id: RunId) -> Span {
    let attributes = [
        KeyValue::new(OPERATION, "invoke_agent"),
        KeyValue::new("gen_ai.agent.name", agent.to_owned()),
        KeyValue::new("surfaced.run.id", run_id.to_string()),
    ];
    let parent =
        parent.handing_down(KeyValue::new("gen_ai.conversation.id", dialog_id.to_string()));
    parent.child(format!("invoke_agent {agent}"), SpanKind::Internal, attributes)
}

/// Notes on the attempt's span what it was asked, and how it ended.
pub(crate) fn conclude(input: &Input, ending: Option<&Change>) {
    let span = Span::current();
    set_content(&span, "gen_ai.input.messages", || match input {
        Input::Message { text } => message("user", text),
        Input::Action { action, .. } => message("user", json!(action).to_string()),
    });
    match ending {
        Some(Change::Fail(error)) => span.fail(word(&error.code)),
        Some(Change::Complete(completion)) => set_content(&span, "gen_ai.output.messages", || {
            let mut output = message("assistant", &completion.result.text);
            output[0]["finish_reason"] = "stop".into();
            output
        }),
        _ => {}
    }
}

fn message(role: &str, text: impl Serialize) -> Value {
    json!([{ "role": role, "parts": [{ "type": "text", "content": text }] }])
}

/// The check of the whole reply. Its pieces were checked as they came.
pub(crate) fn validate(
    check: impl FnOnce() -> Result<Accepted, (String, Rejection)>,
) -> Result<Accepted, (String, Rejection)> {
    let span = Span::current().child("validate a2ui", SpanKind::Internal, []);
    check().inspect_err(|(_, rejection)| span.fail(word(&rejection.kind)))
}

/// Also returns the record of how long it took.
pub(crate) async fn tool_call<F: Future<Output = StepRecord>>(
    step: Step,
    description: &str,
    perform: impl FnOnce(Step) -> F,
) -> (StepRecord, Record) {
    let attributes = [
        KeyValue::new(OPERATION, "execute_tool"),
        KeyValue::new("gen_ai.tool.name", step.tool.clone()),
        KeyValue::new("gen_ai.tool.type", "function"),
        KeyValue::new("gen_ai.tool.description", description.to_owned()),
        KeyValue::new("gen_ai.tool.call.id", step.id.to_string()),
    ];
    let name = format!("execute_tool {}", step.tool);
    let (span, began) =
        (Span::current().child(name, SpanKind::Internal, attributes), Instant::now());
    let record = span.around(perform(step)).await;

    let StepRecord { step, result } = &record;
    set_content(&span, "gen_ai.tool.call.arguments", || step.arguments.clone());
    if matches!(step.status, StepStatus::Failed | StepStatus::OutcomeUnknown) {
        span.fail(word(&step.status));
    } else {
        set_content(&span, "gen_ai.tool.call.result", || json!(result));
    }
    let labels =
        [KeyValue::new("tool", step.tool.clone()), KeyValue::new("status", word(&step.status))];
    let seconds = began.elapsed().as_secs_f64();
    METRICS.tool_duration.record(seconds, &labels);
    let time = Record::new(RecordDetail::ToolTime { step_id: step.id, seconds });
    (record, time)
}

/// One request to a model.
pub(crate) struct ModelCall {
    span: Span,
    labels: Vec<KeyValue>,
    began: Instant,
    /// In the words of the conventions.
    pub finish_reason: &'static str,
}

impl ModelCall {
    pub fn begin(provider: &'static str, model: &str) -> Self {
        let labels = vec![
            KeyValue::new(OPERATION, "chat"),
            KeyValue::new("gen_ai.provider.name", provider),
            KeyValue::new("gen_ai.request.model", model.to_owned()),
        ];
        let span = Span::current().child(format!("chat {model}"), SpanKind::Client, labels.clone());
        span.set("gen_ai.request.stream", true);
        Self { span, labels, began: Instant::now(), finish_reason: "stop" }
    }

    pub fn span(&self) -> &Span {
        &self.span
    }

    pub fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    pub fn fail(&mut self, kind: String) {
        self.span.fail(kind.clone());
        self.labels.push(KeyValue::new("error.type", kind));
        if matches!(self.finish_reason, "stop" | "tool_call") {
            self.finish_reason = "error";
        }
    }

    pub fn end(&mut self, request: &ModelRequest, cache_writes: u32) {
        if request.ended_as == RequestEnd::CutOff {
            self.fail("cut_off".into());
        }
        let (span, usage) = (&self.span, request.usage);
        span.set_list("gen_ai.response.finish_reasons", self.finish_reason);
        span.set_some("gen_ai.response.id", request.response_id.clone());
        span.set_some("gen_ai.response.time_to_first_chunk", request.first_output_seconds);
        span.set_some("http.response.status_code", request.status.map(i64::from));
        span.set_some("surfaced.usage.estimated", request.estimated.then_some(true));
        // The conventions have no name for it yet. This is the one that Langfuse reads.
        span.set_some("gen_ai.usage.cost", request.cost.map(f64::from));
        for (key, tokens) in [
            ("gen_ai.usage.input_tokens", usage.input_tokens),
            ("gen_ai.usage.cache_read.input_tokens", usage.cached_input_tokens),
            ("gen_ai.usage.cache_write.input_tokens", cache_writes),
            ("gen_ai.usage.output_tokens", usage.output_tokens),
        ] {
            span.set_some(key, (tokens > 0).then_some(i64::from(tokens)));
        }
        METRICS.model_duration.record(request.seconds, &self.labels);
    }

    pub fn set_output(&self, parts: impl FnOnce() -> Value) {
        set_content(
            &self.span,
            "gen_ai.output.messages",
            || json!([{ "role": "assistant", "parts": parts(), "finish_reason": self.finish_reason }]),
        );
    }
}
