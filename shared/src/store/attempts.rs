//! A worker's writes. Each is fenced: it happens only while its attempt holds the run.

use serde_json::Value;
use surfaced_catalog::{Piece, Surfaces};
use uuid::Uuid;

use super::open_run::{Ending, OpenRun};
use super::urls::{self, Origin};
use super::{Keepsakes, Result, Store, StoreError, Tx, journal, json, steps, surfaces};
use crate::{
    Approval, Content, DiscardReason, Event, PlanItem, Rejection, Role, RunError, RunResult,
    RunStatus, Step, StepRecord, SurfaceRevision, Usage,
};

/// One attempt's right to write to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lease {
    pub run_id: Uuid,
    pub dialog_id: Uuid,
    pub attempt: i32,
}

/// One transaction of an attempt: the output since the last, then at most one change.
#[derive(Debug, Default)]
pub struct Write {
    /// Counts from 1 in each attempt, so that a retry of a doubtful commit does nothing twice.
    pub number: i32,
    pub pieces: Vec<Piece>,
    pub usage: Usage,
    pub change: Option<Change>,
}

#[derive(Debug)]
pub enum Change {
    Discard(DiscardReason),
    /// With the reply that was refused.
    Reject(Rejection, String),
    /// What the agent's provider said as it failed.
    Cause(String),
    Plan(Vec<PlanItem>),
    TaskState(Value),
    StartStep(Step),
    /// An approved step is about to be sent.
    ResumeStep(Step),
    /// With the URLs that its result brought.
    FinishStep(StepRecord, Vec<String>),
    AskApproval(Step),
    /// The step gives a task to another agent, and the run waits for it.
    Delegate {
        step: Step,
        agent: String,
        task: String,
    },
    Complete(Completion),
    Fail(RunError),
    /// The worker is stopping. This costs the run nothing.
    HandBack,
}

impl Change {
    pub fn ends_attempt(&self) -> bool {
        matches!(
            self,
            Self::AskApproval(_)
                | Self::Delegate { .. }
                | Self::Complete(_)
                | Self::Fail(_)
                | Self::HandBack
        )
    }
}

#[derive(Debug)]
pub struct Completion {
    pub result: RunResult,
    pub surfaces: Surfaces,
    pub changed: Vec<String>,
    /// As they were before the run.
    pub revisions: Vec<SurfaceRevision>,
    /// The dialog's from now on, if the run has set one.
    pub task_state: Option<Value>,
    pub keepsakes: Keepsakes,
}

impl Lease {
    /// Locks the dialog for a built-in tool's write, and refuses it if the attempt is over.
    pub(super) async fn fence(self, tx: &mut Tx) -> Result<()> {
        journal::lock(tx, self.dialog_id).await?;
        let sql = "SELECT FROM runs WHERE id = $1 AND attempt = $2 AND status = 'running'";
        let held = sqlx::query(sql).bind(self.run_id).bind(self.attempt);
        held.fetch_optional(&mut **tx).await?.map(drop).ok_or(StoreError::LeaseLost)
    }
}

impl Store {
    pub async fn write(&self, lease: Lease, write: &Write) -> Result<()> {
        let tx = self.begin_locked(lease.dialog_id).await?;
        let run = OpenRun::read(self, tx, lease.run_id).await?;
        // A stalled worker can wake after its run has passed to another.
        let Some(mut run) = run.filter(|run| run.attempt == lease.attempt) else {
            return Err(StoreError::LeaseLost);
        };
        if run.writes >= write.number {
            return Ok(());
        }
        if run.status != RunStatus::Running {
            return Err(StoreError::LeaseLost);
        }
        run.writes = write.number;
        run.changes.usage = write.usage;
        run.stream(&write.pieces)?;
        if let Some(change) = &write.change {
            self.apply(&mut run, change).await?;
        }
        run.commit().await
    }

