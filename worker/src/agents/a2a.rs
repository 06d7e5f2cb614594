//! An agent behind an A2A endpoint: JSON-RPC, in version 1.0 or 0.3, as its card says.

use std::time::Duration;

use async_trait::async_trait;
use futures::TryStreamExt;
use futures::stream::BoxStream;
use reqwest::header::ACCEPT;
use serde_json::{Value, json};
use surfaced_catalog::Dialect;
use surfaced_shared::a2a::{A2uiExtension, CARD_PATH, Kind, Method, Part, TaskState, Version};
use surfaced_shared::config::{AgentConfig, ConfigError};
use surfaced_shared::domain::Input;
use uuid::Uuid;

use super::outside::{self, Peer};
use super::writer::Answer;
use super::{Agent, AgentError, Reader, Turn};

/// How often a task that is not streaming is asked how it stands.
const POLL_EVERY: Duration = Duration::from_millis(500);

type Results = BoxStream<'static, Result<Value, AgentError>>;

pub(super) struct A2a(Peer);

impl A2a {
    pub fn from_config(name: &str, agent: &AgentConfig) -> Result<Self, ConfigError> {
        let mut peer = Peer::from_config(name, agent)?;
        if !peer.url.path().ends_with(".json") {
            let path = format!("{}{CARD_PATH}", peer.url.path().trim_end_matches('/'));
            peer.url.set_path(&path);
        }
        Ok(Self(peer))
    }

    /// Read for each answer, so that the agent may be redeployed under a running worker.
    async fn endpoint(&self) -> Result<Endpoint, AgentError> {
        let request = self.0.http.get(self.0.url.clone()).header("a2a-version", "1.0");
        let card = outside::send(request).await?.try_next().await?.unwrap_or_default();
        let interfaces = || {
            let all = card["supportedInterfaces"].as_array().into_iter().flatten();
            all.filter(|interface| interface["protocolBinding"] == "JSONRPC")
        };
        let is_v1 = |i: &&Value| i["protocolVersion"].as_str().is_some_and(|v| v.starts_with('1'));
        let (version, interface) = match interfaces().find(is_v1) {
            Some(interface) => (Version::V1, interface),
            None => (Version::V03, interfaces().next().unwrap_or(&card)),
        };
        let stated = interface["url"].as_str().and_then(|url| self.0.url.join(url).ok());
        let stated =
            stated.ok_or_else(|| outside::unreadable("the card has no JSON-RPC address"))?;
        // The prompt and the key go only to the configured host, whichever one the card names.
        let mut peer = self.0.clone();
        peer.url.set_path(stated.path());
        peer.url.set_query(stated.query());
        let tenant = interface.get("tenant").cloned();
        let offered = card["capabilities"]["extensions"].as_array().into_iter().flatten();
        let offered = offered.filter_map(|extension| extension["uri"].as_str());
        let extension = A2uiExtension::among(offered).unwrap_or_default();
        let streams = card["capabilities"]["streaming"] == true;
        Ok(Endpoint { peer, version, extension, tenant, streams })
    }

    async fn ask(&self, turn: Turn) -> Result<(), AgentError> {
        let endpoint = self.endpoint().await?;
        let message = message(&endpoint, &turn);
        // In a task of its own: a cancel may come before the agent has named its task, and the
        // `Remote` that is then dropped unread still tells it.
        let begun = tokio::spawn(Remote::begin(endpoint, message)).await;
        let (mut remote, mut result) =
            begun.map_err(|error| outside::cut_off().because(error))??;
        let mut reading = Reading::new(&turn);
        loop {
            if let Some(status) = reading.read(&result)? {
                remote.task_id = None;
                return reading.finish(&turn, &status);
            }
            result = remote.next().await?;
        }
    }
}

