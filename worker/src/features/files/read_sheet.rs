//! `read_sheet`: the typed rows of a CSV file or a workbook, for a screen or a tool to refer to.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_catalog::RawJson;
use surfaced_documents::{Form, Hints, Sheet};
use surfaced_shared::domain::DialogId;
use surfaced_shared::features::files::{File, FileName};

use super::query::Query;
use super::reader::{FileReader, SheetSize};
use crate::tools::{RawOutput, Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

pub(super) const NAME: &str = "read_sheet";

pub(super) struct ReadSheet(pub Arc<FileReader>);

/// Which rows of a file are wanted.
#[derive(Default, Deserialize)]
pub(super) struct Selection {
    pub sheet: Option<String>,
    #[serde(flatten)]
    pub hints: Hints,
    #[serde(flatten)]
    pub query: Query,
}

#[derive(Deserialize)]
struct Arguments {
    name: FileName,
    #[serde(flatten)]
    selection: Selection,
}

#[async_trait]
impl Tool for ReadSheet {
    fn spec(&self) -> ToolSpec {
        let (text, count) =
            (json!({ "type": "string" }), json!({ "type": "integer", "minimum": 0 }));
        let texts = json!({ "type": "array", "items": text });
        let condition = json!({
            "type": "object",
            "properties": { "column": text, "one_of": texts, "contains": text, "min": text, "max": text },
            "required": ["column"],
            "additionalProperties": false,
        });
        let schema = json!({
            "type": "object",
            "properties": {
                "name": text,
                "sheet": text,
                "columns": texts,
                "where": { "type": "array", "items": condition },
                "group_by": texts,
                "period": { "type": "string", "enum": ["day", "month", "year"], "description": "For dates in group_by" },
                "sum": texts,
                "average": texts,
                "sort": text,
                "descending": { "type": "boolean" },
                "offset": count,
                "limit": count,
                "header_row": count,
                "decimal_mark": { "type": "string", "enum": [".", ","] },
                "date_order": { "type": "string", "enum": ["dmy", "mdy", "ymd"] },
            },
            "required": ["name"],
            "additionalProperties": false,
        });
        let description = "Reads a CSV file or a workbook's sheet as typed `rows`, to show, chart or \
            pass on by reference. It can filter, group, add up and sort them, so never do that \
            yourself. Give the last three arguments only if its notes ask for them.";
        ToolSpec::read(NAME, description, schema).with_timeout(self.0.time_limit())
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        self.call_unparsed(call).await?.parse()
    }

    async fn call_unparsed(&self, call: ToolCall) -> Result<RawOutput, ToolError> {
        let (Arguments { name, selection }, dialog_id) = (call.parse()?, call.dialog_id.into());
        let file = self.0.find(&call.owner, dialog_id, name.as_str()).await?;
        rows(&self.0, dialog_id, &file, selection).await.map(RawOutput::Trusted)
    }
}

/// The tool's result.
pub(super) async fn rows(
    reader: &FileReader,
    dialog_id: DialogId,
    file: &File,
    Selection { sheet, hints, query }: Selection,
) -> Result<RawJson, ToolError> {
    let mut open = reader.open(dialog_id, file, Form::Sheets(hints)).await?;
    let sheets = &open.contents.sheets;
    let number = choose(sheets, sheet.as_deref()).map_err(ToolError::Refused)?;
    let mut about = json!({});
    if let Some(name) = &sheets[number].name {
        about["sheet"] = json!(name);
    }
    if sheets.len() > 1 {
        about["sheets"] = json!(sheets);
    }
    let turn = reader.sheet_turns.take().await;
    let stored = open.parts(number..number + 1).await?.concat();
    let screen_bytes = reader.engine.config.limits.ui.data_bytes;
    turn.off_the_runtime(move || {
        let sheet: Sheet = serde_json::from_slice(&stored).map_err(|error| error.to_string())?;
        drop(stored);
        let found = query.run(&sheet)?;
        let mut notes = sheet.notes.clone();
        if found.columns.iter().any(|column| column.name.contains(['/', ':', '|', '{', '}', '*'])) {
            notes.push("In an outline, write a column's name without its punctuation.".into());
        }
        if found.rows.len() > screen_bytes {
            notes.push("These rows are too many for a screen. Group them, or choose some.".into());
        }
        (about["columns"], about["row_count"]) = (json!(found.columns), found.row_count.into());
        if let Some(offset) = found.next_offset {
            about["next_offset"] = offset.into();
        }
        if !notes.is_empty() {
            about["notes"] = notes.into();
        }
        with_rows(&about, &found.rows).map_err(|error| error.to_string())
    })
    .await
}

/// By default the one with most rows, since the first is often a cover.
fn choose(sheets: &[SheetSize], wanted: Option<&str>) -> Result<usize, String> {
    let found = match wanted.filter(|name| !name.is_empty()) {
        None => (0..sheets.len()).rev().max_by_key(|at| sheets[*at].row_count),
        Some(wanted) => {
            let is_wanted =
                |name: &String| name.trim().to_lowercase() == wanted.trim().to_lowercase();
            sheets.iter().position(|sheet| sheet.name.as_ref().is_none_or(is_wanted))
        }
    };
    let names = Vec::from_iter(sheets.iter().map(|sheet| &sheet.name));
    found.ok_or_else(|| format!("There is no such sheet. The file has {}.", json!(names)))
}

/// The rows stay text, since as a tree they would take many times the room.
fn with_rows(about: &Value, rows: &str) -> serde_json::Result<RawJson> {
    let about = about.to_string();
    serde_json::from_str(&format!("{},\"rows\":{rows}}}", &about[..about.len() - 1]))
}
