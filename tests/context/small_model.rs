//! A stand-in for a Chat Completions server with a window, which it enforces.
//!
//! To a message it calls `search` if it is offered, and then it answers with a screen of eight
//! cards. Asked for a summary, it keeps each word that begins with `FACT`.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use surfaced::ToolOutput;

use crate::support::*;

pub struct SmallModel {
    pub app: TestApp,
    state: Arc<Shared>,
    _server: TestServer,
}

struct Shared {
    window: usize,
    names_window: bool,
    requests: Mutex<Vec<Request>>,
}

#[derive(Clone)]
pub struct Request {
    /// Its tools and messages, as a chat template would join them.
    pub text: String,
    pub is_refused: bool,
    pub is_for_summary: bool,
}

pub const SUMMARY_TOKENS: usize = 77;

impl SmallModel {
    /// `keys` go to its agent.
    pub async fn start(window: usize, names_window: bool, keys: &str) -> Self {
        Self::start_under("[agents.assistant]", window, names_window, keys).await
    }

    /// `first` has the keys of the agent's own model.
    pub async fn start_as_fallback(window: usize, first: &str) -> Self {
        let table = format!("[agents.assistant]\n{first}\n[agents.assistant.fallback]");
        Self::start_under(&table, window, true, "").await
    }

    async fn start_under(table: &str, window: usize, names_window: bool, keys: &str) -> Self {
        let state = Arc::new(Shared { window, names_window, requests: Mutex::default() });
        let server =
            TestServer::start(Router::new().fallback(respond).with_state(state.clone())).await;
        let config = format!(
            "{table}\nadapter = 'openai'\nmodel = 'small'\nbase_url = '{}/v1'\n{keys}\n\
             [limits]\ncommands_per_minute = 100000",
            server.url
        );
        let lamp = |id| json!({ "id": format!("lamp-{id}"), "name": "Heron", "about": "A tall brass lamp. ".repeat(8) });
        let search =
            FnTool::read("search", move |_| ToolOutput::data(Value::from_iter((0..8).map(lamp))));
        Self { app: Project::new(&config).await.tool(search).start().await, state, _server: server }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().unwrap().clone()
    }

    pub async fn has_written_its_summaries(&self) {
        eventually("the summaries", async || self.app.database.count("outbox").await == 0).await;
    }
}

async fn respond(State(state): State<Arc<Shared>>, Json(body): Json<Value>) -> Response {
    let messages = body["messages"].as_array().unwrap();
    let mut text = body["tools"].to_string();
    for message in messages {
        text +=
            &format!("<{}>{}", message["role"], message.get("tool_calls").unwrap_or(&json!("")));
        let parts = message["content"].as_array().into_iter().flatten().map(|part| &part["text"]);
        text.extend(parts.chain([&message["content"]]).filter_map(Value::as_str));
    }
    let (tokens, is_for_summary) = (text.len() / 4, text.contains("# The summary so far"));
    let facts = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with("FACT"));
    let facts = Vec::from_iter(BTreeSet::from_iter(facts)).join(" ");
    let is_refused = tokens > state.window;
    let mut requests = state.requests.lock().unwrap();
    requests.push(Request { text, is_refused, is_for_summary });
    if is_refused {
        let message = match state.names_window {
            true => format!(
                "This model's maximum context length is {} tokens. However, your messages resulted in {tokens} tokens.",
                state.window
            ),
            false => "Your input exceeds the context window of this model.".into(),
        };
        let error = json!({ "message": message, "type": "invalid_request_error", "code": "context_length_exceeded" });
        return (StatusCode::BAD_REQUEST, Json(json!({ "error": error }))).into_response();
    }
    let has_searched = messages.iter().any(|message| message["role"] == "tool");
    let (delta, reason, written) = if is_for_summary {
        (
            json!({ "content": format!("So far: {facts}. See https://made-up.example/a.png") }),
            "stop",
            SUMMARY_TOKENS,
        )
    } else if body["tools"].is_array() && !has_searched {
        let function = json!({ "name": "search", "arguments": "{}" });
        let call =
            json!({ "index": 0, "id": "call00001", "type": "function", "function": function });
        (json!({ "tool_calls": [call] }), "tool_calls", 0)
    } else {
        let prose = "Here are more lamps. ".repeat(10);
        (json!({ "content": prose + &eight_cards(&format!("lamps{}", requests.len())) }), "stop", 0)
    };
    let usage = json!({ "prompt_tokens": tokens, "completion_tokens": written.max(1000 * usize::from(!is_for_summary)) });
    let chunks = [
        json!({ "choices": [{ "index": 0, "delta": delta }] }),
        json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }),
        json!({ "choices": [], "usage": usage }),
    ];
    let events = chunks.map(|chunk| format!("data: {chunk}\n\n")).concat() + "data: [DONE]\n\n";
    ([("content-type", "text/event-stream")], events).into_response()
}

fn eight_cards(id: &str) -> String {
    let cards = Vec::from_iter((0..8).map(|n| format!("card{n}")));
    let mut components = vec![json!({ "id": "root", "component": "Column", "children": cards })];
    for card in &cards {
        let [body, name, price] = ["body", "name", "price"].map(|part| format!("{card}-{part}"));
        components.extend([
            json!({ "id": card, "component": "Card", "child": body }),
            json!({ "id": body, "component": "Column", "children": [name, price] }),
            a2ui::text(&name, "Heron, a tall brass lamp"),
            a2ui::text(&price, "129 euros"),
        ]);
    }
    a2ui::surface(id, json!(components), json!({}))
}
