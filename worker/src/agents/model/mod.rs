//! A bare model as an agent. Here the server runs the loop: ask, call the tools, ask again.

mod api;
mod call;
mod client;
mod conversation;
mod endpoint;
mod events;
mod failure;
mod message;
mod telemetry;
mod text_calls;
mod think_tags;
mod tool_schema;
mod window_signs;
mod wire;

use async_trait::async_trait;
use futures::future::join_all;
use surfaced_shared::config::{AgentConfig, Config, ConfigError};

use super::provider::{ModelError, most_requests};
use super::writer::Writer;
use super::{Agent, AgentError, Reader, Turn};
use crate::tools::{Toolbox, is_note};
use call::{Call, Exchange};
use client::Model;
use conversation::{Conversation, Next};
use failure::Failure;

pub(super) use endpoint::Vendor;

/// How many times in a row a model is told that it broke the text protocol.
const CORRECTIONS: usize = 2;

pub(super) struct ModelAgent {
    model: Model,
    fallback: Option<Model>,
    most_requests: usize,
}

impl ModelAgent {
    pub fn from_config(
        config: &Config,
        name: &str,
        agent: &AgentConfig,
    ) -> Result<Self, ConfigError> {
        let setting = format!("agents.{name}");
        let model = Model::new(config, &setting, agent.first_model(name)?, agent)?;
        let fallback = agent.fallback_model();
        let fallback = fallback
            .map(|second| Model::new(config, &format!("{setting}.fallback"), second, agent));
        Ok(Self {
            model,
            fallback: fallback.transpose()?,
            most_requests: most_requests(&config.limits),
        })
    }

    /// Runs the loop on one model. `made` holds this answer's calls, by whichever model.
    async fn converse(
        &self,
        model: &Model,
        turn: &mut Turn,
        writer: &mut Writer,
        made: &mut Vec<Exchange>,
    ) -> Result<(), Failure> {
        let Turn { prompt, tools, reply, steering, .. } = turn;
        let mut conversation = Conversation::open(model.dialect(), prompt, tools.offers(), made);
        let (mut breaches, mut owes_answer, mut was_reminded) = (0, false, false);
        for _ in 0..self.most_requests {
            for message in steering.hear().await {
                conversation.steer(&message);
                // Kept for a conversation that is opened again.
                prompt.steering.push(message);
            }
            let heard = match model.ask(&conversation, writer, reply).await {
                Ok(heard) => heard,
                Err(failure) => {
                    let Some(dialect) = model.other_dialect(&conversation, &failure) else {
                        return Err(failure);
                    };
                    tracing::info!(model = model.name(), cause = failure.cause, "rewording");
                    writer.take_back_all();
                    conversation = Conversation::open(dialect, prompt, tools.offers(), made);
                    continue;
                }
            };
            match conversation.hear(heard) {
                Next::Finish if writer.is_empty() || (owes_answer && !writer.has_news()) => {
                    // Models sometimes stop after a tool's result, when a write may have been made.
                    if was_reminded || (made.is_empty() && prompt.steps.is_empty()) {
                        return Err(ModelError::Empty.into());
                    }
                    was_reminded = true;
                    conversation.ask_for_answer();
                }
                Next::Finish => return Ok(()),
                Next::Call(calls) => {
                    (breaches, was_reminded) = (0, false);
                    // "Let me look" is no answer, but a last note may well follow one.
                    let has_asked = calls.iter().any(|call| !is_note(&call.tool));
                    owes_answer = has_asked || (owes_answer && !writer.has_news());
                    writer.keep();
                    let exchanges = call_all(&**tools, calls).await;
                    conversation.report(&exchanges);
                    made.extend(exchanges);
                    if has_asked
                        && prompt.budget_tokens.is_some_and(|most| conversation.tokens() > most)
                    {
                        return Err(ModelError::Outgrown.into());
                    }
                }
                Next::Correct(breach) if breaches == CORRECTIONS => {
                    return Err(Failure::new(ModelError::Confused, breach));
                }
                Next::Correct(breach) => {
                    breaches += 1;
                    writer.take_back();
                    conversation.correct(&breach);
                }
            }
        }
        Err(Failure::new(
            ModelError::Confused,
            format!("no answer in {} requests", self.most_requests),
        ))
    }
}

#[async_trait]
impl Agent for ModelAgent {
    fn reader(&self) -> Reader {
        Reader::Model
    }

    fn reads_surfaces(&self) -> bool {
        false
    }

    async fn answer(&self, mut turn: Turn) -> Result<(), AgentError> {
        let mut writer = Writer::new(turn.reply.clone());
        let mut made = Vec::new();
        let first = self.converse(&self.model, &mut turn, &mut writer, &mut made).await;
        match (first, &self.fallback) {
            (Err(failure), Some(fallback)) if failure.calls_for_fallback() => {
                tracing::warn!(model = self.model.name(), cause = failure.cause, "falling back");
                writer.take_back_all();
                let second = self.converse(fallback, &mut turn, &mut writer, &mut made).await;
                second.map_err(|failure| AgentError::from(failure).of_fallback())
            }
            (first, _) => Ok(first?),
        }
    }
}

/// Makes the reads at once, then the writes one by one, so that a write which pauses the run
/// interrupts nothing. The result is in the order of `calls`.
async fn call_all(tools: &dyn Toolbox, calls: Vec<Call>) -> Vec<Exchange> {
    let is_write = |(_, call): &(usize, Call)| tools.is_write(&call.tool, &call.arguments);
    let make = |(place, call): (usize, Call)| async move {
        let state = call.state.as_ref().map(|state| serde_json::json!(state));
        let observation = tools.call_with_state(&call.tool, call.arguments.clone(), state).await;
        (place, Exchange { call, observation })
    };
    let (writes, reads): (Vec<_>, Vec<_>) = calls.into_iter().enumerate().partition(is_write);
    let mut exchanges = join_all(reads.into_iter().map(make)).await;
    for write in writes {
        exchanges.push(make(write).await);
    }
    exchanges.sort_by_key(|(place, _)| *place);
    exchanges.into_iter().map(|(_, exchange)| exchange).collect()
}
