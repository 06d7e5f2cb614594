//! Stored work that depends on something which has been removed from the config.
//!
//! Configs differ between processes, in a rolling deploy or by design. So each process announces
//! what it has, and work is ended only when no live process has what it needs.

use std::collections::BTreeMap;
use std::fmt;

use super::core::Engine;
use super::feature::LeftoverKind;
use crate::config::AgentConfig;
use crate::domain::life::RunInput;
use crate::domain::{Effect, FailureCode, Result, RunError};
use crate::store::run_states::{self, Unfinished};
use crate::store::summaries::{SUMMARISER, summariser};
use crate::store::{announcements, outbox};

static SUMMARY_REQUESTS: LeftoverKind = LeftoverKind {
    kind: SUMMARISER,
    description: "summaries to be written by the agent",
    configured: |config| config.agents.keys().collect(),
    count: || outbox::count_by_name(SUMMARISER),
    delete: |agent| outbox::delete_batch(summariser(agent)),
};

/// A part of the config that stored work depends on.
#[derive(Clone)]
pub enum Dependency {
    Agent(String),
    Tool { agent: String, tool: String },
    OfFeature(&'static LeftoverKind, String),
}

/// The work that waits for one dependency which this process lacks.
pub struct Leftover {
    pub dependency: Dependency,
    count: i64,
    /// Whether another live process has the dependency.
    pub is_served: bool,
}

pub(super) fn agent_announcement(name: &str) -> String {
    format!("agent {name}")
}

impl Dependency {
    /// Other releases must come to the same words.
    pub(super) fn announcement(&self) -> String {
        match self {
            Self::Agent(name) => agent_announcement(name),
            Self::Tool { agent, tool } => format!("tool {agent} {tool}"),
            Self::OfFeature(kind, name) => kind.announcement(name),
        }
    }
}

impl fmt::Display for Leftover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.dependency {
            Dependency::Agent(name) => write!(f, "unfinished runs of the agent `{name}`"),
            Dependency::Tool { agent, tool } => {
                write!(f, "approvals for the tool `{tool}` of the agent `{agent}`")
            }
            Dependency::OfFeature(kind, name) => write!(f, "{} `{name}`", kind.description),
        }?;
        write!(f, ": {}", self.count)
    }
}

impl Engine {
    /// All that this process's config has.
    pub(super) fn announcements(&self) -> Vec<String> {
        let mut all = Vec::new();
        for (name, agent) in &self.config.agents {
            all.push(Dependency::Agent(name.clone()));
            let tools = self.tools_that_may_write(agent);
            all.extend(
                tools.map(|tool| Dependency::Tool { agent: name.clone(), tool: tool.clone() }),
            );
        }
        for kind in self.leftover_kinds() {
            let names = (kind.configured)(&self.config).into_iter();
            all.extend(names.map(|name| Dependency::OfFeature(kind, name.clone())));
        }
        all.iter().map(Dependency::announcement).collect()
    }

    /// Runs whose agent, or whose tool to be approved, this process lacks. Someone may be waiting for them.
    pub async fn leftover_runs(&self) -> Result<Vec<Leftover>> {
        let mut counted = BTreeMap::new();
        for (_, dependency) in self.runs_that_lack().await? {
            counted.entry(dependency.announcement()).or_insert((dependency, 0)).1 += 1;
        }
        self.with_servers(counted.into_values().collect()).await
    }

    /// What features have stored for something that this process lacks.
    pub async fn leftover_rows(&self) -> Result<Vec<Leftover>> {
        let mut counted = Vec::new();
        for kind in self.leftover_kinds() {
            let configured = (kind.configured)(&self.config);
            let stored: Vec<(String, i64)> = (kind.count)().all(&mut self.db()).await?;
            let lacking = stored.into_iter().filter(|(name, _)| !configured.contains(&name));
            counted.extend(lacking.map(|(name, count)| (Dependency::OfFeature(kind, name), count)));
        }
        self.with_servers(counted).await
    }

    /// Fails the runs that wait for it, or deletes what is stored for it.
    pub(super) async fn end_leftovers(&self, dependency: &Dependency) -> Result<()> {
        let message = match dependency {
            Dependency::Agent(name) => format!("The agent `{name}` is no longer available."),
            Dependency::Tool { tool, .. } => {
                format!("The tool `{tool}` is no longer available, and was not run.")
            }
            Dependency::OfFeature(kind, name) => {
                while (kind.delete)(name).count(&mut self.db()).await? > 0 {}
                return Ok(());
            }
        };
        let error =
            RunError { retryable: false, ..RunError::new(FailureCode::AgentFailed, message) };
        for (run, lacking) in self.runs_that_lack().await? {
            if lacking.announcement() == dependency.announcement() {
                self.sweep(run.id, run.dialog_id, RunInput::Abandon(error.clone())).await?;
            }
        }
        Ok(())
    }

    async fn runs_that_lack(&self) -> Result<Vec<(Unfinished, Dependency)>> {
        let agents = Vec::from_iter(self.config.agents.keys().map(String::as_str));
        let lacking = |run: &Unfinished| match (self.config.agents.get(&run.agent), &run.tool) {
            (None, _) => Some(Dependency::Agent(run.agent.clone())),
            (Some(agent), Some(tool))
                if self.tools_that_may_write(agent).all(|known| known != tool) =>
            {
                Some(Dependency::Tool { agent: run.agent.clone(), tool: tool.clone() })
            }
            _ => None,
        };
        let runs = run_states::unfinished_but_of(&mut self.db(), &agents).await?;
        Ok(runs.into_iter().filter_map(|run| lacking(&run).map(|lacking| (run, lacking))).collect())
    }

    async fn with_servers(&self, counted: Vec<(Dependency, i64)>) -> Result<Vec<Leftover>> {
        let mut leftovers = Vec::new();
        for (dependency, count) in counted {
            let is_served = announcements::has(&mut self.db(), &dependency.announcement()).await?;
            leftovers.push(Leftover { dependency, count, is_served });
        }
        Ok(leftovers)
    }

    fn tools_that_may_write<'a>(
        &'a self,
        agent: &'a AgentConfig,
    ) -> impl Iterator<Item = &'a String> {
        let may_write = |name: &&String| {
            self.config.tools.get(*name).is_none_or(|tool| tool.effect != Some(Effect::Read))
        };
        agent.tools.iter().filter(may_write)
    }

    fn leftover_kinds(&self) -> Vec<&'static LeftoverKind> {
        let of_features = self.0.features.iter().flat_map(|feature| feature.leftover_kinds());
        of_features.chain([&SUMMARY_REQUESTS]).collect()
    }
}
