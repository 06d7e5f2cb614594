//! Fetches a reply's sources as their lines arrive. The reply waits for each, and the agent does not.

use futures::future::join_all;
use serde_json::Value;
use surfaced_catalog::{FetchError, Fetched, SourceCall};
use tokio_util::sync::CancellationToken;

use super::Attempt;
use crate::tools::{ResultMemory, RunCredential, SourceCaller, ToolCall};

/// With repairs, a run may need more than one screen's.
const MOST_FETCHES: usize = 32;

impl Attempt<'_> {
    /// Makes the calls that the reply's checks are waiting for.
    pub(super) async fn fetch_sources(&self, calls: Vec<SourceCall>) {
        let (worker, context, owner) = (self.worker, self.context, &self.context.caller.owner);
        let earlier = self.reply.source_calls();
        let of_sources =
            earlier.iter().chain(&calls).flat_map(|call| call.arguments.values().cloned());
        let of_steps = self.tools.progress().steps.into_iter().map(|(_, it)| it.step.arguments);
        let cancel = CancellationToken::new();
        let _when_dropped = cancel.drop_guard_ref();
        let (toolset, urls) = (self.served.toolset.narrowed_to(&context.caller), self.reply.urls());
        let memory = ResultMemory::new(worker.result_budgets.clone(), owner.clone());
        let caller = SourceCaller {
            engine: &worker.engine,
            toolset: &toolset,
            memory: &memory,
            written: Value::from_iter(of_sources.chain(of_steps)),
            urls: &urls,
            context: ToolCall {
                arguments: Value::Null,
                owner: owner.clone(),
                dialog_id: context.lease.dialog_id.into(),
                run_id: context.lease.run_id.into(),
                attempt: context.lease.attempt,
                step_id: Default::default(),
                cancel: cancel.clone(),
                credential: RunCredential::new(
                    worker.sign_ins.as_ref(),
                    owner,
                    context.first_run(),
                ),
            },
        };
        let results = if earlier.len() + calls.len() <= MOST_FETCHES {
            join_all(calls.iter().map(|call| caller.fetch(call))).await
        } else {
            let refusal = FetchError::Refused(format!("a turn may fetch {MOST_FETCHES} sources"));
            vec![Fetched { result: Err(refusal), at: String::new(), urls: Vec::new() }; calls.len()]
        };
        self.reply.supply_fetched(calls.into_iter().zip(results).collect());
    }
}
