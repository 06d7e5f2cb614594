//! An edit or a regeneration takes the whole dialog back, or nothing of it.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use surfaced::ToolOutput;

use super::{assert_omits, edit, fork, message, regenerate, said, screens, send, turn, with};
use crate::support::*;

fn form() -> String {
    let name = json!({ "path": "/name" });
    let action = json!({ "event": { "name": "buy", "context": { "name": name } } });
    let components = json!([
        { "id": "root", "component": "Column", "children": ["name", "buy"] },
        { "id": "name", "component": "TextField", "label": "Name", "value": name },
        { "id": "buy", "component": "Button", "child": "label", "action": action },
        a2ui::text("label", "Buy"),
    ]);
    a2ui::surface("form", components, json!({ "name": "" }))
}

fn typing(command: Value, name: &str) -> Value {
    with(command, "data_model", json!({ "form": { "name": name } }))
}

fn click(revision: &Value, name: &str) -> Value {
    let action = json!({
        "name": "buy", "surfaceId": "form", "sourceComponentId": "buy",
        "timestamp": "2026-01-01T00:00:00Z", "context": { "name": name },
    });
    typing(json!({ "type": "action", "action": action, "revision": revision }), name)
}

fn delete(id: &str) -> String {
    a2ui::block(&[a2ui::message("deleteSurface", id, json!({}))])
}

async fn set_state(dialog: &Dialog, state: Value) {
    dialog.request("PUT", "/state").json(&state).send().await.expect(200);
}

#[tokio::test]
async fn an_edit_restores_history_surfaces_typing_and_task_state_for_every_client() {
    let app = TestApp::new("task_state = true").await;
    let dialog = app.user("ada").await.dialog().await;
    let mut other_tab = dialog.watch().await;
    let drawn =
        format!("A1{}{}{}", form(), a2ui::note("memo", "First"), a2ui::note("still", "Same"));
    turn(&app, &dialog, message("Q1"), &drawn).await;
    set_state(&dialog, json!({ "step": 1 })).await;
    let before = dialog.snapshot().await;
    let second = send(&dialog, typing(message("Q2"), "Ada")).await;
    let agent = app.agent.asked().await;
    agent.call("update_task_state", json!({ "state": { "step": 2 } })).await;
    agent.answer(&format!("A2{}{}", delete("memo"), a2ui::note("later", "Second")));
    second.completed().await;
    assert_eq!(dialog.get("/state").await, json!({ "step": 2 }));
    let third = turn(&app, &dialog, typing(message("Q3"), "Bob"), "A3").await;
    set_state(&dialog, json!({ "step": 3 })).await;

    let mut stream = dialog.command(typing(edit(&second, "Q2, mended"), "Bob")).events().await;

    let rewound = stream.next().await.unwrap();
    assert_eq!(rewound["type"], "dialog.rewound");
    assert_eq!(rewound["replaced_run_ids"], json!([second.id, third.id]));
    assert_eq!(stream.next().await.unwrap()["type"], "run.queued");
    let agent = app.agent.asked().await;
    assert_mentions(agent.prompt.conversation_text(), &["Q1", "A1", r#"{"step":1}"#, "First"]);
    assert_omits(agent.prompt.conversation_text(), &["A2", "Q3", "Second", "Bob"]);
    let during = dialog.snapshot().await;
    assert_eq!((&during["cursor"], &during["surfaces"]), (&rewound["seq"], &rewound["surfaces"]));
    assert_eq!(during["surfaces"][2], before["surfaces"][2], "an untouched one keeps its revision");
    agent.answer("A2, mended");
    stream.until_closed().await;

    assert_eq!(said(&dialog).await, ["Q1", "A1", "Q2, mended", "A2, mended"]);
    assert_eq!(dialog.get("/state").await, json!({ "step": 1 }));
    let mut expected = a2ui::rendered(before["a2ui"].clone()).await;
    expected["form"]["data"]["name"] = json!("Ada");
    assert_eq!(screens(&dialog).await, expected);
    other_tab.until("dialog.rewound").await;
    assert_eq!(a2ui::rendered(other_tab.seen.a2ui()).await, expected);
    let stale = dialog.command(click(&before["surfaces"][0]["revision"], "Ada")).send().await;
    stale.refused(409, "stale_action");
    let third = third.read().await;
    assert_eq!(
        [&third["result"]["text"], &third["replaced_by"]],
        [&json!("A3"), &rewound["run_id"]]
    );
}

#[tokio::test]
async fn a_click_is_regenerated_and_each_version_keeps_its_prose_and_screen() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    turn(&app, &dialog, message("Sell me one"), &form()).await;
    let revision = dialog.snapshot().await["surfaces"][0]["revision"].take();
    let receipt = |words: &str| format!("{words}{}", a2ui::note("receipt", words));
    let first = turn(&app, &dialog, click(&revision, "Ada"), &receipt("One")).await;
    turn(&app, &dialog, message("Shorter"), &a2ui::reword("receipt", "Changed later")).await;
    let stopped = send(&dialog, regenerate(&first)).await;
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["The user's action", "Ada"]);
    agent.write("Tw");
    stopped.watch().await.until("text.delta").await;
    stopped.cancel().await;

    let last = turn(&app, &dialog, regenerate(&stopped), &receipt("Three")).await;

    assert_eq!(last.events().await.kinds()[..2], ["dialog.rewound", "run.queued"]);
    assert_eq!(last.read().await["replaces"], stopped.id);
    assert_eq!(stopped.read().await["partial_text"], "Tw");
    assert_eq!(dialog.get("/messages").await["items"][0]["version"], 3);
    let page = last.request("GET", "/versions?limit=1").send().await.expect(200);
    let answer = &page["items"][0]["messages"][1];
    assert_eq!([&answer["text"], &answer["run_status"]], ["Tw", "cancelled"]);
    let rest = format!("/versions?cursor={}", page["next"].as_str().unwrap());
    let page = last.request("GET", &rest).send().await.expect(200);
    let oldest = &page["items"][0];
    assert_eq!((&oldest["version"], &page["next"]), (&json!(1), &Value::Null));
    assert_eq!(
        [&oldest["messages"][0]["action"]["name"], &oldest["messages"][1]["text"]],
        ["buy", "One"]
    );
    assert_mentions(a2ui::rendered(oldest["a2ui"].clone()).await, &["One"]);
    assert_omits(&oldest["a2ui"], &["Changed later", "Buy"]);
}

