//! The tables and charts of a stored surface as data, for an export.

use serde_json::Value;

use crate::expression::parse_template;
use crate::{Surface, data, derived};

pub struct SurfaceTable {
    /// A list, in the order of the data and with every row.
    pub rows: Value,
    pub columns: Vec<TableColumn>,
}

#[derive(Clone, Debug, Default)]
pub struct TableColumn {
    pub heading: String,
    /// Where its value is in a row. Several are joined by spaces.
    pub pointers: Vec<String>,
    /// The `type` of a rich column, such as `date` or `percent`.
    pub format: Option<String>,
    pub currency: Option<String>,
    pub divisor: Option<f64>,
}

impl TableColumn {
    pub fn of_key(key: &str) -> Self {
        let pointers = vec![format!("/{}", data::escape(key))];
        Self { heading: key.into(), pointers, ..Self::default() }
    }

    pub fn value_in(&self, row: &Value) -> Value {
        let values = self.pointers.iter().filter_map(|pointer| row.pointer(pointer));
        match (&Vec::from_iter(values.filter(|value| !value.is_null()))[..], self.divisor) {
            ([], _) => Value::Null,
            ([one], Some(divisor)) if let Some(number) = one.as_f64() => {
                derived::number(number / divisor)
            }
            ([one], _) => (*one).clone(),
            (several, _) => {
                Vec::from_iter(several.iter().map(|value| as_text(value))).join(" ").into()
            }
        }
    }
}

impl Surface {
    /// Those that the root leads to. One that is drawn in each row of a list is left out.
    pub fn tables(&self) -> Vec<SurfaceTable> {
        let shown = self.components.iter().filter(|(id, _)| !self.orphans.contains(id));
        shown
            .filter_map(|(id, component)| {
                self.rich_table(component).or_else(|| self.basic_table(id, component))
            })
            .collect()
    }

    fn rich_table(&self, component: &Value) -> Option<SurfaceTable> {
        let columns = component["columns"].as_array()?.iter().map(|column| {
            let fields = column["field"]
                .as_array()
                .map_or(std::slice::from_ref(&column["field"]), Vec::as_slice);
            TableColumn {
                heading: self.text_of(&column["heading"]),
                pointers: fields
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|field| data::resolve("", field))
                    .collect(),
                format: column["type"].as_str().map(Into::into),
                currency: column["currency"].as_str().map(Into::into),
                divisor: column["divisor"].as_f64(),
            }
        });
        let rows = match &component["rows"] {
            Value::Array(rows) => rows.iter().map(|row| self.with_values(row)).collect(),
            bound => self.list_at(bound)?,
        };
        Some(SurfaceTable { rows, columns: columns.collect() })
    }

    /// A template over a list. If it is an outline's table, its headings are beside it.
    fn basic_table(&self, id: &str, component: &Value) -> Option<SurfaceTable> {
        let rows = self.list_at(&component["children"])?;
        let table = id.strip_suffix(".rows").unwrap_or(id);
        let cells =
            self.component(&format!("{table}.row")).and_then(|row| row["children"].as_array());
        let mut columns = Vec::new();
        for (at, cell) in cells.into_iter().flatten().filter_map(Value::as_str).enumerate() {
            let heading = self
                .component(&format!("{table}.head.{at}"))
                .map(|head| self.text_of(&head["text"]));
            let text = self.component(cell).map_or(&Value::Null, |cell| &cell["text"]);
            match (heading, self.basic_column(text)) {
                (Some(heading), Some(column)) => columns.push(TableColumn { heading, ..column }),
                _ if cell.ends_with(".end") => {}
                // A cell with no heading or no field is no column, so the rows' own fields stand in.
                _ => {
                    return Some(SurfaceTable {
                        rows: derived::without_derived(&rows),
                        columns: Vec::new(),
                    });
                }
            }
        }
        let rows = if columns.is_empty() { derived::without_derived(&rows) } else { rows };
        Some(SurfaceTable { rows, columns })
    }

    /// The fields that a cell shows, with their format.
    fn basic_column(&self, text: &Value) -> Option<TableColumn> {
        let parts = match text["args"]["value"].as_str() {
            Some(template) if text["call"] == "formatString" => parse_template(template).ok()?,
            _ => vec![text.clone()],
        };
        let mut column = TableColumn::default();
        for part in &parts {
            let Some(path) = part["path"].as_str().or(part["args"]["value"]["path"].as_str())
            else {
                continue;
            };
            let mut all = self.outline.iter().flat_map(|source| &source.derived);
            let percent =
                all.find(|it| it.key == path && it.operation == derived::Operation::Percent);
            column.pointers.push(data::resolve("", percent.map_or(path, |it| it.from.as_str())));
            column.currency = part["args"]["currency"].as_str().map(Into::into);
            column.format = match percent {
                Some(_) => Some("percent".into()),
                None => (part["call"] == "formatDate").then(|| "date".into()),
            };
        }
        column.pointers.dedup();
        (!column.pointers.is_empty()).then_some(column)
    }

    fn list_at(&self, binding: &Value) -> Option<Value> {
        let path = binding["path"].as_str().filter(|path| path.starts_with('/'))?;
        data::get(&self.data, path).filter(|list| list.is_array()).cloned()
    }

    /// A row that an outline wrote out, whose cells may be bound.
    fn with_values(&self, row: &Value) -> Value {
        let Value::Array(cells) = row else { return row.clone() };
        cells.iter().map(|cell| self.value_of(cell)).collect()
    }

    fn text_of(&self, value: &Value) -> String {
        as_text(&self.value_of(value))
    }

    /// A formatted number or date is given as the data has it.
    fn value_of(&self, value: &Value) -> Value {
        let inner = &value["args"]["value"];
        match (value["path"].as_str(), value["call"].as_str()) {
            (Some(path), _) => data::get(&self.data, path).cloned().unwrap_or_default(),
            (_, Some("formatString")) => {
                let parts = parse_template(inner.as_str().unwrap_or_default()).unwrap_or_default();
                String::from_iter(parts.iter().map(|part| self.text_of(part))).into()
            }
            (_, Some(_)) => self.value_of(inner),
            (None, None) => value.clone(),
        }
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
