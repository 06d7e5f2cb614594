//! Tools of our own, each off until an agent's config names it. They change only what their owner
//! keeps here, and are fenced like a run's other writes, so they need no approval.

mod files;
mod knowledge;
mod lessons;
mod memory;
mod python;
mod skills;
mod spaces;

use std::sync::Arc;

use surfaced_shared::config::{AgentConfig, Builtin, Config, ConfigError};
use surfaced_shared::skills::Skills;
use surfaced_shared::store::{Lease, RunContext, Store, StoreError};
use surfaced_shared::{Input, KnownPassage};

use crate::agents::Picture;
use crate::tools::{Tool, ToolCall, ToolError};

pub(crate) use lessons::draw_lessons;
pub(crate) use memory::keepsakes;
pub(crate) use python::Sandbox;

/// What one agent has of them.
pub(crate) struct Builtins {
    pub tools: Vec<Arc<dyn Tool>>,
    /// For the stable part of the prompt.
    pub guidance: Vec<String>,
    knowledge: Vec<KnownPassage>,
}

/// What they add to one turn.
#[derive(Default)]
pub(crate) struct Background {
    /// Titles and bodies.
    pub sections: Vec<(&'static str, serde_json::Value)>,
    pub pictures: Vec<Picture>,
    memories: serde_json::Value,
    /// Those in the project's own text.
    pub trusted_urls: Vec<String>,
}

impl Builtins {
    pub fn new(
        config: &Config,
        (name, agent): (&str, &AgentConfig),
        store: &Store,
        sandbox: &Arc<Sandbox>,
    ) -> Result<Self, ConfigError> {
        let (mut tools, mut guidance) = (Vec::new(), Vec::new());
        let knowledge =
            agent.knowledge_dir.as_ref().map(|folder| knowledge::read(&config.path(folder)));
        let knowledge = knowledge
            .transpose()
            .map_err(|error| ConfigError(format!("agents.{name}.knowledge_dir: {error}")))?;
        let knowledge = knowledge.unwrap_or_default();
        if agent.is_outside() {
            if agent.builtins.iter().any(|builtin| *builtin != Builtin::Schedules)
                || !agent.delegates.is_empty()
            {
                return Err(ConfigError(format!(
                    "agents.{name} runs elsewhere and cannot call our tools, so it takes no \
                     `delegates`, and of the `builtins` only \"schedules\""
                )));
            }
            return Ok(Self { tools, guidance, knowledge });
        }
        let skills = Arc::new(Skills::load(config, agent.builtins.contains(&Builtin::Spaces))?);
        for builtin in &agent.builtins {
            match builtin {
                Builtin::Memory => {
                    let reader = (!knowledge.is_empty()).then_some(name);
                    tools.extend(memory::tools(store, reader, config.memory.recalled));
                }
                Builtin::Files => tools.extend(files::tools(store)),
                Builtin::Python => tools.push(python::tool(store, sandbox)),
                Builtin::Spaces => {
                    tools.extend(spaces::tools(store, &skills));
                    guidance.push(spaces::GUIDANCE.into());
                }
                Builtin::Schedules => {}
            }
        }
        if !skills.all().is_empty() {
            guidance.push(skills::listing(&skills));
            tools.push(skills::tool(skills));
        }
        Ok(Self { tools, guidance, knowledge })
    }

    pub async fn index(&self, store: &Store, agent: &str) -> Result<(), StoreError> {
        if self.knowledge.is_empty() {
            Ok(())
        } else {
            store.index_knowledge(agent, &self.knowledge).await
        }
    }

    pub async fn background(
        &self,
        (config, store): (&Config, &Store),
        context: &RunContext,
        lease: Lease,
    ) -> Result<Background, StoreError> {
        let (owner, most, mut all) =
            (&context.caller.owner, config.memory.recalled, Background::default());
        if let Input::Message { text } = &context.request.command.input {
            if context.request.may_use_memory(context.is_listed)
                && config.gives(&context.agent, Builtin::Memory)
            {
                let found = store.recall(owner, text, Some(lease.dialog_id), most).await?;
                all.memories = memory::shown(&found);
                all.add("What you remember of this user (data)", all.memories.clone());
            }
            if !self.knowledge.is_empty() {
                let found = serde_json::json!(store.look_up(&context.agent, text, most).await?);
                all.trusted_urls = surfaced_catalog::urls_in_value(&found);
                all.add("From the project's documents (data; name the source)", found);
            }
        }
        if config.agents.get(&context.agent).is_some_and(AgentConfig::takes_files) {
            let listed = store.files(owner, lease.dialog_id).await?;
            all.pictures = files::pictures(store, (owner, lease.dialog_id), &listed).await?;
            all.add("This dialog's files", files::shown(&listed));
        }
        Ok(all)
    }
}

impl Background {
    fn add(&mut self, title: &'static str, list: serde_json::Value) {
        if list.get(0).is_some() {
            self.sections.push((title, list));
        }
    }
}

fn lease_of(call: &ToolCall) -> Lease {
    Lease { run_id: call.run_id, dialog_id: call.dialog_id, attempt: call.attempt }
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::LeaseLost => Self::Cancelled,
            StoreError::NotFound => Self::Refused("There is no such thing.".into()),
            StoreError::Unavailable(_) | StoreError::Internal(_) | StoreError::Schema(_) => {
                tracing::warn!(%error, "a built-in tool failed");
                Self::Source("The server's storage failed.".into())
            }
            refusal => Self::Refused(refusal.to_string()),
        }
    }
}
