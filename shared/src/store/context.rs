//! What an attempt starts from, in one read whose cost does not grow with the dialog's history, nor
//! with the size of its surfaces.

use serde_json::Value;
use sqlx::types::Json;

use super::database::Db;
use super::run_states::{LoadedRun, StateRow, state_columns, state_tables};
use super::statement::sql;
use super::surfaces::{IndexRow, SurfaceIndex, index_of_dialog};
use crate::domain::{MAX_URLS, PastEntry, PlanItem, Request, Result, RunId};

const MAX_MESSAGES: i64 = 80;

pub struct StoredContext {
    pub run: LoadedRun,
    pub request: Request,
    pub has_steps: bool,
    pub catalog_hash: String,
    pub is_listed: bool,
    pub turn: u32,
    pub history: Vec<PastEntry>,
    pub surfaces: SurfaceIndex,
    pub task_state: Value,
    pub new_task_state: Option<Value>,
    pub plan: Vec<PlanItem>,
    pub trusted_urls: Vec<String>,
}

#[derive(sqlx::FromRow)]
struct Row {
    #[sqlx(flatten)]
    state: StateRow,
    request: Json<Request>,
    catalog_hash: String,
    listed: bool,
    turns: i32,
    history: Option<Json<Vec<PastEntry>>>,
    surfaces: Vec<IndexRow>,
    task_state: Value,
    new_task_state: Option<Value>,
    plan: Option<Json<Vec<PlanItem>>>,
    trusted_urls: Vec<Vec<u8>>,
}

/// Reads somewhat more than `history_bytes` of the history.
pub async fn read(db: &mut Db, run_id: RunId, history_bytes: usize) -> Result<StoredContext> {
    // `pg_column_size` does not unpack a value, so long messages beyond the budget cost nothing. The
    // limits are subqueries, or Postgres would plan the statement anew for their values each time.
    let row: Row = sql!(
        concat!(
            "SELECT ",
            state_columns!(),
            ", d.catalog_hash, r.plan, d.listed, d.turns, d.task_state,
                 r.task_state AS new_task_state, ",
            index_of_dialog!(),
            " AS surfaces,
                 ARRAY(SELECT url FROM surfaced.dialog_urls WHERE dialog_id = d.id AND trusted
                       ORDER BY seq DESC LIMIT (SELECT $4::bigint)) AS trusted_urls,
                 (SELECT json_agg(json_build_object(
                      'content', m.content, 'run_status', coalesce(past.status, m.run_status),
                      'writes', (SELECT json_agg(step ORDER BY id) FROM surfaced.steps
                          WHERE is_write AND m.seq = past.first_seq AND run_id = ANY(past.id || ARRAY(
                              SELECT id FROM surfaced.runs
                              WHERE ancestors <> '{}' AND ancestors[1] = past.id)))
                  ) ORDER BY m.seq DESC)
                  FROM (SELECT seq, run_id, run_status, content,
                            coalesce(sum(least(pg_column_size(content), $2::bigint / 3)) OVER (
                                ORDER BY seq DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
                            ), 0) AS newer_bytes
                        FROM surfaced.messages WHERE dialog_id = d.id AND seq < r.first_seq
                        ORDER BY seq DESC LIMIT (SELECT $3::bigint)) m
                      LEFT JOIN LATERAL (SELECT id, status, first_seq FROM surfaced.runs
                                         WHERE id = m.run_id OFFSET 0) past ON true
                  WHERE m.newer_bytes <= 2 * $2) AS history
             FROM ",
            state_tables!(),
            " WHERE r.id = $1"
        ),
        run_id,
        i64::from(u32::try_from(history_bytes).unwrap_or(u32::MAX)),
        MAX_MESSAGES,
        MAX_URLS as i64,
    )
    .one(db)
    .await?;

    Ok(StoredContext {
        has_steps: row.state.has_steps,
        run: row.state.complete(db, row.request.source.clone()).await?,
        request: row.request.0,
        catalog_hash: row.catalog_hash,
        is_listed: row.listed,
        // A dialog has one unfinished run at most, so that run is its last turn.
        turn: row.turns.unsigned_abs(),
        history: row.history.unwrap_or_default().0,
        surfaces: SurfaceIndex::of(row.surfaces)?,
        task_state: row.task_state,
        new_task_state: row.new_task_state,
        plan: row.plan.unwrap_or_default().0,
        trusted_urls: row.trusted_urls.into_iter().flat_map(String::from_utf8).collect(),
    })
}
