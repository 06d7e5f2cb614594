//! Runs as the rules of their life see them.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;
use surfaced_catalog::Touched;

use super::database::Db;
use super::statement::sql;
use super::steps;
use crate::domain::life::RunState;
use crate::domain::{
    Approval, DialogId, Identity, LogHead, Result, RunId, RunStatus, Source, Step,
};

/// A run, its dialog's log and the database's clock, all as of one moment.
#[derive(Clone, Debug)]
pub struct LoadedRun {
    pub state: RunState,
    /// Its `writes` are those of this run's latest attempt.
    pub head: LogHead,
    pub now: DateTime<Utc>,
}

/// The columns of a [`StateRow`], and `request`.
macro_rules! state_columns {
    () => {
        "r.id, r.dialog_id, d.agent, r.tenant, r.user_name, r.roles, NULL AS name, r.request,
         r.is_unattended, r.status, r.attempt, r.leases_lost, r.started_at, r.expires_at, r.draft,
         extract(epoch FROM r.ran_for)::float8 AS ran_for, r.relayed_approval,
         l.last_seq, l.version, clock_timestamp() AS now,
         CASE WHEN r.status = 'running' THEN l.writes ELSE r.writes END AS writes,
         EXISTS (SELECT FROM surfaced.steps WHERE run_id = r.id) AS has_steps,
         EXISTS (SELECT FROM surfaced.waiting_commands w
                 WHERE w.dialog_id = r.dialog_id AND w.steers AND w.roles @> r.roles) AS has_steering"
    };
}
pub(super) use state_columns;

macro_rules! state_tables {
    () => {
        "surfaced.runs r JOIN surfaced.dialogs d ON d.id = r.dialog_id
             JOIN surfaced.logs l ON l.id = r.dialog_id"
    };
}
pub(super) use state_tables;

#[derive(sqlx::FromRow)]
pub(super) struct StateRow {
    id: RunId,
    dialog_id: DialogId,
    agent: String,
    #[sqlx(flatten)]
    caller: Identity,
    is_unattended: bool,
    status: RunStatus,
    attempt: i32,
    leases_lost: i32,
    started_at: Option<DateTime<Utc>>,
    expires_at: Option<DateTime<Utc>>,
    draft: Option<Json<Touched>>,
    ran_for: f64,
    relayed_approval: Option<Json<Approval>>,
    #[sqlx(flatten)]
    head: LogHead,
    now: DateTime<Utc>,
    pub has_steps: bool,
    has_steering: bool,
}

impl StateRow {
    /// Adds what the run's steps say, if it has any.
    pub async fn complete(self, db: &mut Db, source: Source) -> Result<LoadedRun> {
        let (mut open_steps, mut write_made) = (Vec::new(), None);
        if self.has_steps {
            let root = source.ancestors().first().copied().unwrap_or(self.id);
            let (open, finished_writes) = steps::open_and_written(db, self.id, root).await?;
            (open_steps, write_made) =
                (open, finished_writes.into_iter().find(Step::may_have_written));
        }
        let state = RunState {
            id: self.id,
            dialog_id: self.dialog_id,
            agent: self.agent,
            caller: self.caller,
            source,
            is_unattended: self.is_unattended,
            status: self.status,
            attempt: self.attempt,
            leases_lost: self.leases_lost,
            started_at: self.started_at,
            ran_for: Duration::try_from_secs_f64(self.ran_for).unwrap_or_default(),
            expires_at: self.expires_at,
            draft: self.draft.map(|draft| draft.0),
            open_steps,
            relayed_approval: self.relayed_approval.map(|approval| approval.0),
            write_made,
            has_steering: self.has_steering,
        };
        Ok(LoadedRun { state, head: self.head, now: self.now })
    }
}

#[derive(Deserialize)]
struct SourceOnly {
    source: Source,
}

#[derive(sqlx::FromRow)]
struct Row {
    #[sqlx(flatten)]
    state: StateRow,
    request: Json<SourceOnly>,
}

/// `None` if its dialog has been deleted.
pub async fn load(db: &mut Db, id: RunId) -> Result<Option<LoadedRun>> {
    let statement = sql!(
        concat!("SELECT ", state_columns!(), " FROM ", state_tables!(), " WHERE r.id = $1"),
        id
    );
    match statement.optional(db).await? {
        Some(Row { state, request }) => state.complete(db, request.0.source).await.map(Some),
        None => Ok(None),
    }
}

/// Who sent the run's command, and whether its dialog is listed.
pub async fn source_of(db: &mut Db, id: RunId) -> Result<(Source, bool)> {
    let (Json(SourceOnly { source }), is_listed) = sql!(
        "SELECT r.request, d.listed FROM surfaced.runs r
             JOIN surfaced.dialogs d ON d.id = r.dialog_id WHERE r.id = $1",
        id
    )
    .one(db)
    .await?;
    Ok((source, is_listed))
}

pub async fn is_running(db: &mut Db, id: RunId, attempt: i32) -> Result<bool> {
    sql!("SELECT status = 'running' AND attempt = $2 FROM surfaced.runs WHERE id = $1", id, attempt)
        .optional_value(db)
        .await
        .map(Option::unwrap_or_default)
}

/// A batch of the runs that have waited too long for a worker or an approval.
pub async fn overdue(db: &mut Db) -> Result<Vec<(RunId, DialogId)>> {
    sql!("SELECT id, dialog_id FROM surfaced.runs WHERE expires_at <= now() ORDER BY expires_at LIMIT 500")
        .all(db)
        .await
}

/// An unfinished run, with the tool whose approval it waits for.
#[derive(sqlx::FromRow)]
pub struct Unfinished {
    pub id: RunId,
    pub dialog_id: DialogId,
    pub agent: String,
    pub tool: Option<String>,
}

/// The unfinished runs of other agents than these, and all that wait for an approval of their own.
pub async fn unfinished_but_of(db: &mut Db, agents: &[&str]) -> Result<Vec<Unfinished>> {
    // `->>` refuses a document with NUL anywhere in it.
    sql!(
        r"SELECT r.id, r.dialog_id, d.agent,
              (SELECT replace(step::text, '\u0000', '\u0020')::json ->> 'tool' FROM surfaced.steps
               WHERE r.status = 'waiting_approval' AND run_id = r.id AND is_open AND is_write
               LIMIT 1) AS tool
          FROM surfaced.runs r JOIN surfaced.dialogs d ON d.id = r.dialog_id
          WHERE r.finished_at IS NULL AND (d.agent <> ALL($1) OR r.status = 'waiting_approval')",
        agents
    )
    .all(db)
    .await
}
