//! An agent behind an AG-UI endpoint. Dropping the connection is that protocol's cancel.

use async_trait::async_trait;
use futures::TryStreamExt;
use reqwest::header::ACCEPT;
use serde_json::{Value, json};
use surfaced_shared::ag_ui::{NEXT_OPERATION, OPERATIONS, SURFACE_ACTIVITY};
use surfaced_shared::config::{AgentConfig, ConfigError};
use surfaced_shared::domain::Input;
use uuid::Uuid;

use super::outside::{self, Peer};
use super::writer::Answer;
use super::{Agent, AgentError, Reader, Turn};

pub(super) struct AgUi(Peer);

impl AgUi {
    pub fn from_config(name: &str, agent: &AgentConfig) -> Result<Self, ConfigError> {
        Peer::from_config(name, agent).map(Self)
    }

    async fn ask(&self, turn: Turn) -> Result<(), AgentError> {
        let request = self.0.http.post(self.0.url.clone()).header(ACCEPT, "text/event-stream");
        let mut events = outside::send(request.json(&input(&turn))).await?;
        let (mut reading, mut has_acted) = (Reading::new(&turn), false);
        while let Some(event) = events.try_next().await? {
            has_acted |= event["type"].as_str().is_some_and(|kind| kind.starts_with("TOOL_CALL"));
            match event["type"].as_str() {
                Some("RUN_FINISHED") => return reading.finish(&turn, &event["outcome"]),
                Some("RUN_ERROR") if has_acted => return Err(outside::failed(&event)),
                Some("RUN_ERROR") => return Err(outside::failed_before_acting(&event)),
                Some(kind) => reading.read(kind, &event)?,
                None => return Err(outside::unreadable("an event has no type")),
            }
        }
        Err(outside::cut_off())
    }
}

#[async_trait]
impl Agent for AgUi {
    fn reader(&self) -> Reader {
        Reader::Model
    }

    fn reads_surfaces(&self) -> bool {
        false
    }

    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        self.ask(turn).await.map_err(|error| self.0.redact(error))
    }
}

fn input(turn: &Turn) -> Value {
    let mut forwarded = json!({ "surfaced": outside::facts(turn) });
    if let Some(Input::Action { action, .. }) = outside::input(turn) {
        forwarded["a2uiAction"] = json!({ "userAction": action });
    }
    json!({
        "protocolVersion": "1.0",
        "threadId": Uuid::now_v7(),
        "runId": Uuid::now_v7(),
        "messages": [{ "id": Uuid::now_v7(), "role": "user", "content": outside::whole_prompt(turn) }],
        "state": {},
        "tools": [],
        "context": [],
        "forwardedProps": forwarded,
    })
}

struct Reading {
    answer: Answer,
    /// The message that a chunk with no id goes on with.
    current: String,
    /// Messages that are not the agent's words to the user.
    asides: Vec<String>,
    /// By message id. Any may still be replaced, so they are written at the end.
    activities: Vec<(String, Vec<Value>)>,
    /// The A2UI that the agent's tools returned. A middleware repeats it as activities.
    from_tools: Vec<Value>,
}

impl Reading {
    fn new(turn: &Turn) -> Self {
        Self {
            answer: Answer::new(turn.reply.clone()),
            current: String::new(),
            asides: Vec::new(),
            activities: Vec::new(),
            from_tools: Vec::new(),
        }
    }

    fn read(&mut self, kind: &str, event: &Value) -> Result<(), AgentError> {
        let id = event["messageId"].as_str();
        let is_surface = event["activityType"] == SURFACE_ACTIVITY;
        match kind {
            "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK" => {
                if let Some(id) = id {
                    id.clone_into(&mut self.current);
                }
                if !self.asides.contains(&self.current) {
                    if is_to_user(event) {
                        self.answer.append(&self.current, text(&event["delta"]))?;
                    } else {
                        self.asides.push(self.current.clone());
                    }
                }
            }
            "ACTIVITY_SNAPSHOT" if is_surface => {
                *self.activity(id.unwrap_or_default()) = operations(&event["content"]);
            }
            "ACTIVITY_DELTA" if is_surface => {
                for change in event["patch"].as_array().into_iter().flatten() {
                    if change["op"] == "add" && change["path"] == NEXT_OPERATION {
                        self.activity(id.unwrap_or_default()).push(change["value"].clone());
                    } else if text(&change["path"]).contains(OPERATIONS) {
                        return Err(outside::unreadable(format!(
                            "a patch to a surface may only add at {NEXT_OPERATION}"
                        )));
                    }
                }
            }
            "TOOL_CALL_RESULT" => {
                let result = serde_json::from_str(text(&event["content"])).unwrap_or_default();
                self.from_tools.extend(operations(&result));
            }
            "MESSAGES_SNAPSHOT" => self.read_snapshot(event)?,
            _ => {}
        }
        Ok(())
    }

    /// The thread is new, so all that the agent has said in it is this answer.
    fn read_snapshot(&mut self, event: &Value) -> Result<(), AgentError> {
        let messages = || event["messages"].as_array().into_iter().flatten();
        let surfaces = messages().filter(|message| message["activityType"] == SURFACE_ACTIVITY);
        let surfaces: Vec<_> =
            surfaces.map(|m| (text(&m["id"]).into(), operations(&m["content"]))).collect();
        if !surfaces.is_empty() {
            self.activities = surfaces;
        }
        let said = messages().filter(|message| is_to_user(message));
        self.answer.reset(&said.map(|m| (text(&m["id"]), text(&m["content"]))).collect::<Vec<_>>())
    }

    fn activity(&mut self, id: &str) -> &mut Vec<Value> {
        let place =
            self.activities.iter().position(|(known, _)| known == id).unwrap_or_else(|| {
                self.activities.push((id.into(), Vec::new()));
                self.activities.len() - 1
            });
        &mut self.activities[place].1
    }

    fn finish(self, turn: &Turn, outcome: &Value) -> Result<(), AgentError> {
        match outcome["type"].as_str() {
            Some("interrupt") => Err(AgentError::permanent(
                "The agent stopped for an answer that this server cannot give.",
            )),
            Some("cancelled") => Err(outside::cut_off()),
            _ => {
                let drawn: Vec<_> = self.activities.into_iter().flat_map(|(_, all)| all).collect();
                self.answer.finish(turn, if drawn.is_empty() { self.from_tools } else { drawn })
            }
        }
    }
}

fn is_to_user(message: &Value) -> bool {
    message["role"].as_str().is_none_or(|role| role == "assistant")
        && message["subagentRunId"].is_null()
}

fn operations(content: &Value) -> Vec<Value> {
    content[OPERATIONS].as_array().cloned().unwrap_or_default()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
