use chrono::{DateTime, Utc};
use serde_json::json;
use surfaced_catalog::{Piece, RawJson};

use super::effect::{AttemptEnd, RunEffect};
use super::input::{Change, ChildNews, Completion, RunInput, Write};
use super::state::{MAX_LOST_LEASES, RunState, Timeouts};
use crate::domain::error::{Error, Result};
use crate::domain::event::{DiscardReason, Event};
use crate::domain::ids::{DialogId, RunId, StepId};
use crate::domain::run::RunStatus::{
    Cancelled, Completed, Failed, Queued, Running, WaitingApproval, WaitingChild,
};
use crate::domain::run::{FailureCode, RunError, RunStatus};
use crate::domain::step::{Approval, ApprovalAnswer, Decision, Outcome, Step, StepStatus};

/// A run's new state, and what goes with it.
#[derive(Debug)]
pub struct Transition<'a> {
    pub run: RunState,
    pub effects: Vec<RunEffect<'a>>,
    timeouts: Timeouts,
    now: DateTime<Utc>,
}

/// What `input` does to `run` at the time `now`. An input that comes too late to matter changes
/// nothing. One whose sender must learn that is refused.
pub fn advance<'a>(
    run: &RunState,
    input: RunInput<'a>,
    timeouts: Timeouts,
    now: DateTime<Utc>,
) -> Result<Transition<'a>> {
    let mut next = Transition { run: run.clone(), effects: Vec::new(), timeouts, now };
    let has_expired = run.expires_at.is_some_and(|end| end <= now);
    match (run.status, input) {
        (Queued, RunInput::Claim) => next.start(),

        // A stalled worker can wake after its run has passed to another.
        (Running, RunInput::Write { attempt, write }) if attempt == run.attempt => {
            next.write(write)
        }
        (_, RunInput::Write { .. }) => return Err(Error::LeaseLost),

        // The clock decides, not the sweeper, which may be late.
        (WaitingApproval, RunInput::Decide { step_id, answer, roles }) if !has_expired => {
            next.decide(step_id, answer, roles)?;
        }
        (_, RunInput::Decide { .. }) => return Err(Error::ApprovalClosed),

        (Completed | Failed | Cancelled, _) => {}
        (_, RunInput::Cancel) => next.cancel(),
        (_, RunInput::ParentEnded) => {
            next.cancel();
            next.effects.retain(|effect| !matches!(effect, RunEffect::TellParent(_)));
        }

        (Running, RunInput::LeaseExpired) => next.lose_lease(),
        (Queued, RunInput::ClockChecked) if has_expired => {
            next.fail(RunError::new(
                FailureCode::QueueExpired,
                "No worker took the request in time.",
            ));
        }
        (WaitingApproval, RunInput::ClockChecked) if has_expired => {
            next.fail(RunError::new(
                FailureCode::ApprovalExpired,
                "Nobody approved the step in time.",
            ));
        }
        // A running one is left to its worker, or else is queued again when its lease expires.
        (Queued | WaitingApproval | WaitingChild, RunInput::Abandon(error)) => next.fail(error),
        (WaitingChild | WaitingApproval, RunInput::Child(news)) => next.hear_from_child(news)?,
        _ => {}
    }
    if run.status == Running && next.run.status != Running {
        next.end_attempt(next.run.leases_lost > run.leases_lost);
    }
    Ok(next)
}

/// Moves between statuses.
impl<'a> Transition<'a> {
    fn start(&mut self) {
        self.run.attempt += 1;
        self.run.started_at = Some(self.now);
        self.set_status(Running, None);
        self.emit(Event::RunStarted { attempt: self.run.attempt });
    }

    fn lose_lease(&mut self) {
        self.run.leases_lost += 1;
        if self.run.leases_lost < MAX_LOST_LEASES {
            self.requeue();
        } else {
            let message = "Three workers in a row were lost while they ran this request.";
            self.fail(RunError::new(FailureCode::WorkerLost, message));
        }
    }

