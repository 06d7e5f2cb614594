//! Finds the rows that a call names.

use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_catalog::{RawJson, StepRef, TableColumn};
use surfaced_documents::{Column, Kind};
use surfaced_shared::store::{history, surfaces};

use super::table::Rows;
use crate::features::files::read_sheet::{self, Selection};
use crate::features::files::reader::FileReader;
use crate::tools::{ToolCall, ToolError};

#[derive(Deserialize)]
pub(super) struct Source {
    step: Option<String>,
    #[serde(default)]
    pointer: String,
    surface: Option<String>,
    table: Option<usize>,
    file: Option<String>,
    sheet: Option<String>,
    rows: Option<Vec<Value>>,
}

impl Source {
    pub async fn load(self, reader: &FileReader, call: &ToolCall) -> Result<Rows, ToolError> {
        let (mut db, dialog_id) = (reader.engine.db(), call.dialog_id.into());
        // Some models fill every argument that they are offered.
        let given = |name: Option<String>| name.filter(|name| !name.is_empty());
        let rows = self.rows.filter(|rows| !rows.is_empty());
        match (given(self.step), given(self.surface), given(self.file), rows) {
            (Some(step), None, None, None) => {
                let step = StepRef::from_json(&json!(step)).map_err(ToolError::Refused)?;
                let record = history::step(&mut db, dialog_id, step.turn, step.step).await?;
                let Some((record, data)) =
                    record.as_ref().and_then(|record| Some((record, record.data()?)))
                else {
                    return Err(ToolError::Refused(format!(
                        "Step {step} has no data. For an attached sheet, give its `file`."
                    )));
                };
                let pointer = self.pointer.trim_end_matches('/');
                Ok(
                    match record.step.builtin
                        && record.step.tool == read_sheet::NAME
                        && ["", "/rows"].contains(&pointer)
                    {
                        true => of_sheet(data.clone()),
                        false => Rows {
                            data: data.clone(),
                            pointer: pointer.into(),
                            columns: Vec::new(),
                        },
                    },
                )
            }
            (None, Some(id), None, None) => {
                let stored = surfaces::named(&mut db, dialog_id, &[&id]).await?.pop();
                let missing = "No earlier turn has drawn that surface. Export the step that its rows come from.";
                let mut tables = stored.ok_or(ToolError::Refused(missing.into()))?.surface.tables();
                let number = self.table.or((tables.len() == 1).then_some(1));
                let Some(at) =
                    number.and_then(|number| number.checked_sub(1)).filter(|at| *at < tables.len())
                else {
                    let headings = tables.iter().map(|table| {
                        Vec::from_iter(table.columns.iter().map(|column| &column.heading))
                    });
                    let all = json!(Vec::from_iter(headings));
                    return Err(ToolError::Refused(format!(
                        "Give `table`, from 1. The surface's tables have these headings: {all}."
                    )));
                };
                let table = tables.swap_remove(at);
                Ok(Rows { data: table.rows.into(), pointer: String::new(), columns: table.columns })
            }
            (None, None, Some(name), None) => {
                let file = reader.find(&call.owner, dialog_id, &name).await?;
                let selection = Selection { sheet: self.sheet, ..Selection::default() };
                read_sheet::rows(reader, dialog_id, &file, selection).await.map(of_sheet)
            }
            (None, None, None, Some(rows)) => Ok(Rows {
                data: Value::from(rows).into(),
                pointer: String::new(),
                columns: Vec::new(),
            }),
            _ => Err(ToolError::Refused(
                "Give exactly one of `step`, `surface`, `file` and `rows`.".into(),
            )),
        }
    }
}

fn of_sheet(result: RawJson) -> Rows {
    let columns: Vec<Column> =
        serde_json::from_str(result.pointer("/columns").unwrap_or_default()).unwrap_or_default();
    let columns = columns.into_iter().map(|Column { name, kind, unit }| {
        let format = match (kind, unit.as_deref()) {
            (Kind::Date | Kind::Datetime, _) => Some("date"),
            (_, Some("%")) => Some("percent"),
            _ => None,
        };
        TableColumn {
            format: format.map(Into::into),
            currency: unit.filter(|unit| unit != "%"),
            ..TableColumn::of_key(&name)
        }
    });
    Rows { columns: columns.collect(), data: result, pointer: "/rows".into() }
}
