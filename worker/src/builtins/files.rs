//! `list_files`, `read_file` and `write_file`, on the run's own dialog.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_shared::store::{Store, StoreError};
use surfaced_shared::{File, FileName, Owner, Role};
use uuid::Uuid;

use super::lease_of;
use crate::agents::Picture;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

const PAGE_CHARACTERS: usize = 20_000;
const MOST_PICTURES: usize = 4;
/// In base64 it is then within the 5 MB that the strictest provider takes.
const LARGEST_PICTURE: i64 = 3_750_000;

enum FileTool {
    List(Store),
    Read(Store),
    Write(Store),
}

#[derive(Deserialize)]
struct Arguments {
    name: FileName,
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    text: String,
}

pub(super) fn tools(store: &Store) -> [Arc<dyn Tool>; 3] {
    [FileTool::List, FileTool::Read, FileTool::Write].map(|tool| Arc::new(tool(store.clone())) as _)
}

pub(super) fn shown(files: &[File]) -> Value {
    files
        .iter()
        .map(|file| json!({ "name": file.name, "bytes": file.size, "url": file.url }))
        .collect()
}

/// The latest that the user has attached, oldest first.
pub(super) async fn pictures(
    store: &Store,
    (owner, dialog_id): (&Owner, Uuid),
    files: &[File],
) -> Result<Vec<Picture>, StoreError> {
    let is_fit = |file: &&File| {
        file.written_by == Role::User && file.is_picture() && file.size <= LARGEST_PICTURE
    };
    let mut fit: Vec<_> = files.iter().filter(is_fit).collect();
    fit.sort_by_key(|file| file.updated_at);
    let mut pictures = Vec::new();
    for File { name, .. } in &fit[fit.len().saturating_sub(MOST_PICTURES)..] {
        match store.file(owner, dialog_id, name).await {
            Ok((File { media_type, .. }, content)) => {
                pictures
                    .push(Picture { media_type, base64: BASE64_STANDARD.encode(content).into() });
            }
            Err(StoreError::NotFound) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(pictures)
}

/// Checks that the dialog has each file that a call's result lists. A URL names its content too.
pub(super) async fn read_back(
    store: &Store,
    call: &ToolCall,
    output: &ToolOutput,
) -> Result<String, String> {
    let stored = store
        .files(&call.owner, call.dialog_id)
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
            Self::List(store) => match &store.files(&call.owner, call.dialog_id).await?[..] {
                [] => Ok(ToolOutput::Empty),
                files => ToolOutput::data(json!({ "files": shown(files) })),
            },
            Self::Read(store) => {
                let Arguments { name, offset, .. } = call.parse()?;
                let (_, content) = store.file(&call.owner, call.dialog_id, name.as_str()).await?;
                let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&content);
                if is_malformed {
                    return Err(ToolError::Refused("The file is not text in UTF-8.".into()));
                }
                let mut rest = text.chars().skip(offset);
                let page: String = rest.by_ref().take(PAGE_CHARACTERS).collect();
                let next_offset = rest.next().map(|_| offset + PAGE_CHARACTERS);
                ToolOutput::data(json!({ "next_offset": next_offset, "text": page }))
            }
            Self::Write(store) => {
                let Arguments { name, text, .. } = call.parse()?;
                let written =
                    store.write_files(lease_of(&call), &call.owner, &[(name, text.into())]).await?;
                ToolOutput::data(json!({ "files": shown(&written) }))
            }
        }
    }

    async fn verify(&self, call: &ToolCall, output: &ToolOutput) -> Result<String, String> {
        let (Self::List(store) | Self::Read(store) | Self::Write(store)) = self;
        read_back(store, call, output).await
    }
}
