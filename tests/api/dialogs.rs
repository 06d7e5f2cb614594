use crate::support::*;

/// Follows `next` to the end, and returns one field of every item.
async fn all_pages(user: &User, path: &str, field: &str) -> Vec<Value> {
    let (mut all, mut query) = (Vec::new(), String::new());
    loop {
        let page = user.get(&format!("{path}?limit=2{query}")).await.expect(200);
        let items = page["items"].as_array().unwrap();
        assert!((1..=2).contains(&items.len()));
        all.extend(items.iter().map(|item| item[field].clone()));
        let Some(next) = page["next"].as_str() else { return all };
        query = format!("&cursor={next}");
    }
}

#[tokio::test]
async fn dialogs_are_listed_most_recently_active_first() {
    let app = TestApp::new("").await;
    let ada = app.user("ada").await;
    let untitled = ada.dialog().await;
    for title in ["b", "c", "d", "e"] {
        ada.dialog_with(json!({ "title": title })).await;
    }

    untitled.say("  Show me\nsome lamps ").await;
    assert_eq!(
        all_pages(&ada, "/v1/dialogs", "title").await,
        ["Show me some lamps", "e", "d", "c", "b"]
    );

    let renamed = untitled.request("PATCH", "").json(&json!({ "title": "Lamps" })).send().await;
    assert_eq!(renamed.expect(200)["title"], "Lamps");
}

#[tokio::test]
async fn history_and_runs_are_paged_newest_first() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    app.agent.reply_in(&dialog, &format!("One {}", a2ui::note("n", "1"))).await;
    dialog.say("Never mind").await.cancel().await;
    dialog.say("And now").await;

    let (messages, runs) =
        (format!("/v1/dialogs/{}/messages", dialog.id), format!("/v1/dialogs/{}/runs", dialog.id));
    let all = async |field| all_pages(&dialog.user, &messages, field).await;
    assert_eq!(all("text").await, ["And now", "Never mind", "One", "Go on"]);
    assert_eq!(all("role").await, ["user", "user", "agent", "user"]);
    assert_eq!(all("run_status").await[1..], ["cancelled", "completed", "completed"]);
    assert_eq!(all("surface_ids").await[2], json!(["n"]));
    assert_eq!(all_pages(&dialog.user, &runs, "status").await[1..], ["cancelled", "completed"]);
}

#[tokio::test]
async fn history_and_ui_survive_a_restart() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    app.agent.reply_in(&dialog, &format!("First. {}", a2ui::note("n", "Old"))).await;
    app.agent.reply_in(&dialog, &format!("Second. {}", a2ui::reword("n", "New"))).await;
    let before = (dialog.snapshot().await, dialog.get("/messages").await);

    let app = app.restart().await;
    let dialog = dialog.at(&app.api.url);

    assert_eq!((dialog.snapshot().await, dialog.get("/messages").await), before);
    let shown = a2ui::rendered(before.0["a2ui"].clone()).await;
    assert_eq!(shown["n"]["components"]["root"]["text"], "New");
    assert!(app.agent.is_idle().await);

    dialog.say("Third?").await;
    let agent = app.agent.asked().await;
    assert_mentions(agent.prompt.conversation_text(), &["First.", "Second.", "New", "Third?"]);
}

#[tokio::test]
async fn a_snapshot_during_a_run_and_the_stream_from_its_cursor_give_the_whole() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    app.agent.reply_in(&dialog, &a2ui::note("n", "Old")).await;
    let run = dialog.say("Change it").await;
    let agent = app.agent.asked().await;
    agent.write(&a2ui::note("m", "Draft"));
    run.watch().await.until("ui.delta").await;

    let snapshot = dialog.snapshot().await;
    let after = format!("/events?after={}", snapshot["cursor"]);
    let mut events = dialog.request("GET", &after).events().await;
    agent.answer(&a2ui::reword("n", "New"));
    let completed = events.until("run.completed").await;

    assert_eq!(snapshot["active_run"]["id"], run.id);
    assert_eq!(events.seen.kinds()[0], "run.queued");
    let live = [snapshot["a2ui"].as_array().unwrap().clone(), events.seen.a2ui()].concat();
    let stored = dialog.snapshot().await;
    assert_eq!(a2ui::rendered(live).await, a2ui::rendered(stored["a2ui"].clone()).await);
    let revision = &completed["seq"];
    let surfaces =
        json!([{ "id": "n", "revision": revision }, { "id": "m", "revision": revision }]);
    assert_eq!([&stored["surfaces"], &completed["surfaces"]], [&surfaces; 2]);
}

#[tokio::test]
async fn deleting_a_dialog_stops_its_agent_closes_its_streams_and_leaves_nothing() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    app.agent.reply_in(&dialog, &a2ui::note("n", "Hi")).await;
    let run = dialog.say("See https://example.com/a").await;
    let mut agent = app.agent.asked().await;
    let events = dialog.watch().await;

    dialog.request("DELETE", "").send().await.expect(204);

    agent.stopped().await;
    events.until_closed().await;
    run.request("GET", "").send().await.refused(404, "not_found");
    for table in ["dialogs", "runs", "events", "messages", "surfaces", "dialog_urls", "apalis.jobs"]
    {
        assert_eq!(app.database.count(table).await, 0, "{table}");
    }
}
