//! What runs have cost, and what they did.

mod ledger;
mod limits;
mod timeline;

use surfaced::Usage;

use crate::support::*;

/// For the agent that the test plays. A token in costs 0.001, and one out 0.01.
const PRICED: &str = "model = 'm'\nprice = { input = 1000, cached_input = 100, output = 10000 }\n";

fn tokens(input_tokens: u32, output_tokens: u32) -> Usage {
    Usage { input_tokens, output_tokens, ..Usage::default() }
}

/// One run that uses this much.
async fn spend(app: &TestApp, user: &User, usage: Usage) -> Dialog {
    let dialog = user.dialog().await;
    let run = dialog.say("Hi").await;
    let turn = app.agent.asked().await;
    turn.reply.count(usage);
    turn.answer("Hello.");
    run.completed().await;
    dialog
}

/// Waits until upkeep has moved every request into the sums.
async fn summed(project: &Project) {
    eventually("the sums", async || project.database.count("new_usage").await == 0).await;
}

/// These fields of each item, as a table.
fn columns(items: &Value, keys: &[&str]) -> Value {
    let row = |item: &Value| Value::from_iter(keys.iter().map(|key| item[*key].clone()));
    items.as_array().unwrap().iter().map(row).collect()
}
