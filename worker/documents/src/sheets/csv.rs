//! The cells of a CSV file, whichever character separates them.

use ::csv::{ReaderBuilder, StringRecord};

use super::cell::{Cell, Grid, Row};
use super::numbers;
use crate::types::ReadError;

/// Of two that fit equally well, the later is taken. A comma is the likeliest to be part of a cell.
const SEPARATORS: [u8; 4] = *b",|;\t";
const SAMPLED_ROWS: usize = 200;

pub(super) fn read(text: &str) -> Result<Grid, ReadError> {
    if text.contains('\0') {
        return Err(ReadError::damaged("CSV", "it holds NUL characters"));
    }
    let stated = stated_separator(text);
    let separator = stated.or_else(|| likely_separator(text));
    let (mut rows, mut line, mut start) = (Vec::new(), 1, 0);
    // With no separator each line is one cell.
    for record in records(text, separator.unwrap_or(0)) {
        let from = record.position().map_or(start, |position| position.byte() as usize);
        // The reader counts from before the empty lines that it skips.
        let from = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
        line += line_breaks(&text[start..from]);
        start = from;
        if has_stray_quote(&record, &text[from..]) {
            return Err(ReadError::Unreadable(format!(
                "A quotation mark in line {line} is never closed."
            )));
        }
        if stated.is_none() || line > 1 {
            rows.push(Row { number: line, cells: record.iter().map(cell).collect() });
        }
    }
    Ok(Grid { name: None, rows, separator, notes: Vec::new() })
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    // Text that is split at an ASCII character cannot fail to be read.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// The reader lets any later mark close an open one, and so makes one cell of the rows between them.
/// A true cell of several lines stands in the file with a mark at each end, and its own marks doubled.
fn has_stray_quote(record: &StringRecord, mut source: &str) -> bool {
    record.iter().map(str::trim_end).filter(|cell| cell.contains(['\r', '\n'])).any(|cell| {
        let opened = format!("\"{}", cell.replace('"', "\"\""));
        let rest =
            source.split_once(&opened).and_then(|(_, rest)| rest.trim_start().strip_prefix('"'));
        source = rest.unwrap_or_default();
        rest.is_none()
    })
}

fn line_breaks(text: &str) -> usize {
    text.matches('\n').count().max(text.matches('\r').count())
}

fn cell(text: &str) -> Cell {
    // `="00123"` is how exports keep Excel from dropping zeros.
    let guarded = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    Cell::of_text(guarded.filter(|inner| !inner.contains('"')).unwrap_or(text))
}

/// Excel's first line `sep=;`.
fn stated_separator(text: &str) -> Option<u8> {
    let line = text.split(['\r', '\n']).next()?.trim_matches(['"', ' ']).to_ascii_lowercase();
    line.strip_prefix("sep=")?.bytes().next().filter(|byte| byte.is_ascii() && *byte != b'"')
}

/// The one that splits the longest stretch of rows. A wrong one seldom splits the headings too.
fn likely_separator(text: &str) -> Option<u8> {
    let score = |separator: &u8| {
        let rows = Vec::from_iter(records(text, *separator).take(SAMPLED_ROWS));
        let longest = |is_alike: fn(&StringRecord, &StringRecord) -> bool| {
            let stretches = rows.chunk_by(is_alike).filter(|stretch| stretch[0].len() > 1);
            stretches.map(<[_]>::len).max().unwrap_or(0)
        };
        let split = longest(|a, b| (a.len() > 1) == (b.len() > 1));
        let is_table = split >= rows.len().min(2).max(rows.len() / 10);
        if is_table { split + longest(|a, b| a.len() == b.len()) } else { 0 }
    };
    let (score, separator) =
        SEPARATORS.into_iter().map(|it| (score(&it), it)).max_by_key(|(score, _)| *score)?;
    (score > 0 && !(separator == b',' && is_one_column_of_amounts(text))).then_some(separator)
}

/// One heading over numbers such as `1,5`.
fn is_one_column_of_amounts(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(SAMPLED_ROWS);
    lines.next().is_some_and(|heading| !heading.contains(','))
        && lines.all(|line| numbers::read(line, ',').is_some())
}
