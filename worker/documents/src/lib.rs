//! Reads the files that people have: PDF, Word, HTML, workbooks, CSV and plain text. Each is parsed
//! in a child process, where a parser's panic, memory and time cannot hurt the worker.

mod child;
mod format;
mod parse;
mod pdf;
mod process;
mod sheets;
mod text;
mod types;
mod word;

pub use format::Format;
pub use process::{Limits, read};
pub use types::{Column, DateOrder, Document, Form, Hints, Kind, Page, ReadError, Sheet};

/// Whether the name is that of a format with text in it.
pub fn is_document(name: &str) -> bool {
    Format::of(name) != Format::Unknown
}
