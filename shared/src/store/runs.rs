//! Runs as their owner reads them.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;

use super::database::Db;
use super::pending;
use super::statement::sql;
use super::types::json;
use crate::domain::{
    Approval, Content, DialogId, Error, Feedback, KeptEvents, Owner, Page, PageRequest, PlanItem,
    RefusedReply, Rejection, Result, Role, Run, RunError, RunId, RunResult, RunStatus, Step,
    StepStatus, Usage,
};

/// The columns of a [`RunRow`], from `runs r`.
macro_rules! run_columns {
    () => {
        "r.id, r.dialog_id, r.status, r.attempt, r.first_seq, r.result, r.error, r.plan,
         r.input_tokens, r.cached_input_tokens, r.output_tokens, r.expires_at, r.created_at,
         r.finished_at, r.relayed_approval, r.replaces, r.replaced_by, r.feedback,
         (SELECT content FROM surfaced.replaced_messages WHERE r.status <> 'completed'
            AND r.replaced_by IS NOT NULL AND run_id = r.id ORDER BY seq DESC LIMIT 1) AS last_replaced,
         (SELECT content FROM surfaced.messages WHERE r.status <> 'completed'
            AND dialog_id = r.dialog_id AND seq > r.first_seq AND seq <= r.final_seq
            AND starts_with(content::text, '{\"role\":\"agent\"')) AS kept,
         (SELECT json_agg(step ORDER BY seq) FROM surfaced.steps WHERE run_id = r.id) AS steps,
         (SELECT json_agg(rejection ORDER BY created_at) FROM surfaced.rejected_replies
          WHERE run_id = r.id) AS rejections"
    };
}
pub(super) use run_columns;

#[derive(sqlx::FromRow, Deserialize)]
pub(super) struct RunRow {
    id: RunId,
    dialog_id: DialogId,
    status: RunStatus,
    attempt: i32,
    pub first_seq: i64,
    result: Option<Json<RunResult>>,
    kept: Option<Json<Content>>,
    last_replaced: Option<Json<Content>>,
    replaces: Option<RunId>,
    replaced_by: Option<RunId>,
    feedback: Option<Json<Feedback>>,
    error: Option<Json<RunError>>,
    plan: Option<Json<Vec<PlanItem>>>,
    input_tokens: i64,
    cached_input_tokens: i64,
    output_tokens: i64,
    expires_at: Option<DateTime<Utc>>,
    created_at: DateTime<Utc>,
    finished_at: Option<DateTime<Utc>>,
    relayed_approval: Option<Json<Approval>>,
    steps: Option<Json<Vec<Step>>>,
    rejections: Option<Json<Vec<Rejection>>>,
}

impl From<RunRow> for Run {
    fn from(row: RunRow) -> Self {
        let steps = row.steps.unwrap_or_default().0;
        let waiting = steps.iter().find(|step| step.status == StepStatus::WaitingApproval);
        let own = waiting.zip(row.expires_at).map(|(step, end)| Approval::of(step, end, None));
        let tokens = |count| u32::try_from(count).unwrap_or(u32::MAX);
        Self {
            id: row.id,
            dialog_id: row.dialog_id,
            status: row.status,
            attempt: row.attempt,
            result: row.result.map(|result| result.0),
            partial_text: (row.kept.or(row.last_replaced.filter(|last| last.role == Role::Agent)))
                .map(|content| content.0.text),
            error: row.error.map(|error| error.0),
            merged_into: None,
            withdrawal: None,
            plan: row.plan.unwrap_or_default().0,
            approval: own.or(row.relayed_approval.map(|approval| approval.0)),
            steps: steps.into_iter().map(Step::for_clients).collect(),
            rejections: row.rejections.unwrap_or_default().0,
            usage: Usage {
                input_tokens: tokens(row.input_tokens),
                cached_input_tokens: tokens(row.cached_input_tokens),
                output_tokens: tokens(row.output_tokens),
            },
            replaces: row.replaces,
            replaced_by: row.replaced_by,
            feedback: row.feedback.map(|feedback| feedback.0),
            created_at: row.created_at,
            finished_at: row.finished_at,
        }
    }
}

/// Also of a command that waits, or that has ended without a run.
pub async fn get(db: &mut Db, owner: &Owner, id: RunId) -> Result<Run> {
    match get_begun(db, owner, id).await {
        Err(Error::NotFound) => match pending::find(db, owner, id).await? {
            Some(command) => Ok(command.into()),
            // Its turn may have come between the two reads.
            None => get_begun(db, owner, id).await,
        },
        found => found,
    }
}

