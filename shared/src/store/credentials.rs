//! Bearer tokens and browser sessions. Their secrets are never stored.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};

use super::database::Db;
use super::statement::sql;
use crate::domain::{Identity, Result, TokenId};

/// A bearer token, without its secret.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Token {
    pub id: TokenId,
    #[sqlx(flatten)]
    pub identity: Identity,
    pub created_at: DateTime<Utc>,
}

impl Token {
    /// Tells our tokens from others, for the API and for secret scanners.
    pub const PREFIX: &str = "srf_";
}

/// Stands for a secret. Ours are 256 random bits, so a fast hash is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct SecretHash([u8; 32]);

impl SecretHash {
    pub fn of(secret: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(secret).into())
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

pub(crate) fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// Returns the new token's secret.
pub async fn create_token(db: &mut Db, who: &Identity) -> Result<String> {
    let secret = format!("{}{}", Token::PREFIX, new_secret());
    sql!(
        "INSERT INTO surfaced.tokens (id, digest, tenant, user_name, roles) VALUES ($1, $2, $3, $4, $5)",
        TokenId::generate(),
        SecretHash::of(&secret),
        &who.owner.tenant,
        &who.owner.user,
        &who.roles,
    )
    .execute(db)
    .await?;
    Ok(secret)
}

pub async fn token_holder(db: &mut Db, hash: SecretHash) -> Result<Option<Identity>> {
    sql!(
        "SELECT tenant, user_name, roles, NULL AS name FROM surfaced.tokens WHERE digest = $1",
        hash
    )
    .optional(db)
    .await
}

pub async fn tokens(db: &mut Db) -> Result<Vec<Token>> {
    sql!("SELECT id, tenant, user_name, roles, NULL AS name, created_at FROM surfaced.tokens ORDER BY id")
        .all(db)
        .await
}

/// Takes a token's id, or the token itself.
pub async fn revoke_token(db: &mut Db, id_or_secret: &str) -> Result<()> {
    sql!(
        "DELETE FROM surfaced.tokens WHERE id = $1 OR digest = $2",
        id_or_secret.parse::<TokenId>().ok(),
        SecretHash::of(id_or_secret),
    )
    .ensure_found(db)
    .await
}

/// Returns the new session's secret.
pub async fn open_session(db: &mut Db, who: &Identity, lifetime: Duration) -> Result<String> {
    let secret = new_secret();
    sql!(
        "INSERT INTO surfaced.sessions (digest, tenant, user_name, roles, name, expires_at)
         VALUES ($1, $2, $3, $4, $5, now() + $6)",
        SecretHash::of(&secret),
        &who.owner.tenant,
        &who.owner.user,
        &who.roles,
        &who.name,
        lifetime,
    )
    .execute(db)
    .await?;
    Ok(secret)
}

pub async fn session_holder(db: &mut Db, hash: SecretHash) -> Result<Option<Identity>> {
    sql!(
        "SELECT tenant, user_name, roles, name FROM surfaced.sessions
         WHERE digest = $1 AND expires_at > now()",
        hash
    )
    .optional(db)
    .await
}

pub async fn close_session(db: &mut Db, hash: SecretHash) -> Result<()> {
    sql!("DELETE FROM surfaced.sessions WHERE digest = $1", hash).execute(db).await
}

/// Deletes a batch of expired sessions.
pub async fn delete_old_sessions(db: &mut Db) -> Result<()> {
    sql!(
        "DELETE FROM surfaced.sessions WHERE digest = ANY(ARRAY(
             SELECT digest FROM surfaced.sessions WHERE expires_at <= now()
             ORDER BY expires_at LIMIT 5000 FOR UPDATE SKIP LOCKED))"
    )
    .execute(db)
    .await
}

/// Those of the tokens and sessions that are still good.
pub async fn live(db: &mut Db, hashes: &[SecretHash]) -> Result<Vec<SecretHash>> {
    sql!(
        "SELECT digest FROM surfaced.tokens WHERE digest = ANY($1) UNION ALL
         SELECT digest FROM surfaced.sessions WHERE digest = ANY($1) AND expires_at > now()",
        hashes
    )
    .values(db)
    .await
}
