use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use opentelemetry::context::{FutureExt, WithContext};
use opentelemetry::global::{self, BoxedTracer};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanBuilder, SpanKind, Status, TraceContextExt};
use opentelemetry::{Context, KeyValue, StringValue, Value};
use opentelemetry_sdk::propagation::TraceContextPropagator;

use crate::domain::RequestId;

const TRACEPARENT: &str = "traceparent";

static TRACER: LazyLock<BoxedTracer> = LazyLock::new(|| global::tracer("surfaced"));

/// Whether spans may hold what users, agents and tools wrote.
pub fn may_capture_content() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| {
        let setting = std::env::var("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT");
        setting.is_ok_and(|value| value.eq_ignore_ascii_case("true"))
    });
    *IS_ON
}

/// The request that a run came from. It is stored with the run, and so crosses the queue.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub request_id: Option<RequestId>,
    pub traceparent: Option<String>,
}

impl Origin {
    /// The request being served, if any.
    pub fn current() -> Self {
        let span = Span::current();
        let request_id = span.0.get::<RequestId>().copied();
        Self { request_id, traceparent: span.traceparent() }
    }

    /// A parent for the spans that follow from the request. A malformed `traceparent` is ignored.
    pub fn span(&self) -> Span {
        let header = self.traceparent.clone().map(|value| (TRACEPARENT.to_owned(), value));
        let headers: HashMap<_, _> = header.into_iter().collect();
        let context = TraceContextPropagator::new().extract_with_context(&Context::new(), &headers);
        Span(match self.request_id {
            Some(id) => context.with_value(id),
            None => context,
        })
    }
}

/// An attribute that all spans below one are given.
struct Inherited(KeyValue);

/// Ends when its last clone is dropped, unless it was ended before.
#[derive(Clone)]
pub struct Span(Context);

impl Span {
    pub fn current() -> Self {
        Self(Context::current())
    }

    pub fn child(
        &self,
        name: impl Into<Cow<'static, str>>,
        kind: SpanKind,
        attributes: impl IntoIterator<Item = KeyValue>,
    ) -> Self {
        self.start(SpanBuilder::from_name(name).with_kind(kind).with_attributes(attributes))
    }

    /// Records a child that has lasted `duration`, and ends now.
    pub fn elapsed(
        &self,
        name: String,
        kind: SpanKind,
        attributes: impl IntoIterator<Item = KeyValue>,
        duration: Duration,
    ) {
        let now = SystemTime::now();
        let began = now.checked_sub(duration).unwrap_or(now);
        let span = SpanBuilder::from_name(name).with_kind(kind).with_attributes(attributes);
        self.start(span.with_start_time(began)).end();
    }

    /// Gives this attribute to all spans that begin below it.
    pub fn handing_down(&self, attribute: KeyValue) -> Self {
        Self(self.0.with_value(Inherited(attribute)))
    }

    fn start(&self, mut span: SpanBuilder) -> Self {
        if let Some(Inherited(attribute)) = self.0.get() {
            span.attributes.get_or_insert_default().push(attribute.clone());
        }
        Self(self.0.with_span(span.start_with_context(&*TRACER, &self.0)))
    }

    /// Makes this the current span whenever `work` runs.
    pub fn around<F: Future>(&self, work: F) -> WithContext<F> {
        work.with_context(self.0.clone())
    }

    pub fn set(&self, key: &'static str, value: impl Into<Value>) {
        self.0.span().set_attribute(KeyValue::new(key, value));
    }

    pub fn set_some(&self, key: &'static str, value: Option<impl Into<Value>>) {
        value.into_iter().for_each(|value| self.set(key, value));
    }

    pub fn set_list(&self, key: &'static str, only_item: &'static str) {
        self.set(key, Value::Array(vec![StringValue::from(only_item)].into()));
    }

    /// Sets an attribute that holds someone's text, if the operator has asked for those.
    pub fn set_content(&self, key: &'static str, content: impl FnOnce() -> serde_json::Value) {
        if may_capture_content() {
            self.set(key, content().to_string());
        }
    }

    /// `kind` is a code, never a message.
    pub fn fail(&self, kind: impl Into<Value>) {
        self.set("error.type", kind);
        self.0.span().set_status(Status::error(""));
    }

    pub fn end(&self) {
        self.0.span().end();
    }

    pub fn trace_id(&self) -> Option<String> {
        let span = self.0.span();
        let context = span.span_context();
        context.is_valid().then(|| context.trace_id().to_string())
    }

    /// The W3C header that makes this span a parent elsewhere.
    pub fn traceparent(&self) -> Option<String> {
        let mut headers = HashMap::new();
        TraceContextPropagator::new().inject_context(&self.0, &mut headers);
        headers.remove(TRACEPARENT)
    }
}
