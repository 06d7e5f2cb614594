//! What handlers share.

use std::collections::BTreeMap;
use std::sync::Arc;

use surfaced_catalog::Catalog;
use surfaced_shared::config::Config;
use surfaced_shared::engine::Engine;
use tokio_util::sync::CancellationToken;

use crate::auth::Authenticator;
use crate::connections::Accounts;
use crate::hub::Hub;
use crate::live::{RefreshQuota, Watchers};
use crate::stream_permits::StreamPermits;

pub(crate) type App = Arc<AppState>;

pub(crate) struct AppState {
    pub config: Arc<Config>,
    pub engine: Engine,
    pub catalogs: ConfiguredCatalogs,
    pub shutdown: CancellationToken,
    pub auth: Arc<Authenticator>,
    pub accounts: Accounts,
    pub hub: Arc<Hub>,
    pub stream_permits: Arc<StreamPermits>,
    pub watchers: Arc<Watchers>,
    pub refresh_quota: RefreshQuota,
}

/// Catalogs by their names in the config.
pub type ConfiguredCatalogs = BTreeMap<String, ConfiguredCatalog>;

#[derive(Clone)]
pub enum ConfiguredCatalog {
    Fixed(Arc<Catalog>),
    /// The stored copy from this source, read at each use so that a refresh reaches every replica.
    Copied(String),
}
