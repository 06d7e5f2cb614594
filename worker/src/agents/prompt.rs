use std::fmt::Write;

use surfaced_shared::domain::{Picture, Role, StepRecord};

use super::steering::{SteeringMessage, in_words};
use crate::tools::Observation;

/// What an agent reads, stable parts first so that providers can cache them.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    /// Protocol rules, catalog and the project's instructions. The same bytes in every turn.
    pub system: String,
    /// Earlier turns, oldest first.
    pub history: Vec<Passage>,
    /// Task state, surfaces, the date, and this message or action.
    pub request: String,
    /// The latest pictures that the user has attached.
    pub pictures: Vec<Picture>,
    /// The tool calls that this run has already made, all finished, with what the agent was told.
    pub steps: Vec<(StepRecord, Observation)>,
    /// What the user has added since the request, as far as this run has heard it.
    pub steering: Vec<SteeringMessage>,
    /// Whether an earlier attempt's reply was cut short and taken back.
    pub resumed: bool,
    pub repair: Option<Repair>,
    /// How far tool results may grow the conversation, with its tools, by our estimate of its tokens.
    /// Past that an agent can return `AgentError::outgrown`. `None` if less cannot be shown.
    pub budget_tokens: Option<usize>,
    /// Whether the server asks for its own ends, such as a summary, and no user reads the answer.
    pub is_aside: bool,
}

/// Who reads an agent's prompts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// The dialog's history is not even loaded.
    Nobody,
    /// Tool results come whole up to 64 KiB, and turns that no longer fit are left out.
    Code,
    /// A long list comes as its first rows, and the agent is asked to summarise old turns.
    Model,
}

#[derive(Clone, Debug)]
pub struct Passage {
    pub role: Role,
    pub text: String,
}

/// A reply that was refused, and why.
#[derive(Clone, Debug)]
pub struct Repair {
    pub reply: String,
    pub errors: String,
}

impl Prompt {
    /// Said to an agent whose run was interrupted.
    pub const RESUMED: &str = "You were interrupted, and anything you had written for this \
        request was discarded. Only the tool calls shown here were made: make any others that you \
        still need, and then give your whole answer.";

    /// The steps so far as text, for agents that cannot take them as tool messages.
    pub fn steps_text(&self) -> Option<String> {
        let mut text = String::from("# Tool calls you have already made\nDo not repeat them.\n");
        for (StepRecord { step, .. }, observation) in &self.steps {
            let _ = writeln!(text, "- {} {} gave {}", step.tool, step.arguments, observation.json);
        }
        (!self.steps.is_empty()).then_some(text)
    }

    /// Everything but `system` as one text, for agents that take a single message.
    pub fn conversation_text(&self) -> String {
        let mut parts = Vec::new();
        if !self.history.is_empty() {
            // As JSON, so that no one's words can pass for another's.
            let lines = self.history.iter().map(|Passage { role, text }| {
                serde_json::json!({ "role": role, "text": text }).to_string()
            });
            parts.push(format!(
                "# Earlier in this dialog\n{}",
                lines.collect::<Vec<_>>().join("\n")
            ));
        }
        parts.push(self.request.clone());
        parts.extend(self.steps_text());
        parts.extend(self.steering.iter().map(in_words));
        parts.extend(self.resumed.then(|| Self::RESUMED.to_owned()));
        if let Some(Repair { reply, errors }) = &self.repair {
            parts.push(format!("# Your refused reply\n{reply}\n\n# Why it was refused\n{errors}"));
        }
        parts.join("\n\n")
    }
}