#[tokio::test]
async fn whatever_turns_drew_a_rewind_or_a_fork_gives_the_surfaces_from_before() {
    let app = TestApp::new("[limits]\ncommands_per_minute = 1000").await;
    let dialog = app.user("ada").await.dialog().await;
    let (mut watcher, mut random) = (dialog.watch().await, StdRng::seed_from_u64(19));
    let mut history: Vec<(Run, Value)> = Vec::new();
    for number in 0..30 {
        let mut before = dialog.snapshot().await["a2ui"].take();
        let mut command = message("Next");
        if !history.is_empty() && random.random_ratio(1, 3) {
            let back = history.len().saturating_sub(random.random_range(1..4));
            let (run, earlier) = history.drain(back..).next().unwrap();
            assert_eq!(fork(&dialog, Some(&run)).await.snapshot().await["a2ui"], earlier);
            (command, before) = (regenerate(&run), earlier);
        }
        let run = send(&dialog, command).await;
        assert_eq!(dialog.snapshot().await["a2ui"], before, "in turn {number}");
        let mut reply = String::from("Done");
        for id in ["a", "b", "c"] {
            let is_live = before.to_string().contains(&format!(r#""surfaceId":"{id}""#));
            let words = format!("Turn {number}");
            reply += &match (is_live, random.random_range(0..4)) {
                (true, 0) => delete(id),
                (true, 1) => a2ui::reword(id, &words),
                (true, 2) => delete(id) + &a2ui::note(id, &words),
                (false, 0 | 1) => a2ui::note(id, &words),
                _ => String::new(),
            };
        }
        app.agent.asked().await.answer(&reply);
        watcher.until("run.completed").await;
        history.push((run, before));
    }

    assert!(watcher.seen.all("dialog.rewound").len() > 5);
    assert_eq!(a2ui::rendered(watcher.seen.a2ui()).await, screens(&dialog).await);
}

#[tokio::test]
async fn urls_and_results_of_replaced_turns_are_gone_for_the_agent() {
    let project = Project::with_manual_agent("tools = ['echo']").await;
    let found = |call: surfaced::ToolCall| {
        ToolOutput::data(json!([call.arguments, "https://tool.example/a.png"]))
    };
    let app = project.tool(FnTool::read("echo", found)).start().await;
    let dialog = app.user("ada").await.dialog().await;
    let first = dialog.say("See https://kept.example/a.png").await;
    let agent = app.agent.asked().await;
    agent.call("echo", json!({ "url": "https://own.example/a.png" })).await;
    agent.answer("Seen");
    first.completed().await;
    let urls = "https://kept.example/a.png https://own.example/a.png https://new.example/a.png";
    let second = dialog.say(urls).await;
    let agent = app.agent.asked().await;
    agent.call("echo", json!({ "word": "marigold" })).await;
    agent.answer(urls);
    assert_eq!(second.completed().await["result"]["links"].as_array().unwrap().len(), 3);

    let edited = turn(&app, &dialog, edit(&second, "Never mind"), urls).await;

    assert_eq!(edited.read().await["result"]["links"], json!(["https://kept.example/a.png"]));
    dialog.say("And then?").await;
    let agent = app.agent.asked().await;
    assert_omits(agent.prompt.conversation_text(), &["marigold", "\"2.1\""]);
    assert_mentions(agent.prompt.conversation_text(), &["1.1"]);
}

#[tokio::test]
async fn a_refused_replacement_changes_nothing_and_a_repeated_one_rewinds_once() {
    let app = TestApp::new("[limits]\ncommands_per_minute = 3").await;
    let ada = app.user("ada").await;
    let (dialog, other) = (ada.dialog().await, ada.dialog().await);
    let first = turn(&app, &dialog, message("Lmaps"), &a2ui::note("memo", "One")).await;
    let keyed = || dialog.command(edit(&first, "Lamps")).header("idempotency-key", "once").send();

    let (one, two) = tokio::join!(keyed(), keyed());

    let second = ada.accepted(one);
    assert_eq!(ada.accepted(two).id, second.id);
    dialog.command(regenerate(&second)).send().await.refused(409, "dialog_busy");
    app.agent.asked().await.answer(&a2ui::note("memo", "Two"));
    second.completed().await;
    assert_eq!(dialog.snapshot().await["title"], "Lamps");
    turn(&app, &dialog, message("More"), "Three").await;
    let before = (dialog.snapshot().await, said(&dialog).await);
    let again = dialog.command(regenerate(&first)).send().await;
    assert_mentions(again.refused(409, "cannot_rewind"), &["already been replaced", &second.id]);
    other.command(regenerate(&second)).send().await.refused(404, "not_found");
    other.command(edit(&second, "Mine")).send().await.refused(404, "not_found");
    dialog.command(regenerate(&second)).send().await.refused(429, "quota_exceeded");
    assert_eq!((dialog.snapshot().await, said(&dialog).await), before);
}

#[tokio::test]
async fn a_regeneration_interrupts_a_draft_and_repeats_what_the_user_had_added() {
    let app = Project::with_manual_agent("tools = ['pay']")
        .await
        .tool(ManualTool::write("pay"))
        .start()
        .await;
    let dialog = app.user("ada").await.dialog().await;
    let mut watcher = dialog.watch().await;
    let run = dialog.say("Order lamps").await;
    app.agent.asked().await.begin_call("pay", json!({}));
    run.approval().await;
    send(&dialog, with(message("Only brass ones"), "when_busy", "steer")).await;
    let mut agent = app.agent.asked().await;
    agent.write(&a2ui::note("draft", "Half done"));
    watcher.until("ui.delta").await;
    let waiting = dialog.command(with(regenerate(&run), "when_busy", "queue")).send().await;
    assert_mentions(waiting.refused(422, "invalid_request"), &["cannot wait"]);

    turn(&app, &dialog, with(regenerate(&run), "when_busy", "interrupt"), "Which?").await;

    agent.stopped().await;
    assert_eq!(run.read().await["status"], "cancelled");
    assert_eq!(said(&dialog).await, ["Order lamps\n\nOnly brass ones", "Which?"]);
    watcher.until("run.completed").await;
    assert_eq!(a2ui::rendered(watcher.seen.a2ui()).await, json!({}));
}

#[tokio::test]
async fn a_pruned_turn_is_refused_and_the_turns_after_it_still_go_back() {
    let app = TestApp::new("[retention]\nruns_days = 1").await;
    let dialog = app.user("ada").await.dialog().await;
    turn(&app, &dialog, message("Q1"), &a2ui::note("memo", "Marigold")).await;
    let old = turn(&app, &dialog, message("Q2"), &a2ui::reword("memo", "Foxglove")).await;
    app.database.execute("UPDATE runs SET finished_at = now() - interval '2 days'").await;
    let new = turn(&app, &dialog, message("Q3"), &a2ui::reword("memo", "Bluebell")).await;

    app.run(&["prune", "--apply"]).await.succeeded();

    assert_omits(app.database.dump().await, &["Marigold"]);
    for command in [regenerate(&old), edit(&old, "Again")] {
        let reply = dialog.command(command).send().await;
        assert_mentions(reply.refused(409, "cannot_rewind"), &["pruned"]);
    }
    assert_eq!(said(&fork(&dialog, Some(&new)).await).await.len(), 4);
    turn(&app, &dialog, regenerate(&new), "Nothing to draw").await;
    assert_mentions(screens(&dialog).await, &["Foxglove"]);
}
