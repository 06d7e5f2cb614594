use std::ops::Deref;
use std::sync::Arc;

use sqlx::postgres::PgConnectOptions;

use super::backlog::Backlog;
use super::catalogs::Catalogs;
use super::feature::{Feature, RunChange};
use super::group_commit::GroupCommit;
use super::storage::Storage;
use super::transaction::Transaction;
use crate::bus::Bus;
use crate::config::Config;
use crate::domain::{Attachment, DialogId, Owner, Result};
use crate::store::Database;
use crate::store::credentials::{self, SecretHash};

/// Carries out all that changes a dialog or a run. Clones are the same engine.
#[derive(Clone)]
pub struct Engine(pub(super) Arc<Parts>);

pub(super) struct Parts {
    storage: Storage,
    catalogs: Catalogs,
    pub features: Vec<Box<dyn Feature>>,
    pub group_commit: GroupCommit,
    pub backlog: Backlog,
}

impl Engine {
    /// Connects when first used.
    pub fn new(
        database: PgConnectOptions,
        bus: Bus,
        config: Arc<Config>,
        features: Vec<Box<dyn Feature>>,
    ) -> Result<Self> {
        let database = Database::new(database, config.database.connections.get() as usize)?;
        Ok(Self::on(Storage { database, bus, config }, features))
    }

    /// An engine with another config, on the same connections and bus.
    pub fn reconfigured(&self, config: Arc<Config>, features: Vec<Box<dyn Feature>>) -> Self {
        Self::on(Storage { config, ..Storage::clone(self) }, features)
    }

    fn on(storage: Storage, features: Vec<Box<dyn Feature>>) -> Self {
        Self(Arc::new(Parts {
            group_commit: GroupCommit::start(storage.database.clone(), storage.bus.clone()),
            storage,
            catalogs: Catalogs::default(),
            features,
            backlog: Backlog::default(),
        }))
    }

    pub fn catalogs(&self) -> &Catalogs {
        &self.0.catalogs
    }

    /// Those of the credentials that are still good, whoever has issued them.
    pub async fn live_credentials(&self, hashes: &[SecretHash]) -> Result<Vec<SecretHash>> {
        let mut live = credentials::live(&mut self.db(), hashes).await?;
        for feature in &self.0.features {
            live.extend(feature.live_credentials(&mut self.db(), hashes).await?);
        }
        Ok(live)
    }

    /// See [`Feature::attachments`].
    pub async fn attachments(
        &self,
        owner: &Owner,
        dialog_id: DialogId,
        names: Option<&[String]>,
    ) -> Result<Vec<Attachment>> {
        let mut found = Vec::new();
        for feature in &self.0.features {
            found.extend(feature.attachments(self, owner, dialog_id, names).await?);
        }
        Ok(found)
    }

    pub(super) fn is_watched(&self, change: &RunChange<'_>) -> bool {
        self.0.features.iter().any(|feature| feature.watches(&self.config, change))
    }

    pub(super) async fn tell_features(
        &self,
        tx: &mut Transaction,
        change: &RunChange<'_>,
    ) -> Result<()> {
        for feature in &self.0.features {
            if feature.watches(&self.config, change) {
                feature.run_changed(&self.config, tx, change).await?;
            }
        }
        Ok(())
    }
}

impl Deref for Engine {
    type Target = Storage;

    fn deref(&self) -> &Storage {
        &self.0.storage
    }
}
