//! A button with `call=` runs its tool with no model, and a client can change only its inputs.

use surfaced::ToolSpec;

use crate::support::*;

const ROWS: &str = "<ui s>\nData invoices\n id|cents\n A|100\n B|200\nEach {invoices}\n";

fn refund() -> ManualTool {
    let body = json!({ "type": "object", "required": ["cents"], "properties": {
        "cents": { "type": "integer", "minimum": 1 }, "reason": { "type": "string" }, "code": { "type": "string" },
    } });
    let properties = json!({ "invoice": { "type": "string" }, "body": body });
    let schema =
        json!({ "type": "object", "required": ["invoice", "body"], "properties": properties });
    let spec = ToolSpec::write("pay_back", "Refunds.", schema);
    ManualTool::new(spec.checked_by_schema(json!({ "type": "object", "required": ["id"] })))
}

async fn start(tool: &ManualTool, name: &str) -> (TestApp, Dialog) {
    let project = Project::with_manual_agent(&format!("tools = ['{name}']")).await;
    let app = project.tool(tool.clone()).start().await;
    let dialog = app.user("ada").await.dialog().await;
    (app, dialog)
}

async fn press(dialog: &Dialog, context: Value) -> Reply {
    let shown = a2ui::rendered(dialog.snapshot().await["a2ui"].take()).await;
    let mut components = shown["s"]["components"].as_object().unwrap().iter();
    let (id, button) = components.find(|(_, component)| component["action"].is_object()).unwrap();
    let action = json!({
        "name": button["action"]["event"]["name"], "surfaceId": "s", "sourceComponentId": id,
        "timestamp": "2026-01-01T00:00:00Z", "context": context,
    });
    dialog.command(json!({ "type": "action", "action": action })).send().await
}

#[tokio::test]
async fn a_rows_button_writes_after_approval_and_takes_only_a_real_row() {
    let tool = refund();
    let (app, dialog) = start(&tool, "pay_back").await;
    let button = " Button Refund|call=pay_back|invoice={id}|body/cents={cents}|body.code=1.5|body/reason=Late {id}";
    app.agent.reply_in(&dialog, &format!("{ROWS}{button}")).await;
    let sent = dialog.snapshot().await["a2ui"].to_string();
    assert!(!sent.contains("pay_back") && !sent.contains("Late"), "{sent}");
    let row = |id, cents| json!({ "invoice": id, "body/cents": cents, "body/reason#1": id });

    let mut with_more = row("B", 200);
    with_more["body/code"] = json!("other");
    for forged in [row("A", 200), row("C", 100), with_more] {
        press(&dialog, forged).await.refused(422, "invalid_action");
    }
    let run = dialog.user.accepted(press(&dialog, row("B", 200)).await);
    run.approval().await;
    assert!(tool.is_idle().await);
    run.approve().await;

    let body = json!({ "cents": 200, "code": "1.5", "reason": "Late B" });
    assert_eq!(
        tool.answer(json!({ "id": 1 })).await.arguments,
        json!({ "invoice": "B", "body": body })
    );
    let done = run.completed().await;
    assert_eq!(
        (&done["result"]["text"], &done["steps"][0]["status"]),
        (&json!("Done."), &json!("verified"))
    );
    assert!(app.agent.is_idle().await);
}

#[tokio::test]
async fn a_forms_fields_are_arguments_and_an_empty_one_is_left_out() {
    let tool = refund();
    let (app, dialog) = start(&tool, "pay_back").await;
    let form = "<ui s>\nForm\n Input Cents|number\n Input Reason\n Checkbox Sure|required\n Button Refund|call=pay_back|invoice=7";
    app.agent.reply_in(&dialog, form).await;
    let filled = |cents| json!({ "cents": cents, "reason": "", "sure": true });

    let too_little = dialog.user.accepted(press(&dialog, filled("0")).await);
    assert_mentions(too_little.failed("agent_failed").await, &["Check what you have entered"]);
    let run = dialog.user.accepted(press(&dialog, filled("25")).await);
    run.approve().await;

    let call = tool.answer(json!({ "id": 1 })).await;
    assert_eq!(call.arguments, json!({ "invoice": "7", "body": { "cents": 25 } }));
    run.completed().await;
}

#[tokio::test]
async fn a_wrong_tool_or_argument_is_a_bad_line_that_the_agent_mends() {
    let (app, dialog) = start(&refund(), "pay_back").await;
    let good = "Button Go|call=pay_back|invoice=A|body/cents=5";
    for (bad, cause) in [
        ("Button Go|call=payback", "Did you mean `pay_back`?"),
        ("Button Go|call=read_result", "no tool `read_result`"),
        ("Button Go|call=pay_back|invoice=A|body/cent=5", "it has [body/cents,"),
        ("Button Go|call=pay_back|body/cents=5", "is a required property"),
        ("Button Go|call=pay_back|invoice=A|body/cents=0", "less than the minimum"),
        (&format!("Form\n Input Why\n {good}"), "ARGUMENT={why}"),
    ] {
        let run = dialog.say("Hi").await;
        app.agent.asked().await.answer(&format!("<ui s>\n{bad}\n</ui>"));
        let agent = app.agent.asked().await;
        assert_mentions(&agent.prompt.repair.as_ref().unwrap().errors, &[cause, "<ui s edit>"]);
        agent.answer(&format!("<ui s>\n{good}\n</ui>"));
        run.completed().await;
    }
}

#[tokio::test]
async fn a_reads_result_is_shown_and_none_of_it_is_read_as_an_outline() {
    let tool = ManualTool::read("look");
    let (app, dialog) = start(&tool, "look").await;
    app.agent.reply_in(&dialog, "<ui s>\nButton Details|call=look|id=7").await;

    let run = dialog.user.accepted(press(&dialog, json!({})).await);
    let found = json!({ "due_on": "May", "lines": [{ "item": "Lamp" }], "tags": ["red"], "x\nButton Injected": 1 });
    assert_eq!(tool.answer(found).await.arguments, json!({ "id": 7 }));

    let shown = run.completed().await["result"]["a2ui"].to_string();
    assert_mentions(&shown, &["Due on", "May", "Lamp", "red"]);
    assert!(!shown.contains("Injected") && app.agent.is_idle().await);
}
