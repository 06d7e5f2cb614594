//! From `[catalogs.NAME]` to compiled catalogs, and their stored copies.

mod source;

use std::sync::Arc;

use anyhow::{Context, Result};
use surfaced_api::{ConfiguredCatalog, ConfiguredCatalogs};
use surfaced_catalog::Catalog;
use surfaced_shared::config::{BASIC, Config, RICH};
use surfaced_shared::engine::Engine;
use surfaced_worker::ServedAgents;

pub(crate) use source::Source;

/// Every catalog that is configured, by name, and the built-in ones that an agent uses.
pub(crate) fn sources(config: &Config) -> Result<Vec<(String, Source)>> {
    let is_used = |name: &&str| {
        let mut used = config.agents.values().flat_map(|agent| agent.catalog_names());
        used.any(|used| used == *name) && !config.catalogs.contains_key(*name)
    };
    let built_in = [BASIC, RICH].into_iter().filter(is_used);
    let names = config.catalogs.keys().map(String::as_str).chain(built_in);
    names.map(|name| Ok((name.to_owned(), Source::named(config, name)?))).collect()
}

/// Loads and stores each catalog. A remote source that fails is excused by a stored copy.
pub(crate) async fn load_configured(
    config: &Config,
    engine: &Engine,
) -> Result<ConfiguredCatalogs> {
    let mut configured = ConfiguredCatalogs::new();
    for (name, source) in sources(config)? {
        let catalog = match (refresh(&source, engine).await, source.copy_key()) {
            (Ok(catalog), None) => ConfiguredCatalog::Fixed(catalog),
            (Ok(_), Some(key)) => ConfiguredCatalog::Copied(key),
            (Err(error), Some(key))
                if engine.catalogs().copy_from(&mut engine.db(), &key).await?.is_some() =>
            {
                tracing::warn!("catalog `{name}`: using the stored copy: {error:#}");
                ConfiguredCatalog::Copied(key)
            }
            (Err(error), _) => return Err(error).context(format!("catalog `{name}`")),
        };
        configured.insert(name, catalog);
    }
    Ok(configured)
}

/// Refuses a view or a component that none of its agent's catalogs can draw.
pub(crate) async fn check_views(
    config: &Config,
    agents: &ServedAgents,
    engine: Option<&Engine>,
) -> Result<()> {
    for (name, agent) in config.agents.iter().filter(|(name, _)| agents.has_views(name)) {
        let mut catalogs = Vec::new();
        for catalog in agent.catalog_names() {
            let source = Source::named(config, catalog)?;
            let copy = match engine.zip(source.copy_key()) {
                Some((engine, key)) => engine.catalogs().copy_from(&mut engine.db(), &key).await?,
                None => None,
            };
            catalogs.push(if let Some(copy) = copy { copy } else { source.load().await? });
        }
        agents.check_views(name, &catalogs).with_context(|| format!("agents.{name}"))?;
    }
    Ok(())
}

/// Reads the source again. From a remote one, new dialogs on every replica get what it now holds.
pub(crate) async fn refresh(source: &Source, engine: &Engine) -> Result<Arc<Catalog>> {
    let catalog = source.load().await?;
    if let Some(warning) = growth(&catalog, engine).await? {
        tracing::warn!("{warning}");
    }
    engine.catalogs().save(&mut engine.db(), &catalog, source.copy_key().as_deref()).await?;
    Ok(catalog)
}

/// Says so if the catalog has components that apps built for its id have never heard of.
pub(crate) async fn growth(catalog: &Catalog, engine: &Engine) -> Result<Option<String>> {
    let Some(first) = engine.catalogs().first(&mut engine.db(), catalog.id()).await? else {
        return Ok(None);
    };
    let is_new = |name: &&str| first.component_names().all(|known| known != *name);
    let gained: Vec<&str> = catalog.component_names().filter(is_new).collect();
    Ok((!gained.is_empty()).then(|| {
        format!(
            "the catalog {} has gained {} since it was first stored. Apps built for that id cannot \
             draw them: give the catalog a new catalogId, and keep offering the old one",
            catalog.id(),
            gained.join(", ")
        )
    }))
}
