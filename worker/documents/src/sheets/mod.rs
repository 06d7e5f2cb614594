//! Turns a CSV file or a workbook into typed rows: `csv` and `workbook` give cells, `layout` finds
//! the table among them, and `columns` gives each column its type.

mod cell;
mod columns;
mod csv;
mod dates;
mod layout;
mod numbers;
mod outline_numbers;
mod totals;
mod workbook;

use serde_json::Value;
use serde_json::value::RawValue;

use super::text;
use super::types::{Hints, Page, ReadError, Sheet};
use cell::Grid;

pub(super) fn of_csv(bytes: &[u8], hints: Hints) -> Result<Sheet, ReadError> {
    let (text, notes) = text::decode(bytes)?;
    typed(Grid { notes, ..csv::read(&text)? }, hints)
}

pub(super) fn of_workbook(bytes: &[u8], hints: Hints) -> Result<Vec<Sheet>, ReadError> {
    workbook::read(bytes)?.into_iter().map(|grid| typed(grid, hints)).collect()
}

fn typed(
    Grid { name, rows, separator, mut notes }: Grid,
    hints: Hints,
) -> Result<Sheet, ReadError> {
    let mut table = layout::find_table(rows, hints.header_row, &mut notes);
    let columns = columns::give_types(&mut table, hints, separator, &mut notes);
    let row_count = table.row_numbers.len();
    let row = |at: usize| Vec::from_iter(table.columns.iter().map(|column| &column.cells[at]));
    let mut json = Vec::new();
    let rows = serde::Serializer::collect_seq(
        &mut serde_json::Serializer::new(&mut json),
        (0..row_count).map(row),
    )
    .and_then(|()| serde_json::from_slice::<Box<RawValue>>(&json))
    .map_err(|error| ReadError::damaged("a sheet", error))?;
    Ok(Sheet { name, columns, row_count, notes, rows })
}

/// Each row is a line that names its columns, so that any part of the text stands alone.
pub(super) fn as_page(sheet: &Sheet) -> Page {
    let mut text = String::from_iter(sheet.notes.iter().map(|note| format!("({note})\n")));
    for row in serde_json::from_str::<Vec<&RawValue>>(sheet.rows.get()).unwrap_or_default() {
        let cells: Vec<Value> = serde_json::from_str(row.get()).unwrap_or_default();
        let named = sheet.columns.iter().zip(cells).filter_map(|(column, cell)| match cell {
            Value::Null => None,
            Value::String(words) => Some(format!("{}: {}", column.name, words.replace('\n', " "))),
            other => Some(format!("{}: {other}", column.name)),
        });
        text.extend([&Vec::from_iter(named).join("; "), "\n"]);
    }
    Page { label: sheet.name.as_ref().map(|name| format!("sheet {name}")), text }
}

#[cfg(test)]
mod tests;
