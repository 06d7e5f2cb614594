use futures::future::join_all;
use surfaced::AgentError;

use super::*;

#[tokio::test]
async fn messages_wait_in_order_through_a_restart_and_every_tab_sees_them() {
    let app = TestApp::new("").await;
    let (dialog, _, _agent) = busy(&app).await;
    let mut tab = dialog.watch().await;
    dialog.message("Refused").send().await.refused(409, "dialog_busy");

    let (second, third) =
        (send(&dialog, "queue", "Second\0").await, send(&dialog, "queue", "Third").await);

    let seen = tab.until("command.pending").await;
    assert_eq!((&seen["run_id"], &seen["pending_run_id"]), (&Value::Null, &json!(second.id)));
    assert_eq!(third.read().await["status"], "pending");
    assert_eq!(listed(&dialog, "pending").await, json!(["Second\0", "Third"]));
    let stranger = Run { user: app.user("eve").await, id: third.id.clone() };
    stranger.request("GET", "").send().await.refused(404, "not_found");
    stranger.request("POST", "/cancel").send().await.refused(404, "not_found");

    drop(tab);
    let app = app.restart().await;
    let (dialog, third) = (dialog.at(&app.api.url), third.at(&app.api.url));
    let own_stream = third.watch().await;
    app.agent.asked().await.answer("One");
    app.agent.asked().await.fail(AgentError::permanent("No."));
    app.agent.asked().await.answer("Three");

    let kinds = ["run.queued", "run.started", "text.delta", "run.completed"];
    assert_eq!(own_stream.until_closed().await.kinds(), kinds);
    assert_eq!(history(&dialog).await, json!(["First", "One", "Second\0", "Third", "Three"]));
    assert_eq!(listed(&dialog, "pending").await, json!([]));
}

#[tokio::test]
async fn a_withdrawn_message_never_runs_and_its_key_still_finds_it() {
    let app = TestApp::new("").await;
    let (dialog, first, agent) = busy(&app).await;
    let keyed = |text| message(&dialog, "queue", text).header("idempotency-key", "k").send();
    let replies = join_all([keyed("Second"), keyed("Second"), keyed("Second")]).await;
    let runs = Vec::from_iter(replies.into_iter().map(|reply| dialog.user.accepted(reply)));
    assert!(runs.iter().all(|run| run.id == runs[0].id));
    keyed("Other").await.refused(422, "idempotency_key_reused");
    let (kept, stream) = (send(&dialog, "queue", "Third").await, runs[0].watch().await);

    let withdrawn = runs[0].cancel().await;

    assert_eq!(withdrawn["status"], "cancelled");
    assert_eq!(withdrawn["withdrawal"]["code"], "cancelled");
    assert_eq!(stream.until_closed().await.kinds(), ["command.withdrawn"]);
    assert_eq!(runs[0].events().await.kinds(), ["command.withdrawn"]);
    assert_eq!(
        (keyed("Second").await.expect(202), runs[0].cancel().await),
        (withdrawn.clone(), withdrawn)
    );
    assert_eq!(listed(&dialog, "withdrawn").await, json!([]));
    agent.answer("One");
    app.agent.asked().await.answer("Three");
    first.completed().await;
    kept.completed().await;
    assert_eq!(history(&dialog).await, json!(["First", "One", "Third", "Three"]));
}

#[tokio::test]
async fn stop_starts_nothing_and_offers_the_texts_until_the_next_command() {
    let app = TestApp::new("").await;
    let (dialog, first, _agent) = busy(&app).await;
    let second = send(&dialog, "queue", "Second").await;
    send(&dialog, "steer", "Third").await;
    let mut tab = dialog.watch().await;

    first.cancel().await;

    tab.until("run.cancelled").await;
    for text in ["Second", "Third"] {
        let event = tab.next().await.unwrap();
        assert_eq!(
            (&event["input"]["text"], &event["reason"]["code"]),
            (&json!(text), &json!("stopped"))
        );
    }
    assert_eq!(second.read().await["withdrawal"]["code"], "stopped");
    assert_eq!(dialog.snapshot().await["active_run"], Value::Null);
    assert_eq!(listed(&dialog, "withdrawn").await, json!(["Second", "Third"]));
    app.agent.reply_in(&dialog, "Yes").await;
    assert_eq!(listed(&dialog, "withdrawn").await, json!([]));
}

#[tokio::test]
async fn the_line_has_a_limit_and_each_command_counts_once_toward_the_minutes_quota() {
    let app = TestApp::new("[limits]\nwaiting_commands = 2\ncommands_per_minute = 4").await;
    let (dialog, _, agent) = busy(&app).await;
    send(&dialog, "queue", "Second").await;
    let third = send(&dialog, "queue", "Third").await;

    let refusal = message(&dialog, "steer", "Full").send().await;

    assert_mentions(refusal.refused(429, "quota_exceeded"), &["2 commands waiting"]);
    agent.answer("One");
    let agent = app.agent.asked().await;
    let fourth = send(&dialog, "queue", "Fourth").await;
    third.cancel().await;
    let refusal = message(&dialog, "queue", "Fifth").send().await;
    assert_mentions(refusal.refused(429, "quota_exceeded"), &["4 commands a minute"]);
    agent.answer("Two");
    app.agent.asked().await.answer("Four");
    fourth.completed().await;
}

