//! Text as full-text search takes it. Postgres stems it, but would fold case only in some locales.

use std::collections::HashSet;

/// A long paste is searched for by its start.
const MOST_QUERY_WORDS: usize = 64;

fn each(text: &str) -> impl Iterator<Item = String> {
    let words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| (1..100).contains(&word.len()));
    words.map(|word| word.to_lowercase().replace('ё', "е"))
}

/// For `to_tsvector`.
pub(super) fn document(text: &str) -> String {
    each(text).collect::<Vec<_>>().join(" ")
}

/// For `to_tsquery`: any of the words, since a question seldom has only those of its answer.
pub(super) fn query(text: &str) -> String {
    let mut seen = HashSet::new();
    let words = each(text).filter(|word| seen.insert(word.clone()));
    words.take(MOST_QUERY_WORDS).collect::<Vec<_>>().join(" | ")
}
