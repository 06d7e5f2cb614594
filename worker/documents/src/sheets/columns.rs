//! Gives each column a type, if all its cells have it and can be read in only one way.

use std::collections::BTreeSet;

use surfaced_shared::json::abridge;

use super::cell::Cell;
use super::layout::{Table, TableColumn};
use super::{dates, numbers, outline_numbers};
use crate::types::{Column, DateOrder, Hints, Kind};

/// What stands for "no value" among numbers or dates. In a column of text it stays.
const MISSING: [&str; 19] = [
    "-", "–", "—", "--", "na", "n/a", "n.a.", "nan", "null", "none", "k.a.", "\\n", "#n/a", "#nv",
    "#div/0!", "#value!", "#ref!", "#num!", "#name?",
];

/// One way to read the text of a column's cells.
#[derive(Clone, Copy, PartialEq)]
enum Convention {
    Number(char),
    /// Dates with dots have the day first, as nearly everyone writes them.
    Date(DateOrder),
    /// The order holds for dates with dots too.
    StrictDate(DateOrder),
    Boolean,
}

const CONVENTIONS: [Convention; 6] = [
    Convention::Number('.'),
    Convention::Number(','),
    Convention::Date(DateOrder::Dmy),
    Convention::Date(DateOrder::Mdy),
    Convention::Date(DateOrder::Ymd),
    Convention::Boolean,
];

/// A column as a convention reads it.
struct Reading {
    convention: Convention,
    cells: Vec<Cell>,
    unit: Option<&'static str>,
}

/// The conventions that read all of a column, and whether they give the same values.
struct Fit {
    conventions: Vec<Convention>,
    /// The first cell on which they differ.
    doubtful: Option<usize>,
    /// A cell that is the same number as another, but may be another item of an outline.
    twin: Option<usize>,
}

pub(super) fn give_types(
    table: &mut Table,
    hints: Hints,
    separator: Option<u8>,
    notes: &mut Vec<String>,
) -> Vec<Column> {
    let fits = Vec::from_iter(table.columns.iter().map(|column| Fit::of(&column.cells)));
    let shown = shown(&fits, separator);
    let mut columns = Vec::new();
    for (TableColumn { name, cells }, fit) in table.columns.iter_mut().zip(fits) {
        let mut note = |what: String| notes.push(format!("The column {name:?} {what}."));
        let quote = |at: usize| {
            format!("{:?} in row {}", abridge(&cells[at].to_string(), 80), table.row_numbers[at])
        };
        let told = fit.told(cells, hints);
        let tenth_item = outline_numbers::tenth_item(cells).filter(|_| fit.is_decimal());
        let convention = match (told, fit.doubtful) {
            _ if tenth_item.is_some() => None,
            (Some(told), _) => Some(told),
            (None, None) => fit.conventions.first().copied(),
            (None, Some(at)) => {
                let has_commas =
                    cells.iter().any(|cell| matches!(cell, Cell::Text(text) if text.contains(',')));
                let (convention, why) = settle(
                    &fit.conventions,
                    &shown,
                    separator == Some(b',') && !has_commas,
                    &quote(at),
                );
                note(why);
                convention
            }
        };
        if let Some(at) = tenth_item {
            note(format!("stays text, since {} looks like the number of an item", quote(at)));
        } else if let Some(at) = fit.twin {
            note(format!(
                "has {} read as a decimal, so that it equals another of its values",
                quote(at)
            ));
        } else if convention.is_none() && fit.conventions.is_empty() && !cells.is_empty() {
            why_text(cells, quote).into_iter().for_each(&mut note);
        } else if let Some(Convention::Date(order)) = convention
            && let Some(at) = may_have_year_first(cells, order)
        {
            note(format!(
                "has {} read with the day first. If the year is first, give `date_order`",
                quote(at)
            ));
        }
        let (kind, unit) = match convention.and_then(|convention| convention.read_all(cells)) {
            Some(reading) => {
                let mut emptied = (0..cells.len())
                    .filter(|at| cells[*at].is_filled() && !reading.cells[*at].is_filled());
                if let Some(first) = emptied.next() {
                    note(format!(
                        "has null for {} and {} more like it",
                        quote(first),
                        emptied.count()
                    ));
                }
                let (kind, unit) = (reading.kind(), reading.unit);
                *cells = reading.cells;
                (kind, unit)
            }
            None => (Kind::Text, None),
        };
        if kind == Kind::Number && may_be_days(name, cells) {
            note("may hold dates as Excel counts them, in days since 1899-12-30".into());
        }
        cells.iter_mut().for_each(|cell| conform(cell, kind));
        columns.push(Column { name: name.clone(), kind, unit: unit.map(Into::into) });
    }
    columns
}

