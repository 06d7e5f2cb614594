//! The agents that clients may choose, and the catalogs that each can draw with.

use std::collections::BTreeMap;
use std::sync::Arc;

use surfaced_catalog::Catalog;
use surfaced_shared::store::{NewDialog, StoreError};

use crate::app::Shared;
use crate::problem::{Code, Problem};

/// Catalogs by their names in the config.
pub type Offers = BTreeMap<String, CatalogOffer>;

#[derive(Clone)]
pub enum CatalogOffer {
    Fixed(Arc<Catalog>),
    /// The stored copy from this source, read at each use so that a refresh reaches every replica.
    Copied(String),
}

impl Shared {
    /// The agent's catalogs, the preferred one first.
    pub async fn catalogs_of(&self, agent: &str) -> Result<Vec<Arc<Catalog>>, StoreError> {
        let names = self.config.agents.get(agent).into_iter().flat_map(|agent| &agent.catalogs);
        let mut catalogs = Vec::new();
        for offer in names.filter_map(|name| self.offers.get(name)) {
            match offer {
                CatalogOffer::Fixed(catalog) => catalogs.push(catalog.clone()),
                CatalogOffer::Copied(source) => {
                    catalogs.extend(self.store.catalog_copy(source).await?)
                }
            }
        }
        Ok(catalogs)
    }

    /// Picks the agent, and the first of its catalogs that the client can render.
    pub async fn negotiate(
        &self,
        agent: Option<String>,
        supported: Option<&[String]>,
    ) -> Result<NewDialog, Problem> {
        let agents = &self.config.agents;
        let agent = agent.as_deref().or(self.config.default_agent()).unwrap_or_default();
        if !agents.contains_key(agent) {
            let known: Vec<_> = agents.keys().collect();
            return Err(Problem::invalid(format!("agent {agent:?} is not one of {known:?}.")));
        }
        let catalogs = self.catalogs_of(agent).await?;
        let is_supported =
            |id: &str| supported.is_none_or(|ids| ids.iter().any(|known| known == id));
        let Some(catalog) = catalogs.iter().find(|catalog| is_supported(catalog.id())) else {
            let offered: Vec<_> = catalogs.iter().map(|catalog| catalog.id()).collect();
            let detail =
                format!("supported_catalog_ids must hold one of this agent's: {offered:?}.");
            return Err(Problem::new(Code::NoCommonCatalog, detail));
        };
        Ok(NewDialog { agent: agent.into(), title: None, catalog: catalog.clone() })
    }
}
