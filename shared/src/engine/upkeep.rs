//! What every process does in the background. Each task is a loop of its own, so each fails alone.

use std::collections::HashMap;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::core::Engine;
use super::leftovers::Leftover;
use crate::domain::{ProcessId, Result};
use crate::store::{
    announcements, credentials, fleet, keys, records, retention, sign_ins, usage, within,
};

const SWEEP_EVERY: Duration = Duration::from_secs(1);
/// Seldom, since an expired one is never read.
const DELETE_SIGN_INS_EVERY: Duration = Duration::from_secs(60);
/// Readers add what is not summed yet, so this only bounds their work.
const SUM_USAGE_EVERY: Duration = Duration::from_secs(2);
const DELETE_OLD_RECORDS_EVERY: Duration = Duration::from_secs(10);
const START_DUE_COMMANDS_EVERY: Duration = Duration::from_millis(200);
const ANNOUNCE_EVERY: Duration = Duration::from_secs(2);
const ANNOUNCED_FOR: Duration = Duration::from_secs(10);
const ASK_TO_PRUNE_EVERY: Duration = Duration::from_secs(60);
/// How long a run waits for a process that has its agent or tool. A restart takes less.
const LONGEST_GRACE_FOR_RUNS: Duration = Duration::from_secs(60);
const LOOKS_PER_GRACE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessRole {
    /// It sweeps too, since no worker may be left.
    Api,
    Worker,
}

/// Runs until it is stopped or dropped.
pub struct Upkeep {
    engine: Engine,
    process: ProcessId,
    tasks: JoinSet<()>,
}

impl Upkeep {
    pub async fn start(engine: &Engine, role: ProcessRole) -> Result<Self> {
        let (process, config) = (ProcessId::generate(), &engine.config);
        announce(engine.clone(), process).await?;
        let mut upkeep = Self { engine: engine.clone(), process, tasks: JoinSet::new() };
        upkeep.every(ANNOUNCE_EVERY, "announcing the config", move |engine| {
            announce(engine, process)
        });
        upkeep
            .every(SWEEP_EVERY, "expiring runs", async |engine| engine.expire_waiting_runs().await);
        upkeep.every(SWEEP_EVERY, "deleting old keys", async |engine| {
            keys::delete_old(&mut engine.db()).await
        });
        upkeep.every(SWEEP_EVERY, "deleting old sessions", async |engine| {
            credentials::delete_old_sessions(&mut engine.db()).await
        });
        upkeep.every(DELETE_SIGN_INS_EVERY, "deleting old sign-ins", async |engine| {
            sign_ins::delete_old(&mut engine.db()).await
        });
        upkeep.tasks.spawn(recover_lost_runs(engine.clone(), role));

        let grace = config.limits.leftover_seconds.duration();
        let runs = async |engine: Engine| engine.leftover_runs().await;
        upkeep.tasks.spawn(end_leftovers(engine.clone(), grace.min(LONGEST_GRACE_FOR_RUNS), runs));
        let rows = async |engine: Engine| engine.leftover_rows().await;
        upkeep.tasks.spawn(end_leftovers(engine.clone(), grace, rows));

        if role == ProcessRole::Worker {
            upkeep.every(START_DUE_COMMANDS_EVERY, "starting waiting commands", async |engine| {
                let agents =
                    Vec::from_iter(engine.config.served_agents().map(|(name, _)| name.clone()));
                engine.start_due_commands(&agents).await
            });
            upkeep.every(SUM_USAGE_EVERY, "summing usage", async |engine| {
                usage::sum_new(&mut engine.db()).await
            });
            upkeep.every(DELETE_OLD_RECORDS_EVERY, "forgetting counted requests", async |engine| {
                usage::forget_old_requests(&mut engine.db()).await
            });
            upkeep.every(DELETE_OLD_RECORDS_EVERY, "deleting old prompts", async |engine| {
                records::delete_old_prompts(&mut engine.db(), engine.config.prompts.days.get())
                    .await
            });
            let policy = &config.retention;
            if let Some(period) = policy.every_seconds.filter(|_| !policy.keeps_everything()) {
                let period = period.duration();
                upkeep.every(period.min(ASK_TO_PRUNE_EVERY), "pruning", move |engine| {
                    prune(engine, period)
                });
            }
        }
        Ok(upkeep)
    }

