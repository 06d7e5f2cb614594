//! What an AG-UI client sends.

use serde::Deserialize;
use serde_json::{Map, Value};
use surfaced_catalog::{Action, Catalog, Dialect};
use surfaced_shared::domain::{Decision, RunId, StepId};
use utoipa::ToSchema;

use crate::problem::Problem;
use crate::protocols::client::ThreadName;

/// AG-UI's `RunAgentInput`. Its `state` and `tools` are not read.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AgUiInput)]
pub(in crate::protocols) struct RunInput {
    #[schema(value_type = String, min_length = 1, max_length = 255)]
    pub(super) thread_id: ThreadName,
    pub(super) run_id: String,
    /// Only the last is read, if it is the user's: the server keeps the history.
    #[serde(default)]
    #[schema(value_type = Vec<HashMap<String, Value>>)]
    pub(super) messages: Vec<Map<String, Value>>,
    #[serde(default)]
    context: Vec<ContextEntry>,
    /// An A2UI action comes as `a2uiAction.userAction`. `surfaced` has `when_busy`, `replaces` and
    /// the other ways to steer a thread.
    #[serde(default)]
    pub(super) forwarded_props: Value,
    pub(super) resume: Option<Vec<Resume>>,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = AgUiContext)]
struct ContextEntry {
    description: String,
    value: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AgUiResume)]
pub(super) struct Resume {
    interrupt_id: String,
    pub status: ResumeStatus,
    /// `{"approved": boolean, "reason"?: string}`
    #[serde(default)]
    payload: Value,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = AgUiResumeStatus)]
pub(super) enum ResumeStatus {
    Resolved,
    Cancelled,
}

pub(super) struct UserMessage<'a> {
    pub id: &'a str,
    pub text: String,
}

impl UserMessage<'_> {
    pub(super) fn identity(&self) -> Value {
        serde_json::json!([self.id, self.text])
    }
}

impl RunInput {
    /// How many messages say what the last one says, itself included.
    pub(super) fn copies_of_last(&self) -> usize {
        let mut said = self.messages.iter().rev().map(|m| (m.get("role"), m.get("content")));
        said.next().map_or(0, |last| 1 + said.filter(|earlier| *earlier == last).count())
    }

    pub(super) fn last_message(&self) -> Result<Option<UserMessage<'_>>, Problem> {
        let Some(message) = self.messages.last() else { return Ok(None) };
        let field = |name| message.get(name).and_then(Value::as_str);
        if field("role") != Some("user") {
            return Ok(None);
        }
        let id = field("id").ok_or_else(|| Problem::invalid("The last message needs an id."))?;
        let text = match message.get("content") {
            Some(Value::Array(parts)) => {
                let texts: Option<Vec<_>> =
                    parts.iter().map(|part| part["text"].as_str()).collect();
                texts.map(|texts| texts.join("\n\n"))
            }
            _ => field("content").map(str::to_owned),
        };
        let text = text.ok_or_else(|| Problem::invalid("A message may hold only text."))?;
        Ok(Some(UserMessage { id, text }))
    }

    /// The action, with an empty timestamp if it had none.
    pub(super) fn action(&self) -> Result<Option<Action>, Problem> {
        let mut action = self.forwarded_props["a2uiAction"]["userAction"].clone();
        if let Some(fields) = action.as_object_mut() {
            fields.entry("timestamp").or_insert("".into());
        }
        serde_json::from_value(action).map_err(|error| {
            Problem::invalid(format!("forwardedProps.a2uiAction.userAction: {error}"))
        })
    }

    /// Without the client's A2UI manuals: the agent gets its own, for the dialog's catalog.
    pub(super) fn context(&self) -> Option<Map<String, Value>> {
        let mut context = Map::new();
        for entry in self.context.iter().filter(|entry| !entry.description.starts_with("A2UI")) {
            let value = entry.value.as_str().into();
            match context.get_mut(&entry.description) {
                None => drop(context.insert(entry.description.clone(), value)),
                Some(Value::Array(values)) => values.push(value),
                Some(first) => *first = vec![first.take(), value].into(),
            }
        }
        (!context.is_empty()).then_some(context)
    }

    /// CopilotKit asks for suggestions with a run on a new thread, which forces a tool of its own.
    pub(super) fn asks_for_suggestions(&self) -> bool {
        self.forwarded_props["toolChoice"]["function"]["name"] == "copilotkitSuggest"
    }

    pub(super) fn dialect(&self) -> Dialect {
        let mut entries = self.context.iter();
        let entry = entries.find(|entry| entry.description.starts_with("A2UI Component Schema"));
        let schema = entry.and_then(|entry| serde_json::from_str(&entry.value).ok());
        let schema: Value = schema.unwrap_or_default();
        let Some(id) = schema["catalogId"].as_str() else { return Dialect::earliest() };
        let dialect = Dialect::earliest().with_catalogs(vec![id.into()]);
        let draws = |name: &str| schema["components"].get(name).is_some();
        match Catalog::basic().component_names().all(draws) {
            true => dialect.calling_basic(id),
            false => dialect,
        }
    }
}

pub(super) fn interrupt_id(run_id: RunId, approval_id: StepId) -> String {
    format!("{run_id}:{approval_id}")
}

impl Resume {
    /// The run and the approval.
    pub fn ids(&self) -> Option<(RunId, StepId)> {
        let (run_id, approval_id) = self.interrupt_id.split_once(':')?;
        Some((run_id.parse().ok()?, approval_id.parse().ok()?))
    }

    pub fn decision(&self) -> Result<(Decision, Option<String>), Problem> {
        let decision = match (&self.status, self.payload["approved"].as_bool()) {
            (ResumeStatus::Resolved, Some(true)) => Decision::Approve,
            (ResumeStatus::Resolved, Some(false)) | (ResumeStatus::Cancelled, _) => Decision::Deny,
            (ResumeStatus::Resolved, None) => {
                return Err(Problem::invalid("The payload must have `approved`, true or false."));
            }
        };
        Ok((decision, self.payload["reason"].as_str().map(Into::into)))
    }
}
