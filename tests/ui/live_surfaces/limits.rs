//! What live surfaces may take of a dialog, a worker and the database.

use super::*;

#[tokio::test]
async fn a_timers_data_that_finds_no_room_is_a_failure_on_the_surface() {
    let live = Live::empty("[limits.ui]\ntotal_bytes = 20000").await;
    live.draw(&SCREEN.replace("{status}", "{status}|every=1"), rows(&["Ava"])).await;
    let (before, mut events) = (live.data().await, live.dialog.watch().await);

    live.list.answer(rows(&[&"A".repeat(20_000)])).await;

    assert_mentions(&events.until("ui.refreshed").await, &["no room"]);
    assert_eq!(live.data().await["found"], before["found"]);
    live.list.answer(rows(&["Ava"])).await;
    events.until("ui.refreshed").await;
    assert_eq!(live.data().await["_live"]["error"], "");
}

#[tokio::test]
async fn a_surface_beyond_the_ten_newest_keeps_its_age_until_its_user_refreshes_it() {
    let live = Live::showing(&SCREEN.replace("{status}", "{status}|every=1")).await;
    let newer = |n| format!("<ui n{n}>\nSource f|list|text=new|every=1\n</ui>\n");
    live.draw(&String::from_iter((0..10).map(newer)), json!({})).await;
    let before = live.data().await;
    let mut stream = live.dialog.request("GET", "/events?checks=true").open().await;

    for _ in 0..20 {
        assert_eq!(live.list.answer(json!({})).await.arguments, json!({ "text": "new" }));
    }
    let mut text = String::new();
    while text.matches(r#""surface_id":"n"#).count() < 10 {
        text +=
            &String::from_utf8_lossy(&in_time("a check", stream.chunk()).await.unwrap().unwrap());
    }

    assert!(!text.contains(r#""surface_id":"s""#));
    assert_eq!(live.data().await, before);
    let answer_the_old_one =
        async { while live.list.answer(rows(&["Cy"])).await.arguments["text"] == "new" {} };
    tokio::join!(ask(&live.dialog, json!({})), answer_the_old_one).0.expect(200);
    assert!(live.data().await["_live"]["at"].as_str() > before["_live"]["at"].as_str());
}

#[tokio::test]
async fn a_user_whose_timers_hang_holds_only_a_share_and_can_still_filter() {
    let live = Live::showing(SCREEN).await;
    let timed = |n| format!("<ui n{n}>\nSource f|list|text=hangs|every=1\n</ui>\n");
    let mut dialogs = Vec::new();
    for count in [8, 8, 1] {
        let dialog = live.dialog.user.dialog().await;
        let screens = String::from_iter((0..count).map(timed));
        tokio::join!(live.app.agent.reply_in(&dialog, &screens), live.list.answer(json!({})));
        dialogs.push(dialog);
    }
    let _watching = (dialogs[0].watch().await, dialogs[1].watch().await);
    let mut hung = Vec::new();
    for _ in 0..16 {
        hung.push(live.list.called().await.1);
    }
    let _over_the_share = dialogs[2].watch().await;
    let waiting = async {
        while live.app.database.count("refreshes WHERE claimable_at <= now()").await == 0 {}
    };
    in_time("a request that waits", waiting).await;

    let (arguments, _) = live.refresh(json!({ "status": "paid" }), rows(&[])).await;

    assert_eq!(arguments, json!({ "status": ["paid"] }));
    assert!(live.list.is_idle().await);
    hung.pop().unwrap().send(Ok(ToolOutput::Data(json!({})))).unwrap();
    assert_eq!(live.list.called().await.0.arguments, json!({ "text": "hangs" }));
}

#[tokio::test]
async fn retention_reaches_the_refreshes_after_a_dialogs_last_run() {
    let live = Live::empty("[retention]\nevents_days = 1").await;
    live.draw(SCREEN, rows(&["Ava"])).await;
    live.refresh(json!({}), rows(&["Ben"])).await;
    let database = &live.app.database;
    let prune = async || {
        live.app.run(&["prune", "--apply"]).await.succeeded();
        database.count("events").await
    };
    database.execute("UPDATE events SET stored_at = now() - interval '2 days'").await;
    live.refresh(json!({}), rows(&["Cy"])).await;
    let all = database.count("events").await;
    assert_eq!(prune().await, all, "a run's events stay until its end is that old");

    database.execute("UPDATE runs SET finished_at = now() - interval '2 days'").await;

    assert_eq!(prune().await, 1);
    assert_eq!(live.data().await["found"]["items"][0]["id"], "Cy");
}
