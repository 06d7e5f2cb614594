//! An apalis backend over `apalis.jobs` that claims only what there are free slots for.
//!
//! The stock Postgres fetcher prefetches, stops its heartbeat while it drains, and ends the worker
//! on a database error, each of which runs a job twice. This one never fails and acknowledges
//! nothing: a job is deleted in its run's last transaction.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use apalis::prelude::{Backend, Identity, Task, TaskBuilder, TaskId, WorkerContext};
use apalis_core::backend::BackendConfig;
use apalis_core::backend::finalize::Ephemeral;
use futures::StreamExt;
use futures::stream::BoxStream;
use surfaced_shared::store::StoreError;
use tokio::time::{sleep, timeout};

use crate::Worker;
use crate::leases::Held;

/// Notifications are lost while the listener is away, so the queue is also polled.
const POLL: Duration = Duration::from_secs(1);
const LOCKED_PAUSE: Duration = Duration::from_millis(5);

pub(crate) struct Claims(BoxStream<'static, Held>);

impl Claims {
    /// At shutdown it stops between two claims, so that none is dropped, and ends with its last run.
    pub fn new(worker: Arc<Worker>) -> Self {
        Self(Box::pin(async_stream::stream! {
            let (agents, leases, draining) = (worker.roster.names(), &worker.leases, &worker.draining);
            while let Some(slots) = draining.run_until_cancelled(leases.free_slots()).await {
                let claimed = worker.store.claim(&agents, slots, !leases.has_suspect()).await;
                let claimed = claimed.unwrap_or_else(|error| {
                    tracing::warn!(%error, "could not claim runs");
                    Default::default()
                });
                let is_queue_empty = claimed.claims.len() < slots;
                let held: Vec<Held> = claimed.claims.into_iter().map(|c| leases.hold(c)).collect();
                for held in held {
                    yield held;
                }
                if is_queue_empty {
                    let pause = if claimed.passed_over { LOCKED_PAUSE } else { POLL };
                    draining.run_until_cancelled(timeout(pause, worker.new_jobs.notified())).await;
                }
            }
            leases.all_free().await;
        }))
    }
}

impl Backend for Claims {
    type Task = Task<Held>;
    type Error = Infallible;

    fn poll_ready(
        &mut self,
        _: &mut Context<'_>,
        _: &WorkerContext,
    ) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn poll_next(
        &mut self,
        context: &mut Context<'_>,
        worker: &WorkerContext,
    ) -> Poll<Option<Result<Task<Held>, Infallible>>> {
        self.0.poll_next_unpin(context).map(|held| {
            let Some(held) = held else {
                // An apalis worker outlives its backend unless it is told to stop.
                let _ = worker.stop();
                return None;
            };
            let id = TaskId::String(format!("{}/{}", held.lease.run_id, held.lease.attempt));
            Some(Ok(TaskBuilder::new(held).task_id(id).build()))
        })
    }

    fn poll_close(
        &mut self,
        _: &mut Context<'_>,
        _: &WorkerContext,
    ) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }
}

impl BackendConfig for Claims {
    type Args = Held;
    type Id = String;
    type Kind = Ephemeral;
    type Config = ();
    type Layer = Identity;

    fn config(&self) -> &() {
        &()
    }

    fn middleware(&mut self, _: &mut WorkerContext) -> Identity {
        Identity::new()
    }
}

/// Wakes the claim loop for each new job. `Notify` keeps a permit, so no wake-up is lost.
pub(crate) async fn listen(worker: Arc<Worker>) {
    let wake_on_jobs = async || -> Result<Infallible, StoreError> {
        let mut listener = worker.store.job_listener().await?;
        loop {
            worker.new_jobs.notify_one();
            listener.next().await?;
        }
    };
    loop {
        let Err(error) = wake_on_jobs().await;
        tracing::debug!(%error, "not listening for jobs");
        sleep(POLL).await;
    }
}
