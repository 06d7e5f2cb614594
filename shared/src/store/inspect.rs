//! Runs as an operator finds and reads them. These calls know no owner, so only `dev` has a
//! route that makes them.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use uuid::{Builder, Uuid};

use super::database::Db;
use super::runs::{RunRow, run_columns};
use super::statement::sql;
use crate::domain::{
    Owner, Rating, RecordId, Rejection, RequestId, Result, Run, RunError, RunId, RunStatus,
};
use crate::json::word;
use crate::telemetry::Origin;

/// Longer than any request takes to make its run.
const REQUEST_MILLIS: u64 = 3_600_000;

/// A run must match every part that is set.
#[derive(Clone, Debug, Default)]
pub struct RunFilter {
    pub id: Option<RunId>,
    pub request_id: Option<RequestId>,
    pub tenant: Option<String>,
    /// A name, or `tenant/name` as the commands print it.
    pub user: Option<String>,
    pub agent: Option<String>,
    pub status: Option<RunStatus>,
    pub rating: Option<Rating>,
    pub older_than: Option<Duration>,
    pub newer_than: Option<Duration>,
    pub only_unfinished: bool,
}

#[derive(Debug, Serialize, sqlx::FromRow)]
pub struct RunSummary {
    pub id: RunId,
    pub tenant: String,
    #[sqlx(rename = "user_name")]
    pub user: String,
    pub agent: String,
    pub status: RunStatus,
    pub error: Option<Json<RunError>>,
    pub attempt: i32,
    pub created_at: DateTime<Utc>,
}

impl RunSummary {
    pub fn owner(&self) -> Owner {
        Owner::new(&self.tenant, &self.user)
    }
}

/// A run with what its owner is not shown.
#[derive(Debug, Serialize)]
pub struct RunReport {
    #[serde(flatten)]
    pub run: Run,
    pub tenant: String,
    pub user: String,
    pub agent: String,
    pub request_id: Option<RequestId>,
    pub trace_id: Option<String>,
    /// The message or action that it answers.
    pub input: serde_json::Value,
    pub attempts: Vec<AttemptRecord>,
    /// The text of each of the run's `rejections`.
    pub rejected_replies: Vec<String>,
    pub provider_error: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AttemptRecord {
    pub worker: String,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    /// `lease_lost`, `handed_back`, or the status that it left the run in.
    pub ended_as: Option<String>,
}

#[derive(sqlx::FromRow)]
struct ReportRow {
    #[sqlx(flatten)]
    run: RunRow,
    #[sqlx(flatten)]
    origin: Origin,
    tenant: String,
    user_name: String,
    agent: String,
    attempts: Json<Vec<AttemptRecord>>,
    replies: Option<Json<Vec<String>>>,
    cause: Option<Json<String>>,
    asked: serde_json::Value,
}

impl RunFilter {
    /// Ids are UUIDv7, and a run is made just after its request. So the primary key finds it, and
    /// no command pays for an index that only operators use.
    fn ids(&self) -> (Uuid, Uuid) {
        let at = |millis| Builder::from_unix_timestamp_millis(millis, &[0; 10]).into_uuid();
        match (self.id, self.request_id.map(|id| id.as_u64_pair().0 >> 16)) {
            (Some(id), _) => (id.0, id.0),
            (None, Some(millis)) => (at(millis), at(millis + REQUEST_MILLIS)),
            (None, None) => (Uuid::nil(), Uuid::max()),
        }
    }
}

/// Newest first.
pub async fn find_runs(db: &mut Db, filter: &RunFilter, limit: u32) -> Result<Vec<RunSummary>> {
    let (first, last) = filter.ids();
    // JSON operators would refuse a comment that holds NUL. A comment's own quotes are escaped.
    let rating = filter.rating.map(|rating| format!(r#""rating":"{}""#, word(&rating)));
    sql!(
        "SELECT r.id, r.tenant, r.user_name, d.agent, r.status, r.error, r.attempt, r.created_at
         FROM surfaced.runs r JOIN surfaced.dialogs d ON d.id = r.dialog_id
         WHERE r.id BETWEEN $1 AND $2 AND ($3::uuid IS NULL OR r.request_id = $3)
           AND ($4::text IS NULL OR r.tenant = $4)
           AND ($5::text IS NULL OR $5 IN (r.user_name, r.tenant || '/' || r.user_name))
           AND ($6::text IS NULL OR d.agent = $6) AND ($7::text IS NULL OR r.status = $7)
           AND ($8::interval IS NULL OR now() - r.created_at > $8)
           AND ($9::interval IS NULL OR now() - r.created_at < $9)
           AND (NOT $10 OR r.finished_at IS NULL)
           AND ($12::text IS NULL OR strpos(r.feedback::text, $12) > 0)
         ORDER BY r.id DESC LIMIT $11",
        first,
        last,
        filter.request_id,
        &filter.tenant,
        &filter.user,
        &filter.agent,
        filter.status,
        filter.older_than,
        filter.newer_than,
        filter.only_unfinished,
        i64::from(limit),
        rating,
    )
    .may_take_long()
    .all(db)
    .await
}

pub async fn report_run(db: &mut Db, id: RunId) -> Result<RunReport> {
    let row: ReportRow = sql!(
        concat!(
            "SELECT ",
            run_columns!(),
            ", r.request_id, r.traceparent, r.tenant, r.user_name, d.agent, r.attempts, r.cause,
                 r.request AS asked,
                 (SELECT json_agg(reply ORDER BY created_at) FROM surfaced.rejected_replies
                  WHERE run_id = r.id) AS replies
             FROM surfaced.runs r JOIN surfaced.dialogs d ON d.id = r.dialog_id WHERE r.id = $1"
        ),
        id
    )
    .one(db)
    .await?;
    Ok(RunReport {
        run: row.run.into(),
        tenant: row.tenant,
        user: row.user_name,
        agent: row.agent,
        request_id: row.origin.request_id,
        trace_id: row.origin.span().trace_id(),
        input: row.asked["command"]["input"].clone(),
        attempts: row.attempts.0,
        rejected_replies: row.replies.unwrap_or_default().0,
        provider_error: row.cause.map(|cause| cause.0),
    })
}

#[derive(sqlx::FromRow)]
pub struct RefusedReplyRow {
    pub id: Option<RecordId>,
    pub created_at: DateTime<Utc>,
    pub rejection: Json<Rejection>,
    pub reply: Json<String>,
    pub faults: Option<serde_json::Value>,
}

pub async fn refused_replies(db: &mut Db, run_id: RunId) -> Result<Vec<RefusedReplyRow>> {
    sql!(
        "SELECT id, created_at, rejection, reply, faults FROM surfaced.rejected_replies WHERE run_id = $1",
        run_id
    )
    .all(db)
    .await
}
