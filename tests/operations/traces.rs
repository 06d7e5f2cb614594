//! OTLP from real processes, decoded with OpenTelemetry's own message types.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::http::Uri;
use nix::sys::signal::Signal;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value::{IntValue, StringValue};
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;

use super::printed;
use crate::faults::rig::{Behaviour, Outside};
use crate::support::*;

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const CALLER: &str = "00f067aa0ba902b7";
const PRIVATE: &str = "private-words";

/// All that one run, with one tool call, left behind.
struct Observed {
    project: Project,
    run: Run,
    exports: Vec<(Uri, Bytes)>,
}

async fn observe(variables: &[(&str, &str)]) -> Observed {
    let exports = Arc::new(Mutex::new(Vec::new()));
    let received = exports.clone();
    let receive = async move |path: Uri, body: Bytes| received.lock().unwrap().push((path, body));
    let (collector, outside) =
        (TestServer::start(Router::new().fallback(receive)).await, Outside::start().await);
    let mut project = Project::new(&outside.config()).await;
    for (name, value) in
        [("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.as_str())].iter().chain(variables)
    {
        project = project.env(name, *value);
    }
    let (api, worker) = tokio::join!(project.api_process(), project.worker_process());

    let ada = project.user_at(&api.url, "ada").await;
    let request = ada.request("POST", "/v1/generations");
    let request = request.header("traceparent", format!("00-{TRACE}-{CALLER}-01"));
    let run = ada
        .accepted(request.json(&json!({ "text": Behaviour::Read.message(PRIVATE) })).send().await);
    run.completed().await;
    // Each sends what it has left as it stops.
    tokio::join!(api.end(Signal::SIGTERM), worker.end(Signal::SIGTERM));
    Observed { project, run, exports: std::mem::take(&mut exports.lock().unwrap()) }
}

impl Observed {
    fn decoded<T: Message + Default>(&self, path: &str) -> impl Iterator<Item = T> {
        let bodies = self.exports.iter().filter(move |(uri, _)| uri.path() == path);
        bodies.map(|(_, body)| T::decode(&body[..]).unwrap())
    }

    /// The caller's trace, with the service of each span.
    fn spans(&self) -> Vec<(String, Span)> {
        let mut spans = Vec::new();
        for of_service in
            self.decoded("/v1/traces").flat_map(|e: ExportTraceServiceRequest| e.resource_spans)
        {
            let service = attribute(&of_service.resource.unwrap().attributes, "service.name");
            let own = of_service.scope_spans.into_iter().flat_map(|scope| scope.spans);
            spans.extend(own.map(|span| (service.clone(), span)));
        }
        spans.retain(|(_, span)| hex::encode(&span.trace_id) == TRACE);
        spans
    }

    fn has_private_words(&self) -> bool {
        self.exports.iter().any(|(_, body)| String::from_utf8_lossy(body).contains(PRIVATE))
    }
}

fn attribute(attributes: &[KeyValue], key: &str) -> String {
    let found = attributes.iter().find(|attribute| attribute.key == key);
    match found.and_then(|attribute| attribute.value.clone()?.value) {
        Some(StringValue(text)) => text,
        Some(IntValue(number)) => number.to_string(),
        other => panic!("{key} is {other:?}"),
    }
}

#[tokio::test]
async fn one_trace_leads_from_the_request_through_the_queue_to_model_tool_and_validation() {
    let observed = observe(&[]).await;

    let spans = observed.spans();
    let name_of = |id: &[u8]| match spans.iter().find(|(_, span)| span.span_id == id) {
        Some((_, span)) => span.name.clone(),
        None => hex::encode(id),
    };
    let line = |(service, span): &(String, Span)| {
        format!("{service}: {} > {}", name_of(&span.parent_span_id), span.name)
    };
    let mut tree: Vec<String> = spans.iter().map(line).collect();
    tree.sort();
    assert_eq!(
        tree,
        [
            &format!("surfaced-api: {CALLER} > POST /v1/generations"),
            "surfaced-worker: POST /v1/generations > invoke_agent clerk",
            "surfaced-worker: POST /v1/generations > queued clerk",
            "surfaced-worker: invoke_agent clerk > chat double",
            "surfaced-worker: invoke_agent clerk > chat double",
            "surfaced-worker: invoke_agent clerk > execute_tool look",
            "surfaced-worker: invoke_agent clerk > validate a2ui",
        ]
    );
    let of = |name, key| {
        attribute(&spans.iter().find(|(_, s)| s.name == name).unwrap().1.attributes, key)
    };
    assert_eq!(of("chat double", "gen_ai.usage.input_tokens"), "9");
    assert_eq!(of("chat double", "server.address"), "127.0.0.1");
    assert!(of("chat double", "gen_ai.response.id").starts_with('v'));
    assert_eq!(of("execute_tool look", "gen_ai.tool.description"), "A tool.");
    for name in ["chat double", "execute_tool look"] {
        let key = "gen_ai.conversation.id";
        assert_eq!(of(name, key), of("invoke_agent clerk", key));
    }
    assert_eq!(of("invoke_agent clerk", "surfaced.run.id"), observed.run.id);
    assert!(!observed.has_private_words());
    assert_eq!(
        printed(&observed.project, &["runs", "show", &observed.run.id]).await["trace_id"],
        TRACE
    );

    let metrics = observed
        .decoded("/v1/metrics")
        .flat_map(|e: ExportMetricsServiceRequest| e.resource_metrics);
    let metrics = metrics.flat_map(|of| of.scope_metrics).flat_map(|scope| scope.metrics);
    let names: Vec<String> = metrics.map(|metric| metric.name).collect();
    assert_mentions(
        json!(names),
        &["surfaced.queue.depth", "surfaced.run.first_ui", "surfaced.tokens"],
    );
}

#[tokio::test]
async fn message_text_is_exported_only_on_request_and_nothing_is_when_disabled() {
    let (asked, disabled) = tokio::join!(
        observe(&[("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")]),
        observe(&[("OTEL_SDK_DISABLED", "true")]),
    );

    assert!(asked.has_private_words());
    let chats =
        Vec::from_iter(asked.spans().into_iter().filter(|(_, it)| it.name == "chat double"));
    let of = |request: usize, key| -> Value {
        serde_json::from_str(&attribute(&chats[request].1.attributes, key)).unwrap()
    };
    let call = json!({ "type": "tool_call", "id": "call", "name": "look", "arguments": {} });
    let output = json!([{ "role": "assistant", "parts": [call], "finish_reason": "tool_call" }]);
    assert_eq!(of(0, "gen_ai.output.messages"), output);
    assert_eq!(of(0, "gen_ai.system_instructions")[0]["type"], "text");
    assert_mentions(of(0, "gen_ai.tool.definitions"), &[r#""name":"look""#]);
    let input = of(1, "gen_ai.input.messages");
    assert_eq!((&input[1]["parts"][0], &input[2]["role"]), (&call, &json!("tool")));
    assert!(disabled.exports.is_empty());
}

#[tokio::test]
async fn a_models_key_that_a_message_quotes_is_in_no_span() {
    let observed = observe(&[
        ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true"),
        ("SURFACED_AGENTS__CLERK__API_KEY_ENV", "TEST_MODEL_KEY"),
        ("TEST_MODEL_KEY", PRIVATE),
    ])
    .await;

    assert!(!observed.has_private_words());
    for name in ["invoke_agent clerk", "chat double"] {
        let (_, span) = observed.spans().into_iter().find(|(_, span)| span.name == name).unwrap();
        assert_mentions(attribute(&span.attributes, "gen_ai.input.messages"), &["Read [secret]"]);
    }
}

#[tokio::test]
async fn a_workers_log_is_json_with_the_request_run_and_trace_ids() {
    let project = Project::new("[agents.a]\nadapter = 'scripted'\nreply_file = 'reply.txt'").await;
    let project = project.file("reply.txt", "<a2ui-json>[{oops}]</a2ui-json>");
    let (api, worker) = tokio::join!(project.api_process(), project.worker_process());
    let ada = project.user_at(&api.url, "ada").await;

    let request = ada.request("POST", "/v1/generations").json(&json!({ "text": "Hi" }));
    let reply = request.header("traceparent", format!("00-{TRACE}-{CALLER}-01")).send().await;

    let log = worker.logs("invalid twice").await;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ids =
        &lines.iter().find(|line| line.to_string().contains("invalid twice")).unwrap()["span"];
    assert_eq!(ids["request_id"], reply.headers["x-request-id"].to_str().unwrap());
    assert_eq!((&ids["run_id"], &ids["trace_id"]), (&reply.json["id"], &json!(TRACE)));
}

#[tokio::test]
async fn an_exporter_that_cannot_work_is_refused_at_start_up() {
    for (name, value) in [
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_METRICS_EXPORTER", "statsd"),
        ("OTEL_EXPORTER_PROMETHEUS_PORT", "many"),
    ] {
        assert_mentions(
            Finished::run(surfaced(&["worker"]).env(name, value)).await.failed(),
            &[name],
        );
    }
}
