//! Accepting a command that has found its dialog busy: it waits, steers the run or interrupts it.

use chrono::{DateTime, Utc};

use super::accept::{Accepted, Plan, Target};
use super::admission::Candidate;
use super::core::Engine;
use super::log_edit::LogEdit;
use super::transaction::{Transaction, made_with};
use crate::domain::life::{BusyAction, RunInput, RunState};
use crate::domain::{
    ApprovalAnswer, Command, Content, Decision, DialogId, Error, Event, IdempotencyKey, Identity,
    Input, Owner, QuotaUse, Result, Run, RunId, Source, StepId, WhenBusy, ensure_few_urls,
};
use crate::store::changes::Admission;
use crate::store::pending::{self, NewPending};
use crate::store::run_states::{self, LoadedRun};
use crate::store::{
    Db, admission, dialogs, keys, locks, logs, rewinds, runs, sign_ins, steps, surfaces,
};

impl Engine {
    /// As [`Engine::accept`], which is all that it does while the dialog is idle.
    pub async fn accept_or(
        &self,
        when_busy: WhenBusy,
        who: &Identity,
        target: &Target,
        command: &Command,
        key: Option<&IdempotencyKey>,
    ) -> Result<Accepted> {
        if let Target::Replace(replacement) = target {
            return Box::pin(self.replace(when_busy, who, replacement, command, key)).await;
        }
        loop {
            let active = match self.append(who, target, command, key).await {
                Err(Error::DialogBusy(active)) if when_busy != WhenBusy::Reject => active,
                outcome => return outcome,
            };
            let candidate =
                Candidate { run_id: RunId::generate(), who, command, source: Source::User, key };
            // Boxed, so that each request does not carry the room for what few need.
            if let Some(accepted) = Box::pin(self.accept_busy(when_busy, candidate, active)).await?
            {
                return Ok(accepted);
            }
        }
    }

    /// `None` if the dialog has fallen idle meanwhile.
    async fn accept_busy(
        &self,
        when_busy: WhenBusy,
        candidate: Candidate<'_>,
        seen_active: RunId,
    ) -> Result<Option<Accepted>> {
        let Candidate { run_id, who, command, key, .. } = candidate;
        let owner = &who.owner;
        let dialog_id = runs::span(&mut self.db(), owner, seen_active).await?.dialog_id;
        let mut tx = self.lock_log(dialog_id).await?;
        let Some(active) = active_run(&mut tx.db, owner, dialog_id).await? else { return Ok(None) };
        if let Some(key) = key
            && let Some(id) = made_with(&mut tx.db, owner, key).await?
        {
            let run = runs::get(&mut tx.db, owner, id).await?;
            return Ok(Some(Accepted { run, fresh_at: None }));
        }
        match when_busy.action(command, &active.state, active.now) {
            BusyAction::Refuse => return Err(Error::DialogBusy(active.state.id)),
            BusyAction::Interrupt => return self.interrupt(tx, dialog_id, candidate).await,
            BusyAction::Wait { steers } => {
                self.join_line(&mut tx, dialog_id, &candidate, steers, active.now).await?;
            }
            BusyAction::Deny(step_id) => {
                let steers = command.steering_text().is_some();
                self.join_line(&mut tx, dialog_id, &candidate, steers, active.now).await?;
                self.deny_with_steering(&mut tx, &candidate, &active.state, step_id).await?;
            }
        }
        // Last, since an owner is locked after any log that a feature has locked.
        self.charge_for(&mut tx, dialog_id, &candidate).await?;
        let run = runs::get(&mut tx.db, owner, run_id).await?;
        tx.commit().await?;
        Ok(Some(Accepted { run, fresh_at: None }))
    }

    /// Cancels the dialog's run, if it has one, and starts nothing in its place. `tx` must hold the
    /// dialog's lock.
    pub(super) async fn stop_for_interrupt(
        &self,
        tx: &mut Transaction,
        owner: &Owner,
        dialog_id: DialogId,
    ) -> Result<()> {
        if let Some(active) = active_run(&mut tx.db, owner, dialog_id).await? {
            self.advance_family(tx, active, RunInput::Cancel, None).await?;
        }
        Ok(())
    }

    /// A command that is refused stops nothing, since `tx` is then rolled back.
    async fn interrupt(
        &self,
        mut tx: Transaction,
        dialog_id: DialogId,
        candidate: Candidate<'_>,
    ) -> Result<Option<Accepted>> {
        let owner = &candidate.who.owner;
        self.stop_for_interrupt(&mut tx, owner, dialog_id).await?;
        self.lock_quotas(&mut tx.db, owner).await?;
        let Plan::Start(start) =
            self.plan(&mut tx.db, candidate, &Target::Dialog(dialog_id)).await?
        else {
            return Ok(None);
        };
        let (edit, queued) = *start;
        self.save_queued(Some(tx), edit, &queued).await?;
        self.0.backlog.add_one();
        let run = Run::queued(queued.run.id, dialog_id, queued.now);
        Ok(Some(Accepted { run, fresh_at: Some(queued.event.seq) }))
    }

    async fn join_line(
        &self,
        tx: &mut Transaction,
        dialog_id: DialogId,
        &Candidate { run_id, who, command, .. }: &Candidate<'_>,
        steers: bool,
        now: DateTime<Utc>,
    ) -> Result<()> {
        ensure_few_urls(&command.urls())?;
        let mut edit = LogEdit::new(dialog_id, logs::head(&mut tx.db, dialog_id.into()).await?);
        let when_busy = if steers { WhenBusy::Steer } else { WhenBusy::Queue };
        let Command { input, attachments, .. } = command.without_values();
        let event = Event::CommandPending { pending_run_id: run_id, input, attachments, when_busy };
        let (seq, command) =
            (edit.emit(None, event)?.seq, &command.clone().without_typed_passwords());
        tx.save(edit).await?;
        pending::push(&mut tx.db, NewPending { run_id, dialog_id, who, command, steers, seq, now })
            .await
    }

