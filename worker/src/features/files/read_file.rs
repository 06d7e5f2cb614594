//! `read_file`: any file as text, a stretch at a time.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_documents::{Form, Format};
use surfaced_shared::features::files::FileName;

use super::reader::{FileReader, OpenFile, PART_CHARACTERS};
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

pub(super) struct ReadFile(pub Arc<FileReader>);

#[derive(Deserialize)]
struct Arguments {
    name: FileName,
    page: Option<usize>,
    offset: Option<usize>,
    #[serde(default)]
    source: bool,
}

#[async_trait]
impl Tool for ReadFile {
    fn spec(&self) -> ToolSpec {
        let schema = json!({
            "type": "object",
            "properties": {
                "name": { "type": "string" },
                "page": { "type": "integer", "minimum": 1, "description": "The page or sheet to start at" },
                "offset": { "type": "integer", "minimum": 0, "description": "A next_offset, to read on" },
                "source": { "type": "boolean", "description": "For HTML with its markup" },
            },
            "required": ["name"],
        });
        let description =
            "Reads a file of this dialog as text: PDF, DOCX, HTML, a workbook or any text file.";
        ToolSpec::read("read_file", description, schema).with_timeout(self.0.time_limit())
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let Arguments { name, page, offset, source } = call.parse()?;
        let (dialog_id, format) = (call.dialog_id.into(), Format::of(name.as_str()));
        let file = self.0.find(&call.owner, dialog_id, name.as_str()).await?;
        let is_source = format == Format::Csv || (source && format == Format::Html);
        let mut open = self
            .0
            .open(dialog_id, &file, if is_source { Form::Source } else { Form::Text })
            .await?;
        if format.has_sheets() {
            open.contents.notes.push("read_sheet gives its rows as data.".into());
        }
        let start = match (offset.filter(|offset| *offset > 0), page, &open.contents.pages[..]) {
            (Some(offset), ..) => offset,
            (None, None | Some(1), _) => 0,
            (None, Some(_), []) => {
                return Err(ToolError::Refused(
                    "The file has no pages. Read on by `offset`.".into(),
                ));
            }
            (None, Some(page), pages) => {
                let missing = || {
                    ToolError::Refused(format!(
                        "The file has only {} pages or sheets.",
                        pages.len()
                    ))
                };
                pages.get(page.wrapping_sub(1)).ok_or_else(missing)?.1
            }
        };
        stretch(open, start).await.map(ToolOutput::Data)
    }
}

/// The text from this character on. It ends with a page, if one ends in it.
pub(super) async fn stretch(mut open: OpenFile<'_>, start: usize) -> Result<Value, ToolError> {
    let (total, pages) = (open.contents.characters, &open.contents.pages);
    let start = start.min(total);
    let mut end = total.min(start + PART_CHARACTERS);
    let pages_up_to = |offset: usize| pages.partition_point(|(_, first)| *first <= offset);
    if end < total && pages_up_to(end) > pages_up_to(start) {
        end = pages[pages_up_to(end) - 1].1;
    }
    let mut result = json!({ "next_offset": (end < total).then_some(end) });
    if !pages.is_empty() {
        (result["page"], result["pages"]) = (pages_up_to(start).into(), pages.len().into());
    }
    if !open.contents.notes.is_empty() {
        result["notes"] = json!(open.contents.notes);
    }
    let parts = open.parts(start / PART_CHARACTERS..end.div_ceil(PART_CHARACTERS)).await?.concat();
    let text = String::from_utf8_lossy(&parts);
    result["text"] =
        String::from_iter(text.chars().skip(start % PART_CHARACTERS).take(end - start)).into();
    Ok(result)
}
