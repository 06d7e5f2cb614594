//! Everything an attempt stores goes through one queue, so it is stored in the order it happened.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::TryFutureExt;
use parking_lot::Mutex;
use surfaced_catalog::Piece;
use surfaced_shared::domain::life::{Change, Write};
use surfaced_shared::domain::{
    Error, FailureCode, Owner, PricedModel, Record, Result, RunError, Usage,
};
use surfaced_shared::engine::{Engine, HeldRun, Pace};
use surfaced_shared::store::jobs::Claim;
use surfaced_shared::telemetry::{METRICS, agent_label};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::retry::DatabaseRetry;

/// After an attempt's first, text and UI are stored this often. All runs of a process keep the same
/// beat, so that one statement stores them all.
const TICK: Duration = Duration::from_millis(50);

fn next_tick() -> Instant {
    static FIRST_TICK: LazyLock<Instant> = LazyLock::new(Instant::now);
    let (first, now) = (*FIRST_TICK, Instant::now());
    now + TICK - Duration::from_nanos(((now - first).as_nanos() % TICK.as_nanos()) as u64)
}

enum Entry {
    Pieces(Vec<Piece>),
    Change(Box<Change>, oneshot::Sender<()>),
}

#[derive(Default)]
struct Shared {
    /// They go with the next write, and outlast the queue.
    unstored: Mutex<Vec<Record>>,
    /// The agent's own, for an adapter that reports only tokens.
    model: PricedModel,
    keeps_prompts: bool,
    /// Between ticks the writer wakes only for this, and not for each word.
    has_change: Notify,
    /// See [`HeldRun::has_steering`].
    has_steering: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct Recorder {
    /// Unbounded, but a reply and the number of steps are not.
    entries: mpsc::UnboundedSender<Entry>,
    shared: Arc<Shared>,
    pub retry: DatabaseRetry,
}

/// The change was not stored, and nothing more will be: the attempt is over.
pub(crate) struct Refused;

impl Recorder {
    pub(super) fn new(
        engine: &Engine,
        claim: &Claim,
        run: HeldRun,
        retry: DatabaseRetry,
    ) -> (Self, Writer) {
        let (entries, pending) = mpsc::unbounded_channel();
        let agent = engine.config.agents.get(&claim.agent);
        let shared = Arc::new(Shared {
            model: agent.map(|agent| agent.priced_model()).unwrap_or_default(),
            keeps_prompts: engine.config.prompts.are_kept(),
            ..Shared::default()
        });
        shared.has_steering.store(run.has_steering(), Ordering::Relaxed);
        let recorder = Self { entries, shared: shared.clone(), retry: retry.clone() };
        (
            recorder,
            Writer { engine: engine.clone(), claim: claim.clone(), run, pending, shared, retry },
        )
    }

    pub fn stream(&self, pieces: Vec<Piece>) {
        if !pieces.is_empty() {
            let _ = self.entries.send(Entry::Pieces(pieces));
        }
    }

    pub fn count(&self, usage: Usage) {
        self.record(self.shared.model.record(usage));
    }

    pub fn record(&self, record: Record) {
        self.shared.unstored.lock().push(record);
    }

    pub fn keeps_prompts(&self) -> bool {
        self.shared.keeps_prompts
    }

    pub fn has_steering(&self) -> bool {
        self.shared.has_steering.load(Ordering::Relaxed)
    }

    /// Queues a change without waiting for it.
    pub fn send(&self, change: Change) {
        drop(self.queue(change));
    }

    /// Queues the change at once. The future ends when it is committed.
    pub fn commit(&self, change: Change) -> impl Future<Output = Result<(), Refused>> + use<> {
        self.queue(change).map_err(|_| Refused)
    }

    fn queue(&self, change: Change) -> oneshot::Receiver<()> {
        let (done, committed) = oneshot::channel();
        let _ = self.entries.send(Entry::Change(change.into(), done));
        self.shared.has_change.notify_one();
        committed
    }
}

pub(super) struct Writer {
    engine: Engine,
    claim: Claim,
    run: HeldRun,
    pending: mpsc::UnboundedReceiver<Entry>,
    shared: Arc<Shared>,
    retry: DatabaseRetry,
}

struct Gathered {
    write: Write,
    pace: Pace,
    done: Option<oneshot::Sender<()>>,
}

impl Writer {
    /// Stores entries until one ends the attempt or is refused. Either way the agent is stopped.
    pub async fn run(&mut self) {
        self.store_all().await;
        // Whoever waits for a change is told that it was refused.
        self.pending.close();
        while self.pending.try_recv().is_ok() {}
    }

