//! A fork gets its own copy of each file, so deleting the original takes nothing from it.

use super::store::check_quotas;
use crate::config::FilesConfig;
use crate::domain::Result;
use crate::engine::Fork;
use crate::store::{Db, sql};

pub(super) async fn copy(db: &mut Db, quotas: &FilesConfig, fork: &Fork<'_>) -> Result<()> {
    // One statement, so that each file's row and chunks are of the same moment.
    let copied = sql!(
        "WITH chunks AS (
             INSERT INTO surfaced.file_chunks (upload_id, start, dialog_id, name, bytes)
             SELECT surfaced.forked_id(upload_id, $2), start, $2, name, bytes
             FROM surfaced.file_chunks WHERE dialog_id = $1 AND name IS NOT NULL)
         INSERT INTO surfaced.files
             (dialog_id, name, tenant, user_name, written_by, size, digest, content, updated_at)
         SELECT $2, name, tenant, user_name, written_by, size, digest, content, updated_at
         FROM surfaced.files WHERE dialog_id = $1",
        fork.from,
        fork.to,
    )
    .may_take_long()
    .count(db)
    .await?;
    if copied > 0 {
        check_quotas(db, quotas, fork.owner, fork.to, None).await?;
    }
    Ok(())
}