#[async_trait]
impl Agent for A2a {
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

fn message(&Endpoint { version, extension, .. }: &Endpoint, turn: &Turn) -> Value {
    // An agent of 0.9 may know the basic catalog by either id.
    let dialect = match extension {
        A2uiExtension::V091 => Dialect::default(),
        A2uiExtension::V09 => Dialect::earliest(),
    };
    let mut parts = vec![version.text_part(&outside::whole_prompt(turn))];
    if let Some(Input::Action { action, .. }) = outside::input(turn) {
        let click = json!({ "version": dialect.version(), "action": action });
        parts.extend(version.a2ui_parts(extension, vec![click]));
    }
    let capabilities = dialect.capabilities(&turn.catalog_id);
    let message = json!({
        "messageId": Uuid::now_v7(),
        "role": version.pick("ROLE_USER", "user"),
        "parts": parts,
        "metadata": { "a2uiClientCapabilities": capabilities, "surfaced": outside::facts(turn) },
    });
    version.tag(Kind::Message, message)
}

#[derive(Clone)]
struct Endpoint {
    peer: Peer,
    version: Version,
    extension: A2uiExtension,
    tenant: Option<Value>,
    streams: bool,
}

impl Endpoint {
    async fn call(&self, method: Method, mut params: Value) -> Result<Results, AgentError> {
        let Self { peer, version, extension, tenant, .. } = self;
        if let Some(tenant) = tenant {
            params["tenant"] = tenant.clone();
        }
        let call =
            json!({ "jsonrpc": "2.0", "id": 1, "method": method.name(*version), "params": params });
        let accept =
            if method == Method::Stream { "text/event-stream" } else { "application/json" };
        let request = peer.http.post(peer.url.clone()).json(&call).header(ACCEPT, accept);
        let request = request.header("a2a-version", version.number());
        let replies = outside::send(request.header(version.extensions_header(), extension.uri()));
        Ok(Box::pin(replies.await?.and_then(|mut reply| {
            let result = reply.get_mut("result").map(Value::take);
            std::future::ready(result.ok_or_else(|| outside::failed_before_acting(&reply)))
        })))
    }
}

/// A task at the agent. Dropping it cancels the task, if that is still under way.
struct Remote {
    endpoint: Endpoint,
    results: Results,
    task_id: Option<Value>,
}

impl Remote {
    /// Also returns the first result.
    async fn begin(endpoint: Endpoint, message: Value) -> Result<(Self, Value), AgentError> {
        let mut params = json!({ "message": message });
        let method = if endpoint.streams { Method::Stream } else { Method::Send };
        if method == Method::Send {
            let at_once = (json!({ "returnImmediately": true }), json!({ "blocking": false }));
            params["configuration"] = endpoint.version.pick(at_once.0, at_once.1);
        }
        let mut results = endpoint.call(method, params).await?;
        let first = results.try_next().await?.ok_or_else(outside::cut_off)?;
        let task_id = match Kind::of(&first) {
            Some((Kind::Task, task)) => task.get("id"),
            Some((Kind::Status | Kind::Artifact, update)) => update.get("taskId"),
            _ => None,
        };
        Ok((Self { endpoint, results, task_id: task_id.cloned() }, first))
    }

    async fn next(&mut self) -> Result<Value, AgentError> {
        if let Some(result) = self.results.try_next().await? {
            return Ok(result);
        }
        tokio::time::sleep(POLL_EVERY).await;
        let mut replies = self.endpoint.call(Method::Get, json!({ "id": self.task_id })).await?;
        Ok(json!({ "task": replies.try_next().await?.ok_or_else(outside::cut_off)? }))
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let runtime = tokio::runtime::Handle::try_current();
        let (Some(id), Ok(runtime)) = (self.task_id.take(), runtime) else { return };
        let endpoint = self.endpoint.clone();
        runtime.spawn(async move {
            let cancel = endpoint.call(Method::Cancel, json!({ "id": id }));
            if let Err(error) = async { cancel.await?.try_next().await }.await {
                let error = endpoint.peer.redact(error);
                tracing::warn!(cause = error.cause, "the agent's task was not cancelled: {error}");
            }
        });
    }
}

struct Reading {
    answer: Answer,
    /// The A2UI of each artifact. Any may still be replaced, so they are written at the end.
    artifacts: Vec<(String, Vec<Value>)>,
    /// What came in messages while the task was working. It counts only if nothing better follows.
    meanwhile: Content,
}

#[derive(Default)]
struct Content {
    text: String,
    a2ui: Vec<Value>,
}

impl Content {
    fn of(holder: &Value) -> Self {
        let mut content = Self::default();
        for part in holder["parts"].as_array().into_iter().flatten() {
            match Part::of(part) {
                Part::Text(text) => content.text.push_str(text),
                Part::A2ui(messages) => content.a2ui.extend_from_slice(messages),
                Part::Data(_) | Part::Other => {}
            }
        }
        content
    }
}

impl Reading {
    fn new(turn: &Turn) -> Self {
        let answer = Answer::new(turn.reply.clone());
        Self { answer, artifacts: Vec::new(), meanwhile: Content::default() }
    }

