//! A run's timeline as text, for `surfaced runs show`.

use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

use serde_json::Value;
use surfaced_shared::domain::{ContextReport, ModelRequest, Money, RecordDetail, Usage};
use surfaced_shared::engine::{InspectedRun, TimelineEntry, TimelineEvent, WorkStart};
use surfaced_shared::json::{abridge, word};

use super::table::{inert, time};

const SHOWN_RESULT_BYTES: usize = 400;

/// With `is_full` it has the kept prompts and the whole of each result.
pub(super) fn describe(inspected: &InspectedRun, is_full: bool) -> String {
    let mut story = Story { text: String::new(), is_full };
    story.run(inspected);
    if !is_full && inspected.timeline.iter().any(|entry| entry.prompt.is_some()) {
        story.field("prompts", "are kept, and --full shows them");
    }
    story.text.trim_end().into()
}

struct Story {
    text: String,
    is_full: bool,
}

impl Story {
    /// An empty value is left out.
    fn field(&mut self, name: &str, value: impl Display) {
        for (index, line) in value.to_string().lines().enumerate() {
            let _ =
                writeln!(self.text, "{:15} {}", if index == 0 { name } else { "" }, inert(line));
        }
    }

    fn run(&mut self, inspected: &InspectedRun) {
        let (report, run) = (&inspected.report, &inspected.report.run);
        self.field("run", run.id);
        self.field("status", word(&run.status));
        self.field("user", format!("{}/{}", report.tenant, report.user));
        self.field("agent", &report.agent);
        self.field("dialog", run.dialog_id);
        self.field("created", time(run.created_at));
        self.field("request id", report.request_id.map(|id| id.to_string()).unwrap_or_default());
        self.field("trace id", report.trace_id.as_deref().unwrap_or_default());
        self.field("tokens", tokens(inspected.total_usage, inspected.total_cost));
        match &report.input["action"] {
            Value::Null => self.field("message", report.input["text"].as_str().unwrap_or_default()),
            action => self.field("action", action),
        }
        self.field("answer", run.text().unwrap_or_default());
        if let Some(feedback) = &run.feedback {
            self.field("rating", word(&feedback.rating));
            self.field("  its comment", feedback.comment.as_deref().unwrap_or_default());
        }
        inspected.timeline.iter().for_each(|entry| self.entry(entry));
        if let Some(error) = &run.error {
            self.field("error", format!("{}: {}", word(&error.code), error.message));
        }
        let cause = report.provider_error.as_deref().unwrap_or_default();
        let is_shown = inspected.timeline.iter().any(|entry| match &entry.event {
            TimelineEvent::Record(RecordDetail::ModelRequest(it)) => {
                it.error.as_deref() == Some(cause)
            }
            _ => false,
        });
        if !is_shown {
            self.field("provider error", cause);
        }
    }

    fn entry(&mut self, TimelineEntry { at, event, prompt, .. }: &TimelineEntry) {
        match event {
            TimelineEvent::Work { begins, attempt, worker, seconds, ended_as } => {
                let name = match begins {
                    WorkStart::Resumed => word(begins),
                    _ => format!("attempt {attempt}"),
                };
                let ending = ended_as.as_deref().unwrap_or("under way");
                self.field(
                    &name,
                    format!("{} on {worker}: {ending}{}", time(*at), after(*seconds)),
                );
            }
            TimelineEvent::Step { step, result, seconds, delegated } => {
                let (status, took) = (word(&step.status), after(*seconds));
                let call = format!("{} {}", step.tool, step.arguments);
                self.field("step", format!("{} {status}{took}: {call}", step.id));
                self.field("", step.detail.as_deref().unwrap_or_default());
                let result = result.as_ref().map(Value::to_string).unwrap_or_default();
                let room = if self.is_full { usize::MAX } else { SHOWN_RESULT_BYTES };
                self.field("  its result", abridge(&result, room));
                if let Some(child) = delegated {
                    for line in describe(child, self.is_full).lines() {
                        let _ = writeln!(self.text, "  | {line}");
                    }
                }
            }
            TimelineEvent::RefusedReply { code, reply, faults } => {
                self.field("rejected", word(code));
                faults.as_array().into_iter().flatten().for_each(|it| self.field("", fault(it)));
                self.field("  its text", reply);
            }
            TimelineEvent::Record(detail) => self.record(detail),
        }
        if let Some(prompt) = prompt.as_ref().filter(|_| self.is_full) {
            self.field("  its prompt", format!("{prompt:#}"));
        }
    }

    fn record(&mut self, detail: &RecordDetail) {
        match detail {
            RecordDetail::Context(report) => self.field("context", context(report)),
            RecordDetail::ModelRequest(it) => {
                self.field("model request", request(it));
                self.field("", it.error.as_deref().unwrap_or_default());
            }
            RecordDetail::RendererError { error } => self.field("renderer error", error),
            RecordDetail::QuotaRefusal { detail } => self.field("held back", detail),
            RecordDetail::ToolTime { .. } => {}
        }
    }
}

fn after(seconds: Option<f64>) -> String {
    seconds.map(|seconds| format!(" after {seconds:.3} s")).unwrap_or_default()
}

fn tokens(usage: Usage, cost: Option<Money>) -> String {
    let Usage { input_tokens, cached_input_tokens, output_tokens } = usage;
    let cost = cost.map(|cost| format!(", cost {cost}")).unwrap_or_default();
    format!("{input_tokens} in, {output_tokens} out, {cached_input_tokens} cached{cost}")
}

fn request(request: &ModelRequest) -> String {
    let ModelRequest { purpose, model, retry, ended_as, status, seconds, .. } = request;
    let retry = if *retry > 0 { format!(", retry {retry}") } else { String::new() };
    let status = status.map(|status| format!(" with {status}")).unwrap_or_default();
    let ending = format!("{}{status}{}", word(ended_as), after(Some(*seconds)));
    let (about, tokens) =
        (if request.estimated { "about " } else { "" }, tokens(request.usage, request.cost));
    format!("{model}, {}{retry}: {ending}; {about}{tokens}", word(purpose))
}

fn context(report: &ContextReport) -> String {
    let turns = |what: &str, turns: &Option<RangeInclusive<u32>>| {
        turns.as_ref().map(|turns| format!("turns {} to {} {what}", turns.start(), turns.end()))
    };
    let some = |count: usize, what: &str| (count > 0).then(|| format!("{what}: {count}"));
    let parts = [
        Some(format!("about {} of {} tokens", report.tokens, report.budget_tokens)),
        Some(format!("{} for rules and tools", report.rules_and_tools_tokens)),
        turns("summarised", &report.summarised_turns),
        turns("left out", &report.left_out_turns),
        turns("kept", &report.kept_turns),
        some(report.shortened_turns.len(), "turns shortened"),
        some(report.shortened_steps.len(), "results shortened"),
        some(report.left_out_pictures, "pictures left out"),
        report.data_cut_to_bytes.map(|bytes| format!("data cut to {bytes} bytes")),
        report.recalled.then(|| "earlier turns searched".into()),
        report.summary_due.map(|turn| format!("a summary through turn {turn} is due")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

fn fault(fault: &Value) -> String {
    let text = |pointer: &str| fault.pointer(pointer).and_then(Value::as_str);
    let line = text("/line/text").map(|line| format!("line {} `{line}`", fault["line"]["number"]));
    let parts = [text("/surfaceId"), text("/componentId"), line.as_deref(), text("/path")];
    let parts = parts.into_iter().chain([text("/message")]).flatten();
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join(": ")
}
