//! Commands that are sent while the agent answers: queue, steer and interrupt.

mod interrupt;
mod models;
mod queue;
mod steer;

use crate::support::*;

fn message(dialog: &Dialog, when_busy: &str, text: &str) -> Request {
    dialog.command(json!({ "type": "message", "text": text, "when_busy": when_busy }))
}

async fn send(dialog: &Dialog, when_busy: &str, text: &str) -> Run {
    dialog.user.accepted(message(dialog, when_busy, text).send().await)
}

/// A dialog whose agent has been asked, and has not answered yet.
async fn busy(app: &TestApp) -> (Dialog, Run, PendingTurn) {
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("First").await;
    (dialog, run, app.agent.asked().await)
}

/// The texts of the snapshot's `pending` or `withdrawn`.
async fn listed(dialog: &Dialog, list: &str) -> Value {
    let snapshot = dialog.snapshot().await;
    snapshot[list].as_array().unwrap().iter().map(|it| it["input"]["text"].clone()).collect()
}

/// The texts of the history, oldest first.
async fn history(dialog: &Dialog) -> Value {
    let page = dialog.get("/messages").await;
    page["items"].as_array().unwrap().iter().rev().map(|it| it["text"].clone()).collect()
}

async fn hear(agent: &PendingTurn) -> Vec<String> {
    let heard = in_time("steering", agent.steering.hear()).await;
    heard.into_iter().map(|message| message.text).collect()
}
