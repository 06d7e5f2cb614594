//! All SQL. Postgres is the only truth.
//!
//! Every write to a dialog holds that dialog's advisory lock until it commits, and stores the
//! events that report it in the same transaction. Locks are taken in one order: idempotency key,
//! dialog, run, job, quota. Claim and sweeper start from the job, so they only *try* the dialog's.

mod accept;
mod approvals;
mod attempts;
mod catalogs;
mod context;
mod credentials;
mod dialogs;
mod error;
mod events;
mod fleet;
mod history;
mod idempotency;
mod inspect;
mod journal;
mod open_run;
mod outage;
mod paging;
mod personal_data;
mod queue;
mod quotas;
mod retention;
mod runs;
mod schema;
mod steps;
mod surfaces;
mod sweep;
mod threads;
mod urls;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, Executor, PgPool};

use crate::bus::Bus;
use crate::config::{Allow, Config, Limits};

pub use accept::{Request, Target};
pub use attempts::{Change, Completion, Lease, Write};
pub use context::{PastEntry, RunContext};
pub use credentials::{SecretHash, Token};
pub use dialogs::NewDialog;
pub use error::StoreError;
pub use events::{KeptEvents, RunSpan};
pub use fleet::{KnownWorker, QueueStatus, WorkerReport};
pub use idempotency::IdempotencyKey;
pub use inspect::{AttemptRecord, RunFilter, RunReport, RunSummary};
pub use paging::PageRequest;
pub use queue::{Claim, Claimant, Claimed, JobListener};
pub use retention::{Cutoffs, Pruned};
pub use threads::NamedDialog;

type Tx = sqlx::Transaction<'static, sqlx::Postgres>;
type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Clone)]
pub struct Store {
    pool: PgPool,
    bus: Bus,
    limits: Arc<Limits>,
    /// Who may use each agent.
    allowed: Arc<BTreeMap<String, Allow>>,
    catalogs: Arc<catalogs::Compiled>,
    backlog: Arc<quotas::Backlog>,
    outage: Arc<outage::Outage>,
}

impl Store {
    /// Connects when first used.
    pub fn new(database: PgConnectOptions, bus: Bus, config: &Config) -> Self {
        let allowed = config.agents.iter().map(|(name, agent)| (name.clone(), agent.allow.clone()));
        let outage = Arc::default();
        Self {
            pool: pool(database, config.database.connections.get(), Arc::clone(&outage)),
            outage,
            bus,
            limits: Arc::new(config.limits.clone()),
            allowed: Arc::new(allowed.collect()),
            catalogs: Arc::default(),
            backlog: Arc::default(),
        }
    }

    /// The same store over one connection of its own, for work that must not queue for the pool.
    #[must_use]
    pub fn dedicated(&self) -> Self {
        let database = (*self.pool.connect_options()).clone();
        Self { pool: pool(database, 1, self.outage.clone()), ..self.clone() }
    }

    pub fn bus(&self) -> &Bus {
        &self.bus
    }
}

fn pool(database: PgConnectOptions, connections: u32, outage: Arc<outage::Outage>) -> PgPool {
    PgPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(Duration::from_secs(3))
        .after_connect(|connection, _| {
            Box::pin(async move {
                // Frees the locks of a frozen process.
                connection.execute("SET idle_in_transaction_session_timeout = '5s'").await?;
                Ok(())
            })
        })
        // A connection in steady use is known to be alive; only an idle one is worth a ping.
        .test_before_acquire(false)
        .before_acquire(|connection, meta| {
            Box::pin(async move {
                if meta.idle_for > Duration::from_millis(250) {
                    connection.ping().await?;
                }
                Ok(true)
            })
        })
        .after_release(move |connection, _| {
            let outage = outage.clone();
            Box::pin(async move { outage.check_returned(connection).await.map(|()| true) })
        })
        .connect_lazy_with(database)
}

/// A value to bind as `$n::json`. sqlx's own `Json` travels as `jsonb`, which refuses NUL.
fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn optional_json(value: Option<&impl Serialize>) -> Result<Option<String>> {
    value.map(json).transpose()
}