    /// Offers the run to any worker, unless a write is in doubt: that is never sent again.
    fn requeue(&mut self) {
        if let Some(doubt) = self.close_steps(|step| step.status == StepStatus::Running) {
            return self.fail(doubt);
        }
        self.discard_draft(DiscardReason::Requeued);
        self.set_status(Queued, self.timeouts.end_of_queueing(&self.run.source, self.now));
    }

    fn complete(&mut self, completion: &'a Completion) {
        if let Some(doubt) = self.close_steps(|_| true) {
            return self.fail(doubt);
        }
        self.effects.push(RunEffect::Complete(completion));
        self.finish(Completed, Some(Ok(completion.result.text.clone())));
    }

    fn fail(&mut self, error: RunError) {
        // The worker's own report of an unknown outcome also says why.
        let is_reported = error.code == FailureCode::OutcomeUnknown;
        let mut error = self.close_steps(|_| true).filter(|_| !is_reported).unwrap_or(error);
        if let Some(step) = self.run.write_made.as_ref().filter(|_| error.retryable) {
            error.retryable = false;
            error.message +=
                &format!(" `{}` has already run, and asking again may repeat it.", step.tool);
        }
        self.discard_draft(DiscardReason::Failed);
        self.emit(Event::RunFailed { error: error.clone() });
        self.finish(Failed, Some(Err(error)));
    }

    fn cancel(&mut self) {
        self.close_steps(|_| true);
        self.keep_prose();
        self.emit(Event::RunCancelled);
        self.finish(Cancelled, None);
        // Whoever stops an answer has not asked for the next one.
        if self.run.parent().is_none() {
            self.effects.push(RunEffect::WithdrawWaiting);
        }
    }

    fn finish(&mut self, status: RunStatus, outcome: Option<Result<String, RunError>>) {
        self.set_status(status, None);
        (self.run.draft, self.run.relayed_approval) = (None, None);
        let RunState { id: run_id, dialog_id, .. } = self.run;
        self.tell_parent(ChildNews::Ended { run_id, dialog_id, outcome });
    }

    fn end_attempt(&mut self, has_lost_lease: bool) {
        let ran_for = self.run.started_at.and_then(|start| (self.now - start).to_std().ok());
        self.run.ran_for += ran_for.unwrap_or_default();
        self.effects.push(RunEffect::EndAttempt(match self.run.status {
            _ if has_lost_lease => AttemptEnd::LeaseLost,
            Queued => AttemptEnd::HandedBack,
            status => AttemptEnd::As(status),
        }));
    }

    fn set_status(&mut self, status: RunStatus, expires_at: Option<DateTime<Utc>>) {
        (self.run.status, self.run.expires_at) = (status, expires_at);
    }

    fn emit(&mut self, event: Event) {
        self.effects.push(RunEffect::Emit(event));
    }
}

/// What a worker writes.
impl<'a> Transition<'a> {
    fn write(&mut self, write: &'a Write) {
        if !write.records.is_empty() {
            self.effects.push(RunEffect::KeepRecords(&write.records));
        }
        self.stream(&write.pieces);
        let Some(change) = &write.change else { return };
        match change {
            Change::Discard(reason) => self.discard_draft(*reason),
            Change::Reject(rejection, reply) => {
                self.effects.push(RunEffect::KeepRejection { rejection, reply });
            }
            Change::Cause(cause) => self.effects.push(RunEffect::KeepCause(cause)),
            Change::Plan(plan) => self.emit(Event::PlanUpdated { plan: plan.clone() }),
            Change::TaskState(state) => self.effects.push(RunEffect::KeepTaskState(state)),
            Change::HearSteering => {
                self.run.has_steering = false;
                self.effects.push(RunEffect::MergeSteering);
            }
            Change::StartStep(step) => self.start_step(step.clone()),
            Change::ResumeStep(step) => self.update_step(step.clone()),
            Change::FinishStep(record, urls) => {
                self.finish_step(record.step.clone(), record.result.clone(), urls);
            }
            Change::AskApproval(step) => self.ask_approval(step),
            Change::Delegate { step, child_id, agent, task } => {
                self.delegate(step, *child_id);
                self.effects.push(RunEffect::StartChild { id: *child_id, agent, task });
            }
            Change::Complete(completion) => self.complete(completion),
            Change::Fail(error) => self.fail(error.clone()),
            Change::CutOff(error) => {
                self.keep_prose();
                self.fail(error.clone());
            }
            Change::HandBack => self.requeue(),
        }
    }

