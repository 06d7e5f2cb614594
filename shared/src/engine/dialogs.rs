//! What an owner does to a dialog, besides sending commands.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::Value;
use surfaced_catalog::Catalog;

use super::accept::dialog_row;
use super::core::Engine;
use super::log_edit::LogEdit;
use crate::domain::{
    Dialog, DialogId, DialogSummary, Error, IdempotencyKey, LogHead, NewDialog, Owner, Result,
};
use crate::store::changes::NewDialogRow;
use crate::store::{Db, dialogs, records};

/// The agent reads this many of the latest reports. A broken renderer can send very many.
const RENDERER_ERRORS_KEPT: usize = 8;

impl Engine {
    pub async fn create_dialog(
        &self,
        owner: &Owner,
        new: &NewDialog,
        key: Option<&IdempotencyKey>,
    ) -> Result<Dialog> {
        let (id, mut tx) = (DialogId::generate(), self.begin().await?);
        if let Some(earlier) = tx.lock_owner_and_use_key(owner, key, id).await? {
            return dialogs::get(&mut tx.db, owner, earlier).await;
        }
        let now = self.ensure_may_start_dialog(&mut tx.db, owner).await?;
        let mut edit = LogEdit::new(id, LogHead::default());
        edit.dialog(owner).new_dialog = Some(NewDialogRow { listed: true, ..dialog_row(new, now) });
        tx.save(edit).await?;
        tx.commit().await?;
        let summary = DialogSummary {
            id,
            title: new.title.clone(),
            agent: new.agent.clone(),
            catalog_id: new.catalog_id().into(),
            created_at: now,
            active_at: now,
        };
        Ok(Dialog {
            summary,
            active_run: None,
            pending: Vec::new(),
            withdrawn: Vec::new(),
            surfaces: Vec::new(),
            a2ui: Vec::new(),
            cursor: 0,
        })
    }

    /// The owner must be locked. Returns the database's time.
    pub(super) async fn ensure_may_start_dialog(
        &self,
        db: &mut Db,
        owner: &Owner,
    ) -> Result<DateTime<Utc>> {
        let (recent, now) = dialogs::count_recent(db, owner).await?;
        let most = self.config.limits.dialogs_per_minute;
        if recent >= most.into() {
            return Err(Error::full(format!("You may start {most} dialogs a minute.")));
        }
        Ok(now)
    }

    pub async fn rename_dialog(&self, owner: &Owner, id: DialogId, title: &str) -> Result<Dialog> {
        let (mut tx, _) = self.lock_dialog(owner, id).await?;
        dialogs::set_title(&mut tx.db, id, title).await?;
        tx.commit().await?;
        dialogs::get(&mut self.db(), owner, id).await
    }

    /// Removes the dialog with all that is in it, stops its run and closes its streams.
    pub async fn delete_dialog(&self, owner: &Owner, id: DialogId) -> Result<()> {
        let (mut tx, _) = self.lock_dialog(owner, id).await?;
        tx.delete_dialog(id).await?;
        tx.commit().await
    }

    /// The document that the dialog was created with.
    pub async fn dialog_catalog(&self, owner: &Owner, id: DialogId) -> Result<Arc<Catalog>> {
        let dialog = dialogs::row(&mut self.db(), owner, id).await?;
        self.catalogs().get(&mut self.db(), &dialog.catalog_hash).await
    }

    /// Refused during a run, whose own update would overwrite this one unseen.
    pub async fn set_task_state(&self, owner: &Owner, id: DialogId, state: &Value) -> Result<()> {
        let (mut tx, dialog) = self.lock_dialog(owner, id).await?;
        if let Some(active) = dialog.active_run {
            return Err(Error::DialogBusy(active));
        }
        dialogs::set_task_state(&mut tx.db, id, state).await?;
        tx.commit().await
    }

    /// Keeps a renderer's report for the agent's next turn, and for the timeline of a run.
    pub async fn report_renderer_error(
        &self,
        owner: &Owner,
        id: DialogId,
        error: Value,
    ) -> Result<()> {
        let (mut tx, dialog) = self.lock_dialog(owner, id).await?;
        records::add_renderer_error(&mut tx.db, id, &error).await?;
        let mut errors = dialog.renderer_errors.0;
        errors.retain(|earlier| *earlier != error);
        errors.push(error);
        let latest = &errors[errors.len().saturating_sub(RENDERER_ERRORS_KEPT)..];
        dialogs::set_renderer_errors(&mut tx.db, id, latest).await?;
        tx.commit().await
    }
}
