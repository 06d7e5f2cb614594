use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::types::Json;
use surfaced_catalog::{Catalog, PROTOCOL_VERSION};
use uuid::Uuid;

use super::runs::{RunRow, run_columns};
use super::surfaces::{self, StoredSurfaces, surfaces_of_dialog};
use super::{IdempotencyKey, PageRequest, Result, Store, StoreError, Tx, json, queue};
use crate::bus::Notice;
use crate::{Dialog, DialogSummary, Owner, Page};

/// The agent reads this many of the latest reports. A broken renderer can send very many.
const RENDERER_ERRORS_KEPT: usize = 8;

#[derive(Clone, Debug)]
pub struct NewDialog {
    pub agent: String,
    pub title: Option<String>,
    /// One that [`Store::save_catalog`] has stored.
    pub catalog: Arc<Catalog>,
}

pub(super) async fn insert(
    tx: &mut Tx,
    owner: &Owner,
    id: Uuid,
    new: &NewDialog,
    listed: bool,
) -> Result<DialogSummary> {
    Ok(sqlx::query_as(
        "INSERT INTO dialogs
             (id, tenant, user_name, agent, title, listed, protocol, catalog_id, catalog_hash)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
         RETURNING id, title, agent, catalog_id, created_at, active_at",
    )
    .bind(id)
    .bind(&owner.tenant)
    .bind(&owner.user)
    .bind(&new.agent)
    .bind(&new.title)
    .bind(listed)
    .bind(PROTOCOL_VERSION)
    .bind(new.catalog.id())
    .bind(new.catalog.hash())
    .fetch_one(&mut **tx)
    .await?)
}

/// What a writer needs to know of a dialog whose lock it holds.
#[derive(sqlx::FromRow)]
pub(super) struct Locked {
    pub agent: String,
    pub catalog_hash: String,
    pub last_seq: i64,
    pub active_run: Option<Uuid>,
    pub renderer_errors: Json<Vec<Value>>,
}

impl Locked {
    /// A dialog that this transaction has made.
    pub fn fresh(agent: &str, catalog_hash: String) -> Self {
        let (agent, renderer_errors) = (agent.into(), Json::default());
        Self { agent, catalog_hash, last_seq: 0, active_run: None, renderer_errors }
    }

    pub async fn read(tx: &mut Tx, owner: &Owner, id: Uuid) -> Result<Self> {
        sqlx::query_as(
            "SELECT agent, catalog_hash, last_seq, renderer_errors,
                    (SELECT id FROM runs WHERE dialog_id = d.id AND finished_at IS NULL) AS active_run
             FROM dialogs d WHERE id = $1 AND tenant = $2 AND user_name = $3 AND listed",
        )
        .bind(id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(&mut **tx)
        .await?
        .ok_or(StoreError::NotFound)
    }

    pub fn ensure_idle(&self) -> Result<()> {
        self.active_run.map_or(Ok(()), |run_id| Err(StoreError::DialogBusy(run_id)))
    }
}

#[derive(sqlx::FromRow)]
struct Snapshot {
    #[sqlx(flatten)]
    summary: DialogSummary,
    last_seq: i64,
    surfaces: StoredSurfaces,
    active_run: Option<Json<RunRow>>,
}

impl Store {
    pub async fn create_dialog(
        &self,
        owner: &Owner,
        new: &NewDialog,
        key: Option<&IdempotencyKey>,
    ) -> Result<Dialog> {
        let id = Uuid::now_v7();
        let mut tx = self.pool.begin().await?;
        if let Some(key) = key
            && let Some(made) = key.take(&mut tx, owner, id).await?
        {
            tx.rollback().await?;
            return self.dialog(owner, made).await;
        }
        self.admit_dialog(&mut tx, owner).await?;
        let summary = insert(&mut tx, owner, id, new, true).await?;
        tx.commit().await?;
        Ok(Dialog { summary, active_run: None, surfaces: Vec::new(), a2ui: Vec::new(), cursor: 0 })
    }

