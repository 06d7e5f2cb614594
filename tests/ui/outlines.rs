//! Outlines from the agent to the client: streamed, mended, edited and clicked.

use surfaced::catalog::{BASIC_CATALOG_ID, RICH_CATALOG_ID};
use surfaced::{AgentError, ToolError};

use crate::support::*;

const SIGN_IN: &str = "<ui s>\nCard Welcome\n Form\n  Input Age|number|min=18\n  Input Secret|password\n  Button Join";
const PASSWORD: &str = "correct \"horse\"";

async fn stored(dialog: &Dialog) -> Value {
    a2ui::rendered(dialog.snapshot().await["a2ui"].clone()).await
}

/// Presses the only button of the surface "s".
async fn press(dialog: &Dialog, context: Value) -> Request {
    let surface = &stored(dialog).await["s"];
    let mut components = surface["components"].as_object().unwrap().iter();
    let (id, button) = components.find(|(_, component)| component["action"].is_object()).unwrap();
    let action = json!({
        "name": button["action"]["event"]["name"], "surfaceId": "s", "sourceComponentId": id,
        "timestamp": "2026-01-01T00:00:00Z", "context": context,
    });
    let typed = json!({ "s": { "_password_secret": context["secret"] } });
    dialog.command(json!({ "type": "action", "action": action, "data_model": typed }))
}

#[tokio::test]
async fn each_line_reaches_the_client_as_it_ends_and_one_line_changes_it_later() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let mut events = dialog.watch().await;
    dialog.say("Show sales").await;
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.system, &["<ui booking>"]);

    agent.write("Here.\n<ui s>\n# Sales\nMetric Total|12");
    assert_mentions(events.until("ui.delta").await, &["Sales"]);
    agent.write("0\n");
    assert_mentions(events.until("ui.delta").await, &["120"]);
    agent.answer("</ui>");
    events.until("run.completed").await;

    let run = dialog.say("It is 130").await;
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["1: # Sales\n2: Metric Total|120"]);
    agent.answer("<ui s edit>\n2: Metric Total|130\n</ui>");
    events.until("run.completed").await;

    let sent = run.events().await.a2ui();
    assert_eq!(sent[0]["updateComponents"]["components"].as_array().unwrap().len(), 1, "{sent:?}");
    assert_eq!(a2ui::rendered(events.seen.a2ui()).await, stored(&dialog).await);
    assert_mentions(stored(&dialog).await, &["130"]);
}

#[tokio::test]
async fn a_bad_line_is_mended_by_an_edit_and_nothing_is_taken_back() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("Show plans").await;
    let mut events = run.watch().await;

    app.agent
        .asked()
        .await
        .answer("Here.\n<ui s>\n# Plans\nMetrc Price|9\nText Good\n</ui>\nEnjoy.");
    assert_mentions(events.until("ui.delta").await, &["Plans", "Good"]);
    let agent = app.agent.asked().await;
    let errors = &agent.prompt.repair.as_ref().unwrap().errors;
    assert_mentions(errors, &["line 2 `Metrc Price|9`", "did you mean Metric?", "<ui s edit>"]);
    agent.answer("Sorry.\n<ui s edit>\n2: Metric Price|9\n</ui>");

    let result = &run.completed().await["result"];
    let seen = events.until_closed().await;
    assert!(seen.all("draft.discarded").is_empty());
    assert_eq!(
        (seen.text(), &result["text"]),
        ("Here.\n\nEnjoy.".into(), &json!("Here.\n\nEnjoy."))
    );
    let stored = stored(&dialog).await;
    assert_mentions(&stored, &["Plans", "Price", "Good"]);
    assert_eq!(a2ui::rendered(seen.a2ui()).await, stored);
    assert_eq!(a2ui::rendered(result["a2ui"].clone()).await, stored);
}

