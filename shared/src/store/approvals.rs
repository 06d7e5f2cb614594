use sqlx::types::Json;
use uuid::Uuid;

use super::open_run::OpenRun;
use super::{Result, Store, StoreError, steps};
use crate::{Approval, Decision, Event, Identity, Outcome, Run, Step, StepStatus};

impl Store {
    /// Decides an approval once, and queues the run again. Repeating the decision changes nothing.
    pub async fn decide(
        &self,
        who: &Identity,
        run_id: Uuid,
        approval_id: Uuid,
        decision: Decision,
        reason: Option<String>,
    ) -> Result<Run> {
        // It may be the approval of a run that this one has delegated to.
        let asker = sqlx::query_scalar(
            "SELECT r.id FROM steps s JOIN runs r ON r.id = s.run_id
             WHERE s.id = $1 AND (r.id = $2 OR $2 = ANY(r.ancestors))",
        );
        let asker = asker.bind(approval_id).bind(run_id).fetch_optional(&self.pool).await?;
        let run = self.open_owned(&who.owner, asker.ok_or(StoreError::NotFound)?).await?;
        decide(run, who, approval_id, decision, reason).await?;
        self.run(&who.owner, run_id).await
    }
}

async fn decide(
    mut run: OpenRun<'_>,
    who: &Identity,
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

    // An approval can wait an hour, and must not outlive the role that the tool asks for.
    sqlx::query(
        "WITH decided AS (UPDATE steps SET decision = $2 WHERE id = $1)
         UPDATE runs SET roles = $4 WHERE id = $3",
    )
    .bind(step_id)
    .bind(decision)
    .bind(run.id)
    .bind(&who.roles)
    .execute(&mut *run.tx)
    .await?;
    let approval = Approval::of(&step, expires_at, Some(decision));
    run.changes.approval = Some(approval.clone());
    run.record(Event::ApprovalResolved { approval })?;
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
