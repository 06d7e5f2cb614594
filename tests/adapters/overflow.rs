//! Each way in which a provider or an agent shows that a prompt was too large.

use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};

use super::double::*;
use super::stage::{Scene, on_each};
use crate::support::*;

/// Fills the history with about 25,000 tokens.
async fn fill(dialog: &Dialog) {
    for _ in 0..10 {
        let page = "The lamp must go to the second floor. ".repeat(260);
        dialog.say(&page).await.completed().await;
    }
}

/// Plays `refusal`, and expects the run to complete from a smaller prompt.
async fn recovers_from(scene: &Scene<'_>, refusal: Say) {
    scene.model.play(vec![say("Noted."); 10]);
    fill(&scene.dialog).await;

    // The server may ask for a summary too.
    let run = scene.play([refusal].into_iter().chain(vec![say("Here they are."); 9])).await;

    assert_eq!(run.completed().await["result"]["text"], "Here they are.", "{:?}", scene.wire);
    assert_eq!(run.events().await.text(), "Here they are.");
    let asked = scene.model.requests().into_iter().filter(|it| it.mentions("Show me lamps"));
    let sizes = Vec::from_iter(asked.map(|it| it.body.to_string().len()));
    assert!(sizes[1] < sizes[0] - 20_000, "{:?}: {sizes:?}", scene.wire);
}

#[tokio::test]
async fn each_providers_refusal_leads_to_a_smaller_prompt() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let refusal = |error: Value| document(400, json!({ "error": error }));
        let refusal = match scene.wire {
            Wire::ChatCompletions => refusal(json!({
                "type": "exceed_context_size_error", "n_prompt_tokens": 30000, "n_ctx": 16384,
                "message": "the request exceeds the available context size, try increasing it",
            })),
            Wire::Anthropic => {
                refusal(json!({ "message": "prompt is too long: 30000 tokens > 16384 maximum" }))
            }
            Wire::Gemini => refusal(json!({
                "message": "The input token count (30000) exceeds the maximum number of tokens allowed (16384).",
            })),
            _ => {
                let message = "Your input exceeds the context window of this model.";
                let error = json!({ "code": "context_length_exceeded", "message": message });
                events([json!({ "type": "response.failed", "response": { "error": error } })])
            }
        };
        recovers_from(&scene, refusal).await;
    })
    .await;
}

fn stopped_for_length(prompt_tokens: u32, completion_tokens: u32) -> Say {
    events([json!({
        "choices": [{ "delta": { "content": "The first" }, "finish_reason": "length" }],
        "usage": { "prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens },
    })])
}

#[tokio::test]
async fn an_answer_that_ends_at_the_servers_own_limit_is_kept_and_not_asked_for_again() {
    on_each(&[Wire::ChatCompletions], "", "", async |scene| {
        let run = scene.play([stopped_for_length(7680, 512)]).await;

        assert_mentions(&run.failed("agent_failed").await["error"]["message"], &["cut off"]);
        assert_eq!(run.events().await.text(), "The first");
    })
    .await;
}

#[tokio::test]
async fn an_answer_to_a_prompt_that_was_cut_or_left_no_room_is_taken_back() {
    on_each(&[Wire::ChatCompletions, Wire::Groq, Wire::Anthropic], "", "", async |scene| {
        let answer = match scene.wire {
            Wire::ChatCompletions => events([json!({
                "choices": [{ "delta": { "content": "What lamps?" }, "finish_reason": "stop" }],
                "usage": { "prompt_tokens": 16384, "completion_tokens": 3 },
            })]),
            Wire::Groq => stopped_for_length(24_570, 6),
            _ => events([
                json!({ "type": "content_block_start", "content_block": { "type": "text", "text": "What" } }),
                json!({ "type": "message_delta", "delta": { "stop_reason": "model_context_window_exceeded" } }),
            ]),
        };
        recovers_from(&scene, answer).await;
    })
    .await;
}

#[tokio::test]
async fn results_that_outgrow_the_window_are_made_smaller_before_they_are_sent() {
    on_each(&Wire::THINKERS, "context_tokens = 12000", "", async |scene| {
        let search = |n| call("search", json!({ "n": n, "then": "ramble" }));

        let run = scene.play((0..8).map(search).chain([say("Found.")])).await;

        assert_eq!(run.completed().await["result"]["text"], "Found.");
        assert_eq!(scene.shop.calls(&run).len(), 8);
        assert_eq!(scene.model.results_in(8).await.len(), 8);
        for request in scene.model.requests() {
            // No token is longer than four bytes on average.
            assert!(request.body.to_string().len() < 4 * 12_000, "{:?}", scene.wire);
        }
    })
    .await;
}

pub fn ag_ui_stream(events: &[Value]) -> Response {
    let frames = String::from_iter(events.iter().map(|event| format!("data: {event}\n\n")));
    ([("content-type", "text/event-stream")], frames).into_response()
}

#[tokio::test]
async fn an_outside_agent_is_asked_again_with_less_unless_it_has_used_a_tool() {
    let error = json!({ "type": "RUN_ERROR", "message": "400: prompt is too long" });
    let tool = json!({ "type": "TOOL_CALL_START", "toolCallId": "1", "toolCallName": "order" });
    for (refusal, is_asked_again) in [
        (StatusCode::PAYLOAD_TOO_LARGE.into_response(), true),
        (ag_ui_stream(std::slice::from_ref(&error)), true),
        (ag_ui_stream(&[tool, error]), false),
    ] {
        let refusal = Arc::new(Mutex::new(Some(refusal)));
        let respond = async move |Json(input): Json<Value>| {
            let is_last = input.to_string().contains("Show me lamps");
            let text = json!({ "type": "TEXT_MESSAGE_CHUNK", "messageId": "1", "delta": "Noted." });
            let answer = || ag_ui_stream(&[text, json!({ "type": "RUN_FINISHED" })]);
            refusal.lock().unwrap().take_if(|_| is_last).unwrap_or_else(answer)
        };
        let agent = TestServer::start(Router::new().route("/", post(respond))).await;
        let config = format!("[agents.a]\nadapter = 'ag-ui'\nbase_url = '{}'", agent.url);
        let app = Project::new(&config).await.start().await;
        let dialog = app.user("ada").await.dialog().await;
        fill(&dialog).await;

        let ended = dialog.say("Show me lamps").await.ended().await;

        assert_eq!(ended["status"], if is_asked_again { "completed" } else { "failed" }, "{ended}");
    }
}
