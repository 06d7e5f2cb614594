//! Fetches the sources of live surfaces again, when an API asks. That is no run, and takes no slot.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use serde_json::Value;
use surfaced_catalog::{FetchError, Fetched, Refresh, Surface, UrlPolicy};
use surfaced_shared::domain::{RefreshAnswer, RefreshId, RefreshJob, Result};
use surfaced_shared::store::refreshes;
use tokio::task::{Id, JoinError, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::Worker;
use crate::refresh_slots::{Room, Slot};
use crate::served_agents::ServedAgent;
use crate::tools::{ResultMemory, RunCredential, SourceCaller, ToolCall, failure_to_show};

/// Wake-ups are lost while Redis is away, so the table is also polled.
const POLL: Duration = Duration::from_secs(1);

/// A request that this worker drops when it ends is claimed by another once its lease is over.
pub(crate) async fn serve(worker: Arc<Worker>) {
    let agents = worker.agents.with_tools();
    let lease = worker.config.worker.lease_seconds.duration();
    let (mut under_way, mut slots) = (JoinSet::new(), HashMap::new());
    let id_of = |ended: std::result::Result<(Id, ()), JoinError>| {
        ended.map_or_else(|e| e.id(), |(id, ())| id)
    };
    while !agents.is_empty() && !worker.draining.is_cancelled() {
        while let Some(ended) = under_way.try_join_next_with_id() {
            slots.remove(&id_of(ended));
        }
        let room = Room::beside(slots.values(), &agents);
        let (rooms, most) = ((&room.for_all, &room.for_timers), room.most as i64);
        let claimed = refreshes::claim(&mut worker.engine.db(), rooms, most, lease).await;
        let jobs =
            claimed.inspect_err(|error| tracing::debug!(%error, "could not claim refreshes"));
        let jobs = jobs.unwrap_or_default();
        let may_be_more = !jobs.is_empty() && jobs.len() == room.most;
        for job in jobs {
            let slot = Slot::of(&job);
            slots.insert(under_way.spawn(hold(worker.clone(), job, lease)).id(), slot);
        }
        if !may_be_more {
            tokio::select! {
                _ = timeout(POLL, worker.new_refreshes.notified()) => {}
                Some(ended) = under_way.join_next_with_id(), if room.is_tight(&agents) => {
                    slots.remove(&id_of(ended));
                }
            }
        }
    }
    while under_way.join_next().await.is_some() {}
}

async fn hold(worker: Arc<Worker>, job: RefreshJob, lease: Duration) {
    let cancel = CancellationToken::new();
    let _when_over = cancel.drop_guard_ref();
    tokio::select! {
        biased;
        ended = refresh(&worker, &job, &cancel) => if let Err(error) = ended {
            tracing::warn!(%error, dialog_id = %job.id.dialog_id, "a refresh was not stored");
        },
        () = renew_until_replaced(&worker, &job.id, lease) => {}
    }
}

async fn renew_until_replaced(worker: &Worker, id: &RefreshId, lease: Duration) {
    loop {
        sleep(lease / 3).await;
        if let Ok(false) = refreshes::renew(&mut worker.engine.db(), id, lease).await {
            return;
        }
    }
}

async fn refresh(worker: &Worker, job: &RefreshJob, cancel: &CancellationToken) -> Result<()> {
    let (engine, limits) = (&worker.engine, &worker.config.limits.ui);
    let catalog = engine.catalogs().get(&mut engine.db(), &job.catalog_hash).await?;
    let inputs = job.inputs.as_ref();
    let planned = Refresh::new(&catalog, limits, &job.surface.surface, inputs, job.wants_all);
    let (Ok(planned), Some(served), false) =
        (planned, worker.agents.get(&job.agent), job.has_expired)
    else {
        return engine.answer_refresh(&job.id, RefreshAnswer::Outdated).await;
    };
    let urls = UrlPolicy::new(&worker.config.ui.media_hosts);
    let results = fetch(worker, served, job, &planned, &urls, cancel).await;
    let Some(refreshed) = planned.finish(&results, urls.clone()) else {
        let answer = match job.surface.surface.is_failing() {
            true => RefreshAnswer::StillFailing,
            false => RefreshAnswer::Unchanged,
        };
        return engine.answer_refresh(&job.id, answer).await;
    };
    let redo = |now: &Surface| {
        let again = Refresh::new(&catalog, limits, now, inputs, job.wants_all).ok()?;
        again.calls().eq(planned.calls()).then(|| again.finish(&results, urls))?
    };
    engine.store_refresh(job, refreshed, redo).await
}

async fn fetch(
    worker: &Worker,
    served: &ServedAgent,
    RefreshJob { id, agent, caller: who, surface, .. }: &RefreshJob,
    planned: &Refresh<'_>,
    urls: &UrlPolicy,
    cancel: &CancellationToken,
) -> Vec<Fetched> {
    if worker.config.agents.get(agent).is_some_and(|agent| !agent.allow.admits(who)) {
        let result = Err(FetchError::Failed("You may no longer use this agent.".into()));
        return vec![
            Fetched { result, at: String::new(), urls: Vec::new() };
            planned.calls().count()
        ];
    }
    let toolset = served.toolset.narrowed_to(who);
    let memory = ResultMemory::new(worker.result_budgets.clone(), who.owner.clone());
    let caller = SourceCaller {
        engine: &worker.engine,
        toolset: &toolset,
        memory: &memory,
        written: surface.surface.source_arguments(),
        urls,
        context: ToolCall {
            arguments: Value::Null,
            owner: who.owner.clone(),
            dialog_id: id.dialog_id.into(),
            run_id: Default::default(),
            attempt: 1,
            step_id: Default::default(),
            cancel: cancel.clone(),
            credential: RunCredential::of_request(worker.sign_ins.as_ref(), who),
        },
    };
    let mut results = join_all(planned.calls().map(|call| caller.fetch(call))).await;
    // No agent is there to mend a refused call, so the user reads of it.
    for fetched in &mut results {
        if let Err(FetchError::Refused(cause)) = &mut fetched.result {
            *cause = failure_to_show(cause, true);
        }
    }
    results
}