    /// One statement, so that surfaces, run and cursor are of the same moment.
    pub async fn dialog(&self, owner: &Owner, id: Uuid) -> Result<Dialog> {
        let snapshot: Snapshot = sqlx::query_as(concat!(
            "SELECT id, title, agent, catalog_id, created_at, active_at, last_seq, ",
            surfaces_of_dialog!(),
            " AS surfaces, (SELECT row_to_json(run) FROM (SELECT ",
            run_columns!(),
            " FROM runs r WHERE dialog_id = d.id AND finished_at IS NULL) AS run) AS active_run
             FROM dialogs d WHERE id = $1 AND tenant = $2 AND user_name = $3 AND listed"
        ))
        .bind(id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(&self.pool)
        .await?
        .ok_or(StoreError::NotFound)?;
        let (stored, revisions) = surfaces::split(snapshot.surfaces.0);
        let active_run = snapshot.active_run.map(|run| run.0);
        Ok(Dialog {
            summary: snapshot.summary,
            // A draft lives only in events, so a reader must see the active run from its start.
            cursor: active_run.as_ref().map_or(snapshot.last_seq, |run| run.first_seq - 1),
            active_run: active_run.map(Into::into),
            surfaces: revisions,
            a2ui: stored.replay(),
        })
    }

    /// Most recently active first.
    pub async fn dialogs(
        &self,
        owner: &Owner,
        request: &PageRequest,
    ) -> Result<Page<DialogSummary>> {
        let (micros, before_id): (Option<i64>, Option<Uuid>) = request.after()?.unzip();
        let time = |micros| DateTime::<Utc>::from_timestamp_micros(micros).filter(|_| micros >= 0);
        let before = micros.map(|micros| time(micros).ok_or(StoreError::BadCursor)).transpose()?;
        let rows: Vec<DialogSummary> = sqlx::query_as(
            "SELECT id, title, agent, catalog_id, created_at, active_at FROM dialogs
             WHERE tenant = $1 AND user_name = $2 AND listed
               AND (active_at, id) < (coalesce($3, 'infinity'), $4)
             ORDER BY active_at DESC, id DESC LIMIT $5",
        )
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(before)
        .bind(before_id.unwrap_or(Uuid::max()))
        .bind(request.rows())
        .fetch_all(&self.pool)
        .await?;
        request.page(rows, |row| (row.active_at.timestamp_micros(), row.id))
    }

    pub async fn rename_dialog(&self, owner: &Owner, id: Uuid, title: &str) -> Result<Dialog> {
        let (mut tx, _) = self.lock_dialog(owner, id).await?;
        let sql = "UPDATE dialogs SET title = $2 WHERE id = $1";
        sqlx::query(sql).bind(id).bind(title).execute(&mut *tx).await?;
        tx.commit().await?;
        self.dialog(owner, id).await
    }

    /// Removes the dialog with all that is in it, stops its run and closes its streams.
    pub async fn delete_dialog(&self, owner: &Owner, id: Uuid) -> Result<()> {
        let (tx, _) = self.lock_dialog(owner, id).await?;
        self.remove_dialog(tx, id).await
    }

    /// `tx` must hold the dialog's lock.
    pub(super) async fn remove_dialog(&self, mut tx: Tx, id: Uuid) -> Result<()> {
        let unfinished: Vec<Uuid> = sqlx::query_scalar(
            "WITH RECURSIVE family AS (
                 SELECT id FROM runs WHERE dialog_id = $1 AND finished_at IS NULL
                 UNION ALL SELECT r.id FROM family JOIN dialogs d ON d.parent_run_id = family.id
                     JOIN runs r ON r.dialog_id = d.id AND r.finished_at IS NULL)
             SELECT id FROM family",
        )
        .bind(id)
        .fetch_all(&mut *tx)
        .await?;
        sqlx::query("DELETE FROM dialogs WHERE id = $1").bind(id).execute(&mut *tx).await?;
        for run_id in &unfinished {
            queue::remove(&mut tx, *run_id).await?;
        }
        tx.commit().await?;
        unfinished.into_iter().for_each(|run_id| self.bus.stops.publish(run_id));
        self.bus.notices.publish(Notice::Deleted { dialog_id: id });
        Ok(())
    }

    /// The document that the dialog was created with.
    pub async fn dialog_catalog(&self, owner: &Owner, id: Uuid) -> Result<Arc<Catalog>> {
        let mut tx = self.pool.begin().await?;
        let dialog = Locked::read(&mut tx, owner, id).await?;
        self.catalogs.get(&mut *tx, &dialog.catalog_hash).await
    }

    pub async fn task_state(&self, owner: &Owner, id: Uuid) -> Result<Value> {
        sqlx::query_scalar(
            "SELECT task_state FROM dialogs WHERE id = $1 AND tenant = $2 AND user_name = $3 AND listed",
        )
        .bind(id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(&self.pool)
        .await?
        .ok_or(StoreError::NotFound)
    }

    /// Refused during a run, whose own update would overwrite this one unseen.
    pub async fn set_task_state(&self, owner: &Owner, id: Uuid, state: &Value) -> Result<()> {
        let (mut tx, dialog) = self.lock_dialog(owner, id).await?;
        dialog.ensure_idle()?;
        let sql = "UPDATE dialogs SET task_state = $2::json WHERE id = $1";
        sqlx::query(sql).bind(id).bind(json(state)?).execute(&mut *tx).await?;
        Ok(tx.commit().await?)
    }

    /// Keeps a renderer's report for the agent's next turn.
    pub async fn report_renderer_error(&self, owner: &Owner, id: Uuid, error: Value) -> Result<()> {
        let (mut tx, Locked { renderer_errors: Json(mut errors), .. }) =
            self.lock_dialog(owner, id).await?;
        errors.retain(|earlier| *earlier != error);
        errors.push(error);
        let latest = &errors[errors.len().saturating_sub(RENDERER_ERRORS_KEPT)..];
        let sql = "UPDATE dialogs SET renderer_errors = $2::json WHERE id = $1";
        sqlx::query(sql).bind(id).bind(json(&latest)?).execute(&mut *tx).await?;
        Ok(tx.commit().await?)
    }

    pub(super) async fn lock_dialog(&self, owner: &Owner, id: Uuid) -> Result<(Tx, Locked)> {
        let mut tx = self.begin_locked(id).await?;
        let dialog = Locked::read(&mut tx, owner, id).await?;
        Ok((tx, dialog))
    }
}
