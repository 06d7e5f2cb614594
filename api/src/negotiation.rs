//! The agents that clients may choose, and the catalogs that each can draw with.

use std::sync::Arc;

use surfaced_catalog::{Catalog, Dialect, RICH_CATALOG_ID};
use surfaced_shared::config::AgentConfig;
use surfaced_shared::domain::{Error, IdempotencyKey, Identity, NewDialog};
use uuid::Uuid;

use crate::app::{AppState, ConfiguredCatalog};
use crate::problem::{Code, Problem};

impl AppState {
    /// The agents whose `allow` rule admits the caller.
    pub fn agents_for(&self, who: &Identity) -> impl Iterator<Item = (&String, &AgentConfig)> {
        self.config.open_agents().filter(|(_, agent)| agent.allow.admits(who))
    }

    /// The agent's catalogs, the preferred one first.
    pub async fn catalogs_of(&self, agent: &str) -> Result<Vec<Arc<Catalog>>, Error> {
        Ok(self.named_catalogs_of(agent).await?.into_iter().map(|(_, catalog)| catalog).collect())
    }

    /// The same, each with its name in the config.
    pub async fn named_catalogs_of(
        &self,
        agent: &str,
    ) -> Result<Vec<(&String, Arc<Catalog>)>, Error> {
        let names = self.config.agents.get(agent).into_iter().flat_map(AgentConfig::catalog_names);
        let mut catalogs = Vec::new();
        for (name, configured) in names.filter_map(|name| self.catalogs.get_key_value(name)) {
            let catalog = match configured {
                ConfiguredCatalog::Fixed(catalog) => Some(catalog.clone()),
                ConfiguredCatalog::Copied(source) => {
                    self.engine.catalogs().copy_from(&mut self.engine.db(), source).await?
                }
            };
            catalogs.extend(catalog.map(|catalog| (name, catalog)));
        }
        Ok(catalogs)
    }

    /// What a request that cannot be negotiated now has made before, when it could be.
    pub async fn made_before<Id: From<Uuid>>(
        &self,
        who: &Identity,
        key: Option<&IdempotencyKey>,
        refusal: Problem,
    ) -> Result<Id, Problem> {
        let Some(key) = key else { return Err(refusal) };
        self.engine.made_before(&who.owner, key).await?.ok_or(refusal)
    }

    /// Picks the agent, and the first of its catalogs that the client can render.
    pub async fn negotiate(
        &self,
        who: &Identity,
        agent: Option<String>,
        dialect: &Dialect,
    ) -> Result<NewDialog, Problem> {
        let agent = agent.as_deref().or(self.config.default_agent()).unwrap_or_default();
        // An agent that is closed to the caller looks like one that does not exist.
        if !self.agents_for(who).any(|(name, _)| name == agent) {
            let known: Vec<_> = self.agents_for(who).map(|(name, _)| name).collect();
            return Err(Problem::invalid(format!("agent {agent:?} is not one of {known:?}.")));
        }
        let mut catalogs = self.catalogs_of(agent).await?;
        if dialect.lists_catalogs() && self.config.agents[agent].catalogs.is_empty() {
            catalogs.sort_by_key(|catalog| catalog.id() != RICH_CATALOG_ID);
        }
        let Some(catalog) = catalogs.iter().find(|catalog| dialect.draws(catalog.id())) else {
            let offered: Vec<_> = catalogs.iter().map(|catalog| catalog.id()).collect();
            let detail =
                format!("supported_catalog_ids must hold one of this agent's: {offered:?}.");
            return Err(Problem::new(Code::NoCommonCatalog, detail));
        };
        Ok(NewDialog {
            agent: agent.into(),
            title: None,
            catalog: catalog.clone(),
            catalog_alias: None,
        })
    }
}
