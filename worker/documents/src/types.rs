//! What a parser is asked, and what it answers. Both cross a pipe as JSON.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Job {
    pub name: String,
    pub form: Form,
    pub seconds: u64,
    pub memory_bytes: u64,
}

/// What to make of a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// What a person would read in it.
    Text,
    /// The characters of a text file, with any markup.
    Source,
    Sheets(Hints),
}

/// What the reader of a sheet need not work out for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    /// The number of the row with the headings, or 0 if there is none.
    pub header_row: Option<usize>,
    pub decimal_mark: Option<char>,
    pub date_order: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

/// It has pages or sheets, as its [`Form`] asked.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub pages: Vec<Page>,
    pub sheets: Vec<Sheet>,
    /// What could not be read.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    /// Such as "page 3" or "sheet Sales". `None` if the format has no pages.
    pub label: Option<String>,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sheet {
    /// A CSV file has none.
    pub name: Option<String>,
    pub columns: Vec<Column>,
    pub row_count: usize,
    /// What is not among the rows, and why a column that looks like numbers or dates is text.
    pub notes: Vec<String>,
    /// A list of lists, each with a value for every column.
    pub rows: Box<RawValue>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The currency that stood beside its numbers, or `%` if they have become fractions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

/// Dates are ISO 8601. An empty cell is null in a column of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Text,
    Number,
    Boolean,
    Date,
    Datetime,
}

/// Each is a whole sentence, without the file's name.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum ReadError {
    /// The file is the cause, so it would fail again.
    #[error("{0}")]
    Unreadable(String),
    /// It may be read on a quieter machine, or with higher limits.
    #[error("{0}")]
    Stopped(String),
}

impl ReadError {
    pub(super) fn damaged(format: &str, cause: impl std::fmt::Display) -> Self {
        Self::Unreadable(format!("The file is damaged, or it is not {format} ({cause})."))
    }

    pub(super) fn locked(what: &str) -> Self {
        Self::Unreadable(format!(
            "The {what} is locked with a password. A copy without one can be read."
        ))
    }
}

impl Document {
    pub(super) fn of_text(text: String) -> Self {
        Self { pages: vec![Page { label: None, text }], ..Self::default() }
    }
}
