//! Finding words in a user's dialogs. Words match as substrings, so no language needs a tokenizer.

use serde::Serialize;
use unicode_normalization::char::decompose_compatible;
use utoipa::ToSchema;

use super::dialog::{DialogSummary, Role};
use super::ids::{MessageId, RunId};

const EXCERPT_CHARACTERS: usize = 160;
const CHARACTERS_BEFORE_WORD: usize = 30;

/// A dialog in a list, and in a search also where it holds the words.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ListedDialog {
    #[serde(flatten)]
    pub summary: DialogSummary,
    /// The latest message with all the words.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub found: Option<FoundMessage>,
}

impl From<DialogSummary> for ListedDialog {
    fn from(summary: DialogSummary) -> Self {
        Self { summary, found: None }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FoundMessage {
    pub message_id: MessageId,
    pub run_id: RunId,
    pub role: Role,
    /// Its text around the first of the words.
    pub excerpt: String,
}

/// Drops the quotes and marks around a word. A word that has nothing else is searched as it is.
fn without_punctuation(word: &str) -> String {
    let bare = word.trim_matches(|mark: char| "\"'“”„‘’«»「」(),.;:!?¿¡。、".contains(mark));
    if bare.is_empty() { word.to_owned() } else { bare.to_owned() }
}

/// Words that must all occur in one text.
#[derive(Debug)]
pub struct SearchQuery(Vec<String>);

impl SearchQuery {
    /// `None` if it has no word.
    pub fn parse(text: &str) -> Option<Self> {
        let words = Vec::from_iter(searchable(text).split_whitespace().map(without_punctuation));
        (!words.is_empty()).then_some(Self(words))
    }

    /// In their [`searchable`] form.
    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn matches(&self, text: &str) -> bool {
        let text = searchable(text);
        self.0.iter().all(|word| text.contains(word))
    }

    pub fn excerpt(&self, text: &str) -> String {
        let folded = searchable(text);
        let place = self.0.iter().find_map(|word| folded.find(word)).unwrap_or(0);
        let mut passed = String::new();
        let is_before = |character: &char| {
            fold(*character, &mut passed);
            passed.len() <= place
        };
        let start =
            text.chars().take_while(is_before).count().saturating_sub(CHARACTERS_BEFORE_WORD);
        let mut rest = text.chars().skip(start).map(|c| if c.is_control() { ' ' } else { c });
        let excerpt = String::from_iter(rest.by_ref().take(EXCERPT_CHARACTERS));
        let mark = |is_cut| if is_cut { "…" } else { "" };
        format!("{}{excerpt}{}", mark(start > 0), mark(rest.next().is_some()))
    }
}

/// The text without differences of case, accents and width. Postgres's own `lower` would depend on
/// the database's locale.
pub fn searchable(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|character| fold(character, &mut folded));
    folded
}

fn fold(character: char, folded: &mut String) {
    decompose_compatible(character, |part| {
        // By way of capitals, "ß" becomes "ss" and both Greek sigmas become one.
        for letter in part.to_uppercase().flat_map(char::to_lowercase) {
            match letter {
                '\u{300}'..='\u{36f}' => {}
                '\0' => folded.push(' '),
                _ => folded.push(letter),
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_width_make_no_difference() {
        for (query, text) in [
            ("STRASSE munchen", "München, Hauptstraße"),
            ("οδος", "ΟΔΌΣ"),
            ("счет", "СЧЁТ"),
            ("istanbul", "İSTANBUL"),
            ("ﾎﾃﾙ　１２", "東京のホテル12泊"),
            ("호텔", "서울호텔을"),
        ] {
            assert!(SearchQuery::parse(query).unwrap().matches(text), "{query} in {text}");
        }
        assert!(!SearchQuery::parse("バス").unwrap().matches("パス"));
        assert!(SearchQuery::parse(" \0\u{3000}").is_none());
    }

    #[test]
    fn an_excerpt_shows_the_word_as_it_was_written() {
        let text = format!("{} the Café\nopens {}", "ßé".repeat(500), "soon ".repeat(99));

        let excerpt = SearchQuery::parse("cafe").unwrap().excerpt(&text);

        assert!(excerpt.starts_with("…é") && excerpt.ends_with('…'), "{excerpt}");
        assert!(excerpt.contains("é the Café opens soon"), "{excerpt}");
    }
}