    async fn apply(&self, run: &mut OpenRun<'_>, change: &Change) -> Result<()> {
        let dialog_id = run.journal.dialog_id;
        match change {
            Change::Discard(reason) => run.discard_draft(*reason).await?,
            Change::Reject(rejection, reply) => run.reject(rejection, reply).await?,
            Change::Cause(cause) => run.changes.cause = Some(cause.clone()),
            Change::Plan(plan) => {
                run.changes.plan = Some(plan.clone());
                run.record(Event::PlanUpdated { plan: plan.clone() })?;
            }
            Change::TaskState(state) => run.changes.task_state = Some(state.clone()),
            Change::StartStep(step) => _ = run.start_step(step).await?,
            Change::ResumeStep(step) => steps::update(&mut *run.tx, step, None).await?,
            Change::FinishStep(StepRecord { step, result }, found) => {
                let seq = run.finish_step(step.clone(), result.as_ref()).await?;
                urls::record(&mut run.tx, dialog_id, seq, Origin::Tool, found).await?;
            }
            Change::AskApproval(step) => {
                run.discard_draft(DiscardReason::Approval).await?;
                run.start_step(step).await?;
                let expires_at = run.now + self.config.limits.approval_seconds.duration();
                run.pause(RunStatus::WaitingApproval, Some(expires_at));
                let approval = Approval::of(step, expires_at, None);
                run.changes.approval = Some(approval.clone());
                run.record(Event::ApprovalRequested { approval })?;
            }
            Change::Delegate { step, agent, task } => run.delegate(step, agent, task).await?,
            Change::Complete(completion) => run.complete(completion).await?,
            Change::Fail(error) => run.end(Ending::Failed(error.clone())).await?,
            Change::HandBack => run.requeue().await?,
        }
        Ok(())
    }
}

impl OpenRun<'_> {
    /// Turns each stretch of text, and of UI, into one event, and notes what the UI touched.
    fn stream(&mut self, pieces: &[Piece]) -> Result<()> {
        let is_text = |piece: &Piece| matches!(piece, Piece::Text(_));
        for stretch in pieces.chunk_by(|a, b| is_text(a) == is_text(b)) {
            let touched = self.draft.get_or_insert_default();
            let (mut text, mut a2ui) = (String::new(), Vec::new());
            for piece in stretch {
                match piece {
                    Piece::Text(more) => text.push_str(more),
                    Piece::Ui(message) => {
                        touched.record(message);
                        a2ui.push(message.clone());
                    }
                }
            }
            self.record(if a2ui.is_empty() {
                Event::TextDelta { text }
            } else {
                Event::UiDelta { a2ui }
            })?;
        }
        Ok(())
    }

    async fn reject(&mut self, rejection: &Rejection, reply: &str) -> Result<()> {
        sqlx::query(
            "INSERT INTO rejected_replies (run_id, rejection, reply) VALUES ($1, $2::json, $3::json)",
        )
        .bind(self.id)
        .bind(json(rejection)?)
        .bind(json(&reply)?)
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }

    async fn complete(&mut self, completion: &Completion) -> Result<()> {
        let Completion { result, surfaces: live, changed, revisions, task_state, keepsakes } =
            completion;
        if let Some(error) = self.close_steps(|_| true).await? {
            return self.end(Ending::Failed(error)).await;
        }
        let (dialog_id, run_id, seq) = (self.journal.dialog_id, self.id, self.journal.next_seq());
        if !changed.is_empty() {
            surfaces::replace(&mut self.tx, dialog_id, live, changed, seq).await?;
        }
        let content = &Content {
            role: Role::Agent,
            text: result.text.clone(),
            action: None,
            surface_ids: changed.iter().filter(|id| live.get(id).is_some()).cloned().collect(),
        };
        self.journal.enter(run_id, content)?;
        if let Some(state) = task_state {
            let sql = "UPDATE dialogs SET task_state = $2::json WHERE id = $1";
            sqlx::query(sql).bind(dialog_id).bind(json(state)?).execute(&mut *self.tx).await?;
        }
        keepsakes.store(self).await?;

        let revision_of = |id: &str| {
            let kept = revisions.iter().find(|old| old.id == id && !changed.contains(&old.id));
            SurfaceRevision { id: id.into(), revision: kept.map_or(seq, |old| old.revision) }
        };
        let surfaces = live.iter().map(|surface| revision_of(surface.id())).collect();
        self.changes.result = Some(result.clone());
        self.finish(
            RunStatus::Completed,
            Event::RunCompleted { text: result.text.clone(), surfaces },
        )
    }
}