    /// Turns each stretch of text, and of UI, into one event, and notes what the UI touched.
    fn stream(&mut self, pieces: &[Piece]) {
        let is_text = |piece: &Piece| matches!(piece, Piece::Text(_));
        for stretch in pieces.chunk_by(|a, b| is_text(a) == is_text(b)) {
            let touched = self.run.draft.get_or_insert_default();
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
            self.emit(if a2ui.is_empty() {
                Event::TextDelta { text }
            } else {
                Event::UiDelta { a2ui }
            });
        }
    }

    /// Only UI must be all or nothing. The user has read these words.
    fn keep_prose(&mut self) {
        self.effects.extend(self.run.draft.take().map(RunEffect::KeepProse));
    }

    fn discard_draft(&mut self, reason: DiscardReason) {
        // A client is told of a repair even when nothing had reached it.
        let empty = (reason == DiscardReason::Repair).then(Default::default);
        if let Some(touched) = self.run.draft.take().or(empty) {
            self.effects.push(RunEffect::DiscardDraft { reason, touched });
        }
    }
}

/// Steps and their approvals.
impl<'a> Transition<'a> {
    fn start_step(&mut self, step: Step) {
        self.track(&step);
        self.effects.push(RunEffect::StartStep(step));
    }

    fn update_step(&mut self, step: Step) {
        self.track(&step);
        self.effects.push(RunEffect::UpdateStep(step));
    }

    fn finish_step(&mut self, step: Step, result: Option<RawJson>, urls: &'a [String]) {
        self.track(&step);
        self.effects.push(RunEffect::FinishStep { step, result, urls });
    }

    fn track(&mut self, step: &Step) {
        self.run.open_steps.retain(|open| open.id != step.id);
        if !step.status.is_finished() {
            self.run.open_steps.push(step.clone());
        } else if step.may_have_written() {
            self.run.write_made.get_or_insert_with(|| step.clone());
        }
    }

    /// Closes the open steps that `which` picks. If one is a write that was already sent, returns
    /// the error that the run must end with.
    fn close_steps(&mut self, which: impl Fn(&Step) -> bool) -> Option<RunError> {
        let mut doubt = None;
        for step in self.run.open_steps.clone().into_iter().filter(which) {
            self.effects.extend(step.child_run_id.map(RunEffect::CancelChild));
            let step = if step.is_write_under_way() {
                doubt = Some(RunError::outcome_unknown(&step.tool, None));
                step.closed(StepStatus::OutcomeUnknown, Outcome::Unknown, None)
            } else {
                step.closed(StepStatus::Cancelled, Outcome::Cancelled, None)
            };
            self.finish_step(step, None, &[]);
        }
        doubt
    }

    fn ask_approval(&mut self, step: &Step) {
        let expires_at = self.now + self.timeouts.approval;
        self.discard_draft(DiscardReason::Approval);
        self.start_step(step.clone());
        self.set_status(WaitingApproval, Some(expires_at));
        self.request_approval(Approval::of(step, expires_at, None));
    }

