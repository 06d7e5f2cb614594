//! What a run's owner can do to it: answer an approval, or cancel it.

use super::core::Engine;
use super::transaction::Transaction;
use crate::domain::life::RunInput;
use crate::domain::{
    Approval, ApprovalAnswer, Decision, Error, Identity, Owner, Result, Run, RunId, StepId,
    Withdrawal,
};
use crate::store::run_states::{self, LoadedRun};
use crate::store::{runs, sign_ins, steps};

impl Engine {
    /// Decides an approval once, and queues the run again. Repeating the decision changes nothing.
    pub async fn decide(
        &self,
        who: &Identity,
        run_id: RunId,
        step_id: StepId,
        answer: ApprovalAnswer,
    ) -> Result<Run> {
        // It may be the approval of a run that this one has delegated to.
        let asker = steps::run_of_step(&mut self.db(), step_id, run_id).await?;
        let (mut tx, run) = self.lock_own_run(&who.owner, asker).await?;
        let (step, decided) = steps::with_decision(&mut tx.db, step_id).await?;
        if decided == Some(answer.decision) && step.has_changes(&answer.changes) {
            return runs::get(&mut tx.db, &who.owner, run_id).await;
        }
        // The command's credential may have expired while the run waited.
        if let Some(sign_in) = who.sign_in {
            let first_run = run.state.source.ancestors().first().unwrap_or(&asker);
            sign_ins::set_approver(&mut tx.db, *first_run, sign_in).await?;
        }
        let input = RunInput::Decide { step_id, answer, roles: who.roles.clone() };
        self.advance_and_commit(tx, run, input, None).await?;
        runs::get(&mut self.db(), &who.owner, run_id).await
    }

    /// Lets each of the user's runs go on that waits for this account.
    pub async fn resume_after_connecting(&self, who: &Identity, account: &str) -> Result<()> {
        for id in runs::waiting_for_approval(&mut self.db(), &who.owner).await? {
            let resume = async {
                let approval = runs::get(&mut self.db(), &who.owner, id).await?.approval;
                let is_for_it =
                    |it: &Approval| it.connect.as_ref().is_some_and(|c| c.account == account);
                if let Some(approval) = approval.filter(is_for_it) {
                    self.decide(who, id, approval.id, ApprovalAnswer::new(Decision::Approve, None))
                        .await?;
                }
                Ok(())
            };
            match resume.await {
                Err(Error::ApprovalClosed | Error::NotFound) => {}
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Ends the run here and now. The worker is told afterwards, and whatever it still writes is
    /// refused. A finished run is returned unchanged, and a command that still waits is withdrawn.
    pub async fn cancel(&self, owner: &Owner, id: RunId) -> Result<Run> {
        self.cancel_or_withdraw(owner, id, false).await
    }

    /// With `only_if_pending`, a command whose turn has come keeps its run.
    pub async fn cancel_or_withdraw(
        &self,
        owner: &Owner,
        id: RunId,
        only_if_pending: bool,
    ) -> Result<Run> {
        let dialog_id = runs::span(&mut self.db(), owner, id).await?.dialog_id;
        let mut tx = self.lock_log(dialog_id).await?;
        if !only_if_pending && let Some(run) = run_states::load(&mut tx.db, id).await? {
            self.advance_and_commit(tx, run, RunInput::Cancel, None).await?;
        } else {
            self.withdraw(&mut tx, dialog_id, Some(id), &Withdrawal::cancelled()).await?;
            tx.commit().await?;
        }
        runs::get(&mut self.db(), owner, id).await
    }

    async fn lock_own_run(&self, owner: &Owner, id: RunId) -> Result<(Transaction, LoadedRun)> {
        let dialog_id = runs::span(&mut self.db(), owner, id).await?.dialog_id;
        let mut tx = self.lock_log(dialog_id).await?;
        let run = run_states::load(&mut tx.db, id).await?.ok_or(Error::NotFound)?;
        Ok((tx, run))
    }
}
