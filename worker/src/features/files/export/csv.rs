//! CSV as Excel reads it.

use std::io;

use ::csv::{Terminator, WriterBuilder};
use serde_json::Value;

use super::table::Table;

/// A spreadsheet runs a cell that starts with one of these.
const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// The file, and how many of its cells got an apostrophe.
pub(super) fn write(table: &Table<'_>, semicolons: bool) -> io::Result<(Vec<u8>, usize)> {
    let mut builder = WriterBuilder::new();
    builder.delimiter(if semicolons { b';' } else { b',' }).terminator(Terminator::CRLF);
    // Without the byte order mark, Excel does not read the file as UTF-8.
    let (mut writer, mut guarded) = (builder.from_writer(Vec::from("\u{feff}")), 0);
    let headings =
        Vec::from_iter(table.columns.iter().map(|column| column.heading.as_str().into()));
    for row in [headings].into_iter().chain(table.cells()) {
        writer.write_record(row.into_iter().map(|cell| {
            let text = match cell {
                Value::Null => return String::new(),
                Value::Number(number) if semicolons => return number.to_string().replace('.', ","),
                Value::Number(number) => return number.to_string(),
                Value::String(text) => text,
                other => other.to_string(),
            };
            let safe = without_formulas(&text);
            guarded += usize::from(safe.len() != text.len());
            safe
        }))?;
    }
    Ok((writer.into_inner().map_err(|error| error.into_error())?, guarded))
}

/// A spreadsheet that expects another separator splits the text there, so each part is guarded.
fn without_formulas(text: &str) -> String {
    let parts = text.split_inclusive([',', ';', '\t', '\r', '\n']);
    parts
        .flat_map(|part| [if part.trim_start().starts_with(FORMULA) { "'" } else { "" }, part])
        .collect()
}
