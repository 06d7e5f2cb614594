//! Where logs, spans and metrics go. The standard `OTEL_*` variables decide for the last two.

mod export;
mod logs;

pub(crate) use export::Exporters;
pub(crate) use logs::LogFormat;
