//! Reads one line on its own: its indentation, its word and its cells.

use std::sync::Arc;

use super::cells::{self, Cells};
use super::words::{Body, Kind, Vocabulary, Word};
use super::{limits, names, text};
use crate::problem::quote;

pub(super) const FENCE: &str = "```";

#[derive(Debug)]
pub(super) struct Line {
    pub word: Arc<Word>,
    pub cells: Cells,
    pub fault: Option<String>,
}

/// A tab counts as four spaces.
pub(super) fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

pub(super) fn is_bullet(text: &str) -> bool {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "• "].iter().any(|mark| text.starts_with(mark))
        || (matches!(text.len() - after_number.len(), 1..=3) && after_number.starts_with(". "))
}

/// Whether it is the line beneath the headings of a Markdown table.
pub(super) fn is_table_rule(text: &str) -> bool {
    text.contains("--") && text.contains('|') && text.chars().all(|c| "|-: ".contains(c))
}

/// The headings in a line such as `Table Name|Price`.
pub(super) fn headings(text: &str) -> Option<&str> {
    text.strip_prefix("Table ").filter(|cells| cells.contains('|') && !cells.contains(['{', '=']))
}

/// Whether it is a line of a Markdown table.
pub(super) fn is_barred(text: &str) -> bool {
    text.len() > 1 && text.starts_with('|') && text.ends_with('|') && !text.ends_with("\\|")
}

impl Line {
    /// `text` is trimmed.
    pub fn read(vocabulary: &Vocabulary, text: &str) -> Self {
        // A project's component can make a line longer than any that was written.
        if text.len() > limits::LINE_BYTES {
            return Self::unknown(format!("a line may have {} bytes", limits::LINE_BYTES));
        }
        let ends_name = |c: char| c.is_whitespace() || c == '|';
        let (name, rest) = text.split_at(text.find(ends_name).unwrap_or(text.len()));
        let is_rule = text.len() >= 3 && text.chars().all(|c| c == '-');
        match vocabulary.get(name) {
            _ if is_rule => Self::of(Kind::Divider.word(), ""),
            _ if is_bullet(text) => Self::prose(Kind::Bullets, text),
            _ if text.starts_with(['#', '>', '-']) => Self::prose(Kind::Text, text),
            _ if is_barred(text) || headings(text).is_some() => Self::of(Kind::Table.word(), ""),
            _ if text.starts_with(FENCE) => Self::of(Kind::Code.word(), text.trim_matches('`')),
            Some(word) if word.kind == Kind::Text => Self::prose(Kind::Text, rest.trim_start()),
            Some(word) => Self::of(word.clone(), rest.strip_prefix('|').unwrap_or(rest).trim()),
            None if matches!(name, "Textarea" | "TextArea") => {
                let mut line = Self::of(Kind::Input.word(), rest.trim());
                if line.cells.get("kind").is_none() {
                    line.cells.set("kind", "long");
                }
                line
            }
            None => {
                let line = Self::prose(Kind::Paragraph, text);
                let body = line.cells.get("text").unwrap_or_default();
                let has_cells =
                    cells::split(without_conditions(text).0).map_or(true, |c| c.len() > 1);
                if has_cells { Self::unknown(misspelling(vocabulary, body)) } else { line }
            }
        }
    }

    pub fn of(word: Arc<Word>, text: &str) -> Self {
        let (mut cells, fault) = match word.signature.read(&word.name, text) {
            Ok(cells) => (cells, None),
            Err(fault) => (Cells::default(), Some(fault)),
        };
        // The list and the title may come in either order.
        if matches!(word.kind, Kind::Table | Kind::Chart)
            && cells.get("title").and_then(text::sole_reference).is_some()
        {
            let (list, title) = (cells.take("title"), cells.take("list"));
            cells.set("list", &list.unwrap_or_default());
            cells.set("title", &title.unwrap_or_default());
        }
        let is_labelled = word.is_input && word.kind != Kind::Own
            || matches!(word.kind, Kind::Callout | Kind::Tags | Kind::Button | Kind::Code);
        let takes_options = word.is_input && word.body == Body::Rows;
        let fault = match is_labelled && !takes_options && is_sentence(text) {
            true => Some(sentence_fault(&word.name)),
            false => fault,
        };
        Self { word, cells, fault }
    }

