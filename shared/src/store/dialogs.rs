use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::postgres::PgRow;
use sqlx::types::Json;
use sqlx::{FromRow, Row};
use surfaced_catalog::Surfaces;
use uuid::Uuid;

use super::database::Db;
use super::pending::{InLine, Offered, pending_of_dialog};
use super::runs::{RunRow, run_columns};
use super::statement::sql;
use super::surfaces::surfaces_of_dialog;
use super::types::json;
use crate::domain::{
    Dialog, DialogId, DialogSummary, Error, KeptEvents, ListedDialog, Owner, Page, PageRequest,
    Result, RunId, StoredSurface, SurfaceRevision,
};

impl FromRow<'_, PgRow> for DialogSummary {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            title: row.try_get("title")?,
            agent: row.try_get("agent")?,
            catalog_id: row.try_get("catalog_id")?,
            created_at: row.try_get("created_at")?,
            active_at: row.try_get("active_at")?,
        })
    }
}

#[derive(FromRow)]
struct Snapshot {
    #[sqlx(flatten)]
    summary: DialogSummary,
    last_seq: i64,
    surfaces: Json<Vec<StoredSurface>>,
    active_run: Option<Json<RunRow>>,
    pending: Option<Json<Vec<InLine>>>,
    withdrawn: Option<Json<Vec<Offered>>>,
}

/// One statement, so that surfaces, run and cursor are of the same moment.
pub async fn get(db: &mut Db, owner: &Owner, id: DialogId) -> Result<Dialog> {
    let Snapshot { summary, last_seq, surfaces: Json(stored), active_run, pending, withdrawn } = sql!(
        concat!(
            "SELECT id, title, agent, catalog_id, created_at, active_at, last_seq, ",
            pending_of_dialog!(),
            ", ",
            surfaces_of_dialog!(),
            " AS surfaces, (SELECT row_to_json(run) FROM (SELECT ",
            run_columns!(),
            " FROM surfaced.runs r WHERE dialog_id = d.id AND finished_at IS NULL) run) AS active_run
             FROM surfaced.dialogs d JOIN surfaced.logs USING (id)
             WHERE id = $1 AND (tenant = $2 AND user_name = $3 AND listed) IS TRUE"
        ),
        id,
        &owner.tenant,
        &owner.user,
    )
    .one(db)
    .await?;
    let active_run = active_run.map(|run| run.0);
    let revision = |stored: &StoredSurface| SurfaceRevision {
        id: stored.surface.id().into(),
        revision: stored.revision,
    };
    Ok(Dialog {
        summary,
        // A draft lives only in events, so a reader must see the active run from its start.
        cursor: active_run.as_ref().map_or(last_seq, |run| run.first_seq - 1),
        active_run: active_run.map(Into::into),
        pending: pending.into_iter().flat_map(|all| all.0).map(Into::into).collect(),
        withdrawn: withdrawn.into_iter().flat_map(|all| all.0).map(Into::into).collect(),
        surfaces: stored.iter().map(revision).collect(),
        a2ui: Surfaces::from_iter(stored.into_iter().map(|stored| stored.surface)).replay(),
    })
}

/// What a dialog is set to, and whether it is busy.
#[derive(FromRow)]
pub struct DialogRow {
    pub agent: String,
    pub catalog_hash: String,
    pub task_state: Value,
    pub renderer_errors: Json<Vec<Value>>,
    pub active_run: Option<RunId>,
    #[sqlx(flatten)]
    pub kept: KeptEvents,
}

pub async fn row(db: &mut Db, owner: &Owner, id: DialogId) -> Result<DialogRow> {
    sql!(
        "SELECT agent, catalog_hash, task_state, renderer_errors, pruned_seq, last_seq,
             (SELECT id FROM surfaced.runs WHERE dialog_id = d.id AND finished_at IS NULL) AS active_run
         FROM surfaced.dialogs d JOIN surfaced.logs USING (id)
         WHERE id = $1 AND (tenant = $2 AND user_name = $3 AND listed) IS TRUE",
        id,
        &owner.tenant,
        &owner.user,
    )
    .one(db)
    .await
}

/// Most recently active first.
pub async fn list(db: &mut Db, owner: &Owner, request: &PageRequest) -> Result<Page<ListedDialog>> {
    let (before, before_id) = page_start(request)?;
    let rows: Vec<DialogSummary> = sql!(
        "SELECT id, title, agent, catalog_id, created_at, active_at FROM surfaced.dialogs
         WHERE tenant = $1 AND user_name = $2 AND listed
           AND (active_at, id) < (coalesce($3::timestamptz, 'infinity'), $4)
         ORDER BY active_at DESC, id DESC LIMIT $5",
        &owner.tenant,
        &owner.user,
        before,
        before_id,
        request.rows(),
    )
    .all(db)
    .await?;
    request.page(rows, page_key)
}

