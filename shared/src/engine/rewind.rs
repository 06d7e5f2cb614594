//! Editing and regenerating. One transaction takes a dialog back to before a run, and queues the
//! run that replaces it. If that command is refused, nothing has gone back.

use surfaced_catalog::{Surfaces, Touched};

use super::accept::Accepted;
use super::admission::Candidate;
use super::core::Engine;
use super::feature::Rewind;
use super::log_edit::LogEdit;
use super::transaction::{Transaction, made_with};
use crate::domain::{
    Attachment, Command, DialogId, Error, Event, IdempotencyKey, Identity, Owner, Replacement,
    Result, Role, Run, RunId, Source, Step, TurnStart, WhenBusy,
};
use crate::store::rewinds::{self, LaterRuns};
use crate::store::{Db, admission, dialogs, logs, runs, summaries, urls};

/// What a rewind leaves for the command that follows it.
struct Rewound {
    /// The number of its `dialog.rewound`.
    seq: i64,
    /// The surfaces that went back.
    touched: Touched,
}

impl Engine {
    /// The command that regenerates a run's answer.
    pub async fn command_to_repeat(
        &self,
        owner: &Owner,
        dialog_id: DialogId,
        run_id: RunId,
    ) -> Result<Command> {
        let db = &mut self.db();
        dialogs::row(db, owner, dialog_id).await?;
        // A replaced run is not refused here, since the request may be the repeat of its replacement.
        let request = match rewinds::request_of(db, dialog_id, run_id).await? {
            Some(request) => request,
            None => rewinds::find_turn(db, dialog_id, run_id).await?.reversible()?.request,
        };
        let later = rewinds::messages_of(db, run_id).await?.into_iter().skip(1);
        request.repeated(later.filter(|message| message.role == Role::User))
    }

    /// What a run's message came with. A run that is not there has nothing.
    pub async fn attachments_of(
        &self,
        owner: &Owner,
        dialog_id: DialogId,
        run_id: RunId,
    ) -> Result<Vec<Attachment>> {
        dialogs::row(&mut self.db(), owner, dialog_id).await?;
        let request = rewinds::request_of(&mut self.db(), dialog_id, run_id).await?;
        Ok(request.map(|request| request.command.attachments).unwrap_or_default())
    }

    pub(super) async fn replace(
        &self,
        when_busy: WhenBusy,
        who: &Identity,
        replacement: &Replacement,
        command: &Command,
        key: Option<&IdempotencyKey>,
    ) -> Result<Accepted> {
        if matches!(when_busy, WhenBusy::Queue | WhenBusy::Steer) {
            let why = "A command with `replaces` cannot wait. `when_busy` may be \"reject\" or \"interrupt\".";
            return Err(Error::Invalid(why.into()));
        }
        let (owner, dialog_id, run_id) = (&who.owner, replacement.dialog_id, RunId::generate());
        let (mut tx, dialog) = self.lock_dialog(owner, dialog_id).await?;
        if let Some(key) = key
            && let Some(id) = made_with(&mut tx.db, owner, key).await?
        {
            return Ok(Accepted { run: runs::get(&mut tx.db, owner, id).await?, fresh_at: None });
        }
        let found = rewinds::find_turn(&mut tx.db, dialog_id, replacement.run_id).await?;
        let turn = found.reversible()?;
        match dialog.active_run {
            Some(active) if when_busy == WhenBusy::Reject => return Err(Error::DialogBusy(active)),
            Some(_) => self.stop_for_interrupt(&mut tx, owner, dialog_id).await?,
            None => {}
        }
        let Rewound { seq, touched } =
            self.rewind(&mut tx, owner, replacement, &turn, run_id).await?;

        let mut command = command.clone();
        command.fresh_context |= turn.request.command.fresh_context;
        // The client's copy of a surface that went back has data from the turns that were undone.
        if let Some(models) = &mut command.data_model {
            models.retain(|id, _| touched.ids().all(|restored| restored != id));
        }
        self.lock_quotas(&mut tx.db, owner).await?;
        let mut standing = admission::read(&mut tx.db, owner, Some(dialog_id), key).await?;
        if standing.used_key.is_some() {
            return Err(Error::KeyReused);
        }
        let dialog = standing.dialog.take().ok_or(Error::NotFound)?;
        let candidate = Candidate { run_id, who, command: &command, source: Source::User, key };
        let (edit, queued) = self.admit(&mut tx.db, candidate, dialog, standing).await?;
        tx.save(edit).await?;
        rewinds::link(&mut tx.db, run_id, replacement.run_id, turn.version + 1).await?;
        self.tell_features(&mut tx, &queued.as_change()).await?;
        tx.commit().await?;
        self.0.backlog.add_one();
        let queued = Run::queued(run_id, dialog_id, queued.now);
        Ok(Accepted {
            run: Run { replaces: Some(replacement.run_id), ..queued },
            fresh_at: Some(seq),
        })
    }

