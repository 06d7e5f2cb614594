//! Finds the table in a sheet. Whatever it leaves out, apart from empty cells, it quotes in a note.

use std::cmp::Ordering;
use std::collections::HashSet;

use surfaced_shared::json::abridge;

use super::cell::{Cell, Row};
use super::{dates, numbers, totals};
use crate::types::DateOrder;

/// The headings are looked for in this many rows.
const TOP_ROWS: usize = 50;
const QUOTED_BYTES: usize = 2000;

pub(super) struct Table {
    pub columns: Vec<TableColumn>,
    /// Where each row is in the file.
    pub row_numbers: Vec<usize>,
}

pub(super) struct TableColumn {
    pub name: String,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Label,
    Number,
    Date,
}

pub(super) fn find_table(
    mut rows: Vec<Row>,
    header_row: Option<usize>,
    notes: &mut Vec<String>,
) -> Table {
    rows.retain(|row| row.filled().next().is_some());
    let first = match header_row {
        Some(number) => rows.partition_point(|row| row.number < number),
        None => first_of_table(&rows),
    };
    let above = Vec::from_iter(rows.drain(..first));
    let may_be_headings = |row: &Row| row.filled().count() > 1 && is_labels(row);
    let advice = match header_row.is_none() && above.last().is_some_and(may_be_headings) {
        true => " If the headings are there, give `header_row`.",
        false => "",
    };
    notes.extend(quoted("Above the table", &above).map(|note| note + advice));
    let has_headings = match &rows[..] {
        [] => false,
        [first, next, ..] if header_row.is_none() => !is_data(first, next),
        _ => header_row != Some(0),
    };
    let headings = if has_headings { rows.remove(0).cells } else { Vec::new() };
    if !has_headings && !rows.is_empty() && header_row.is_none() {
        notes.push("The first row looks like data, so the columns are numbered. If it has the headings, give `header_row`.".into());
    }
    if has_headings && matches!(&rows[..], [first, next, ..] if is_units(first, next)) {
        notes.extend(quoted("Under the headings, and taken for units", &[rows.remove(0)]));
    }
    let repeats = rows.extract_if(.., |row| headings.len() > 1 && row.cells == headings).count();
    notes.extend(
        (repeats > 0).then(|| format!("Rows that repeat the headings are left out: {repeats}.")),
    );
    let end = end_of_table(&rows, headings.iter().filter(|cell| cell.is_filled()).count());
    let remarks = rows.split_off(end);
    let totals = totals::take(&mut rows);
    notes.extend(quoted("Totals, and not among the rows", &totals.taken));
    notes.extend(quoted(
        "Among the rows, but perhaps totals, which a sum or a chart must then leave out",
        totals.doubtful.iter().map(|at| &rows[*at]),
    ));
    notes.extend(quoted("Below the table, and not among its rows", &remarks));
    let is_filled =
        |at: usize| rows.iter().any(|row| row.cells.get(at).is_some_and(Cell::is_filled));
    let unnamed = (0..headings.len()).find(|at| !headings[*at].is_filled() && is_filled(*at));
    if let Some(at) = unnamed.filter(|_| header_row.is_none()) {
        notes.push(format!(
            "Column {} has no heading. If the headings are in another row, give `header_row`.",
            at + 1
        ));
    }
    if let Some(long) = rows
        .iter()
        .find(|row| has_headings && row.cells.iter().skip(headings.len()).any(Cell::is_filled))
    {
        notes.push(format!("Row {} has more cells than there are headings, so its cells may be in the wrong columns.", long.number));
    }
    into_columns(&headings, rows)
}

/// A title has far fewer cells than the table, or else a row of labels that fits better follows it.
fn first_of_table(rows: &[Row]) -> usize {
    let top = &rows[..rows.len().min(TOP_ROWS)];
    let width = |row: &Row| row.filled().count();
    let is_comment = |row: &Row| matches!(row.cells.first(), Some(Cell::Text(text)) if text.starts_with("# ") && !text.starts_with("# of "));
    let widest = top.iter().filter(|row| !is_comment(row)).map(width).max().unwrap_or(0);
    let mut wide =
        (0..top.len()).filter(|at| !is_comment(&top[*at]) && width(&top[*at]) * 2 > widest);
    let Some(mut best) = wide.next() else { return 0 };
    for at in wide {
        let (row, so_far) = (&top[at], &top[best]);
        let is_after_gap = row.number > top[at - 1].number + 1;
        let is_over_data = top.get(at + 1).is_some_and(|next| !is_labels(next));
        if !is_labels(row) && width(row) == widest && is_labels(so_far) {
            break;
        }
        // A spreadsheet pads a title to the table's width, and the rows below fill that width.
        let is_under_title = so_far.cells.first().is_some_and(Cell::is_filled)
            && so_far
                .cells
                .get(width(so_far)..width(row))
                .is_some_and(|rest| !rest.iter().any(Cell::is_filled))
            && top.get(at + 1).is_some_and(|next| width(next) >= width(row));
        let starts_data = !top[at + 1..].iter().take(3).any(is_labels);
        let fits_better = match width(row).cmp(&width(so_far)) {
            Ordering::Greater => is_after_gap || is_over_data || is_under_title,
            Ordering::Equal => is_after_gap && is_over_data && (starts_data || !is_labels(so_far)),
            Ordering::Less => false,
        };
        if is_labels(row) && fits_better {
            best = at;
        }
    }
    best
}

