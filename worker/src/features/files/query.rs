//! Filters, groups and sorts a sheet's rows. A screen holds far fewer rows than a sheet, and a model
//! cannot add them up.

use std::borrow::Cow;
use std::cmp::Ordering;

use chrono::NaiveDateTime;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use surfaced_documents::{Column, Kind, Sheet};

/// Each row repeats the columns' names, so the result can be far larger than the sheet.
const RESULT_BYTES: usize = 64 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Query {
    pub columns: Vec<String>,
    #[serde(rename = "where")]
    pub conditions: Vec<Condition>,
    pub group_by: Vec<String>,
    pub period: Option<Period>,
    pub sum: Vec<String>,
    pub average: Vec<String>,
    pub sort: Option<String>,
    pub descending: bool,
    pub offset: usize,
    pub limit: Option<usize>,
}

/// All that it gives must hold. The bounds are inclusive.
#[derive(Deserialize)]
pub(super) struct Condition {
    column: String,
    #[serde(default)]
    one_of: Vec<String>,
    contains: Option<String>,
    min: Option<String>,
    max: Option<String>,
}

/// Each is the length of its start of an ISO date.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Period {
    Day = 10,
    Month = 7,
    Year = 4,
}

pub(super) struct Found {
    pub columns: Vec<Column>,
    /// Before `offset` and `limit`.
    pub row_count: usize,
    pub next_offset: Option<usize>,
    /// A JSON list of objects.
    pub rows: String,
}

/// Each row is a JSON list, and is parsed only while it is looked at.
struct Table<'a> {
    columns: Vec<Column>,
    rows: Vec<Cow<'a, str>>,
}

impl Query {
    pub fn run(&self, sheet: &Sheet) -> Result<Found, String> {
        let rows = items(sheet.rows.get()).into_iter().map(|row| row.get().into()).collect();
        let mut table = Table { columns: sheet.columns.clone(), rows };
        for condition in &self.conditions {
            let at = table.position(&condition.column)?;
            condition.check(&table.columns[at])?;
            table.rows.retain(|row| condition.holds(&cell(row, at), table.columns[at].kind));
        }
        if !(self.group_by.is_empty() && self.sum.is_empty() && self.average.is_empty()) {
            let with_notes = |why: String| [&[why][..], &sheet.notes[..]].concat().join(" ");
            table = self.grouped(&table).map_err(with_notes)?;
        }
        if let Some(name) = &self.sort {
            table.sort(table.position(name)?, self.descending);
        }
        let shown = match &self.columns[..] {
            [] => (0..table.columns.len()).collect(),
            names => table.positions(names)?,
        };
        let row_count = table.rows.len();
        let end = self.offset.saturating_add(self.limit.unwrap_or(usize::MAX)).min(row_count);
        Ok(Found {
            rows: table.objects(&table.rows[self.offset.min(end)..end], &shown)?,
            columns: shown.iter().map(|at| table.columns[*at].clone()).collect(),
            next_offset: (end < row_count).then_some(end),
            row_count,
        })
    }

