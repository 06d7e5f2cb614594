//! `remember`, `recall` and `forget`.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_shared::features::memory::{self, MemoryId, MemoryKind, NewMemory, shown_to_agent};

use super::searcher::{Found, Scope, Searcher};
use crate::features::tool_support::lease_of;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};
use crate::turn_index::Asker;

/// How many of the nearest facts `remember` shows, for the agent to judge.
const SIMILAR_FACTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Remember,
    Recall,
    Forget,
}

struct MemoryTool {
    operation: Operation,
    searcher: Searcher,
    agent: String,
    has_documents: bool,
}

#[derive(Deserialize)]
struct Named {
    id: MemoryId,
}

#[derive(Deserialize)]
struct NewFact {
    text: String,
    importance: Option<f64>,
    #[serde(default)]
    replaces: Vec<MemoryId>,
}

pub(super) fn all(searcher: &Searcher, agent: &str, has_documents: bool) -> [Arc<dyn Tool>; 3] {
    [Operation::Remember, Operation::Recall, Operation::Forget].map(|operation| {
        let (searcher, agent) = (searcher.clone(), agent.into());
        Arc::new(MemoryTool { operation, searcher, agent, has_documents }) as _
    })
}

impl MemoryTool {
    /// Only a model can tell a contradiction from a likeness, so the agent is shown what is near.
    async fn remember(&self, call: &ToolCall) -> Result<ToolOutput, ToolError> {
        let NewFact { text, importance, replaces } = call.parse()?;
        let fact =
            NewMemory { kind: MemoryKind::Fact, text, importance: importance.unwrap_or(0.7) };
        let engine = &self.searcher.engine;
        let id = memory::remember(engine, lease_of(call), &call.owner, &fact, &replaces).await?;
        self.searcher.new_texts.notify_one();

        // The fact is stored, so a search that fails must not fail the call.
        let scope = Scope { memories: true, documents: false, most: 12 };
        let near = self.searcher.search(Asker::of_call(call, &self.agent), &fact.text, scope).await;
        let mut similar = near.map(|found| found.memories).unwrap_or_default();
        similar.retain(|other| other.kind == MemoryKind::Fact && other.id != id);
        similar.truncate(SIMILAR_FACTS);
        let mut result = json!({ "id": id });
        if !similar.is_empty() {
            result["similar"] = shown_to_agent(&similar);
            result["note"] = "If the new fact repeats or contradicts any of these, call remember \
                              again with the same text, and their ids in `replaces`."
                .into();
        }
        ToolOutput::data(result)
    }
}

#[async_trait]
impl Tool for MemoryTool {
    fn spec(&self) -> ToolSpec {
        let object = |properties: Value, required: &str| json!({ "type": "object", "properties": properties, "required": [required] });
        match self.operation {
            Operation::Remember => {
                let text = json!({ "type": "string", "minLength": 1, "maxLength": 2000 });
                let importance = json!({ "type": "number", "minimum": 0, "maximum": 1 });
                let replaces = json!({ "type": "array", "items": { "type": "string" }, "maxItems": 20 });
                ToolSpec::write(
                    "remember",
                    "Keeps one lasting fact about the user for later dialogs, as a whole sentence in their language. `replaces` takes the ids of facts that it repeats or contradicts.",
                    object(json!({ "text": text, "importance": importance, "replaces": replaces }), "text"),
                )
                .checked_by_code()
            }
            Operation::Recall => ToolSpec::read(
                "recall",
                "Searches your memories of this user, and the project's documents. To cite a document that you use, write its source in square brackets.",
                object(json!({ "query": { "type": "string" } }), "query"),
            ),
            Operation::Forget => ToolSpec::write(
                "forget",
                "Deletes a memory that is wrong, or that the user wants gone, with all copies of it.",
                object(json!({ "id": { "type": "string" } }), "id"),
            )
            .checked_by_code(),
        }
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let (engine, owner, lease) = (&self.searcher.engine, &call.owner, lease_of(&call));
        let has_memory = memory::is_available_to(engine, lease.run_id).await?;
        match self.operation {
            Operation::Recall => {
                let most = engine.config.memory.recalled.max(6);
                let scope = Scope { memories: has_memory, documents: self.has_documents, most };
                let query = call.arguments["query"].as_str().unwrap_or_default();
                let Found { memories, documents } =
                    self.searcher.search(Asker::of_call(&call, &self.agent), query, scope).await?;
                if memories.is_empty() && documents.is_empty() {
                    return Ok(ToolOutput::Empty);
                }
                ToolOutput::data(
                    json!({ "memories": shown_to_agent(&memories), "documents": documents }),
                )
            }
            _ if !has_memory => {
                Err(ToolError::Refused("Memory is only for what the user says in a dialog.".into()))
            }
            Operation::Remember => self.remember(&call).await,
            Operation::Forget => {
                let Named { id } = call.parse()?;
                memory::forget(engine, lease, owner, id).await?;
                ToolOutput::data(json!({ "id": id }))
            }
        }
    }

    async fn verify(&self, call: &ToolCall, output: &ToolOutput) -> Result<String, String> {
        let ToolOutput::Data(result) = output else { return Err("There is no id.".into()) };
        let Named { id } = Named::deserialize(result).map_err(|error| error.to_string())?;
        let is_there = memory::exists(&mut self.searcher.engine.db(), &call.owner, id)
            .await
            .map_err(|e| ToolError::from(e).to_string())?;
        let seen = format!("The memory {id} is {}.", if is_there { "stored" } else { "gone" });
        if is_there == (self.operation == Operation::Remember) { Ok(seen) } else { Err(seen) }
    }
}