async fn get_begun(db: &mut Db, owner: &Owner, id: RunId) -> Result<Run> {
    sql!(
        concat!(
            "SELECT ",
            run_columns!(),
            " FROM surfaced.runs r WHERE id = $1 AND tenant = $2 AND user_name = $3"
        ),
        id,
        &owner.tenant,
        &owner.user,
    )
    .one::<RunRow>(db)
    .await
    .map(Run::from)
}

/// Newest first.
pub async fn list(
    db: &mut Db,
    owner: &Owner,
    dialog_id: DialogId,
    request: &PageRequest,
) -> Result<Page<Run>> {
    sql!(
        "SELECT FROM surfaced.dialogs WHERE id = $1 AND tenant = $2 AND user_name = $3 AND listed",
        dialog_id,
        &owner.tenant,
        &owner.user,
    )
    .ensure_found(db)
    .await?;
    let rows: Vec<RunRow> = sql!(
        concat!(
            "SELECT ",
            run_columns!(),
            " FROM surfaced.runs r WHERE dialog_id = $1 AND first_seq < $2
             ORDER BY first_seq DESC LIMIT $3"
        ),
        dialog_id,
        request.after()?.unwrap_or(i64::MAX),
        request.rows(),
    )
    .all(db)
    .await?;
    request.page(rows, |row| row.first_seq)
}

/// Where a run's events lie among its dialog's. A dialog is sequential, so they lie together.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct RunSpan {
    pub dialog_id: DialogId,
    pub status: RunStatus,
    /// Its `run.queued`, or the `dialog.rewound` before that.
    pub first_seq: i64,
    /// The terminal event, once there is one.
    pub final_seq: Option<i64>,
    #[sqlx(flatten)]
    pub kept: KeptEvents,
    /// Set for a command that has no run. Its next event is then at `first_seq` or later.
    #[sqlx(skip)]
    pub pending_id: Option<RunId>,
}

/// Finds what [`get`] finds.
pub async fn span(db: &mut Db, owner: &Owner, id: RunId) -> Result<RunSpan> {
    match span_of_begun(db, owner, id).await {
        Err(Error::NotFound) => match pending::find(db, owner, id).await? {
            Some(command) => Ok(RunSpan {
                dialog_id: command.dialog_id,
                status: command.status(),
                first_seq: if command.status().is_finished() {
                    command.seq
                } else {
                    command.kept.last_seq + 1
                },
                final_seq: command.status().is_finished().then_some(command.seq),
                kept: command.kept,
                pending_id: Some(id),
            }),
            None => span_of_begun(db, owner, id).await,
        },
        found => found,
    }
}

async fn span_of_begun(db: &mut Db, owner: &Owner, id: RunId) -> Result<RunSpan> {
    sql!(
        "SELECT r.dialog_id, r.status, r.first_seq - (r.replaces IS NOT NULL)::integer AS first_seq,
             r.final_seq, l.pruned_seq, l.last_seq
         FROM surfaced.runs r JOIN surfaced.logs l ON l.id = r.dialog_id
         WHERE r.id = $1 AND r.tenant = $2 AND r.user_name = $3",
        id,
        &owner.tenant,
        &owner.user,
    )
    .one(db)
    .await
}

pub async fn add_usage(db: &mut Db, id: RunId, usage: Usage) -> Result<()> {
    sql!(
        "UPDATE surfaced.runs SET input_tokens = input_tokens + $2, output_tokens = output_tokens + $3,
             cached_input_tokens = cached_input_tokens + $4
         WHERE id = $1",
        id,
        i64::from(usage.input_tokens),
        i64::from(usage.output_tokens),
        i64::from(usage.cached_input_tokens),
    )
    .execute(db)
    .await
}

pub async fn add_rejection(
    db: &mut Db,
    id: RunId,
    rejection: &Rejection,
    reply: &RefusedReply,
) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.rejected_replies (run_id, rejection, reply, id, faults)
         VALUES ($1, $2, $3, $4, $5)",
        id,
        json(rejection)?,
        json(&reply.text)?,
        reply.id,
        json(&reply.faults)?,
    )
    .execute(db)
    .await
}

/// Without delegated runs, whose approvals are also those of the runs that wait for them.
pub async fn waiting_for_approval(db: &mut Db, owner: &Owner) -> Result<Vec<RunId>> {
    sql!(
        "SELECT id FROM surfaced.runs WHERE tenant = $1 AND user_name = $2
           AND finished_at IS NULL AND ancestors = '{}' AND status = 'waiting_approval'",
        &owner.tenant,
        &owner.user,
    )
    .values(db)
    .await
}
