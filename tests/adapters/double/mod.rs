//! A stand-in for a model provider, at its HTTP boundary.
//!
//! It plays a script in one of four wire formats, and refuses what the real provider would.

mod providers;
mod rules;
mod wire;

use std::convert::Infallible;
use std::time::Instant;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::support::{TestServer, in_time};
pub use providers::Wire;
pub use wire::{CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, THINKING, usage_of};

pub const MODEL_KEY: &str = "sk-test-0123456789abcdef";

/// One response of the model.
#[derive(Clone, Default)]
pub struct Say {
    parts: Vec<Part>,
    ending: Ending,
    status: Option<(StatusCode, HeaderMap)>,
    /// The body that goes with `status`.
    body: Option<Value>,
    silent: bool,
}

#[derive(Clone)]
enum Part {
    Text(String),
    /// The tool, and its arguments as the model spells them.
    Call(String, String),
    /// Responses only: any output item.
    Item(Value),
    /// Any event of the stream.
    Event(Value),
    Wait(CancellationToken),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ending {
    #[default]
    Whole,
    TokenLimit,
    Filtered,
    /// An error event in the stream.
    Overloaded,
    /// The connection closes in the middle of the message.
    Cut,
    /// Responses only: it closes after the last item, before the closing event.
    CutLate,
}

pub fn say(text: &str) -> Say {
    Say::default().text(text)
}

pub fn call(tool: &str, arguments: Value) -> Say {
    Say::default().call(tool, arguments)
}

/// An error whose body quotes the key, as some providers' do.
pub fn status(code: u16) -> Say {
    Say { status: Some((code.try_into().unwrap(), HeaderMap::new())), ..Say::default() }
}

/// One JSON document in place of a stream.
pub fn document(code: u16, body: Value) -> Say {
    Say { body: Some(body), ..status(code) }
}

/// Just these events, and then the connection closes.
pub fn events(events: impl IntoIterator<Item = Value>) -> Say {
    Say { parts: events.into_iter().map(Part::Event).collect(), ..Say::default() }
        .ending(Ending::Cut)
}

/// Not even headers.
pub fn silence() -> Say {
    Say { silent: true, ..Say::default() }
}

impl Say {
    pub fn text(self, text: &str) -> Self {
        self.and(Part::Text(text.into()))
    }

    pub fn call(self, tool: &str, arguments: Value) -> Self {
        self.spelled_call(tool, &arguments.to_string())
    }

    pub fn spelled_call(self, tool: &str, arguments: &str) -> Self {
        self.and(Part::Call(tool.into(), arguments.into()))
    }

    pub fn item(self, item: Value) -> Self {
        self.and(Part::Item(item))
    }

    /// Holds the stream open until `gate` is cancelled.
    pub fn wait_for(self, gate: &CancellationToken) -> Self {
        self.and(Part::Wait(gate.clone()))
    }

    pub fn hang(self) -> Self {
        self.wait_for(&CancellationToken::new())
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.status.as_mut().unwrap().1.insert(name, value.parse().unwrap());
        self
    }

    fn and(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }
}

/// A request that the double has received.
#[derive(Clone)]
pub struct Asked {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
    pub at: Instant,
    over: CancellationToken,
}

impl Asked {
    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    /// Waits until the client has hung up on a response that never ends.
    pub async fn abandoned(&self) {
        in_time("the client to hang up", self.over.cancelled()).await;
    }
}

pub struct Model {
    pub base_url: String,
    wire: Wire,
    play: watch::Sender<Play>,
    _server: TestServer,
}

/// Each request gets the response in the same place, and waits if that is not written yet.
#[derive(Default)]
struct Play {
    script: Vec<Say>,
    requests: Vec<Asked>,
}

impl Model {
    pub async fn start(wire: Wire) -> Self {
        let play = watch::Sender::default();
        let router = Router::new().fallback(respond).with_state((wire, play.clone()));
        let server = TestServer::start(router).await;
        Self {
            base_url: format!("{}{}", server.url, wire.profile().base),
            wire,
            play,
            _server: server,
        }
    }

    /// The keys of an agent, or of its fallback, that lead here.
    pub fn settings(&self) -> String {
        let providers::Profile { adapter, model, .. } = self.wire.profile();
        let more = match self.wire {
            Wire::OpenAi => "api = 'responses'\n",
            Wire::VertexClaude => "headers_env = { authorization = 'TEST_MODEL_KEY' }\n",
            _ => "",
        };
        format!(
            "adapter = '{adapter}'\nmodel = '{model}'\nbase_url = '{}'\n\
             api_key_env = 'TEST_MODEL_KEY'\n{more}",
            self.base_url
        )
    }

    /// Starts afresh, with no requests.
    pub fn play(&self, script: impl IntoIterator<Item = Say>) {
        self.play.send_replace(Play { script: script.into_iter().collect(), requests: Vec::new() });
    }

    pub fn then(&self, script: impl IntoIterator<Item = Say>) {
        self.play.send_modify(|play| play.script.extend(script));
    }

    pub fn requests(&self) -> Vec<Asked> {
        self.play.borrow().requests.clone()
    }

    /// Waits for the request of this number, from 0.
    pub async fn request(&self, number: usize) -> Asked {
        let (mut play, what) = (self.play.subscribe(), format!("{:?} request {number}", self.wire));
        let arrived = in_time(&what, play.wait_for(|play| play.requests.len() > number)).await;
        arrived.unwrap().requests[number].clone()
    }

    /// What that request tells the model about its tool calls, in order.
    pub async fn results_in(&self, number: usize) -> Vec<Value> {
        rules::results(self.wire.profile().api, &self.request(number).await.body)
    }
}

async fn respond(
    State((wire, play)): State<(Wire, watch::Sender<Play>)>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let (at, over) = (Instant::now(), CancellationToken::new());
    let _until_over = over.clone().drop_guard();
    let request = Asked { path: uri.to_string(), headers, body, at, over };
    let (verdict, number) = (rules::check(wire, &request), play.borrow().requests.len());
    play.send_modify(|play| play.requests.push(request));
    if let Err(fault) = verdict {
        eprintln!("the {wire:?} double refused request {number}: {fault}");
        return (StatusCode::BAD_REQUEST, fault).into_response();
    }
    let mut play = play.subscribe();
    let say =
        play.wait_for(|play| play.script.len() > number).await.unwrap().script[number].clone();
    if let Some((status, headers)) = say.status {
        let error =
            json!({ "error": { "message": format!("Provider trouble with key {MODEL_KEY}") } });
        return (status, headers, Json(say.body.unwrap_or(error))).into_response();
    }
    if say.silent {
        std::future::pending::<()>().await;
    }
    let frames = futures::stream::iter(wire.frames(&say, number)).then(async |frame| {
        Ok::<_, Infallible>(match frame {
            wire::Frame::Event(event) => event,
            wire::Frame::Wait(gate) => {
                gate.cancelled().await;
                ": resumed\n\n".into()
            }
        })
    });
    ([("content-type", "text/event-stream")], Body::from_stream(frames)).into_response()
}
