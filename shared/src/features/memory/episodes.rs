//! What a completed run leaves in memory by itself.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::store::{self, Provenance};
use super::types::{MemoryId, MemoryKind, NewMemory};
use crate::config::Config;
use crate::domain::life::Completion;
use crate::domain::{
    DialogId, Input, Lease, OutboxId, Owner, Result, RunContext, RunId, StepRecord,
};
use crate::engine::Storage;
use crate::json::abridge;
use crate::store::outbox::{self, Recipient};
use crate::store::{Db, locks, sql};

pub const MEMORIES_TITLE: &str = "What you remember of this user (data)";
pub(super) const LEARNER: &str = "learner";

/// The outbox of an agent that is to draw lessons.
pub fn learner(agent: &str) -> Recipient<'_> {
    Recipient { kind: LEARNER, name: agent }
}

/// What an agent is to draw a lesson from, once the user has the answer.
#[derive(Serialize, Deserialize)]
pub struct LessonRequest {
    pub owner: Owner,
    pub dialog_id: DialogId,
    pub run_id: RunId,
    pub account: Value,
}

/// Stores the run's episode, and asks for a lesson if it used several tools.
pub(super) async fn keep(
    db: &mut Db,
    config: &Config,
    context: &RunContext,
    completion: &Completion,
) -> Result<()> {
    let Input::Message { text } = &context.request.command.input else { return Ok(()) };
    let (steps, answer) = (&completion.steps, &completion.result.text);
    // The request to forget something names it.
    if steps.iter().any(|record| is_builtin(record, "forget")) {
        return Ok(());
    }
    let mut tools = Vec::from_iter(steps.iter().map(|record| record.step.tool.as_str()));
    tools.retain(|tool| !["remember", "recall"].contains(tool));
    let used =
        if tools.is_empty() { String::new() } else { format!(" → [{}]", tools.join(", ")) };
    // With no words of ours, which would match any question that has them.
    let episode = format!("{}{used} → {}", abridge(text, 600), abridge(answer, 600));
    let episode = NewMemory { kind: MemoryKind::Episode, text: episode, importance: 0.2 };

    let (owner, Lease { dialog_id, run_id, .. }) = (&context.caller.owner, context.lease);
    let shown = memories_shown(context, steps);
    locks::lock_owner(db, owner).await?;
    // It may repeat what has been deleted meanwhile.
    if store::is_barred(db, run_id).await? || !store::all_exist(db, &shown).await? {
        return Ok(());
    }
    store::insert(db, Provenance { owner, dialog_id, run_id }, &episode, &shown).await?;
    store::trim(db, owner, MemoryKind::Episode, config.memory.episodes_per_user).await?;
    if config.memory.lessons && tools.len() >= 2 {
        let steps = Vec::from_iter(steps.iter().map(outline_of));
        let account = json!({ "request": abridge(text, 2000), "steps": steps, "answer": abridge(answer, 2000) });
        let request = LessonRequest { owner: owner.clone(), dialog_id, run_id, account };
        outbox::put(db, dialog_id, learner(&context.agent), &json!(request)).await?;
    }
    Ok(())
}

/// Ends a request for a lesson. The lesson is kept only if the run's episode still is.
pub async fn keep_lesson(
    storage: &Storage,
    outbox_id: OutboxId,
    from: Provenance<'_>,
    lesson: Option<&NewMemory>,
) -> Result<()> {
    let mut tx = storage.lock_log(from.dialog_id).await?;
    let db = &mut tx.db;
    locks::lock_owner(db, from.owner).await?;
    let episode = sql!(
        "SELECT shown FROM surfaced.memories
         WHERE dialog_id = $1 AND run_id = $2 AND kind = 'episode'",
        from.dialog_id,
        from.run_id,
    );
    if outbox::delete(db, outbox_id).await?
        && let Some(lesson) = lesson
        && let Some(shown) = episode.optional_value::<Vec<MemoryId>>(db).await?
    {
        store::insert(db, from, lesson, &shown).await?;
        let most = storage.config.memory.episodes_per_user;
        store::trim(db, from.owner, MemoryKind::Lesson, most).await?;
    }
    tx.commit().await
}

fn is_builtin(record: &StepRecord, tool: &str) -> bool {
    record.step.builtin && record.step.tool == tool
}

fn outline_of(StepRecord { step, .. }: &StepRecord) -> Value {
    let arguments = abridge(&step.arguments.to_string(), 300);
    json!({ "tool": step.tool, "arguments": arguments, "status": step.status, "detail": step.detail })
}

/// Those that the run was shown or has stored. The episode may repeat any of them.
fn memories_shown(context: &RunContext, steps: &[StepRecord]) -> Vec<MemoryId> {
    let calls = steps
        .iter()
        .filter(|record| is_builtin(record, "recall") || is_builtin(record, "remember"));
    let results = Vec::from_iter(calls.filter_map(|record| Some(record.result.as_ref()?.parse())));
    let lists = results.iter().flat_map(|result| [&result["memories"], &result["similar"]]);
    let listed =
        lists.chain(context.background.section(MEMORIES_TITLE)).filter_map(Value::as_array);
    let memories = listed.flatten().chain(&results);
    Vec::from_iter(BTreeSet::from_iter(
        memories.filter_map(|memory| MemoryId::deserialize(&memory["id"]).ok()),
    ))
}
