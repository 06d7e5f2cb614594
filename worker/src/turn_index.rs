//! How the search of a dialog's history finds turns by meaning, if a feature offers that.

use async_trait::async_trait;
use surfaced_shared::domain::{DialogId, Owner, Result, RunContext, RunId};

use crate::tools::ToolCall;

#[async_trait]
pub(crate) trait TurnIndex: Send + Sync {
    /// Has the dialog's turns so far indexed in the background. If this fails, the next call does it.
    async fn add_turns(&self, dialog_id: DialogId);

    /// The related turns before `before`, or else before the present one. The nearest is first.
    async fn nearest(&self, asker: Asker<'_>, before: Option<u32>, text: &str) -> Result<Vec<u32>>;
}

/// The run that searches.
#[derive(Clone, Copy)]
pub(crate) struct Asker<'a> {
    pub owner: &'a Owner,
    pub agent: &'a str,
    pub dialog_id: DialogId,
    pub run_id: RunId,
}

impl<'a> Asker<'a> {
    pub fn of_run(RunContext { caller, agent, lease, .. }: &'a RunContext) -> Self {
        Self { owner: &caller.owner, agent, dialog_id: lease.dialog_id, run_id: lease.run_id }
    }

    pub fn of_call(call: &'a ToolCall, agent: &'a str) -> Self {
        let (dialog_id, run_id) = (call.dialog_id.into(), call.run_id.into());
        Self { owner: &call.owner, agent, dialog_id, run_id }
    }
}