    /// One row for each group, with its `count`. Groups of dates come in their order.
    fn grouped(&self, table: &Table<'_>) -> Result<Table<'static>, String> {
        let keys = table.positions(&self.group_by)?;
        let added = table.positions(&[&self.sum[..], &self.average].concat())?;
        if let Some(at) = added.iter().find(|at| table.columns[**at].kind != Kind::Number) {
            return Err(format!("The column {:?} does not hold numbers.", table.columns[*at].name));
        }
        let is_date = |at: usize| matches!(table.columns[at].kind, Kind::Date | Kind::Datetime);
        let mut groups = IndexMap::<Vec<Value>, (usize, Vec<Sum>)>::new();
        for row in &table.rows {
            let cells = items(row);
            let key = keys.iter().map(|at| match (value(cells[*at]), self.period) {
                (Value::String(date), Some(period)) if is_date(*at) => {
                    date.get(..period as usize).into()
                }
                (other, _) => other,
            });
            let (count, sums) = groups
                .entry(key.collect())
                .or_insert_with(|| (0, vec![Sum::default(); added.len()]));
            *count += 1;
            for (sum, at) in sums.iter_mut().zip(&added) {
                if let Some(number) = value(cells[*at]).as_f64() {
                    sum.add(number);
                }
            }
        }
        let rows = groups.into_iter().map(|(mut row, (count, sums))| {
            let divisor = |at: usize, sum: &Sum| if at < self.sum.len() { 1 } else { sum.count };
            row.extend(sums.iter().enumerate().map(|(at, sum)| sum.divided_by(divisor(at, sum))));
            row.push(count.into());
            Value::from(row).to_string().into()
        });
        let mut columns =
            Vec::from_iter(keys.iter().chain(&added).map(|at| table.columns[*at].clone()));
        for (column, at) in columns.iter_mut().zip(&keys) {
            column.kind = match self.period.filter(|_| is_date(*at)) {
                Some(Period::Day) => Kind::Date,
                Some(_) => Kind::Text,
                None => column.kind,
            };
        }
        columns[keys.len() + self.sum.len()..]
            .iter_mut()
            .for_each(|column| column.name.push_str(" average"));
        columns.push(Column { name: "count".into(), kind: Kind::Number, unit: None });
        for at in 1..columns.len() {
            while columns[..at].iter().any(|earlier| earlier.name == columns[at].name) {
                columns[at].name.push_str(" 2");
            }
        }
        let mut grouped = Table { columns, rows: rows.collect() };
        if keys.first().is_some_and(|at| is_date(*at)) {
            grouped.sort(0, false);
        }
        Ok(grouped)
    }
}

impl Condition {
    /// Refuses what would match nothing for a reason that the agent cannot see.
    fn check(&self, Column { name, kind, .. }: &Column) -> Result<(), String> {
        let mut given =
            self.one_of.iter().chain(&self.min).chain(&self.max).filter(|text| !text.is_empty());
        match kind {
            Kind::Number if given.any(|text| text.parse::<f64>().is_err()) => {
                Err(format!("Compare {name:?} with numbers such as 1234.5."))
            }
            Kind::Date | Kind::Datetime if given.any(|text| !is_start_of_iso_date(text)) => {
                Err(format!(
                    "Compare {name:?} with dates such as 2026-12-31, 2026-01 or 2026-01-05T09:30."
                ))
            }
            Kind::Text
                if [&self.min, &self.max]
                    .into_iter()
                    .flatten()
                    .any(|bound| bound.starts_with(|c: char| c.is_ascii_digit())) =>
            {
                Err(format!("The column {name:?} is text, so it has no range of numbers or dates."))
            }
            _ => Ok(()),
        }
    }

    fn holds(&self, cell: &Value, kind: Kind) -> bool {
        let text = match cell {
            Value::Null => String::new(),
            Value::String(text) => text.to_lowercase(),
            other => other.to_string(),
        };
        let compare = |given: &str| match kind {
            _ if cell.is_null() => given.is_empty().then_some(Ordering::Equal),
            Kind::Number => cell.as_f64()?.partial_cmp(&given.parse().ok()?),
            // So "2026-12" stands for the whole month, and a day for all its times.
            Kind::Date | Kind::Datetime if !given.is_empty() => {
                let shared = text.len().min(given.len());
                Some(text.get(..shared)?.cmp(given.to_lowercase().get(..shared)?))
            }
            _ => Some(text.cmp(&given.to_lowercase())),
        };
        let within = |bound: &Option<String>, side: fn(Ordering) -> bool| {
            bound
                .as_deref()
                .filter(|bound| !bound.is_empty())
                .is_none_or(|bound| compare(bound).is_some_and(side))
        };
        (self.one_of.is_empty()
            || self.one_of.iter().any(|given| compare(given) == Some(Ordering::Equal)))
            && self.contains.as_ref().is_none_or(|part| text.contains(&part.to_lowercase()))
            && within(&self.min, Ordering::is_ge)
            && within(&self.max, Ordering::is_le)
    }
}

impl Table<'_> {
    fn position(&self, name: &str) -> Result<usize, String> {
        let names = || self.columns.iter().map(|column| &column.name);
        let alike = || names().position(|known| known.to_lowercase() == name.to_lowercase());
        let found = names().position(|known| known == name).or_else(alike);
        found.ok_or_else(|| {
            format!("There is no column {name:?}. There are {}.", json!(Vec::from_iter(names())))
        })
    }

