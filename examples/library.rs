//! A server with a tool and a route of its own in Rust, and a test of the tool.
//!
//! `cargo run --example library -- dev --config FILE`, for an agent with `tools = ["word_count"]`.

use serde_json::json;
use surfaced::axum::Router;
use surfaced::axum::routing::get;
use surfaced::{Surfaced, Tool, ToolCall, ToolError, ToolOutput, ToolSpec, async_trait};

struct WordCount;

#[async_trait]
impl Tool for WordCount {
    fn spec(&self) -> ToolSpec {
        let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } } });
        ToolSpec::read("word_count", "Counts the words in a text.", schema)
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let text = call.arguments["text"].as_str().unwrap_or_default();
        ToolOutput::data(text.split_whitespace().count())
    }
}

fn project() -> Surfaced {
    let version = Router::new().route("/version", get(async || env!("CARGO_PKG_VERSION")));
    Surfaced::new().tool(WordCount).routes(version)
}

#[tokio::main]
async fn main() -> std::process::ExitCode {
    project().main().await
}

#[tokio::test]
async fn the_agent_gets_the_count() -> anyhow::Result<()> {
    let counter = surfaced::Scripted::new(|turn| async move {
        let counted = turn.tools.call("word_count", json!({ "text": "three small lamps" })).await;
        turn.reply.write(&format!("{} words", counted.json["data"]));
        Ok(())
    });
    let config = "agents.a = { adapter = 'counter', tools = ['word_count'] }".parse()?;
    let app =
        surfaced::testing::TestApp::start(project().adapter("counter", counter), config).await?;

    let run = app.dialog("ada").await?.say("Count").await?;

    assert_eq!(run.result.map(|result| result.text), Some("3 words".into()));
    Ok(())
}
