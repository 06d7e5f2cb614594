//! Where each URL in a dialog came from. An agent may show only those that it did not make up.

use std::collections::HashSet;

use surfaced_catalog::spellings;

use super::database::Db;
use super::statement::sql;
use crate::domain::{DialogId, Result};

/// Drops the URLs that the agent itself first wrote, in this turn or any before.
pub async fn without_agents_own(
    db: &mut Db,
    dialog_id: DialogId,
    urls: &[String],
) -> Result<Vec<String>> {
    if urls.is_empty() {
        return Ok(Vec::new());
    }
    let written: Vec<Vec<u8>> = sql!(
        "SELECT url FROM surfaced.dialog_urls WHERE dialog_id = $1 AND NOT trusted
         AND digest = ANY(ARRAY(SELECT sha256(url) FROM unnest($2::bytea[]) AS url))",
        dialog_id,
        Vec::from_iter(urls.iter().flat_map(|url| spellings(url)).map(String::into_bytes)),
    )
    .values(db)
    .await?;
    let written: HashSet<_> = written.into_iter().collect();
    let is_own = |url: &&String| spellings(url).iter().any(|s| written.contains(s.as_bytes()));
    Ok(urls.iter().filter(|url| !is_own(url)).cloned().collect())
}

/// Each keeps its origin.
pub async fn copy(db: &mut Db, from: DialogId, to: DialogId, seq: i64) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.dialog_urls (dialog_id, digest, url, trusted, seq, first_seq)
         SELECT $2, digest, url, trusted, $3, $3 FROM surfaced.dialog_urls WHERE dialog_id = $1
         ON CONFLICT DO NOTHING",
        from,
        to,
        seq,
    )
    .execute(db)
    .await
}

/// Takes back the trust that URLs have gained from the event `seq` on, except that of `kept`. The
/// agent's own stay on record, since a write that stands may echo them.
pub async fn distrust_from(
    db: &mut Db,
    dialog_id: DialogId,
    seq: i64,
    kept: &[String],
) -> Result<()> {
    sql!(
        "WITH unvouched AS (
             UPDATE surfaced.dialog_urls SET trusted = false, vouched_seq = NULL
             WHERE dialog_id = $1 AND trusted AND seq >= $2 AND vouched_seq >= $2 AND url <> ALL($3))
         DELETE FROM surfaced.dialog_urls WHERE dialog_id = $1 AND trusted AND seq >= $2
           AND first_seq >= $2 AND vouched_seq IS NULL AND url <> ALL($3)",
        dialog_id,
        seq,
        Vec::from_iter(kept.iter().map(String::as_bytes)),
    )
    .execute(db)
    .await
}
