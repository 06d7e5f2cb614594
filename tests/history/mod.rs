//! Going back over a dialog's turns: edits, regenerations, forks, fresh contexts, feedback and search.

mod context;
mod feedback;
mod forks;
mod rewinds;
mod search;
mod writes;

use crate::support::*;

/// A whole turn: the user sends the command, and the agent gives this reply.
async fn turn(app: &TestApp, dialog: &Dialog, command: Value, reply: &str) -> Run {
    let run = send(dialog, command).await;
    app.agent.asked().await.answer(reply);
    run.completed().await;
    run
}

async fn send(dialog: &Dialog, command: Value) -> Run {
    dialog.user.accepted(dialog.command(command).send().await)
}

fn message(text: &str) -> Value {
    json!({ "type": "message", "text": text })
}

fn edit(run: &Run, text: &str) -> Value {
    with(message(text), "replaces", &*run.id)
}

fn regenerate(run: &Run) -> Value {
    json!({ "type": "regenerate", "replaces": run.id })
}

fn with(mut command: Value, field: &str, value: impl Into<Value>) -> Value {
    command[field] = value.into();
    command
}

async fn fork(dialog: &Dialog, before: Option<&Run>) -> Dialog {
    let body = before.map_or(json!({}), |run| json!({ "before_run_id": run.id }));
    let id = id_of(&dialog.request("POST", "/forks").json(&body).send().await.expect(201));
    Dialog { user: dialog.user.clone(), id }
}

/// The texts of the history, oldest first.
async fn said(dialog: &Dialog) -> Vec<String> {
    let page = dialog.get("/messages").await;
    let messages = page["items"].as_array().unwrap().iter().rev();
    messages.map(|message| message["text"].as_str().unwrap().into()).collect()
}

/// The stored surfaces, as the official renderer has them.
async fn screens(dialog: &Dialog) -> Value {
    a2ui::rendered(dialog.snapshot().await["a2ui"].take()).await
}

#[track_caller]
fn assert_omits(text: impl std::fmt::Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in: {text}");
    }
}
