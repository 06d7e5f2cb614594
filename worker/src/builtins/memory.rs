//! `remember`, `recall` and `forget`, and what a run leaves in memory by itself.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_shared::config::{Builtin, Config};
use surfaced_shared::json::abridge;
use surfaced_shared::store::{Keepsakes, Lease, NewMemory, RunContext, Store};
use surfaced_shared::{Input, Memory, MemoryKind, StepRecord};
use uuid::Uuid;

use super::lessons::Study;
use super::{Background, lease_of};
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Remember,
    Recall,
    Forget,
}

struct MemoryTool {
    verb: Verb,
    store: Store,
    /// The agent, if it has documents.
    reader: Option<String>,
    most: u16,
}

#[derive(Deserialize)]
struct Named {
    id: Uuid,
}

pub(super) fn tools(store: &Store, reader: Option<&str>, most: u16) -> [Arc<dyn Tool>; 3] {
    [Verb::Remember, Verb::Recall, Verb::Forget].map(|verb| {
        Arc::new(MemoryTool {
            verb,
            store: store.clone(),
            reader: reader.map(Into::into),
            most: most.max(6),
        }) as _
    })
}

pub(super) fn shown(memories: &[Memory]) -> Value {
    let show = |Memory { id, kind, text, created_at, .. }: &Memory| json!({ "id": id, "kind": kind, "on": created_at.date_naive(), "text": text });
    memories.iter().map(show).collect()
}

#[async_trait]
impl Tool for MemoryTool {
    fn spec(&self) -> ToolSpec {
        let object = |properties: Value, required: &str| json!({ "type": "object", "properties": properties, "required": [required] });
        match self.verb {
            Verb::Remember => {
                let text = json!({ "type": "string", "minLength": 1, "maxLength": 2000 });
                let importance = json!({ "type": "number", "minimum": 0, "maximum": 1 });
                ToolSpec::write(
                    "remember",
                    "Keeps one lasting fact about the user for later dialogs, as a whole sentence in their language.",
                    object(json!({ "text": text, "importance": importance }), "text"),
                )
                .checked_by_code()
            }
            Verb::Recall => ToolSpec::read(
                "recall",
                "Searches your memories of this user, and the project's documents, by their words.",
                object(json!({ "query": { "type": "string" } }), "query"),
            ),
            Verb::Forget => ToolSpec::write(
                "forget",
                "Deletes a memory that is wrong, or that the user wants gone.",
                object(json!({ "id": { "type": "string" } }), "id"),
            )
            .checked_by_code(),
        }
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let (store, owner, lease) = (&self.store, &call.owner, lease_of(&call));
        let has_memory = store.may_use_memory(call.run_id).await?;
        let text = |key: &str| call.arguments[key].as_str().unwrap_or_default();
        match self.verb {
            Verb::Recall => {
                let (mut memories, mut documents) = (Vec::new(), Vec::new());
                if has_memory {
                    memories = store.recall(owner, text("query"), None, self.most).await?;
                }
                if let Some(agent) = &self.reader {
                    documents = store.look_up(agent, text("query"), self.most).await?;
                }
                if memories.is_empty() && documents.is_empty() {
                    return Ok(ToolOutput::Empty);
                }
                ToolOutput::data(json!({ "memories": shown(&memories), "documents": documents }))
            }
            _ if !has_memory => {
                Err(ToolError::Refused("Memory is only for what the user says in a dialog.".into()))
            }
            Verb::Remember => {
                let importance = call.arguments["importance"].as_f64().unwrap_or(0.7);
                let fact =
                    NewMemory { kind: MemoryKind::Fact, text: text("text").into(), importance };
                ToolOutput::data(json!({ "id": store.remember(lease, owner, &fact).await? }))
            }
            Verb::Forget => {
                let Named { id } = call.parse()?;
                store.forget(lease, owner, id).await?;
                ToolOutput::data(json!({ "id": id }))
            }
        }
    }

    async fn verify(&self, call: &ToolCall, output: &ToolOutput) -> Result<String, String> {
        let ToolOutput::Data(result) = output else { return Err("There is no id.".into()) };
        let Named { id } = Named::deserialize(result).map_err(|error| error.to_string())?;
        let is_there = self
            .store
            .has_memory(&call.owner, id)
            .await
            .map_err(|e| ToolError::from(e).to_string())?;
        let seen =
            format!("The memory {id} is {}.", if is_there { "stored" } else { "not stored" });
        if is_there == (self.verb == Verb::Remember) { Ok(seen) } else { Err(seen) }
    }
}

/// The episode of a completed run, and the matter for a lesson if it used several tools.
pub(crate) fn keepsakes(
    config: &Config,
    (context, lease): (&RunContext, Lease),
    background: &Background,
    steps: &[&StepRecord],
    answer: &str,
) -> Keepsakes {
    let Input::Message { text } = &context.request.command.input else {
        return Keepsakes::default();
    };
    let has_memory = context.request.may_use_memory(context.is_listed)
        && config.gives(&context.agent, Builtin::Memory);
    // The request to forget something names it.
    let has_forgotten =
        steps.iter().any(|record| record.step.builtin && record.step.tool == "forget");
    if !has_memory || has_forgotten {
        return Keepsakes::default();
    }
    let mut tools: Vec<_> = steps.iter().map(|record| record.step.tool.as_str()).collect();
    tools.retain(|tool| !["remember", "recall"].contains(tool));
    let used =
        if tools.is_empty() { String::new() } else { format!(" → [{}]", tools.join(", ")) };
    // With no words of ours, which would match any question that has them.
    let episode = format!("{}{used} → {}", abridge(text, 600), abridge(answer, 600));
    let study = (config.memory.lessons && tools.len() >= 2).then(|| {
        let step = |StepRecord { step, .. }: &&StepRecord| {
            let arguments = abridge(&step.arguments.to_string(), 300);
            json!({ "tool": step.tool, "arguments": arguments, "status": step.status, "detail": step.detail })
        };
        let steps: Vec<_> = steps.iter().map(step).collect();
        json!(Study {
            owner: context.caller.owner.clone(),
            dialog_id: lease.dialog_id,
            run_id: lease.run_id,
            account: json!({ "request": abridge(text, 2000), "steps": steps, "answer": abridge(answer, 2000) }),
        })
    });
    let searches =
        steps.iter().filter(|record| record.step.builtin && record.step.tool == "recall");
    let found = searches.filter_map(|record| Some(&record.result.as_ref()?["memories"]));
    let facts = found.chain([&background.memories]).filter_map(Value::as_array).flatten();
    let facts = facts.filter(|memory| memory["kind"] == "fact");
    Keepsakes {
        facts: facts.filter_map(|fact| Some(Named::deserialize(fact).ok()?.id)).collect(),
        episode: Some(NewMemory { kind: MemoryKind::Episode, text: episode, importance: 0.2 }),
        study,
    }
}
