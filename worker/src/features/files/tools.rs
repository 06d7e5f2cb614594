//! `list_files` and `write_file`, on the run's own dialog.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use surfaced_shared::engine::Engine;
use surfaced_shared::features::files::{self, FileName, IfExists, shown_to_agent};

use crate::features::tool_support::lease_of;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

enum FileTool {
    List(Engine),
    Write(Engine),
}

#[derive(Deserialize)]
struct Arguments {
    name: FileName,
    text: String,
}

pub(super) fn all(engine: &Engine) -> [Arc<dyn Tool>; 2] {
    [FileTool::List, FileTool::Write].map(|tool| Arc::new(tool(engine.clone())) as _)
}

/// Checks that the dialog has each file that a call's result lists. A URL names its content too.
pub(super) async fn read_back(
    engine: &Engine,
    call: &ToolCall,
    output: &ToolOutput,
) -> Result<String, String> {
    let stored = files::list(engine, &call.owner, call.dialog_id.into())
        .await
        .map_err(|e| ToolError::from(e).to_string())?;
    let ToolOutput::Data(result) = output else { return Err("There is no result.".into()) };
    let written = result["files"].as_array().map_or(&[][..], Vec::as_slice);
    match written.iter().find(|file| stored.iter().all(|stored| file["url"] != stored.url)) {
        Some(missing) => Err(format!("The dialog does not have {}.", missing["name"])),
        None => Ok(format!("Files written, and found in the dialog: {}.", written.len())),
    }
}

#[async_trait]
impl Tool for FileTool {
    fn spec(&self) -> ToolSpec {
        let text = json!({ "type": "string" });
        match self {
            Self::List(_) => ToolSpec::read("list_files", "Lists this dialog's files.", json!({ "type": "object" })),
            Self::Write(_) => ToolSpec::write(
                "write_file",
                "Writes a text file into this dialog, in place of any of that name. The user gets it as a download under your answer.",
                json!({ "type": "object", "properties": { "name": text, "text": text }, "required": ["name", "text"] }),
            )
            .checked_by_code(),
        }
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        match self {
            Self::List(engine) => {
                match &files::list(engine, &call.owner, call.dialog_id.into()).await?[..] {
                    [] => Ok(ToolOutput::Empty),
                    files => ToolOutput::data(json!({ "files": shown_to_agent(files) })),
                }
            }
            Self::Write(engine) => {
                let Arguments { name, text } = call.parse()?;
                let written = files::write_as_agent(
                    engine,
                    lease_of(&call),
                    &call.owner,
                    &[(name, text.into())],
                    IfExists::Replace,
                )
                .await?;
                ToolOutput::data(json!({ "files": shown_to_agent(&written) }))
            }
        }
    }

    async fn verify(&self, call: &ToolCall, output: &ToolOutput) -> Result<String, String> {
        let (Self::List(engine) | Self::Write(engine)) = self;
        read_back(engine, call, output).await
    }
}
