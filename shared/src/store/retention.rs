//! Pruning by age. The preview and the deletion read the same query.

use std::fmt;
use std::num::NonZeroU16;
use std::ops::AddAssign;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use sqlx::PgExecutor;
use uuid::Uuid;

use super::{Result, Store, Tx};
use crate::bus::Notice;
use crate::config::Retention;

/// How many dialogs are looked at in one statement.
const PAGE: i64 = 200;

/// What was deleted, or would be. Runs and events count whatever they went with.
#[derive(Clone, Copy, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Pruned {
    pub dialogs: i64,
    pub generations: i64,
    pub runs: i64,
    pub events: i64,
}

impl AddAssign for Pruned {
    fn add_assign(&mut self, more: Self) {
        self.dialogs += more.dialogs;
        self.generations += more.generations;
        self.runs += more.runs;
        self.events += more.events;
    }
}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dialogs, generations, runs, events } = self;
        write!(f, "dialogs: {dialogs}, generations: {generations}, runs: {runs}, events: {events}")
    }
}

/// What is past its age in one dialog.
#[derive(sqlx::FromRow)]
struct Due {
    id: Uuid,
    is_whole: bool,
    /// The runs, and the events, up to these numbers. Each is 0 or a run's terminal event.
    runs_through: i64,
    events_through: i64,
    #[sqlx(flatten)]
    count: Pruned,
}

/// A policy at one moment.
#[derive(Clone, Copy)]
pub struct Cutoffs<'p> {
    pub policy: &'p Retention,
    pub as_of: DateTime<Utc>,
}

impl Cutoffs<'_> {
    async fn due(&self, db: impl PgExecutor<'_>, dialog_ids: &[Uuid]) -> Result<Vec<Due>> {
        let before = |age: Option<NonZeroU16>| {
            self.as_of.checked_sub_signed(TimeDelta::days(age?.get().into()))
        };
        // An unfinished run has no `finished_at`, so no comparison here can take it. A delegated
        // run's dialog goes with its parent run.
        Ok(sqlx::query_as(
            "SELECT d.id, is_whole, runs_through, events_through,
                 (is_whole AND (listed OR is_space))::int::bigint AS dialogs,
                 (is_whole AND NOT (listed OR is_space))::int::bigint AS generations,
                 (SELECT count(*) FROM runs WHERE dialog_id = d.id AND first_seq <= runs_through) AS runs,
                 events_through - pruned_seq AS events
             FROM dialogs d,
                 LATERAL (SELECT count(*) = count(finished_at) AS is_idle, max(finished_at) AS ended_at,
                              max(final_seq) FILTER (WHERE finished_at < $2) AS old_events,
                              max(final_seq) FILTER (WHERE finished_at < $3) AS old_runs
                          FROM runs WHERE dialog_id = d.id) r,
                 LATERAL (SELECT (is_idle AND greatest(active_at, ended_at)
                                  < CASE WHEN listed OR is_space THEN $5 ELSE $4 END
                     AND NOT EXISTS (SELECT FROM schedules WHERE dialog_id = d.id)
                     AND NOT EXISTS (SELECT FROM outbox WHERE dialog_id = d.id)
                     AND NOT EXISTS (SELECT FROM nodes n JOIN inbox i ON i.node_id = n.id
                                     WHERE n.dialog_id = d.id OR n.space_id = d.id)
                     ) IS TRUE AS is_whole) w,
                 LATERAL (SELECT CASE WHEN is_whole THEN last_seq WHEN listed THEN coalesce(old_runs, 0)
                                      ELSE 0 END AS runs_through) rt,
                 LATERAL (SELECT greatest(pruned_seq, old_events, runs_through) AS events_through) et
             WHERE d.id = ANY($1) AND d.parent_run_id IS NULL
               AND (is_whole OR runs_through > 0 OR events_through > pruned_seq)",
        )
        .bind(dialog_ids)
        .bind(before(self.policy.events_days))
        .bind(before(self.policy.runs_days))
        .bind(before(self.policy.generations_days.or(self.policy.runs_days)))
        .bind(before(self.policy.dialogs_days))
        .fetch_all(db)
        .await?)
    }
}

impl Store {
    /// The database's clock, which all ages are measured by.
    pub async fn now(&self) -> Result<DateTime<Utc>> {
        Ok(sqlx::query_scalar("SELECT now()").fetch_one(&self.pool).await?)
    }

    /// What [`Store::prune`] would delete.
    pub async fn prunable(&self, cutoffs: Cutoffs<'_>) -> Result<Pruned> {
        let (mut total, mut after) = (Pruned::default(), Uuid::nil());
        while let Some(page) = self.next_due(cutoffs, &mut after).await? {
            page.iter().for_each(|due| total += due.count);
        }
        Ok(total)
    }

    /// Deletes what is past its age, one dialog a transaction. It may be stopped at any point.
    pub async fn prune(&self, cutoffs: Cutoffs<'_>) -> Result<Pruned> {
        let (mut total, mut after) = (Pruned::default(), Uuid::nil());
        while let Some(page) = self.next_due(cutoffs, &mut after).await? {
            for Due { id, .. } in page {
                let mut tx = self.begin_locked(id).await?;
                // A command may have come since the page was read.
                let Some(due) = cutoffs.due(&mut *tx, &[id]).await?.pop() else { continue };
                delete(&mut tx, &due).await?;
                tx.commit().await?;
                if due.is_whole {
                    self.bus.notices.publish(Notice::Deleted { dialog_id: id });
                }
                total += due.count;
            }
        }
        Ok(total)
    }

    /// The time, for the one caller in each period whose turn it is to prune.
    pub async fn take_turn_to_prune(&self, period: Duration) -> Result<Option<DateTime<Utc>>> {
        let sql = "UPDATE prune_schedule SET began_at = now() WHERE began_at <= now() - $1
                   RETURNING began_at";
        Ok(sqlx::query_scalar(sql).bind(period).fetch_optional(&self.pool).await?)
    }

    /// What is due among the next dialogs, or `None` after the last.
    async fn next_due(&self, cutoffs: Cutoffs<'_>, after: &mut Uuid) -> Result<Option<Vec<Due>>> {
        let sql = "SELECT id FROM dialogs WHERE id > $1 ORDER BY id LIMIT $2";
        let ids: Vec<Uuid> =
            sqlx::query_scalar(sql).bind(*after).bind(PAGE).fetch_all(&self.pool).await?;
        let Some(last) = ids.last() else { return Ok(None) };
        *after = *last;
        cutoffs.due(&self.pool, &ids).await.map(Some)
    }
}

async fn delete(tx: &mut Tx, due: &Due) -> Result<()> {
    let statement = if due.is_whole {
        sqlx::query("DELETE FROM dialogs WHERE id = $1").bind(due.id)
    } else {
        sqlx::query(
            "WITH old_events AS (DELETE FROM events WHERE dialog_id = $1 AND seq <= $3),
             old_runs AS (DELETE FROM runs WHERE dialog_id = $1 AND first_seq <= $2
                          RETURNING status, first_seq, final_seq),
             history AS (UPDATE messages SET run_status = r.status FROM old_runs r
                         WHERE dialog_id = $1 AND seq BETWEEN r.first_seq AND r.final_seq)
             UPDATE dialogs SET pruned_seq = $3,
                 active_at = greatest(active_at, (SELECT max(finished_at) FROM runs
                                                  WHERE dialog_id = $1 AND first_seq <= $2))
             WHERE id = $1",
        )
        .bind(due.id)
        .bind(due.runs_through)
        .bind(due.events_through)
    };
    statement.execute(&mut **tx).await?;
    Ok(())
}
