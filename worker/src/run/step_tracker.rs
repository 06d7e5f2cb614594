//! What a run has done with its tools so far, and what it may still do.

use serde_json::Value;
use surfaced_shared::domain::{
    Effect, FailureCode, PlanItem, RunContext, RunError, Step, StepRecord, StepStatus,
};
use surfaced_shared::json::word;

/// The same call this many times in one answer ends the run, unless its result keeps changing.
const REPEATS: usize = 3;

pub(super) struct StepTracker {
    /// In the order they started.
    pub records: Vec<StepRecord>,
    pub plan: Vec<PlanItem>,
    /// What this run has set in place of the dialog's.
    pub task_state: Option<Value>,
    /// How many of `records` come from earlier attempts.
    inherited: usize,
    calls: Vec<(String, Value)>,
    notes: usize,
    budget: usize,
}

impl StepTracker {
    pub fn new(context: &RunContext, budget: usize) -> Self {
        Self {
            records: context.steps.clone(),
            plan: context.plan.clone(),
            task_state: context.new_task_state.clone(),
            inherited: context.steps.len(),
            calls: Vec::new(),
            notes: 0,
            budget,
        }
    }

    /// An agent that starts over may make its calls again.
    pub fn begin_answer(&mut self) {
        self.calls.clear();
    }

    pub fn count_call(&mut self, tool: &str, arguments: &Value) -> Result<(), RunError> {
        if self.times_called(tool, arguments) + 1 >= REPEATS && !self.is_polling(tool, arguments) {
            let message =
                format!("The agent kept making the same call to `{tool}`. {}", self.account());
            return Err(RunError::new(FailureCode::RepeatedStep, message));
        }
        self.calls.push((tool.into(), arguments.clone()));
        Ok(())
    }

    fn times_called(&self, tool: &str, arguments: &Value) -> usize {
        self.calls.iter().filter(|call| call.0 == tool && call.1 == *arguments).count()
    }

    /// Whether this is a read whose last two results differ.
    fn is_polling(&self, tool: &str, arguments: &Value) -> bool {
        let mut equal = self.records.iter().rev().filter(|StepRecord { step, .. }| {
            step.effect == Effect::Read
                && step.status.is_finished()
                && (&*step.tool, &step.arguments) == (tool, arguments)
        });
        equal.next().zip(equal.next()).is_some_and(|(last, before)| {
            let is_same = match (&last.result, &before.result) {
                // Only a text of the same length can be the same fields in another order.
                (Some(a), Some(b)) if a != b && a.text().len() == b.text().len() => {
                    a.parse() == b.parse()
                }
                (a, b) => a == b,
            };
            !is_same || last.step.outcome != before.step.outcome
        })
    }

    /// Notes are not steps, but an agent can loop on them too.
    pub fn count_note(&mut self) -> Result<(), RunError> {
        self.notes += 1;
        if self.notes > self.budget.saturating_mul(2).max(8) {
            Err(self.out_of_steps())
        } else {
            Ok(())
        }
    }

    /// The finished step that answers this call, so that it need not be made again: any equal
    /// write, or an equal read of an earlier attempt that no write has outdated. A built-in write
    /// is safe to repeat, so it is made again if it failed or this attempt has written since.
    pub fn answer_to(&self, tool: &str, arguments: &Value) -> Option<&StepRecord> {
        let (mut is_outdated, mut has_written, mut has_delegated) = (false, false, false);
        let is_repeated = self.times_called(tool, arguments) > 1;
        for (index, record) in self.records.iter().enumerate().rev() {
            let step = &record.step;
            let has_answered = matches!(step.status, StepStatus::Verified | StepStatus::Unverified);
            let stands = match step.effect {
                Effect::Write if step.builtin => has_answered && !has_written,
                Effect::Write => step.status.is_finished() && step.status != StepStatus::Cancelled,
                // Another agent may have written.
                Effect::Read if has_delegated && step.child_run_id.is_none() => false,
                // An agent that has had this answer and asks again wants news.
                Effect::Read if step.child_run_id.is_none() && is_repeated => false,
                Effect::Read => has_answered && index < self.inherited && !is_outdated,
            };
            // A call that the user changed has been answered, in either form.
            let is_equal = step.arguments == *arguments || step.asked_arguments() == arguments;
            if stands && step.tool == tool && is_equal {
                return Some(record);
            }
            is_outdated |= step.effect == Effect::Write && step.status != StepStatus::Denied;
            has_delegated |= step.child_run_id.is_some();
            has_written |= step.effect == Effect::Write && index >= self.inherited;
        }
        None
    }

    pub fn start(&mut self, step: &Step) -> Result<(), RunError> {
        if self.records.len() >= self.budget {
            return Err(self.out_of_steps());
        }
        if step.effect == Effect::Write {
            // After a write, the same read is a new question, and the same program has new input.
            let is_renewed = |tool: &String| {
                let mut steps = self.records.iter().map(|record| &record.step);
                *tool != step.tool && steps.any(|s| s.tool == *tool && !s.is_outside_write())
            };
            self.calls.retain(|(tool, _)| !is_renewed(tool));
        }
        self.records.push(StepRecord { step: step.clone(), result: None });
        Ok(())
    }

    /// Whether a write of this tool may have taken effect although its check failed. Another call
    /// may then be the same write in other words, which only the user can tell.
    pub fn has_failed_check(&self, tool: &str) -> bool {
        let mut steps = self.records.iter().map(|record| &record.step);
        steps.any(|s| s.tool == tool && s.status == StepStatus::Failed && s.may_have_written())
    }

    /// Whether the user has refused to connect this account, and so is not asked again.
    pub fn has_declined(&self, account: &str) -> bool {
        let denied = self.records.iter().filter(|record| record.step.status == StepStatus::Denied);
        denied.filter_map(|record| record.step.connect.as_ref()).any(|it| it.account == account)
    }

    pub fn delegations(&self) -> usize {
        self.records.iter().filter(|record| record.step.child_run_id.is_some()).count()
    }

    pub fn finish(&mut self, finished: &StepRecord) {
        if let Some(record) = self.records.iter_mut().find(|r| r.step.id == finished.step.id) {
            record.clone_from(finished);
        }
    }

    /// Counts from 1, in the order the steps started.
    pub fn number_of(&self, step: &Step) -> u64 {
        self.records.iter().take_while(|record| record.step.id != step.id).count() as u64 + 1
    }

    /// What was done, for the message of a run that cannot go on.
    pub fn account(&self) -> String {
        let finished =
            self.records.iter().map(|record| &record.step).filter(|s| s.status.is_finished());
        let done: Vec<String> =
            finished.map(|step| format!("{} ({})", step.tool, word(&step.status))).collect();
        if done.is_empty() {
            "No tool call had finished.".into()
        } else {
            format!("Done so far: {}.", done.join(", "))
        }
    }

    fn out_of_steps(&self) -> RunError {
        let message =
            format!("The agent needed more than {} tool calls. {}", self.budget, self.account());
        RunError::new(FailureCode::StepLimit, message)
    }
}
