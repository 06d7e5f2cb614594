//! A run that is out of budget fails, and says what was done.

use surfaced::ToolOutput;

use crate::support::*;

async fn app_with(limits: &str) -> TestApp {
    let project =
        Project::with_manual_agent(&format!("tools = ['look']\n[limits]\n{limits}")).await;
    project.tool(FnTool::read("look", |call| ToolOutput::data(call.arguments))).start().await
}

#[tokio::test]
async fn the_thirteenth_step_ends_the_run() {
    let app = app_with("").await;
    let run = app.user("ada").await.generate("Look everywhere").await;
    let mut agent = app.agent.asked().await;

    for n in 1..=12 {
        agent.call("look", json!({ "n": n })).await;
    }
    agent.begin_call("look", json!({ "n": 13 }));

    agent.stopped().await;
    let failed = run.failed("step_limit").await;
    assert_eq!(failed["steps"].as_array().unwrap().len(), 12);
    assert_mentions(&failed["error"]["message"], &["12", "look (unverified)"]);
}

#[tokio::test]
async fn the_same_call_three_times_ends_the_run() {
    let app = app_with("").await;
    let run = app.user("ada").await.generate("Look").await;
    let agent = app.agent.asked().await;

    agent.call("look", json!({ "a": 1, "b": 2, "intent": "First" })).await;
    agent.call("look", json!({ "b": 2, "a": 1, "intent": "Once more" })).await;
    agent.begin_call("look", json!({ "a": 1, "b": 2 }));

    assert_eq!(run.failed("repeated_step").await["error"]["retryable"], false);
}

#[tokio::test]
async fn the_same_call_is_no_loop_while_its_result_changes() {
    let status = ManualTool::read("status");
    let app =
        Project::with_manual_agent("tools = ['status']").await.tool(status.clone()).start().await;
    let run = app.user("ada").await.generate("Wait for the job").await;
    let agent = app.agent.asked().await;

    for state in ["queued", "half done", "finished", "finished"] {
        let told = agent.begin_call("status", json!({ "job": 4 }));
        status.answer(json!(state)).await;
        assert_eq!(told.await.unwrap().json["data"], state);
    }
    agent.begin_call("status", json!({ "job": 4 }));

    run.failed("repeated_step").await;
}

#[tokio::test]
async fn a_run_out_of_time_says_what_was_done() {
    let app = app_with("run_seconds = 5").await;
    let run = app.user("ada").await.generate("Look").await;

    app.agent.asked().await.call("look", json!({})).await;

    assert_mentions(&run.failed("timed_out").await["error"]["message"], &["look (unverified)"]);
}

#[tokio::test]
async fn a_run_resumed_on_another_worker_repeats_no_finished_step() {
    let look = ManualTool::read("look");
    let project = Project::with_manual_agent("tools = ['look']\n[worker]\ndrain_seconds = 1").await;
    let app = project.tool(look.clone()).start().await;
    let run = app.user("ada").await.generate("Look twice").await;
    let agent = app.agent.asked().await;
    tokio::join!(agent.call("look", json!({ "n": 1 })), look.answer(json!("one")));
    agent.begin_call("look", json!({ "n": 2 }));
    let _unanswered = look.called().await;

    let app = app.restart().await;
    let agent = app.agent.asked().await;

    let told: Vec<_> =
        agent.prompt.steps.iter().map(|(_, told)| told.json["outcome"].clone()).collect();
    assert_eq!(told, ["data", "cancelled"]);
    assert_eq!(agent.call("look", json!({ "n": 1 })).await.json["data"], "one");
    let (again, _) = tokio::join!(agent.call("look", json!({ "n": 2 })), look.answer(json!("two")));
    assert_eq!(again.json["data"], "two");
    agent.answer("Done");
    assert_eq!(run.at(&app.api.url).completed().await["steps"].as_array().unwrap().len(), 3);
}
