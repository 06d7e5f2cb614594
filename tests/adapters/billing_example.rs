//! `examples/billing` as it is shipped, with only its addresses changed.

use std::path::Path;

use tokio::process::Command;

use super::double::*;
use crate::support::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/billing");
const ADAS_TOKEN: &str = "example-token-of-ada";
const BOBS_TOKEN: &str = "example-token-of-bob";

#[tokio::test]
async fn a_model_reads_each_users_own_invoices_and_makes_a_refund_that_is_read_back() {
    let mut node = Command::new("node");
    node.arg(Path::new(EXAMPLE).join("api.mjs")).arg("0").kill_on_drop(true);
    let billing = Process::start(&mut node, "listening on").await;
    let model = Model::start(Wire::ChatCompletions).await;
    let read = |name| std::fs::read_to_string(Path::new(EXAMPLE).join(name)).unwrap();
    let project =
        Project::new(&read("surfaced.toml").replace("http://127.0.0.1:9000", &billing.url))
            .await
            .file("instructions.md", read("instructions.md"))
            .file("openapi.yaml", read("openapi.yaml"))
            .env("OPENAI_API_KEY", MODEL_KEY)
            .env("SURFACED_SECRET_KEY", "5a".repeat(32))
            .env("RUST_LOG", "debug")
            .env("SURFACED_AGENTS__BILLING__BASE_URL", &model.base_url);
    let (api, worker) = tokio::join!(project.api_process(), project.worker_process());
    let ada = User::new(&api.url, Some(ADAS_TOKEN.into()));

    let look = call("list_invoices", json!({ "per_page": 2, "sort": "amount_cents" }))
        .call("get_invoice", json!({ "invoice_id": "INV-8" }))
        .call("get_totals", json!({}));
    model.play([look, say("Here they are.")]);
    ada.generate("My largest invoices, and Bob's INV-8").await.completed().await;

    let results = model.results_in(1).await;
    assert_eq!(results[0]["data"]["total"], 1000);
    assert_eq!(results[1]["outcome"], "empty");
    assert_mentions(&results[2], &["by_month", "overdue"]);
    let asked = model.request(1).await;
    assert!(asked.mentions("Returns {items: [{id: string, customer: string, status: "));
    assert!(!asked.mentions(ADAS_TOKEN) && !asked.mentions("Deletes an invoice"));

    let refund = json!({ "invoice_id": "INV-7", "body": { "amount_cents": 4000 } });
    model.play([call("refund", refund), say("Refunded.")]);
    let run = ada.generate("Refund €40 of INV-7").await;
    let approval = run.approval().await;
    assert_eq!(approval["title"], "Refund €40.00 on invoice INV-7");
    let invoice = User::new(&billing.url, Some(ADAS_TOKEN.into())).get("/invoices/INV-7").await;
    let customer = invoice.expect(200)["customer"].take();
    assert_mentions(&approval["a2ui"], &["Refunded so far", customer.as_str().unwrap()]);
    let less = json!({ "decision": "approve", "arguments": { "body": { "amount_cents": 2500 } } });
    run.decide(&approval, less).await.expect(200);

    let step = run.completed().await["steps"][0].take();
    assert_eq!(
        (&step["status"], &step["verification"]["method"]),
        (&json!("verified"), &json!("read_back"))
    );
    let invoice = User::new(&billing.url, Some(ADAS_TOKEN.into())).get("/invoices/INV-7").await;
    assert_eq!(invoice.expect(200)["refunded_cents"], 2500);

    // Bob comes with a browser.
    let signed_in = Request::new("GET", &format!("{}/login/bob", billing.url)).send().await;
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let look = call("get_invoice", json!({ "invoice_id": "INV-7" }))
        .call("get_invoice", json!({ "invoice_id": "INV-8" }));
    model.play([look, say("Only one is yours.")]);
    let ask = Request::new("POST", &format!("{}/v1/generations", api.url));
    let ask = ask.header("cookie", cookie).header("origin", &api.url);
    let asked = ask.json(&json!({ "text": "INV-7 and INV-8" })).send().await;
    User::new(&api.url, Some(BOBS_TOKEN.into())).accepted(asked).completed().await;

    let results = model.results_in(1).await;
    assert_eq!(
        (&results[0]["outcome"], &results[1]["data"]["id"]),
        (&json!("empty"), &json!("INV-8"))
    );
    let written = [api.log(), worker.log(), project.database.dump().await].concat();
    assert!(!written.contains(ADAS_TOKEN) && !written.contains(BOBS_TOKEN));
}
