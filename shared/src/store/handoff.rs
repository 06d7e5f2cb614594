//! Delegation. A child run has a hidden dialog that shares its parent's lock, so one transaction
//! moves a run and all that wait on it.

use serde_json::json;
use uuid::Uuid;

use super::accept::Offer;
use super::dialogs::Locked;
use super::open_run::{Ending, OpenRun, Saved};
use super::{Result, Store, StoreError, Tx, journal, steps};
use crate::{
    Approval, DiscardReason, Event, FailureCode, Input, Outcome, RunStatus, Source, Step,
    StepStatus,
};

/// Carries a run's change down to the runs that it waited for, and up to those that wait for it.
pub(super) async fn tell_family(store: &Store, mut tx: Tx, run: Saved) -> Result<(Tx, Vec<Saved>)> {
    let open = async |tx, id| OpenRun::read(store, tx, id).await?.ok_or(StoreError::NotFound);
    let (mut family, mut below) = (Vec::new(), run.changes.abandoned_child);
    while let Some(id) = below {
        let mut child = open(tx, id).await?;
        child.end(Ending::Cancelled).await?;
        let (rest, saved) = child.save().await?;
        (tx, below) = (rest, saved.changes.abandoned_child);
        family.push(saved);
    }
    let mut latest = run;
    while let Some(id) = latest.parent
        && (latest.status.is_finished() || latest.changes.approval.is_some())
    {
        let mut parent = open(tx, id).await?;
        match &latest.changes.approval {
            Some(approval) if !latest.status.is_finished() => {
                parent.relay(approval, latest.status == RunStatus::WaitingApproval)?;
            }
            _ => parent.hear(&latest).await?,
        }
        let (rest, saved) = parent.save().await?;
        family.push(latest);
        (tx, latest) = (rest, saved);
    }
    family.push(latest);
    Ok((tx, family))
}

impl OpenRun<'_> {
    pub async fn delegate(&mut self, step: &Step, agent: &str, task: &str) -> Result<()> {
        let (run_id, dialog_id) = (Uuid::now_v7(), journal::id_under(self.journal.dialog_id));
        let step =
            Step { status: StepStatus::WaitingChild, child_run_id: Some(run_id), ..step.clone() };
        self.discard_draft(DiscardReason::Delegation).await?;
        self.start_step(&step).await?;
        self.pause(RunStatus::WaitingChild, None);

        let catalog_hash = sqlx::query_scalar(
            "INSERT INTO dialogs (id, agent, parent_run_id, listed,
                                  tenant, user_name, protocol, catalog_id, catalog_hash)
             SELECT $1, $2, $3, false, tenant, user_name, protocol, catalog_id, catalog_hash
             FROM dialogs WHERE id = $4 RETURNING catalog_hash",
        )
        .bind(dialog_id)
        .bind(agent)
        .bind(self.id)
        .bind(self.journal.dialog_id)
        .fetch_one(&mut *self.tx)
        .await?;
        let offer = Offer {
            run_id,
            who: &self.who,
            dialog_id,
            dialog: Locked::fresh(agent, catalog_hash),
            command: Input::Message { text: task.into() }.into(),
            source: Source::Parent { ancestors: [&self.ancestors[..], &[self.id]].concat() },
        };
        let (journal, _) = self.store.enqueue(&mut self.tx, offer).await?;
        self.others.push(journal);
        self.note_in_space(step.id, "delegation", json!({ "agent": agent })).await
    }

    /// Makes a child's approval this run's own, so that any client shows and answers it.
    fn relay(&mut self, approval: &Approval, is_open: bool) -> Result<()> {
        let approval = approval.clone();
        (self.changes.approval, self.changes.is_relaying) = (Some(approval.clone()), is_open);
        if is_open {
            self.status = RunStatus::WaitingApproval;
            self.record(Event::ApprovalRequested { approval })?;
        } else {
            self.status = RunStatus::WaitingChild;
            self.record(Event::ApprovalResolved { approval })?;
        }
        Ok(())
    }

    /// Closes the step with what became of the child, and queues this run again.
    async fn hear(&mut self, child: &Saved) -> Result<()> {
        // The child has ended with its question unanswered.
        if self.status == RunStatus::WaitingApproval {
            let asked = sqlx::query_scalar("SELECT relayed_approval FROM runs WHERE id = $1");
            let sqlx::types::Json(approval) = asked.bind(self.id).fetch_one(&mut *self.tx).await?;
            self.relay(&approval, false)?;
        }
        let open = steps::open(&mut self.tx, self.id).await?;
        let step = open.into_iter().find(|step| step.child_run_id == Some(child.id));
        let step = step.ok_or(StoreError::NotFound)?;
        let result = child.changes.result.as_ref().map(|result| json!({ "text": result.text }));
        let doubt = child.changes.error.as_ref().filter(|e| e.code == FailureCode::OutcomeUnknown);
        let step = match (&result, &child.changes.error) {
            _ if doubt.is_some() => step.closed(StepStatus::OutcomeUnknown, Outcome::Unknown, None),
            (Some(_), _) => step.closed(StepStatus::Unverified, Outcome::Data, None),
            (_, Some(error)) => {
                step.closed(StepStatus::Failed, Outcome::SourceError, Some(error.message.clone()))
            }
            _ => step.closed(StepStatus::Cancelled, Outcome::Cancelled, None),
        };
        self.note_return(&step, child.status).await?;
        let seq = self.finish_step(step, result.as_ref()).await?;
        // What the child's tools brought may be shown by the parent, and what it made up may not.
        sqlx::query(
            "INSERT INTO dialog_urls (dialog_id, digest, url, trusted, seq)
             SELECT $1, digest, url, trusted, $3 FROM dialog_urls WHERE dialog_id = $2
             ON CONFLICT DO NOTHING",
        )
        .bind(self.journal.dialog_id)
        .bind(child.dialog_id)
        .bind(seq)
        .execute(&mut *self.tx)
        .await?;
        match doubt {
            // Asked again, the agent might have the write sent again.
            Some(error) => self.end(Ending::Failed(error.clone())).await,
            None => self.requeue().await,
        }
    }

    pub async fn note_return(&mut self, step: &Step, status: RunStatus) -> Result<()> {
        self.note_in_space(step.id, "delegation_result", json!({ "status": status })).await
    }
}
