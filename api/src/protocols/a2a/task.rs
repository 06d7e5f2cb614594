//! A run as an A2A task, with two artifacts: its prose and its A2UI.

use serde_json::{Value, json};
use surfaced_shared::a2a::{A2UI_EXTENSION, Kind, TaskState, Version};
use surfaced_shared::domain::{Event, Run, RunId, RunStatus};

use crate::protocols::text_escaper::TextEscaper;

const TEXT: &str = "text";
const A2UI: &str = "a2ui";

pub(super) struct Task {
    version: Version,
    id: RunId,
    pub context_id: String,
    escaper: TextEscaper,
    /// The artifacts that this stream has begun.
    begun: Vec<&'static str>,
}

impl Task {
    pub fn new(version: Version, id: RunId, context_id: String, escaper: TextEscaper) -> Self {
        Self { version, id, context_id, escaper, begun: Vec::new() }
    }

    /// Only a task that has ended has artifacts: a draft lives in the stream alone.
    pub fn snapshot(&self, run: &Run) -> Value {
        let mut artifacts = Vec::new();
        if let Some(text) = run.text().filter(|text| !text.is_empty()) {
            artifacts.push(artifact(TEXT, vec![self.version.text_part(&self.escaper.safe(text))]));
        }
        if let Some(result) = run.result.as_ref().filter(|result| !result.a2ui.is_empty()) {
            artifacts.push(artifact(A2UI, self.version.a2ui_parts(result.a2ui.clone())));
        }
        json!({
            "id": self.id,
            "contextId": self.context_id,
            "status": self.status(run),
            "artifacts": artifacts,
            "metadata": { "dialogId": run.dialog_id },
        })
    }

    pub fn updates(&mut self, event: Event) -> Vec<Value> {
        match event {
            Event::RunStarted { .. } => {
                let working = json!({ "state": TaskState::Working.name(self.version) });
                vec![self.status_update(working, false)]
            }
            Event::TextDelta { text } => {
                let ready = self.escaper.push(&text).to_owned();
                Vec::from_iter((!ready.is_empty()).then(|| self.say(&ready, false)))
            }
            Event::UiDelta { a2ui }
            | Event::UiDiscarded { a2ui }
            | Event::DialogRewound { a2ui, .. }
            | Event::RunQueued { a2ui, .. } => self.draw(a2ui).into_iter().collect(),
            Event::DraftDiscarded { a2ui, .. } => {
                self.escaper.clear();
                // A chunk that is not appended replaces the artifact.
                let had_text = self.begun.extract_if(.., |name| *name == TEXT).count() > 0;
                had_text.then(|| self.say("", false)).into_iter().chain(self.draw(a2ui)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn last_updates(&mut self, run: &Run) -> Vec<Value> {
        let rest = self.escaper.finish();
        let has_text = !rest.is_empty() || self.begun.contains(&TEXT);
        let text = (run.status.is_finished() && has_text).then(|| self.say(&rest, true));
        text.into_iter().chain([self.status_update(self.status(run), true)]).collect()
    }

    fn status(&self, run: &Run) -> Value {
        let version = self.version;
        let state = match run.status {
            RunStatus::Queued if run.attempt == 0 => TaskState::Submitted,
            RunStatus::WaitingApproval => TaskState::InputRequired,
            RunStatus::Completed => TaskState::Completed,
            RunStatus::Failed => TaskState::Failed,
            RunStatus::Cancelled => TaskState::Canceled,
            _ => TaskState::Working,
        };
        let mut status = json!({ "state": state.name(version) });
        if let Some(finished_at) = run.finished_at {
            status["timestamp"] = json!(finished_at);
        }
        let (message_id, words, data) = match (&run.error, &run.approval) {
            (Some(error), _) => (
                *run.id,
                &error.message,
                json!({ "code": error.code, "retryable": error.retryable }),
            ),
            (_, Some(approval)) => {
                let mut data = json!({
                    "approvalId": approval.id,
                    "tool": approval.tool,
                    "title": approval.title,
                    "intent": approval.intent,
                    "arguments": approval.arguments,
                    "expiresAt": approval.expires_at,
                });
                if let Some(account) = &approval.connect {
                    data["connect"] = json!(account);
                }
                (*approval.id, &approval.title, data)
            }
            _ => return status,
        };
        let message = json!({
            "messageId": message_id,
            "taskId": self.id,
            "contextId": self.context_id,
            "role": version.pick("ROLE_AGENT", "agent"),
            "parts": [version.text_part(&self.escaper.safe(words)), version.data_part(data)],
        });
        status["message"] = version.tag(Kind::Message, message);
        status
    }

    fn say(&mut self, text: &str, is_last: bool) -> Value {
        self.chunk(TEXT, vec![self.version.text_part(text)], is_last)
    }

    fn draw(&mut self, a2ui: Vec<Value>) -> Option<Value> {
        (!a2ui.is_empty()).then(|| self.chunk(A2UI, self.version.a2ui_parts(a2ui), false))
    }

    fn chunk(&mut self, name: &'static str, parts: Vec<Value>, is_last: bool) -> Value {
        let append = self.begun.contains(&name);
        self.begun.extend((!append).then_some(name));
        let fields =
            json!({ "artifact": artifact(name, parts), "append": append, "lastChunk": is_last });
        self.update(Kind::Artifact, fields)
    }

    fn status_update(&self, status: Value, is_final: bool) -> Value {
        let mut fields = json!({ "status": status });
        if self.version == Version::V03 {
            fields["final"] = is_final.into();
        }
        self.update(Kind::Status, fields)
    }

    fn update(&self, kind: Kind, mut fields: Value) -> Value {
        fields["taskId"] = json!(self.id);
        fields["contextId"] = self.context_id.as_str().into();
        self.version.wrap(kind, fields)
    }
}

fn artifact(name: &str, parts: Vec<Value>) -> Value {
    let mut artifact = json!({ "artifactId": name, "name": name, "parts": parts });
    if name == A2UI {
        artifact["extensions"] = json!([A2UI_EXTENSION]);
    }
    artifact
}
