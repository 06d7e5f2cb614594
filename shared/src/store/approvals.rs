use sqlx::types::Json;
use uuid::Uuid;

use super::open_run::OpenRun;
use super::{Result, Store, StoreError, steps};
use crate::{Approval, Decision, Event, Outcome, Owner, Run, Step, StepStatus};

impl Store {
    /// Decides an approval once, and queues the run again. Repeating the decision changes nothing.
    pub async fn decide(
        &self,
        owner: &Owner,
        run_id: Uuid,
        approval_id: Uuid,
        decision: Decision,
        reason: Option<String>,
    ) -> Result<Run> {
        let run = self.open_owned(owner, run_id).await?;
        decide(run, approval_id, decision, reason).await?;
        self.run(owner, run_id).await
    }
}

async fn decide(
    mut run: OpenRun<'_>,
    step_id: Uuid,
    decision: Decision,
    reason: Option<String>,
) -> Result<()> {
    let (Json(step), earlier): (Json<Step>, Option<Decision>) = sqlx::query_as(
        "SELECT step, decision FROM steps WHERE id = $1 AND run_id = $2 AND is_write",
    )
    .bind(step_id)
    .bind(run.id)
    .fetch_optional(&mut *run.tx)
    .await?
    .ok_or(StoreError::NotFound)?;
    if earlier == Some(decision) {
        return Ok(());
    }
    // The clock decides, not the sweeper, which may be late.
    let is_open = step.status == StepStatus::WaitingApproval && !run.has_expired();
    let expires_at = run.expires_at.filter(|_| is_open).ok_or(StoreError::ApprovalClosed)?;

    let sql = "UPDATE steps SET decision = $2 WHERE id = $1";
    sqlx::query(sql).bind(step_id).bind(decision).execute(&mut *run.tx).await?;
    run.record(Event::ApprovalResolved {
        approval: Approval::of(&step, expires_at, Some(decision)),
    })?;
    match decision {
        Decision::Approve => {
            let approved = Step { status: StepStatus::Approved, ..step };
            steps::update(&mut *run.tx, &approved, None).await?;
        }
        Decision::Deny => {
            run.finish_step(step.closed(StepStatus::Denied, Outcome::Denied, reason), None).await?;
        }
    }
    run.requeue().await?;
    run.commit().await
}