    fn positions(&self, names: &[String]) -> Result<Vec<usize>, String> {
        names.iter().map(|name| self.position(name)).collect()
    }

    /// Empty cells come last either way.
    fn sort(&mut self, at: usize, is_descending: bool) {
        let mut keyed = Vec::from_iter(self.rows.drain(..).map(|row| (cell(&row, at), row)));
        keyed.sort_by(|(a, _), (b, _)| {
            let order = match (a.as_f64(), b.as_f64()) {
                (Some(a), Some(b)) => a.total_cmp(&b),
                _ => (a.as_str(), a.as_bool()).cmp(&(b.as_str(), b.as_bool())),
            };
            a.is_null().cmp(&b.is_null()).then(if is_descending { order.reverse() } else { order })
        });
        self.rows.extend(keyed.into_iter().map(|(_, row)| row));
    }

    fn objects(&self, rows: &[Cow<'_, str>], shown: &[usize]) -> Result<String, String> {
        let keys = Vec::from_iter(shown.iter().map(|at| json!(self.columns[*at].name).to_string()));
        let mut json = String::from("[");
        for (number, row) in rows.iter().enumerate() {
            json.push_str(if number == 0 { "{" } else { ",{" });
            let cells = items(row);
            for (place, (key, at)) in keys.iter().zip(shown).enumerate() {
                json.extend([if place == 0 { "" } else { "," }, key, ":", cells[*at].get()]);
            }
            json.push('}');
            if json.len() > RESULT_BYTES {
                let most = RESULT_BYTES >> 20;
                return Err(format!(
                    "A result holds {most} MiB, which is {number} of these rows. Choose `columns`, group them, or give a `limit`."
                ));
            }
        }
        Ok(json + "]")
    }
}

/// Dates are compared as text, so `2026-1-5` would come after September.
fn is_start_of_iso_date(text: &str) -> bool {
    const EARLIEST: &str = "0000-01-01T00:00:00";
    let start = text.get(..EARLIEST.len()).unwrap_or(text);
    let is_padded = start
        .bytes()
        .zip(EARLIEST.bytes())
        .all(|(it, model)| it.is_ascii_digit() == model.is_ascii_digit());
    let whole = format!("{start}{}", EARLIEST.get(start.len()..).unwrap_or_default());
    [4, 7, 10, 13, 16, 19].contains(&start.len())
        && is_padded
        && whole.parse::<NaiveDateTime>().is_ok()
}

fn items(list: &str) -> Vec<&RawValue> {
    serde_json::from_str(list).unwrap_or_default()
}

fn value(cell: &RawValue) -> Value {
    serde_json::from_str(cell.get()).unwrap_or_default()
}

fn cell(row: &str, at: usize) -> Value {
    items(row).get(at).map_or(Value::Null, |cell| value(cell))
}

/// Kahan's summation, which keeps 15 digits right however many numbers it adds.
#[derive(Clone, Default)]
struct Sum {
    total: f64,
    lost: f64,
    /// The sum without signs, to which its error is in proportion.
    scale: f64,
    count: usize,
}

impl Sum {
    fn add(&mut self, number: f64) {
        let (before, number_and_lost) = (self.total, number + self.lost);
        self.total += number_and_lost;
        self.lost = number_and_lost - (self.total - before);
        self.scale += number.abs();
        self.count += 1;
    }

    /// Without the noise in the last digits. It is null if nothing was added.
    fn divided_by(&self, divisor: usize) -> Value {
        let (value, scale) = (self.total / divisor as f64, self.scale / divisor as f64);
        let decimals = (14.0 - scale.log10().floor()).clamp(0.0, 320.0) as usize;
        let rounded = format!("{value:.decimals$}").parse::<f64>().ok().filter(|_| self.count > 0);
        // Adding zero takes the sign off a negative zero.
        rounded.and_then(|number| (number + 0.0).to_string().parse().ok()).unwrap_or_default()
    }
}
