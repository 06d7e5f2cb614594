//! The agents that this worker serves, each with its adapter, instructions and tools.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Context;
use futures::FutureExt;
use surfaced_catalog::Catalog;
use surfaced_shared::config::{Account, AgentConfig, Config, ConfigError, Notation, read_text};
use surfaced_shared::domain::{Error, Input, Request};
use surfaced_shared::engine::Engine;
use tokio::sync::Notify;
use tokio_util::task::TaskTracker;

use crate::agents::{self, Agent, Button, Direct, Reader};
use crate::aside::Aside;
use crate::builtins;
use crate::context::{self, Summariser, Window};
use crate::features::{self, BackgroundTask, Builtins, Feature};
use crate::mcp::McpEndpoint;
use crate::tools::{self, Additions, ApprovalOutline, Delegates, Registry, Tool, Toolset};
use crate::turn_index::TurnIndex;
use crate::views::Views;

/// What a Rust program adds to the config.
#[derive(Clone, Default)]
pub struct Extensions {
    /// By the name that an agent's `adapter` setting gives.
    pub adapters: BTreeMap<String, Arc<dyn Agent>>,
    pub tools: Vec<Arc<dyn Tool>>,
    /// Gives what is called in place of each of the project's tools.
    pub stand_in: Option<Arc<StandIn>>,
}

type StandIn = dyn Fn(Arc<dyn Tool>) -> Arc<dyn Tool> + Send + Sync;

pub struct ServedAgents {
    by_name: BTreeMap<String, ServedAgent>,
    pub(crate) features: Vec<Box<dyn Feature>>,
}

pub(crate) struct ServedAgent {
    pub agent: Arc<dyn Agent>,
    pub instructions: Option<String>,
    pub toolset: Arc<Toolset>,
    pub builtins: Builtins,
    pub notation: Notation,
    pub views: Views,
    pub actions: BTreeMap<String, Arc<Direct>>,
    /// By tool. All agents share them.
    pub approval_outlines: Arc<BTreeMap<String, ApprovalOutline>>,
    pub accounts: Arc<[Account]>,
    pub window: Arc<Window>,
    pub turn_index: Option<Arc<dyn TurnIndex>>,
    /// Tells this worker that it has asked for a summary.
    pub summary_requested: Arc<Notify>,
}

impl ServedAgent {
    pub fn agent_for(&self, request: &Request) -> Arc<dyn Agent> {
        match (&request.call, self.direct_for(&request.command.input)) {
            (Some(call), _) => Arc::new(Button(call.clone())),
            (None, Some(direct)) => direct.clone(),
            (None, None) => self.agent.clone(),
        }
    }

    /// Whether the server answers it with no model.
    pub fn is_direct(&self, request: &Request) -> bool {
        request.call.is_some() || self.direct_for(&request.command.input).is_some()
    }

    fn direct_for(&self, input: &Input) -> Option<&Arc<Direct>> {
        match input {
            Input::Action { action, .. } => self.actions.get(&action.name),
            Input::Message { .. } => None,
        }
    }
}

impl ServedAgents {
    /// Does not use the database yet.
    pub async fn new(
        config: &Config,
        extensions: &Extensions,
        engine: &Engine,
    ) -> Result<Self, ConfigError> {
        Self::assemble(config, extensions, engine).await.map_err(|error| config.blame(error))
    }

