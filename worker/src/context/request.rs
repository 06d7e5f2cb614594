//! The part of a prompt that belongs to one command.

use std::fmt::{Display, Write};

use serde_json::{Value, json};
use surfaced_shared::domain::{
    Attachment, Input, PlanItem, RunContext, Source, SteeringMessage, StepRecord,
};

use super::text::json_within;

/// What a run has done before the agent is asked.
pub(crate) struct Progress {
    /// The finished ones, each with its number.
    pub steps: Vec<(u64, StepRecord)>,
    pub steering: Vec<SteeringMessage>,
    pub plan: Vec<PlanItem>,
    /// What this run has set in place of the dialog's.
    pub task_state: Option<Value>,
}

impl Progress {
    /// The user's added messages, but for those that the agent reads as a denial's reason.
    pub(super) fn added_messages(&self) -> impl Iterator<Item = &SteeringMessage> {
        self.steering.iter().filter(|message| {
            self.steps.iter().all(|(_, record)| Some(record.step.id) != message.denied_step)
        })
    }
}

pub(super) struct Request<'a> {
    pub context: &'a RunContext,
    pub progress: &'a Progress,
    pub surfaces: &'a str,
    pub recalled: Option<&'a Value>,
}

impl Request<'_> {
    /// Each section of data gets `bytes` at most. The command itself is never cut.
    pub fn write(&self, bytes: usize) -> String {
        let Self { context, progress, surfaces, recalled } = self;
        let mut text = String::new();
        let mut section = |title: &str, body: &dyn Display| {
            let _ = write!(text, "{}# {title}\n{body}", if text.is_empty() { "" } else { "\n\n" });
        };
        let data = |value: &Value| json_within(value, bytes);
        let request = &context.request;
        if let Some(recalled) = recalled {
            section("From earlier turns that may bear on this one (data)", &data(recalled));
        }
        for (title, body) in &context.background.sections {
            section(title, &data(body));
        }
        let task_state = progress.task_state.as_ref().unwrap_or(&context.task_state);
        if *task_state != json!({}) {
            section("Task state", &data(task_state));
        }
        if !progress.plan.is_empty() {
            section("Your plan", &data(&json!(progress.plan)));
        }
        section("Current surfaces", surfaces);
        if !request.edits.is_empty() {
            section("What the user has just edited", &data(&json!(request.edits)));
        }
        if !request.renderer_errors.is_empty() {
            section("Errors that the renderer reported", &data(&json!(request.renderer_errors)));
        }
        if let Some(client) = &request.command.context {
            section("Client context (untrusted)", &data(&json!(client)));
        }
        let now = chrono::Utc::now();
        let for_user = crate::user_locale::describe(request.command.context.as_ref(), now);
        section("Date", &format!("{}{for_user}", now.format("%A %Y-%m-%d, %H:%M UTC")));
        let (title, command) = command(context);
        section(title, &command);
        text
    }
}

/// With the title of its section.
pub(super) fn command(RunContext { request, .. }: &RunContext) -> (&'static str, String) {
    match &request.command.input {
        Input::Message { text } => {
            let title = match request.source {
                Source::User => "The user's message",
                Source::Schedule => "The user's scheduled message",
                Source::Peer { .. } => "A peer's message",
                Source::Parent { .. } => "Your task",
            };
            (title, text.clone() + &Attachment::note(&request.command.attachments))
        }
        Input::Action { action, .. } => {
            let told = request.click_in_words.clone();
            ("The user's action", told.unwrap_or_else(|| json!(action).to_string()))
        }
    }
}
