//! Runs a project's code, which may hang or panic.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::time::Duration;

use futures::FutureExt;
use surfaced_catalog::RawJson;
use surfaced_shared::json::{MAX_DEPTH, is_too_deep};
use surfaced_shared::memory_budget::SMALL_BYTES;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{RawOutput, ResultMemory, Tool, ToolCall, ToolError, ToolOutput};

/// How long a handler has to notice its cancel signal before it is dropped.
const GRACE: Duration = Duration::from_millis(250);

/// The tool's data as text, or `None` if it has nothing.
pub(super) async fn answer(
    tool: &dyn Tool,
    limit: Duration,
    call: ToolCall,
    memory: &ResultMemory,
) -> Result<Option<RawJson>, ToolError> {
    let (unwanted, cancel) = (call.cancel.clone(), call.cancel.child_token());
    let handler = tool.call_unparsed(ToolCall { cancel: cancel.clone(), ..call });
    let output = guarded(handler, limit, &cancel).await??;
    let RawOutput::Text(text, _) = &output else { return checked_text(output) };
    // After the tool's time limit, so that a busy worker never makes a write's outcome unknown.
    let reserving = unwanted.run_until_cancelled(memory.reserve_tree(text));
    let room = reserving.await.ok_or(ToolError::Cancelled)?;
    if text.len() <= SMALL_BYTES {
        return checked_text(output);
    }
    // Off the runtime's threads, which also renew the leases.
    let parsing = spawn_blocking(move || {
        let _room = room;
        checked_text(output)
    });
    parsing.await.map_err(|_| ToolError::NoAnswer("The tool's reply could not be read.".into()))?
}

fn checked_text(output: RawOutput) -> Result<Option<RawJson>, ToolError> {
    if let RawOutput::Trusted(data) = output {
        return Ok(Some(data));
    }
    match output.parse()? {
        ToolOutput::Data(data) if is_too_deep(&data) => {
            Err(ToolError::NoAnswer(format!("The result nests more than {MAX_DEPTH} levels deep.")))
        }
        ToolOutput::Data(data) => Ok(Some(data.into())),
        ToolOutput::Empty => Ok(None),
    }
}

/// Awaits a project's code for at most `limit`, or until `cancel` fires.
pub(super) async fn guarded<T>(
    work: impl Future<Output = T>,
    limit: Duration,
    cancel: &CancellationToken,
) -> Result<T, ToolError> {
    let mut work = pin!(AssertUnwindSafe(work).catch_unwind());
    let error = tokio::select! {
        biased;
        done = &mut work => return done.map_err(|_| ToolError::NoAnswer("The tool crashed.".into())),
        () = cancel.cancelled() => ToolError::Cancelled,
        () = sleep(limit) => ToolError::NoAnswer(format!("The tool gave no answer within {limit:?}.")),
    };
    cancel.cancel();
    let _ = timeout(GRACE, work).await;
    Err(error)
}