    fn decide(
        &mut self,
        step_id: StepId,
        ApprovalAnswer { decision, reason, changes }: ApprovalAnswer,
        roles: Vec<String>,
    ) -> Result<()> {
        let is_asked =
            |step: &&Step| step.id == step_id && step.status == StepStatus::WaitingApproval;
        let asked = self.run.open_steps.iter().find(is_asked).cloned();
        let (step, expires_at) = asked.zip(self.run.expires_at).ok_or(Error::ApprovalClosed)?;
        let step = step.edited(&changes).map_err(Error::Invalid)?;
        let approval = Approval::of(&step, expires_at, Some(decision));
        let step = step.for_clients();

        // An approval can wait an hour, and must not outlive the role that the tool asks for.
        self.run.caller.roles = roles;
        self.run.is_unattended = false;
        self.effects.push(RunEffect::KeepDecision(step.clone(), decision));
        self.resolve_approval(approval);
        match decision {
            Decision::Approve => self.update_step(Step { status: StepStatus::Approved, ..step }),
            Decision::Deny => {
                self.finish_step(
                    step.closed(StepStatus::Denied, Outcome::Denied, reason),
                    None,
                    &[],
                );
            }
        }
        self.requeue();
        Ok(())
    }

    fn request_approval(&mut self, approval: Approval) {
        self.emit(Event::ApprovalRequested { approval: approval.clone() });
        self.tell_parent(ChildNews::ApprovalRequested(approval));
    }

    fn resolve_approval(&mut self, approval: Approval) {
        self.emit(Event::ApprovalResolved { approval: approval.clone() });
        self.tell_parent(ChildNews::ApprovalResolved(approval));
    }
}

/// Delegation.
impl Transition<'_> {
    fn delegate(&mut self, step: &Step, child_id: RunId) {
        self.discard_draft(DiscardReason::Delegation);
        self.start_step(Step {
            status: StepStatus::WaitingChild,
            child_run_id: Some(child_id),
            ..step.clone()
        });
        self.set_status(WaitingChild, None);
    }

    fn tell_parent(&mut self, news: ChildNews) {
        if self.run.parent().is_some() {
            self.effects.push(RunEffect::TellParent(news));
        }
    }

    /// A child's approval becomes this run's own, so that any client shows and answers it.
    fn hear_from_child(&mut self, news: ChildNews) -> Result<()> {
        match news {
            ChildNews::ApprovalRequested(approval) => {
                (self.run.status, self.run.relayed_approval) =
                    (WaitingApproval, Some(approval.clone()));
                self.request_approval(approval);
            }
            ChildNews::ApprovalResolved(approval) => {
                (self.run.status, self.run.relayed_approval) = (WaitingChild, None);
                self.resolve_approval(approval);
            }
            ChildNews::Ended { run_id, dialog_id, outcome } => {
                self.resume_after_child(run_id, dialog_id, outcome)?;
            }
        }
        Ok(())
    }

    /// Closes the step with what became of the child, and queues this run again.
    fn resume_after_child(
        &mut self,
        child_id: RunId,
        child_dialog_id: DialogId,
        outcome: Option<Result<String, RunError>>,
    ) -> Result<()> {
        let step = self.run.open_steps.iter().find(|step| step.child_run_id == Some(child_id));
        let step = step.cloned().ok_or(Error::NotFound)?;
        if let Some(unanswered) = self.run.relayed_approval.take() {
            self.resolve_approval(unanswered);
        }
        self.effects.push(RunEffect::AdoptUrlsOf(child_dialog_id));
        let (step, result) = match outcome {
            Some(Ok(text)) => {
                let result = RawJson::from(json!({ "text": text }));
                (step.closed(StepStatus::Unverified, Outcome::Data, None), Some(result))
            }
            // Asked again, the agent might have the write sent again.
            Some(Err(error)) if error.code == FailureCode::OutcomeUnknown => {
                let step = step.closed(StepStatus::OutcomeUnknown, Outcome::Unknown, None);
                self.finish_step(step, None, &[]);
                self.fail(error);
                return Ok(());
            }
            Some(Err(error)) => {
                (step.closed(StepStatus::Failed, Outcome::SourceError, Some(error.message)), None)
            }
            None => (step.closed(StepStatus::Cancelled, Outcome::Cancelled, None), None),
        };
        self.finish_step(step, result, &[]);
        self.requeue();
        Ok(())
    }
}
