//! Hands a file to the parser of its format. Only the child process may call this.

use super::format::Format;
use super::types::{Document, Form, Hints, ReadError, Sheet};
use super::{pdf, sheets, text, word};

pub(super) fn parse(name: &str, bytes: Vec<u8>, form: Form) -> Result<Document, ReadError> {
    let format = Format::of(name);
    match (form, format) {
        (Form::Sheets(hints), _) => {
            Ok(Document { sheets: sheets_of(format, bytes, hints)?, ..Document::default() })
        }
        (Form::Source, _) | (_, Format::Plain | Format::Unknown) => text::of_plain(&bytes),
        (_, Format::Pdf) => pdf::read(&bytes),
        (_, Format::Word) => word::read(&bytes),
        (_, Format::Html) => text::of_html(&bytes),
        (_, Format::Workbook | Format::Csv) => {
            let sheets = sheets_of(format, bytes, Hints::default())?;
            Ok(Document {
                pages: sheets.iter().map(sheets::as_page).collect(),
                ..Document::default()
            })
        }
    }
}

fn sheets_of(format: Format, bytes: Vec<u8>, hints: Hints) -> Result<Vec<Sheet>, ReadError> {
    match format {
        Format::Workbook => sheets::of_workbook(&bytes, hints),
        Format::Pdf | Format::Word | Format::Html => {
            Err(ReadError::Unreadable("The file is neither CSV nor a workbook.".into()))
        }
        Format::Csv | Format::Plain | Format::Unknown => Ok(vec![sheets::of_csv(&bytes, hints)?]),
    }
}
