//! What the workers call: a model that does as each message says, and two tools.
//!
//! Each answer has a voice of its own, which every word of it carries. So the checker can tell
//! which attempt a stored word came from.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Path, State};
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::support::*;

/// Longer than a worker's batching, so that an answer takes several transactions.
const BREATH: Duration = Duration::from_millis(60);
const KEYSTROKE: Duration = Duration::from_millis(20);

/// Of each response.
pub const INPUT_TOKENS: i64 = 9;
pub const OUTPUT_TOKENS: i64 = 4;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// What the model does before it answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behaviour {
    Chat,
    /// It types for a second at 50 words a second, so that faults meet drafts that share a commit.
    Type,
    Read,
    Write,
    /// It never finishes the answer.
    Hang,
}

impl Behaviour {
    /// `name` must be one word.
    pub fn message(self, name: &str) -> String {
        format!("{self:?} {name}")
    }
}

/// The voice of each word in the text, and how long ago the model said it.
pub fn words(text: &str) -> impl Iterator<Item = (&str, Duration)> {
    text.split_whitespace().filter_map(|word| {
        let (voice, said_at) = word.split_once('@')?;
        Some((voice, EPOCH.elapsed().saturating_sub(Duration::from_millis(said_at.parse().ok()?))))
    })
}

/// An answer that a worker is still reading.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub worker: usize,
    pub message: String,
    /// Whether it stops half-way. One that began before a hold does not.
    pub is_held: bool,
    voice: u64,
}

/// A response that was sent to its end.
#[derive(Clone, Debug)]
pub struct Served {
    pub id: String,
    pub worker: usize,
    pub message: String,
    pub at: Instant,
}

#[derive(Default)]
struct Shared {
    voices: AtomicU64,
    gate: Mutex<Option<CancellationToken>>,
    answers: watch::Sender<Vec<Answer>>,
    writes: Mutex<Vec<String>>,
    prompts: Mutex<HashMap<String, String>>,
    served: Mutex<Vec<Served>>,
}

pub struct Outside {
    shared: Arc<Shared>,
    server: TestServer,
}

impl Outside {
    pub async fn start() -> Self {
        let shared = Arc::<Shared>::default();
        let router = Router::new()
            .route("/{worker}/chat/completions", post(respond))
            .route("/look", post(async || Json(json!({ "id": 1 }))))
            .route("/pay", post(pay));
        Self { server: TestServer::start(router.with_state(shared.clone())).await, shared }
    }

    /// The agent `clerk`, and its tools.
    pub fn config(&self) -> String {
        let tool = |name, effect| {
            format!(
                "[tools.{name}]\ndescription = 'A tool.'\nurl = '{}/{name}'\neffect = '{effect}'\n\
                 input_schema = {{ type = 'object' }}\n\
                 verify = {{ result_schema = {{ required = ['id'] }} }}\n",
                self.server.url
            )
        };
        format!(
            "[agents.clerk]\nadapter = 'openai'\nmodel = 'double'\nbase_url = '{}'\n\
             price = {{ input = 1, output = 2 }}\n\
             tools = ['look', 'pay']\n{}{}",
            self.base_url(0),
            tool("look", "read"),
            tool("pay", "write"),
        )
    }

    /// A worker that calls this address is known by that number.
    pub fn base_url(&self, worker: usize) -> String {
        format!("{}/{worker}", self.server.url)
    }

    /// Answers that begin from now on stop half-way, until the guard is dropped.
    pub fn hold(&self) -> DropGuard {
        let gate = CancellationToken::new();
        *self.shared.gate.lock().unwrap() = Some(gate.clone());
        gate.drop_guard()
    }

    /// Waits until the open answers are as wanted, and returns them.
    pub async fn answers(&self, what: &str, wanted: impl Fn(&[Answer]) -> bool) -> Vec<Answer> {
        let mut answers = self.shared.answers.subscribe();
        in_time(what, answers.wait_for(|open| wanted(open))).await.unwrap().clone()
    }

