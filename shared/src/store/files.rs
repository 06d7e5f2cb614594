//! The files of a dialog.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Lease, Result, Store, StoreError, Tx, journal};
use crate::config::FilesConfig;
use crate::{File, FileName, Owner, Role};

#[derive(sqlx::FromRow)]
struct Row {
    dialog_id: Uuid,
    name: String,
    size: i64,
    digest: Vec<u8>,
    written_by: Role,
    updated_at: DateTime<Utc>,
}

#[derive(sqlx::FromRow)]
struct RowWithContent {
    #[sqlx(flatten)]
    row: Row,
    content: Vec<u8>,
}

impl Store {
    /// By name.
    pub async fn files(&self, owner: &Owner, dialog_id: Uuid) -> Result<Vec<File>> {
        let sql = "SELECT FROM dialogs WHERE id = $1 AND tenant = $2 AND user_name = $3";
        let owned = sqlx::query(sql).bind(dialog_id).bind(&owner.tenant).bind(&owner.user);
        owned.fetch_optional(&self.pool).await?.ok_or(StoreError::NotFound)?;
        let sql = "SELECT dialog_id, name, size, digest, written_by, updated_at FROM files
                   WHERE dialog_id = $1 ORDER BY name";
        let rows = sqlx::query_as(sql).bind(dialog_id).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| self.describe_file(row)).collect())
    }

    pub async fn file(
        &self,
        owner: &Owner,
        dialog_id: Uuid,
        name: &str,
    ) -> Result<(File, Vec<u8>)> {
        let RowWithContent { row, content } = sqlx::query_as(
            "SELECT dialog_id, name, size, digest, written_by, updated_at, content FROM files
             WHERE dialog_id = $1 AND name = $2 AND tenant = $3 AND user_name = $4",
        )
        .bind(dialog_id)
        .bind(name)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(&self.pool)
        .await?
        .ok_or(StoreError::NotFound)?;
        Ok((self.describe_file(row), content))
    }

    /// Stores a user's file, in place of any of that name.
    pub async fn upload(
        &self,
        owner: &Owner,
        dialog_id: Uuid,
        name: &FileName,
        content: &[u8],
    ) -> Result<File> {
        let (mut tx, dialog) = self.lock_dialog(owner, dialog_id).await?;
        if !self.config.agents.get(&dialog.agent).is_some_and(|agent| agent.takes_files()) {
            let why = "This dialog's agent takes no files: its `builtins` lack \"files\".";
            return Err(StoreError::Invalid(why.into()));
        }
        let file = self.put_file(&mut tx, (owner, dialog_id), Role::User, name, content).await?;
        let sql = "UPDATE dialogs SET active_at = now() WHERE id = $1";
        sqlx::query(sql).bind(dialog_id).execute(&mut *tx).await?;
        self.commit_files(tx, owner, dialog_id).await?;
        Ok(file)
    }

    /// Stores an agent's files: all of them, or none.
    pub async fn write_files(
        &self,
        lease: Lease,
        owner: &Owner,
        files: &[(FileName, Vec<u8>)],
    ) -> Result<Vec<File>> {
        let mut tx = self.pool.begin().await?;
        lease.fence(&mut tx).await?;
        let (place, mut written) = ((owner, lease.dialog_id), Vec::new());
        for (name, content) in files {
            written.push(self.put_file(&mut tx, place, Role::Agent, name, content).await?);
        }
        self.commit_files(tx, owner, lease.dialog_id).await?;
        Ok(written)
    }

    pub async fn delete_file(&self, owner: &Owner, dialog_id: Uuid, name: &FileName) -> Result<()> {
        let sql = "DELETE FROM files WHERE dialog_id = $1 AND name = $2 AND tenant = $3 AND user_name = $4
                   RETURNING size";
        let deleted = sqlx::query(sql).bind(dialog_id).bind(name.as_str());
        let deleted = deleted.bind(&owner.tenant).bind(&owner.user).fetch_optional(&self.pool);
        deleted.await?.map(drop).ok_or(StoreError::NotFound)
    }

    async fn put_file(
        &self,
        tx: &mut Tx,
        (owner, dialog_id): (&Owner, Uuid),
        written_by: Role,
        name: &FileName,
        content: &[u8],
    ) -> Result<File> {
        let most = self.config.files.file_bytes;
        if content.len() > most as usize {
            let name = name.as_str();
            return Err(StoreError::TooLarge(format!(
                "{name:?} is over the {most} bytes that a file may have."
            )));
        }
        let row = sqlx::query_as(
            "INSERT INTO files (dialog_id, name, tenant, user_name, written_by, size, digest, content)
             VALUES ($1, $2, $3, $4, $5, length($6), sha256($6), $6)
             ON CONFLICT (dialog_id, name) DO UPDATE SET written_by = $5, size = excluded.size,
                 digest = excluded.digest, content = $6, updated_at = now()
             RETURNING dialog_id, name, size, digest, written_by, updated_at",
        )
        .bind(dialog_id)
        .bind(name.as_str())
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(written_by)
        .bind(content)
        .fetch_one(&mut **tx)
        .await?;
        Ok(self.describe_file(row))
    }

    /// Commits, if the user's files are within their quotas.
    async fn commit_files(&self, mut tx: Tx, owner: &Owner, dialog_id: Uuid) -> Result<()> {
        journal::lock_owner(&mut tx, owner).await?;
        let (count, of_dialog, of_user): (i64, i64, i64) = sqlx::query_as(
            "SELECT count(*), coalesce(sum(size), 0)::bigint,
                 (SELECT coalesce(sum(size), 0)::bigint FROM files WHERE tenant = $2 AND user_name = $3)
             FROM files WHERE dialog_id = $1",
        )
        .bind(dialog_id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_one(&mut *tx)
        .await?;
        let FilesConfig { per_dialog, dialog_bytes, user_bytes, .. } = self.config.files;
        if count > per_dialog.into() || of_dialog > dialog_bytes.into() {
            return Err(StoreError::full(format!(
                "A dialog may have {per_dialog} files, of {dialog_bytes} bytes in all. Delete some."
            )));
        }
        if of_user.unsigned_abs() > user_bytes {
            return Err(StoreError::full(format!(
                "A user's files may take {user_bytes} bytes. Delete some."
            )));
        }
        Ok(tx.commit().await?)
    }

    fn describe_file(
        &self,
        Row { dialog_id, name, size, digest, written_by, updated_at }: Row,
    ) -> File {
        let (prefix, sha256) = (self.config.api.path_prefix(), hex::encode(digest));
        let (segment, version) = (crate::path_segment(&name), sha256.get(..8).unwrap_or_default());
        File {
            url: format!("{prefix}/v1/dialogs/{dialog_id}/files/{segment}?v={version}"),
            media_type: mime_guess::from_path(&name).first_or_octet_stream().essence_str().into(),
            name,
            size,
            sha256,
            written_by,
            updated_at,
        }
    }
}
