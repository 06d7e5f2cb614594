//! Links in prose are held to the URL rule, and the agent is told how its user reads.

use surfaced::ToolOutput;

use crate::support::*;

#[tokio::test]
async fn only_the_links_that_pass_are_listed_in_the_event_the_run_and_the_history() {
    let search = FnTool::read("search", |_| ToolOutput::data(["https://tool.example/a_(b)"]));
    let app = Project::with_manual_agent("tools = ['search']").await.tool(search).start().await;
    let dialog = app.user("ada").await.dialog().await;

    let run = dialog.say("Is https://user.example/me right?").await;
    let agent = app.agent.asked().await;
    agent.call("search", json!({})).await;
    agent.answer(
        "See [this](https://tool.example/a_%28b%29), [help](/help) and https://user.example/me. \
         Not [that](https://evil.example/?q=secret) or https://user.example/me?q=secret.",
    );

    let passed = json!(["https://tool.example/a_%28b%29", "/help", "https://user.example/me"]);
    assert_eq!(run.completed().await["result"]["links"], passed);
    assert_eq!(run.events().await.all("run.completed")[0]["links"], passed);
    assert_eq!(dialog.get("/messages").await["items"][0]["links"], passed);
}

#[tokio::test]
async fn the_agent_is_told_the_users_locale_and_local_time() {
    let app = Project::with_manual_agent("").await.start().await;
    let dialog = app.user("ada").await.dialog().await;
    let context = json!({ "locale": "de-CH", "time_zone": "Asia/Kolkata" });

    let command = json!({ "type": "message", "text": "Hi", "context": context });
    dialog.command(command).send().await.expect(202);

    let request = &app.agent.asked().await.prompt.request;
    assert_mentions(request, &["in Asia/Kolkata, it is", "(UTC+05:30)", "locale is de-CH."]);
}
