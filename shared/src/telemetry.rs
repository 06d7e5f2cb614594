use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;

/// Logs to standard error, at the levels in `RUST_LOG`. A program's own subscriber is kept.
pub fn init() {
    let filter =
        EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,surfaced=info"));
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .try_init();
}
