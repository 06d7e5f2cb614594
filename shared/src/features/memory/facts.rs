//! Stores a fact, in place of those that it repeats or corrects.

use sqlx::types::Json;

use super::store::{self, Provenance, mark_of};
use super::types::{MemoryId, NewMemory};
use super::words;
use crate::domain::{Error, Lease, Owner, Result, RunId};
use crate::engine::Storage;
use crate::store::{Db, locks, sql};

/// How many superseded versions of a fact are kept, for a rewind to bring back.
const VERSIONS_KEPT: i64 = 20;

/// Stores a fact. It supersedes the facts in `replaces`, and any that says the same.
pub async fn remember(
    storage: &Storage,
    lease: Lease,
    owner: &Owner,
    fact: &NewMemory,
    replaces: &[MemoryId],
) -> Result<MemoryId> {
    let mut tx = storage.lock_for_attempt(lease).await?;
    let db = &mut tx.db;
    locks::lock_owner(db, owner).await?;
    if store::is_barred(db, lease.run_id).await? {
        let why = "The user has deleted a memory during this turn, so nothing can be remembered \
                   until their next message.";
        return Err(Error::Forbidden(why.into()));
    }
    let frees_a_place = has_current(db, owner, replaces).await?;
    let equal = saying_the_same(db, owner, &fact.text).await?;
    // A call that is made again, after a crash or to add `replaces`, finds its own fact.
    let id = match equal.iter().find(|(_, run_id)| *run_id == lease.run_id) {
        Some((id, _)) => {
            sql!("UPDATE surfaced.memories SET importance = $2 WHERE id = $1", id, fact.importance)
                .execute(db)
                .await?;
            *id
        }
        None => {
            if !frees_a_place && equal.is_empty() {
                ensure_room(db, owner, storage.config.memory.facts_per_user).await?;
            }
            let from = Provenance { owner, dialog_id: lease.dialog_id, run_id: lease.run_id };
            store::insert(db, from, fact, &[]).await?
        }
    };
    let mut old = replaces.to_vec();
    old.extend(equal.iter().map(|(id, _)| *id));
    old.retain(|old| *old != id);
    if !old.is_empty() {
        supersede(db, owner, id, &old).await?;
    }
    tx.commit().await.map(|()| id)
}

/// Whether any of these facts still shows. One that is superseded may be replaced again, and its
/// newer version stays: a fact that says two things is corrected by two calls.
async fn has_current(db: &mut Db, owner: &Owner, ids: &[MemoryId]) -> Result<bool> {
    let mut has_current = false;
    for id in ids {
        let is_current = sql!(
            "SELECT NOT EXISTS (SELECT FROM surfaced.superseded_facts WHERE old_id = $1)
             FROM surfaced.memories
             WHERE id = $1 AND tenant = $2 AND user_name = $3 AND kind = 'fact'",
            id,
            &owner.tenant,
            &owner.user,
        );
        has_current |= (is_current.optional_value::<bool>(db).await?)
            .ok_or_else(|| Error::Invalid(format!("There is no fact {id} to replace.")))?;
    }
    Ok(has_current)
}

/// Only case, spacing and the final stop may differ. Nearness in meaning would not do, since
/// "allergic to peanuts" and "allergic to walnuts" are as near as two wordings of one fact.
async fn saying_the_same(db: &mut Db, owner: &Owner, text: &str) -> Result<Vec<(MemoryId, RunId)>> {
    let with_its_words: Vec<(MemoryId, RunId, Json<String>)> = sql!(
        "WITH found AS MATERIALIZED (SELECT * FROM surfaced.memories
                                     WHERE words @@ ($3::tsquery && plainto_tsquery('russian', $4)))
         SELECT id, run_id, text FROM found WHERE tenant = $1 AND user_name = $2 AND kind = 'fact'
           AND NOT EXISTS (SELECT FROM surfaced.superseded_facts WHERE old_id = id OFFSET 0)",
        &owner.tenant,
        &owner.user,
        mark_of(owner),
        words::document(text),
    )
    .all(db)
    .await?;
    let plain = |text: &str| {
        let spaced = Vec::from_iter(text.split_whitespace()).join(" ");
        spaced.trim_end_matches(['.', '!', '。']).to_lowercase()
    };
    let same = with_its_words.into_iter().filter(|(_, _, other)| plain(other) == plain(text));
    Ok(same.map(|(id, run_id, _)| (id, run_id)).collect())
}

async fn ensure_room(db: &mut Db, owner: &Owner, most: u32) -> Result<()> {
    // Only a user who seems full pays for leaving out the superseded.
    let is_full = sql!(
        "WITH facts AS (SELECT id FROM surfaced.memories
                        WHERE tenant = $1 AND user_name = $2 AND kind = 'fact')
         SELECT (SELECT count(*) FROM facts) >= $3 AND (SELECT count(*) FROM facts WHERE NOT EXISTS (
             SELECT FROM surfaced.superseded_facts WHERE old_id = id OFFSET 0)) >= $3",
        &owner.tenant,
        &owner.user,
        i64::from(most),
    );
    match is_full.value(db).await? {
        true => Err(Error::full(format!("A user may have {most} facts. Forget some."))),
        false => Ok(()),
    }
}

async fn supersede(db: &mut Db, owner: &Owner, new: MemoryId, old: &[MemoryId]) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.superseded_facts (old_id, new_id)
         SELECT unnest($2::uuid[] || ARRAY(
             SELECT old_id FROM surfaced.superseded_facts WHERE new_id = ANY($2))), $1
         ON CONFLICT DO NOTHING",
        new,
        old,
    )
    .execute(db)
    .await?;
    // What may repeat a dropped version is from now on forgotten with the new one.
    sql!(
        "WITH dropped AS (
             DELETE FROM surfaced.memories WHERE id = ANY(ARRAY(
                 SELECT old_id FROM surfaced.superseded_facts
                 WHERE new_id = $1 AND old_id <> ALL($2) ORDER BY old_id DESC OFFSET $3))
             RETURNING id)
         UPDATE surfaced.memories SET shown = shown || $1::uuid
         WHERE EXISTS (SELECT FROM dropped) AND tenant = $4 AND user_name = $5
           AND shown && ARRAY(SELECT id FROM dropped)",
        new,
        old,
        VERSIONS_KEPT - 1,
        &owner.tenant,
        &owner.user,
    )
    .execute(db)
    .await
}
