//! Whether a dialog takes a command now. This only reads, so a refusal costs little.

use surfaced_catalog::{Surfaces, urls_from_user, urls_in_value};

use super::core::Engine;
use super::leftovers::agent_announcement;
use super::log_edit::LogEdit;
use super::new_run::{NewRun, Queued};
use crate::domain::life::RunState;
use crate::domain::{
    Command, Error, IdempotencyKey, Identity, Input, Owner, Result, RunId, Source, ensure_few_urls,
};
use crate::store::admission::{OpenDialog, Standing};
use crate::store::changes::Admission;
use crate::store::{Db, announcements, locks, quotas, surfaces, usage};

/// A command that asks to become a run.
pub(super) struct Candidate<'a> {
    pub run_id: RunId,
    pub who: &'a Identity,
    pub command: &'a Command,
    pub source: Source,
    pub key: Option<&'a IdempotencyKey>,
}

impl Engine {
    /// Returns the edit that queues the command's run, or else why it is refused.
    pub(super) async fn admit(
        &self,
        db: &mut Db,
        Candidate { run_id, who, command, source, key }: Candidate<'_>,
        dialog: OpenDialog,
        Standing { mut quota, quota_version, now, .. }: Standing,
    ) -> Result<(LogEdit, Queued)> {
        // What no waiting would mend is said first.
        self.ensure_agent_is_open(db, who, &dialog.agent).await?;
        if let Some(active) = dialog.active_run {
            return Err(Error::DialogBusy(active));
        }
        let limits = &self.config.limits;
        self.0.backlog.ensure_room(db, limits.unfinished_runs.into()).await?;
        if self.counts_tenants() {
            quota.unfinished_runs_of_tenant =
                quotas::unfinished_runs_of_tenant(db, &who.owner.tenant).await?;
        }
        if limits.quotas().needs_the_ledger() {
            quota.spent = usage::spent(db, &who.owner, now.date_naive()).await?;
        }
        let count = quota.admit(&limits.quotas(), now)?;

        let run = RunState {
            expires_at: limits.timeouts().end_of_queueing(&source, now),
            ..RunState::queued(run_id, dialog.id, dialog.agent.clone(), who.clone(), source)
        };
        let mut new =
            NewRun { runs_ahead: quota.unfinished_runs, ..NewRun::plain(run, command, now) };
        self.check_against_surfaces(db, &dialog, command, &mut new).await?;
        // Any other sender's text was checked when it was stored.
        if new.run.source == Source::User {
            ensure_few_urls(&new.urls)?;
        }
        new.renderer_errors = dialog.renderer_errors;

        let has_password = !new.passwords.is_empty() || command.has_typed_password();
        let mut edit = LogEdit::new(dialog.id, dialog.head);
        edit.dialog(&who.owner).admission = Some(Admission {
            quota_version,
            since: count.since,
            commands: count.commands,
            key: key.map(|key| key.key.clone()),
            fingerprint: key
                .map(|key| if has_password { Vec::new() } else { key.fingerprint.clone() }),
        });
        let queued = new.add_to(&mut edit)?;
        Ok((edit, queued))
    }

    /// That count is exact only under the tenant's lock.
    pub(super) fn counts_tenants(&self) -> bool {
        self.config.limits.unfinished_runs_per_tenant.is_some()
    }

    pub(super) async fn lock_quotas(&self, db: &mut Db, owner: &Owner) -> Result<()> {
        locks::lock_owner(db, owner).await?;
        if self.counts_tenants() {
            locks::lock_tenant(db, &owner.tenant).await?;
        }
        Ok(())
    }

    pub(super) async fn ensure_agent_is_open(
        &self,
        db: &mut Db,
        who: &Identity,
        name: &str,
    ) -> Result<()> {
        match self.config.agents.get(name) {
            Some(agent) if agent.delegate_only || !agent.allow.admits(who) => {
                Err(Error::AgentForbidden(name.into()))
            }
            // Another process may have it, as in a rolling deploy. Its worker applies `allow`.
            None if !announcements::has(db, &agent_announcement(name)).await? => {
                Err(Error::AgentGone(name.into()))
            }
            _ => Ok(()),
        }
    }

    /// Checks a click and the user's typing against the UI that was shown. Only the surfaces that
    /// the command names are read.
    async fn check_against_surfaces(
        &self,
        db: &mut Db,
        dialog: &OpenDialog,
        command: &Command,
        new: &mut NewRun,
    ) -> Result<()> {
        let ids = command.surface_ids();
        if ids.is_empty() {
            return Ok(());
        }
        let catalog = self.catalogs().get(db, &dialog.catalog_hash).await?;
        let stored = surfaces::named(db, dialog.id, &ids).await?;
        let checked = command.check_against(&catalog, stored, &self.config.limits.ui)?;
        if checked.added_bytes > 0 {
            checked
                .ensure_room(surfaces::total_bytes(db, dialog.id).await?, &self.config.limits.ui)?;
        }
        if !urls_in_value(&checked.typed).is_empty() {
            // What the agent put into a form or a button does not become the user's by coming back.
            let shown = surfaces::named(db, dialog.id, &ids)
                .await?
                .into_iter()
                .map(|stored| stored.surface);
            new.urls.extend(urls_from_user(&checked.typed, &Surfaces::from_iter(shown)));
        }
        if let (Input::Action { action, .. }, Some(click)) = (&mut new.command.input, checked.click)
        {
            (*action, new.click_in_words, new.passwords) =
                (click.action, click.in_words, click.passwords);
            new.call = click.call;
        }
        (new.edits, new.edited) = (checked.edits, checked.edited);
        Ok(())
    }
}