/// A column that only one convention reads shows how the file's author writes.
fn shown(fits: &[Fit], separator: Option<u8>) -> Vec<Convention> {
    let telling = fits.iter().filter(|fit| fit.conventions.len() == 1 && fit.twin.is_none());
    let mut shown = Vec::from_iter(telling.map(|fit| fit.conventions[0]));
    // Semicolons go with decimal commas, so a point may well be part of a code.
    if separator == Some(b';') && !shown.contains(&Convention::Number(',')) {
        shown.retain(|convention| *convention != Convention::Number('.'));
    }
    shown
}

/// The first cell such as `26.12.31`, if all dates with dots could be read that way round too.
fn may_have_year_first(cells: &[Cell], order: DateOrder) -> Option<usize> {
    let mut first = None;
    for (at, cell) in cells.iter().enumerate() {
        let Cell::Text(text) = cell else { continue };
        if text.matches('.').count() > 1 && !is_missing(cell) {
            let year_first = dates::read(text, order, DateOrder::Ymd)?;
            if first.is_none() && dates::read(text, order, DateOrder::Dmy)? != year_first {
                first = Some(at);
            }
        }
    }
    first
}

/// The convention for a column that several read differently, and what to say about it.
fn settle(
    fitting: &[Convention],
    shown: &[Convention],
    has_only_points: bool,
    cell: &str,
) -> (Option<Convention>, String) {
    let seen =
        Vec::from_iter(fitting.iter().copied().filter(|convention| shown.contains(convention)));
    let (convention, because) = match (&seen[..], fitting[0]) {
        ([only], _) => (*only, "as in the other columns"),
        ([], Convention::Number(_)) if has_only_points => {
            (Convention::Number('.'), "since commas separate the cells")
        }
        (_, Convention::Number(_)) => {
            return (
                None,
                format!(
                    "stays text, since the mark in {cell} may be for decimals or for thousands. Ask the user, and give `decimal_mark`"
                ),
            );
        }
        _ => {
            return (
                None,
                format!(
                    "stays text, since the order of day, month and year in {cell} is ambiguous. Ask the user, and give `date_order`"
                ),
            );
        }
    };
    let how = match convention {
        Convention::Number(mark) => format!("with the decimal mark \"{mark}\""),
        Convention::Date(DateOrder::Mdy) => "with the month first".into(),
        Convention::Date(DateOrder::Ymd) => "with the year first".into(),
        _ => "with the day first".into(),
    };
    (Some(convention), format!("has {cell} read {how}, {because}"))
}

/// Only a column that looks like numbers or dates needs a reason.
fn why_text(cells: &[Cell], quote: impl Fn(usize) -> String) -> Option<String> {
    const SAMPLED: usize = 100;
    let sample = Vec::from_iter(cells.iter().filter(|cell| cell.is_filled()).take(SAMPLED));
    if sample.is_empty() {
        return Some("has no values".into());
    }
    let reads = |convention: Convention, cell: &Cell| convention.read(cell).is_some();
    let counts = CONVENTIONS
        .into_iter()
        .rev()
        .map(|it| (it, sample.iter().filter(|cell| reads(it, cell)).count()));
    let (best, count) = counts.max_by_key(|(_, count)| *count)?;
    if count * 2 < sample.len() || sample.iter().all(|cell| is_missing(cell)) {
        return None;
    }
    Some(
        match cells
            .iter()
            .position(|cell| cell.is_filled() && !is_missing(cell) && !reads(best, cell))
        {
            Some(at)
                if numbers::is_digits(&cells[at].to_string())
                    && matches!(best, Convention::Number(_)) =>
            {
                format!("stays text, since {} would lose digits as a number", quote(at))
            }
            Some(at) => {
                format!("stays text, since {} is not written like its other values", quote(at))
            }
            None => "stays text, since its values have different units".into(),
        },
    )
}

