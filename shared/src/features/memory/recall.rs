//! Finds the memories that bear on a question.

use std::time::Instant;

use super::search::{Match, Query, match_columns, with_matching_words};
use super::store::mark_of;
use super::types::{Memory, MemoryKind};
use crate::domain::{DialogId, Owner, Result};
use crate::engine::Storage;
use crate::store::sql;
use crate::telemetry::METRICS;

/// The candidates for [`recall`]: the best by words and the nearest by meaning, of episodes and of
/// the rest. A superseded fact is left out, and so is the episode of the run that stored it.
pub const RECALL: &str = concat!(
    with_matching_words!("surfaced.memories", "$7"),
    "shortlist AS (
         SELECT id FROM (
             SELECT id, row_number() OVER (PARTITION BY kind = 'episode' ORDER BY
                 share * share * surfaced.memory_weight(importance, created_at, $5) DESC, id DESC) AS rank
             FROM by_words, LATERAL (SELECT id, kind, importance, created_at, dialog_id
                                     FROM surfaced.memories WHERE ctid = place OFFSET 0) m
             WHERE kind <> 'episode' OR dialog_id <> $4) ranked
         WHERE rank <= 32 + $6::integer
         UNION SELECT surfaced.nearest(surfaced.memory_scope($2, $3, false), $8, $9, 96 + $6, false)
         UNION SELECT surfaced.nearest(surfaced.memory_scope($2, $3, true), $8, $9, 64 + $6, false))
     SELECT found.id, kind, text, importance, dialog_id, created_at,
         surfaced.memory_weight(importance, created_at, $5) AS weight, ",
    match_columns!("$8"),
    " FROM shortlist, LATERAL (SELECT * FROM surfaced.memories WHERE id = shortlist.id OFFSET 0) found
     WHERE tenant = $2 AND user_name = $3 AND CASE kind
         WHEN 'fact' THEN NOT EXISTS (
             SELECT FROM surfaced.superseded_facts WHERE old_id = found.id OFFSET 0)
         WHEN 'episode' THEN dialog_id <> $4 AND NOT EXISTS (
             SELECT FROM surfaced.memories stored
             WHERE stored.dialog_id = found.dialog_id AND stored.run_id = found.run_id AND EXISTS (
                 SELECT FROM surfaced.superseded_facts WHERE old_id = stored.id OFFSET 0) OFFSET 0)
         ELSE true END"
);

#[derive(sqlx::FromRow)]
struct Candidate {
    #[sqlx(flatten)]
    memory: Memory,
    /// By its importance and age.
    weight: f64,
    #[sqlx(flatten)]
    matched: Match,
}

/// The memories that best match the query, but for the episodes of the dialog `except`.
pub async fn recall(
    storage: &Storage,
    owner: &Owner,
    query: Query<'_>,
    except: DialogId,
    most: u16,
) -> Result<Vec<Memory>> {
    let began = Instant::now();
    let statement = sql!(
        RECALL,
        mark_of(owner),
        &owner.tenant,
        &owner.user,
        except,
        f64::from(storage.config.memory.half_life_days.get()),
        i32::from(most),
    );
    let candidates: Vec<Candidate> = query.candidates(storage, statement).await?;
    // Squared, so that age cannot bury a much better match.
    let scored = candidates.into_iter().map(|Candidate { memory, weight, matched }| {
        (query.relevance(&matched).powi(2) * weight, memory)
    });
    let best = best_of(scored.filter(|(score, _)| *score > 0.0).collect(), most.into());
    METRICS.recall.record(began.elapsed().as_secs_f64(), &[]);
    Ok(best)
}

/// An episode holds a question, so it would win whenever that is asked again. Episodes therefore
/// get a third of the places, and those that nothing else wants.
fn best_of(mut scored: Vec<(f64, Memory)>, most: usize) -> Vec<Memory> {
    scored.sort_by(|(a, first), (b, second)| b.total_cmp(a).then(second.id.cmp(&first.id)));
    let mut episodes = 0;
    let (best, spare): (Vec<_>, Vec<_>) =
        scored.into_iter().map(|(_, memory)| memory).partition(|memory| {
            episodes += usize::from(memory.kind == MemoryKind::Episode);
            memory.kind != MemoryKind::Episode || episodes <= most / 3
        });
    best.into_iter().chain(spare).take(most).collect()
}
