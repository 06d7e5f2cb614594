//! The JSON lines of `codex app-server`.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use anyhow::{Context, bail};
use futures::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::ReaderStream;

use super::process::{Process, ProcessGuard};
use super::steered_tools::Steer;
use crate::agents::{Picture, Prompt};

/// A line can hold a whole prompt, tool result or answer, escaped.
const LINE_BYTES: usize = 32 << 20;
const STDERR_BYTES: usize = 2048;

pub(super) struct Connection {
    input: ChildStdin,
    output: FramedRead<ChildStdout, LinesCodec>,
    stderr: Option<Stderr>,
    requests: u64,
    /// The parameters of `turn/started`.
    turn: Value,
    /// Whoever waits for the reply to a `turn/steer`, by the request's id.
    steering: HashMap<u64, oneshot::Sender<()>>,
    _guard: ProcessGuard,
}

/// A notification, or the reply to a request of ours.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    pub method: String,
    pub params: Value,
    id: Option<Value>,
    result: Value,
    error: Option<Value>,
}

impl Connection {
    /// Shakes hands and starts one turn, whose notifications [`Self::receive`] then gives.
    pub async fn start_turn(process: Process, prompt: &Prompt) -> anyhow::Result<Self> {
        let mut codex = Self {
            input: process.stdin,
            output: FramedRead::new(process.stdout, LinesCodec::new_with_max_length(LINE_BYTES)),
            stderr: Some(Stderr::collect(process.stderr)),
            requests: 0,
            turn: Value::Null,
            steering: HashMap::new(),
            _guard: process.guard,
        };
        let client = json!({ "name": "surfaced", "version": env!("CARGO_PKG_VERSION") });
        let hello = json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } });
        codex.call("initialize", hello).await?;
        codex.send(json!({ "method": "initialized" })).await?;
        let thread = json!({
            "ephemeral": true,
            "sandbox": "read-only",
            "approvalPolicy": "never",
            "experimentalRawEvents": true,
        });
        let started = codex.call("thread/start", thread).await?;
        let mut input = vec![json!({ "type": "text", "text": prompt.conversation_text() })];
        input.extend(prompt.pictures.iter().map(|Picture { media_type, base64 }| {
            json!({ "type": "image", "url": format!("data:{media_type};base64,{base64}") })
        }));
        // Not awaited: the turn's first notifications may overtake the reply.
        codex
            .request("turn/start", json!({ "threadId": started["thread"]["id"], "input": input }))
            .await?;
        Ok(codex)
    }

    /// Adds to the turn. Codex gives it to the model with its next request.
    pub async fn steer(&mut self, (texts, done): Steer) -> anyhow::Result<()> {
        let input =
            Value::from_iter(texts.iter().map(|text| json!({ "type": "text", "text": text })));
        let (thread, turn) = (&self.turn["threadId"], &self.turn["turn"]["id"]);
        let params = json!({ "threadId": thread, "expectedTurnId": turn, "input": input });
        self.request("turn/steer", params).await?;
        self.steering.insert(self.requests, done);
        Ok(())
    }

    pub async fn receive(&mut self) -> anyhow::Result<Message> {
        let Some(line) = self.output.next().await else {
            return Err(self.exited().await);
        };
        let message: Message = serde_json::from_str(&line.context("cannot read Codex's output")?)
            .context("Codex wrote a line that is not JSON-RPC")?;
        if let Some(error) = &message.error {
            bail!("Codex refused a request: {error}");
        }
        if message.id.is_some() && !message.method.is_empty() {
            bail!("Codex asked for `{}`, which its config rules out", message.method);
        }
        if message.method == "turn/started" {
            self.turn = message.params.clone();
        }
        if let Some(id) = message.id.as_ref().and_then(Value::as_u64) {
            self.steering.remove(&id);
        }
        Ok(message)
    }

    async fn call(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        self.request(method, params).await?;
        loop {
            let message = self.receive().await?;
            if message.id.is_some_and(|id| id == self.requests) {
                return Ok(message.result);
            }
        }
    }

    async fn request(&mut self, method: &str, params: Value) -> anyhow::Result<()> {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params })).await
    }

    async fn send(&mut self, message: Value) -> anyhow::Result<()> {
        match self.input.write_all(format!("{message}\n").as_bytes()).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.exited().await),
        }
    }

    async fn exited(&mut self) -> anyhow::Error {
        match self.stderr.take() {
            Some(stderr) => anyhow::anyhow!("Codex exited: {}", stderr.tail().await),
            None => anyhow::anyhow!("Codex exited"),
        }
    }
}

/// Drains a process's standard error, and keeps the end of it.
pub(super) struct Stderr(JoinHandle<VecDeque<u8>>);

impl Stderr {
    pub fn collect(pipe: ChildStderr) -> Self {
        Self(tokio::spawn(async move {
            let mut chunks = ReaderStream::new(pipe);
            let mut tail = VecDeque::new();
            while let Some(Ok(chunk)) = chunks.next().await {
                tail.extend(chunk);
                tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
            }
            tail
        }))
    }

    /// What a process that is exiting said last.
    pub async fn tail(self) -> String {
        let tail = tokio::time::timeout(Duration::from_secs(2), self.0).await;
        let bytes = Vec::from(tail.ok().and_then(Result::ok).unwrap_or_default());
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }
}
