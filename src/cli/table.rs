//! What the operator's commands print: columns for a person, or JSON for a program.

use std::fmt::Write;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde_json::Value;

use super::output::print;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    /// Prints `json`, or else `rows` under `header`.
    pub fn print<const N: usize>(
        self,
        json: Value,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Result<()> {
        if self.json {
            return print(format!("{json:#}"));
        }
        print_columns(std::iter::once(header.map(String::from)).chain(rows).map(Vec::from))
    }
}

/// Prints rows of the same length, with their cells lined up.
pub(super) fn print_columns(rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().map(|cell| inert(cell)))));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths = Vec::from_iter((0..rows.first().map_or(0, Vec::len)).filter_map(width));
    let mut text = String::new();
    for row in &rows {
        for (cell, &width) in row.iter().zip(&widths) {
            write!(text, "{cell:width$}  ")?;
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    print(text.strip_suffix('\n').unwrap_or_default())
}

/// Users and agents wrote some of this text, and it must not steer the operator's terminal.
pub(super) fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

pub(super) fn time(at: DateTime<Utc>) -> String {
    at.format("%FT%TZ").to_string()
}
