//! Accepting a user's command. A refused one leaves nothing, and a repeated one runs once.

use super::admission::Candidate;
use super::core::Engine;
use super::log_edit::LogEdit;
use super::new_run::{Queued, hidden_dialog};
use super::transaction::{Transaction, made_with};
use crate::domain::{
    Command, DialogId, Error, IdempotencyKey, Identity, LogHead, NewDialog, Owner, Replacement,
    Result, Run, RunId, Source, WhenBusy,
};
use crate::store::admission::{self, OpenDialog};
use crate::store::changes::NewDialogRow;
use crate::store::{Db, keys, runs, threads};

/// Where a command goes.
#[derive(Clone, Debug)]
pub enum Target {
    Dialog(DialogId),
    /// In place of an earlier command, whose dialog goes back to before it.
    Replace(Replacement),
    /// A dialog of its own, which is never listed or continued.
    OneShot(NewDialog),
    /// The dialog that the client calls by this name, made if there is none or it gives no name.
    Thread(Option<String>, NewDialog),
}

impl Target {
    /// `None` if the command may have to make its dialog.
    pub fn dialog_id(&self) -> Option<DialogId> {
        match self {
            Self::Dialog(id) | Self::Replace(Replacement { dialog_id: id, .. }) => Some(*id),
            Self::OneShot(_) | Self::Thread(..) => None,
        }
    }
}

/// A command's run.
pub struct Accepted {
    pub run: Run,
    /// The number of its first event, unless the command was a repeat.
    pub fresh_at: Option<i64>,
}

pub(super) enum Plan {
    Start(Box<(LogEdit, Queued)>),
    Repeat(RunId),
    /// The thread's name belongs to this dialog.
    Redirect(DialogId),
}

impl Engine {
    pub async fn accept(
        &self,
        who: &Identity,
        target: &Target,
        command: &Command,
        key: Option<&IdempotencyKey>,
    ) -> Result<Accepted> {
        self.accept_or(WhenBusy::Reject, who, target, command, key).await
    }

    /// Starts the command's run at the end of a dialog that is idle.
    pub(super) async fn append(
        &self,
        who: &Identity,
        target: &Target,
        command: &Command,
        key: Option<&IdempotencyKey>,
    ) -> Result<Accepted> {
        let (mut target, mut needs_locks) = (target.clone(), false);
        loop {
            let mut tx = match needs_locks {
                true => Some(self.lock_target(&who.owner, &target).await?),
                false => None,
            };
            let (run_id, mut unlocked) = (RunId::generate(), self.db());
            let candidate = Candidate { run_id, who, command, source: Source::User, key };
            let db = tx.as_mut().map_or(&mut unlocked, |tx| &mut tx.db);
            match self.plan(db, candidate, &target).await? {
                Plan::Repeat(id) => {
                    return Ok(Accepted {
                        run: runs::get(db, &who.owner, id).await?,
                        fresh_at: None,
                    });
                }
                Plan::Redirect(id) => target = Target::Dialog(id),
                Plan::Start(start) => {
                    let (edit, queued) = *start;
                    if self.save_queued(tx, edit, &queued).await? {
                        self.0.backlog.add_one();
                        let run = Run::queued(run_id, queued.run.dialog_id, queued.now);
                        return Ok(Accepted { run, fresh_at: Some(queued.event.seq) });
                    }
                    needs_locks = true;
                }
            }
        }
    }

    /// The id of what this very request has made before, if it has.
    pub async fn made_before<Id: From<uuid::Uuid>>(
        &self,
        owner: &Owner,
        key: &IdempotencyKey,
    ) -> Result<Option<Id>> {
        let used = keys::find(&mut self.db(), owner, key).await?;
        Ok(key.made_before(used.as_ref()).unwrap_or_default())
    }

    async fn lock_target(&self, owner: &Owner, target: &Target) -> Result<Transaction> {
        let mut tx = match target.dialog_id() {
            Some(id) => self.lock_log(id).await?,
            // Nobody else can see a new dialog before the commit.
            None => self.begin().await?,
        };
        self.lock_quotas(&mut tx.db, owner).await?;
        Ok(tx)
    }

    pub(super) async fn plan(
        &self,
        db: &mut Db,
        candidate: Candidate<'_>,
        target: &Target,
    ) -> Result<Plan> {
        let (owner, key) = (&candidate.who.owner, candidate.key);
        let mut standing = admission::read(db, owner, target.dialog_id(), key).await?;
        // A thread is made only by a command. So the quota's version, read first, guards this too.
        if let Target::Thread(Some(name), new) = target
            && let Some(named) = threads::find(db, owner, &new.agent, name).await?
        {
            return Ok(Plan::Redirect(named.dialog_id));
        }
        let (dialog, new_dialog) = match target {
            Target::Dialog(_) | Target::Replace(_) => {
                (standing.dialog.take().ok_or(Error::NotFound)?, None)
            }
            Target::OneShot(new) => (unmade(new), Some(dialog_row(new, standing.now))),
            Target::Thread(name, new) => {
                let row = NewDialogRow {
                    listed: true,
                    thread: name.clone(),
                    ..dialog_row(new, standing.now)
                };
                (unmade(new), Some(row))
            }
        };
        if let Some(key) = key
            && let Some(id) = key.made_before(standing.used_key.as_ref())?
        {
            return Ok(Plan::Repeat(id));
        }
        match (self.admit(db, candidate, dialog, standing).await, key) {
            (Ok((mut edit, queued)), _) => {
                edit.dialog(owner).new_dialog = new_dialog;
                Ok(Plan::Start((edit, queued).into()))
            }
            // Some refusals rest on a later read, which may have seen this request's own run.
            (Err(refusal), Some(key)) if !refusal.is_unavailable() => {
                made_with(db, owner, key).await?.map(Plan::Repeat).ok_or(refusal)
            }
            (Err(refusal), _) => Err(refusal),
        }
    }

    /// Says whether it was stored. In a transaction, it always is.
    pub(super) async fn save_queued(
        &self,
        tx: Option<Transaction>,
        edit: LogEdit,
        queued: &Queued,
    ) -> Result<bool> {
        match tx {
            Some(mut tx) => {
                tx.save(edit).await?;
                self.tell_features(&mut tx, &queued.as_change()).await?;
                tx.commit().await.map(|()| true)
            }
            None if self.counts_tenants() || self.is_watched(&queued.as_change()) => Ok(false),
            None => self.0.group_commit.try_save(edit, false).await,
        }
    }
}

pub(super) fn dialog_row(new: &NewDialog, now: chrono::DateTime<chrono::Utc>) -> NewDialogRow {
    NewDialogRow {
        title: new.title.clone(),
        ..hidden_dialog(&new.agent, new.catalog_id(), new.catalog.hash(), now)
    }
}

/// A dialog that the command's own edit makes.
fn unmade(new: &NewDialog) -> OpenDialog {
    OpenDialog {
        id: DialogId::generate(),
        head: LogHead::default(),
        agent: new.agent.clone(),
        catalog_hash: new.catalog.hash().into(),
        active_run: None,
        renderer_errors: Vec::new(),
    }
}
