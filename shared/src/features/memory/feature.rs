use async_trait::async_trait;

use super::episodes::{self, LEARNER, learner};
use super::{forgetting, knowledge, store};
use crate::config::{Builtin, Config};
use crate::domain::{Result, RunContext};
use crate::engine::{Feature, LeftoverKind, Rewind, RunChange, Transaction};
use crate::store::outbox;
use crate::store::personal_data::PersonalTable;

pub struct MemoryFeature;

/// Whether this run reads and writes its owner's memory.
pub fn has_memory(config: &Config, context: &RunContext) -> bool {
    store::may_use(&context.request.source, context.is_listed)
        && config.gives(&context.agent, Builtin::Memory)
}

#[async_trait]
impl Feature for MemoryFeature {
    fn watches(&self, config: &Config, change: &RunChange<'_>) -> bool {
        change.completion.is_some_and(|(context, _)| has_memory(config, context))
    }

    async fn run_changed(
        &self,
        config: &Config,
        tx: &mut Transaction,
        change: &RunChange<'_>,
    ) -> Result<()> {
        match change.completion {
            Some((context, completion)) => {
                episodes::keep(&mut tx.db, config, context, completion).await
            }
            None => Ok(()),
        }
    }

    async fn rewind(&self, _: &Config, tx: &mut Transaction, rewind: &Rewind<'_>) -> Result<()> {
        forgetting::rewind(&mut tx.db, rewind).await
    }

    fn leftover_kinds(&self) -> &'static [LeftoverKind] {
        &[
            LeftoverKind {
                kind: LEARNER,
                description: "lessons to be drawn by the agent",
                configured: |config| config.agents_with(Builtin::Memory),
                count: || outbox::count_by_name(LEARNER),
                delete: |agent| outbox::delete_batch(learner(agent)),
            },
            LeftoverKind {
                kind: "knowledge",
                description: "passages of knowledge of the agent",
                configured: |config| {
                    let readers =
                        config.agents.iter().filter(|(_, agent)| agent.knowledge_dir.is_some());
                    readers.map(|(name, _)| name).collect()
                },
                count: knowledge::count_by_agent,
                delete: knowledge::delete_of_agent,
            },
        ]
    }

    fn personal_tables(&self) -> &'static [PersonalTable] {
        const COLUMNS: &str = "id, dialog_id, kind, text, importance, created_at";
        const EMBEDDINGS: PersonalTable = PersonalTable {
            name: "embeddings",
            columns: "memory_id, dialog_id, message_seq, vector",
            whose: "memory_id = ANY(ARRAY(
                        SELECT id FROM surfaced.memories WHERE tenant = $1 AND user_name = $2))
                    OR dialog_id = ANY(ARRAY(
                        SELECT id FROM surfaced.dialogs WHERE tenant = $1 AND user_name = $2))",
            order: "id",
        };
        const BARRED: PersonalTable = PersonalTable::of_runs("runs_barred_from_memory", "run_id");
        const { &[PersonalTable::owned("memories", COLUMNS, "id"), EMBEDDINGS, BARRED] }
    }
}
