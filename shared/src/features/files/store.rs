use chrono::{DateTime, Utc};
use futures::TryStreamExt;

use super::content::{NewContent, chunks};
use super::readings;
use super::types::{File, FileName, IfExists, media_type_of};
use crate::config::{Config, FilesConfig};
use crate::domain::{DialogId, Error, Lease, Owner, Result, Role};
use crate::engine::{Storage, Transaction};
use crate::outbound::path_segment;
use crate::store::{Db, locks, sql};

#[derive(sqlx::FromRow)]
struct Row {
    dialog_id: DialogId,
    name: String,
    size: i64,
    digest: Vec<u8>,
    written_by: Role,
    updated_at: DateTime<Utc>,
}

/// A file that is about to be stored.
pub(super) struct NewFile<'a> {
    pub owner: &'a Owner,
    pub dialog_id: DialogId,
    pub written_by: Role,
    pub name: &'a FileName,
    pub if_exists: IfExists,
    pub content: &'a NewContent,
}

/// By name.
pub async fn list(storage: &Storage, owner: &Owner, dialog_id: DialogId) -> Result<Vec<File>> {
    let db = &mut storage.db();
    sql!(
        "SELECT FROM surfaced.dialogs WHERE id = $1 AND tenant = $2 AND user_name = $3",
        dialog_id,
        &owner.tenant,
        &owner.user,
    )
    .ensure_found(db)
    .await?;
    let rows: Vec<Row> = sql!(
        "SELECT dialog_id, name, size, digest, written_by, updated_at FROM surfaced.files
         WHERE dialog_id = $1 ORDER BY name",
        dialog_id
    )
    .all(db)
    .await?;
    Ok(rows.into_iter().map(|row| row.describe(&storage.config)).collect())
}

/// The user's, oldest first.
pub(super) async fn uploaded_since_last_command(
    storage: &Storage,
    owner: &Owner,
    dialog_id: DialogId,
) -> Result<Vec<File>> {
    let rows: Vec<Row> = sql!(
        "SELECT dialog_id, name, size, digest, written_by, updated_at FROM surfaced.files
         WHERE dialog_id = $1 AND tenant = $2 AND user_name = $3 AND written_by = 'user'
           AND updated_at > greatest(
               (SELECT max(created_at) FROM surfaced.waiting_commands WHERE sender_id = $1),
               (SELECT commanded_at FROM surfaced.dialogs WHERE id = $1))
         ORDER BY updated_at",
        dialog_id,
        &owner.tenant,
        &owner.user,
    )
    .all(&mut storage.db())
    .await?;
    Ok(rows.into_iter().map(|row| row.describe(&storage.config)).collect())
}

pub async fn find(
    storage: &Storage,
    owner: &Owner,
    dialog_id: DialogId,
    name: &str,
) -> Result<File> {
    let row: Row = sql!(
        "SELECT dialog_id, name, size, digest, written_by, updated_at FROM surfaced.files
         WHERE dialog_id = $1 AND name = $2 AND tenant = $3 AND user_name = $4",
        dialog_id,
        name,
        &owner.tenant,
        &owner.user,
    )
    .one(&mut storage.db())
    .await?;
    Ok(row.describe(&storage.config))
}

/// A whole file. Prefer [`chunks`], which holds little of it.
pub async fn read(
    storage: &Storage,
    owner: &Owner,
    dialog_id: DialogId,
    name: &str,
) -> Result<(File, Vec<u8>)> {
    let file = find(storage, owner, dialog_id, name).await?;
    let content = chunks(storage.db(), dialog_id, file.clone()).try_concat().await?;
    Ok((file, content))
}

/// Stores an agent's files: all of them, or none.
pub async fn write_as_agent(
    storage: &Storage,
    lease: Lease,
    owner: &Owner,
    files: &[(FileName, Vec<u8>)],
    if_exists: IfExists,
) -> Result<Vec<File>> {
    let (dialog_id, mut written) = (lease.dialog_id, Vec::new());
    let mut tx = storage.lock_for_attempt(lease).await?;
    for (name, bytes) in files {
        let mut content = NewContent::new(dialog_id);
        content.write(&mut tx.db, bytes).await?;
        let new = NewFile {
            owner,
            dialog_id,
            written_by: Role::Agent,
            name,
            if_exists,
            content: &content,
        };
        written.push(put(&mut tx.db, &storage.config, new).await?);
    }
    commit_within_quotas(tx, &storage.config.files, owner, dialog_id).await.map(|()| written)
}

