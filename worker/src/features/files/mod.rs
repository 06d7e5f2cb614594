//! Tools that read and write a dialog's files, and `run_python`, which works on them.

mod downloads;
mod python;
mod tools;

use std::sync::Arc;

use async_trait::async_trait;
use surfaced_shared::config::{Builtin, Config};
use surfaced_shared::domain::{Attachment, StepRecord};
use surfaced_shared::engine::Engine;

use super::feature::{AgentSetup, Builtins, Feature};
use python::Sandbox;

pub(super) struct FilesFeature {
    engine: Engine,
    /// If an agent of this worker has `python`.
    sandbox: Option<Arc<Sandbox>>,
}

impl FilesFeature {
    pub fn new(config: &Config, engine: &Engine) -> Self {
        let has_python =
            config.served_agents().any(|(name, _)| config.gives(name, Builtin::Python));
        Self { engine: engine.clone(), sandbox: has_python.then(|| Arc::new(Sandbox::new(config))) }
    }
}

#[async_trait]
impl Feature for FilesFeature {
    fn add_builtins(&self, agent: &AgentSetup<'_>, builtins: &mut Builtins) {
        if agent.config.builtins.contains(&Builtin::Files) {
            builtins.tools.extend(tools::all(&self.engine));
        }
        if let Some(sandbox) = &self.sandbox
            && agent.config.builtins.contains(&Builtin::Python)
        {
            builtins.tools.push(python::tool(&self.engine, sandbox));
        }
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
