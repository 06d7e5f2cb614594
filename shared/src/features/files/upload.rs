//! A user's file on its way in. It replaces any file of its name only once all of it has come.

use std::time::Duration;

use tokio::runtime::Handle;

use super::content::{self, CHUNK_BYTES, NewContent};
use super::store::{self, NewFile};
use super::types::{File, FileName, IfExists};
use crate::config::AgentConfig;
use crate::domain::{DialogId, Error, Owner, Result, Role};
use crate::engine::Storage;
use crate::store::dialogs;

/// Chunks are taken for abandoned this long after their upload's body was due.
const GRACE: Duration = Duration::from_secs(3600);

/// Holds no connection between writes. Dropping it deletes what it has stored.
pub struct Upload<'a> {
    storage: &'a Storage,
    owner: &'a Owner,
    dialog_id: DialogId,
    name: &'a FileName,
    announced: usize,
    content: NewContent,
    has_loose_chunks: bool,
}

impl<'a> Upload<'a> {
    pub fn new(
        storage: &'a Storage,
        owner: &'a Owner,
        dialog_id: DialogId,
        name: &'a FileName,
        announced_bytes: Option<usize>,
    ) -> Self {
        let (announced, content) = (announced_bytes.unwrap_or(0), NewContent::new(dialog_id));
        Self { storage, owner, dialog_id, name, announced, content, has_loose_chunks: false }
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let size = self.content.size() as usize + bytes.len();
        if size > CHUNK_BYTES && !self.has_loose_chunks {
            self.admit(size.max(self.announced)).await?;
            self.has_loose_chunks = true;
        }
        self.content.write(&mut self.storage.db(), bytes).await
    }

    /// Refuses what `finish` would, before anything is stored.
    async fn admit(&self, size: usize) -> Result<()> {
        let (config, db) = (&self.storage.config, &mut self.storage.db());
        self.check_agent(&dialogs::row(db, self.owner, self.dialog_id).await?.agent)?;
        let coming = Some((self.name, size as i64));
        store::check_quotas(db, &config.files, self.owner, self.dialog_id, coming).await?;
        content::discard_older_than(db, config.api.body_seconds.duration() + GRACE).await
    }

    pub async fn finish(mut self, if_exists: IfExists) -> Result<File> {
        let Self { storage, owner, dialog_id, name, .. } = self;
        let (mut tx, dialog) = storage.lock_dialog(owner, dialog_id).await?;
        self.check_agent(&dialog.agent)?;
        let new = NewFile {
            owner,
            dialog_id,
            written_by: Role::User,
            name,
            if_exists,
            content: &self.content,
        };
        let file = store::put(&mut tx.db, &storage.config, new).await?;
        dialogs::mark_active(&mut tx.db, dialog_id).await?;
        store::commit_within_quotas(tx, &storage.config.files, owner, dialog_id).await?;
        self.has_loose_chunks = false;
        Ok(file)
    }

    fn check_agent(&self, agent: &str) -> Result<()> {
        if self.storage.config.agents.get(agent).is_some_and(AgentConfig::takes_files) {
            return Ok(());
        }
        let why = "This dialog's agent takes no files: its `builtins` lack \"files\".";
        Err(Error::Invalid(why.into()))
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        let (true, Ok(runtime)) = (self.has_loose_chunks, Handle::try_current()) else { return };
        let (mut db, upload_id) = (self.storage.db(), self.content.upload_id);
        runtime.spawn(async move {
            if let Err(error) = content::discard(&mut db, upload_id).await {
                tracing::warn!(%error, "a failed upload's chunks are left for a later upload");
            }
        });
    }
}
