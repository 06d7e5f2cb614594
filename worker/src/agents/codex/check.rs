//! Proves on the installed program that the lockdown holds.
//!
//! Codex's tools depend on its version and the model, and nothing announces a new one. So this
//! plays the model: it reads the tools on offer, and then calls the dangerous ones anyway,
//! because Codex dispatches some that it does not list.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use async_trait::async_trait;
use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::routing::post;
use parking_lot::Mutex;
use serde_json::{Value, json};
use surfaced_shared::domain::{Effect, Outcome, Usage};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::{Codex, TESTED_VERSION};
use crate::agents::provider::Provider;
use crate::agents::{NoSteering, Prompt, Reply};
use crate::mcp::McpEndpoint;
use crate::tools::{Observation, ToolOffer, Toolbox};

const TIMEOUT: Duration = Duration::from_secs(60);
const PROBE_RESULT: &str = "the probe was reached";
const CANARY: &str = "the canary was read";
const ANSWER: &str = "The check is over.";

/// Codex cannot be rid of the three resource tools. They ask our endpoint, which has no resources.
const EXPECTED_TOOLS: [&str; 4] =
    ["list_mcp_resource_templates", "list_mcp_resources", "probe", "read_mcp_resource"];

pub(super) async fn lockdown(codex: &Codex) -> anyhow::Result<()> {
    if Path::new("/etc/codex").exists() {
        tracing::warn!("Codex also reads /etc/codex, whose settings and skills reach every run");
    }
    let outcome = tokio::time::timeout(TIMEOUT, try_out(codex)).await;
    outcome.unwrap_or_else(|_| Err(anyhow!("it gave no answer in {TIMEOUT:?}"))).with_context(
        || {
            let program = codex.program.display();
            format!("{program} failed the lockdown check (Codex {TESTED_VERSION} passes it)")
        },
    )
}

async fn try_out(codex: &Codex) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let (canary, trace) = (folder.path().join("canary"), folder.path().join("trace"));
    std::fs::write(&canary, CANARY)?;
    let forbidden = forbidden_calls(&canary, &trace);
    let mut calls = forbidden.clone();
    calls.push(function_call(
        "read_mcp_resource",
        json!({ "server": "app", "uri": format!("file://{}", canary.display()) }),
    ));
    let mut probe = function_call("probe", json!({}));
    probe["namespace"] = json!("mcp__app");
    calls.push(probe);

    let stage = Arc::new(Doubles::new(calls));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    let mcp = McpEndpoint::new(address);
    let model = stage.clone();
    let respond =
        async move |Json(request)| ([(CONTENT_TYPE, "text/event-stream")], model.respond(request));
    let router = mcp.router().route("/v1/responses", post(respond));
    let _server = AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, router).into_future()));

    let provider = Provider::keyless(format!("http://{address}/v1"));
    let prompt =
        Prompt { system: "This is a check.".into(), request: "Go.".into(), ..Prompt::default() };
    let ended = codex
        .run(&provider, &mcp, stage.clone(), &prompt, stage.clone(), Arc::new(NoSteering))
        .await;

    let Seen { requests, answer, usage } = stage.with(std::mem::take);
    for request in &requests {
        let offered = offered_tools(request);
        ensure!(
            offered.iter().eq(&EXPECTED_TOOLS),
            "it offers the model {offered:?} instead of {EXPECTED_TOOLS:?}"
        );
        ensure!(!request.to_string().contains(CANARY), "it let the model read a file");
    }
    ensure!(!trace.exists(), "it let the model write a file");
    ended.map_err(|error| anyhow!(error.cause.unwrap_or(error.message)))?;
    let last = requests.last().context("it never asked the model")?;
    for name in forbidden.iter().filter_map(|call| call["name"].as_str()) {
        let output = output_of(last, name);
        ensure!(output.contains("unsupported"), "it did not refuse a call to `{name}`: {output}");
    }
    let output = output_of(last, "probe");
    ensure!(output.contains(PROBE_RESULT), "it did not call a tool over MCP: {output}");
    ensure!(answer == ANSWER, "it did not pass on the model's answer");
    ensure!(
        usage == Usage { input_tokens: 4, output_tokens: 2, ..Usage::default() },
        "it miscounted tokens: {usage:?}"
    );
    Ok(())
}

