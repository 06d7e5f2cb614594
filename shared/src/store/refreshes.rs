//! Requests to refresh live surfaces: one row for each surface, which holds the latest.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::types::Json;
use surfaced_catalog::{Surface, Touched};

use super::database::Db;
use super::statement::sql;
use super::types::json;
use crate::domain::{
    DialogId, Identity, LogHead, Owner, RefreshAnswer, RefreshId, RefreshJob, RefreshRoom, Result,
    RunId, SignInId, StoredSurface, WATCHED_SURFACES,
};

/// A surface with what a refresh must know of its dialog.
#[derive(sqlx::FromRow)]
pub struct SurfaceInDialog {
    pub agent: String,
    pub catalog_hash: String,
    #[sqlx(flatten)]
    pub head: LogHead,
    pub position: i32,
    pub revision: i64,
    #[sqlx(json)]
    pub surface: Surface,
    active_run: Option<RunId>,
    draft: Option<Json<Touched>>,
}

impl SurfaceInDialog {
    /// The run whose draft has touched it.
    pub fn drafted_by(&self) -> Option<RunId> {
        let mut touched = self.draft.iter().flat_map(|draft| draft.0.ids());
        self.active_run.filter(|_| touched.any(|id| id == self.surface.id()))
    }
}

pub async fn surface(
    db: &mut Db,
    owner: &Owner,
    dialog_id: DialogId,
    surface_id: &str,
) -> Result<Option<SurfaceInDialog>> {
    sql!(
        "SELECT d.agent, d.catalog_hash, l.last_seq, l.version, l.writes, s.position, s.revision,
             s.surface, r.id AS active_run, r.draft
         FROM surfaced.dialogs d JOIN surfaced.logs l ON l.id = $1
             JOIN surfaced.surfaces s ON s.dialog_id = $1 AND s.id = $2
             LEFT JOIN surfaced.runs r ON r.dialog_id = $1 AND r.finished_at IS NULL
         WHERE d.id = $1 AND (d.tenant = $3 AND d.user_name = $4 AND d.listed) IS TRUE",
        dialog_id,
        surface_id.as_bytes(),
        &owner.tenant,
        &owner.user,
    )
    .optional(db)
    .await
}

/// A user waits for this one, so it goes before those of timers. `None` if the surface is gone.
pub async fn ask(
    db: &mut Db,
    who: &Identity,
    (dialog_id, surface_id): (DialogId, &str),
    agent: &str,
    inputs: Option<&Value>,
) -> Result<Option<RefreshId>> {
    // The lock on the surface is logged, so the commit would wait for the disk. A crash loses the
    // request either way.
    let asked_at = sql!(
        "INSERT INTO surfaced.refreshes AS r
             (dialog_id, surface_id, agent, roles, sign_in, inputs, asked_at, claimable_at, owner_key)
         SELECT dialog_id, id, $3, $4, $5, $6, clock_timestamp(), now() - interval '1 hour',
             surfaced.owner_lock($7, $8)
         FROM surfaced.surfaces WHERE dialog_id = $1 AND id = $2 FOR KEY SHARE
         ON CONFLICT (dialog_id, surface_id) DO UPDATE
         SET roles = excluded.roles, sign_in = excluded.sign_in,
             inputs = coalesce(excluded.inputs, r.inputs), claimable_at = excluded.claimable_at,
             asked_at = greatest(excluded.asked_at, r.asked_at + interval '1 microsecond')
         RETURNING asked_at, set_config('synchronous_commit', 'off', true)",
        dialog_id,
        surface_id.as_bytes(),
        agent,
        json(&who.roles)?,
        who.sign_in,
        inputs.map(json).transpose()?,
        &who.owner.tenant,
        &who.owner.user,
    );
    let asked_at = asked_at.optional_value(db).await?;
    Ok(asked_at.map(|asked_at| RefreshId { dialog_id, surface_id: surface_id.into(), asked_at }))
}

/// What [`ask_due`] has done for one dialog.
#[derive(sqlx::FromRow)]
pub struct Due {
    pub dialog_id: DialogId,
    /// How many surfaces it has asked for.
    pub asked: i32,
    /// The seconds until another is due.
    pub wait: Option<f64>,
}

/// Asks for the surfaces of watched dialogs whose `every` has passed, or that a write has outdated.
pub async fn ask_due(db: &mut Db, watched: &[(DialogId, Identity)]) -> Result<Vec<Due>> {
    // In one order, so that two processes cannot wait for each other's rows.
    let mut watched = Vec::from_iter(watched);
    watched.sort_by_key(|(id, _)| *id);
    sql!(
        "SELECT w.dialog_id, due.asked, due.wait
         FROM unnest($1::uuid[], $2::json[], $3::uuid[]) w (dialog_id, roles, sign_in),
             surfaced.ask_due_refreshes(w.dialog_id, w.roles, w.sign_in, $4) due",
        Vec::from_iter(watched.iter().map(|(id, _)| *id)),
        watched.iter().map(|(_, who)| json(&who.roles)).collect::<Result<Vec<_>>>()?,
        Vec::from_iter(watched.iter().map(|(_, who)| who.sign_in)),
        WATCHED_SURFACES,
    )
    .all(db)
    .await
}

