//! The queue of texts that the current model has yet to embed, which all workers share.

use std::time::Duration;

use sqlx::types::Json;
use uuid::Uuid;

use super::search::all_by_indexes;
use super::types::KnownPassage;
use super::vector::Vector;
use crate::domain::{Content, Owner, Result};
use crate::engine::Storage;
use crate::store::{Db, sql};

/// A text that one worker has taken.
pub struct PendingText {
    pub id: Uuid,
    /// That of the model which it was taken for.
    pub generation: i32,
    pub text: String,
    /// `None` for a passage of knowledge.
    pub owner: Option<Owner>,
    pub agent: String,
}

#[derive(sqlx::FromRow)]
struct PendingRow {
    id: Uuid,
    generation: i32,
    memory: Option<Json<String>>,
    passage: Option<Json<KnownPassage>>,
    message: Option<Json<Content>>,
    tenant: Option<String>,
    user_name: Option<String>,
    agent: String,
}

/// Makes this the current model for `period`, unless workers with another are still running.
/// Otherwise the old and the new workers of a rollout would undo each other's work.
pub async fn hold_model(db: &mut Db, model: &str, period: Duration) -> Result<bool> {
    let held = sql!(
        "UPDATE surfaced.embedding_model
         SET generation = generation + (name <> $1)::integer, name = $1, held_until = now() + $2
         WHERE name = $1 OR held_until < now()",
        model,
        period,
    );
    Ok(held.count(db).await? > 0)
}

/// Takes texts, new ones first, if this is the current model. Nobody else gets them for `period`.
pub async fn take(
    storage: &Storage,
    model: &str,
    most: u16,
    period: Duration,
) -> Result<Vec<PendingText>> {
    let statement = sql!(
        "WITH current AS MATERIALIZED (SELECT surfaced.generation_of($1) AS generation),
         taken AS (
             UPDATE surfaced.embeddings SET due_at = now() + $3 WHERE id = ANY(ARRAY(
                 SELECT id FROM surfaced.embeddings
                 WHERE generation < (SELECT generation FROM current) AND due_at <= now()
                 ORDER BY generation, due_at LIMIT $2 FOR UPDATE SKIP LOCKED))
             RETURNING id, memory_id, passage_id, dialog_id, message_seq)
         SELECT taken.id, current.generation, memory.text AS memory, k.passage,
             message.content AS message, d.tenant, d.user_name, coalesce(d.agent, k.agent) AS agent
         FROM current, taken
             LEFT JOIN LATERAL (SELECT text, dialog_id FROM surfaced.memories
                                WHERE id = memory_id OFFSET 0) memory ON true
             LEFT JOIN LATERAL (SELECT passage, agent FROM surfaced.knowledge
                                WHERE id = passage_id OFFSET 0) k ON true
             LEFT JOIN LATERAL (SELECT content FROM surfaced.messages
                                WHERE dialog_id = taken.dialog_id AND seq = message_seq OFFSET 0) message ON true
             LEFT JOIN LATERAL (SELECT tenant, user_name, agent FROM surfaced.dialogs
                                WHERE id = coalesce(taken.dialog_id, memory.dialog_id) OFFSET 0) d ON true",
        model,
        i64::from(most),
        period,
    );
    let rows: Vec<PendingRow> = all_by_indexes(storage, statement).await?;
    Ok(Vec::from_iter(rows.into_iter().map(|row| {
        let text = (row.memory.map(|text| text.0))
            .or(row.passage.map(|passage| passage.with_heading()))
            .or(row.message.map(|content| content.0.text));
        PendingText {
            id: row.id,
            generation: row.generation,
            text: text.unwrap_or_default(),
            owner: row.tenant.zip(row.user_name).map(|(tenant, user)| Owner { tenant, user }),
            agent: row.agent,
        }
    })))
}

/// Stores each text's vector, or that it has none. A row that is locked is being deleted, and
/// waiting for it could deadlock.
pub async fn store(db: &mut Db, done: &[(&PendingText, Option<Vector>)]) -> Result<()> {
    let vectors = || done.iter().map(|(_, vector)| vector.as_ref());
    sql!(
        "UPDATE surfaced.embeddings e SET generation = new.generation, due_at = now(),
             sketch = surfaced.to_sketch(new.sketch), vector = new.vector
         FROM unnest($1::uuid[], $2::integer[], $3::bytea[], $4::bytea[])
             AS new (id, generation, sketch, vector)
         WHERE e.id = new.id AND e.generation < new.generation AND e.id = ANY(ARRAY(
             SELECT id FROM surfaced.embeddings WHERE id = ANY($1) FOR UPDATE SKIP LOCKED))",
        Vec::from_iter(done.iter().map(|(text, _)| text.id)),
        Vec::from_iter(done.iter().map(|(text, _)| text.generation)),
        Vec::from_iter(vectors().map(|vector| vector.map(Vector::sketch))),
        Vec::from_iter(vectors().map(|vector| vector.map(Vector::bytes))),
    )
    .execute(db)
    .await
}

/// Hands texts back, to be taken again after `pause`.
pub async fn postpone(db: &mut Db, texts: &[&PendingText], pause: Duration) -> Result<()> {
    sql!(
        "UPDATE surfaced.embeddings SET due_at = now() + $2 WHERE id = ANY(ARRAY(
             SELECT id FROM surfaced.embeddings WHERE id = ANY($1) FOR UPDATE SKIP LOCKED))",
        Vec::from_iter(texts.iter().map(|text| text.id)),
        pause,
    )
    .execute(db)
    .await
}
