use std::sync::Arc;

use apalis::prelude::{Data, Monitor, ParallelizeExt, WorkerBuilder, WorkerBuilderExt};
use surfaced_shared::config::Config;
use surfaced_shared::store::Store;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::leases::{Held, Leases};
use crate::mcp::McpEndpoint;
use crate::queue::{self, Claims};
use crate::{Roster, run, upkeep};

/// Claims runs and sees them through.
pub struct Worker {
    pub(crate) config: Arc<Config>,
    pub(crate) store: Store,
    pub(crate) roster: Roster,
    pub(crate) mcp: McpEndpoint,
    pub(crate) leases: Arc<Leases>,
    pub(crate) new_jobs: Notify,
    /// Fires when the worker should claim no more.
    pub(crate) draining: CancellationToken,
    /// Fires when the drain is over, and what still runs must be handed back.
    pub(crate) leaving: CancellationToken,
}

impl Worker {
    pub fn new(
        config: Arc<Config>,
        store: Store,
        roster: Roster,
        mcp: McpEndpoint,
        shutdown: CancellationToken,
    ) -> Self {
        Self {
            leases: Arc::new(Leases::new(config.worker.concurrency.get())),
            config,
            store,
            roster,
            mcp,
            new_jobs: Notify::new(),
            draining: shutdown,
            leaving: CancellationToken::new(),
        }
    }

    /// Returns once shutdown has been asked for, and every run is finished or handed back.
    pub async fn run(self) -> anyhow::Result<()> {
        let worker = Arc::new(self);
        // Each is a task of its own, so that no run can starve it, and each outlives the drain.
        let mut upkeep = JoinSet::new();
        upkeep.spawn(queue::listen(worker.clone()));
        upkeep.spawn(upkeep::renew_leases(worker.clone()));
        upkeep.spawn(upkeep::obey_stops(worker.clone()));
        upkeep.spawn(upkeep::sweep(worker.clone()));
        upkeep.spawn(upkeep::prune(worker.clone()));
        upkeep.spawn(upkeep::limit_drain(worker.clone()));

        Monitor::new()
            .register(move |_| {
                WorkerBuilder::new("runs")
                    .backend(Claims::new(worker.clone()))
                    .data(worker.clone())
                    .catch_panic()
                    .parallelize(tokio::spawn)
                    .build(async |held: Held, worker: Data<Arc<Self>>| {
                        run::attempt(&worker, held).await;
                    })
            })
            .run()
            .await?;
        Ok(())
    }
}
