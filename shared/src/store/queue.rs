//! The queue: `apalis.jobs`, one queue name an agent and one job an unfinished, unpaused run.
//!
//! A job has its run's id. While a worker holds it, `attempts` is the attempt's number and
//! `lock_at` is when the lease was last renewed, in database time.

use std::time::Duration;

use apalis::prelude::{TaskBuilder, TaskId};
use sqlx::postgres::PgListener;
use uuid::Uuid;

use super::journal::{self, Journal};
use super::sweep::MOST_LEASES_LOST;
use super::{Lease, Result, Store, Tx};
use crate::Event;
use crate::telemetry::Origin;

pub(super) async fn push(tx: &mut Tx, agent: &str, run_id: Uuid) -> Result<()> {
    let job = TaskBuilder::new(serde_json::to_vec(&run_id)?)
        .task_id(TaskId::String(run_id.to_string()))
        // Workers are woken only for a job that is due by the database's clock, not by ours.
        .run_at_timestamp(0)
        .build();
    Ok(apalis_postgres::queries::push_tasks(&mut **tx, agent, vec![job]).await?)
}

pub(super) async fn remove(tx: &mut Tx, run_id: Uuid) -> Result<()> {
    let sql = "DELETE FROM apalis.jobs WHERE id = $1";
    sqlx::query(sql).bind(run_id.to_string()).execute(&mut **tx).await?;
    Ok(())
}

/// A worker, as the queue knows it.
#[derive(Debug)]
pub struct Claimant {
    /// Never that of an earlier process.
    pub name: String,
    pub agents: Vec<String>,
}

/// A run that a worker now holds.
#[derive(Clone, Debug)]
pub struct Claim {
    pub lease: Lease,
    /// Whether one more lost lease fails the run. It may be what kills its workers.
    pub is_suspect: bool,
    pub agent: String,
    /// In the queue, before this attempt.
    pub waited: Duration,
    pub origin: Origin,
}

/// The columns of a [`ClaimRow`], from `runs r` and `dialogs d`.
macro_rules! claim_columns {
    () => {
        "r.id, r.dialog_id, r.attempt, r.leases_lost, r.request_id, r.traceparent, d.agent,
         d.last_seq, extract(epoch FROM r.started_at - r.queued_at)::float8 AS waited"
    };
}

#[derive(sqlx::FromRow)]
struct ClaimRow {
    id: Uuid,
    dialog_id: Uuid,
    attempt: i32,
    leases_lost: i32,
    #[sqlx(flatten)]
    origin: Origin,
    agent: String,
    last_seq: i64,
    waited: f64,
}

impl From<ClaimRow> for Claim {
    fn from(row: ClaimRow) -> Self {
        Self {
            lease: Lease { run_id: row.id, dialog_id: row.dialog_id, attempt: row.attempt },
            is_suspect: row.leases_lost + 1 >= MOST_LEASES_LOST,
            agent: row.agent,
            waited: Duration::try_from_secs_f64(row.waited).unwrap_or_default(),
            origin: row.origin,
        }
    }
}

#[derive(Debug, Default)]
pub struct Claimed {
    pub claims: Vec<Claim>,
    /// Whether jobs were passed over, so that asking again soon may give more.
    pub passed_over: bool,
}

/// Hears of new jobs, on a connection of its own.
pub struct JobListener(PgListener);

impl JobListener {
    /// Also returns when the connection was lost, since a job may have come meanwhile.
    pub async fn next(&mut self) -> Result<()> {
        self.0.try_recv().await?;
        Ok(())
    }
}

impl Store {
    pub async fn job_listener(&self) -> Result<JobListener> {
        let mut listener = PgListener::connect_with(&self.dedicated().pool).await?;
        listener.listen("apalis::job::insert").await?;
        Ok(JobListener(listener))
    }

