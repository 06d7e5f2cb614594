//! A fork is a dialog of its own, which needs nothing of the original.

use surfaced::ToolOutput;

use super::{assert_omits, edit, fork, message, regenerate, said, screens, send, turn, with};
use crate::support::*;

#[tokio::test]
async fn a_fork_keeps_turns_results_surfaces_and_files_when_the_original_is_deleted() {
    let project = Project::with_manual_agent("tools = ['list']\nbuiltins = ['files']").await;
    let app = project.tool(FnTool::read("list", |_| ToolOutput::data(["heron\0"]))).start().await;
    let dialog = app.user("ada").await.dialog().await;
    let content = "0123456789".repeat(60_000);
    let url = dialog.upload("plan.png", content.clone()).await.expect(200)["url"].take();
    let first = dialog.say("Q1").await;
    let agent = app.agent.asked().await;
    agent.call("list", json!({})).await;
    let picture = json!([{ "id": "root", "component": "Image", "url": url }]);
    let large = json!({ "text": "lamp ".repeat(2000), "url": url });
    agent.answer(&format!("A1 {}", a2ui::surface("plan", picture, large)));
    first.completed().await;
    app.database.execute("UPDATE runs SET input_tokens = 70").await;
    dialog.request("PUT", "/state").json(&json!({ "step": 1 })).send().await.expect(200);
    turn(&app, &dialog, message("Q2"), &format!("A2{}", a2ui::reword("plan", "Gone"))).await;
    let third = turn(&app, &dialog, message("Q3"), &a2ui::note("later", "Third")).await;
    dialog.request("PUT", "/state").json(&json!({ "step": 3 })).send().await.expect(200);
    let before = dialog.snapshot().await;

    let copy = fork(&dialog, Some(&third)).await;

    assert_eq!(dialog.snapshot().await, before);
    dialog.request("DELETE", "").send().await.expect(204);
    assert_omits(app.database.dump().await, &[&dialog.id]);
    assert_eq!(said(&copy).await, ["Q1", "A1", "Q2", "A2"]);
    assert_eq!(copy.get("/state").await, json!({ "step": 1 }));
    let runs = copy.get("/runs").await["items"].take();
    assert_eq!(
        (&runs[1]["usage"]["input_tokens"], &runs[1]["steps"][0]["tool"]),
        (&json!(0), &json!("list"))
    );
    let cursor = copy.snapshot().await["cursor"].take();
    let mut events = copy.request("GET", &format!("/events?after={cursor}")).events().await;

    let second = Run { user: copy.user.clone(), id: id_of(&runs[0]) };
    copy.command(regenerate(&second)).send().await.expect(202);

    let agent = app.agent.asked().await;
    assert_mentions(agent.prompt.conversation_text(), &["heron", "A1"]);
    agent.answer("A2 again");
    events.until("run.completed").await;
    let shown = screens(&copy).await;
    assert_eq!(shown.as_object().unwrap().len(), 1);
    assert!(copy.user.get(shown["plan"]["data"]["url"].as_str().unwrap()).await.text == content);
}

#[tokio::test]
async fn attachments_follow_an_edit_and_a_fork_but_no_picture_crosses_a_fresh_context() {
    let app = TestApp::new("builtins = ['files']").await;
    let dialog = app.user("ada").await.dialog().await;
    dialog.upload("plan.png", "A picture").await.expect(200);
    let first =
        turn(&app, &dialog, with(message("Look"), "attachments", json!(["plan.png"])), "Seen")
            .await;

    let edited = turn(&app, &dialog, edit(&first, "Look closely"), "Seen").await;
    turn(&app, &dialog, regenerate(&edited), "Seen again").await;
    let copy = fork(&dialog, None).await;

    let attached = copy.get("/messages").await["items"][1]["attachments"].take();
    assert_mentions(&attached[0]["url"], &[&copy.id, "plan.png"]);
    for (is_fresh, pictures) in [(false, 1), (true, 0)] {
        let run = send(&copy, with(message("More"), "fresh_context", is_fresh)).await;
        assert_eq!(app.agent.asked().await.prompt.pictures.len(), pictures);
        run.cancel().await;
    }
}

#[tokio::test]
async fn a_fork_of_a_busy_dialog_leaves_its_run_out_and_alone() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    assert_eq!(said(&fork(&dialog, None).await).await, [""; 0]);
    turn(&app, &dialog, message("Q1"), "A1").await;
    let run = dialog.say("Q2").await;
    let agent = app.agent.asked().await;

    let copy = fork(&dialog, None).await;

    turn(&app, &copy, message("Q2 there"), "A2 there").await;
    agent.answer("A2");
    run.completed().await;
    assert_eq!(said(&copy).await, ["Q1", "A1", "Q2 there", "A2 there"]);
    assert_eq!(said(&dialog).await, ["Q1", "A1", "Q2", "A2"]);
}

#[tokio::test]
async fn forks_count_against_the_quotas_of_files_and_dialogs_and_a_repeat_does_not() {
    let limits = "builtins = ['files']\n[files]\nuser_bytes = 25\n[limits]\ndialogs_per_minute = 3";
    let app = TestApp::new(limits).await;
    let dialog = app.user("ada").await.dialog().await;
    dialog.upload("a.txt", "Ten bytes.").await.expect(200);
    let keyed = || dialog.request("POST", "/forks").header("idempotency-key", "once").send();
    let copy = keyed().await.expect(201);

    let over = dialog.request("POST", "/forks").send().await;

    assert_mentions(over.refused(429, "quota_exceeded"), &["25 bytes"]);
    assert_eq!(app.database.count("dialogs").await, 2);
    dialog.request("DELETE", "/files/a.txt").send().await.expect(204);
    fork(&dialog, None).await;
    let over = dialog.request("POST", "/forks").send().await;
    assert_mentions(over.refused(429, "quota_exceeded"), &["3 dialogs a minute"]);
    assert_eq!(keyed().await.expect(201), copy);
}
