//! The cells of each sheet of a workbook. A formula gives the value that was saved with it.

use std::io::Cursor;

use calamine::{
    Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx, open_workbook_auto_from_rs,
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
        let range = workbook
            .worksheet_range(&sheet.name)
            .map_err(|error| ReadError::damaged("a workbook", error))?;
        let first = range.start().map_or(0, |(row, _)| row as usize) + 1;
        let rows = (first..).zip(range.into_rows());
        let rows =
            rows.map(|(number, cells)| Row { number, cells: cells.iter().map(cell).collect() });
        let hidden =
            (sheet.visible != SheetVisible::Visible).then(|| "This sheet is hidden.".into());
        grids.push(Grid {
            name: Some(sheet.name),
            rows: rows.collect(),
            is_comma_separated: false,
            notes: hidden.into_iter().collect(),
        });
    }
    Ok(grids)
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
