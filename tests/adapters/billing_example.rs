//! `examples/billing` as it is shipped, with only its addresses changed.

use std::path::Path;

use tokio::process::Command;

use super::double::*;
use crate::support::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/billing");
const ADAS_TOKEN: &str = "example-token-of-ada";

#[tokio::test]
async fn a_model_reads_one_users_invoices_and_makes_a_refund_that_is_read_back() {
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
            .env("BILLING_AUTH", format!("Bearer {ADAS_TOKEN}"))
            .env("SURFACED_AGENTS__BILLING__BASE_URL", &model.base_url);
    let (api, _worker) = tokio::join!(project.api_process(), project.worker_process());
    let ada = project.user_at(&api.url, "ada").await;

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
    let less = json!({ "decision": "approve", "arguments": { "body": { "amount_cents": 2500 } } });
    run.decide(&approval, less).await.expect(200);

    let step = run.completed().await["steps"][0].take();
    assert_eq!(
        (&step["status"], &step["verification"]["method"]),
        (&json!("verified"), &json!("read_back"))
    );
    let invoice = User::new(&billing.url, Some(ADAS_TOKEN.into())).get("/invoices/INV-7").await;
    assert_eq!(invoice.expect(200)["refunded_cents"], 2500);
}
