//! A project's own documents, searched for all its users.

use sqlx::types::Json;

use super::search::{Match, Query, match_columns, with_matching_words};
use super::types::KnownPassage;
use super::words;
use crate::domain::Result;
use crate::engine::Storage;
use crate::store::{Statement, json, sql};

/// Makes these the agent's passages. Only what has changed is written, and the passages that are
/// stored for `kept_files` stay.
pub async fn index(
    storage: &Storage,
    agent: &str,
    passages: &[KnownPassage],
    kept_files: &[String],
) -> Result<()> {
    let words =
        passages.iter().map(|p| words::document(&format!("{} {}", p.citation.source, p.text)));
    // JSON operators would refuse a passage that holds NUL.
    let statement = sql!(
        r#"WITH wanted AS (SELECT sha256(convert_to(passage::text, 'UTF8')) AS digest, passage, words
                         FROM unnest($2::json[], $3::text[]) AS new (passage, words)),
         stale AS (DELETE FROM surfaced.knowledge WHERE agent = $1 AND digest = ANY(ARRAY(
             SELECT digest FROM surfaced.knowledge WHERE agent = $1 EXCEPT SELECT digest FROM wanted))
           AND NOT EXISTS (SELECT FROM unnest($5::json[]) AS kept (file)
                           WHERE strpos(passage::text, '"file":' || file::text) > 0))
         INSERT INTO surfaced.knowledge (agent, digest, passage, words)
         SELECT $1, digest, passage, to_tsvector('russian', words) || $4::tsvector FROM wanted
         ON CONFLICT DO NOTHING"#,
        agent,
        passages.iter().map(json).collect::<Result<Vec<_>>>()?,
        Vec::from_iter(words),
        words::mark(agent),
        kept_files.iter().map(json).collect::<Result<Vec<_>>>()?,
    );
    let mut tx = storage.begin().await?;
    // Workers that start together take turns.
    sql!("LOCK surfaced.knowledge IN SHARE ROW EXCLUSIVE MODE")
        .may_take_long()
        .execute(&mut tx.db)
        .await?;
    statement.may_take_long().execute(&mut tx.db).await?;
    tx.commit().await
}

#[derive(sqlx::FromRow)]
struct Candidate {
    passage: Json<KnownPassage>,
    #[sqlx(flatten)]
    matched: Match,
}

/// The best matches first.
pub async fn look_up(
    storage: &Storage,
    agent: &str,
    query: Query<'_>,
    most: u16,
) -> Result<Vec<KnownPassage>> {
    let statement = sql!(
        concat!(
            with_matching_words!("surfaced.knowledge", "$4"),
            "shortlist AS (
                 SELECT (SELECT id FROM surfaced.knowledge WHERE ctid = place) AS id FROM (
                     SELECT place FROM by_words ORDER BY share DESC, place LIMIT 64 + $3::integer) best
                 UNION SELECT surfaced.nearest(surfaced.knowledge_scope($2), $5, $6, 128 + $3))
             SELECT passage, ",
            match_columns!("$5"),
            " FROM shortlist,
                 LATERAL (SELECT * FROM surfaced.knowledge WHERE id = shortlist.id OFFSET 0) found
             WHERE agent = $2 ORDER BY length(words), digest"
        ),
        words::mark(agent),
        agent,
        i32::from(most),
    );
    let candidates: Vec<Candidate> = query.candidates(storage, statement).await?;
    let scored =
        candidates.into_iter().map(|found| (query.relevance(&found.matched), found.passage));
    let mut scored = Vec::from_iter(scored.filter(|(score, _)| *score > 0.0));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(scored.into_iter().take(most.into()).map(|(_, passage)| passage.0).collect())
}

pub(super) fn count_by_agent() -> Statement {
    sql!("SELECT agent, count(*) FROM surfaced.knowledge GROUP BY 1")
}

pub(super) fn delete_of_agent(agent: &str) -> Statement {
    sql!("DELETE FROM surfaced.knowledge WHERE agent = $1", agent).may_take_long()
}
