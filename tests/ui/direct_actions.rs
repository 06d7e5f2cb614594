//! A click that is bound to a tool and a view is an ordinary run, with no model call.

use surfaced::{ToolError, ToolOutput};

use super::views::list_view;
use crate::support::*;

const CONFIG: &str = "tools = ['shop']\nviews_dir = 'views'
    [agents.assistant.actions.similar]
    tool = 'shop'
    arguments = { like = '$context/lamp' }
    view = 'names'
    data = { lamps = '$result/found', like = '$context/lamp' }
    surface = 'results'
    text = 'These are alike.'";

/// A dialog that shows a button for the action.
async fn showing_button(shop: &ManualTool) -> (TestApp, Dialog) {
    let view = list_view(a2ui::text("row", json!({ "path": "name" })));
    let project = Project::with_manual_agent(CONFIG).await.file("views/names.json", view);
    let app = project.tool(shop.clone()).start().await;
    let dialog = with_button(&app).await;
    (app, dialog)
}

async fn with_button(app: &TestApp) -> Dialog {
    let dialog = app.user("ada").await.dialog().await;
    let action =
        json!({ "event": { "name": "similar", "context": { "lamp": { "path": "/lamp" } } } });
    let button = json!({ "id": "root", "component": "Button", "child": "label", "action": action });
    let components = json!([button, a2ui::text("label", "Similar")]);
    app.agent.reply_in(&dialog, &a2ui::surface("s", components, json!({ "lamp": "wren" }))).await;
    dialog
}

async fn click(dialog: &Dialog, lamp: &str) -> Reply {
    let action = json!({
        "name": "similar", "surfaceId": "s", "sourceComponentId": "root",
        "timestamp": "2026-01-01T00:00:00Z", "context": { "lamp": lamp },
    });
    dialog.command(json!({ "type": "action", "action": action })).send().await
}

#[tokio::test]
async fn a_click_shows_the_view_and_the_agent_knows_of_it_next_turn() {
    let shop = ManualTool::read("shop");
    let (app, dialog) = showing_button(&shop).await;
    click(&dialog, "altered").await.refused(422, "invalid_action");

    let run = dialog.user.accepted(click(&dialog, "wren").await);
    let call = shop.answer(json!({ "found": [{ "name": "Pebble" }] })).await;

    assert_eq!((call.arguments, call.owner.user.as_str()), (json!({ "like": "wren" }), "ada"));
    let done = run.completed().await;
    assert_eq!(
        (&done["result"]["text"], &done["steps"][0]["tool"]),
        (&json!("These are alike."), &json!("shop"))
    );
    let shown = a2ui::rendered(done["result"]["a2ui"].clone()).await;
    assert_eq!(
        shown["results"]["data"],
        json!({ "lamps": [{ "name": "Pebble" }], "like": "wren" })
    );
    assert!(app.agent.is_idle().await);

    dialog.say("Which is cheapest?").await;
    let prompt = &app.agent.asked().await.prompt;
    assert_mentions(prompt.conversation_text(), &["similar", "These are alike.", "Pebble"]);
    assert_mentions(&prompt.system, &["- similar: calls shop"]);
}

#[tokio::test]
async fn an_empty_result_and_each_kind_of_error_are_shown_as_such() {
    let shop = ManualTool::read("shop");
    let (app, dialog) = showing_button(&shop).await;
    let before = dialog.snapshot().await["a2ui"].take();
    let ended_by = async |result| {
        let run = dialog.user.accepted(click(&dialog, "wren").await);
        shop.called().await.1.send(result).unwrap();
        run.ended().await
    };
    let error = |message, retryable| json!({ "code": "agent_failed", "message": message, "retryable": retryable });

    for nothing in [ToolOutput::Empty, ToolOutput::Data(json!([]))] {
        assert_eq!(ended_by(Ok(nothing)).await["result"]["text"], "Nothing was found.");
    }
    assert_eq!(
        ended_by(Err(ToolError::Source("Down.".into()))).await["error"],
        error("Down.", true)
    );
    assert_eq!(ended_by(Err(ToolError::Refused("No.".into()))).await["error"], error("No.", false));
    for for_developers in [r#"{"loc": ["like"]}"#, "The arguments do not fit: expected u32"] {
        let refused = ended_by(Err(ToolError::Refused(for_developers.into()))).await;
        let words = "That was not accepted. Check what you have entered.";
        assert_eq!(refused["error"], error(words, false));
    }
    let misshapen = ended_by(ToolOutput::data(json!({ "other": 1 }))).await;
    assert_eq!(misshapen["error"], error("The result could not be shown.", false));

    assert_eq!(dialog.snapshot().await["a2ui"], before);
    assert!(app.agent.is_idle().await && shop.is_idle().await);
}

#[tokio::test]
async fn a_click_that_lacks_an_argument_fails_in_the_users_words() {
    let config =
        CONFIG.replace("like = '$context/lamp' }\n    view", "like = '$context/plan/0' }\nview");
    let view = list_view(a2ui::text("row", json!({ "path": "name" })));
    let project = Project::with_manual_agent(&config).await.file("views/names.json", view);
    let app = project.tool(ManualTool::read("shop")).start().await;
    let dialog = with_button(&app).await;

    let failed = dialog.user.accepted(click(&dialog, "wren").await).failed("agent_failed").await;

    assert_eq!(failed["error"]["message"], "That was not accepted. Check what you have entered.");
}