    /// Denies an approval with the words of every message that waits to steer, and merges those.
    /// They stay in the line if no model would read them there, if the command is more than words,
    /// or if they are too long for a reason.
    async fn deny_with_steering(
        &self,
        tx: &mut Transaction,
        &Candidate { who, command, .. }: &Candidate<'_>,
        run: &RunState,
        step_id: StepId,
    ) -> Result<()> {
        let asker = steps::run_of_step(&mut tx.db, step_id, run.id).await?;
        let fits = |words: &str| (1..=ApprovalAnswer::LONGEST_REASON).contains(&words.len());
        let reason = match command.steering_text() {
            None => None,
            Some(words) if self.is_direct(&mut tx.db, run).await? => {
                fits(words).then(|| words.to_owned())
            }
            Some(_) => {
                // The denial gives the sender's roles to the run that asked, and to none above it.
                let kept = if asker == run.id { &[][..] } else { run.caller.roles.as_slice() };
                let roles = [who.roles.as_slice(), kept].concat();
                let messages = pending::steering(&mut tx.db, run.dialog_id, &roles).await?;
                let words = messages.iter().map(|it| Content::of_command(&it.command).words());
                let words = Vec::from_iter(words).join("\n\n");
                if fits(&words) {
                    self.merge(tx, run, messages, Some(step_id)).await?;
                    Some(words)
                } else {
                    None
                }
            }
        };
        let asker = run_states::load(&mut tx.db, asker).await?.ok_or(Error::NotFound)?;
        if let Some(sign_in) = who.sign_in {
            sign_ins::set_approver(&mut tx.db, run.id, sign_in).await?;
        }
        let answer = ApprovalAnswer::new(Decision::Deny, reason);
        let input = RunInput::Decide { step_id, answer, roles: who.roles.clone() };
        self.advance_family(tx, asker, input, None).await.map(drop)
    }

    /// Whether the server answers the run with no model.
    async fn is_direct(&self, db: &mut Db, run: &RunState) -> Result<bool> {
        let request =
            rewinds::request_of(db, run.dialog_id, run.id).await?.ok_or(Error::NotFound)?;
        let Input::Action { action, .. } = &request.command.input else { return Ok(false) };
        let agent = self.config.agents.get(&run.agent);
        Ok(request.call.is_some() || agent.is_some_and(|it| it.actions.contains_key(&action.name)))
    }

    /// Counts a command that has joined the line against its owner's quotas, and uses its key.
    async fn charge_for(
        &self,
        tx: &mut Transaction,
        dialog_id: DialogId,
        &Candidate { run_id, who, command, key, .. }: &Candidate<'_>,
    ) -> Result<()> {
        let (owner, limits) = (&who.owner, &self.config.limits);
        if pending::count(&mut tx.db, dialog_id).await? > limits.waiting_commands.into() {
            return Err(Error::full(format!(
                "A dialog may have {} commands waiting. Wait for the answer, or withdraw one.",
                limits.waiting_commands
            )));
        }
        locks::lock_owner(&mut tx.db, owner).await?;
        let standing = admission::read(&mut tx.db, owner, Some(dialog_id), key).await?;
        // A request to another dialog has just taken it.
        if standing.used_key.is_some() {
            return Err(Error::KeyReused);
        }
        // Unfinished runs count when its turn comes.
        let quota = QuotaUse { unfinished_runs: 0, ..standing.quota };
        let count = quota.admit(&limits.quotas(), standing.now)?;
        let mut edit = LogEdit::new(dialog_id, logs::head(&mut tx.db, dialog_id.into()).await?);
        edit.dialog(owner).admission = Some(Admission {
            quota_version: standing.quota_version,
            since: count.since,
            commands: count.commands,
            key: None,
            fingerprint: None,
        });
        tx.save(edit).await?;
        if let Some((key, dialog)) = key.zip(standing.dialog) {
            let mut key = key.clone();
            if self.may_hold_password(&mut tx.db, dialog_id, &dialog.catalog_hash, command).await? {
                key.fingerprint.clear();
            }
            keys::insert(&mut tx.db, owner, &key, run_id.into()).await?;
        }
        Ok(())
    }

    /// A click that does not fit the stored surfaces may be on a draft, of which nothing is known.
    async fn may_hold_password(
        &self,
        db: &mut Db,
        dialog_id: DialogId,
        catalog_hash: &str,
        command: &Command,
    ) -> Result<bool> {
        if command.has_typed_password() || !command.input.is_action() {
            return Ok(command.has_typed_password());
        }
        let catalog = self.catalogs().get(db, catalog_hash).await?;
        let stored = surfaces::named(db, dialog_id, &command.surface_ids()).await?;
        let checked = command.check_against(&catalog, stored, &self.config.limits.ui);
        Ok(checked.ok().and_then(|it| it.click).is_none_or(|click| !click.passwords.is_empty()))
    }
}

async fn active_run(db: &mut Db, owner: &Owner, id: DialogId) -> Result<Option<LoadedRun>> {
    match dialogs::row(db, owner, id).await?.active_run {
        Some(run_id) => run_states::load(db, run_id).await,
        None => Ok(None),
    }
}
