//! `surfaced eval`, with a double that gives a real model's replies.

use std::path::Path;

use super::double::{INPUT_TOKENS, Model, OUTPUT_TOKENS, Wire, call, say, status};
use super::shop::Shop;
use super::stage::{Stage, TOOLS, each};
use crate::support::*;

async fn project(model: &Model, shop: &Shop, more: &str) -> Project {
    Stage::project(&format!("[agents.shop]\n{}{TOOLS}{more}", model.settings()), shop).await
}

#[tokio::test]
async fn a_models_first_replies_to_the_shipped_requests_are_all_valid() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let reply =
        |n| std::fs::read_to_string(root.join(format!("tests/adapters/replies/{n:02}.txt")));
    model.play((1..=20).map(|n| say(&reply(n).unwrap())));
    let requests = root.join("src/cli/project/requests.txt");

    let finished =
        project(&model, &shop, "").await.run(&["eval", requests.to_str().unwrap()]).await;

    let tokens = format!("Tokens: {} in, {} out", 20 * INPUT_TOKENS, 20 * OUTPUT_TOKENS);
    assert_mentions(finished.succeeded(), &["first try: 20 of 20", "20 of them with UI", &tokens]);
}

#[tokio::test]
async fn the_prompt_is_marked_for_caching_and_a_trial_sends_no_webhook() {
    let (model, shop) = (Model::start(Wire::Anthropic).await, Shop::open().await);
    model.play([say("Hi")]);
    // A worker that had this webhook would not start.
    let hook =
        "webhooks = ['ops']\n[webhooks.ops]\nurl = 'http://127.0.0.1:1'\nsecret_env = 'UNSET'";
    let project = project(&model, &shop, hook).await.file("requests.txt", "One");

    project.run(&["eval", "requests.txt"]).await.succeeded();

    assert_eq!(model.request(0).await.body["system"][0]["cache_control"]["type"], "ephemeral");
}

#[tokio::test]
async fn it_tells_valid_repaired_and_failed_apart_and_writes_nothing() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let (valid, broken) = (say(&a2ui::note("s", "Hi")), say("<a2ui-json>[{"));
    let (order, prose) = (call("order", json!({ "lamp": "wren" })), say("It was not ordered."));
    model.play([
        valid.clone(),
        broken.clone(),
        valid,
        broken.clone(),
        broken,
        status(401),
        order,
        prose,
    ]);
    let project = project(&model, &shop, "[writes]\nwithout_approval = ['order']\n").await;
    project
        .write("requests.txt", "\u{feff}# Five\r\nOne\r\n\r\nTwo\r\nТри\r\nFour\r\nOrder a Wren");

    let finished = project.run(&["eval", "requests.txt", "--json"]).await;

    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    let (summary, trials) = (&report["summary"], &report["trials"]);
    assert_eq!(each(trials, "request"), json!(["One", "Two", "Три", "Four", "Order a Wren"]));
    let counts = ["valid_at_first_try", "valid_after_repair", "with_ui"].map(|key| &summary[key]);
    assert_eq!(json!(counts), json!([2, 3, 2]));
    assert_eq!(trials[1]["rejections"][0]["code"], "invalid_json");
    assert_eq!(trials[2]["error"]["code"], "invalid_json");
    assert_eq!(trials[3]["error"]["code"], "agent_failed");
    assert_eq!(model.results_in(7).await[0]["outcome"], "denied");
    assert_mentions(finished.failed(), &["2 of the requests got no valid answer"]);
}
