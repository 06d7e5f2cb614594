//! An argument as text within a title. It cannot start a new line, reorder or hide the words
//! around it, pass for them or push them out of sight, and whatever is left out is counted.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use surfaced_catalog::PASSWORD_STAND_IN;

const LONGEST_VALUE: usize = 80;
const MOST_ITEMS: usize = 3;

/// Control and format characters, but for the two joiners that Persian and emoji are spelt with.
static INVISIBLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}--\u{200c}\u{200d}]"));
static RIGHT_TO_LEFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[\u{590}-\u{8ff}\u{fb1d}-\u{fdff}\u{fe70}-\u{fefc}\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]",
    )
});
/// The group holds a quote mark, a look-alike or a backslash, but no apostrophe within a word.
static QUOTE_MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b['’]\b|([\p{Quotation_Mark}′″‶ʺˮ˝❛❜❝❞〃\\])"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// For a place that the template has put in quotes.
pub(super) fn within_quotes(value: &Value) -> String {
    value.as_str().map_or_else(|| quoted(value), |text| one_line(text, false))
}

/// For a value that does not fit its format, where even one word could pass for an amount.
pub(super) fn always_quoted(value: &Value) -> String {
    value.as_str().map_or_else(|| quoted(value), |text| one_line(text, true))
}

/// Quotes a text of more than one word, which could pass for the words around it.
pub(super) fn quoted(value: &Value) -> String {
    match value {
        Value::String(text) => {
            let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@/".contains(c));
            one_line(text, text.is_empty() || !is_word)
        }
        Value::Array(items) if items.iter().any(|item| item.is_array() || item.is_object()) => {
            count(items.len(), "item")
        }
        Value::Array(items) => {
            let shown = items.iter().take(MOST_ITEMS).map(quoted).collect();
            format!("[{}]", list(shown, items.len().saturating_sub(MOST_ITEMS)))
        }
        Value::Object(fields) => count(fields.len(), "field"),
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::Null => "none".into(),
        Value::Number(number) => number.to_string(),
    }
}

pub(super) fn list(mut shown: Vec<String>, left_out: usize) -> String {
    shown.extend((left_out > 0).then(|| format!("and {left_out} more")));
    shown.join(", ")
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn one_line(text: &str, in_quotes: bool) -> String {
    if text.starts_with(PASSWORD_STAND_IN) && text.find(']') == Some(text.len() - 1) {
        return "••••••".into();
    }
    let cut = text.char_indices().nth(LONGEST_VALUE).map_or(text.len(), |(at, _)| at);
    let (start, rest) = text.split_at(cut);
    let spell_out = |found: &Captures| found[0].escape_default().to_string();
    let escape = |found: &Captures| match found.get(1) {
        Some(mark) => format!(r"\{}", mark.as_str()),
        None => found[0].to_owned(),
    };
    let escaped = QUOTE_MARK.replace_all(start, escape);
    let mut line = INVISIBLE.replace_all(&escaped, spell_out).into_owned();
    if RIGHT_TO_LEFT.is_match(&line) {
        // Unless it is isolated, such text takes a neighbouring number to its other side.
        line = format!("\u{2068}{line}\u{2069}");
    }
    if in_quotes {
        line = format!("“{line}”");
    }
    match rest.chars().count() {
        0 => line,
        more => format!("{line}… ({})", count(more, "more character")),
    }
}
