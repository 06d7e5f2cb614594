//! The agents that this worker serves, each with its adapter, instructions and tools.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use surfaced_catalog::Catalog;
use surfaced_shared::Input;
use surfaced_shared::config::{AgentConfig, Config, ConfigError, read_text};

use crate::agents::{self, Agent, Direct};
use crate::tools::{self, Kit, Registry, Tool};
use crate::views::Views;

/// What a Rust program adds to the config.
#[derive(Clone, Default)]
pub struct Extensions {
    /// By the name that an agent's `adapter` setting gives.
    pub adapters: BTreeMap<String, Arc<dyn Agent>>,
    pub tools: Vec<Arc<dyn Tool>>,
}

pub struct Roster(BTreeMap<String, Profile>);

pub(crate) struct Profile {
    pub agent: Arc<dyn Agent>,
    pub instructions: Option<String>,
    pub kit: Arc<Kit>,
    pub views: Views,
    pub actions: BTreeMap<String, Direct>,
}

impl Profile {
    pub fn agent_for(&self, input: &Input) -> &dyn Agent {
        match input {
            Input::Action { action, .. } if let Some(direct) = self.actions.get(&action.name) => {
                direct
            }
            _ => &*self.agent,
        }
    }
}

impl Roster {
    pub async fn new(config: &Config, extensions: &Extensions) -> Result<Self, ConfigError> {
        Self::assemble(config, extensions).await.map_err(|error| config.blame(error))
    }

    async fn assemble(config: &Config, extensions: &Extensions) -> Result<Self, ConfigError> {
        let mut all_tools = tools::configured(config).await?;
        all_tools.extend(extensions.tools.iter().cloned());
        let registry = Registry::new(all_tools, &config.writes)?;

        let profile = |name: &str, agent: &AgentConfig| {
            let instructions =
                agent.instructions_file.as_ref().map(|file| read_text(&config.path(file)));
            let views = Views::load(config, agent)?;
            let direct = agent.actions.iter().map(|(event, action)| {
                let key = format!("agents.{name}.actions.{event}");
                Ok((event.clone(), Direct::new(&key, action, agent, &views)?))
            });
            Ok(Profile {
                actions: direct.collect::<Result<_, _>>()?,
                views,
                agent: match extensions.adapters.get(&agent.adapter) {
                    Some(adapter) => adapter.clone(),
                    None => agents::built_in(config, name, agent)?,
                },
                instructions: instructions.transpose().map_err(|error| {
                    ConfigError(format!("agents.{name}.instructions_file: {error}"))
                })?,
                kit: Arc::new(registry.kit(name, agent)?),
            })
        };
        let profiles =
            config.served_agents().map(|(name, agent)| Ok((name.clone(), profile(name, agent)?)));
        profiles.collect::<Result<_, _>>().map(Self)
    }

    /// Asks each agent whether it can work.
    pub async fn check(&self) -> anyhow::Result<()> {
        for (name, profile) in &self.0 {
            profile.agent.check().await.with_context(|| format!("agent `{name}` cannot work"))?;
        }
        Ok(())
    }

    /// Refuses a view of that agent which none of its catalogs can draw.
    pub fn check_views(&self, agent: &str, catalogs: &[Arc<Catalog>]) -> Result<(), ConfigError> {
        self.get(agent).map_or(Ok(()), |profile| profile.views.check(catalogs))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Profile> {
        self.0.get(name)
    }
}
