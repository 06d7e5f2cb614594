//! Finds the memories that bear on a question.

use std::time::Instant;

use super::search::{Match, Query, match_columns, with_matching_words};
use super::store::mark_of;
use super::types::{Memory, MemoryKind};
use crate::domain::{DialogId, Owner, Result};
use crate::engine::Storage;
use crate::store::sql;
use crate::telemetry::METRICS;

/// Whether the memory `best.id` may be recalled. A superseded fact may not, nor the episode of a
/// run that stored it, or was shown it and has a word of it, nor an episode of the dialog `$4`.
macro_rules! may_be_recalled {
    () => {
        "EXISTS (SELECT FROM surfaced.memories m WHERE m.id = best.id AND CASE m.kind
             WHEN 'fact' THEN NOT EXISTS (
                 SELECT FROM surfaced.superseded_facts WHERE old_id = m.id OFFSET 0)
             WHEN 'episode' THEN m.dialog_id <> $4 AND NOT EXISTS (
                 SELECT FROM surfaced.memories stored
                 WHERE stored.dialog_id = m.dialog_id AND stored.run_id = m.run_id AND EXISTS (
                     SELECT FROM surfaced.superseded_facts WHERE old_id = stored.id OFFSET 0) OFFSET 0)
               AND NOT EXISTS (
                 SELECT FROM unnest(m.shown) AS seen (id),
                     LATERAL (SELECT old_id FROM surfaced.superseded_facts WHERE old_id = seen.id LIMIT 1) s,
                     LATERAL (SELECT words FROM surfaced.memories WHERE id = s.old_id OFFSET 0) outdated
                 WHERE length(m.words) > length(ts_delete(m.words,
                     tsvector_to_array(ts_delete(outdated.words, ARRAY[$1, $1 || 'f'])))) OFFSET 0)
             ELSE true END OFFSET 0)"
    };
}

/// The candidates for [`recall`]: the best by words and the nearest by meaning, of episodes and of
/// the rest. Each list is read in order until it has given enough that may be recalled. The 2,200
/// nearest are sought only if 192 do not do, and are enough even if each fact has 20 old versions.
pub const RECALL: &str = concat!(
    with_matching_words!("surfaced.memories", "$7"),
    "scored AS MATERIALIZED (
         SELECT id, kind = 'episode' AS is_episode,
             share * share * surfaced.memory_weight(importance, created_at, $5) AS score
         FROM by_words, LATERAL (SELECT id, kind, importance, created_at
                                 FROM surfaced.memories WHERE ctid = place OFFSET 0) m),
     shortlist AS (
         SELECT id FROM (VALUES (false, 96), (true, 64)) AS part (of_episodes, by_meaning), LATERAL (
             (SELECT id FROM (SELECT id FROM scored WHERE is_episode = of_episodes
                              ORDER BY score DESC, id DESC OFFSET 0) best
              WHERE ",
    may_be_recalled!(),
    " LIMIT 32 + $6::integer)
             UNION
             (SELECT id FROM (
                  SELECT id FROM surfaced.nearest(
                      surfaced.memory_scope($2, $3, of_episodes), $8, $9, 192) AS near (id)
                  UNION ALL
                  (SELECT id FROM surfaced.nearest(
                       surfaced.memory_scope($2, $3, of_episodes), $8, $9, 2200) AS far (id) OFFSET 192)
                  OFFSET 0) best
              WHERE ",
    may_be_recalled!(),
    " LIMIT by_meaning + $6)) listed)
     SELECT found.id, kind, text, importance, dialog_id, created_at,
         surfaced.memory_weight(importance, created_at, $5) AS weight, ",
    match_columns!("$8"),
    " FROM shortlist, LATERAL (SELECT * FROM surfaced.memories WHERE id = shortlist.id OFFSET 0) found
     WHERE tenant = $2 AND user_name = $3"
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
