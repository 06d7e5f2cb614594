//! A worker takes queued runs, and reads what each starts from.

use super::core::Engine;
use super::log_edit::LogEdit;
use super::write::HeldRun;
use crate::domain::{
    Background, Error, Event, Lease, LogHead, Result, RunContext, RunStatus, StandingWrite,
};
use crate::store::context::{self, StoredContext};
use crate::store::jobs::{self, Claim, Claimant, Claimed, Turns};
use crate::store::{steps, surfaces};

impl Engine {
    /// Opens an attempt on up to `slots` runs of the worker's unpaused agents. Those that a person
    /// waits for come first, and tenants take turns. At most one is a suspect, and that only if
    /// `takes_suspect`.
    pub async fn claim(
        &self,
        worker: &Claimant,
        turns: &mut Turns,
        slots: u8,
        takes_suspect: bool,
    ) -> Result<Claimed> {
        let claimed = jobs::claim(&mut self.db(), worker, turns, slots, takes_suspect).await?;
        let mut signals = Vec::new();
        for Claim { lease, seq, .. } in &claimed.claims {
            // The claim has stored this same event.
            let mut stored =
                LogEdit::new(lease.dialog_id, LogHead { last_seq: seq - 1, ..LogHead::default() });
            stored.emit(lease.run_id, Event::RunStarted { attempt: lease.attempt })?;
            stored.report_committed(&mut signals);
        }
        self.bus.publish(signals);
        Ok(claimed)
    }

    /// This is no part of the claim, whose answer must stay small: Postgres holds a statement's
    /// locks until its answer is sent, and a frozen worker reads none.
    pub async fn open_attempt(&self, lease: Lease) -> Result<(RunContext, HeldRun)> {
        let mut db = self.db();
        let stored = match context::read(&mut db, lease.run_id).await {
            Err(Error::NotFound) => return Err(Error::LeaseLost),
            stored => stored?,
        };
        let StoredContext { run, surfaces: index, .. } = stored;
        if (run.state.status, run.state.attempt) != (RunStatus::Running, lease.attempt) {
            return Err(Error::LeaseLost);
        }
        for surface in index.unmeasured.iter().filter_map(|id| index.surfaces.get(id)) {
            surfaces::measure(&mut db, lease.dialog_id, surface).await?;
        }
        let mut context = RunContext {
            lease,
            caller: run.state.caller.clone(),
            agent: run.state.agent.clone(),
            catalog: self.catalogs().get(&mut db, &stored.catalog_hash).await?,
            is_listed: stored.is_listed,
            turn: stored.turn,
            request: stored.request,
            placements: index.placements,
            surfaces: index.surfaces,
            task_state: stored.task_state,
            new_task_state: stored.new_task_state,
            plan: stored.plan,
            steps: if stored.has_steps {
                steps::records(&mut db, lease.run_id).await?
            } else {
                Vec::new()
            },
            steering: stored.steering,
            trusted_urls: stored.trusted_urls,
            ran_for: run.state.ran_for,
            background: Background::default(),
        };
        let writes = stored.standing_writes.into_iter().map(StandingWrite::shown_to_agent);
        context.background.add_section(StandingWrite::TITLE, writes.collect());
        for feature in &self.0.features {
            feature.add_context(self, &mut context).await?;
        }
        Ok((context, HeldRun::new(lease, run)))
    }
}