#[tokio::test]
async fn a_search_leaves_its_filter_as_the_user_set_it() {
    let field = json!({ "id": "root", "component": "TextField", "label": "Only", "value": { "path": "/only" } });
    let view = json!({ "description": "A filter.", "data_schema": {}, "components": [field] });
    let shop = ManualTool::read("shop");
    let project =
        Project::with_manual_agent(CONFIG).await.file("views/names.json", view.to_string());
    let app = project.tool(shop.clone()).start().await;
    let dialog = with_button(&app).await;
    let search = async || {
        let run = dialog.user.accepted(click(&dialog, "wren").await);
        shop.answer(json!({ "found": [1] })).await;
        run.completed().await;
    };
    search().await;
    let typed =
        json!({ "type": "message", "text": "Hi", "data_model": { "results": { "only": "red" } } });
    let run = dialog.user.accepted(dialog.command(typed).send().await);
    app.agent.asked().await.answer("Hello.");
    run.completed().await;

    search().await;

    let shown = a2ui::rendered(dialog.snapshot().await["a2ui"].take()).await;
    assert_eq!(shown["results"]["data"], json!({ "lamps": [1], "like": "wren", "only": "red" }));
    assert_eq!(dialog.get("/messages").await["items"][0]["direct"], true);
}

#[tokio::test]
async fn a_click_on_a_write_waits_for_approval() {
    let shop = ManualTool::write("shop");
    let (app, dialog) = showing_button(&shop).await;

    let denied = dialog.user.accepted(click(&dialog, "wren").await);
    denied.decide(&denied.approval().await, json!({ "decision": "deny" })).await.expect(200);
    assert_eq!(denied.completed().await["result"]["text"], "Nothing was changed.");
    assert!(shop.is_idle().await);

    let approved = dialog.user.accepted(click(&dialog, "wren").await);
    approved.approve().await;
    shop.answer(json!({ "id": 7, "found": [{ "name": "Wren" }] })).await;
    assert_eq!(approved.completed().await["steps"][0]["status"], "verified");

    let unshown = dialog.user.accepted(click(&dialog, "wren").await);
    unshown.approve().await;
    shop.answer(json!({ "id": 8 })).await;
    assert_mentions(&unshown.completed().await["result"]["text"], &["Done, but"]);
    assert!(app.agent.is_idle().await && shop.is_idle().await);
}

#[tokio::test]
async fn a_message_that_denies_a_clicks_write_goes_on_to_the_agent() {
    let shop = ManualTool::write("shop");
    let (app, dialog) = showing_button(&shop).await;
    let clicked = dialog.user.accepted(click(&dialog, "wren").await);
    clicked.approval().await;

    let steer = json!({ "type": "message", "text": "A cheaper one", "when_busy": "steer" });
    dialog.command(steer).send().await.expect(202);

    assert_eq!(clicked.completed().await["steps"][0]["status"], "denied");
    assert_mentions(&app.agent.asked().await.prompt.request, &["A cheaper one"]);
}

#[tokio::test]
async fn a_click_on_a_write_whose_source_fails_is_unknown_and_not_retryable() {
    let shop = ManualTool::write("shop");
    let (_app, dialog) = showing_button(&shop).await;
    let run = dialog.user.accepted(click(&dialog, "wren").await);
    run.approve().await;

    shop.called().await.1.send(Err(ToolError::Source("Down.".into()))).unwrap();

    assert_eq!(run.failed("outcome_unknown").await["error"]["retryable"], false);
}

#[tokio::test]
async fn an_actions_data_may_hold_a_url_and_no_misspelt_reference() {
    let view = list_view(json!({ "id": "row", "component": "Image", "url": { "path": "name" } }));
    let project = async |lamps| {
        let project = Project::with_manual_agent(&CONFIG.replace("'$result/found'", lamps)).await;
        project.file("views/names.json", view.clone())
    };
    let shop = ManualTool::read("shop");
    let refusal = project("'$reslt/found'").await.tool(shop.clone()).try_worker().await.err();
    assert_mentions(refusal.unwrap(), &["similar.data", "$context or $result"]);

    let project = project("[{ name = 'https://cdn.example/logo.png' }]").await;
    let app = project.tool(shop.clone()).start().await;
    let dialog = with_button(&app).await;
    let run = dialog.user.accepted(click(&dialog, "wren").await);
    shop.answer(json!({ "found": 1 })).await;
    assert_mentions(&run.completed().await["result"], &["logo.png"]);
}

#[tokio::test]
async fn an_action_must_name_a_tool_and_a_view_of_its_agent() {
    for (config, cause) in
        [(CONFIG.to_owned(), "view `names`"), (CONFIG.replace("['shop']", "[]"), "tool `shop`")]
    {
        let project = Project::with_manual_agent(&config).await.file("views/notes.txt", "");
        let refusal = project.tool(ManualTool::read("shop")).try_worker().await.err().unwrap();
        assert_mentions(refusal, &["agents.assistant.actions.similar", cause]);
    }
}