/// The `active_at` and the id of the last dialog on the page before.
pub(super) fn page_start(request: &PageRequest) -> Result<(Option<DateTime<Utc>>, Uuid)> {
    let (micros, before_id): (Option<i64>, Option<Uuid>) = request.after()?.unzip();
    let time = |micros| DateTime::<Utc>::from_timestamp_micros(micros).filter(|_| micros >= 0);
    let before = micros.map(|micros| time(micros).ok_or(Error::BadCursor)).transpose()?;
    Ok((before, before_id.unwrap_or(Uuid::max())))
}

pub(super) fn page_key(dialog: &DialogSummary) -> (i64, DialogId) {
    (dialog.active_at.timestamp_micros(), dialog.id)
}

/// How many of the owner's were active in the last minute, and the time.
pub async fn count_recent(db: &mut Db, owner: &Owner) -> Result<(i64, DateTime<Utc>)> {
    sql!(
        "SELECT count(*), now() FROM surfaced.dialogs
         WHERE tenant = $1 AND user_name = $2 AND listed AND active_at > now() - interval '1 minute'",
        &owner.tenant,
        &owner.user,
    )
    .one(db)
    .await
}

/// All of the owner's but those of delegated runs, which go with their parents.
pub async fn ids_of(db: &mut Db, owner: &Owner) -> Result<Vec<DialogId>> {
    sql!(
        "SELECT id FROM surfaced.dialogs WHERE tenant = $1 AND user_name = $2 AND parent_run_id IS NULL",
        &owner.tenant,
        &owner.user,
    )
    .may_take_long()
    .values(db)
    .await
}

/// The id and the hash of the catalog that it is pinned to.
pub async fn catalog_of(db: &mut Db, id: DialogId) -> Result<(String, String)> {
    sql!("SELECT catalog_id, catalog_hash FROM surfaced.dialogs WHERE id = $1", id).one(db).await
}

pub async fn set_title(db: &mut Db, id: DialogId, title: &str) -> Result<()> {
    sql!("UPDATE surfaced.dialogs SET title = $2 WHERE id = $1", id, title).execute(db).await
}

pub async fn set_task_state(db: &mut Db, id: DialogId, state: &Value) -> Result<()> {
    sql!(
        "WITH earlier AS (
             INSERT INTO surfaced.earlier_task_states (dialog_id, turn, task_state)
             SELECT id, turns, task_state FROM surfaced.dialogs WHERE id = $1 AND turns > 0
             ON CONFLICT DO NOTHING)
         UPDATE surfaced.dialogs SET task_state = $2 WHERE id = $1",
        id,
        json(state)?,
    )
    .execute(db)
    .await
}

/// Also moves the log's version, since a command that has read the old errors would clear these.
pub async fn set_renderer_errors(db: &mut Db, id: DialogId, errors: &[Value]) -> Result<()> {
    sql!(
        "WITH moved AS (UPDATE surfaced.logs SET version = version + 1 WHERE id = $1)
         UPDATE surfaced.dialogs SET renderer_errors = $2 WHERE id = $1",
        id,
        json(&errors)?,
    )
    .execute(db)
    .await
}

pub async fn mark_active(db: &mut Db, id: DialogId) -> Result<()> {
    sql!("UPDATE surfaced.dialogs SET active_at = now() WHERE id = $1", id).execute(db).await
}

/// Deletes it with all that is in it. Returns the runs that were unfinished, whose jobs go too.
pub async fn delete(db: &mut Db, id: DialogId) -> Result<Vec<RunId>> {
    sql!(
        "WITH own AS (SELECT id FROM surfaced.runs WHERE dialog_id = $1 AND finished_at IS NULL),
         unfinished AS (
             SELECT id FROM own UNION ALL SELECT id FROM surfaced.runs
             WHERE ancestors <> '{}' AND ancestors[1] = (SELECT id FROM own) AND finished_at IS NULL),
         jobs AS (DELETE FROM apalis.jobs WHERE id = ANY(ARRAY(SELECT id::text FROM unfinished))),
         dialog AS (DELETE FROM surfaced.dialogs WHERE id = $1)
         SELECT id FROM unfinished",
        id
    )
    .may_take_long()
    .values(db)
    .await
}

/// That of the dialog with this id, or else of the dialog that has a run with it.
pub async fn catalog_id(db: &mut Db, id: uuid::Uuid) -> Result<Option<String>> {
    let row: Option<(String,)> = sql!(
        "SELECT catalog_id FROM surfaced.dialogs
         WHERE id = coalesce((SELECT dialog_id FROM surfaced.runs WHERE id = $1), $1)",
        id
    )
    .optional(db)
    .await?;
    Ok(row.map(|(id,)| id))
}