    /// Stores the records that no write is known to have carried. Call it once the agent has been dropped.
    pub async fn count_the_rest(self, owner: &Owner) {
        let records = std::mem::take(&mut *self.shared.unstored.lock());
        if records.is_empty() {
            return;
        }
        // This matters although the attempt is lost.
        let retry = DatabaseRetry { lost: CancellationToken::new(), ..self.retry };
        let Claim { agent, lease, .. } = &self.claim;
        let run = (lease.dialog_id, lease.run_id);
        let save = || self.engine.save_late_records(owner, agent, run, &records);
        if let Err(error) = retry.run(save).await {
            let usage = Record::usage_of_run(&records);
            tracing::warn!(%error, ?usage, "could not count tokens");
        }
    }

    async fn store_all(&mut self) {
        let lost = self.retry.lost.clone();
        let _stop_agent = lost.drop_guard_ref();
        let (began, mut has_streamed, mut has_shown_ui) = (Instant::now(), false, false);
        for number in 1.. {
            let gathering = lost.run_until_cancelled(self.gather(has_streamed));
            let Some(Some(Gathered { mut write, pace, done })) = gathering.await else { return };
            has_streamed |= !write.pieces.is_empty();
            (write.number, write.records) =
                (number, std::mem::take(&mut *self.shared.unstored.lock()));
            if let Err(error) = self.store(&write, pace).await {
                self.shared.unstored.lock().append(&mut write.records);
                if let Some(failure) = failure_for(&error) {
                    let failure = Write { number, change: Some(failure), ..Write::default() };
                    let _ = self.store(&failure, Pace::AtOnce).await;
                }
                return;
            }
            self.shared.has_steering.store(self.run.has_steering(), Ordering::Relaxed);
            done.into_iter().for_each(|done| done.send(()).unwrap_or_default());
            if !has_shown_ui && write.pieces.iter().any(|piece| matches!(piece, Piece::Ui(_))) {
                has_shown_ui = true;
                let Claim { agent, waited, .. } = &self.claim;
                METRICS
                    .first_ui
                    .record((*waited + began.elapsed()).as_secs_f64(), &[agent_label(agent)]);
            }
            if write.change.as_ref().is_some_and(Change::ends_attempt) {
                return;
            }
        }
    }

    /// Collects entries up to the first change. Output alone waits for the tick, unless it is the first.
    async fn gather(&mut self, waits_for_tick: bool) -> Option<Gathered> {
        let (mut write, mut tick) = (Write::default(), waits_for_tick.then(next_tick));
        loop {
            let entry = match (self.pending.try_recv(), tick) {
                (Ok(entry), _) => entry,
                (Err(_), Some(tick)) if Instant::now() < tick => {
                    let _ = timeout_at(tick, self.shared.has_change.notified()).await;
                    continue;
                }
                (Err(_), _) if write.pieces.is_empty() => {
                    let entry = self.pending.recv().await?;
                    tick = waits_for_tick.then(next_tick);
                    entry
                }
                (Err(_), _) => {
                    let pace = if waits_for_tick { Pace::WithTheTick } else { Pace::AtOnce };
                    return Some(Gathered { write, pace, done: None });
                }
            };
            match entry {
                Entry::Pieces(pieces) => write.pieces.extend(pieces),
                Entry::Change(change, done) => {
                    write.change = Some(*change);
                    return Some(Gathered { write, pace: Pace::AtOnce, done: Some(done) });
                }
            }
        }
    }

    async fn store(&mut self, write: &Write, pace: Pace) -> Result<()> {
        let engine = &self.engine;
        self.retry.run_with(&mut self.run, |run| try_write(engine, run, write, pace)).await
    }
}

async fn try_write<'r>(
    engine: &Engine,
    run: &'r mut HeldRun,
    write: &Write,
    pace: Pace,
) -> (&'r mut HeldRun, Result<()>) {
    let stored = engine.write(run, write, pace).await;
    (run, stored)
}

/// Ends a run that the store cannot serve, rather than leave it to time out. `None` if the run is
/// no longer this attempt's to end.
pub(super) fn failure_for(error: &Error) -> Option<Change> {
    if matches!(error, Error::LeaseLost | Error::Unavailable(_)) {
        return None;
    }
    tracing::error!(%error, "the engine refused a run's data");
    Some(Change::Fail(RunError::new(
        FailureCode::AgentFailed,
        "The server could not process this run.",
    )))
}
