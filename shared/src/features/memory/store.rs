//! The rows of memories.

use sqlx::types::Json;
use uuid::Uuid;

use super::types::{Memory, MemoryId, MemoryKind, NewMemory};
use super::words;
use crate::domain::{DialogId, Owner, Page, PageRequest, Result, RunId, Source};
use crate::engine::Storage;
use crate::store::{Db, json, run_states, sql};

/// Whose a memory is, and where it came from.
#[derive(Clone, Copy)]
pub struct Provenance<'a> {
    pub owner: &'a Owner,
    pub dialog_id: DialogId,
    pub run_id: RunId,
}

/// Not in a one-shot or delegated run, and not where a peer's words would choose what is read.
pub(super) fn may_use(source: &Source, is_listed: bool) -> bool {
    is_listed && source.is_user()
}

/// Whether this run may use its owner's memory.
pub async fn is_available_to(storage: &Storage, run_id: RunId) -> Result<bool> {
    let (source, is_listed) = run_states::source_of(&mut storage.db(), run_id).await?;
    Ok(may_use(&source, is_listed))
}

pub(super) fn mark_of(owner: &Owner) -> String {
    words::mark(&format!("{}\0{}", owner.tenant, owner.user))
}

/// Facts and lessons have a second mark, by which a search finds them among many episodes.
fn marks_of(owner: &Owner, kind: MemoryKind) -> String {
    let mark = mark_of(owner);
    if kind == MemoryKind::Episode { mark } else { format!("{mark} {mark}f") }
}

/// Whether a fact was forgotten while this run was under way. The caller holds the owner's lock.
pub(super) async fn is_barred(db: &mut Db, run_id: RunId) -> Result<bool> {
    sql!("SELECT EXISTS (SELECT FROM surfaced.runs_barred_from_memory WHERE run_id = $1)", run_id)
        .value(db)
        .await
}

/// `shown` are the memories that the new one may repeat.
pub(super) async fn insert(
    db: &mut Db,
    from: Provenance<'_>,
    new: &NewMemory,
    shown: &[MemoryId],
) -> Result<MemoryId> {
    let id = MemoryId::generate();
    sql!(
        "INSERT INTO surfaced.memories
             (id, tenant, user_name, dialog_id, run_id, kind, text, importance, words, shown)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, to_tsvector('russian', $9) || $10::tsvector, $11)",
        id,
        &from.owner.tenant,
        &from.owner.user,
        from.dialog_id,
        from.run_id,
        new.kind,
        json(&new.text)?,
        new.importance,
        words::document(&new.text),
        marks_of(from.owner, new.kind),
        shown,
    )
    .execute(db)
    .await?;
    Ok(id)
}

pub(super) async fn all_exist(db: &mut Db, ids: &[MemoryId]) -> Result<bool> {
    sql!("SELECT count(*) = cardinality($1::uuid[]) FROM surfaced.memories WHERE id = ANY($1)", ids)
        .value(db)
        .await
}

/// Deletes the oldest of this kind beyond `most`, a batch at a time so that no run's end waits long.
pub(super) async fn trim(db: &mut Db, owner: &Owner, kind: MemoryKind, most: u32) -> Result<()> {
    sql!(
        "DELETE FROM surfaced.memories WHERE id = ANY(ARRAY(
             SELECT id FROM (
                 SELECT id FROM surfaced.memories WHERE tenant = $1 AND user_name = $2 AND kind = $3
                 ORDER BY id DESC OFFSET $4) beyond
             ORDER BY id LIMIT 100))",
        &owner.tenant,
        &owner.user,
        kind,
        i64::from(most),
    )
    .execute(db)
    .await
}

/// Splits into words again what release 0.1.0 stored of languages without spaces.
pub async fn split_stale_words(storage: &Storage) -> Result<()> {
    loop {
        let mut tx = storage.begin().await?;
        let stale: Vec<(MemoryId, String, String, MemoryKind, Json<String>)> = sql!(
            "SELECT id, tenant, user_name, kind, text FROM surfaced.memories WHERE has_stale_words
             LIMIT 100 FOR NO KEY UPDATE SKIP LOCKED"
        )
        .all(&mut tx.db)
        .await?;
        if stale.is_empty() {
            return tx.commit().await;
        }
        for (id, tenant, user, kind, text) in stale {
            sql!(
                "UPDATE surfaced.memories
                 SET words = to_tsvector('russian', $2) || $3::tsvector, has_stale_words = false
                 WHERE id = $1",
                id,
                words::document(&text),
                marks_of(&Owner { tenant, user }, kind),
            )
            .execute(&mut tx.db)
            .await?;
        }
        tx.commit().await?;
    }
}

pub async fn exists(db: &mut Db, owner: &Owner, id: MemoryId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT FROM surfaced.memories WHERE id = $1 AND tenant = $2 AND user_name = $3)",
        id,
        &owner.tenant,
        &owner.user,
    )
    .value(db)
    .await
}

/// Newest first, without superseded facts.
pub async fn list(db: &mut Db, owner: &Owner, request: &PageRequest) -> Result<Page<Memory>> {
    let rows: Vec<Memory> = sql!(
        "SELECT id, kind, text, importance, dialog_id, created_at FROM surfaced.memories
         WHERE tenant = $1 AND user_name = $2 AND id < $3
           AND NOT EXISTS (SELECT FROM surfaced.superseded_facts WHERE old_id = id OFFSET 0)
         ORDER BY id DESC LIMIT $4",
        &owner.tenant,
        &owner.user,
        request.after()?.unwrap_or(Uuid::max()),
        request.rows(),
    )
    .all(db)
    .await?;
    request.page(rows, |row| row.id)
}
