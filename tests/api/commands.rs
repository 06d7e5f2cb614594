//! Accepting a command is one transaction: a refused one leaves nothing, a repeat runs once.

use std::collections::HashSet;

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn fifty_racing_commands_give_one_run_and_forty_nine_refusals() {
    let app = TestApp::new("").await;
    let (dialog, other_api) = (app.user("ada").await.dialog().await, app.api().await);
    let dialogs = [dialog.clone(), dialog.at(&other_api.url)];

    let replies =
        join_all((0..50).map(|n| dialogs[n % 2].message(&format!("Try {n}")).send())).await;

    let (accepted, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|r| r.status == 202);
    assert_eq!((accepted.len(), refused.len()), (1, 49));
    for reply in refused {
        reply.refused(409, "dialog_busy");
        assert_eq!(reply.json["run_id"], accepted[0].json["id"]);
    }
    for table in ["runs", "messages", "apalis.jobs"] {
        assert_eq!(app.database.count(table).await, 1, "{table}");
    }
}

#[tokio::test]
async fn fifty_racing_repeats_of_one_key_give_one_run() {
    let app = TestApp::new("").await;
    let (ada, other_api) = (app.user("ada").await, app.api().await);
    let command = (format!("/v1/dialogs/{}/commands", ada.dialog().await.id), 202);
    let routes = [
        (command, json!({ "type": "message", "text": "Hi" })),
        (("/v1/generations".into(), 202), json!({ "text": "Hi" })),
        (("/v1/dialogs".into(), 201), json!({})),
    ];
    let users = [ada.at(&other_api.url), ada];

    for ((path, status), body) in routes {
        let send = |n: usize| users[n % 2].request("POST", &path).header("idempotency-key", &path);
        let replies = join_all((0..50).map(|n| send(n).json(&body).send())).await;
        let ids: HashSet<_> =
            replies.into_iter().map(|r| r.expect(status)["id"].to_string()).collect();
        assert_eq!(ids.len(), 1, "{path}");
    }
    assert_eq!(app.database.count("runs").await, 2);
    assert_eq!(app.database.count("dialogs").await, 3);
}

#[tokio::test]
async fn a_key_covers_its_user_route_and_body() {
    let app = TestApp::new("").await;
    let (ada, bob) = (app.user("ada").await, app.user("bob").await);
    let (first, second, bobs) = (ada.dialog().await, ada.dialog().await, bob.dialog().await);
    let keyed = |dialog: &Dialog, text| dialog.message(text).header("idempotency-key", "k").send();
    let run = ada.accepted(keyed(&first, "Hi").await);

    keyed(&first, "Other words").await.refused(422, "idempotency_key_reused");
    keyed(&second, "Hi").await.refused(422, "idempotency_key_reused");
    assert_ne!(bob.accepted(keyed(&bobs, "Hi").await).id, run.id);

    let respaced = first.request("POST", "/commands").body(r#"{ "text":"Hi",  "type":"message" }"#);
    assert_eq!(ada.accepted(respaced.header("idempotency-key", "k").send().await).id, run.id);

    first.request("DELETE", "").send().await.expect(204);
    keyed(&first, "Hi").await.refused(404, "not_found");
}

#[tokio::test]
async fn a_refused_command_leaves_its_key_free() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let first = dialog.say("One").await;
    let second = || dialog.message("Two").header("idempotency-key", "k").send();

    second().await.refused(409, "dialog_busy");
    first.cancel().await;

    assert_ne!(dialog.user.accepted(second().await).id, first.id);
}

#[tokio::test]
async fn a_generation_can_be_waited_for_and_is_never_listed_or_continued() {
    let app = TestApp::new("").await;
    let ada = app.user("ada").await;
    let request = ada.request("POST", "/v1/generations").header("prefer", "wait=60");
    let request = request.json(&json!({ "text": "A note", "context": { "locale": "pt" } }));

    let (reply, ()) = tokio::join!(request.send(), async {
        let agent = app.agent.asked().await;
        assert_mentions(&agent.prompt.request, &["A note", r#"{"locale":"pt"}"#]);
        agent.answer(&format!("Here. {}", a2ui::note("n", "Olá")));
    });

    let run = reply.expect(200);
    assert_eq!((&run["status"], &run["attempt"]), (&json!("completed"), &json!(1)));
    assert_eq!(run["result"]["text"], "Here.");
    let shown = a2ui::rendered(run["result"]["a2ui"].clone()).await;
    assert_eq!(shown["n"]["components"]["root"]["text"], "Olá");

    assert_eq!(ada.get("/v1/dialogs").await.expect(200)["items"], json!([]));
    let hidden = Dialog { user: ada, id: run["dialog_id"].as_str().unwrap().into() };
    hidden.message("More").send().await.refused(404, "not_found");
}

#[tokio::test]
async fn a_wait_that_runs_out_gives_the_unfinished_run() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;

    let run = dialog.message("Hi").header("prefer", "wait=1").send().await.expect(202);

    assert_eq!(run["finished_at"], Value::Null);
}

#[tokio::test]
async fn a_command_can_answer_with_its_stream() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;

    let events = dialog.message("Hi").events().await;
    app.agent.asked().await.answer("Hello");

    let kinds = ["run.queued", "run.started", "text.delta", "run.completed"];
    assert_eq!(events.until_closed().await.kinds(), kinds);
}

#[tokio::test]
async fn nul_and_every_script_survive_in_messages_tool_results_and_ui() {
    const ODD: &str = "a\0b \\u0000 Привет 你好 🪔 '; --\r\n\u{2028}data: x";
    let echo = FnTool::read("echo", |call| surfaced::ToolOutput::data(call.arguments));
    let app = Project::with_manual_agent("tools = ['echo']").await.tool(echo).start().await;
    let dialog = app.user("ada").await.dialog().await;

    let run = dialog.say(ODD).await;
    let agent = app.agent.asked().await;
    assert_eq!(agent.call("echo", json!({ ODD: ODD })).await.json["data"][ODD], ODD);
    assert_eq!(dialog.snapshot().await["active_run"]["steps"][0]["arguments"][ODD], ODD);
    agent.answer(&format!("{ODD}{}", a2ui::note("n", ODD)));

    assert_eq!(run.events().await.text(), ODD);
    let history = dialog.get("/messages").await;
    assert_eq!([&history["items"][0]["text"], &history["items"][1]["text"]], [ODD, ODD]);
    let shown = a2ui::rendered(dialog.snapshot().await["a2ui"].take()).await;
    assert_eq!(shown["n"]["components"]["root"]["text"], ODD);

    dialog.say("Again").await;
    assert!(app.agent.asked().await.prompt.history[0].text.starts_with(&format!("{ODD}\n[")));
}

#[tokio::test]
async fn a_repeat_finds_what_it_made_though_its_agent_is_gone() {
    let app = TestApp::new("").await;
    let send = async |user: &User, path: &str, body: Value| {
        user.request("POST", path).header("idempotency-key", path).json(&body).send().await.json["id"].take()
    };
    let both = async |user: User| {
        let dialog = send(&user, "/v1/dialogs", json!({ "agent": "assistant" })).await;
        [
            dialog,
            send(&user, "/v1/generations", json!({ "agent": "assistant", "text": "Hi" })).await,
        ]
    };
    let made = both(app.user("ada").await).await;

    app.write("surfaced.toml", "[agents.other]\nadapter = 'manual'");
    let api = app.project.api().await;

    assert!(made.iter().all(Value::is_string));
    assert_eq!(both(app.user_at(&api.url, "ada").await).await, made);
}