    /// What the model had been told for each answer, by its voice.
    pub fn prompts(&self) -> HashMap<String, String> {
        self.shared.prompts.lock().unwrap().clone()
    }

    /// Oldest first.
    pub fn served(&self) -> Vec<Served> {
        self.shared.served.lock().unwrap().clone()
    }

    /// The run of each call that the write tool got.
    pub fn writes(&self) -> Vec<String> {
        self.shared.writes.lock().unwrap().clone()
    }
}

async fn pay(State(shared): State<Arc<Shared>>, Json(call): Json<Value>) -> Json<Value> {
    shared.writes.lock().unwrap().push(call["context"]["run_id"].as_str().unwrap().into());
    // Leaves room for a fault between the deed and its record.
    tokio::time::sleep(BREATH).await;
    Json(json!({ "id": 1 }))
}

/// Lists an answer as open, for as long as it lives.
struct Listed(Arc<Shared>, u64);

impl Drop for Listed {
    fn drop(&mut self) {
        self.0.answers.send_modify(|open| open.retain(|answer| answer.voice != self.1));
    }
}

async fn respond(
    State(shared): State<Arc<Shared>>,
    Path(worker): Path<usize>,
    Json(request): Json<Value>,
) -> impl IntoResponse {
    static ASKED: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"# The user's message\\n((\w+) [\w-]+)").unwrap());
    let messages = &request["messages"].as_array().unwrap()[1..];
    let conversation = json!(messages).to_string();
    let (_, [message, behaviour]) = ASKED.captures(&conversation).unwrap().extract();
    let has_called = messages.iter().any(|message| message["role"] == "tool");
    let tool =
        [("Read", "look"), ("Write", "pay")].into_iter().find(|(name, _)| *name == behaviour);
    let gate = match behaviour {
        "Hang" => Some(CancellationToken::new()),
        _ => shared.gate.lock().unwrap().clone(),
    };
    let (more_words, pause) = if behaviour == "Type" { (50, KEYSTROKE) } else { (2, BREATH) };
    let voice = shared.voices.fetch_add(1, Ordering::Relaxed);
    shared.prompts.lock().unwrap().insert(format!("v{voice}"), conversation.clone());
    let message = message.to_owned();
    let answer = Answer { worker, message: message.clone(), is_held: gate.is_some(), voice };

    let chunk = move |delta: Value, end: Option<&str>| {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": end });
        json!({ "id": format!("v{voice}"), "choices": [choice] }).to_string()
    };
    let say = move |text: String| chunk(json!({ "content": text }), None);
    let word = move || say(format!(" v{voice}@{} ", EPOCH.elapsed().as_millis()));
    let chunks = async_stream::stream! {
        if let Some((_, tool)) = tool.filter(|_| !has_called) {
            let function = json!({ "name": tool, "arguments": "{}" });
            let call = json!({ "index": 0, "id": "call", "type": "function", "function": function });
            yield chunk(json!({ "tool_calls": [call] }), None);
            yield chunk(json!({}), Some("tool_calls"));
        } else {
            shared.answers.send_modify(|open| open.push(answer));
            let _listed = Listed(shared.clone(), voice);
            yield word();
            yield say(a2ui::note(&format!("v{voice}"), "A note"));
            if let Some(gate) = gate {
                gate.cancelled().await;
            }
            for _ in 0..more_words {
                tokio::time::sleep(pause).await;
                yield word();
            }
            yield chunk(json!({}), Some("stop"));
        }
        let served = Served { id: format!("v{voice}"), worker, message, at: Instant::now() };
        shared.served.lock().unwrap().push(served);
        let usage = json!({ "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS });
        yield json!({ "choices": [], "usage": usage }).to_string();
        yield "[DONE]".into();
    };
    let frames =
        futures::StreamExt::map(chunks, |data| Ok::<_, Infallible>(format!("data: {data}\n\n")));
    ([("content-type", "text/event-stream")], Body::from_stream(frames))
}
