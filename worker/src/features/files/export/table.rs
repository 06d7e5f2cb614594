//! JSON rows as a grid of cells.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use surfaced_catalog::{RawJson, TableColumn};

/// A workbook is built in memory, at about 100 bytes a cell.
const MOST_CELLS: usize = 3_000_000;

pub(super) struct Rows {
    pub data: RawJson,
    /// Where the list is in `data`.
    pub pointer: String,
    /// If there are none, each field of the rows is one.
    pub columns: Vec<TableColumn>,
}

#[derive(Deserialize)]
pub(super) struct ChosenColumn {
    /// A known column's heading, a field, or a path such as `customer/name`.
    field: String,
    heading: Option<String>,
}

pub(super) struct Table<'a> {
    pub columns: Vec<TableColumn>,
    rows: Vec<&'a RawValue>,
}

impl Rows {
    pub fn table(&self, chosen: Vec<ChosenColumn>) -> Result<Table<'_>, String> {
        let part = self.data.pointer(&self.pointer);
        let rows =
            list_in(part.ok_or_else(|| format!("The data has nothing at {:?}.", self.pointer))?)?;
        let mut columns = self.columns.clone();
        if columns.is_empty() {
            columns = columns_of(&rows);
        }
        let mut table = Table { columns, rows };
        if !chosen.is_empty() {
            table.columns =
                chosen.into_iter().map(|it| table.column(it)).collect::<Result<_, _>>()?;
        }
        match table.columns.len().saturating_mul(table.rows.len().max(1)) {
            0 => Err("There are no rows to export.".into()),
            1..=MOST_CELLS => Ok(table),
            cells => Err(format!("That is {cells} cells, and an export may have {MOST_CELLS}.")),
        }
    }
}

impl Table<'_> {
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = Vec<Value>> {
        self.rows.iter().map(|row| {
            let row = parse(row);
            self.columns.iter().map(|column| column.value_in(&row)).collect()
        })
    }

    fn column(&self, ChosenColumn { field, heading }: ChosenColumn) -> Result<TableColumn, String> {
        let pointer = format!("/{}", field.trim_start_matches('/'));
        let known = self
            .columns
            .iter()
            .find(|known| known.heading == field || known.pointers == [pointer.as_str()]);
        let column = match known {
            Some(known) => known.clone(),
            None if self.rows.is_empty()
                || self.rows.iter().any(|row| parse(row).pointer(&pointer).is_some()) =>
            {
                TableColumn { pointers: vec![pointer], ..TableColumn::of_key(&field) }
            }
            None => {
                let known =
                    json!(Vec::from_iter(self.columns.iter().map(|column| &column.heading)));
                return Err(format!("No row has the field {field:?}. There are {known}."));
            }
        };
        Ok(TableColumn { heading: heading.unwrap_or(column.heading), ..column })
    }
}

fn parse(row: &RawValue) -> Value {
    serde_json::from_str(row.get()).unwrap_or_default()
}

/// A list, the only list that an object has, or else the value as one row.
fn list_in(json: &str) -> Result<Vec<&RawValue>, String> {
    let fields: IndexMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    let lists = Vec::from_iter(fields.iter().filter(|(_, value)| value.get().starts_with('[')));
    let rows = match lists[..] {
        [] if json.starts_with('[') => serde_json::from_str(json),
        [] => serde_json::from_str(json).map(|row| vec![row]),
        [(_, list)] => serde_json::from_str((*list).get()),
        _ => {
            let names = json!(Vec::from_iter(lists.iter().map(|(name, _)| name)));
            return Err(format!("The data has the lists {names}. Choose one by `pointer`."));
        }
    };
    rows.map_err(|error| error.to_string())
}

/// Every field that any row has, in the order of their first use.
fn columns_of(rows: &[&RawValue]) -> Vec<TableColumn> {
    let mut keys = IndexSet::new();
    for row in rows {
        match parse(row) {
            Value::Object(fields) => keys.extend(fields.into_iter().map(|(key, _)| Some(key))),
            Value::Array(cells) => keys.extend((0..cells.len()).map(|at| Some(at.to_string()))),
            Value::Null => {}
            _ => keys.extend([None]),
        }
    }
    let whole = || TableColumn { pointers: vec![String::new()], ..TableColumn::of_key("value") };
    keys.iter().map(|key| key.as_deref().map_or_else(whole, TableColumn::of_key)).collect()
}
