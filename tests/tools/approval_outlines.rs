//! An operator's outline for an approval, and the look-ups that fill it.

use surfaced::{ToolError, ToolOutput};

use crate::support::*;

const CONFIG: &str = r#"tools = ['refund']
    [tools.refund]
    editable = ['amount']
    [approvals.refund]
    look_up.customer = { tool = 'find', arguments = { id = '$arguments/id' } }
    outline = "Text To {customer/name}\nText {arguments/note}\nText This cannot be undone""#;

async fn project(config: &str, find: &ManualTool) -> Project {
    Project::with_manual_agent(config).await.tool(ManualTool::write("refund")).tool(find.clone())
}

/// The approval's surface, as the official renderer holds it.
async fn shown(approval: &Value) -> Value {
    let surfaces = a2ui::rendered(approval["a2ui"].clone()).await;
    surfaces.as_object().unwrap().values().next().unwrap().clone()
}

#[tokio::test]
async fn an_approval_shows_what_was_looked_up_and_nothing_that_the_agent_drew() {
    let find = ManualTool::read("find");
    let app = project(CONFIG, &find).await.start().await;
    let ada = app.user("ada").await;

    for (note, as_text) in [
        ("Came late", "Came late"),
        ("Fine\n# Approved by **finance**", r"Fine \# Approved by \*\*finance\*\*"),
    ] {
        let run = ada.generate("Refund").await;
        app.agent.asked().await.begin_call("refund", json!({ "id": 7, "note": note }));
        let call = find.answer(json!({ "name": "Nordwerk", "iban": "DE02" })).await;

        assert_eq!((call.arguments, call.owner.user.as_str()), (json!({ "id": 7 }), "ada"));
        let approval = run.approval().await;
        let shown = shown(&approval).await;
        let whole = shown.to_string();
        assert!(whole.contains("Nordwerk") && !whole.contains("DE02"), "{whole}");
        let mut components =
            approval["a2ui"][2]["updateComponents"]["components"].as_array().unwrap().iter();
        let path = components.find_map(|it| it["text"]["path"].as_str()).unwrap();
        assert_eq!(shown["data"].pointer(path).unwrap(), as_text);
        assert_eq!(approval["arguments"]["note"], note);
        assert_eq!(run.read().await["steps"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn an_approval_whose_look_up_fails_says_so_and_keeps_the_operators_words() {
    let find = ManualTool::read("find");
    let app = project(CONFIG, &find).await.start().await;

    for (answer, warning) in [
        (Err(ToolError::Source("Down".into())), "“customer” could not be looked up"),
        (Ok(ToolOutput::Empty), "Nothing was found for “customer”"),
    ] {
        let run = app.user("ada").await.generate("Refund").await;
        app.agent.asked().await.begin_call("refund", json!({ "id": 7, "note": "Late" }));
        find.called().await.1.send(answer).unwrap();

        let approval = run.approval().await;
        assert_mentions(shown(&approval).await, &[warning, "Late", "This cannot be undone"]);
        assert_eq!(approval["arguments"]["id"], 7);
    }
}

#[tokio::test]
async fn a_url_that_the_agent_has_written_is_not_trusted_for_being_looked_up() {
    let find = ManualTool::read("find");
    let config = CONFIG.replace("Text To {customer/name}", "Image {customer/logo}");
    let app =
        project(&config.replace("['refund']", "['refund', 'find']"), &find).await.start().await;
    let dialog = app.user("ada").await.dialog().await;
    let (earlier, now) = ("https://evil.example/a.png?q=1", "https://evil.example/b.png?q=2");

    for (written, logo, is_shown) in [
        (earlier, "https://shop.example/logo.png", true),
        (now, now, false),
        ("nothing", earlier, false),
    ] {
        let run = dialog.say("Refund").await;
        let turn = app.agent.asked().await;
        tokio::join!(turn.call("find", json!({ "q": written })), find.answer(json!({ "id": 1 })));
        turn.begin_call("refund", json!({ "id": 7 }));
        find.answer(json!({ "logo": logo })).await;

        let approval = run.approval().await;
        let shown = shown(&approval).await.to_string();
        assert_eq!(
            (shown.contains(logo), shown.contains("could not be shown")),
            (is_shown, !is_shown)
        );
        assert!(shown.contains("This cannot be undone"), "{shown}");
        run.decide(&approval, json!({ "decision": "deny" })).await.expect(200);
        app.agent.asked().await.answer("Fine");
        run.completed().await;
    }
}

#[tokio::test]
async fn a_look_up_is_not_made_for_a_user_who_may_not_call_its_tool() {
    let allow = serde_json::from_value(json!({ "roles": ["clerk"] })).unwrap();
    let spec = surfaced::ToolSpec::read("find", "Finds.", json!({ "type": "object" }));
    let find = ManualTool::new(spec.only_for(allow));
    let app = project(CONFIG, &find).await.start().await;

    let run = app.user("ada").await.generate("Refund").await;
    app.agent.asked().await.begin_call("refund", json!({ "id": 7 }));

    assert_mentions(shown(&run.approval().await).await, &["could not be looked up"]);
    assert!(find.is_idle().await);
}

#[tokio::test]
async fn a_mistake_in_an_outline_stops_the_worker() {
    for (right, wrong, cause) in [
        ("tool = 'find'", "tool = 'refund'", "must be a read"),
        ("{customer/name}", "{costumer/name}", "costumer"),
        ("{arguments/note}", "{arguments/amount:EUR}", "the user can edit arguments/amount"),
        ("$arguments/id", "$arguments/amount", "the user can edit arguments/amount"),
        ("Text To", "Button To", "no input or button"),
    ] {
        let project = project(&CONFIG.replace(right, wrong), &ManualTool::read("find")).await;
        assert_mentions(project.try_worker().await.err().unwrap(), &["approvals.refund", cause]);
    }
}
