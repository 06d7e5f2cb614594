//! `list_files`, `read_file` and `write_file`, on the run's own dialog.

use std::pin::pin;
use std::sync::Arc;

use async_trait::async_trait;
use encoding_rs::UTF_8;
use futures::{Stream, TryStreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_shared::domain::Error;
use surfaced_shared::engine::Engine;
use surfaced_shared::features::files::{self, FileName, IfExists, shown_to_agent};

use crate::features::tool_support::lease_of;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

const PAGE_CHARACTERS: usize = 20_000;

enum FileTool {
    List(Engine),
    Read(Engine),
    Write(Engine),
}

#[derive(Deserialize)]
struct Arguments {
    name: FileName,
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    text: String,
}

pub(super) fn all(engine: &Engine) -> [Arc<dyn Tool>; 3] {
    [FileTool::List, FileTool::Read, FileTool::Write]
        .map(|tool| Arc::new(tool(engine.clone())) as _)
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

/// The characters from `offset` on, and whether more follow. It reads only as far as it must.
async fn page_of(
    chunks: impl Stream<Item = Result<Vec<u8>, Error>>,
    mut offset: usize,
) -> Result<(String, bool), ToolError> {
    let (mut chunks, mut decoder, mut page) = (pin!(chunks), UTF_8.new_decoder(), Vec::new());
    loop {
        let chunk = chunks.try_next().await?;
        let (bytes, is_last) = (chunk.as_deref().unwrap_or_default(), chunk.is_none());
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, _, is_malformed) = decoder.decode_to_string(bytes, &mut text, is_last);
        if is_malformed {
            return Err(ToolError::Refused("The file is not text in UTF-8.".into()));
        }
        let mut characters = text.chars();
        offset -= characters.by_ref().take(offset).count();
        page.extend(characters.by_ref().take(PAGE_CHARACTERS - page.len()));
        let has_more = characters.next().is_some();
        if has_more || is_last {
            return Ok((page.into_iter().collect(), has_more));
        }
    }
}

#[async_trait]
impl Tool for FileTool {
    fn spec(&self) -> ToolSpec {
        let named = |more: &str, schema: Value, required: &[&str]| json!({ "type": "object", "properties": { "name": { "type": "string" }, more: schema }, "required": required });
        match self {
            Self::List(_) => ToolSpec::read("list_files", "Lists this dialog's files.", json!({ "type": "object" })),
            Self::Read(_) => ToolSpec::read(
                "read_file",
                "Reads a text file of this dialog, a page at a time.",
                named("offset", json!({ "type": "integer", "minimum": 0 }), &["name"]),
            ),
            Self::Write(_) => ToolSpec::write(
                "write_file",
                "Writes a text file into this dialog, in place of any of that name. The user can fetch it at its url.",
                named("text", json!({ "type": "string" }), &["name", "text"]),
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
            Self::Read(engine) => {
                let Arguments { name, offset, .. } = call.parse()?;
                let dialog_id = call.dialog_id.into();
                let file = files::find(engine, &call.owner, dialog_id, name.as_str()).await?;
                let (page, has_more) =
                    page_of(files::chunks(engine.db(), dialog_id, file), offset).await?;
                let next_offset = has_more.then(|| offset + PAGE_CHARACTERS);
                ToolOutput::data(json!({ "next_offset": next_offset, "text": page }))
            }
            Self::Write(engine) => {
                let Arguments { name, text, .. } = call.parse()?;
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
        let (Self::List(engine) | Self::Read(engine) | Self::Write(engine)) = self;
        read_back(engine, call, output).await
    }
}
