//! Tools that read, write and export a dialog's files, and `run_python`, which works on them.

mod attached;
mod downloads;
mod export;
mod python;
mod query;
mod read_file;
mod read_sheet;
mod reader;
mod tools;
mod turns;

use std::sync::Arc;

use async_trait::async_trait;
use surfaced_shared::config::{Builtin, Config};
use surfaced_shared::domain::{Attachment, Error, RunContext, StepRecord};
use surfaced_shared::engine::Engine;

use super::feature::{AgentSetup, Builtins, Feature};
use crate::tools::Tool;
use python::Sandbox;
use reader::FileReader;

pub(super) struct FilesFeature {
    engine: Engine,
    reader: Arc<FileReader>,
    /// If an agent of this worker has `python`.
    sandbox: Option<Arc<Sandbox>>,
}

impl FilesFeature {
    pub fn new(config: &Config, engine: &Engine) -> Self {
        let has_python =
            config.served_agents().any(|(name, _)| config.gives(name, Builtin::Python));
        Self {
            engine: engine.clone(),
            reader: Arc::new(FileReader::new(engine)),
            sandbox: has_python.then(|| Arc::new(Sandbox::new(config))),
        }
    }
}

#[async_trait]
impl Feature for FilesFeature {
    fn add_builtins(&self, agent: &AgentSetup<'_>, builtins: &mut Builtins) {
        if agent.config.builtins.contains(&Builtin::Files) {
            builtins.tools.extend(tools::all(&self.engine));
            builtins.tools.push(Arc::new(read_file::ReadFile(self.reader.clone())));
            let for_sheets: [Arc<dyn Tool>; 2] = [
                Arc::new(read_sheet::ReadSheet(self.reader.clone())),
                Arc::new(export::ExportTable(self.reader.clone())),
            ];
            // A project's own tool of such a name takes its place.
            let is_free = |tool: &Arc<dyn Tool>| !agent.config.tools.contains(&tool.spec().name);
            builtins.tools.extend(for_sheets.into_iter().filter(is_free));
        }
        if let Some(sandbox) = &self.sandbox
            && agent.config.builtins.contains(&Builtin::Python)
        {
            builtins.tools.push(python::tool(&self.engine, sandbox));
        }
    }

    async fn add_context(&self, context: &mut RunContext) -> Result<(), Error> {
        if !context.request.command.attachments.is_empty() {
            Box::pin(attached::add_to_prompt(&self.reader, context)).await;
        }
        Ok(())
    }

    fn attachments(&self, steps: &[StepRecord]) -> Vec<Attachment> {
        downloads::made_by(steps)
    }

    async fn check(&self) -> anyhow::Result<()> {
        match &self.sandbox {
            Some(sandbox) => sandbox.check().await,
            None => Ok(()),
        }
    }
}