fn is_labels(row: &Row) -> bool {
    row.filled().all(|cell| shape(cell) == Shape::Label)
}

/// Years and dates can be headings too, but not over others of their kind.
fn is_data(first: &Row, next: &Row) -> bool {
    let is_year =
        |cell: &Cell| cell.to_string().parse().is_ok_and(|year: u32| (1900..=2100).contains(&year));
    let pairs = first
        .cells
        .iter()
        .zip(&next.cells)
        .filter(|(above, below)| below.is_filled() && !is_year(above));
    let shapes = pairs.map(|(above, below)| (shape(above), shape(below)));
    let shapes = Vec::from_iter(shapes.filter(|pair| *pair != (Shape::Label, Shape::Label)));
    !shapes.is_empty() && shapes.iter().all(|(above, below)| above == below)
}

/// It has words only over numbers and dates, where a row of data would have a name too.
fn is_units(row: &Row, next: &Row) -> bool {
    let is_unit = |(at, cell): (usize, &Cell)| {
        let is_over_value = next.cells.get(at).is_some_and(|below| shape(below) != Shape::Label);
        !cell.is_filled()
            || cell.to_string() == "-"
            || (shape(cell) == Shape::Label && is_over_value)
    };
    row.cells.len() > 1 && row.cells.iter().enumerate().all(is_unit)
}

/// Remarks would be counted as data.
fn end_of_table(rows: &[Row], width: usize) -> usize {
    let is_remark = |row: &&Row| {
        width > 1
            && row.filled().count() == 1
            && shape(&row.cells[0]) == Shape::Label
            && row.cells[0].is_filled()
    };
    let remarks = rows.len() - rows.iter().rev().take_while(is_remark).count();
    // Without a gap or separators, such a row may as well be one that has only its first cell.
    let is_apart = |at: &usize| {
        rows[*at].number > rows[at - 1].number + 1 || (width > 2 && rows[*at].cells.len() == 1)
    };
    (remarks.max(1)..rows.len()).find(is_apart).unwrap_or(rows.len())
}

fn into_columns(headings: &[Cell], mut rows: Vec<Row>) -> Table {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0).max(headings.len());
    let (mut columns, mut taken) = (Vec::new(), HashSet::new());
    for at in 0..width {
        let cells = rows
            .iter_mut()
            .map(|row| row.cells.get_mut(at).map(std::mem::take).unwrap_or_default());
        let (cells, heading) =
            (Vec::from_iter(cells), headings.get(at).map(Cell::to_string).unwrap_or_default());
        let heading = match Vec::from_iter(heading.split_whitespace()).join(" ") {
            heading if !heading.is_empty() => heading,
            _ if cells.iter().any(Cell::is_filled) => format!("Column {}", columns.len() + 1),
            _ => continue,
        };
        let (mut name, mut number) = (heading.clone(), 1);
        while !taken.insert(name.clone()) {
            number += 1;
            name = format!("{heading} {number}");
        }
        columns.push(TableColumn { name, cells });
    }
    Table { columns, row_numbers: rows.iter().map(|row| row.number).collect() }
}

fn shape(cell: &Cell) -> Shape {
    match cell {
        Cell::Number(_) => Shape::Number,
        Cell::Date(_) => Shape::Date,
        Cell::Text(text)
            if numbers::is_digits(text)
                || ['.', ','].into_iter().any(|mark| numbers::read(text, mark).is_some()) =>
        {
            Shape::Number
        }
        Cell::Text(text)
            if [DateOrder::Dmy, DateOrder::Mdy]
                .into_iter()
                .any(|order| dates::read(text, order, DateOrder::Dmy).is_some()) =>
        {
            Shape::Date
        }
        _ => Shape::Label,
    }
}

fn quoted<'a>(place: &str, rows: impl IntoIterator<Item = &'a Row>) -> Option<String> {
    let line = |row: &Row| {
        format!(
            "row {}: {:?}",
            row.number,
            Vec::from_iter(row.filled().map(Cell::to_string)).join(" | ")
        )
    };
    let lines = Vec::from_iter(rows.into_iter().map(line)).join("; ");
    (!lines.is_empty()).then(|| format!("{place}, {}.", abridge(&lines, QUOTED_BYTES)))
}