#[tokio::test]
async fn an_edit_that_is_begun_again_still_has_the_reply_that_it_mends() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("Hi").await;
    app.agent.asked().await.answer("Here.\n<ui s>\nGood\nMetrc A|1");

    let agent = app.agent.asked().await;
    agent.write("<ui s edit>\n1: Wrong\n</ui>");
    agent.reply.restart();
    agent.answer("<ui s edit>\n2: Metric A|1\n</ui>");

    assert_eq!(run.completed().await["result"]["text"], "Here.");
    let (seen, stored) = (run.events().await, stored(&dialog).await);
    assert_eq!((seen.text(), a2ui::rendered(seen.a2ui()).await), ("Here.".into(), stored.clone()));
    assert!(stored.to_string().contains("Good") && !stored.to_string().contains("Wrong"));
}

#[tokio::test]
async fn a_turn_whose_bad_line_is_not_mended_leaves_the_old_screen() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let mut events = dialog.watch().await;
    app.agent.reply_in(&dialog, "<ui s>\nOld").await;
    let before = stored(&dialog).await;

    for crashes in [false, true] {
        let run = dialog.say("Change it").await;
        app.agent.asked().await.answer("<ui s>\nNew\nMetrc A|1");
        match app.agent.asked().await {
            agent if crashes => agent.fail(AgentError::permanent("No.")),
            agent => agent.answer("I cannot."),
        }
        run.failed(if crashes { "agent_failed" } else { "invalid_a2ui" }).await;
        events.until("run.failed").await;
        assert_eq!(a2ui::rendered(events.seen.a2ui()).await, before);
        assert_eq!(stored(&dialog).await, before);
    }
}

#[tokio::test]
async fn a_later_turn_edits_a_table_of_an_earlier_turns_data() {
    let shop = ManualTool::read("shop");
    let app = Project::with_manual_agent("tools = ['shop']").await.tool(shop.clone()).start().await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("Lamps?").await;
    let agent = app.agent.asked().await;
    let call = agent.begin_call("shop", json!({}));
    shop.answer(json!({ "lamps": [{ "name": "Arc|{x}", "price": 9 }], "note": "Sale" })).await;
    call.await.unwrap();
    agent.answer("<ui s>\nTable {$1/lamps}\n Col Name|{name}");
    run.completed().await;

    let run = dialog.say("With prices").await;
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["1: Table {$1.1/lamps}"]);
    agent.answer("<ui s edit>\n2+  Col Price|{price:EUR}\n0+ # {$1.1/note}\n</ui>");

    run.completed().await;
    assert_mentions(stored(&dialog).await, &["Arc|{x}", "formatCurrency", "Sale"]);
}

#[tokio::test]
async fn a_password_reaches_only_the_tool_and_is_forgotten_with_its_run() {
    let join = ManualTool::write("join");
    let project = Project::with_manual_agent("tools = ['join']\n[prompts]\nkeep = true").await;
    let app = project.tool(join.clone()).start().await;
    let dialog = app.user("ada").await.dialog().await;
    app.agent.reply_in(&dialog, SIGN_IN).await;
    let young = press(&dialog, json!({ "age": "9", "secret": PASSWORD })).await;
    assert_mentions(young.send().await.refused(422, "invalid_action"), &["18 or more"]);

    let click = press(&dialog, json!({ "age": "36", "secret": PASSWORD })).await;
    let run = dialog.user.accepted(click.header("idempotency-key", "join").send().await);
    let agent = app.agent.asked().await;
    let arguments = json!({ "age": 36, "secret": "[hidden password: secret]" });
    assert_mentions(
        &agent.prompt.request,
        &["pressed \"Join\" in \"Welcome\"", &arguments.to_string()],
    );
    agent.begin_call("join", arguments.clone());
    run.approve().await;
    let (call, answer) = join.called().await;
    assert_eq!(call.arguments, json!({ "age": 36, "secret": PASSWORD }));
    answer.send(Err(ToolError::Refused(format!("{PASSWORD} is too weak")))).unwrap();
    let agent = app.agent.asked().await;
    let told = agent.prompt.conversation_text();
    assert_mentions(&told, &["[hidden password: secret] is too weak"]);
    agent.answer("Try another.");
    run.completed().await;

    let again = dialog.command(json!({ "type": "regenerate", "replaces": run.id })).send().await;
    assert_mentions(again.refused(409, "cannot_rewind"), &["password"]);
    dialog.say("Use the same one").await;
    let agent = app.agent.asked().await;
    assert_mentions(agent.call("join", arguments).await.json, &["enter it again"]);
    assert!(join.is_idle().await);
    let kept = format!("{told}{}", app.database.dump().await);
    assert!(kept.contains("Try another.") && !kept.contains("horse"), "{kept}");
    assert!(!kept.contains(&hex::encode("horse")), "{kept}");
    let hashes = sqlx::query_scalar("SELECT fingerprint FROM surfaced.idempotency_keys");
    let hashes: Vec<Vec<u8>> = hashes.fetch_all(&mut app.database.connect().await).await.unwrap();
    assert_eq!(hashes, [b""]);
}

