//! An action is checked against the UI that was shown.

use crate::support::*;

/// A dialog that shows an order form, and that form's revision.
async fn order_form() -> (TestApp, Dialog, Value) {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let context = json!({ "price": { "path": "/price" }, "name": { "path": "/name" } });
    let is_named = json!({ "call": "required", "args": { "value": { "path": "/name" } } });
    let components = json!([
        { "id": "root", "component": "Column", "children": ["name", "buy"] },
        { "id": "name", "component": "TextField", "label": "Name", "value": { "path": "/name" } },
        { "id": "buy", "component": "Button", "child": "label",
          "checks": [{ "condition": is_named, "message": "Give a name" }],
          "action": { "event": { "name": "buy", "context": context } } },
        a2ui::text("label", "Buy"),
    ]);
    let form = a2ui::surface("order", components, json!({ "price": 40, "name": "" }));
    app.agent.reply_in(&dialog, &form).await;
    let revision = dialog.snapshot().await["surfaces"][0]["revision"].take();
    (app, dialog, revision)
}

fn buy(revision: &Value, context: Value) -> Value {
    let action = json!({
        "name": "buy", "surfaceId": "order", "sourceComponentId": "buy",
        "timestamp": "2026-01-01T00:00:00Z", "context": context,
    });
    json!({ "type": "action", "action": action, "revision": revision })
}

#[tokio::test]
async fn a_click_and_what_was_typed_reach_the_agent_and_other_devices() {
    let (app, dialog, revision) = order_form().await;
    let mut other_device = dialog.watch().await;
    let mut click = buy(&revision, json!({ "price": 40, "name": "Ada" }));
    click["data_model"] = json!({ "order": { "name": "Ada", "price": 1, "extra": true } });

    let run = dialog.user.accepted(dialog.command(click.clone()).send().await);

    let agent = app.agent.asked().await;
    let typed = json!({ "price": 40, "name": "Ada" });
    assert_eq!(agent.surfaces.get("order").unwrap().data(), &typed);
    assert_mentions(&agent.prompt.request, &["The user's action", r#""name":"buy""#]);
    run.cancel().await;

    other_device.until("run.cancelled").await;
    assert_eq!(a2ui::rendered(other_device.seen.a2ui()).await["order"]["data"], typed);
    let stored = dialog.snapshot().await;
    assert_eq!(a2ui::rendered(stored["a2ui"].clone()).await["order"]["data"], typed);
    assert_eq!(stored["surfaces"][0]["revision"], revision);
    assert_eq!(dialog.get("/messages").await["items"][0]["action"], click["action"]);
}

#[tokio::test]
async fn an_altered_click_is_refused_and_stores_nothing() {
    let (app, dialog, revision) = order_form().await;
    let before = dialog.snapshot().await;
    let fair = json!({ "price": 40, "name": "Ada" });
    let mut renamed = buy(&revision, fair.clone());
    renamed["action"]["name"] = json!("refund");

    let cases = [
        (buy(&revision, json!({ "price": 1, "name": "Ada" })), "price"),
        (buy(&Value::Null, json!({ "price": 1, "name": "Ada" })), "price"),
        (buy(&revision, json!({ "price": 40, "name": "Ada", "admin": true })), "admin"),
        (buy(&revision, json!({ "price": 40, "name": "" })), "Give a name"),
        (renamed, "refund"),
    ];
    for (mut click, cause) in cases {
        click["data_model"] = json!({ "order": click["action"]["context"] });
        let reply = dialog.command(click).send().await;
        assert_mentions(reply.refused(422, "invalid_action"), &[cause]);
    }

    assert_eq!(dialog.snapshot().await, before);
    assert_eq!(app.database.count("runs").await, 1);
}

#[tokio::test]
async fn a_click_on_an_older_or_deleted_surface_is_stale_but_its_repeat_is_not() {
    let (app, dialog, revision) = order_form().await;
    let click = || dialog.command(buy(&revision, json!({ "price": 40, "name": "Ada" })));
    let change = |kind, body| a2ui::block(&[a2ui::message(kind, "order", body)]);

    app.agent.reply_in(&dialog, &a2ui::note("other", "Leaves the form alone")).await;
    let run = dialog.user.accepted(click().header("idempotency-key", "k").send().await);
    let dearer = change("updateDataModel", json!({ "path": "/price", "value": 50 }));
    app.agent.asked().await.answer(&dearer);
    run.completed().await;

    assert_mentions(click().send().await.refused(409, "stale_action"), &["revision"]);
    let repeat = click().header("idempotency-key", "k").send().await;
    assert_eq!(dialog.user.accepted(repeat).id, run.id);

    app.agent.reply_in(&dialog, &change("deleteSurface", json!({}))).await;
    assert_mentions(click().send().await.refused(409, "stale_action"), &["not live"]);
}

#[tokio::test]
async fn a_renderers_error_reaches_the_next_turn_only() {
    let (app, dialog, _) = order_form().await;
    let error = json!({ "code": "RENDER_FAILED", "surfaceId": "order", "message": "No such font" });
    let report = json!({ "version": "v0.9.1", "error": error });

    dialog.request("POST", "/errors").json(&report).send().await.expect(204);

    for is_told in [true, false] {
        let run = dialog.say("And now?").await;
        let agent = app.agent.asked().await;
        assert_eq!(agent.prompt.request.contains("No such font"), is_told);
        agent.answer("Sorry");
        run.completed().await;
    }
}
