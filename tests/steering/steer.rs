use super::*;
use crate::security::allow_rules::with_role;

async fn with_tools() -> (TestApp, ManualTool) {
    let look = FnTool::read("look", |_| Ok(surfaced::ToolOutput::Data(json!({ "id": 1 }))));
    let order = ManualTool::write("order");
    let project = Project::with_manual_agent("tools = ['look', 'order']").await;
    (project.tool(look).tool(order.clone()).start().await, order)
}

#[tokio::test]
async fn a_message_joins_the_turn_once_and_later_turns_have_it_where_it_was_heard() {
    let (app, _) = with_tools().await;
    let (dialog, first, agent) = busy(&app).await;
    let queued = send(&dialog, "queue", "Later").await;
    let words = "Use https://example.com/lamp";
    let steer = send(&dialog, "steer", words).await;

    agent.call("look", json!({ "for": "early" })).await;
    assert_eq!(hear(&agent).await, [words]);
    agent.call("look", json!({ "for": "late" })).await;
    assert_eq!(hear(&agent).await, [""; 0]);
    agent.answer("See [it](https://example.com/lamp).");

    assert_eq!(first.completed().await["result"]["links"], json!(["https://example.com/lamp"]));
    let merged = steer.cancel().await;
    assert_eq!((&merged["status"], &merged["merged_into"]), (&json!("merged"), &json!(first.id)));
    assert_eq!(steer.events().await.kinds(), ["command.merged"]);
    let next = app.agent.asked().await;
    let told = &next.prompt.history[0].text;
    let places = ["First", "early", words, "late"].map(|part| told.find(part).unwrap());
    assert!(places.is_sorted() && next.prompt.history.len() == 2, "{told}");
    next.answer("Two");
    queued.completed().await;
    assert_eq!(history(&dialog).await[1], words);
}

#[tokio::test]
async fn a_message_that_is_not_heard_becomes_the_next_run() {
    let app = TestApp::new("").await;
    let (dialog, _, agent) = busy(&app).await;
    let (second, third) =
        (send(&dialog, "steer", "Second").await, send(&dialog, "steer", "Third").await);

    agent.answer("One");

    let agent = app.agent.asked().await;
    assert_eq!(hear(&agent).await, ["Third"]);
    agent.write("Half");
    second.watch().await.until("text.delta").await;
    assert_eq!(third.read().await["merged_into"], second.id);
    assert_eq!(second.cancel().await["partial_text"], "Half");
    assert_eq!(history(&dialog).await, json!(["First", "One", "Second", "Third", "Half"]));
}

#[tokio::test]
async fn a_message_that_cannot_join_the_run_denies_its_approval_and_is_answered_next() {
    let (app, _) = with_tools().await;
    let (dialog, first, agent) = busy(&app).await;
    agent.begin_call("order", json!({}));
    first.approval().await;

    let afresh =
        json!({ "type": "message", "text": "Anew", "fresh_context": true, "when_busy": "steer" });
    assert_eq!(dialog.command(afresh).send().await.expect(202)["status"], "pending");

    let agent = app.agent.asked().await;
    assert!(!agent.prompt.conversation_text().contains("Anew") && hear(&agent).await.is_empty());
    agent.answer("Not ordered.");
    assert_eq!(first.completed().await["steps"][0]["status"], "denied");
    let next = app.agent.asked().await;
    assert!(next.prompt.history.is_empty() && next.prompt.request.contains("Anew"));
}

#[tokio::test]
async fn a_message_denies_an_open_approval_even_if_it_says_yes() {
    let (app, order) = with_tools().await;
    let (dialog, first, agent) = busy(&app).await;
    send(&dialog, "steer", "The blue one").await;
    agent.begin_call("order", json!({}));
    let approval = first.approval().await;
    send(&dialog, "queue", "Later").await;
    assert_eq!(first.read().await["approval"], approval);

    let reply = message(&dialog, "steer", "yes, please").send().await.expect(202);

    assert_eq!(reply["merged_into"], first.id);
    let agent = app.agent.asked().await;
    assert_eq!(agent.prompt.steps[0].1.json["detail"], "The blue one\n\nyes, please");
    assert_eq!(agent.prompt.conversation_text().matches("yes, please").count(), 1);
    assert_eq!(hear(&agent).await, [""; 0]);
    agent.answer("Not ordered.");
    assert_eq!(first.completed().await["steps"][0]["status"], "denied");
    assert!(order.is_idle().await);
    let next = app.agent.asked().await;
    assert_eq!(next.prompt.conversation_text().matches("yes, please").count(), 1);
}

#[tokio::test]
async fn words_that_are_too_long_for_a_reason_deny_with_none_and_are_heard_all_the_same() {
    let (app, _) = with_tools().await;
    let (dialog, first, agent) = busy(&app).await;
    let words = ["a".repeat(3000), "b".repeat(3000)];
    send(&dialog, "steer", &words[0]).await;
    agent.begin_call("order", json!({}));
    first.approval().await;

    send(&dialog, "steer", &words[1]).await;

    assert_eq!(hear(&app.agent.asked().await).await, words);
    let step = first.read().await["steps"][0].take();
    assert_eq!((&step["status"], &step["detail"]), (&json!("denied"), &Value::Null));
}

#[tokio::test]
async fn a_message_steers_no_run_with_a_role_that_its_sender_has_lost() {
    let (app, _) = with_tools().await;
    let staff = &with_role(&app, "acme", "staff").await.dialog().await;
    let guest = &Dialog { user: with_role(&app, "acme", "guest").await, ..staff.clone() };
    let first = staff.say("First").await;
    let agent = app.agent.asked().await;
    let demoted = send(guest, "steer", "Refund it").await;
    send(staff, "steer", "Be brief").await;

    agent.call("look", json!({})).await;
    assert_eq!(hear(&agent).await, ["Be brief"]);
    agent.begin_call("order", json!({}));
    first.approval().await;
    send(staff, "steer", "Not that").await;

    let agent = app.agent.asked().await;
    assert_eq!(agent.prompt.steps[1].1.json["detail"], "Not that");
    assert_eq!(hear(&agent).await, [""; 0]);
    agent.answer("One");
    app.agent.asked().await.answer("Two");
    demoted.completed().await;
}

#[tokio::test]
async fn a_fork_hears_the_words_of_a_denial_once() {
    let (app, _) = with_tools().await;
    let (dialog, first, agent) = busy(&app).await;
    agent.begin_call("order", json!({}));
    first.approval().await;
    send(&dialog, "steer", "The blue one\0").await;
    app.agent.asked().await.answer("Not ordered.");
    first.completed().await;

    let id = id_of(&dialog.request("POST", "/forks").send().await.expect(201));

    let fork = Dialog { id, ..dialog };
    let (messages, runs) = (fork.get("/messages").await, fork.get("/runs").await);
    assert_eq!(
        messages["items"][1]["steering"]["approval_id"],
        id_of(&runs["items"][0]["steps"][0])
    );
    fork.say("More").await;
    let told = app.agent.asked().await.prompt.conversation_text();
    assert_eq!(told.matches("The blue one").count(), 1, "{told}");
}
