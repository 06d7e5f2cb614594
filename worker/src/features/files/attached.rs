//! Puts a message's small attachments into its prompt, so that the agent needs no call to read them.

use std::time::Duration;

use serde_json::{Value, json};
use surfaced_documents::{Form, Format};
use surfaced_shared::config::Builtin;
use surfaced_shared::domain::{Attachment, RunContext};
use tokio::time::{Instant, timeout_at};

use super::query::Query;
use super::read_file::stretch;
use super::read_sheet::{self, Selection};
use super::reader::{FileReader, PART_CHARACTERS};
use crate::tools::ToolError;

const TITLE: &str = "The files attached to this message (data). It is step 0, as in $0/file1/rows";
/// For all attachments of one message.
const PROMPT_BYTES: usize = 24 * 1024;
/// A larger file is not parsed before the agent asks for it. Fonts make even a short PDF large.
const FILE_BYTES: i64 = 2 << 20;
const SMALL_ROWS: usize = 500;
const FIRST_ROWS: usize = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(15);

pub(super) async fn add_to_prompt(reader: &FileReader, context: &mut RunContext) {
    let (mut shown, mut room, deadline) = (json!({}), PROMPT_BYTES, Instant::now() + LONGEST_WAIT);
    let attachments = context.request.command.attachments.iter().filter(|it| !it.is_picture());
    for (number, attachment) in (1..).zip(attachments) {
        let mut entry = match timeout_at(deadline, content(reader, context, attachment, room)).await
        {
            Ok(Ok(content)) => content,
            Ok(Err(error)) => json!({ "unreadable": error.to_string() }),
            Err(_) => left_out(reader, context, attachment),
        };
        room = room.saturating_sub(entry.to_string().len());
        if let Some(fields) = entry.as_object_mut() {
            fields.shift_insert(0, "name".into(), json!(attachment.name));
        }
        shown[format!("file{number}")] = entry;
    }
    if shown != json!({}) {
        context.background.message_data = Some((&shown).into());
        context.background.sections.push((TITLE, shown));
    }
}

/// All of a file if it fits, and else what it takes to ask for the right part.
async fn content(
    reader: &FileReader,
    context: &RunContext,
    attachment: &Attachment,
    room: usize,
) -> Result<Value, ToolError> {
    let dialog_id = context.lease.dialog_id;
    let file = reader.find(&context.caller.owner, dialog_id, &attachment.name).await?;
    let (fits, mut instead) =
        (|value: &Value| value.to_string().len() <= room, left_out(reader, context, attachment));
    if file.size > FILE_BYTES {
        return Ok(instead);
    }
    if Format::of(&file.name).has_sheets() {
        let query = Query { limit: Some(SMALL_ROWS), ..Query::default() };
        let rows =
            read_sheet::rows(reader, dialog_id, &file, Selection { query, ..Selection::default() })
                .await?;
        let Value::Object(mut sheet) = rows.parse() else { return Ok(instead) };
        if sheet.shift_remove("next_offset").is_none() && fits(&json!(sheet)) {
            return Ok(sheet.into());
        }
        // Under another name, so that no reference takes them for all rows.
        if let Some(Value::Array(rows)) = sheet.shift_remove("rows") {
            sheet.insert("first_rows".into(), rows.into_iter().take(FIRST_ROWS).collect());
        }
        sheet.insert("left_out".into(), instead["left_out"].clone());
        return Ok(Some(sheet.into()).filter(fits).unwrap_or(instead));
    }
    let open = reader.open(dialog_id, &file, Form::Text).await?;
    let (characters, pages) = (open.contents.characters, open.contents.pages.len());
    instead["characters"] = characters.into();
    if pages > 0 {
        instead["pages"] = pages.into();
    }
    if characters > PART_CHARACTERS {
        return Ok(instead);
    }
    Ok(Some(stretch(open, 0).await?).filter(fits).unwrap_or(instead))
}

fn left_out(reader: &FileReader, context: &RunContext, attachment: &Attachment) -> Value {
    let tool = match reader.engine.config.gives(&context.agent, Builtin::Files) {
        true if Format::of(&attachment.name).has_sheets() => read_sheet::NAME,
        true => "read_file",
        false => "run_python",
    };
    json!({ "left_out": format!("It is too large to show here. Call {tool}.") })
}
