//! What a release has stored still opens, whole. `make-fixture.mjs` made the fixture.
//!
//! Once it is loaded, only the API and the command line are used, so that tables may change.

use axum::routing::post;
use axum::{Json, Router};
use surfaced::{Input, Scripted};
use tokio::sync::watch;

use crate::support::*;

/// The fixture's name for the server that plays its tools, webhook, catalog and issuer.
const OUTSIDE: &str = "http://outside.invalid";

/// Nothing else in the dump expires. This makes it as young, and as due, whatever the date.
const AS_OF_NOW: &str = "UPDATE idempotency_keys SET created_at = now();
    UPDATE outbox SET due_at = now(); UPDATE schedules SET next_at = now() WHERE cron IS NULL";

/// A reply may gain fields, and must keep all that it had.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, field) in fields {
                assert_keeps(&now[key], field, &format!("{place} .{key}"));
            }
        }
        (Value::Array(items), Value::Array(old)) if items.len() == old.len() => {
            for (index, (item, old)) in items.iter().zip(old).enumerate() {
                assert_keeps(item, old, &format!("{place} [{index}]"));
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// Says what it was asked, and what its tools have answered.
fn echo() -> Scripted {
    Scripted::new(|turn| async move {
        let Input::Message { text } = &turn.command.input else { panic!("a click") };
        let results = Vec::from_iter(turn.prompt.steps.iter().map(|(_, seen)| &seen.json));
        turn.reply.write(&format!("Heard {text} {}", json!(results)));
        Ok(())
    })
}

#[tokio::test]
async fn all_that_0_1_0_stored_is_read_back_and_its_unfinished_work_is_finished() {
    let (received, mut requests) = watch::channel(Vec::<(String, Value)>::new());
    let receive = async move |uri: axum::http::Uri, Json(body): Json<Value>| {
        received.send_modify(|all| all.push((uri.to_string(), body)));
        Json(json!({ "id": "GW-7" }))
    };
    let routes = Router::new().route("/order", post(receive.clone())).route("/hook", post(receive));
    let outside = TestServer::start(routes).await;
    let then: Value =
        serde_json::from_str(&include_str!("0.1.0.json").replace(OUTSIDE, &outside.url)).unwrap();
    let word = |group: &str, name: &str| then[group][name].as_str().unwrap();
    let each = |group: &str| then[group].as_object().unwrap();

    let database = Database::empty().await;
    database.execute(&include_str!("0.1.0.sql").replace(OUTSIDE, &outside.url)).await;
    database.execute(AS_OF_NOW).await;
    // That release names a catalog's copy by a hash of its address.
    let source = format!("encode(sha256('{}/catalog.json '), 'hex')", outside.url);
    database.execute(&format!("UPDATE catalog_copies SET source = {source}")).await;
    let project = Project::new("").await.reaching(database.url(), Redis::shared().url());
    let project = project.rust(|rust| rust.adapter("openai", echo()));
    for name in each("files").keys() {
        project.write(name, word("files", name));
    }
    assert_mentions(project.run(&["token", "list"]).await.failed(), &["0.1.0", "take a backup"]);
    assert_mentions(project.run(&["migrate"]).await.succeeded(), &["Moved the tables"]);
    assert_eq!(project.run(&["migrate"]).await.succeeded().trim(), "The database is up to date.");

    let export = project.run(&["user", "export", "--user", "ada", "--tenant", "acme"]).await;
    let words = Vec::from_iter(each("exported").keys().map(|table| word("exported", table)));
    assert_mentions(export.succeeded(), &words);

    let usage = crate::operations::printed(&project, &["usage", "--by", "model"]).await;
    assert_keeps(&usage, &json!([{ "input_tokens": 12_000, "output_tokens": 340 }]), "usage");

    // With no worker yet, nothing moves.
    let api = project.api().await;
    let holder = |name| User::new(&api.url, Some(word("credentials", name).into()));
    let ada = holder("token");
    let get =
        async |user: &User, name, rest| user.get(&format!("{}{rest}", word("paths", name))).await;
    let run = |name| Run { user: ada.clone(), id: word("runs", name).into() };
    for (path, reply) in each("replies") {
        assert_keeps(&ada.get(path).await.expect(200), reply, path);
    }
    assert_keeps(&json!(run("shown").events().await.0), &then["events"], "events");
    assert_eq!(get(&ada, "main", "/files/notes.txt").await.text, "Measure the desk");
    assert!(get(&ada, "main", "/catalog").await.expect(200)["components"]["Badge"].is_object());
    // The catalog's source is away, so this is the stored copy.
    assert_eq!(ada.dialog().await.snapshot().await["catalog_id"], "https://shop.example/v1");
    assert_eq!(get(&holder("courier"), "space", "").await.expect(200)["you"], "courier");
    let browser = User::new(&api.url, None).request("GET", "/v1/me");
    let me = browser.header("cookie", word("credentials", "cookie")).send().await.expect(200);
    assert_eq!(me["name"], "Eve");
    let repeat = ada.request("POST", &format!("{}/commands", word("paths", "night")));
    let repeat = repeat.json(&json!({ "type": "message", "text": "Good night" }));
    assert_eq!(
        ada.accepted(repeat.header("idempotency-key", "once").send().await).id,
        run("queued").id
    );

    let edit = json!({ "type": "regenerate", "replaces": run("shown").id });
    let refusal = ada.post(&format!("{}/commands", word("paths", "main")), edit).await;
    assert_mentions(refusal.refused(409, "cannot_rewind"), &["earlier release"]);
    let found = ada.get("/v1/dialogs?q=good+night").await.expect(200);
    assert_eq!(found["items"][0]["match"]["run_id"], run("queued").id);
    let fork = ada.post(&format!("{}/forks", word("paths", "main")), json!({})).await.expect(201);
    assert_eq!(fork["a2ui"], get(&ada, "main", "").await.expect(200)["a2ui"]);

    let _worker = project.worker().await;
    let hook =
        in_time("the webhook", requests.wait_for(|all| !all.is_empty())).await.unwrap()[0].clone();
    assert_eq!((&*hook.0, &hook.1["data"]["run_id"]), ("/hook", &then["runs"]["reported"]));

    for name in ["waiting", "delegated"] {
        run(name).approve().await;
        assert_mentions(&run(name).completed().await["result"]["text"], &["GW-7"]);
    }
    let orders =
        Vec::from_iter(requests.borrow().iter().filter(|(path, _)| path == "/order").cloned());
    assert_eq!(orders.len(), 2);
    assert!(orders.iter().all(|(_, order)| order["arguments"] == json!({ "lamp": "wren" })));

    // The dialog is free now for its schedule and its inbox.
    eventually("both to be answered", async || {
        let history = get(&ada, "busy", "/messages").await.expect(200);
        let answers = history["items"].as_array().unwrap().iter().filter(|m| m["role"] == "agent");
        let answers = String::from_iter(answers.map(|message| message["text"].as_str().unwrap()));
        answers.contains("Is it on its way?") && answers.contains("Any news?")
    })
    .await;

    assert_eq!(run("queued").read().await["status"], "queued", "its agent is paused");
    project.run(&["queue", "resume", "night"]).await.succeeded();
    assert_mentions(&run("queued").completed().await["result"]["text"], &["Good night"]);

    let more = json!([{ "id": "2", "role": "user", "content": "Hello again" }]);
    let more = json!({ "threadId": "kitchen", "runId": "2", "messages": more });
    assert_mentions(ada.post("/v1/agents/shop/ag-ui", more).await.text, &["Heard Hello again"]);
    let dialogs = ada.get("/v1/dialogs").await.expect(200);
    assert_mentions(&dialogs["items"], &["Hello from a thread"]);
    assert!(!dialogs.to_string().contains("Hello again"), "the thread's name led to a new dialog");
}
