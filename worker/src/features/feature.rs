//! The one way in which a feature takes part in a worker.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use surfaced_shared::config::AgentConfig;
use surfaced_shared::domain::{Attachment, Citation, Error, RunContext, StepRecord};
use surfaced_shared::skills::Skills;

use crate::aside::Aside;
use crate::tools::Tool;
use crate::turn_index::TurnIndex;

/// Each method's default is to do nothing.
#[async_trait]
pub(crate) trait Feature: Send + Sync {
    /// Gives an agent what its `builtins` ask of this feature.
    fn add_builtins(&self, _agent: &AgentSetup<'_>, _builtins: &mut Builtins) {}

    /// Asked at start-up, and by `surfaced check`. It must not use the database.
    async fn check(&self) -> anyhow::Result<()> {
        Ok(())
    }

    /// For `surfaced check`: what is amiss, but keeps no worker from starting. No database either.
    async fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// For `surfaced check --live`: tries any model of its own, and names what it has tried.
    async fn check_live(&self) -> Option<(&'static str, anyhow::Result<()>)> {
        None
    }

    /// Stores what must be there before the first run.
    async fn prepare(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Adds to the `background` of a run what only a worker can work out.
    async fn add_context(&self, _context: &mut RunContext) -> Result<(), Error> {
        Ok(())
    }

    /// What comes with the answer of a run that has made these calls.
    fn attachments(&self, _steps: &[StepRecord]) -> Vec<Attachment> {
        Vec::new()
    }

    /// What an answer with this prose cites, of the sources that this feature gave its run.
    fn citations(&self, _: &RunContext, _steps: &[StepRecord], _prose: &str) -> Vec<Citation> {
        Vec::new()
    }

    /// Lets the search of a dialog's history find turns by meaning too.
    fn turn_index(&self) -> Option<Arc<dyn TurnIndex>> {
        None
    }

    /// Each runs for as long as the worker does, and takes none of its slots.
    fn background_tasks(&self, _agents: &[Aside]) -> Vec<BackgroundTask> {
        Vec::new()
    }
}

pub(crate) type BackgroundTask = BoxFuture<'static, ()>;

pub(crate) struct AgentSetup<'a> {
    pub name: &'a str,
    pub config: &'a AgentConfig,
    pub skills: &'a Arc<Skills>,
}

/// One agent's built-in tools. They change only what their owner keeps here, and are fenced like
/// a run's other writes, so they need no approval.
#[derive(Default)]
pub(crate) struct Builtins {
    pub tools: Vec<Arc<dyn Tool>>,
    /// For the stable part of the prompt.
    pub guidance: Vec<String>,
}