#[tokio::test]
async fn a_refusal_in_its_turn_is_told_and_the_run_before_it_still_ends() {
    let app = TestApp::new("[limits]\ntokens_per_day = 10").await;
    let (dialog, first, agent) = busy(&app).await;
    let second = send(&dialog, "queue", "Second").await;

    agent.reply.count(surfaced::Usage { output_tokens: 10, ..Default::default() });
    agent.answer("One");

    first.completed().await;
    let reason = second.ended().await["withdrawal"].take();
    assert_mentions(reason, &["quota_exceeded", "10 model tokens"]);
    assert_eq!(listed(&dialog, "withdrawn").await, json!(["Second"]));
}

const FORM: &str = "<ui s>\nForm\n Input Name\n Input Secret|password\n Button Join\n</ui>";
const PASSWORD: &str = "correct-horse";

/// A dialog that shows [`FORM`], and a click on its button that is to wait.
async fn form(app: &TestApp) -> (Dialog, Value) {
    let dialog = app.user("ada").await.dialog().await;
    app.agent.reply_in(&dialog, FORM).await;
    let snapshot = dialog.snapshot().await;
    let mut all = snapshot["a2ui"].as_array().unwrap().iter();
    let components = all.find_map(|it| it["updateComponents"]["components"].as_array()).unwrap();
    let button = components.iter().find(|it| it["component"] == "Button").unwrap();
    let action = json!({
        "name": button["action"]["event"]["name"], "surfaceId": "s", "sourceComponentId": button["id"],
        "timestamp": "2026-01-01T00:00:00Z", "context": { "name": "Ada", "secret": PASSWORD },
    });
    let click = json!({
        "type": "action", "action": action, "revision": snapshot["surfaces"][0]["revision"],
        "data_model": { "s": { "name": "Ada", "_password_secret": PASSWORD } }, "when_busy": "queue",
    });
    (dialog, click)
}

#[tokio::test]
async fn a_queued_click_reaches_its_tool_and_its_password_is_shown_to_nobody() {
    let check = ManualTool::read("check");
    let app =
        Project::with_manual_agent("tools = ['check']").await.tool(check.clone()).start().await;
    let (dialog, click) = form(&app).await;
    dialog.say("Wait").await;
    let agent = app.agent.asked().await;

    let run =
        dialog.user.accepted(dialog.command(click).header("idempotency-key", "k").send().await);

    let count = async |rows: &str| app.database.count(&format!("{rows} LIKE '%{PASSWORD}%'")).await;
    assert_eq!(count("events WHERE data::text").await, 0);
    assert_eq!(count("waiting_commands w WHERE w::text").await, 0);
    assert_eq!(app.database.count("idempotency_keys WHERE fingerprint = ''").await, 1);
    assert!(!dialog.snapshot().await.to_string().contains(PASSWORD));
    agent.answer("Done");
    let agent = app.agent.asked().await;
    assert_eq!(agent.surfaces.get("s").unwrap().data()["name"], "Ada");
    agent.begin_call("check", json!({ "secret": "[hidden password: secret]" }));
    assert_eq!(check.answer(json!({})).await.arguments["secret"], PASSWORD);
    agent.answer("Welcome");
    run.completed().await;
    assert_eq!(app.database.count("waiting_commands").await, 0);
}

#[tokio::test]
async fn a_changed_screen_makes_a_queued_click_stale_and_keeps_its_new_values() {
    let app = TestApp::new("").await;
    let (dialog, click) = form(&app).await;
    dialog.say("Fill it in").await;
    let agent = app.agent.asked().await;
    let stale = dialog.user.accepted(dialog.command(click).send().await);
    let typed = json!({ "s": { "name": "" } });
    let next =
        json!({ "type": "message", "text": "Next", "data_model": typed, "when_busy": "queue" });
    dialog.command(next).send().await.expect(202);

    let filled = json!({ "path": "/name", "value": "Grace" });
    agent.answer(&a2ui::block(&[a2ui::message("updateDataModel", "s", filled)]));

    assert_eq!(stale.ended().await["withdrawal"]["code"], "stale_action");
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["Next"]);
    assert_eq!(agent.surfaces.get("s").unwrap().data()["name"], "Grace");
    assert_eq!(dialog.snapshot().await["withdrawn"][0]["run_id"], stale.id);
    assert_eq!(
        app.database.count(&format!("ended_commands e WHERE e::text LIKE '%{PASSWORD}%'")).await,
        0
    );
}

#[tokio::test]
async fn withdrawing_a_message_whose_turn_has_come_stops_nothing() {
    let app = TestApp::new("").await;
    let (dialog, _, agent) = busy(&app).await;
    let (second, third) =
        (send(&dialog, "queue", "Second").await, send(&dialog, "queue", "Third").await);
    agent.answer("One");
    let agent = app.agent.asked().await;
    let withdraw = async |run: &Run| {
        let path = format!("/v1/runs/{}/cancel?only_if_pending=true", run.id);
        run.user.post(&path, json!({})).await.expect(200)
    };

    assert_eq!(withdraw(&second).await["status"], "running");
    assert_eq!(withdraw(&third).await["withdrawal"]["code"], "cancelled");

    agent.answer("Two");
    second.completed().await;
}
