//! Writes do not go back, and neither the user nor the agent is left unaware of that.

use surfaced::{ToolError, ToolOutput};

use super::{assert_omits, edit, fork, message, regenerate, said, send, turn, with};
use crate::support::*;

const AGENTS: &str = "tools = ['pay']\ndelegates = ['clerk']\n\
    [agents.clerk]\nadapter = 'manual'\ndelegate_only = true\ntools = ['pay']\n\
    [writes]\nwithout_approval = ['pay']";

async fn start() -> (TestApp, ManualTool, Dialog) {
    let pay = ManualTool::write("pay");
    let app = Project::with_manual_agent(AGENTS).await.tool(pay.clone()).start().await;
    let dialog = app.user("ada").await.dialog().await;
    (app, pay, dialog)
}

/// The arguments and statuses of the writes that the command is refused for.
async fn refused_for(dialog: &Dialog, command: Value) -> Value {
    let reply = dialog.command(command).send().await;
    reply.refused(409, "writes_made");
    let writes = reply.json["writes"].as_array().unwrap().iter();
    writes.map(|step| json!([step["arguments"]["to"], step["status"]])).collect()
}

/// Sends the command, and returns what its agent is told beside the history.
async fn told(app: &TestApp, dialog: &Dialog, command: Value) -> String {
    let run = send(dialog, command).await;
    let agent = app.agent.asked().await;
    let request = agent.prompt.request.clone();
    agent.answer("Noted");
    run.completed().await;
    request
}

#[tokio::test]
async fn writes_must_be_confirmed_and_the_agent_is_told_of_them_from_then_on() {
    let (app, pay, dialog) = start().await;
    let first = turn(&app, &dialog, message("Hello"), "Hi").await;
    let second = dialog.say("Pay them").await;
    let agent = app.agent.asked().await;
    tokio::join!(
        agent.call("pay", json!({ "to": "Nordwerk" })),
        pay.answer(json!({ "id": "P-1" }))
    );
    let refuse =
        async { pay.called().await.1.send(Err(ToolError::Refused("No.".into()))).unwrap() };
    tokio::join!(agent.call("pay", json!({ "to": "Nobody" })), refuse);
    agent.begin_call("delegate", json!({ "agent": "clerk", "task": "Pay the other" }));
    let clerk = app.agent.asked().await;
    tokio::join!(
        clerk.call("pay", json!({ "to": "Südlicht" })),
        pay.answer(json!({ "id": "P-2" }))
    );
    clerk.answer("Paid");
    app.agent.asked().await.answer("Both are paid");
    second.completed().await;

    let made = json!([["Nordwerk", "verified"], ["Südlicht", "verified"]]);
    assert_eq!(refused_for(&dialog, regenerate(&second)).await, made);
    assert_eq!(refused_for(&dialog, edit(&first, "Hey")).await, made);
    assert_eq!(said(&dialog).await.len(), 4);
    let (whole, early) = (fork(&dialog, None).await, fork(&dialog, Some(&second)).await);
    let copy = Run { id: id_of(&whole.get("/runs").await["items"][0]), ..second.clone() };
    assert_eq!(refused_for(&whole, regenerate(&copy)).await, made);

    let confirmed = with(regenerate(&second), "confirm_writes", true);
    for (dialog, command) in [
        (&dialog, confirmed),
        (&dialog, message("And now?")),
        (&dialog, edit(&first, "Hey")),
        (&early, message("Pay them")),
    ] {
        let request = told(&app, dialog, command).await;
        assert_mentions(&request, &["not undone", "Nordwerk", "P-1", "Südlicht"]);
        assert_omits(request, &["Nobody"]);
    }
    let fresh = with(message("Something else"), "fresh_context", true);
    assert_omits(told(&app, &dialog, fresh).await, &["Nordwerk"]);
}

#[tokio::test]
async fn a_write_whose_outcome_is_unknown_counts() {
    let (app, pay, dialog) = start().await;
    let run = dialog.say("Pay them").await;
    let agent = app.agent.asked().await;
    agent.begin_call("pay", json!({ "to": "Nordwerk" }));
    pay.called().await.1.send(Err(ToolError::NoAnswer("The line broke.".into()))).unwrap();
    run.failed("outcome_unknown").await;

    assert_eq!(
        refused_for(&dialog, regenerate(&run)).await,
        json!([["Nordwerk", "outcome_unknown"]])
    );

    let request = told(&app, &dialog, with(regenerate(&run), "confirm_writes", true)).await;
    assert_mentions(request, &["Nordwerk", "outcome_unknown"]);
}

#[tokio::test]
async fn an_interrupting_edit_stops_no_write_under_way_until_that_is_confirmed() {
    let (app, pay, dialog) = start().await;
    let run = dialog.say("Pay them").await;
    let agent = app.agent.asked().await;
    agent.begin_call("pay", json!({ "to": "Nordwerk" }));
    let (_, answer) = pay.called().await;
    let command = with(edit(&run, "Do not pay"), "when_busy", "interrupt");

    assert_eq!(
        refused_for(&dialog, command.clone()).await,
        json!([["Nordwerk", "outcome_unknown"]])
    );

    assert_eq!(run.read().await["status"], "running");
    let request = told(&app, &dialog, with(command, "confirm_writes", true)).await;
    assert_mentions(request, &["Nordwerk", "outcome_unknown"]);
    answer.send(ToolOutput::data(json!({ "id": "P-1" }))).unwrap();
    let is_corrected = async || run.read().await["steps"][0]["status"] != "outcome_unknown";
    eventually("the late answer", is_corrected).await;
    let request = told(&app, &dialog, message("Did it go out?")).await;
    assert_mentions(&request, &["Nordwerk", "P-1"]);
    assert_omits(request, &["outcome_unknown"]);
}

#[tokio::test]
async fn a_list_confirms_no_write_that_was_made_after_the_user_saw_it() {
    let (app, pay, dialog) = start().await;
    let run = dialog.say("Pay them").await;
    let agent = app.agent.asked().await;
    let pay_to = async |to: &str| {
        tokio::join!(agent.call("pay", json!({ "to": to })), pay.answer(json!({ "id": "P" })));
    };
    let command = with(edit(&run, "Do not pay"), "when_busy", "interrupt");
    let confirm_what_is_listed = async || {
        let listed = dialog.command(command.clone()).send().await.json["writes"].take();
        with(command.clone(), "confirmed_writes", crate::adapters::stage::each(&listed, "id"))
    };
    pay_to("Nordwerk").await;
    let outdated = confirm_what_is_listed().await;
    pay_to("Südlicht").await;

    let both = json!([["Nordwerk", "verified"], ["Südlicht", "verified"]]);
    assert_eq!(refused_for(&dialog, outdated.clone()).await, both);
    assert_eq!(refused_for(&dialog, with(outdated, "confirm_writes", true)).await, both);

    let request = told(&app, &dialog, confirm_what_is_listed().await).await;
    assert_mentions(request, &["Nordwerk", "Südlicht"]);
}
