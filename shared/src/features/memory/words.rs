//! Text as full-text search takes it. Postgres stems it, but would fold case only in some locales,
//! and finds no words in text without spaces.

use sha2::{Digest, Sha256};

/// A long paste is searched for by this many words from each end, where a question would be.
const QUERY_WORDS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    Han,
    Hiragana,
    Katakana,
    Hangul,
}

fn script(character: char) -> Script {
    match character {
        '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'.. => Script::Han,
        '\u{3040}'..='\u{309f}' => Script::Hiragana,
        '\u{30a0}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Script::Katakana,
        '\u{ac00}'..='\u{d7af}' => Script::Hangul,
        _ => Script::Spaced,
    }
}

/// Japanese keyboards also type Latin letters and digits in a wide form.
fn fold(character: char) -> char {
    match character {
        'ё' => 'е',
        '！'..='～' => char::from_u32(u32::from(character) - 0xfee0).unwrap_or(character),
        _ => character,
    }
}

/// Where there are no spaces, each few characters in a row stand for a word.
fn each(text: &str) -> Vec<String> {
    let characters = Vec::from_iter(text.to_lowercase().chars().map(fold));
    let words = characters.split(|character| !character.is_alphanumeric());
    let mut found = Vec::new();
    for run in words.flat_map(|word| word.chunk_by(|a, b| script(*a) == script(*b))) {
        let lengths: &[usize] = match script(run[0]) {
            Script::Spaced => &[run.len()],
            Script::Han => &[1, 2],
            // Shorter runs are nearly all particles and endings.
            Script::Hiragana => &[3],
            Script::Katakana | Script::Hangul => &[run.len().min(2)],
        };
        let pieces = lengths.iter().flat_map(|length| run.windows(*length));
        found.extend(pieces.map(String::from_iter).filter(|word| word.len() < 100));
    }
    found
}

/// For `to_tsvector`.
pub(super) fn document(text: &str) -> String {
    each(text).join(" ")
}

/// The words of a question, for `to_tsvector` too.
pub(super) fn query(text: &str) -> String {
    let mut all = each(text);
    if all.len() > 2 * QUERY_WORDS {
        all.drain(QUERY_WORDS..all.len() - QUERY_WORDS);
    }
    all.join(" ")
}

/// A word that all texts of one user or agent have, so that the one index narrows by that too.
pub(super) fn mark(whose: &str) -> String {
    format!("_{}", hex::encode(&Sha256::digest(whose)[..8]))
}

#[test]
fn text_without_spaces_is_split_by_its_scripts() {
    assert_eq!(document("猫の名前はタマです。"), "猫 名 前 名前 タマ");
    assert_eq!(document("ＷｉＦｉ５のりんご"), "wifi5 のりん りんご");
    assert_eq!(document("Зелёные, LAMPS!"), "зеленые lamps");
}