    /// In a form, what a line with no component's name is if it was meant as an input or a button.
    pub fn as_control(text: &str) -> Option<Self> {
        let (name, rest) = text.split_at(text.find([' ', '|']).unwrap_or(text.len()));
        let label = rest.split('|').next().unwrap_or_default().trim();
        let is_label = !label.starts_with(char::is_lowercase)
            && !label.ends_with(['.', ':'])
            && label.split(' ').count() <= 6;
        if !is_label {
            return None;
        } else if name == "Button:" {
            return Some(Self::of(Kind::Button.word(), rest.trim()));
        }
        let meant = meant_control(name)?;
        Some(Self::unknown(format!(
            "{} is no component; did you mean {meant}? Start a paragraph with `Text `",
            quote(name)
        )))
    }

    pub fn unknown(fault: String) -> Self {
        Self { word: Kind::Unknown.word(), cells: Cells::default(), fault: Some(fault) }
    }

    /// Markdown is taken whole, but for a condition at its end.
    fn prose(kind: Kind, text: &str) -> Self {
        let (body, conditions) = without_conditions(text);
        let mut cells = Cells::default();
        cells.set("text", &body.trim_end().replace("\\|", "|"));
        conditions.into_iter().for_each(|(name, value)| cells.set(name, value));
        Self { word: kind.word(), cells, fault: None }
    }
}

/// `Date` and `Checks` are left out, since too many ordinary words are one slip away from them.
fn meant_control(name: &str) -> Option<&'static str> {
    const CONTROLS: [&str; 8] =
        ["Button", "Input", "Select", "Radio", "Checkbox", "Switch", "Slider", "Upload"];
    let name = names::folded(name);
    match name.as_str() {
        "textbox" | "textinput" | "textfield" | "textarea" => Some("Input"),
        "dropdown" | "combobox" => Some("Select"),
        "datepicker" => Some("Date"),
        "toggle" => Some("Switch"),
        "ratio" | "slide" | "spider" | "stitch" | "swatch" | "unload" => None,
        _ if name.ends_with(['s', 'd']) && !name.ends_with("ad") => None,
        _ => names::nearest(&name, CONTROLS)
            .filter(|meant| meant.to_lowercase().chars().next() == name.chars().next()),
    }
}

fn without_conditions(mut text: &str) -> (&str, Vec<(&str, &str)>) {
    let mut conditions = Vec::new();
    while let Some((before, last)) = text.rsplit_once('|')
        && !before.ends_with('\\')
        && let Some((name @ ("if" | "unless"), value)) = last.trim().split_once('=')
    {
        conditions.push((name, value));
        text = before;
    }
    (text, conditions)
}

/// Whether the word before `rest` only begins a sentence, as in "Date of birth is required".
pub(super) fn is_sentence(rest: &str) -> bool {
    let first =
        rest.split_once(' ').map(|(first, _)| first).or(rest.strip_suffix('.')).unwrap_or("");
    !first.is_empty() && first.chars().all(|c| c.is_ascii_lowercase()) && !rest.contains('|')
}

pub(super) fn sentence_fault(word: &str) -> String {
    format!(
        "it reads like a sentence; start it with `Text `, or give the {word} a capitalised label"
    )
}

pub(super) fn nearest_word<'a>(vocabulary: &'a Vocabulary, text: &str) -> Option<&'a str> {
    names::nearest(first_word(text), vocabulary.names())
}

pub(super) fn misspelling(vocabulary: &Vocabulary, text: &str) -> String {
    let name = quote(first_word(text));
    match nearest_word(vocabulary, text) {
        Some(meant) => format!("{name} is no component; did you mean {meant}?"),
        None => format!(
            "{name} is no component; use one that is listed, start a paragraph with `Text `, or \
             indent a row under its Table"
        ),
    }
}

fn first_word(text: &str) -> &str {
    text.split([' ', '|']).next().unwrap_or_default()
}