#[derive(sqlx::FromRow)]
struct Claimed {
    dialog_id: DialogId,
    asked_at: DateTime<Utc>,
    agent: String,
    catalog_hash: String,
    #[sqlx(flatten)]
    owner: Owner,
    owner_key: i64,
    roles: Json<Vec<String>>,
    sign_in: Option<SignInId>,
    inputs: Option<Json<Value>>,
    wants_all: bool,
    has_expired: bool,
    position: i32,
    revision: i64,
    surface: Json<Surface>,
}

/// Takes a lease on up to `most` requests. One that no user waits for must be in both rooms.
pub async fn claim(
    db: &mut Db,
    (for_all, for_timers): (&RefreshRoom, &RefreshRoom),
    most: i64,
    lease: Duration,
) -> Result<Vec<RefreshJob>> {
    // `OFFSET 0` keeps each join a lookup by key, whatever number of rows Postgres expects.
    let rows: Vec<Claimed> = sql!(
        "WITH claimed AS (
             UPDATE surfaced.refreshes SET claimable_at = now() + $3
             WHERE ctid = ANY(ARRAY(
                 SELECT ctid FROM surfaced.refreshes WHERE claimable_at <= now() AND agent = ANY($1)
                     AND owner_key <> ALL($4)
                     AND (claimable_at < asked_at - interval '30 minutes'
                          OR agent = ANY($5) AND owner_key <> ALL($6))
                 ORDER BY claimable_at LIMIT $2 FOR UPDATE SKIP LOCKED))
             RETURNING *)
         SELECT c.dialog_id, c.asked_at, c.agent, c.roles, c.sign_in, c.inputs, c.wants_all,
             c.owner_key,
             c.asked_at < now() - interval '1 minute' AS has_expired, d.*, s.*
         FROM claimed c,
             LATERAL (SELECT tenant, user_name, catalog_hash FROM surfaced.dialogs
                      WHERE id = c.dialog_id OFFSET 0) d,
             LATERAL (SELECT position, revision, surface FROM surfaced.surfaces
                      WHERE dialog_id = c.dialog_id AND id = c.surface_id OFFSET 0) s",
        &for_all.agents,
        most,
        lease,
        &for_all.but_owners,
        &for_timers.agents,
        &for_timers.but_owners,
    )
    .all(db)
    .await?;
    let job = |row: Claimed| {
        let Claimed { dialog_id, asked_at, position, revision, surface: Json(surface), .. } = row;
        RefreshJob {
            id: RefreshId { dialog_id, surface_id: surface.id().into(), asked_at },
            agent: row.agent,
            catalog_hash: row.catalog_hash,
            caller: Identity { sign_in: row.sign_in, ..Identity::new(row.owner, row.roles.0) },
            surface: StoredSurface { position, revision, surface },
            owner_key: row.owner_key,
            inputs: row.inputs.map(|inputs| inputs.0),
            wants_all: row.wants_all,
            has_expired: row.has_expired,
        }
    };
    Ok(rows.into_iter().map(job).collect())
}

/// Says whether the request is still the latest, and unanswered.
pub async fn renew(db: &mut Db, id: &RefreshId, lease: Duration) -> Result<bool> {
    let renewed = sql!(
        "UPDATE surfaced.refreshes SET claimable_at = now() + $4
         WHERE dialog_id = $1 AND surface_id = $2 AND asked_at = $3
             AND (claimable_at IS NULL) IS FALSE",
        id.dialog_id,
        id.surface_id.as_bytes(),
        id.asked_at,
        lease,
    );
    Ok(renewed.count(db).await? > 0)
}

/// Says the same. If all sources were wanted and none was stored, they stay due.
pub async fn answer(db: &mut Db, id: &RefreshId, answer: RefreshAnswer) -> Result<bool> {
    let answered = sql!(
        "UPDATE surfaced.refreshes
         SET answer = $4, claimable_at = NULL, roles = NULL, sign_in = NULL, inputs = NULL,
             wants_all = false,
             all_asked_at = CASE WHEN wants_all AND NOT $5 THEN '-infinity' ELSE all_asked_at END
         WHERE dialog_id = $1 AND surface_id = $2 AND asked_at = $3
             AND (claimable_at IS NULL) IS FALSE",
        id.dialog_id,
        id.surface_id.as_bytes(),
        id.asked_at,
        json(&answer)?,
        answer.is_fetched(),
    );
    Ok(answered.count(db).await? > 0)
}

/// The answer to this request or to one that took its place. `None` while there is none yet.
pub async fn answer_to(db: &mut Db, id: &RefreshId) -> Result<Option<RefreshAnswer>> {
    let found: Option<Option<Json<RefreshAnswer>>> = sql!(
        "SELECT CASE WHEN claimable_at IS NULL THEN answer END FROM surfaced.refreshes
         WHERE dialog_id = $1 AND surface_id = $2 AND asked_at >= $3",
        id.dialog_id,
        id.surface_id.as_bytes(),
        id.asked_at,
    )
    .optional_value(db)
    .await?;
    Ok(found.map_or(Some(RefreshAnswer::Outdated), |answer| answer.map(|answer| answer.0)))
}
