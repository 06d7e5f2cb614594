use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::attachments::{self, shown_to_agent};
use super::store;
use super::types::File;
use crate::config::{AgentConfig, Config};
use crate::domain::{Attachment, DialogId, Error, Owner, Picture, Result, Role, RunContext};
use crate::engine::{Feature, Fork, Storage, Transaction};
use crate::store::history;
use crate::store::personal_data::PersonalTable;

const MAX_PICTURES: usize = 4;
/// In base64 it is then within the 5 MB that the strictest provider takes.
const MAX_PICTURE_BYTES: i64 = 3_750_000;

pub struct FilesFeature;

#[async_trait]
impl Feature for FilesFeature {
    /// Lists the files, and shows the latest pictures that the user has attached, oldest first.
    async fn add_context(&self, storage: &Storage, context: &mut RunContext) -> Result<()> {
        if !storage.config.agents.get(&context.agent).is_some_and(AgentConfig::takes_files) {
            return Ok(());
        }
        let (owner, dialog_id) = (&context.caller.owner, context.lease.dialog_id);
        let mut files = store::list(storage, owner, dialog_id).await?;
        context.background.add_section("This dialog's files", shown_to_agent(&files));

        files.retain(|file| {
            file.written_by == Role::User && file.is_picture() && file.size <= MAX_PICTURE_BYTES
        });
        // The pictures of the turns before a fresh context are hidden with those.
        if !files.is_empty()
            && let Some(end) = history::last_hidden_command_at(&mut storage.db(), dialog_id).await?
        {
            let attached = &context.request.command.attachments;
            files.retain(|file| {
                file.updated_at > end || attached.iter().any(|it| it.name == file.name)
            });
        }
        files.sort_by_key(|file| file.updated_at);
        for File { name, .. } in &files[files.len().saturating_sub(MAX_PICTURES)..] {
            match store::read(storage, owner, dialog_id, name).await {
                Ok((File { media_type, .. }, content)) => {
                    let base64 = BASE64_STANDARD.encode(content).into();
                    context.background.pictures.push(Picture { media_type, base64 });
                }
                Err(Error::NotFound) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn attachments(
        &self,
        storage: &Storage,
        owner: &Owner,
        dialog_id: DialogId,
        names: Option<&[String]>,
    ) -> Result<Vec<Attachment>> {
        attachments::of_message(storage, owner, dialog_id, names).await
    }

    async fn fork(&self, config: &Config, tx: &mut Transaction, fork: &Fork<'_>) -> Result<()> {
        super::fork::copy(&mut tx.db, &config.files, fork).await
    }

    fn personal_tables(&self) -> &'static [PersonalTable] {
        const FILE: &str = "dialog_id, name, encode(coalesce(
            (SELECT string_agg(bytes, '' ORDER BY start) FROM surfaced.file_chunks c
             WHERE c.dialog_id = files.dialog_id AND c.name = files.name), '') || content,
            'base64') AS base64";
        // Their bytes are exported with their file.
        const CHUNK: &str = "dialog_id, name, start, length(bytes) AS size";
        const READING: &str = "dialog_id, name, form, part, length(bytes) AS size";
        const {
            &[
                PersonalTable::owned("files", FILE, "dialog_id, name"),
                PersonalTable::of_dialogs("file_chunks", CHUNK, "dialog_id, name, start"),
                PersonalTable::of_dialogs("file_readings", READING, "dialog_id, name, form, part"),
            ]
        }
    }
}
