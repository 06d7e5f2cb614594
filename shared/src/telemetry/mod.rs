//! Spans and metrics. They go to OpenTelemetry's global providers, and nowhere until a program
//! installs some. Log lines are never copied into them, so no message text gets there by accident.

mod metrics;
mod trace;

pub use metrics::{METRICS, Metrics, agent_label, meter};
pub use opentelemetry::KeyValue;
pub use opentelemetry::trace::SpanKind;
pub use trace::{Origin, Span, may_capture_content};
