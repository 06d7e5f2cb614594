//! The two ways out of a dialog's line that make no run: a command is withdrawn, or joins the run
//! under way. Each needs the dialog's lock.

use super::core::Engine;
use super::log_edit::LogEdit;
use super::new_run::new_urls;
use super::transaction::Transaction;
use crate::domain::life::RunState;
use crate::domain::{
    Content, DialogId, Event, MessageId, Result, RunId, SteeringMark, StepId, Withdrawal,
};
use crate::store::changes::{NewMessage, NewUrls};
use crate::store::pending::{self, Ending, InLine};
use crate::store::{json, logs};

impl Engine {
    /// Withdraws the user's waiting command with this id, or else all of them.
    pub(super) async fn withdraw(
        &self,
        tx: &mut Transaction,
        dialog_id: DialogId,
        only: Option<RunId>,
        reason: &Withdrawal,
    ) -> Result<()> {
        let mut line = pending::line(&mut tx.db, dialog_id).await?;
        line.retain(|waiting| only.is_none_or(|id| id == waiting.run_id));
        if line.is_empty() {
            return Ok(());
        }
        let mut edit = LogEdit::new(dialog_id, logs::head(&mut tx.db, dialog_id.into()).await?);
        for InLine { run_id, command, .. } in line {
            let event = Event::CommandWithdrawn {
                pending_run_id: run_id,
                input: command.input,
                attachments: command.attachments,
                reason: reason.clone(),
            };
            let seq = edit.emit(None, event)?.seq;
            pending::end(&mut tx.db, run_id, seq, Ending::Withdrawn(reason)).await?;
        }
        tx.save(edit).await
    }

    /// Merges every message that may steer `run`.
    pub(super) async fn merge_steering(&self, tx: &mut Transaction, run: &RunState) -> Result<()> {
        let messages = pending::steering(&mut tx.db, run.dialog_id, &run.caller.roles).await?;
        self.merge(tx, run, messages, None).await
    }

    /// Moves waiting messages into the history of `run`.
    pub(super) async fn merge(
        &self,
        tx: &mut Transaction,
        run: &RunState,
        messages: Vec<InLine>,
        approval_id: Option<StepId>,
    ) -> Result<()> {
        for InLine { run_id, command, .. } in messages {
            let head = logs::head(&mut tx.db, run.dialog_id.into()).await?;
            let (mut edit, message_id) = (LogEdit::new(run.dialog_id, head), MessageId::generate());
            let event = Event::CommandMerged {
                pending_run_id: run_id,
                input: command.input.clone(),
                attachments: command.attachments.clone(),
                into_run_id: run.id,
                message_id,
            };
            let seq = edit.emit(None, event)?.seq;
            let steering = Some(SteeringMark { pending_run_id: run_id, approval_id });
            let content = Content { steering, ..Content::of_command(&command) };
            let dialog = edit.dialog(&run.caller.owner);
            dialog.message = Some(NewMessage {
                id: message_id,
                seq,
                run_id: run.id,
                content: json(&content)?,
                title: None,
                task_state: None,
                clears_renderer_errors: false,
                starts_context: false,
            });
            let urls = new_urls(&command.urls(), seq, true);
            dialog.urls.extend(urls.map(|urls| NewUrls { from_user: true, ..urls }));
            tx.save(edit).await?;
            pending::end(&mut tx.db, run_id, seq, Ending::MergedInto(run.id)).await?;
        }
        Ok(())
    }
}
