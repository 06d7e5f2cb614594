//! The URLs of a tool's result that may be shown.

use serde_json::Value;
use surfaced_catalog::RawJson;
use surfaced_shared::domain::{DialogId, Result};
use surfaced_shared::engine::Engine;
use surfaced_shared::store::urls;

use super::ResultMemory;

/// `find` leaves out what the agent has written lately, and this drops what the dialog has on record.
pub(crate) async fn result_urls(
    engine: &Engine,
    dialog_id: DialogId,
    memory: &ResultMemory,
    result: &RawJson,
    find: impl FnOnce(Value) -> Vec<String>,
) -> Result<Vec<String>> {
    if !result.may_hold_urls() {
        return Ok(Vec::new());
    }
    let found = memory.inspect(result, find).await;
    urls::without_agents_own(&mut engine.db(), dialog_id, &found).await
}
