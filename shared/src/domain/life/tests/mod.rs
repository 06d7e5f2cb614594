//! These need no database.

mod busy;
mod properties;
mod table;

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::json;
use surfaced_catalog::{Piece, Surfaces};

use super::*;
use crate::domain::*;

const TIMEOUTS: Timeouts =
    Timeouts { queued: Duration::from_secs(100), approval: Duration::from_secs(1000) };

/// A run with its clock, and all that has come of it.
struct Life {
    run: RunState,
    now: DateTime<Utc>,
    events: Vec<Event>,
    news: Vec<ChildNews>,
    /// What it has asked to be done with the commands that wait.
    for_the_line: Vec<RunEffect<'static>>,
}

impl Life {
    fn begin(source: Source) -> Self {
        let (now, caller) = (DateTime::UNIX_EPOCH, Owner::new("acme", "ada").into());
        let run = RunState {
            expires_at: TIMEOUTS.end_of_queueing(&source, now),
            ..RunState::queued(RunId::generate(), DialogId::generate(), "a".into(), caller, source)
        };
        Self { run, now, events: Vec::new(), news: Vec::new(), for_the_line: Vec::new() }
    }

    /// Returns the kinds of the events that the engine would store.
    fn give(&mut self, input: RunInput) -> Result<Vec<&'static str>> {
        let (next, before) = (advance(&self.run, input, TIMEOUTS, self.now)?, self.events.len());
        for effect in next.effects {
            self.events.push(match effect {
                RunEffect::Emit(event) => event,
                RunEffect::StartStep(step) => Event::StepStarted { step },
                RunEffect::FinishStep { step, .. } => Event::StepFinished { step },
                RunEffect::DiscardDraft { reason, .. } => {
                    Event::DraftDiscarded { reason, a2ui: Vec::new() }
                }
                RunEffect::KeepProse(_) => Event::UiDiscarded { a2ui: Vec::new() },
                RunEffect::Complete(done) => Event::RunCompleted {
                    text: done.result.text.clone(),
                    attachments: Vec::new(),
                    surfaces: Vec::new(),
                    links: Vec::new(),
                    citations: Vec::new(),
                    direct: false,
                },
                RunEffect::TellParent(news) => {
                    self.news.push(news);
                    continue;
                }
                RunEffect::MergeSteering => {
                    self.for_the_line.push(RunEffect::MergeSteering);
                    continue;
                }
                RunEffect::WithdrawWaiting => {
                    self.for_the_line.push(RunEffect::WithdrawWaiting);
                    continue;
                }
                _ => continue,
            });
        }
        self.run = next.run;
        Ok(self.events[before..].iter().map(Event::kind).collect())
    }

    fn write(&mut self, write: &Write) -> Result<Vec<&'static str>> {
        self.give(RunInput::Write { attempt: self.run.attempt, write })
    }

    fn change(&mut self, change: Change) -> Result<Vec<&'static str>> {
        self.write(&Write { change: Some(change), ..Write::default() })
    }

    fn type_a_word(&mut self) -> Result<Vec<&'static str>> {
        self.write(&Write { pieces: vec![Piece::Text("Hi".into())], ..Write::default() })
    }

    fn decide(&mut self, decision: Decision) -> Result<Vec<&'static str>> {
        let step_id = self.run.open_steps.last().map_or_else(StepId::generate, |step| step.id);
        let answer = crate::domain::ApprovalAnswer::new(decision, None);
        self.give(RunInput::Decide { step_id, answer, roles: vec!["new".into()] })
    }

    fn delegate(&mut self) -> Result<Vec<&'static str>> {
        let (step, child_id) = (step(Effect::Read, StepStatus::Running), RunId::generate());
        self.change(Change::Delegate { step, child_id, agent: "b".into(), task: "Help".into() })
    }

    fn end_child(
        &mut self,
        outcome: Option<Result<String, RunError>>,
    ) -> Result<Vec<&'static str>> {
        let child = self.run.open_steps.iter().find_map(|step| step.child_run_id);
        let (run_id, dialog_id) = (child.unwrap_or_else(RunId::generate), DialogId::generate());
        self.give(RunInput::Child(ChildNews::Ended { run_id, dialog_id, outcome }))
    }

    fn wait(&mut self, time: Duration) -> Result<Vec<&'static str>> {
        self.now += time;
        self.give(RunInput::ClockChecked)
    }

    fn error(&self) -> Option<&RunError> {
        match self.events.last() {
            Some(Event::RunFailed { error }) => Some(error),
            _ => None,
        }
    }
}

fn step(effect: Effect, status: StepStatus) -> Step {
    Step {
        id: StepId::generate(),
        tool: "pay".into(),
        effect,
        title: "Pay".into(),
        intent: String::new(),
        arguments: json!({}),
        status,
        outcome: None,
        detail: None,
        verification: None,
        builtin: false,
        child_run_id: None,
        provider_state: None,
        proposed_arguments: None,
        form: None,
        connect: None,
    }
}

fn answered(step: Step, outcome: Outcome) -> Change {
    let step = step.closed(StepStatus::Unverified, outcome, None);
    Change::FinishStep(StepRecord { step, result: None }, Vec::new())
}

fn completion() -> Change {
    Change::Complete(Completion {
        result: RunResult {
            text: "Done".into(),
            links: Vec::new(),
            citations: Vec::new(),
            attachments: Vec::new(),
            a2ui: Vec::new(),
        },
        direct: false,
        surfaces: Surfaces::default(),
        changed: Vec::new(),
        placements: Vec::new(),
        task_state: None,
        steps: Vec::new(),
    })
}

fn agent_failed() -> RunError {
    RunError::new(FailureCode::AgentFailed, "No.")
}
