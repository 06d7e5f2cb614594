//! Agents that run their own loop are asked for a dialog's summary too, and are then shown it.

use std::sync::{Arc, Mutex};

use axum::routing::post;
use axum::{Json, Router};
use nix::sys::signal::Signal;

use super::double::*;
use super::overflow::ag_ui_stream;
use super::shop::Shop;
use super::stage::{Stage, on_each};
use crate::support::*;

const SHORT_HISTORY: &str = "[limits]\nhistory_bytes = 6000";
const GIST: &str = "Ada wants a brass lamp.";

fn is_for_summary(request: &Value) -> bool {
    request.to_string().contains("# The summary so far")
}

fn answer_to(request: &Value) -> &'static str {
    if is_for_summary(request) { GIST } else { "Noted." }
}

async fn talk_past_the_history(project: &Project, dialog: &Dialog) {
    for turn in 1..=6 {
        let text = format!("Turn {turn}. {}", "I like lamps. ".repeat(120));
        dialog.say(&text).await.completed().await;
        eventually("the summaries", async || project.database.count("outbox").await == 0).await;
    }
}

fn assert_summarised_and_shown(requests: &[Value]) {
    assert_mentions(requests.iter().find(|it| is_for_summary(it)).unwrap(), &["Turn 1."]);
    assert_mentions(requests.iter().rfind(|it| !is_for_summary(it)).unwrap(), &["Turn 6.", GIST]);
}

#[tokio::test]
async fn codex_writes_a_summary_and_reads_it_later() {
    on_each(&[Wire::Responses], "", SHORT_HISTORY, async |scene| {
        let answer_each = async {
            for number in 0.. {
                let request = scene.model.request(number).await;
                scene.model.then([say(answer_to(&request.body))]);
            }
        };

        tokio::select! {
            () = answer_each => {}
            () = talk_past_the_history(&scene.project, &scene.dialog) => {}
        }

        let requests = Vec::from_iter(scene.model.requests().into_iter().map(|it| it.body));
        assert_summarised_and_shown(&requests);
    })
    .await;
}

#[tokio::test]
async fn an_outside_agent_writes_a_summary_as_an_aside_and_reads_it_later() {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = requests.clone();
    let respond = async move |Json(input): Json<Value>| {
        let delta = answer_to(&input);
        seen.lock().unwrap().push(input);
        let text = json!({ "type": "TEXT_MESSAGE_CHUNK", "messageId": "1", "delta": delta });
        ag_ui_stream(&[text, json!({ "type": "RUN_FINISHED" })])
    };
    let agent = TestServer::start(Router::new().route("/", post(respond))).await;
    let config =
        format!("[agents.a]\nadapter = 'ag-ui'\nbase_url = '{}'\n{SHORT_HISTORY}", agent.url);
    let app = Project::new(&config).await.start().await;

    talk_past_the_history(&app, &app.user("ada").await.dialog().await).await;

    let requests = requests.lock().unwrap();
    assert_summarised_and_shown(&requests);
    for request in requests.iter() {
        assert_eq!(request.to_string().contains("\"aside\":true"), is_for_summary(request));
    }
}

#[tokio::test]
async fn a_summary_that_a_shutdown_cuts_off_is_counted() {
    let (model, shop) = (Model::start(Wire::Anthropic).await, Shop::open().await);
    let config = format!("[agents.a]\n{}{SHORT_HISTORY}", model.settings());
    let stage = Stage::start(Stage::project(&config, &shop).await, shop).await;
    let dialog = stage.dialog("a").await;
    let answer_all_but_a_summary = async {
        for number in 0.. {
            if is_for_summary(&model.request(number).await.body) {
                break;
            }
            model.then([say("Noted.")]);
        }
    };
    tokio::select! {
        () = answer_all_but_a_summary => {}
        () = talk_past_the_history(&stage.project, &dialog) => panic!("no summary was asked for"),
    }

    stage.worker.end(Signal::SIGTERM).await;

    let database = &stage.project.database;
    assert_eq!(database.count("usage WHERE estimated AND input_tokens > 400").await, 1);
    let cut_off =
        "run_records WHERE record->>'purpose' = 'summary' AND record->>'ended_as' = 'cut_off'";
    assert_eq!(database.count(cut_off).await, 1);
}