    /// The head of each agent's queue, so that another's backlog costs nothing. With `=` in place
    /// of `BETWEEN`, the primary key would give the order too, and Postgres would walk all of it.
    pub const QUEUE_HEADS: &str = "SELECT head.* FROM unnest($1::text[]) AS served, LATERAL (
             SELECT r.id, r.dialog_id, r.leases_lost + 1 >= $4 FROM apalis.jobs j,
                 LATERAL (SELECT id, dialog_id, leases_lost FROM runs
                          WHERE id = j.id::uuid OFFSET 0) r
             WHERE j.status = 'Pending' AND j.job_type BETWEEN served AND served
               AND ($3 OR r.leases_lost + 1 < $4)
             ORDER BY j.job_type, j.id LIMIT $2 FOR UPDATE OF j SKIP LOCKED) head
         WHERE served <> ALL(ARRAY(SELECT agent FROM paused_agents))
           AND NOT EXISTS (SELECT FROM paused_agents WHERE agent = '*')
         ORDER BY head.id LIMIT $2";

    /// Opens an attempt on up to `slots` of the oldest jobs of the worker's unpaused agents, with
    /// at most one suspect among them, and that only if `take_suspect`.
    pub async fn claim(
        &self,
        worker: &Claimant,
        slots: usize,
        take_suspect: bool,
    ) -> Result<Claimed> {
        let mut tx = self.pool.begin().await?;
        let found: Vec<(Uuid, Uuid, bool)> = sqlx::query_as(Self::QUEUE_HEADS)
            .bind(&worker.agents)
            .bind(i64::try_from(slots).unwrap_or(i64::MAX))
            .bind(take_suspect)
            .bind(MOST_LEASES_LOST)
            .fetch_all(&mut *tx)
            .await?;
        if found.is_empty() {
            return Ok(Claimed::default());
        }

        let dialog_ids: Vec<Uuid> = found.iter().map(|(_, dialog_id, _)| *dialog_id).collect();
        let locked = journal::try_lock(&mut tx, &dialog_ids).await?;
        let mut suspect = None;
        let mut run_ids = Vec::new();
        for (&(run_id, _, is_suspect), _) in found.iter().zip(locked).filter(|(_, locked)| *locked)
        {
            if !is_suspect || *suspect.get_or_insert(run_id) == run_id {
                run_ids.push(run_id);
            }
        }

        let started: Vec<ClaimRow> = sqlx::query_as(concat!(
            "WITH started AS (
                 UPDATE runs SET status = 'running', attempt = attempt + 1, writes = 0,
                     started_at = now(), expires_at = NULL,
                     attempts = attempts || jsonb_build_object('worker', $2::text, 'started_at', now())
                 WHERE id = ANY($1) AND status = 'queued'
                 RETURNING id, dialog_id, attempt, leases_lost, request_id, traceparent,
                           started_at, queued_at),
             leased AS (
                 UPDATE apalis.jobs j SET status = 'Running', lock_at = now(),
                     attempts = (SELECT attempt FROM started WHERE id = j.id::uuid)
                 WHERE j.id = ANY(ARRAY(SELECT id::text FROM started)))
             SELECT ",
            claim_columns!(),
            " FROM started r,
                 LATERAL (SELECT agent, last_seq FROM dialogs WHERE id = r.dialog_id OFFSET 0) d
             ORDER BY r.id"
        ))
        .bind(&run_ids)
        .bind(&worker.name)
        .fetch_all(&mut *tx)
        .await?;

        let mut journals = Vec::new();
        for run in &started {
            let mut journal = Journal::new(run.dialog_id, run.last_seq);
            journal.record(run.id, Event::RunStarted { attempt: run.attempt })?;
            journals.push(journal);
        }
        self.commit(tx, journals).await?;
        let passed_over = started.len() < found.len();
        Ok(Claimed { passed_over, claims: started.into_iter().map(Claim::from).collect() })
    }

    /// The worker's attempts that have written nothing yet. After a claim whose commit was in
    /// doubt, these include whatever it got.
    pub async fn untouched_claims(&self, worker: &Claimant) -> Result<Vec<Claim>> {
        let rows: Vec<ClaimRow> = sqlx::query_as(concat!(
            "SELECT ",
            claim_columns!(),
            " FROM runs r JOIN dialogs d ON d.id = r.dialog_id
             WHERE r.id = ANY(ARRAY(SELECT id::uuid FROM apalis.jobs WHERE status = 'Running'))
               AND r.writes = 0 AND r.attempts -> -1 ->> 'worker' = $1"
        ))
        .bind(&worker.name)
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(Claim::from).collect())
    }

    /// Renews the leases, and returns those that are gone.
    pub async fn renew(&self, leases: &[Lease]) -> Result<Vec<Lease>> {
        // A job that another transaction has locked is ending or being swept. Waiting for it
        // would put every other lease here at risk, so it is left for the next round.
        let held: Vec<(Uuid, i32)> = sqlx::query_as(
            "WITH held AS (
                 SELECT id, attempts FROM apalis.jobs
                 WHERE id = ANY($1) AND status = 'Running'
                   AND (id, attempts) IN (SELECT * FROM unnest($1, $2))),
             renewed AS (
                 UPDATE apalis.jobs SET lock_at = now() WHERE id = ANY(ARRAY(
                     SELECT id FROM apalis.jobs
                     WHERE id = ANY($1) AND (id, attempts) IN (SELECT * FROM held)
                     FOR UPDATE SKIP LOCKED)))
             SELECT id::uuid, attempts FROM held",
        )
        .bind(leases.iter().map(|lease| lease.run_id.to_string()).collect::<Vec<_>>())
        .bind(leases.iter().map(|lease| lease.attempt).collect::<Vec<_>>())
        .fetch_all(&self.pool)
        .await?;
        let held: std::collections::HashSet<_> = held.into_iter().collect();
        Ok(leases.iter().filter(|l| !held.contains(&(l.run_id, l.attempt))).copied().collect())
    }
}

/// Whether the run's lease is older than `period`. Locks the job, so that no renewal follows.
pub(super) async fn has_lapsed(tx: &mut Tx, run_id: Uuid, period: Duration) -> Result<bool> {
    let lapsed = sqlx::query(
        "SELECT FROM apalis.jobs WHERE id = $1 AND status = 'Running' AND lock_at < now() - $2
         FOR UPDATE",
    )
    .bind(run_id.to_string())
    .bind(period)
    .fetch_optional(&mut **tx)
    .await?;
    Ok(lapsed.is_some())
}
