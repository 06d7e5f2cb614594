//! A workbook of one sheet. Text is written as text, so no cell is a formula.

use chrono::{Datelike, NaiveDate, NaiveDateTime};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use serde_json::Value;
use surfaced_catalog::TableColumn;

use super::table::Table;

/// Excel keeps 15 digits, so a longer whole number is written as text.
const LARGEST_EXACT: f64 = 1e15;
const MEASURED_ROWS: u32 = 200;
const WIDEST_PIXELS: u32 = 500;

struct Formats {
    number: Format,
    /// For a day, and for a time, if the column has dates.
    dates: Option<(Format, Format)>,
}

pub(super) fn write(table: &Table<'_>) -> Result<Vec<u8>, String> {
    let (mut workbook, bold) = (Workbook::new(), Format::new().set_bold());
    let sheet = workbook.add_worksheet();
    let failed = |error: XlsxError| format!("XLSX cannot hold these rows, but CSV may: {error}");
    for (at, column) in (0..=u16::MAX).zip(&table.columns) {
        sheet.write_with_format(0, at, &column.heading, &bold).map_err(failed)?;
    }
    let formats = Vec::from_iter(table.columns.iter().map(Formats::of));
    for (row, cells) in (1..).zip(table.cells()) {
        for (at, (cell, formats)) in (0..).zip(cells.into_iter().zip(&formats)) {
            write_cell(sheet, (row, at), cell, formats).map_err(failed)?;
        }
    }
    sheet.set_freeze_panes(1, 0).map_err(failed)?;
    sheet.set_autofit_max_row(MEASURED_ROWS).set_autofit_max_width(WIDEST_PIXELS).autofit();
    workbook.save_to_buffer().map_err(failed)
}

fn write_cell(
    sheet: &mut Worksheet,
    (row, at): (u32, u16),
    cell: Value,
    formats: &Formats,
) -> Result<(), XlsxError> {
    // Excel has no days before 1900, and no time zones.
    let (text, dates) = (cell.as_str().unwrap_or_default(), formats.dates.as_ref());
    let day = dates.and_then(|(format, _)| {
        Some((text.parse::<NaiveDate>().ok().filter(|day| day.year() >= 1900)?, format))
    });
    let time = dates.and_then(|(_, format)| {
        Some((text.parse::<NaiveDateTime>().ok().filter(|time| time.year() >= 1900)?, format))
    });
    let number = cell.as_f64().filter(|number| cell.is_f64() || number.abs() < LARGEST_EXACT);
    match cell {
        _ if let Some((day, format)) = day => sheet.write_with_format(row, at, &day, format),
        _ if let Some((time, format)) = time => sheet.write_with_format(row, at, &time, format),
        _ if let Some(number) = number => sheet.write_with_format(row, at, number, &formats.number),
        Value::Null => return Ok(()),
        Value::Bool(truth) => sheet.write_boolean(row, at, truth),
        Value::String(text) => sheet.write_string(row, at, text),
        other => sheet.write_string(row, at, other.to_string()),
    }
    .map(drop)
}

impl Formats {
    fn of(column: &TableColumn) -> Self {
        let shown_as = |pattern: &str| Format::new().set_num_format(pattern);
        let format = column.format.as_deref().unwrap_or_default();
        Self {
            number: match &column.currency {
                Some(currency) => shown_as(&format!("#,##0.00 \"{}\"", currency.replace('"', ""))),
                None if format == "percent" => shown_as("0.00%"),
                None => Format::new(),
            },
            dates: format
                .starts_with("date")
                .then(|| (shown_as("yyyy-mm-dd"), shown_as("yyyy-mm-dd hh:mm:ss"))),
        }
    }
}
