//! The memory tools, each agent's `knowledge_dir`, and the lessons that are drawn after runs.

mod knowledge;
mod lessons;
mod tools;

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::FutureExt;
use surfaced_shared::config::{Builtin, Config, ConfigError};
use surfaced_shared::domain::Error;
use surfaced_shared::engine::Engine;
use surfaced_shared::features::memory::{self, KnownPassage};

use super::feature::{AgentSetup, BackgroundTask, Builtins, Feature};
use crate::aside::Aside;
use lessons::LessonWriter;

pub(super) struct MemoryFeature {
    engine: Engine,
    /// The passages of each agent that has a `knowledge_dir`.
    knowledge: BTreeMap<String, Vec<KnownPassage>>,
}

impl MemoryFeature {
    pub fn new(config: &Config, engine: &Engine) -> Result<Self, ConfigError> {
        let mut knowledge = BTreeMap::new();
        for (name, agent) in config.served_agents() {
            let Some(folder) = &agent.knowledge_dir else { continue };
            let passages = knowledge::read(&config.path(folder))
                .map_err(|error| ConfigError(format!("agents.{name}.knowledge_dir: {error}")))?;
            knowledge.insert(name.clone(), passages);
        }
        Ok(Self { engine: engine.clone(), knowledge })
    }
}

#[async_trait]
impl Feature for MemoryFeature {
    fn add_builtins(&self, agent: &AgentSetup<'_>, builtins: &mut Builtins) {
        if agent.config.builtins.contains(&Builtin::Memory) {
            let reader = self.knowledge.contains_key(agent.name).then_some(agent.name);
            let most = self.engine.config.memory.recalled;
            builtins.tools.extend(tools::all(&self.engine, reader, most));
        }
    }

    async fn prepare(&self) -> Result<(), Error> {
        for (agent, passages) in &self.knowledge {
            memory::knowledge::index(&self.engine, agent, passages).await?;
        }
        Ok(())
    }

    fn background_tasks(&self, agents: &[Aside]) -> Vec<BackgroundTask> {
        let has_memory = |aside: &&Aside| self.engine.config.gives(&aside.agent, Builtin::Memory);
        let writers = agents.iter().filter(has_memory).cloned().map(LessonWriter);
        writers.map(|writer| writer.run().boxed()).collect()
    }
}
