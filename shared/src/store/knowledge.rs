//! A project's own Markdown, searched for all its users.

use sqlx::types::Json;

use super::{Result, Store, json, words};
use crate::KnownPassage;

impl Store {
    /// Makes these the agent's passages. Only what has changed is written.
    pub async fn index_knowledge(&self, agent: &str, passages: &[KnownPassage]) -> Result<()> {
        let texts = passages.iter().map(json).collect::<Result<Vec<_>>>()?;
        let words = passages.iter().map(|p| words::document(&format!("{} {}", p.source, p.text)));
        let words: Vec<_> = words.collect();
        // Workers that start together take turns.
        let mut tx =
            self.pool.begin_with("BEGIN; LOCK knowledge IN SHARE ROW EXCLUSIVE MODE").await?;
        sqlx::query(
            "WITH wanted AS (SELECT sha256(convert_to(passage, 'UTF8')) AS digest, passage, words
                             FROM unnest($2, $3) AS new (passage, words)),
             stale AS (DELETE FROM knowledge WHERE agent = $1 AND digest = ANY(ARRAY(
                 SELECT digest FROM knowledge WHERE agent = $1 EXCEPT SELECT digest FROM wanted)))
             INSERT INTO knowledge (agent, digest, passage, words)
             SELECT $1, digest, passage::json, to_tsvector('russian', words) FROM wanted
             ON CONFLICT DO NOTHING",
        )
        .bind(agent)
        .bind(texts)
        .bind(words)
        .execute(&mut *tx)
        .await?;
        Ok(tx.commit().await?)
    }

    /// The best matches first.
    pub async fn look_up(
        &self,
        agent: &str,
        question: &str,
        most: u16,
    ) -> Result<Vec<KnownPassage>> {
        let found: Vec<Json<KnownPassage>> = sqlx::query_scalar(
            "WITH found AS MATERIALIZED (
                 SELECT * FROM knowledge WHERE words @@ to_tsquery('russian', $2))
             SELECT passage FROM found, to_tsquery('russian', $2) q WHERE agent = $1
             ORDER BY ts_rank(words, q, 1) DESC, digest LIMIT $3",
        )
        .bind(agent)
        .bind(words::query(question))
        .bind(i64::from(most))
        .fetch_all(&self.pool)
        .await?;
        Ok(found.into_iter().map(|passage| passage.0).collect())
    }
}
