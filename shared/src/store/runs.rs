//! Runs as their owner reads and cancels them.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;
use uuid::Uuid;

use super::open_run::{Ending, OpenRun};
use super::{PageRequest, Result, Store, StoreError};
use crate::{
    Approval, Owner, Page, PlanItem, Rejection, Run, RunError, RunResult, RunStatus, Step,
    StepStatus, Usage,
};

/// The columns of a [`RunRow`], from `runs r`.
macro_rules! run_columns {
    () => {
        "r.id, r.dialog_id, r.status, r.attempt, r.first_seq, r.result, r.error, r.plan,
         r.input_tokens, r.output_tokens, r.expires_at, r.created_at, r.finished_at,
         r.relayed_approval,
         (SELECT json_agg(step ORDER BY seq) FROM steps WHERE run_id = r.id) AS steps,
         (SELECT json_agg(rejection ORDER BY created_at) FROM rejected_replies
          WHERE run_id = r.id) AS rejections"
    };
}
pub(super) use run_columns;

#[derive(sqlx::FromRow, Deserialize)]
pub(super) struct RunRow {
    id: Uuid,
    dialog_id: Uuid,
    status: RunStatus,
    attempt: i32,
    pub first_seq: i64,
    result: Option<Json<RunResult>>,
    error: Option<Json<RunError>>,
    plan: Option<Json<Vec<PlanItem>>>,
    input_tokens: i64,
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
            error: row.error.map(|error| error.0),
            plan: row.plan.unwrap_or_default().0,
            approval: own.or(row.relayed_approval.map(|approval| approval.0)),
            steps,
            rejections: row.rejections.unwrap_or_default().0,
            usage: Usage {
                input_tokens: tokens(row.input_tokens),
                output_tokens: tokens(row.output_tokens),
            },
            created_at: row.created_at,
            finished_at: row.finished_at,
        }
    }
}

impl Store {
    pub async fn run(&self, owner: &Owner, id: Uuid) -> Result<Run> {
        let row: Option<RunRow> = sqlx::query_as(concat!(
            "SELECT ",
            run_columns!(),
            " FROM runs r WHERE id = $1 AND tenant = $2 AND user_name = $3"
        ))
        .bind(id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(&self.pool)
        .await?;
        row.map(Run::from).ok_or(StoreError::NotFound)
    }

    /// Newest first.
    pub async fn runs(
        &self,
        owner: &Owner,
        dialog_id: Uuid,
        request: &PageRequest,
    ) -> Result<Page<Run>> {
        self.kept_events(owner, dialog_id).await?;
        let rows: Vec<RunRow> = sqlx::query_as(concat!(
            "SELECT ",
            run_columns!(),
            " FROM runs r WHERE dialog_id = $1 AND first_seq < $2 ORDER BY first_seq DESC LIMIT $3"
        ))
        .bind(dialog_id)
        .bind(request.after()?.unwrap_or(i64::MAX))
        .bind(request.rows())
        .fetch_all(&self.pool)
        .await?;
        request.page(rows, |row| row.first_seq)
    }

    /// Ends the run here and now. The worker is told afterwards, and whatever it still writes is
    /// refused. A finished run is returned unchanged.
    pub async fn cancel(&self, owner: &Owner, id: Uuid) -> Result<Run> {
        let mut run = self.open_owned(owner, id).await?;
        if run.status.is_finished() {
            // Gives the connection back before the read below asks for one.
            drop(run);
        } else {
            run.end(Ending::Cancelled).await?;
            run.commit().await?;
        }
        self.run(owner, id).await
    }

    pub(super) async fn open_owned(&self, owner: &Owner, id: Uuid) -> Result<OpenRun<'_>> {
        let dialog_id = self.run_span(owner, id).await?.dialog_id;
        let tx = self.begin_locked(dialog_id).await?;
        OpenRun::read(self, tx, id).await?.ok_or(StoreError::NotFound)
    }
}