    async fn assemble(
        config: &Config,
        extensions: &Extensions,
        engine: &Engine,
    ) -> Result<Self, ConfigError> {
        let mut all_tools = tools::configured(config).await?;
        all_tools.extend(extensions.tools.iter().cloned());
        if let Some(stand_in) = &extensions.stand_in {
            all_tools = all_tools.into_iter().map(&**stand_in).collect();
        }
        let registry = Registry::new(all_tools, config)?;
        let approval_outlines = Arc::new(ApprovalOutline::all(config, &registry)?);
        let features = features::all(config, engine)?;
        let turn_index = features.iter().find_map(|feature| feature.turn_index());

        let assemble = |name: &str, agent: &AgentConfig| {
            let instructions =
                agent.instructions_file.as_ref().map(|file| read_text(&config.path(file)));
            let views = Views::load(config, Some(agent))?;
            let direct = agent.actions.iter().map(|(event, action)| {
                let key = format!("agents.{name}.actions.{event}");
                Ok((event.clone(), Arc::new(Direct::new(&key, action, agent, &views)?)))
            });
            let builtins = builtins::of_agent(config, name, agent, &features)?;
            let adapter = match extensions.adapters.get(&agent.adapter) {
                Some(adapter) => adapter.clone(),
                None => agents::built_in(config, name, agent)?,
            };
            if agent.context_tokens.is_some_and(|window| agent.max_output_tokens >= Some(window)) {
                return Err(ConfigError(format!(
                    "agents.{name}.max_output_tokens must be less than its context_tokens, which also holds the prompt"
                )));
            }
            let window = Arc::new(Window::new(adapter.reader(), agent, &config.limits));
            let additions = Additions {
                builtins: builtins.tools.clone(),
                context_tools: context::tools(engine, &window, name, turn_index.clone()),
                delegates: Delegates::of(config, agent),
                search_room: window.budget().search_room(),
                is_model: adapter.reader() == Reader::Model,
            };
            let toolset = registry.toolset(name, agent, additions)?;
            Ok(ServedAgent {
                actions: direct.collect::<Result<_, _>>()?,
                approval_outlines: approval_outlines.clone(),
                // What stands in for a tool needs nobody's account.
                accounts: if extensions.stand_in.is_some() {
                    Vec::new()
                } else {
                    config.accounts()
                }
                .into(),
                notation: agent.notation(),
                views,
                agent: adapter,
                window,
                turn_index: turn_index.clone(),
                summary_requested: Arc::default(),
                instructions: instructions.transpose().map_err(|error| {
                    ConfigError(format!("agents.{name}.instructions_file: {error}"))
                })?,
                toolset: Arc::new(toolset),
                builtins,
            })
        };
        let by_name =
            config.served_agents().map(|(name, agent)| Ok((name.clone(), assemble(name, agent)?)));
        let by_name: BTreeMap<_, _> = by_name.collect::<Result<_, _>>()?;
        Ok(Self { features, by_name })
    }

    /// Asks each agent whether it can work.
    pub async fn check(&self) -> anyhow::Result<()> {
        for (name, served) in &self.by_name {
            served.agent.check().await.with_context(|| format!("agent `{name}` cannot work"))?;
        }
        for feature in &self.features {
            feature.check().await?;
        }
        Ok(())
    }

    /// What is amiss but keeps no worker from starting, such as a document that cannot be read.
    pub async fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for feature in &self.features {
            warnings.extend(feature.warnings().await);
        }
        warnings
    }

    /// Stores what features need before the first run, such as each agent's `knowledge_dir`.
    pub async fn prepare(&self) -> Result<(), Error> {
        for feature in &self.features {
            feature.prepare().await?;
        }
        Ok(())
    }

    pub(crate) fn background_tasks(
        &self,
        engine: &Engine,
        mcp: &McpEndpoint,
        counting: &TaskTracker,
    ) -> Vec<BackgroundTask> {
        let (mut tasks, mut asides) = (Vec::new(), Vec::new());
        for (name, served) in &self.by_name {
            let (agent, adapter) = (name.clone(), served.agent.clone());
            let (mcp, counting) = (mcp.clone(), counting.clone());
            let aside = Aside { engine: engine.clone(), agent, adapter, mcp, counting };
            if served.agent.reader() == Reader::Model {
                let (window, requested) = (served.window.clone(), served.summary_requested.clone());
                tasks.push(Summariser { aside: aside.clone(), window, requested }.run().boxed());
            }
            asides.push(aside);
        }
        tasks.extend(self.features.iter().flat_map(|feature| feature.background_tasks(&asides)));
        tasks
    }

    /// Whether that agent has views or components to check.
    pub fn has_views(&self, agent: &str) -> bool {
        self.get(agent).is_some_and(|served| !served.views.is_empty())
    }

    /// Refuses a view or a component of that agent which none of its catalogs can draw.
    pub fn check_views(&self, agent: &str, catalogs: &[Arc<Catalog>]) -> Result<(), ConfigError> {
        self.get(agent).map_or(Ok(()), |served| served.views.check(catalogs))
    }

    /// Every tool that any of them can call.
    pub fn tool_names(&self) -> BTreeSet<&str> {
        let toolsets = self.by_name.values().map(|served| &served.toolset);
        let names = toolsets.flat_map(|toolset| {
            toolset.tools.keys().chain(toolset.offers.iter().map(|offer| &offer.name))
        });
        names.map(String::as_str).collect()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.by_name.keys().cloned().collect()
    }

    /// The names of those whose surfaces can have sources.
    pub(crate) fn with_tools(&self) -> Vec<String> {
        let with_tools = self.by_name.iter().filter(|(_, served)| served.toolset.has_tools());
        with_tools.map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&ServedAgent> {
        self.by_name.get(name)
    }
}