    /// `successor` is the id that the replacing run will have.
    async fn rewind(
        &self,
        tx: &mut Transaction,
        owner: &Owner,
        &Replacement { dialog_id, run_id, ref confirmed }: &Replacement,
        turn: &TurnStart,
        successor: RunId,
    ) -> Result<Rewound> {
        let db = &mut tx.db;
        let later = rewinds::runs_from(db, dialog_id, turn.first_seq).await?;
        let writes = self.lasting_writes(db, &later).await?;
        if !confirmed.cover(&writes) {
            return Err(Error::WritesMade(writes));
        }
        rewinds::keep_writes(db, dialog_id, turn.number, &writes).await?;

        let messages = rewinds::messages_of(db, run_id).await?;
        if let Some(answer) = messages.last().filter(|last| last.role == Role::Agent) {
            rewinds::keep_drawn_surfaces(db, dialog_id, run_id, turn.number, &answer.surface_ids)
                .await?;
        }
        let title =
            messages.first().filter(|_| turn.number == 1).and_then(|first| first.as_title());
        rewinds::undo_turns(db, dialog_id, turn, successor, title).await?;
        summaries::drop_from(db, dialog_id, turn.number).await?;
        urls::distrust_from(db, dialog_id, turn.first_seq, &turn.typed_urls()).await?;

        let mut edit = LogEdit::new(dialog_id, logs::head(db, dialog_id.into()).await?);
        let seq = edit.next_seq();
        let restored = rewinds::restore_surfaces(db, dialog_id, turn.number, seq).await?;
        let touched = Touched::from_iter(restored.iter().map(|one| (one.id.clone(), one.was_live)));
        let earlier =
            Surfaces::from_iter(restored.into_iter().filter_map(|one| Some(one.surface?.0)));
        let event = Event::DialogRewound {
            replaces: run_id,
            replaced_run_ids: later.own.clone(),
            version: turn.version + 1,
            a2ui: earlier.restore(&touched),
            surfaces: rewinds::revisions(db, dialog_id).await?,
        };
        edit.emit(successor, event)?;
        tx.save(edit).await?;

        let rewind =
            Rewind { owner, dialog_id, run_ids: &later.own, delegated_run_ids: &later.delegated };
        for feature in &self.0.features {
            feature.rewind(&self.config, tx, &rewind).await?;
        }
        Ok(Rewound { seq, touched })
    }

    /// What these runs have done, or may have done, that no rewind takes back.
    pub(super) async fn lasting_writes(&self, db: &mut Db, runs: &LaterRuns) -> Result<Vec<Step>> {
        let reaches_others =
            |tool: &str| self.0.features.iter().any(|feature| feature.reaches_others(tool));
        let lasts = |step: &Step| {
            (step.may_have_taken_effect() || step.is_write_under_way())
                && (!step.builtin || reaches_others(&step.tool))
        };
        Ok(rewinds::writes_of(db, runs).await?.into_iter().filter(lasts).collect())
    }
}
