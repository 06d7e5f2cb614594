//! Stands between the agent and the project's tools, so that a case can answer in their place.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use surfaced_shared::config::Checks;
use surfaced_shared::domain::{Effect, Owner};

use super::case::{Answer, Call};
use crate::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

/// The trials under way, by the user that each has to itself.
pub(super) struct Answers {
    /// Whom a real read is made for.
    caller: Owner,
    scripts: Mutex<HashMap<String, Script>>,
}

#[derive(Default)]
pub(super) struct Script {
    /// Each with whether it has been given.
    answers: Vec<(Answer, bool)>,
    /// Also those of live surfaces and of other agents, which are no steps of the case's runs.
    pub calls: Vec<Call>,
    pub unanswered: Vec<Call>,
}

impl Answers {
    pub fn new(caller: Owner) -> Arc<Self> {
        Arc::new(Self { caller, scripts: Mutex::default() })
    }

    pub fn begin(&self, user: &str, answers: &[Answer]) {
        let answers = answers.iter().map(|answer| (answer.clone(), false)).collect();
        self.scripts.lock().insert(user.into(), Script { answers, ..Script::default() });
    }

    pub fn end(&self, user: &str) -> Script {
        self.scripts.lock().remove(user).unwrap_or_default()
    }

    pub fn stand_in_for(self: &Arc<Self>, real: Arc<dyn Tool>) -> Arc<dyn Tool> {
        let mut spec = real.spec();
        // A check that is code, or that reads back, would ask a source that was never called.
        spec.checks = match spec.effect {
            Effect::Write => Checks { code: true, ..Checks::default() },
            Effect::Read => Checks { read_back: None, code: false, ..spec.checks },
        };
        Arc::new(StandIn { real, spec, answers: self.clone() })
    }
}

impl Script {
    /// `None` lets the real tool answer. Answers that match are given in order, and the last stays.
    fn answer(&mut self, call: Call, effect: Effect) -> Option<Result<ToolOutput, ToolError>> {
        self.calls.push(call.clone());
        if self.answers.is_empty() && effect == Effect::Read {
            return None;
        }
        let mut matching = self.answers.iter_mut().filter(|(answer, _)| answer.to.matches(&call));
        let Some(mut chosen) = matching.next() else {
            self.unanswered.push(call);
            return Some(Err(no_answer()));
        };
        // A later answer to the very same call is the next in time. A wider one is only a fallback.
        for next in matching {
            if chosen.1 && chosen.0.to.arguments == next.0.to.arguments {
                chosen = next;
            }
        }
        chosen.1 = true;
        Some(chosen.0.output.clone())
    }
}

fn no_answer() -> ToolError {
    ToolError::Unreachable("The tool cannot be reached.".into())
}

struct StandIn {
    real: Arc<dyn Tool>,
    spec: ToolSpec,
    answers: Arc<Answers>,
}

#[async_trait]
impl Tool for StandIn {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let made = Call { tool: self.spec.name.clone(), arguments: call.arguments.clone() };
        let answer = match self.answers.scripts.lock().get_mut(&call.owner.user) {
            Some(script) => script.answer(made, self.spec.effect),
            None => Some(Err(no_answer())),
        };
        match answer {
            Some(answer) => answer,
            None => self.real.call(ToolCall { owner: self.answers.caller.clone(), ..call }).await,
        }
    }

    async fn verify(&self, _: &ToolCall, _: &ToolOutput) -> Result<String, String> {
        Ok("The result is the expected one.".into())
    }
}
