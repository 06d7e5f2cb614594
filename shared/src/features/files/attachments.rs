//! Which of a dialog's files come with a message.

use serde_json::{Value, json};

use super::store;
use super::types::{File, media_type_of};
use crate::domain::{Attachment, DialogId, Error, Owner, Result};
use crate::engine::Storage;

pub(super) async fn of_message(
    storage: &Storage,
    owner: &Owner,
    dialog_id: DialogId,
    names: Option<&[String]>,
) -> Result<Vec<Attachment>> {
    let files = match names {
        Some([]) => Vec::new(),
        Some(names) => named(store::list(storage, owner, dialog_id).await?, names)?,
        None if storage.config.agents.values().any(|agent| agent.takes_files()) => {
            store::uploaded_since_last_command(storage, owner, dialog_id).await?
        }
        None => Vec::new(),
    };
    let attachment =
        |File { name, media_type, size, url, .. }| Attachment { name, media_type, size, url };
    Ok(files.into_iter().map(attachment).collect())
}

fn named(stored: Vec<File>, names: &[String]) -> Result<Vec<File>> {
    if names.len() > Attachment::MOST {
        return Err(Error::Invalid(format!(
            "A message may have {} attachments.",
            Attachment::MOST
        )));
    }
    let once = names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
    once.map(|(at, name)| {
        stored.iter().find(|file| file.name == *name).cloned().ok_or_else(|| {
            Error::Invalid(format!(
                "attachments[{at}], {:?}, is no file of this dialog. Upload it first.",
                crate::json::abridge(name, 255)
            ))
        })
    })
    .collect()
}

pub fn shown_to_agent(files: &[File]) -> Value {
    files
        .iter()
        .map(|file| json!({ "name": file.name, "bytes": file.size, "url": file.url }))
        .collect()
}

/// Reads a list that [`shown_to_agent`] has written.
pub fn attachments_in(shown: &Value) -> impl Iterator<Item = Attachment> {
    shown.as_array().into_iter().flatten().filter_map(|file| {
        let name = file["name"].as_str()?;
        Some(Attachment {
            name: name.into(),
            media_type: media_type_of(name),
            size: file["bytes"].as_i64()?,
            url: file["url"].as_str()?.into(),
        })
    })
}
