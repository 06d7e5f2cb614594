//! What a worker does for its own runs besides running them. Each goes on for as long as the process.

use std::sync::Arc;

use surfaced_shared::bus::{Signal, Topic};
use surfaced_shared::store::fleet::{self, WorkerReport};
use surfaced_shared::store::{Database, jobs, within};
use tokio::time::sleep;

use crate::Worker;

const RENEWALS_PER_LEASE: u32 = 5;

/// Also how a cancel reaches an agent when Redis is away: a cancelled run has no job to renew.
pub(crate) async fn renew_leases(worker: Arc<Worker>, dedicated: Database) {
    let period = worker.config.worker.lease_seconds.duration();
    loop {
        sleep(period / RENEWALS_PER_LEASE).await;
        let leases = worker.leases.all();
        if leases.is_empty() {
            continue;
        }
        // The runs go on meanwhile. Their writes are fenced, whoever holds them afterwards.
        match within(period / 2, jobs::renew(&mut dedicated.db(), &leases)).await {
            Ok(lost) => worker.leases.lose(|lease| lost.contains(lease)),
            Err(error) => tracing::warn!(%error, "could not renew leases"),
        }
    }
}

/// Tells operators and autoscalers that this worker is there.
pub(crate) async fn report(worker: Arc<Worker>) {
    let period = worker.config.worker.lease_seconds.duration();
    let count = |count: usize| i64::try_from(count).unwrap_or(i64::MAX);
    loop {
        let report = WorkerReport {
            name: worker.claimant.name.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            agents: worker.claimant.agents.clone(),
            slots: count(worker.config.worker_slots()),
            runs: count(worker.leases.all().len()),
            is_draining: worker.draining.is_cancelled(),
        };
        if let Err(error) =
            within(period / 2, fleet::report_worker(&mut worker.engine.db(), &report, period)).await
        {
            tracing::debug!(%error, "could not report");
        }
        sleep(period / RENEWALS_PER_LEASE).await;
    }
}

/// Hears of new jobs for its own agents, and of cancels. `Notify` keeps a permit, so no wake-up is lost.
pub(crate) async fn listen(worker: Arc<Worker>) {
    let (subscriptions, listener) = worker.engine.bus.listener();
    let topics = worker.claimant.agents.iter().cloned().map(Topic::Jobs);
    let subscribed = topics.chain([Topic::Stops]).map(|topic| subscriptions.add(topic));
    let catch_up = async {
        futures::future::join_all(subscribed).await;
        worker.new_jobs.notify_one();
    };
    let hear = listener.run(|signal| match signal {
        Signal::JobQueued(_) => worker.new_jobs.notify_one(),
        Signal::Stop(run_id) => worker.leases.lose(|lease| lease.run_id == run_id),
        Signal::RefreshAsked(_) => worker.new_refreshes.notify_one(),
        Signal::Events(..)
        | Signal::Reached(..)
        | Signal::LogDeleted(_)
        | Signal::RefreshAnswered(..) => {}
    });
    tokio::join!(catch_up, hear);
}

pub(crate) async fn limit_drain(worker: Arc<Worker>) {
    worker.draining.cancelled().await;
    tracing::info!(runs = worker.leases.all().len(), "draining");
    sleep(worker.config.worker.drain_seconds.duration()).await;
    worker.leaving.cancel();
}