#[tokio::test]
async fn only_a_client_that_lists_the_rich_catalog_gets_it() {
    let app = TestApp::new("").await;
    let ada = app.user("ada").await;
    for (listed, catalog, component) in [
        (Value::Null, BASIC_CATALOG_ID, "Row"),
        (json!([BASIC_CATALOG_ID]), BASIC_CATALOG_ID, "Row"),
        (json!([BASIC_CATALOG_ID, RICH_CATALOG_ID]), RICH_CATALOG_ID, "Table"),
    ] {
        let dialog = ada.dialog_with(json!({ "supported_catalog_ids": listed })).await;
        let reply = format!("<ui s>\nTable\n A|B\n 1|2\n</ui>{}", a2ui::note("json", "Still read"));
        app.agent.reply_in(&dialog, &reply).await;
        let snapshot = dialog.snapshot().await;
        assert_eq!(snapshot["catalog_id"], catalog);
        assert_mentions(
            &snapshot["a2ui"],
            &[&format!("\"component\":\"{component}\""), "Still read"],
        );
    }
}

#[tokio::test]
async fn an_agent_that_is_taught_json_may_still_write_outlines() {
    let app = Project::with_manual_agent("notation = 'json'").await.start().await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("Hi").await;
    let agent = app.agent.asked().await;
    assert!(agent.prompt.system.contains("createSurface") && !agent.prompt.system.contains("<ui"));
    agent.answer("<ui s>\nHello");
    assert_mentions(&run.completed().await["result"]["a2ui"], &["Hello"]);
}

#[tokio::test]
async fn a_projects_component_and_view_are_outlines_and_answer_a_click_with_no_model() {
    let config = "tools = ['shop']\nviews_dir = 'views'\n\
                  [agents.assistant.actions.similar]\ntool = 'shop'\nview = 'lamps'";
    let shop = ManualTool::read("shop");
    let project = Project::with_manual_agent(config).await.tool(shop.clone());
    let project = project
        .file(
            "components/Lamp.ui",
            "Lamp name: One lamp.\nCard {name}\n Image https://cdn.example/l.png",
        )
        .file("views/lamps.ui", "lamps found: Lamps in a list.\nEach {found}\n Lamp {name}");
    let app = project.start().await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("Hi").await;
    let agent = app.agent.asked().await;
    assert_mentions(
        &agent.prompt.system,
        &["Lamp name: One lamp.", "lamps found: Lamps in a list."],
    );
    agent.answer("<ui s>\nLamp Wren\nButton More|event=similar|like=wren");
    run.completed().await;

    let run = dialog.user.accepted(press(&dialog, json!({ "like": "wren" })).await.send().await);
    let call = shop.answer(json!({ "found": [{ "name": "Pebble" }] })).await;

    run.completed().await;
    assert_eq!(call.arguments, json!({ "like": "wren" }));
    assert_mentions(stored(&dialog).await, &["Pebble", "cdn.example"]);
    assert!(app.agent.is_idle().await);

    app.write("components/Lamp.ui", "Lamp name\nCrad {name}|New");
    let refusal = app.try_worker().await.err().unwrap();
    assert_mentions(format!("{refusal:#}"), &["`Lamp`", "line 2", "did you mean Card?"]);
}

