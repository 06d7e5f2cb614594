//! Lets a case answer in place of the project's tools, and of agents that run elsewhere.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use surfaced_shared::config::Checks;
use surfaced_shared::domain::{Effect, Owner};

use super::case::{Answer, Call};
use crate::{Input, Scripted, Tool, ToolCall, ToolError, ToolOutput, ToolSpec, Turn};

/// The tool under whose name a case answers for another agent.
pub(super) const DELEGATE: &str = "delegate";

/// The trials under way, by the user that each has to itself.
pub(super) struct Answers {
    /// Whom a real read is made for.
    caller: Owner,
    scripts: Mutex<HashMap<String, Script>>,
    /// The tools that have a stand-in.
    names: Mutex<HashSet<String>>,
}

#[derive(Default)]
pub(super) struct Script {
    /// Each with whether it has been given.
    answers: Vec<(Answer, bool)>,
    /// Also those of live surfaces, which are no steps.
    pub calls: Vec<Call>,
    pub unanswered: Vec<Call>,
}

impl Answers {
    pub fn new(caller: Owner) -> Arc<Self> {
        Arc::new(Self { caller, scripts: Mutex::default(), names: Mutex::default() })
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
        // A write that has no check keeps none, so that it is refused here as in production.
        let Checks { result_schema, read_back, code, .. } = &spec.checks;
        let is_checked = result_schema.is_some() || read_back.is_some() || *code;
        spec.checks = match spec.effect {
            Effect::Write => {
                Checks { result_schema: None, read_back: None, code: is_checked, ..spec.checks }
            }
            Effect::Read => Checks { read_back: None, code: false, ..spec.checks },
        };
        self.names.lock().insert(spec.name.clone());
        Arc::new(StandIn { real, spec, answers: self.clone() })
    }

    /// Such an agent has tools of its own, so it counts as a write.
    pub fn stand_in_for_agent(self: &Arc<Self>, agent: &str) -> Scripted {
        self.names.lock().insert(DELEGATE.into());
        let (answers, agent) = (self.clone(), agent.to_owned());
        Scripted::new(move |turn: Turn| {
            let task = match &turn.command.input {
                Input::Message { text } => text.as_str(),
                Input::Action { .. } => "",
            };
            let arguments = json!({ "agent": agent, "task": task });
            let call = Call { tool: DELEGATE.into(), arguments };
            turn.reply.write(&match answers.answer(&turn.owner, call, Effect::Write) {
                Some(Ok(ToolOutput::Data(Value::String(text)))) => text,
                Some(Ok(ToolOutput::Data(data))) => data.to_string(),
                Some(Err(error)) => error.to_string(),
                Some(Ok(ToolOutput::Empty)) | None => "I found nothing.".into(),
            });
            std::future::ready(Ok(()))
        })
    }

    pub fn can_answer_for(&self, tool: &str) -> bool {
        self.names.lock().contains(tool)
    }

    fn answer(
        &self,
        owner: &Owner,
        call: Call,
        effect: Effect,
    ) -> Option<Result<ToolOutput, ToolError>> {
        match self.scripts.lock().get_mut(&owner.user) {
            Some(script) => script.answer(call, effect),
            None => Some(Err(no_answer())),
        }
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
        match self.answers.answer(&call.owner, made, self.spec.effect) {
            Some(answer) => answer,
            None => self.real.call(ToolCall { owner: self.answers.caller.clone(), ..call }).await,
        }
    }

    async fn verify(&self, _: &ToolCall, _: &ToolOutput) -> Result<String, String> {
        Ok("The result is the expected one.".into())
    }
}
