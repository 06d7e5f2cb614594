//! `export_table`: rows that the agent names, and never types, become a CSV or XLSX file.

mod csv;
mod source;
mod table;
mod xlsx;

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use surfaced_shared::features::files::{self, FileName, IfExists, shown_to_agent};

use super::reader::FileReader;
use super::tools::read_back;
use crate::features::tool_support::lease_of;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};
use source::Source;
use table::ChosenColumn;

pub(super) struct ExportTable(pub Arc<FileReader>);

#[derive(Deserialize)]
struct Arguments {
    name: FileName,
    #[serde(default)]
    columns: Vec<ChosenColumn>,
    #[serde(default)]
    semicolons: bool,
    #[serde(flatten)]
    source: Source,
}

#[async_trait]
impl Tool for ExportTable {
    fn spec(&self) -> ToolSpec {
        let text = json!({ "type": "string" });
        let described = |description: &str| json!({ "type": "string", "description": description });
        let column = json!({ "type": "object", "properties": { "field": text, "heading": text }, "required": ["field"] });
        let schema = json!({
            "type": "object",
            "properties": {
                "name": described("Ends in .xlsx or .csv"),
                "step": described("\"2\", or \"12.2\" for an earlier turn's"),
                "pointer": described("JSON Pointer to the list in that step's data"),
                "surface": text,
                "table": { "type": "integer", "minimum": 1, "description": "Which of the surface's tables and charts" },
                "file": text,
                "sheet": text,
                "rows": { "type": "array", "items": { "type": "object" } },
                "columns": { "type": "array", "items": column, "description": "By default, all" },
                "semicolons": { "type": "boolean", "description": "For CSV, where numbers have a decimal comma" },
            },
            "required": ["name"],
        });
        let description = "Makes a spreadsheet that the user gets as a download under your answer. Give one \
            source: a tool's result by `step`, a table on a `surface` of an earlier turn, a `file` with \
            a sheet, or `rows` that exist nowhere else.";
        let spec = ToolSpec::write("export_table", description, schema);
        spec.with_title("Export {name}").with_timeout(self.0.time_limit()).checked_by_code()
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let Arguments { name, columns, semicolons, source } = call.parse()?;
        let is_xlsx = match name
            .as_str()
            .rsplit_once('.')
            .map(|(_, end)| end.to_ascii_lowercase())
            .as_deref()
        {
            Some("xlsx") => true,
            Some("csv") => false,
            _ => return Err(ToolError::Refused("The name must end in .xlsx or .csv.".into())),
        };
        let rows = source.load(&self.0, &call).await?;
        let turn = self.0.sheet_turns.take().await;
        let (bytes, mut result) = turn.off_the_runtime(move || {
            let table = rows.table(columns)?;
            let headings = Vec::from_iter(table.columns.iter().map(|column| &column.heading));
            let mut result = json!({ "row_count": table.row_count(), "columns": headings });
            if is_xlsx {
                return Ok((xlsx::write(&table)?, result));
            }
            let (bytes, guarded) = csv::write(&table, semicolons).map_err(|error| error.to_string())?;
            if guarded > 0 {
                result["note"] = format!("Cells that got an apostrophe, so that no spreadsheet runs them: {guarded}. XLSX needs none.").into();
            }
            Ok((bytes, result))
        })
        .await?;
        // It must replace neither the user's upload nor an earlier answer's download.
        let (engine, new) = (&self.0.engine, [(name, bytes)]);
        let written =
            files::write_as_agent(engine, lease_of(&call), &call.owner, &new, IfExists::Rename)
                .await?;
        result["files"] = shown_to_agent(&written);
        Ok(ToolOutput::Data(result))
    }

    async fn verify(&self, call: &ToolCall, output: &ToolOutput) -> Result<String, String> {
        read_back(&self.0.engine, call, output).await
    }
}