    /// Returns the task's last status, once it has come.
    fn read(&mut self, result: &Value) -> Result<Option<Value>, AgentError> {
        let unknown = || outside::unreadable("a result is no task, message or update");
        let (kind, body) = Kind::of(result).ok_or_else(unknown)?;
        if kind == Kind::Message {
            let completed = TaskState::Completed.name(Version::V1);
            return Ok(Some(json!({ "state": completed, "message": body })));
        }
        let listed = body["artifacts"].as_array().into_iter().flatten();
        for artifact in listed.chain(body.get("artifact")) {
            self.read_artifact(artifact, body["append"] == true)?;
        }
        let status = &body["status"];
        if state_of(status).is_some_and(|state| !state.is_under_way()) {
            return Ok(Some(status.clone()));
        }
        // Some agents put the user's own message in their first status.
        let is_echo = matches!(status["message"]["role"].as_str(), Some("ROLE_USER" | "user"));
        if kind == Kind::Status && !is_echo {
            let Content { text, a2ui } = Content::of(&status["message"]);
            self.meanwhile.text.push_str(&text);
            self.meanwhile.a2ui.extend(a2ui);
        }
        Ok(None)
    }

    fn read_artifact(&mut self, artifact: &Value, append: bool) -> Result<(), AgentError> {
        let id = artifact["artifactId"].as_str().unwrap_or_default();
        let Content { text, a2ui } = Content::of(artifact);
        match self.artifacts.iter_mut().rfind(|(known, _)| known == id) {
            Some((_, known)) if append => known.extend(a2ui),
            Some((_, known)) => *known = a2ui,
            None => self.artifacts.push((id.into(), a2ui)),
        }
        if append { self.answer.append(id, &text) } else { self.answer.replace(id, &text) }
    }

    fn finish(mut self, turn: &Turn, status: &Value) -> Result<(), AgentError> {
        match state_of(status) {
            // An agent that has asked the user something has given its answer for this turn.
            Some(TaskState::Completed | TaskState::InputRequired) => {}
            Some(TaskState::Rejected | TaskState::AuthRequired) => {
                return Err(AgentError { retryable: false, ..outside::failed(status) });
            }
            _ if self.artifacts.is_empty() && self.meanwhile.text.is_empty() => {
                return Err(outside::failed_before_acting(status));
            }
            _ => return Err(outside::failed(status)),
        }
        let last = Content::of(&status["message"]);
        let drawn = self.artifacts.into_iter().flat_map(|(_, a2ui)| a2ui).collect();
        let a2ui = [drawn, last.a2ui, self.meanwhile.a2ui].into_iter().find(|all| !all.is_empty());
        // Beside artifacts, a last message says only that they are done, unless it is a question.
        if self.answer.is_empty() || state_of(status) == Some(TaskState::InputRequired) {
            self.answer.append("status", &last.text)?;
        }
        if self.answer.is_empty() && a2ui.is_none() {
            self.answer.append("status", &self.meanwhile.text)?;
        }
        self.answer.finish(turn, a2ui.unwrap_or_default())
    }
}

fn state_of(status: &Value) -> Option<TaskState> {
    TaskState::named(status["state"].as_str()?)
}
