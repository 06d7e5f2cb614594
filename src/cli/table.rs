//! What the operator's commands print: columns for a person, or JSON for a program.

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
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}"));
        print(cells.collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// Users and agents wrote some of this text, and it must not steer the operator's terminal.
pub(super) fn inert(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}

pub(super) fn time(at: DateTime<Utc>) -> String {
    at.format("%FT%TZ").to_string()
}
