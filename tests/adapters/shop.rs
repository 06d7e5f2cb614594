//! A project's own tool server, which keeps every request.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use tokio::sync::watch;

use crate::support::*;

pub const LAMP: &str = "Heron";
/// One grey pixel.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

#[derive(Clone)]
pub struct Call {
    pub tool: String,
    pub headers: HeaderMap,
    pub text: String,
    pub body: Value,
}

pub struct Shop {
    server: TestServer,
    calls: watch::Sender<Vec<Call>>,
}

impl Shop {
    pub async fn open() -> Self {
        let calls = watch::Sender::default();
        let router = Router::new().route("/{tool}", post(answer)).with_state(calls.clone());
        Self { server: TestServer::start(router).await, calls }
    }

    pub fn table(&self, tool: &str, effect: &str) -> String {
        table(&self.server.url, tool, effect)
    }

    pub fn calls(&self, run: &Run) -> Vec<Call> {
        let of_run = |call: &&Call| call.body["context"]["run_id"] == run.id;
        self.calls.borrow().iter().filter(of_run).cloned().collect()
    }

    pub fn all_calls(&self) -> Vec<Call> {
        self.calls.borrow().clone()
    }

    pub fn tools_called(&self, run: &Run) -> Vec<String> {
        self.calls(run).into_iter().map(|call| call.tool).collect()
    }
}

/// The config of one tool of the shop at `url`. More keys may follow.
pub fn table(url: &str, tool: &str, effect: &str) -> String {
    let verify = "verify = { result_schema = { type = 'object', required = ['id'] } }\n";
    format!(
        "[tools.{tool}]\ndescription = 'The {tool} tool.'\nurl = '{url}/{tool}'\n\
         effect = '{effect}'\ninput_schema = {{ type = 'object' }}\n{}",
        if effect == "write" { verify } else { "" },
    )
}

/// The argument `then` picks a way to misbehave.
async fn answer(
    State(calls): State<watch::Sender<Vec<Call>>>,
    Path(tool): Path<String>,
    headers: HeaderMap,
    text: String,
) -> Response {
    let body: Value = serde_json::from_str(&text).unwrap();
    let call = Call { tool, headers, text, body };
    calls.send_modify(|calls| calls.push(call.clone()));
    match call.body["arguments"]["then"].as_str().unwrap_or_default() {
        "" => {}
        "meet" => {
            let same_run = |other: &&Call| other.body["context"] == call.body["context"];
            let mut calls = calls.subscribe();
            calls.wait_for(|calls| calls.iter().filter(same_run).count() > 1).await.unwrap();
        }
        "hang" => std::future::pending().await,
        "empty" => return StatusCode::NO_CONTENT.into_response(),
        "refuse" => {
            let token = call.headers.get("authorization").map(|value| value.to_str().unwrap());
            let reason = format!("Not for {}.", token.unwrap_or("you"));
            return (StatusCode::FORBIDDEN, reason).into_response();
        }
        "crash" => return (StatusCode::INTERNAL_SERVER_ERROR, "Traceback").into_response(),
        "overload" => return StatusCode::SERVICE_UNAVAILABLE.into_response(),
        "give_up" => return StatusCode::REQUEST_TIMEOUT.into_response(),
        "see_other" => return axum::response::Redirect::to("/orders/7").into_response(),
        "drop" => {
            let lost = futures::stream::iter([Ok("{"), Err(std::io::Error::other("cut"))]);
            return axum::body::Body::from_stream(lost).into_response();
        }
        "redirect" => return axum::response::Redirect::temporary("/elsewhere").into_response(),
        "picture" => {
            return Json(json!({ "photo": format!("data:image/png;base64,{PNG}") }))
                .into_response();
        }
        "garble" => return "<html>".into_response(),
        "mark" => return "\u{feff}{\"name\": \"Лампа\"}\r\n".into_response(),
        "ramble" => return Json("灯".repeat(40_000)).into_response(),
        "flood" => {
            let piece = Ok::<_, std::convert::Infallible>(vec![b' '; 1 << 16]);
            return axum::body::Body::from_stream(futures::stream::repeat(piece)).into_response();
        }
        other => panic!("the shop cannot {other}"),
    }
    Json(json!({ "id": 7, "name": LAMP, "asked": call.body["arguments"] })).into_response()
}
