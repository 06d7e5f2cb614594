//! A worker's writes. Each is fenced: it is stored only while its attempt holds the run.

use std::sync::Arc;

use tokio::time::Instant;

use super::core::Engine;
use super::effects::{Staged, Stored, keeps_prose, stage, surfaces_to_restore};
use super::feature::RunChange;
use crate::domain::life::{RunInput, Write, advance};
use crate::domain::{Error, Lease, Result, RunContext};
use crate::store::run_states::{self, LoadedRun};

/// A run as its worker last saw it. Whatever else changes the run also changes the version of its
/// log, so a write that is made from this is stored only if it is still true.
pub struct HeldRun {
    lease: Lease,
    context: Option<Arc<RunContext>>,
    /// With when it was read, by our own clock.
    known: Option<(LoadedRun, Instant)>,
}

/// Whether a write is one of many that are due at the same instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    AtOnce,
    WithTheTick,
}

impl HeldRun {
    pub(super) fn new(lease: Lease, run: LoadedRun) -> Self {
        Self { lease, context: None, known: Some((run, Instant::now())) }
    }

    /// Takes the context once nothing more is added to it. Features see it when the run completes.
    pub fn keep_context(&mut self, context: RunContext) -> Arc<RunContext> {
        self.context.insert(Arc::new(context)).clone()
    }

    /// Whether a message waited to steer the run, as of its last write. One that comes changes the
    /// version of the log, so the next write learns of it at no cost to any other run.
    pub fn has_steering(&self) -> bool {
        self.known.as_ref().is_some_and(|(run, _)| run.state.has_steering)
    }

    /// For a run whose context could not be read.
    pub fn unread(lease: Lease) -> Self {
        Self { lease, context: None, known: None }
    }
}

impl Engine {
    /// After `Unavailable` it may have been stored, and trying the same write again is safe.
    pub async fn write(&self, held: &mut HeldRun, write: &Write, pace: Pace) -> Result<()> {
        if let Some((run, read_at)) = held.known.take()
            && let Some(known) = self.write_without_lock(held, run, read_at, write, pace).await?
        {
            held.known = Some(known);
            return Ok(());
        }
        // Boxed, so that each run does not carry the room for what few need.
        let run = Box::pin(self.write_under_lock(held, write)).await?;
        held.known = Some((run, Instant::now()));
        Ok(())
    }

    /// `None` if the write needs a transaction, or the run is no longer as it was.
    async fn write_without_lock(
        &self,
        held: &HeldRun,
        before: LoadedRun,
        read_at: Instant,
        write: &Write,
        pace: Pace,
    ) -> Result<Option<(LoadedRun, Instant)>> {
        let now = before.now + read_at.elapsed();
        let input = RunInput::Write { attempt: held.lease.attempt, write };
        let transition = advance(&before.state, input, self.config.limits.timeouts(), now)?;
        let needs_reads = keeps_prose(&transition) || !surfaces_to_restore(&transition).is_empty();
        // A run that begins to wait needs the database's own clock.
        if transition.run.expires_at.is_some() || needs_reads {
            return Ok(None);
        }
        let Staged { mut edit, run, events, completion, follow_ups } =
            stage(&before, transition, &Stored::default())?;
        let completion = held.context.as_deref().zip(completion);
        let change = RunChange { run: &run, events: &events, completion, now };
        if !follow_ups.is_empty() || self.is_watched(&change) {
            return Ok(None);
        }
        drop(events);
        if run.status.is_finished() {
            edit.dialog(&run.caller.owner).needs_no_waiting_command = true;
        }
        edit.change.writes = write.number;
        let after = LoadedRun { state: run, head: edit.head_after(), now: before.now };
        let is_saved = self.0.group_commit.try_save(edit, pace == Pace::WithTheTick).await?;
        Ok(is_saved.then_some((after, read_at)))
    }

    async fn write_under_lock(&self, held: &HeldRun, write: &Write) -> Result<LoadedRun> {
        let Lease { run_id, dialog_id, attempt } = held.lease;
        let mut tx = self.lock_log(dialog_id).await?;
        let run = run_states::load(&mut tx.db, run_id).await?.ok_or(Error::LeaseLost)?;
        if run.state.attempt == attempt && run.head.writes >= write.number {
            return Ok(run);
        }
        self.advance_and_commit(
            tx,
            run,
            RunInput::Write { attempt, write },
            held.context.as_deref(),
        )
        .await
    }
}
