//! Turning a dialog's next waiting command into its run. The transaction that ends a run does so,
//! and workers do for commands that fall due in an idle dialog.

use std::time::Duration;

use super::admission::Candidate;
use super::core::Engine;
use super::transaction::Transaction;
use crate::domain::{DialogId, Error, Record, RecordDetail, Result, Source, Withdrawal};
use crate::store::changes::RecordBatch;
use crate::store::waiting::{self, WaitingCommand};
use crate::store::{admission, surfaces};

/// How long a command waits when only a change of config or of roles can help it.
const CLOSED_PAUSE: Duration = Duration::from_secs(5);

impl Engine {
    /// Starts runs in the idle dialogs of these agents, until no command is due in any.
    pub(super) async fn start_due_commands(&self, agents: &[String]) -> Result<()> {
        loop {
            let (mut has_started, mut failure) = (false, Ok(()));
            for dialog_id in waiting::idle_dialogs(&mut self.db(), agents).await? {
                let Some(mut tx) = self.try_lock_log(dialog_id).await? else { continue };
                match self.start_next_command(&mut tx, dialog_id).await {
                    Ok(is_started) => has_started |= tx.commit().await.map(|()| is_started)?,
                    Err(error) if error.is_unavailable() => return Err(error),
                    // One dialog's fault keeps no other waiting.
                    Err(error) => failure = Err(error),
                }
            }
            if !has_started {
                return failure;
            }
        }
    }

    /// `tx` must hold the dialog's lock. Says whether a run was started.
    pub(super) async fn start_next_command(
        &self,
        tx: &mut Transaction,
        dialog_id: DialogId,
    ) -> Result<bool> {
        while let Some(next) = waiting::lock_next(&mut tx.db, dialog_id).await? {
            let (run_id, is_users) = (next.run_id, next.source == Source::User);
            let (pause, quota_refusal) = match self.start(tx, dialog_id, next).await {
                Ok(()) => return Ok(true),
                Err(Error::DialogBusy(_)) => break,
                // A person waits for it, and is told rather than kept waiting.
                Err(error) if is_users && !error.is_unavailable() => {
                    tracing::info!(%run_id, %error, "a waiting command was refused in its turn");
                    self.withdraw(tx, dialog_id, Some(run_id), &Withdrawal::refused(error)).await?;
                    continue;
                }
                Err(Error::QuotaExceeded { retry_after, detail }) => (retry_after, Some(detail)),
                Err(Error::AgentForbidden(_) | Error::AgentGone(_)) => (CLOSED_PAUSE, None),
                Err(error) => return Err(error),
            };
            waiting::postpone(&mut tx.db, run_id, pause, quota_refusal.as_deref()).await?;
        }
        Ok(false)
    }

    async fn start(
        &self,
        tx: &mut Transaction,
        dialog_id: DialogId,
        next: WaitingCommand,
    ) -> Result<()> {
        let WaitingCommand { run_id, mut who, agent, mut command, source, .. } = next;
        who.sign_in = next.sign_in;
        if let Some((whole, seq)) = next.whole_command.zip(next.seq) {
            command = serde_json::from_slice(&whole)?;
            let stored = surfaces::named(&mut tx.db, dialog_id, &command.surface_ids()).await?;
            command.drop_outdated_data(&stored, seq);
        }
        if self.0.features.iter().any(|feature| feature.holds_back(&self.config, &agent, &source)) {
            return Err(Error::AgentGone(agent));
        }
        self.lock_quotas(&mut tx.db, &who.owner).await?;
        let mut standing = admission::read(&mut tx.db, &who.owner, Some(dialog_id), None).await?;
        let dialog = standing.dialog.take().ok_or(Error::NotFound)?;
        // A user's command was counted when it was sent.
        if let Some(minute) = standing.quota.minute.as_mut().filter(|_| source == Source::User) {
            minute.commands -= 1;
        }
        let candidate = Candidate { run_id, who: &who, command: &command, source, key: None };
        let (mut edit, queued) = self.admit(&mut tx.db, candidate, dialog, standing).await?;
        if let Some(detail) = next.quota_refusal {
            let refusal = [Record::new(RecordDetail::QuotaRefusal { detail })];
            edit.change.records =
                Some(RecordBatch::new(Some(run_id), &who.owner, &agent, &refusal)?);
        }
        // In this order, since saving reads from the waiting command when it was sent.
        tx.save(edit).await?;
        waiting::remove(&mut tx.db, run_id).await?;
        self.0.backlog.add_one();
        self.tell_features(tx, &queued.as_change()).await
    }
}
