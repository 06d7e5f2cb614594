//! A rating reaches the API, the operator's webhook and metrics, and the user's export.

use axum::{Json, Router};
use regex::Regex;

use crate::support::*;

#[tokio::test]
async fn a_rating_is_stored_reported_once_exported_and_withdrawn() {
    let (sender, mut received) = tokio::sync::mpsc::unbounded_channel();
    let receive = async move |Json(body): Json<Value>| sender.send(body).unwrap();
    let receiver = TestServer::start(Router::new().fallback(receive)).await;
    let config = format!(
        "[agents.a]\nadapter = 'scripted'\nreply_file = 'r'\nwebhooks = ['ops']\n\
         [webhooks.ops]\nurl = '{}'\nsecret_env = 'CARGO_PKG_NAME'",
        receiver.url
    );
    let project = Project::new(&config).await.file("r", "Done");
    let project = project.env("OTEL_EXPORTER_PROMETHEUS_PORT", "0");
    let (api, _worker) = (project.api_process().await, project.worker().await);
    let dialog = project.user_at(&api.url, "ada").await.dialog().await;
    let run = dialog.say("Hi").await;
    run.completed().await;
    let mut next_webhook = async || in_time("a webhook", received.recv()).await.unwrap();
    assert_eq!(next_webhook().await["type"], "run.completed");
    let rate = |body: Value| run.request("PUT", "/feedback").json(&body).send();
    let down = json!({ "rating": "down", "comment": "Too dim\0" });

    let given = rate(down.clone()).await.expect(200)["feedback"].take();

    assert_eq!([&given["rating"], &given["comment"]], ["down", "Too dim\0"]);
    assert_eq!(rate(down).await.expect(200)["feedback"], given);
    let history = dialog.get("/messages").await;
    assert_eq!(
        [&history["items"][0]["feedback"], &history["items"][1]["feedback"]],
        [&given, &Value::Null]
    );
    let sent = next_webhook().await;
    assert_eq!([&sent["type"], &sent["data"]["run_id"]], ["run.feedback", &run.id]);
    assert_eq!(sent["data"]["event"]["feedback"], given);
    assert_mentions(
        project.run(&["user", "export", "--user", "ada"]).await.succeeded(),
        &["Too dim"],
    );
    rate(json!({ "rating": "sideways" })).await.refused(422, "invalid_request");
    rate(json!({ "rating": "up", "comment": "x".repeat(4097) })).await.refused(413, "too_large");

    run.request("DELETE", "/feedback").send().await.expect(204);

    assert_eq!(run.read().await["feedback"], Value::Null);
    let event = json!({ "type": "run.feedback", "run_id": run.id, "feedback": null });
    assert_eq!(next_webhook().await["data"]["event"], event);
    let (address, log) = (Regex::new(r"http://127\.0\.0\.1:\d+/metrics").unwrap(), api.log());
    let metrics = Request::new("GET", address.find(&log).unwrap().as_str()).send().await.text;
    let counted = Regex::new(r#"(?m)^surfaced_feedback_total\{.*rating="down".*\} 1$"#).unwrap();
    assert!(counted.is_match(&metrics), "{metrics}");
}
