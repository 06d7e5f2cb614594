//! A worker's main loop, and the tasks that run beside it.

use std::sync::Arc;
use std::time::Duration;

use apalis::prelude::{Data, Monitor, ParallelizeExt, WorkerBuilder, WorkerBuilderExt};
use surfaced_shared::store::{fleet, within};
use surfaced_shared::telemetry::{KeyValue, METRICS, agent_label};
use tokio::task::JoinSet;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::leases::Slot;
use crate::queue::Claims;
use crate::worker::Worker;
use crate::{refreshes, run, upkeep};

/// For the tokens of the summaries and lessons that a shutdown cuts off.
const TIME_TO_COUNT: Duration = Duration::from_secs(3);

impl Worker {
    /// Returns once shutdown has been asked for, and every run is finished or handed back.
    pub async fn run(self) -> anyhow::Result<()> {
        let worker = Arc::new(self);
        // A counter that first shows as 1 has, to Prometheus, never risen.
        for agent in &worker.claimant.agents {
            METRICS.lost_leases.add(0, &[agent_label(agent)]);
            METRICS.repairs.add(0, &[agent_label(agent)]);
            METRICS.runs.add(0, &[agent_label(agent), KeyValue::new("outcome", "outcome_unknown")]);
        }
        for (name, agent) in worker.config.served_agents() {
            let fallback = agent.fallback.iter().map(|fallback| fallback.model.clone());
            for model in fallback.chain([agent.priced_model().name]) {
                METRICS.cost.add(0.0, &[agent_label(name), KeyValue::new("model", model)]);
            }
        }
        // Each is a task of its own, so that no run can starve it, and each outlives the drain.
        let mut upkeep = JoinSet::new();
        upkeep.spawn(upkeep::listen(worker.clone()));
        upkeep.spawn(upkeep::renew_leases(worker.clone(), worker.engine.database.dedicated()?));
        upkeep.spawn(upkeep::report(worker.clone()));
        upkeep.spawn(upkeep::limit_drain(worker.clone()));
        upkeep.spawn(refreshes::serve(worker.clone()));
        let counting = TaskTracker::new();
        for task in worker.agents.background_tasks(&worker.engine, &worker.mcp, &counting) {
            upkeep.spawn(task);
        }

        let (engine, name) = (worker.engine.clone(), worker.claimant.name.clone());
        let monitor = Monitor::new().register(move |_| {
            WorkerBuilder::new("runs")
                .backend(Claims::new(worker.clone()))
                .data(worker.clone())
                .catch_panic()
                .parallelize(tokio::spawn)
                .build(async |held: Slot, worker: Data<Arc<Self>>| {
                    run::attempt(&worker, held).await;
                })
        });
        // On the runtime's own threads, where each answer from Postgres wakes no second one.
        AbortOnDropHandle::new(tokio::spawn(monitor.run())).await??;
        upkeep.shutdown().await;
        counting.close();
        if tokio::time::timeout(TIME_TO_COUNT, counting.wait()).await.is_err() {
            tracing::warn!(requests = counting.len(), "could not count tokens before stopping");
        }
        // If this fails, the worker is listed as silent for a while.
        let _ = within(Duration::from_secs(1), fleet::forget_worker(&mut engine.db(), &name)).await;
        Ok(())
    }
}