#[tokio::test]
async fn validate_prints_what_an_outline_becomes_or_names_its_bad_line() {
    let project =
        Project::with_manual_agent("").await.file("good.txt", "<ui s>\r\nTable\r\n A\r\n 1");
    let project = project.file("bad.txt", "<ui s>\nHi\nTabel\n A|B\n</ui>");
    let print = async |more: &[&str]| {
        let printed = project.run(&[&["validate", "good.txt", "--print"], more].concat()).await;
        serde_json::from_str::<Value>(&printed.succeeded()).unwrap()
    };

    assert_mentions(print(&[]).await, &["Row", BASIC_CATALOG_ID]);
    assert_mentions(print(&["--catalog", "rich"]).await, &["Table", RICH_CATALOG_ID]);
    let refusal = project.run(&["validate", "bad.txt"]).await.failed();
    assert_mentions(refusal, &["line 2 `Tabel`", "did you mean Table?"]);
}

#[tokio::test]
async fn validate_and_check_name_the_file_that_is_at_fault() {
    let config = "[agents.assistant]\nadapter = 'scripted'\nreply_file = 'reply.txt'\n\
                  views_dir = 'views'";
    for (command, (file, text), causes) in [
        ("validate", ("views/hello.ui", "hello title: y\n# {titel}"), ["hello.ui", "\"titel\""]),
        ("validate", ("components/Foo.UI", "Foo title\nText {titel}"), ["Foo.UI", "\"title\"?"]),
        ("check", ("components/Foo.ui", "Foo title\nText {titel}"), ["Foo.ui", "\"title\"?"]),
        ("check", ("components/Foo.ui.txt", "Foo\nHi"), ["Foo.ui.txt", "rename it to Foo.ui"]),
    ] {
        let project = Project::new(config).await;
        let project = project.file("views/.keep", "").file("reply.txt", "Hi").file(file, text);
        let arguments: &[&str] =
            if command == "check" { &[command] } else { &[command, "reply.txt"] };
        assert_mentions(project.run(arguments).await.failed(), &causes);
    }
}

#[tokio::test]
async fn a_component_that_was_saved_as_utf_16_works_like_a_clean_one() {
    let text = "\u{feff}Foo title: y\r\nText Grüße, {title}\r\n";
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let project = Project::with_manual_agent("").await.file("components/Foo.ui", bytes);
    let project = project.file("reply.txt", "<ui s>\nFoo Ada\n</ui>");

    let printed = project.run(&["validate", "reply.txt", "--print"]).await.succeeded();

    assert_mentions(printed, &["Grüße, Ada"]);
}

#[tokio::test]
async fn a_direct_action_must_give_the_cells_of_its_view() {
    let config = "tools = ['shop']\nviews_dir = 'views'\n\
                  actions.go = { tool = 'shop', view = 'hello', data = { titel = '$result' } }";
    let project = Project::with_manual_agent(config).await.tool(ManualTool::read("shop"));
    let app = project.file("views/hello.ui", "hello titel\nHi").start().await;
    for (cells, cause) in [("title", "did you mean \"title\"?"), ("titel|note", "needs \"note\"")] {
        app.write("views/hello.ui", format!("hello {cells}\nHi"));
        let refusal = app.try_worker().await.err().unwrap();
        assert_mentions(format!("{refusal:#}"), &["actions.go.data", cause]);
    }
}
