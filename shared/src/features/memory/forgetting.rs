//! Deletes a memory with all that could tell it again.
//!
//! All that adds a memory holds the owner's lock, as forgetting does. So a copy is either stored
//! first and found here, or comes later and finds its run barred.

use super::episodes::LEARNER;
use super::store::mark_of;
use super::types::{MemoryId, MemoryKind};
use crate::domain::{DialogId, Error, Lease, Owner, Result, RunId};
use crate::engine::{Rewind, Storage};
use crate::store::{Db, locks, records, sql};

#[derive(sqlx::FromRow)]
struct Doomed {
    id: MemoryId,
    kind: MemoryKind,
}

/// With a fact go its equals and its older versions, and the episodes and lessons:
/// - of the runs that were shown one of those, and of its own dialog from then on;
/// - that have half of its words, since the user may have said it elsewhere too;
/// - that have any of its words, and whose run was shown a memory that goes.
async fn doomed_with(db: &mut Db, owner: &Owner, id: MemoryId) -> Result<Vec<Doomed>> {
    let doomed: Vec<Doomed> = sql!(
        "WITH RECURSIVE own AS MATERIALIZED (
             SELECT id, kind, dialog_id, run_id, text, words, shown FROM surfaced.memories
             WHERE tenant = $2 AND user_name = $3),
         equals AS MATERIALIZED (
             SELECT id FROM own WHERE kind = 'fact'
               AND text::text = (SELECT text::text FROM own WHERE id = $1 AND kind = 'fact')),
         facts AS MATERIALIZED (
             SELECT id, dialog_id, run_id,
                 tsvector_to_array(ts_delete(words, ARRAY[$4, $4 || 'f'])) AS lexemes
             FROM own WHERE id = ANY(ARRAY(SELECT id FROM equals) || ARRAY(
                 SELECT old_id FROM surfaced.superseded_facts
                 WHERE new_id = ANY(ARRAY(SELECT id FROM equals))))),
         suspects AS MATERIALIZED (
             SELECT m.id, m.run_id, m.shown, f.id = ANY(m.shown)
                 OR (m.dialog_id = f.dialog_id AND m.run_id >= f.run_id)
                 OR 2 * shared >= greatest(cardinality(lexemes), 1) AS is_copy, shared
             FROM facts f, own m, LATERAL (
                 SELECT length(m.words) - length(ts_delete(m.words, lexemes))) AS counted (shared)
             WHERE m.kind <> 'fact'),
         copies AS (
             SELECT id, run_id FROM suspects WHERE is_copy
             UNION
             SELECT s.id, s.run_id FROM copies JOIN (
                 SELECT id, run_id, unnest(shown) AS source FROM suspects WHERE shared > 0
             ) s ON s.source = copies.id)
         SELECT id, kind FROM own WHERE id = $1 OR id IN (SELECT id FROM facts)
            OR (kind <> 'fact' AND run_id IN (SELECT run_id FROM copies))",
        id,
        &owner.tenant,
        &owner.user,
        mark_of(owner),
    )
    .all(db)
    .await?;
    if doomed.is_empty() {
        return Err(Error::NotFound);
    }
    ensure_current(db, id).await.map(|()| doomed)
}

/// To delete only an old version would report success while the fact is still recalled, and its
/// newer version may say something that is to be kept.
async fn ensure_current(db: &mut Db, id: MemoryId) -> Result<()> {
    let current: Vec<String> = sql!(
        "SELECT new_id::text FROM surfaced.superseded_facts newer WHERE old_id = $1 AND NOT EXISTS (
             SELECT FROM surfaced.superseded_facts WHERE old_id = newer.new_id OFFSET 0)",
        id,
    )
    .values(db)
    .await?;
    if current.is_empty() {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "Nothing was deleted, since the fact {id} has been superseded by {}. Deleting a current \
         fact deletes its older versions too.",
        current.join(" and ")
    )))
}

/// The kind of each memory that [`delete`] would delete, the named one included.
pub async fn preview_deletion(db: &mut Db, owner: &Owner, id: MemoryId) -> Result<Vec<MemoryKind>> {
    Ok(doomed_with(db, owner, id).await?.iter().map(|memory| memory.kind).collect())
}

pub async fn delete(storage: &Storage, owner: &Owner, id: MemoryId) -> Result<()> {
    let mut tx = storage.begin().await?;
    delete_with_copies(&mut tx.db, owner, id, None).await?;
    tx.commit().await
}

/// [`delete`], for the agent of a run.
pub async fn forget(storage: &Storage, lease: Lease, owner: &Owner, id: MemoryId) -> Result<()> {
    let mut tx = storage.lock_for_attempt(lease).await?;
    delete_with_copies(&mut tx.db, owner, id, Some(lease.run_id)).await?;
    tx.commit().await
}

async fn delete_with_copies(
    db: &mut Db,
    owner: &Owner,
    id: MemoryId,
    asked_by: Option<RunId>,
) -> Result<()> {
    locks::lock_owner(db, owner).await?;
    let doomed = doomed_with(db, owner, id).await?;
    let runs: Vec<(DialogId, RunId)> = sql!(
        "DELETE FROM surfaced.memories WHERE id = ANY($1) RETURNING dialog_id, run_id",
        Vec::from_iter(doomed.iter().map(|memory| memory.id)),
    )
    .all(db)
    .await?;
    withdraw_lessons(db, runs).await?;
    records::withdraw_prompts(db, owner).await?;
    if doomed.iter().any(|memory| memory.kind == MemoryKind::Fact) {
        sql!(
            "INSERT INTO surfaced.runs_barred_from_memory
             SELECT id FROM surfaced.runs WHERE tenant = $1 AND user_name = $2
               AND finished_at IS NULL AND ancestors = '{}' AND id IS DISTINCT FROM $3
             FOR KEY SHARE
             ON CONFLICT DO NOTHING",
            &owner.tenant,
            &owner.user,
            asked_by,
        )
        .execute(db)
        .await?;
    }
    Ok(())
}

/// Takes back what the rewound runs learnt. The facts that theirs superseded then show again.
pub(super) async fn rewind(db: &mut Db, rewind: &Rewind<'_>) -> Result<()> {
    locks::lock_owner(db, rewind.owner).await?;
    sql!(
        "DELETE FROM surfaced.memories WHERE dialog_id = $1 AND run_id = ANY($2)",
        rewind.dialog_id,
        rewind.run_ids,
    )
    .execute(db)
    .await?;
    let runs = rewind.run_ids.iter().map(|run_id| (rewind.dialog_id, *run_id));
    withdraw_lessons(db, runs.collect()).await
}

/// A request for a lesson quotes its run. One that is being answered then stores nothing.
async fn withdraw_lessons(db: &mut Db, runs: Vec<(DialogId, RunId)>) -> Result<()> {
    let (dialog_ids, run_ids): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    // JSON operators would refuse a request that holds NUL.
    sql!(
        r#"DELETE FROM surfaced.outbox WHERE id = ANY(ARRAY(
             SELECT id FROM surfaced.outbox
             WHERE dialog_id = ANY($1) AND split_part(recipient, ' ', 1) = $3
               AND substring(body::text FROM '"run_id":"([0-9a-f-]{36})"')::uuid = ANY($2)))"#,
        dialog_ids,
        run_ids,
        LEARNER,
    )
    .execute(db)
    .await
}
