//! The memory tools, each agent's `knowledge_dir`, embeddings, and the lessons drawn after runs.

mod citations;
mod embedder;
mod indexer;
mod knowledge;
mod lessons;
mod searcher;
mod tools;

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures::FutureExt;
use serde_json::json;
use surfaced_catalog::urls_in_value;
use surfaced_documents::Limits;
use surfaced_shared::config::{Builtin, Config, ConfigError};
use surfaced_shared::domain::{Citation, Error, Input, RunContext, StepRecord};
use surfaced_shared::engine::Engine;
use surfaced_shared::features::memory::{self, MEMORIES_TITLE, shown_to_agent};

use super::feature::{AgentSetup, BackgroundTask, Builtins, Feature};
use crate::aside::Aside;
use crate::turn_index::{Asker, TurnIndex};
use citations::DOCUMENTS_TITLE;
use embedder::Embedder;
use indexer::Indexer;
use knowledge::{KnowledgeDir, Reading};
use lessons::LessonWriter;
use searcher::{Found, Scope, Searcher};

pub(super) struct MemoryFeature {
    searcher: Searcher,
    /// By agent.
    knowledge: BTreeMap<String, KnowledgeDir>,
}

impl MemoryFeature {
    pub fn new(config: &Config, engine: &Engine) -> Result<Self, ConfigError> {
        let mut knowledge = BTreeMap::new();
        for (name, agent) in config.served_agents() {
            let Some(folder) = &agent.knowledge_dir else { continue };
            let folder = KnowledgeDir::open(&config.path(folder))
                .map_err(|error| ConfigError(format!("agents.{name}.knowledge_dir: {error}")))?;
            knowledge.insert(name.clone(), folder);
        }
        let embedder = Embedder::new(config, engine)?.map(Arc::new);
        let searcher = Searcher { engine: engine.clone(), embedder, new_texts: Arc::default() };
        Ok(Self { searcher, knowledge })
    }

    fn limits(&self) -> Limits {
        Limits::from(&self.searcher.engine.config.files)
    }
}

#[async_trait]
impl Feature for MemoryFeature {
    fn add_builtins(&self, agent: &AgentSetup<'_>, builtins: &mut Builtins) {
        if agent.config.builtins.contains(&Builtin::Memory) {
            let has_documents = self.knowledge.contains_key(agent.name);
            builtins.tools.extend(tools::all(&self.searcher, agent.name, has_documents));
        }
    }

    async fn warnings(&self) -> Vec<String> {
        let mut all = Vec::new();
        for (agent, folder) in &self.knowledge {
            let Reading { warnings, .. } = folder.read(self.limits()).await;
            all.extend(warnings.iter().map(|what| format!("agents.{agent}.knowledge_dir: {what}")));
        }
        all
    }

    async fn check_live(&self) -> Option<(&'static str, anyhow::Result<()>)> {
        let embedder = self.searcher.embedder.as_ref()?;
        Some(("the embedding model", embedder.check().await))
    }

    async fn prepare(&self) -> Result<(), Error> {
        let engine = &self.searcher.engine;
        for (agent, folder) in &self.knowledge {
            let Reading { passages, stopped, warnings } = folder.read(self.limits()).await;
            for warning in warnings {
                tracing::warn!("agents.{agent}.knowledge_dir: {warning}");
            }
            memory::knowledge::index(engine, agent, &passages, &stopped).await?;
        }
        memory::split_stale_words(engine).await
    }

    async fn add_context(&self, context: &mut RunContext) -> Result<(), Error> {
        let Input::Message { text } = &context.request.command.input else { return Ok(()) };
        let config = &self.searcher.engine.config;
        let scope = Scope {
            memories: memory::has_memory(config, context),
            documents: self.knowledge.contains_key(&context.agent),
            most: config.memory.recalled,
        };
        let Found { memories, documents } =
            self.searcher.search(Asker::of_run(context), text, scope).await?;
        let (background, documents) = (&mut context.background, json!(documents));
        background.add_section(MEMORIES_TITLE, shown_to_agent(&memories));
        background.trusted_urls.extend(urls_in_value(&documents));
        background.add_section(DOCUMENTS_TITLE, documents);
        Ok(())
    }

    fn citations(&self, context: &RunContext, steps: &[StepRecord], prose: &str) -> Vec<Citation> {
        citations::cited(context, steps, prose)
    }

    fn turn_index(&self) -> Option<Arc<dyn TurnIndex>> {
        self.searcher.embedder.is_some().then(|| Arc::new(self.searcher.clone()) as _)
    }

    fn background_tasks(&self, agents: &[Aside]) -> Vec<BackgroundTask> {
        let Searcher { engine, embedder, new_texts: wake } = self.searcher.clone();
        let has_memory = |aside: &&Aside| engine.config.gives(&aside.agent, Builtin::Memory);
        let writers = agents.iter().filter(has_memory).cloned().map(LessonWriter);
        let mut tasks = Vec::from_iter(writers.map(|writer| writer.run().boxed()));
        tasks.extend(embedder.map(|embedder| Indexer { engine, embedder, wake }.run().boxed()));
        tasks
    }
}