pub async fn delete(
    storage: &Storage,
    owner: &Owner,
    dialog_id: DialogId,
    name: &FileName,
) -> Result<()> {
    sql!(
        "DELETE FROM surfaced.files WHERE dialog_id = $1 AND name = $2 AND tenant = $3 AND user_name = $4",
        dialog_id,
        name.as_str(),
        &owner.tenant,
        &owner.user,
    )
    .ensure_found(&mut storage.db())
    .await
}

/// The caller holds the dialog's lock.
pub(super) async fn put(db: &mut Db, config: &Config, new: NewFile<'_>) -> Result<File> {
    let taken = match new.if_exists {
        IfExists::Replace => Vec::new(),
        IfExists::Rename => {
            sql!("SELECT name FROM surfaced.files WHERE dialog_id = $1", new.dialog_id)
                .values(db)
                .await?
        }
    };
    let name = new.name.first_free(&taken);
    let (name, most) = (name.as_str(), config.files.file_bytes);
    if new.content.size() > most.into() {
        return Err(Error::TooLarge(format!(
            "{name:?} is over the {most} bytes that a file may have."
        )));
    }
    let row: Row = sql!(
        "INSERT INTO surfaced.files (dialog_id, name, tenant, user_name, written_by, size, digest, content)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (dialog_id, name) DO UPDATE SET written_by = $5, size = excluded.size,
             digest = excluded.digest, content = $8, updated_at = now()
         RETURNING dialog_id, name, size, digest, written_by, updated_at",
        new.dialog_id,
        name,
        &new.owner.tenant,
        &new.owner.user,
        new.written_by,
        new.content.size(),
        new.content.digest(),
        &new.content.rest,
    )
    .one(db)
    .await?;
    new.content.attach(db, name).await?;
    readings::discard(db, new.dialog_id, name).await?;
    Ok(row.describe(config))
}

pub(super) async fn commit_within_quotas(
    mut tx: Transaction,
    quotas: &FilesConfig,
    owner: &Owner,
    dialog_id: DialogId,
) -> Result<()> {
    locks::lock_owner(&mut tx.db, owner).await?;
    check_quotas(&mut tx.db, quotas, owner, dialog_id, None).await?;
    tx.commit().await
}

/// `coming` is the name and size of a file that counts in place of any stored one of that name.
pub(super) async fn check_quotas(
    db: &mut Db,
    quotas: &FilesConfig,
    owner: &Owner,
    dialog_id: DialogId,
    coming: Option<(&FileName, i64)>,
) -> Result<()> {
    let (name, size) = coming.unzip();
    let (count, of_dialog, of_user): (i64, i64, i64) = sql!(
        "SELECT count(*) FILTER (WHERE dialog_id = $1),
             coalesce(sum(size) FILTER (WHERE dialog_id = $1), 0)::bigint, coalesce(sum(size), 0)::bigint
         FROM (SELECT dialog_id, size FROM surfaced.files
               WHERE tenant = $2 AND user_name = $3 AND (dialog_id = $1 AND name = $4) IS NOT TRUE
               UNION ALL SELECT $1, $5::bigint WHERE $5 IS NOT NULL) counted",
        dialog_id,
        &owner.tenant,
        &owner.user,
        name.map(FileName::as_str),
        size,
    )
    .one(db)
    .await?;
    let FilesConfig { per_dialog, dialog_bytes, user_bytes, .. } = *quotas;
    if count > per_dialog.into() || of_dialog > dialog_bytes.into() {
        return Err(Error::full(format!(
            "A dialog may have {per_dialog} files, of {dialog_bytes} bytes in all. Delete some."
        )));
    }
    if of_user.unsigned_abs() > user_bytes {
        return Err(Error::full(format!(
            "A user's files may take {user_bytes} bytes. Delete some."
        )));
    }
    Ok(())
}

impl Row {
    fn describe(self, config: &Config) -> File {
        let Self { dialog_id, name, size, digest, written_by, updated_at } = self;
        let (prefix, sha256) = (config.api.path_prefix(), hex::encode(digest));
        let (segment, version) = (path_segment(&name), sha256.get(..8).unwrap_or_default());
        File {
            url: format!("{prefix}/v1/dialogs/{dialog_id}/files/{segment}?v={version}"),
            media_type: media_type_of(&name),
            name,
            size,
            sha256,
            written_by,
            updated_at,
        }
    }
}
