//! What an attempt starts from, in one read whose cost does not grow with the dialog's history, nor
//! with the size of its surfaces.

use serde_json::Value;
use sqlx::types::Json;

use super::database::Db;
use super::pending::{HeardRow, heard_by_run, steering_messages};
use super::rewinds::standing_writes_of_dialog;
use super::run_states::{LoadedRun, StateRow, state_columns, state_tables};
use super::statement::sql;
use super::surfaces::{IndexRow, SurfaceIndex, index_of_dialog};
use crate::domain::{MAX_URLS, PlanItem, Request, Result, RunId, StandingWrite, SteeringMessage};

pub struct StoredContext {
    pub run: LoadedRun,
    pub request: Request,
    pub has_steps: bool,
    pub steering: Vec<SteeringMessage>,
    pub catalog_hash: String,
    pub is_listed: bool,
    pub turn: u32,
    pub surfaces: SurfaceIndex,
    pub task_state: Value,
    pub new_task_state: Option<Value>,
    pub plan: Vec<PlanItem>,
    pub trusted_urls: Vec<String>,
    pub standing_writes: Vec<StandingWrite>,
}

#[derive(sqlx::FromRow)]
struct Row {
    #[sqlx(flatten)]
    state: StateRow,
    request: Json<Request>,
    steering: Option<Json<Vec<HeardRow>>>,
    catalog_hash: String,
    listed: bool,
    turns: i32,
    surfaces: Vec<IndexRow>,
    task_state: Value,
    new_task_state: Option<Value>,
    plan: Option<Json<Vec<PlanItem>>>,
    trusted_urls: Vec<Vec<u8>>,
    standing_writes: Option<Json<Vec<StandingWrite>>>,
}

pub async fn read(db: &mut Db, run_id: RunId) -> Result<StoredContext> {
    // The limit is a subquery, or Postgres would plan the statement anew for its value each time.
    let row: Row = sql!(
        concat!(
            "SELECT ",
            state_columns!(),
            ", d.catalog_hash, r.plan, d.listed, d.turns, d.task_state,
                 r.task_state AS new_task_state, ",
            heard_by_run!(),
            " AS steering, ",
            standing_writes_of_dialog!(),
            " AS standing_writes, ",
            index_of_dialog!(),
            " AS surfaces,
                 ARRAY(SELECT url FROM surfaced.dialog_urls WHERE dialog_id = d.id AND trusted
                       ORDER BY seq DESC LIMIT (SELECT $2::bigint)) AS trusted_urls
             FROM ",
            state_tables!(),
            " WHERE r.id = $1"
        ),
        run_id,
        MAX_URLS as i64,
    )
    .one(db)
    .await?;

    Ok(StoredContext {
        has_steps: row.state.has_steps,
        run: row.state.complete(db, row.request.source.clone()).await?,
        request: row.request.0,
        steering: steering_messages(row.steering),
        catalog_hash: row.catalog_hash,
        is_listed: row.listed,
        // A dialog has one unfinished run at most, so that run is its last turn. A rewind lowers the count.
        turn: row.turns.unsigned_abs(),
        surfaces: SurfaceIndex::of(row.surfaces)?,
        task_state: row.task_state,
        new_task_state: row.new_task_state,
        plan: row.plan.unwrap_or_default().0,
        standing_writes: row.standing_writes.unwrap_or_default().0,
        trusted_urls: row.trusted_urls.into_iter().flat_map(String::from_utf8).collect(),
    })
}