/// A date that has lost its format is a number, and nothing proves that it was a date.
fn may_be_days(name: &str, cells: &[Cell]) -> bool {
    const FROM_1982_TO_2064: std::ops::Range<f64> = 30_000.0..60_000.0;
    let name = name.to_lowercase();
    ["dat", "day", "fecha", "дат", "日"].iter().any(|word| name.contains(word))
        && cells
            .iter()
            .all(|cell| !matches!(cell, Cell::Number(day) if !FROM_1982_TO_2064.contains(day)))
}

fn conform(cell: &mut Cell, kind: Kind) {
    match (kind, &*cell) {
        (Kind::Text, Cell::Number(_) | Cell::Boolean(_)) => {
            *cell = Cell::Text(cell.to_string().into())
        }
        (Kind::Datetime, Cell::Date(day)) if !day.contains('T') => {
            *cell = Cell::Date(format!("{day}T00:00:00").into())
        }
        _ => {}
    }
}

fn is_missing(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if MISSING.iter().any(|mark| text.eq_ignore_ascii_case(mark)))
}

impl Fit {
    fn of(cells: &[Cell]) -> Self {
        let mut readings =
            CONVENTIONS.into_iter().filter_map(|convention| convention.read_all(cells));
        let mut fit = Self { conventions: Vec::new(), doubtful: None, twin: None };
        let Some(first) = readings.next() else { return fit };
        fit.conventions.push(first.convention);
        for other in readings {
            fit.conventions.push(other.convention);
            fit.doubtful = fit
                .doubtful
                .or_else(|| first.cells.iter().zip(&other.cells).position(|(a, b)| a != b));
        }
        if fit.is_decimal() {
            fit.twin = outline_numbers::twin(cells);
        }
        fit
    }

    fn is_decimal(&self) -> bool {
        self.conventions == [Convention::Number('.')]
    }

    /// The convention of a hint, if it reads all cells.
    fn told(&self, cells: &[Cell], hints: Hints) -> Option<Convention> {
        let given =
            [hints.decimal_mark.map(Convention::Number), hints.date_order.map(Convention::Date)];
        let strict = hints.date_order.map(Convention::StrictDate);
        let fitting = || self.conventions.iter().copied().find(|it| given.contains(&Some(*it)));
        strict.filter(|strict| strict.read_all(cells).is_some()).or_else(fitting)
    }
}

impl Convention {
    fn read(self, cell: &Cell) -> Option<(Cell, Option<&'static str>)> {
        let value = match (self, cell) {
            (Self::Number(mark), Cell::Text(text)) => {
                return numbers::read(text, mark)
                    .map(|(number, unit)| (Cell::Number(number), unit));
            }
            (Self::Date(order), Cell::Text(text)) => dates::read(text, order, DateOrder::Dmy)?,
            (Self::StrictDate(order), Cell::Text(text)) => dates::read(text, order, order)?,
            (Self::Boolean, Cell::Text(text)) => match &*text.to_lowercase() {
                "true" | "wahr" | "vrai" | "verdadero" | "истина" => Cell::Boolean(true),
                "false" | "falsch" | "faux" | "falso" | "ложь" => Cell::Boolean(false),
                _ => return None,
            },
            (Self::Number(_), Cell::Number(_))
            | (Self::Date(_) | Self::StrictDate(_), Cell::Date(_))
            | (Self::Boolean, Cell::Boolean(_)) => cell.clone(),
            _ => return None,
        };
        Some((value, None))
    }

    fn read_all(self, cells: &[Cell]) -> Option<Reading> {
        let (mut read, mut units) = (Vec::new(), BTreeSet::new());
        for cell in cells {
            if !cell.is_filled() || is_missing(cell) {
                read.push(Cell::Empty);
                continue;
            }
            let (value, unit) = self.read(cell)?;
            units.insert(unit);
            read.push(value);
        }
        // An amount may lack its currency, but "5" among percentages may mean either.
        if units.len() > 1 && !units.contains(&Some("%")) {
            units.remove(&None);
        }
        let unit = units.pop_first().filter(|_| units.is_empty())?;
        Some(Reading { convention: self, cells: read, unit })
    }
}

impl Reading {
    fn kind(&self) -> Kind {
        let has_time = |cell: &Cell| matches!(cell, Cell::Date(date) if date.contains('T'));
        match self.convention {
            Convention::Number(_) => Kind::Number,
            Convention::Boolean => Kind::Boolean,
            _ if self.cells.iter().any(has_time) => Kind::Datetime,
            Convention::Date(_) | Convention::StrictDate(_) => Kind::Date,
        }
    }
}
