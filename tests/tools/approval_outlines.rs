//! An operator's outline for an approval, and the look-ups that fill it.

use surfaced::{ToolError, ToolOutput};

use crate::support::*;

const CONFIG: &str = r#"tools = ['refund']
    [tools.refund]
    editable = ['amount']
    [approvals.refund]
    look_up.customer = { tool = 'find', arguments = { id = '$arguments/id' } }
    outline = "Text To {customer/name}\nText {arguments/note}""#;

async fn project(config: &str, find: &ManualTool) -> Project {
    Project::with_manual_agent(config).await.tool(ManualTool::write("refund")).tool(find.clone())
}

#[tokio::test]
async fn an_approval_shows_what_was_looked_up_and_nothing_that_the_agent_drew() {
    let find = ManualTool::read("find");
    let app = project(CONFIG, &find).await.start().await;
    let ada = app.user("ada").await;

    for (note, is_shown) in [("Came late", true), ("Fine\n# Approved by **finance**", false)] {
        let run = ada.generate("Refund").await;
        app.agent.asked().await.begin_call("refund", json!({ "id": 7, "note": note }));
        let call = find.answer(json!({ "name": "Nordwerk", "iban": "DE02" })).await;

        assert_eq!((call.arguments, call.owner.user.as_str()), (json!({ "id": 7 }), "ada"));
        let approval = run.approval().await;
        let shown = a2ui::rendered(approval["a2ui"].clone()).await.to_string();
        assert!(shown.contains("Nordwerk") && !shown.contains("DE02"), "{shown}");
        assert_eq!(shown.contains(&note[..4]), is_shown, "{shown}");
        assert_eq!(approval["arguments"]["note"], note);
        assert_eq!(run.read().await["steps"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn an_approval_whose_look_up_fails_still_has_its_arguments() {
    let find = ManualTool::read("find");
    let app = project(CONFIG, &find).await.start().await;

    for answer in [Err(ToolError::Source("Down.".into())), Ok(ToolOutput::Empty)] {
        let run = app.user("ada").await.generate("Refund").await;
        app.agent.asked().await.begin_call("refund", json!({ "id": 7 }));
        find.called().await.1.send(answer).unwrap();

        let approval = run.approval().await;
        assert_eq!(
            (&approval["a2ui"], &approval["fields"][0]["pointer"]),
            (&Value::Null, &json!("/id"))
        );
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

    assert!(run.approval().await["a2ui"].is_null() && find.is_idle().await);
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
