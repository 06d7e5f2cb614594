//! The cells of each sheet of a workbook. A formula gives the value that was saved with it.

use std::io::Cursor;

use calamine::{
    Data, Ods, Range, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx,
    open_workbook_auto_from_rs,
};

use super::cell::{Cell, Grid, Row};
use super::dates;
use crate::types::ReadError;

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Grid>, ReadError> {
    let (mut workbook, mut grids) = (open(bytes)?, Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let mut range = workbook
            .worksheet_range(&sheet.name)
            .map_err(|error| ReadError::damaged("a workbook", error))?;
        let hidden =
            (sheet.visible != SheetVisible::Visible).then(|| "This sheet is hidden.".into());
        let merged = fill_merged(&mut workbook, &sheet.name, &mut range)
            .map_err(|error| ReadError::damaged("a workbook", error))?;
        let first = range.start().map_or(0, |(row, _)| row as usize) + 1;
        let rows = (first..).zip(range.into_rows());
        let rows =
            rows.map(|(number, cells)| Row { number, cells: cells.iter().map(cell).collect() });
        grids.push(Grid {
            name: Some(sheet.name),
            rows: rows.collect(),
            separator: None,
            notes: hidden.into_iter().chain(merged).collect(),
        });
    }
    Ok(grids)
}

/// A name or a date that is merged over several rows holds for each of them. An amount does not, or
/// it would be added several times, so it gets a note.
fn fill_merged(
    workbook: &mut Sheets<Cursor<&[u8]>>,
    name: &str,
    range: &mut Range<Data>,
) -> Result<Option<String>, calamine::Error> {
    // Asking for the regions reads the sheet a second time.
    let Some(((_, first_column), (last_row, last_column))) =
        range.start().zip(range.end()).filter(|_| has_gap(range, usize::MAX))
    else {
        return Ok(None);
    };
    let regions = match workbook {
        Sheets::Xlsx(file) => file.merge_cells_by_sheet_name(name)?,
        Sheets::Xlsb(file) => file.merge_cells_by_sheet_name(name)?,
        Sheets::Xls(file) => file.merge_cells_by_sheet_name(name)?,
        Sheets::Ods(_) => {
            let note = "The first column has gaps. If they are merged cells, which cannot be told in ODS, the value above holds for them.";
            return Ok(has_gap(range, 1).then(|| note.into()));
        }
    };
    let mut amounts = Vec::new();
    for region in regions.into_iter().filter(|region| region.end.0 > region.start.0) {
        let (top, column) = region.start;
        match range.get_value(region.start).cloned() {
            None | Some(Data::Empty) => {}
            Some(Data::Int(_) | Data::Float(_)) => amounts.push(top + 1),
            Some(value) => {
                for row in top..=region.end.0.min(last_row) {
                    // A row that has nothing else is only there for its height.
                    if (first_column..=last_column)
                        .any(|at| range.get_value((row, at)) != Some(&Data::Empty))
                    {
                        range.set_value((row, column), value.clone());
                    }
                }
            }
        }
    }
    Ok(amounts.iter().min().map(|row| {
        format!("A number that is merged over several rows is only in the first of them, as in row {row}.")
    }))
}

/// Whether a row that is not empty lacks a value that the row above has, in so many first columns.
fn has_gap(range: &Range<Data>, columns: usize) -> bool {
    let is_filled = |data: &Data| *data != Data::Empty;
    range.rows().zip(range.rows().skip(1)).any(|(above, row)| {
        let mut pairs = above.iter().zip(row).take(columns);
        row.iter().any(is_filled) && pairs.any(|(above, data)| is_filled(above) && !is_filled(data))
    })
}

fn open(bytes: &[u8]) -> Result<Sheets<Cursor<&[u8]>>, ReadError> {
    let file = || Cursor::new(bytes);
    open_workbook_auto_from_rs(file()).map_err(|error| {
        // Only the reader of each format tells why it failed.
        let is_locked = matches!(Xlsx::new(file()), Err(calamine::XlsxError::Password))
            || matches!(Xls::new(file()), Err(calamine::XlsError::Password))
            || matches!(Ods::new(file()), Err(calamine::OdsError::Password));
        if is_locked {
            ReadError::locked("workbook")
        } else {
            ReadError::damaged("a workbook", error)
        }
    })
}

fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty => Cell::Empty,
        Data::Bool(truth) => Cell::Boolean(*truth),
        Data::Int(number) => Cell::Number(*number as f64),
        Data::Float(number) => Cell::Number(*number),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            Cell::of_text(text)
        }
        Data::Error(error) => Cell::of_text(&error.to_string()),
        // A length of time, or a time with no day.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if time.as_f64() < 0.0 { "-" } else { "" };
            Cell::of_text(&format!(
                "{sign}{:02}:{:02}:{:02}",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            ))
        }
        Data::DateTime(time) => {
            time.as_datetime().map_or(Cell::Number(time.as_f64()), |time| dates::cell(time, ""))
        }
    }
}
