//! `surfaced runs`.

use surfaced::AgentError;

use super::printed;
use crate::support::*;

#[tokio::test]
async fn show_tells_the_whole_story_of_a_failed_request() {
    let tool = ManualTool::read("search");
    let app =
        Project::with_manual_agent("tools = ['search']").await.tool(tool.clone()).start().await;
    let ada = app.user("ada").await;
    let reply = ada.post("/v1/generations", json!({ "text": "Hi" })).await;
    let request_id = reply.headers["x-request-id"].to_str().unwrap().to_owned();
    let run = ada.accepted(reply);

    let agent = app.agent.asked().await;
    tokio::join!(agent.call("search", json!({ "for": "lamps" })), tool.answer(json!([1])));
    agent.answer("\u{1b}[2J\0<a2ui-json>[{oops}]</a2ui-json>");
    let cause = Some("quota of org-7 is spent".into());
    app.agent.asked().await.fail(AgentError { cause, ..AgentError::transient("Busy.") });
    let seen_by_user = run.failed("agent_failed").await;
    ada.generate("A later one").await;

    let shown = app.run(&["runs", "show", "--request-id", &request_id]).await.succeeded();
    let worker = format!("/{}/", std::process::id());
    assert_mentions(
        &shown,
        &[&run.id, "attempt 1", &worker, "failed after", r#"search {"for":"lamps"}"#],
    );
    assert_mentions(&shown, &["rejected        invalid_json", "{oops}", "org-7"]);
    assert!(!shown.contains('\u{1b}'), "an agent's text steers the terminal");
    assert_eq!(seen_by_user["rejections"][0]["code"], "invalid_json");
    assert!(!seen_by_user.to_string().contains("org-7"));
}

#[tokio::test]
async fn runs_are_found_and_cancelled_by_user_status_and_age() {
    let app = TestApp::new("[worker]\nconcurrency = 1").await;
    let running = app.user("ada").await.generate("One").await;
    let mut agent = app.agent.asked().await;
    let queued = app.user("acme/bob").await.generate("Two").await;
    let found = async |filter: &[&str]| {
        let runs = printed(&app, &[&["runs", "list"], filter].concat()).await;
        Vec::from_iter(runs.as_array().unwrap().iter().map(|run| run["id"].clone()))
    };

    assert_eq!(found(&["--newer-than", "1h"]).await, [queued.id.as_str(), &running.id]);
    assert_eq!(found(&["--user", "bob", "--tenant", "acme"]).await, [queued.id.as_str()]);
    assert_eq!(found(&["--user", "acme/bob"]).await, [queued.id.as_str()]);
    assert_mentions(
        app.run(&["runs", "show"]).await.succeeded(),
        &[&queued.id, "message         Two"],
    );
    assert_eq!(found(&["--status", "running"]).await, [running.id.as_str()]);
    assert!(found(&["--older-than", "1h"]).await.is_empty());
    assert_eq!(app.run(&["runs", "cancel"]).await.code, Some(2));
    assert_mentions(
        app.run(&["runs", "cancel", "--user", "eve"]).await.failed(),
        &["no unfinished"],
    );

    let cancelled = app.run(&["runs", "cancel", "--user", "ada"]).await.succeeded();
    assert_eq!(cancelled, format!("{}  cancelled\n", running.id));
    agent.stopped().await;
    app.agent.asked().await.answer("Done");
    queued.completed().await;
}
