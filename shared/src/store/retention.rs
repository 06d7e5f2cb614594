//! What is past its age in dialogs. The preview and the deletion read the same query.

use std::fmt;
use std::time::Duration;

use chrono::{DateTime, Utc};

use super::database::Db;
use super::statement::sql;
use crate::domain::{DialogId, Result};

/// What was deleted, or would be. Runs and events count whatever they went with.
#[derive(Clone, Copy, Debug, Default, PartialEq, sqlx::FromRow, derive_more::AddAssign)]
pub struct Pruned {
    pub dialogs: i64,
    pub generations: i64,
    pub runs: i64,
    pub events: i64,
}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dialogs, generations, runs, events } = self;
        write!(f, "dialogs: {dialogs}, generations: {generations}, runs: {runs}, events: {events}")
    }
}

/// What ended before each of these is deleted. What has none is kept.
#[derive(Clone, Copy, Debug)]
pub struct Cutoffs {
    pub events: Option<DateTime<Utc>>,
    pub runs: Option<DateTime<Utc>>,
    pub generations: Option<DateTime<Utc>>,
    pub dialogs: Option<DateTime<Utc>>,
}

/// What is past its age in one dialog.
#[derive(sqlx::FromRow)]
pub struct Due {
    pub id: DialogId,
    pub is_whole: bool,
    /// The runs, and the events, up to these numbers. Neither lies within a run.
    runs_through: i64,
    events_through: i64,
    #[sqlx(flatten)]
    pub count: Pruned,
}

/// The database's clock, which all ages are measured by.
pub async fn now(db: &mut Db) -> Result<DateTime<Utc>> {
    sql!("SELECT now()").value(db).await
}

/// The time, for the one caller in each period whose turn it is to prune.
pub async fn take_turn(db: &mut Db, period: Duration) -> Result<Option<DateTime<Utc>>> {
    sql!(
        "UPDATE surfaced.prune_schedule SET began_at = now() WHERE began_at <= now() - $1::interval
         RETURNING began_at",
        period
    )
    .optional_value(db)
    .await
}

/// The next batch of all dialogs.
pub async fn dialogs_after(db: &mut Db, id: DialogId) -> Result<Vec<DialogId>> {
    sql!("SELECT id FROM surfaced.dialogs WHERE id > $1 ORDER BY id LIMIT 200", id).values(db).await
}

pub async fn due(db: &mut Db, cutoffs: Cutoffs, dialog_ids: &[DialogId]) -> Result<Vec<Due>> {
    // An unfinished run has no `finished_at`, so no comparison here can take it. A delegated run's
    // dialog goes with its parent run. Events between runs, such as a live surface's, go by their own
    // age, up to the first run that stays.
    sql!(
        "SELECT d.id, is_whole, runs_through, events_through,
             (is_whole AND listed)::int::bigint AS dialogs,
             (is_whole AND NOT listed)::int::bigint AS generations,
             (SELECT count(*) FROM surfaced.runs
              WHERE dialog_id = d.id AND first_seq <= runs_through) AS runs,
             events_through - pruned_seq AS events
         FROM surfaced.dialogs d,
             LATERAL (SELECT last_seq, pruned_seq FROM surfaced.logs WHERE id = d.id OFFSET 0) l,
             LATERAL (SELECT count(*) = count(finished_at) AS is_idle, max(finished_at) AS ended_at,
                          max(final_seq) FILTER (WHERE finished_at < $2) AS old_events,
                          max(final_seq) FILTER (WHERE finished_at < $3) AS old_runs,
                          min(first_seq) FILTER (WHERE (finished_at < greatest($2, $3)) IS NOT TRUE)
                              AS first_kept
                      FROM surfaced.runs WHERE dialog_id = d.id) r,
             LATERAL (SELECT (is_idle AND greatest(active_at, ended_at)
                              < CASE WHEN listed THEN $5::timestamptz ELSE $4 END
                 AND NOT EXISTS (SELECT FROM surfaced.waiting_commands WHERE dialog_id = d.id)
                 AND NOT EXISTS (SELECT FROM surfaced.outbox WHERE dialog_id = d.id)
                 ) IS TRUE AS is_whole) w,
             LATERAL (SELECT CASE WHEN is_whole THEN last_seq WHEN listed THEN coalesce(old_runs, 0)
                                  ELSE 0 END AS runs_through) rt,
             LATERAL (SELECT CASE WHEN listed AND greatest($2, $3) IS NOT NULL THEN
                 least(last_seq + 1, first_kept, (
                     SELECT seq FROM surfaced.events
                     WHERE log_id = d.id AND seq > pruned_seq AND stored_at >= greatest($2, $3)
                     ORDER BY seq LIMIT 1)) - 1 END AS between_runs OFFSET 0) b,
             LATERAL (SELECT greatest(pruned_seq, old_events, runs_through, between_runs)
                          AS events_through) et
         WHERE d.id = ANY($1) AND d.parent_run_id IS NULL
           AND (is_whole OR runs_through > 0 OR events_through > pruned_seq)",
        dialog_ids,
        cutoffs.events,
        cutoffs.runs,
        cutoffs.generations,
        cutoffs.dialogs,
    )
    .may_take_long()
    .all(db)
    .await
}

/// Deletes the old runs and events of a dialog that stays.
pub async fn delete_old_turns(db: &mut Db, due: &Due) -> Result<()> {
    sql!(
        "WITH old_events AS (DELETE FROM surfaced.events WHERE log_id = $1 AND seq <= $3),
         pruned AS (UPDATE surfaced.logs SET pruned_seq = $3 WHERE id = $1),
         old_runs AS (DELETE FROM surfaced.runs WHERE dialog_id = $1 AND first_seq <= $2
                      RETURNING status, first_seq, final_seq, finished_at),
         old_commands AS (DELETE FROM surfaced.ended_commands WHERE dialog_id = $1 AND seq <= $2),
         old_turns AS (SELECT turn AS last FROM surfaced.messages WHERE dialog_id = $1 AND seq <= $2
                       ORDER BY seq DESC LIMIT 1),
         old_surfaces AS (DELETE FROM surfaced.earlier_surfaces
                          WHERE dialog_id = $1 AND turn <= (SELECT last FROM old_turns)),
         old_states AS (DELETE FROM surfaced.earlier_task_states
                        WHERE dialog_id = $1 AND turn <= (SELECT last FROM old_turns)),
         old_writes AS (DELETE FROM surfaced.standing_writes
                        WHERE dialog_id = $1 AND turn <= (SELECT last FROM old_turns)),
         history AS (UPDATE surfaced.messages SET run_status = r.status FROM old_runs r
                     WHERE dialog_id = $1 AND seq BETWEEN r.first_seq AND r.final_seq)
         UPDATE surfaced.dialogs
         SET active_at = greatest(active_at, (SELECT max(finished_at) FROM old_runs)) WHERE id = $1",
        due.id,
        due.runs_through,
        due.events_through,
    )
    .may_take_long()
    .execute(db)
    .await
}
