//! The encrypted credentials that users signed in or connected with, and which of them a run has.

use std::time::Duration;

use sqlx::types::Json;

use super::credentials::SecretHash;
use super::database::Db;
use super::statement::sql;
use crate::domain::{Owner, Request, Result, RunId, SignInId};

/// If the sign-in is there already, it is only kept for longer.
pub async fn put(
    db: &mut Db,
    owner: &Owner,
    id: SignInId,
    session: Option<SecretHash>,
    sealed: &[u8],
    lifetime: Duration,
) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.sign_ins (id, tenant, user_name, session, sealed, expires_at)
         VALUES ($1, $2, $3, $4, $5, now() + $6)
         ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at",
        id,
        &owner.tenant,
        &owner.user,
        session,
        sealed,
        lifetime,
    )
    .execute(db)
    .await
}

/// Takes the place of any with this id, also of one that is being renewed.
pub async fn replace(
    db: &mut Db,
    owner: &Owner,
    id: SignInId,
    sealed: &[u8],
    lifetime: Duration,
) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.sign_ins (id, tenant, user_name, sealed, expires_at)
         VALUES ($1, $2, $3, $4, now() + $5)
         ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed, renewing_until = '-infinity',
             created_at = now(), expires_at = excluded.expires_at",
        id,
        &owner.tenant,
        &owner.user,
        sealed,
        lifetime,
    )
    .execute(db)
    .await
}

/// Deletes it as it now is, and returns that.
pub async fn take(db: &mut Db, id: SignInId) -> Result<Option<Vec<u8>>> {
    sql!("DELETE FROM surfaced.sign_ins WHERE id = $1 RETURNING sealed", id)
        .optional_value(db)
        .await
}

pub async fn sealed(db: &mut Db, owner: &Owner, id: SignInId) -> Result<Option<Vec<u8>>> {
    sql!(
        "SELECT sealed FROM surfaced.sign_ins
         WHERE id = $1 AND tenant = $2 AND user_name = $3 AND expires_at > now()",
        id,
        &owner.tenant,
        &owner.user,
    )
    .optional_value(db)
    .await
}

/// Takes the sole right to renew it, if it is still as it was read and nobody has that right.
pub async fn begin_renewal(
    db: &mut Db,
    id: SignInId,
    read: &[u8],
    lease: Duration,
) -> Result<bool> {
    let taken = sql!(
        "UPDATE surfaced.sign_ins SET renewing_until = now() + $3
         WHERE id = $1 AND sealed = $2 AND renewing_until < now()",
        id,
        read,
        lease,
    );
    Ok(taken.count(db).await? > 0)
}

pub async fn finish_renewal(db: &mut Db, id: SignInId, read: &[u8], sealed: &[u8]) -> Result<()> {
    sql!(
        "UPDATE surfaced.sign_ins SET sealed = $3, renewing_until = '-infinity'
         WHERE id = $1 AND sealed = $2",
        id,
        read,
        sealed,
    )
    .execute(db)
    .await
}

pub async fn delete(db: &mut Db, id: SignInId, read: &[u8]) -> Result<()> {
    sql!("DELETE FROM surfaced.sign_ins WHERE id = $1 AND sealed = $2", id, read).execute(db).await
}

/// Deletes a batch of expired ones.
pub async fn delete_old(db: &mut Db) -> Result<()> {
    sql!(
        "DELETE FROM surfaced.sign_ins WHERE id = ANY(ARRAY(
             SELECT id FROM surfaced.sign_ins WHERE expires_at <= now()
             ORDER BY expires_at LIMIT 5000 FOR UPDATE SKIP LOCKED))"
    )
    .execute(db)
    .await
}

/// The sign-in of a run's command, and that of its latest approval.
pub async fn of_run(db: &mut Db, run_id: RunId) -> Result<(Option<SignInId>, Option<SignInId>)> {
    let (request, approver): (Json<Request>, _) =
        sql!("SELECT request, approver_sign_in FROM surfaced.runs WHERE id = $1", run_id)
            .one(db)
            .await?;
    Ok((request.sign_in, approver))
}

pub async fn set_approver(db: &mut Db, run_id: RunId, id: SignInId) -> Result<()> {
    sql!("UPDATE surfaced.runs SET approver_sign_in = $2 WHERE id = $1", run_id, id)
        .execute(db)
        .await
}
