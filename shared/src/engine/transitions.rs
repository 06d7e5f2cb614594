//! Moving a run under its dialog's lock, along with the runs above and below it. A delegated run's
//! dialog shares its parent's lock, so they all move in one transaction.

use std::collections::VecDeque;

use super::core::Engine;
use super::effects::{Staged, Stored, keeps_prose, stage, surfaces_to_restore};
use super::feature::RunChange;
use super::log_edit::LogEdit;
use super::new_run::{NewRun, hidden_dialog};
use super::transaction::Transaction;
use crate::domain::life::{RunEffect, RunInput, RunState, advance};
use crate::domain::{
    DialogId, Error, Input, LogHead, Result, RunContext, RunId, Source, Withdrawal,
};
use crate::store::changes::NewDialogRow;
use crate::store::run_states::{self, LoadedRun};
use crate::store::{dialogs, logs, runs, surfaces, urls};

/// What a family of runs has still to do in a transaction.
#[derive(Default)]
struct Agenda {
    inputs: VecDeque<(RunId, RunInput<'static>)>,
    has_freed_dialog: Option<DialogId>,
}

impl Engine {
    /// Gives `input` to a run that was loaded under `tx`'s lock, and commits. Returns the run as it is then.
    pub(super) async fn advance_and_commit(
        &self,
        mut tx: Transaction,
        run: LoadedRun,
        input: RunInput<'_>,
        context: Option<&RunContext>,
    ) -> Result<LoadedRun> {
        let (advanced, freed_dialog) = self.advance_family(&mut tx, run, input, context).await?;
        if let Some(dialog_id) = freed_dialog {
            self.start_next_command(&mut tx, dialog_id).await?;
        }
        tx.commit().await.map(|()| advanced)
    }

    /// Gives `input` to the run, and what follows to its relatives. Also returns the dialog, if that
    /// has fallen idle.
    pub(super) async fn advance_family(
        &self,
        tx: &mut Transaction,
        run: LoadedRun,
        input: RunInput<'_>,
        context: Option<&RunContext>,
    ) -> Result<(LoadedRun, Option<DialogId>)> {
        let mut agenda = Agenda::default();
        let advanced = self.advance_one(tx, run, input, context, &mut agenda).await?;
        while let Some((id, input)) = agenda.inputs.pop_front() {
            let relative = run_states::load(&mut tx.db, id).await?.ok_or(Error::NotFound)?;
            self.advance_one(tx, relative, input, None, &mut agenda).await?;
        }
        Ok((advanced, agenda.has_freed_dialog))
    }

    async fn advance_one(
        &self,
        tx: &mut Transaction,
        before: LoadedRun,
        input: RunInput<'_>,
        context: Option<&RunContext>,
        agenda: &mut Agenda,
    ) -> Result<LoadedRun> {
        let (now, dialog_id) = (before.now, before.state.dialog_id);
        let write_number =
            if let RunInput::Write { write, .. } = &input { Some(write.number) } else { None };
        let transition = advance(&before.state, input, self.config.limits.timeouts(), now)?;
        if transition.effects.is_empty() && transition.run == before.state {
            return Ok(before);
        }
        let (ids, mut stored) = (surfaces_to_restore(&transition), Stored::default());
        if !ids.is_empty() {
            stored.surfaces = surfaces::named(&mut tx.db, dialog_id, &ids)
                .await?
                .into_iter()
                .map(|s| s.surface)
                .collect();
        }
        if keeps_prose(&transition) {
            stored.prose = logs::draft_text(&mut tx.db, before.state.id).await?;
        }
        let Staged { mut edit, run, events, completion, follow_ups } =
            stage(&before, transition, &stored)?;
        edit.change.writes = write_number.unwrap_or(before.head.writes);
        let after = LoadedRun { state: run, head: edit.head_after(), now };
        tx.save(edit).await?;
        for effect in follow_ups {
            self.follow_up(tx, &after, effect, agenda).await?;
        }
        let change = RunChange {
            run: &after.state,
            events: &events,
            completion: context.zip(completion),
            now,
        };
        self.tell_features(tx, &change).await?;

        if after.state.status.is_finished() && after.state.parent().is_none() {
            agenda.has_freed_dialog = Some(dialog_id);
        }
        Ok(after)
    }

    async fn follow_up(
        &self,
        tx: &mut Transaction,
        loaded: &LoadedRun,
        effect: RunEffect<'_>,
        agenda: &mut Agenda,
    ) -> Result<()> {
        let run = &loaded.state;
        match effect {
            RunEffect::KeepRejection { rejection, reply } => {
                runs::add_rejection(&mut tx.db, run.id, rejection, reply).await?;
            }
            RunEffect::MergeSteering => self.merge_steering(tx, run).await?,
            RunEffect::WithdrawWaiting => {
                self.withdraw(tx, run.dialog_id, None, &Withdrawal::stopped()).await?;
            }
            RunEffect::AdoptUrlsOf(child) => {
                urls::copy(&mut tx.db, child, run.dialog_id, loaded.head.last_seq).await?
            }
            RunEffect::StartChild { id, agent, task } => {
                self.start_child(tx, loaded, id, agent, task).await?
            }
            RunEffect::CancelChild(id) => agenda.inputs.push_back((id, RunInput::ParentEnded)),
            RunEffect::TellParent(news) => {
                agenda.inputs.extend(run.parent().map(|id| (id, RunInput::Child(news))))
            }
            _ => {}
        }
        Ok(())
    }

    /// A child has a hidden dialog, and counts toward no quota but those of tokens and cost.
    async fn start_child(
        &self,
        tx: &mut Transaction,
        LoadedRun { state: parent, now, .. }: &LoadedRun,
        id: RunId,
        agent: &str,
        task: &str,
    ) -> Result<()> {
        let (dialog_id, caller) = (parent.dialog_id.generate_child(), parent.caller.clone());
        let source =
            Source::Parent { ancestors: [parent.source.ancestors(), &[parent.id]].concat() };
        let child = RunState {
            is_unattended: parent.is_unattended,
            expires_at: self.config.limits.timeouts().end_of_queueing(&source, *now),
            ..RunState::queued(id, dialog_id, agent.into(), caller, source)
        };
        let (catalog_id, catalog_hash) = dialogs::catalog_of(&mut tx.db, parent.dialog_id).await?;
        let mut edit = LogEdit::new(dialog_id, LogHead::default());
        edit.dialog(&parent.caller.owner).new_dialog = Some(NewDialogRow {
            parent_run_id: Some(parent.id),
            ..hidden_dialog(agent, &catalog_id, &catalog_hash, *now)
        });
        let command = Input::Message { text: task.into() }.into();
        let queued = NewRun::plain(child, &command, *now).add_to(&mut edit)?;
        tx.save(edit).await?;
        self.tell_features(tx, &queued.as_change()).await
    }
}
