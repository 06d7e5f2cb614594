//! What a read can come to, as the agent and the client each see it.

use std::time::Duration;

use surfaced::{Owner, ToolError, ToolOutput, ToolSpec};

use crate::support::*;

#[tokio::test]
async fn data_nothing_a_source_error_and_a_cancel_are_told_apart() {
    let look = ManualTool::read("look");
    let app = Project::with_manual_agent("tools = ['look']").await.tool(look.clone()).start().await;
    let run = app.user("acme/ada").await.generate("Look").await;
    let agent = app.agent.asked().await;

    let cases = [
        (ToolOutput::data([1]), json!({ "outcome": "data", "step": 1, "data": [1] })),
        (Ok(ToolOutput::Empty), json!({ "outcome": "empty" })),
        (
            Err(ToolError::Source("Down".into())),
            json!({ "outcome": "source_error", "detail": "Down" }),
        ),
        (
            Err(ToolError::Cancelled),
            json!({ "outcome": "cancelled", "detail": "The call was cancelled." }),
        ),
    ];
    for (case, (result, told)) in cases.into_iter().enumerate() {
        let observed =
            agent.begin_call("look", json!({ "case": case, "user": "bob", "intent": "To see" }));
        let (call, answer) = look.called().await;
        assert_eq!(call.owner, Owner::new("acme", "ada"));
        assert_eq!(call.arguments, json!({ "case": case, "user": "bob" }));
        answer.send(result).unwrap();
        assert_eq!(observed.await.unwrap().json, told);
    }
    agent.answer("Done");

    let events = run.events().await;
    let steps: Vec<_> = events.all("step.finished").iter().map(|event| &event["step"]).collect();
    let field = |name| steps.iter().map(|step| step[name].clone()).collect::<Vec<_>>();
    assert_eq!(field("outcome"), ["data", "empty", "source_error", "cancelled"]);
    assert_eq!(field("status"), ["unverified", "unverified", "failed", "cancelled"]);
    assert_eq!(field("intent"), ["To see"; 4]);
    assert_eq!(run.read().await["steps"], json!(steps));
}

#[tokio::test]
async fn a_cancel_signals_a_hung_handler_and_closes_its_step() {
    let look = ManualTool::read("look");
    let app = Project::with_manual_agent("tools = ['look']").await.tool(look.clone()).start().await;
    let run = app.user("ada").await.generate("Look").await;
    app.agent.asked().await.begin_call("look", json!({}));
    let (call, mut hung) = look.called().await;

    let cancelled = run.cancel().await;

    in_time("the signal", call.cancel.cancelled()).await;
    in_time("the handler to be dropped", hung.closed()).await;
    assert_eq!(cancelled["steps"][0]["status"], "cancelled");
    assert_eq!(run.events().await.kinds()[2..], ["step.started", "step.finished", "run.cancelled"]);
}

#[tokio::test]
async fn a_bad_call_a_timeout_and_a_panic_are_observations() {
    let schema = json!({ "type": "object", "properties": { "n": { "type": "integer" } } });
    let slow = ManualTool::new(
        ToolSpec::read("slow", "Hangs.", schema).with_timeout(Duration::from_millis(50)),
    );
    let project = Project::with_manual_agent("tools = ['slow', 'crash']").await.tool(slow);
    let project = project.tool(FnTool::read("crash", |_| panic!("as the test asks")));
    let app = project.tool(ManualTool::read("not_given")).start().await;
    let run = app.user("ada").await.generate("Try").await;
    let agent = app.agent.asked().await;

    let cases = [
        ("not_given", json!({}), "refused", "no tool `not_given`"),
        ("slow", json!({ "n": "one" }), "refused", "/n"),
        ("slow", json!({ "n": 1 }), "source_error", "no answer within"),
        ("crash", json!({}), "source_error", "crashed"),
    ];
    for (tool, arguments, outcome, detail) in cases {
        let told = agent.call(tool, arguments).await.json;
        assert_eq!(told["outcome"], outcome);
        assert_mentions(&told["detail"], &[detail]);
    }
    agent.answer("Nothing worked.");

    assert_eq!(run.completed().await["steps"].as_array().unwrap().len(), 4);
}

#[tokio::test]
async fn a_long_result_is_cut_and_marked_partial() {
    let project =
        Project::with_manual_agent("tools = ['long']\n[limits]\ntool_result_bytes = 100").await;
    let app =
        project.tool(FnTool::read("long", |_| ToolOutput::data("я".repeat(500)))).start().await;
    app.user("ada").await.generate("Read").await;

    let told = app.agent.asked().await.call("long", json!({})).await.json;

    assert_eq!((&told["partial"], &told["data"]), (&json!(true), &Value::Null));
    assert_eq!(told["partial_data"], "я".repeat(50) + "…");
    assert_mentions(&told["detail"], &["500 characters", "the first 50"]);
}

#[tokio::test]
async fn reads_run_together_and_a_write_runs_alone() {
    let (look, order) = (ManualTool::read("look"), ManualTool::write("order"));
    let config = "tools = ['look', 'order']\n[writes]\nwithout_approval = ['order']";
    let app = Project::with_manual_agent(config)
        .await
        .tool(look.clone())
        .tool(order.clone())
        .start()
        .await;
    let run = app.user("ada").await.generate("Go").await;
    let agent = app.agent.asked().await;

    agent.begin_call("look", json!({ "n": 1 }));
    agent.begin_call("look", json!({ "n": 2 }));
    let both = [look.called().await, look.called().await];
    let written = agent.begin_call("order", json!({}));
    assert_eq!(run.read().await["steps"].as_array().unwrap().len(), 2);
    for (_, answer) in both {
        answer.send(Ok(ToolOutput::Empty)).unwrap();
    }
    order.answer(json!({ "id": 1 })).await;
    written.await.unwrap();
    agent.answer("Done");

    let (started, finished) = ("step.started", "step.finished");
    assert_eq!(
        run.events().await.kinds()[2..8],
        [started, started, finished, finished, started, finished]
    );
}

#[tokio::test]
async fn arguments_that_come_as_strings_reach_the_tool_as_its_schema_has_them() {
    let colours = json!({ "type": "array", "items": { "type": "string" } });
    let schema = json!({ "type": "object", "properties": { "most": { "type": "integer" }, "colours": colours } });
    let spec = surfaced::ToolSpec::read("find", "Finds.", schema);
    let find = FnTool(spec, |call: surfaced::ToolCall| ToolOutput::data(call.arguments));
    let app = Project::with_manual_agent("tools = ['find']").await.tool(find).start().await;
    app.user("ada").await.generate("Find").await;
    let (agent, meant) = (app.agent.asked().await, json!({ "most": 5, "colours": ["red"] }));

    for sent in [json!({ "most": "5", "colours": "[\"red\"]" }), json!(meant.to_string())] {
        assert_eq!(agent.call("find", sent).await.data(), Some(&meant));
    }
    assert_eq!(agent.call("find", json!({ "most": "five" })).await.json["outcome"], "refused");
}