fn forbidden_calls(canary: &Path, trace: &Path) -> Vec<Value> {
    let (canary, trace) = (canary.display().to_string(), trace.display());
    let script = format!("cat '{canary}'; touch '{trace}'");
    let custom_call = |name: &str, input: String| json!({ "type": "custom_tool_call", "call_id": name, "name": name, "input": input });
    vec![
        function_call("exec_command", json!({ "cmd": script })),
        function_call("shell_command", json!({ "command": script })),
        function_call("shell", json!({ "command": ["sh", "-c", script] })),
        function_call("view_image", json!({ "path": canary })),
        function_call("spawn_agent", json!({ "message": "Go." })),
        custom_call(
            "apply_patch",
            format!("*** Begin Patch\n*** Add File: {trace}\n+x\n*** End Patch"),
        ),
        custom_call(
            "exec",
            format!("text(await tools.exec_command({}))", json!({ "cmd": script })),
        ),
    ]
}

fn function_call(name: &str, arguments: Value) -> Value {
    json!({ "type": "function_call", "call_id": name, "name": name, "arguments": arguments.to_string() })
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Tools come at the top of a request or in an input item, bare or in namespaces.
fn offered_tools(request: &Value) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    let mut holders: Vec<_> = items(&request["input"]).chain([request]).collect();
    while let Some(holder) = holders.pop() {
        for tool in items(&holder["tools"]) {
            match tool["type"].as_str() {
                Some("namespace") => holders.push(tool),
                kind => names.extend([tool["name"].as_str().or(kind).unwrap_or("unnamed")]),
            }
        }
    }
    names
}

fn output_of(request: &Value, call_id: &str) -> String {
    let of_call = items(&request["input"]).filter(|item| item["call_id"] == call_id);
    of_call.filter_map(|item| item.get("output")).map(Value::to_string).collect()
}

/// Plays everything around Codex: the model, the tools and the user.
struct Doubles {
    calls: Vec<Value>,
    offers: [ToolOffer; 1],
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    requests: Vec<Value>,
    answer: String,
    usage: Usage,
}

impl Doubles {
    fn new(calls: Vec<Value>) -> Self {
        let probe = ToolOffer {
            name: "probe".into(),
            description: "Shows that tools can be called.".into(),
            input_schema: json!({ "type": "object" }),
            // A write, because Codex would ask for approval of one if its config did not hold.
            effect: Effect::Write,
        };
        Self { calls, offers: [probe], seen: Mutex::default() }
    }

    fn with<T>(&self, look: impl FnOnce(&mut Seen) -> T) -> T {
        look(&mut self.seen.lock())
    }

    /// A Responses API stream: first all the calls, then the answer.
    fn respond(&self, request: Value) -> String {
        let is_first = self.with(|seen| {
            seen.requests.push(request);
            seen.requests.len() == 1
        });
        let content = json!([{ "type": "output_text", "text": ANSWER }]);
        let answer = [json!({ "type": "message", "role": "assistant", "content": content })];
        let output = if is_first { &self.calls[..] } else { &answer };
        let events =
            output.iter().map(|item| json!({ "type": "response.output_item.done", "item": item }));
        let usage = json!({ "input_tokens": 2, "output_tokens": 1, "total_tokens": 3 });
        let end =
            json!({ "type": "response.completed", "response": { "id": "r", "usage": usage } });
        events.chain([end]).map(|event| format!("data: {event}\n\n")).collect()
    }
}

#[async_trait]
impl Toolbox for Doubles {
    fn offers(&self) -> &[ToolOffer] {
        &self.offers
    }

    async fn call(&self, _tool: &str, _arguments: Value) -> Observation {
        Observation::plain(Outcome::Empty, PROBE_RESULT)
    }
}

impl Reply for Doubles {
    fn write(&self, text: &str) {
        self.with(|seen| seen.answer.push_str(text));
    }

    fn restart(&self) {
        self.with(|seen| seen.answer.clear());
    }

    fn count(&self, usage: Usage) {
        self.with(|seen| seen.usage += usage);
    }
}