    /// If this fails, the process counts as live for a few seconds more.
    pub async fn stop(mut self) {
        self.tasks.shutdown().await;
        let _ =
            within(SWEEP_EVERY, announcements::withdraw(&mut self.engine.db(), self.process)).await;
    }

    fn every<F>(
        &mut self,
        period: Duration,
        what: &'static str,
        task: impl Fn(Engine) -> F + Send + 'static,
    ) where
        F: Future<Output = Result<()>> + Send,
    {
        let engine = self.engine.clone();
        self.tasks.spawn(async move {
            loop {
                sleep(period).await;
                report(what, task(engine.clone()).await);
            }
        });
    }
}

/// An outage is not logged here, since every task would repeat it.
fn report<T>(what: &str, outcome: Result<T>) -> Option<T> {
    if let Err(error) = &outcome
        && !error.is_unavailable()
    {
        tracing::error!(%error, "{what} failed");
    }
    outcome.ok()
}

async fn announce(engine: Engine, process: ProcessId) -> Result<()> {
    let (mut db, all) = (engine.db(), engine.announcements());
    within(ANNOUNCED_FOR / 2, announcements::renew(&mut db, process, &all, ANNOUNCED_FOR)).await
}

/// The workers take turns, so the schedule holds however many there are, and across restarts.
async fn prune(engine: Engine, period: Duration) -> Result<()> {
    if let Some(as_of) = retention::take_turn(&mut engine.db(), period).await? {
        let pruned = engine.prune(as_of, true).await?;
        tracing::info!("pruned {pruned}");
    }
    Ok(())
}

async fn recover_lost_runs(engine: Engine, role: ProcessRole) {
    let own = engine.config.worker.lease_seconds.duration();
    let mut reachable_since = Instant::now();
    loop {
        sleep(SWEEP_EVERY).await;
        let round = async {
            // An API may not have been given the workers' setting. Asking also finds an outage.
            let reported = fleet::longest_lease(&mut engine.db()).await?;
            let period = reported.filter(|_| role == ProcessRole::Api).unwrap_or(own);
            // After an outage, the workers get one period to renew what they still hold.
            if reachable_since.elapsed() >= period {
                engine.recover_lost_runs(period).await?;
            }
            Ok(())
        };
        let outcome = within(own, round).await;
        if outcome.as_ref().is_err_and(|error| error.is_unavailable()) {
            reachable_since = Instant::now();
        }
        report("recovering lost runs", outcome);
    }
}

/// Ends the leftovers that no live process has served for as long as `grace`.
async fn end_leftovers<F>(engine: Engine, grace: Duration, find: impl Fn(Engine) -> F)
where
    F: Future<Output = Result<Vec<Leftover>>>,
{
    let mut unserved_since = HashMap::<String, Instant>::new();
    loop {
        sleep(grace / LOOKS_PER_GRACE).await;
        // An outage starts the wait anew, since the others must announce themselves again.
        let earlier = std::mem::take(&mut unserved_since);
        let mut found = report("finding leftovers", find(engine.clone()).await).unwrap_or_default();
        found.retain(|leftover| !leftover.is_served);
        for leftover in found {
            let name = leftover.dependency.announcement();
            let since = earlier.get(&name).copied().unwrap_or_else(|| {
                tracing::warn!("no process serves these, so they end in {grace:?}: {leftover}");
                Instant::now()
            });
            if since.elapsed() >= grace {
                tracing::warn!("ending the {leftover}");
                report("ending leftovers", engine.end_leftovers(&leftover.dependency).await);
            }
            unserved_since.insert(name, since);
        }
    }
}
