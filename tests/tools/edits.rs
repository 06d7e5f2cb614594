//! An approval shows its arguments for people, and the user may change the editable ones.

use surfaced::ToolSpec;

use crate::support::*;

const REFUND: &str = "
    [tools.refund]
    title = 'Refund {body/cents:EUR/100} on {invoice}'
    editable = ['body/cents', 'body/reason']";

fn refund() -> ManualTool {
    let body = json!({ "type": "object", "required": ["cents"], "properties": {
        "cents": { "type": "integer", "minimum": 1, "title": "Amount" },
        "reason": { "enum": ["twice", "faulty"] },
        "due": { "type": "string", "format": "date-time" },
    }});
    let schema = json!({ "type": "object", "properties": { "invoice": {}, "body": body } });
    let spec = ToolSpec::write("refund", "Pays money back.", schema);
    ManualTool::new(spec.checked_by_schema(json!({ "type": "object" })))
}

fn proposed() -> Value {
    let body = json!({ "cents": 80000, "due": "2027-03-09T14:30:00Z", "Amount": 1 });
    json!({ "invoice": "INV-7", "body": body })
}

fn approve_with(arguments: Value) -> Value {
    json!({ "decision": "approve", "arguments": arguments })
}

async fn ask(refund: &ManualTool) -> (TestApp, Run, Value) {
    let project = Project::with_manual_agent(&format!("tools = ['refund']\n{REFUND}")).await;
    let app = project.tool(refund.clone()).start().await;
    let run = app.user("ada").await.generate("Refund").await;
    app.agent.asked().await.begin_call("refund", proposed());
    let approval = run.approval().await;
    (app, run, approval)
}

#[tokio::test]
async fn an_approval_shows_every_argument_by_its_title_and_format() {
    let (_app, run, approval) = ask(&refund()).await;

    let amount = json!({ "kind": "number", "currency": "EUR", "scale": 2 });
    let reason = json!({ "kind": "choice", "values": ["twice", "faulty"] });
    assert_eq!(
        approval["fields"],
        json!([
            { "pointer": "/invoice", "label": "Invoice" },
            { "pointer": "/body/cents", "label": "Amount", "text": "€800.00", "editor": amount },
            { "pointer": "/body/reason", "label": "Reason", "editor": reason },
            { "pointer": "/body/due", "label": "Due", "text": "9 Mar 2027, 14:30 UTC" },
            { "pointer": "/body/Amount", "label": "“Amount”" },
        ])
    );
    let read = run.read().await;
    assert_eq!(read["approval"]["fields"], approval["fields"]);
    let started = run.watch().await.until("step.started").await;
    assert!(!json!([read, started]).to_string().contains("input_schema"));
}

#[tokio::test]
async fn the_tool_the_title_the_step_and_the_agent_get_what_the_user_approved() {
    let refund = refund();
    let (app, run, approval) = ask(&refund).await;
    let edit = approve_with(json!({ "body": { "cents": 5000, "reason": "twice" } }));
    let mut edited = proposed();
    edited["body"]["cents"] = json!(5000);
    edited["body"]["reason"] = json!("twice");

    run.decide(&approval, edit.clone()).await.expect(200);

    run.decide(&approval, edit).await.expect(200);
    for other in [json!({ "decision": "approve" }), approve_with(json!({ "body": { "cents": 1 } }))]
    {
        run.decide(&approval, other).await.refused(409, "approval_closed");
    }
    assert_eq!(refund.answer(json!({})).await.arguments, edited);
    let agent = app.agent.asked().await;
    assert_eq!(agent.prompt.steps[0].1.json["user_changed_arguments_to"], edited);
    // As a direct action does, and a model that starts over may.
    assert_mentions(agent.call("refund", proposed()).await.json, &["not sent again"]);
    agent.answer("Refunded €50.");
    let (steps, events) = (run.completed().await["steps"].take(), run.events().await);
    for record in [&steps[0], &events.all("approval.resolved")[0]["approval"]] {
        assert_eq!(record["title"], "Refund €50.00 on INV-7");
        assert_eq!(record["arguments"], edited);
    }
    assert_eq!(steps[0]["proposed_arguments"], proposed());
    assert!(refund.is_idle().await);
}

#[tokio::test]
async fn a_change_that_is_not_allowed_is_refused_and_leaves_the_approval_open() {
    let refund = refund();
    let (_app, run, approval) = ask(&refund).await;

    for (body, cause) in [
        (approve_with(json!({ "invoice": "INV-8" })), "`invoice` is not editable"),
        (approve_with(json!({ "body": { "due": null } })), "`body/due` is not editable"),
        (approve_with(json!({ "body": null })), "`body` is not editable"),
        (approve_with(json!({ "body/cents": 1 })), "is not editable"),
        (approve_with(json!({ "body": { "cents": 0 } })), "/body/cents: 0 is less"),
        (approve_with(json!({ "body": { "cents": null } })), "required"),
        (json!({ "decision": "deny", "arguments": { "body": { "cents": 1 } } }), "denial"),
    ] {
        assert_mentions(
            run.decide(&approval, body).await.refused(422, "invalid_request"),
            &[cause],
        );
    }

    run.approve().await;
    assert_eq!(refund.answer(json!({})).await.arguments, proposed());
}

#[tokio::test]
async fn an_editable_that_could_never_be_edited_stops_the_worker() {
    for (table, cause) in [
        ("[tools.refund]\neditable = ['body/cent']", "no `cent`"),
        ("[tools.look]\neditable = ['q']", "only a write"),
    ] {
        let project = Project::with_manual_agent(table).await;
        let refusal = project.tool(refund()).tool(ManualTool::read("look")).try_worker().await;
        assert_mentions(refusal.err().unwrap(), &["editable", cause]);
    }
}
