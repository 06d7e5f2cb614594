//! What all searches share: the query, the lexical half in SQL, and how the halves are fused.

use super::vector::Vector;
use super::words;
use crate::domain::Result;
use crate::engine::Storage;
use crate::store::Statement;

/// The part of a text's relevance that comes from its meaning. The rest comes from its words.
const SHARE_OF_MEANING: f64 = 0.7;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    /// Without it, the search is lexical.
    pub meaning: Option<&'a Meaning>,
}

/// A query as an embedding model has read it.
pub struct Meaning {
    /// Tells that model from all others.
    pub model: String,
    pub vector: Vector,
    /// The cosine that unrelated texts reach with this model.
    pub min_similarity: f64,
}

impl Meaning {
    /// From 0 for an unrelated text to 1.
    pub(super) fn closeness(&self, stored: &[u8]) -> Option<f64> {
        let above = self.vector.similarity(stored)? - self.min_similarity;
        Some((above / (1.0 - self.min_similarity)).max(0.0))
    }
}

/// How a candidate matches.
#[derive(sqlx::FromRow)]
pub(super) struct Match {
    /// The share of the query's words that it has, each weighted by its rarity.
    words_share: f64,
    /// If the query's model has embedded it.
    vector: Option<Vec<u8>>,
}

impl Query<'_> {
    /// Runs a statement that begins with [`with_matching_words`], and binds three more
    /// arguments: the words, the model and the sketch.
    pub(super) async fn candidates<T: for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>>(
        &self,
        storage: &Storage,
        statement: Statement,
    ) -> Result<Vec<T>> {
        let statement = statement
            .bind(words::query(self.text))
            .bind(self.meaning.map(|meaning| &meaning.model))
            .bind(self.meaning.map(|meaning| meaning.vector.sketch()));
        all_by_indexes(storage, statement).await
    }

    /// From 0 to 1. Scores are mixed, and not ranks: the best of some weak matches of words has the
    /// first rank all the same, and would push out a text that answers in other words.
    pub(super) fn relevance(&self, Match { words_share, vector }: &Match) -> f64 {
        let both = self.meaning.zip(vector.as_deref());
        match both.and_then(|(meaning, vector)| meaning.closeness(vector)) {
            Some(closeness) => {
                SHARE_OF_MEANING * closeness + (1.0 - SHARE_OF_MEANING) * words_share
            }
            None => *words_share,
        }
    }
}

/// A transaction's settings have the statement planned once, and by its indexes.
pub(super) async fn all_by_indexes<T: for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>>(
    storage: &Storage,
    statement: Statement,
) -> Result<Vec<T>> {
    let mut tx = storage.begin().await?;
    let rows = statement.all(&mut tx.db).await?;
    tx.commit().await.map(|()| rows)
}

/// The start of a statement that searches `$table` for `$words`, among the texts with the mark `$1`.
///
/// `terms` has each word with its weight, which falls as more texts have it. `by_words` has the
/// rows with any of them. A word that 500 texts have would cost much and tell little. So it finds
/// only facts and lessons, which are seldom many, and the latest rows if no rarer word finds any.
macro_rules! with_matching_words {
    ($table:literal, $words:literal) => {
        concat!(
            "WITH probed AS MATERIALIZED (
                 SELECT term, ARRAY(
                     WITH found AS MATERIALIZED (
                         SELECT ctid FROM ", $table, " WHERE words @@ ($1::text::tsquery && term))
                     SELECT ctid FROM found LIMIT 500) AS places
                 FROM unnest(tsvector_to_array(to_tsvector('russian', ", $words, "::text))) AS lexeme,
                     CAST(quote_literal(lexeme) AS tsquery) AS term),
             terms AS MATERIALIZED (
                 SELECT term, places, rarity / sum(rarity) OVER () AS weight
                 FROM probed, ln(1 + 500::float8 / greatest(cardinality(places), 1)) AS rarity),
             by_words AS (
                 SELECT place, sum(weight) AS share FROM terms, LATERAL (
                     SELECT unnest(places) WHERE cardinality(places) < 500
                     UNION
                     (WITH found AS MATERIALIZED (
                          SELECT ctid FROM ", $table, " WHERE words @@ (($1 || 'f')::tsquery && term))
                      SELECT ctid FROM found WHERE cardinality(places) = 500 LIMIT 100)
                     UNION
                     (SELECT ctid FROM ", $table, "
                      WHERE words @@ ($1::tsquery && term) AND cardinality(places) = 500 AND NOT EXISTS (
                          SELECT FROM probed WHERE cardinality(places) BETWEEN 1 AND 499)
                      ORDER BY ctid DESC LIMIT 250)
                 ) AS found (place)
                 GROUP BY place), "
        )
    };
}
pub(super) use with_matching_words;

/// The columns of a [`Match`], for the row `found` and the query's `$model`. A word that a text has
/// once counts 0.78 of its weight, and more as it is repeated.
macro_rules! match_columns {
    ($model:literal) => {
        concat!(
            "(SELECT coalesce(sum(weight * sqrt(10 * ts_rank(found.words, term))), 0) FROM terms
              WHERE found.words @@ term) AS words_share,
             (SELECT vector FROM surfaced.embeddings
              WHERE id = found.id AND generation + 0 = (SELECT surfaced.generation_of(",
            $model,
            "))) AS vector"
        )
    };
}
pub(super) use match_columns;

#[test]
fn a_text_that_answers_in_other_words_beats_a_weak_match_of_words() {
    let vector = |numbers: &[f32]| Vector::new(numbers).unwrap();
    let meaning =
        Meaning { model: String::new(), vector: vector(&[1.0, 0.0]), min_similarity: 0.2 };
    let query = Query { text: "", meaning: Some(&meaning) };
    let relevance = |words_share, cosine: f32| {
        let vector = Some(vector(&[cosine, cosine.acos().sin()]).bytes().to_vec());
        query.relevance(&Match { words_share, vector })
    };
    assert!(relevance(0.0, 0.5) > relevance(0.3, 0.3));
    assert!(relevance(0.8, 0.4) > relevance(0.0, 0.6), "a rare word, such as a code, still wins");
    assert_eq!(relevance(0.0, 0.1), 0.0);
}
