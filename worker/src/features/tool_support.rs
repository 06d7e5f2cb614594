//! What the tools of all features need in order to call the engine.

use surfaced_shared::domain::Lease;

use crate::tools::ToolCall;

pub(super) fn lease_of(call: &ToolCall) -> Lease {
    Lease { run_id: call.run_id.into(), dialog_id: call.dialog_id.into(), attempt: call.attempt }
}
