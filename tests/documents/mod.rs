//! The files that people attach: how they are read, shown and exported.

mod attachments;
mod export;
mod reading;
mod sheets;

use surfaced::catalog::RICH_CATALOG_ID;

use crate::adapters::stage::each;
use crate::support::*;

const FILES: &str = "builtins = ['files']\n";

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/documents/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

async fn dialog_with_samples(app: &TestApp, names: &[&str]) -> Dialog {
    let rich = json!({ "supported_catalog_ids": [RICH_CATALOG_ID] });
    let dialog = app.user("ada").await.dialog_with(rich).await;
    for name in names {
        dialog.upload(name, sample(name)).await.expect(200);
    }
    dialog
}

fn message(dialog: &Dialog, text: &str, attachments: &[&str]) -> Request {
    dialog.command(json!({ "type": "message", "text": text, "attachments": attachments }))
}

async fn ask(app: &TestApp, dialog: &Dialog, attachments: &[&str]) -> (Run, PendingTurn) {
    let run = dialog.user.accepted(message(dialog, "Look", attachments).send().await);
    (run, app.agent.asked().await)
}

async fn data(agent: &PendingTurn, tool: &str, arguments: Value) -> Value {
    let observation = agent.call(tool, arguments).await;
    observation.data().cloned().unwrap_or_else(|| panic!("{}", observation.json))
}

async fn refusal(agent: &PendingTurn, tool: &str, arguments: Value) -> String {
    let json = agent.call(tool, arguments).await.json;
    assert_eq!(json["outcome"], "refused", "{json}");
    json["detail"].as_str().unwrap().into()
}
