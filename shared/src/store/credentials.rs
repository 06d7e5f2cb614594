//! Bearer tokens and browser sessions. Their secrets are never stored.

use std::collections::HashSet;
use std::time::Duration;

use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Result, Store, StoreError};
use crate::Identity;

/// A bearer token, without its secret.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Token {
    pub id: Uuid,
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
}

pub(super) fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

impl Store {
    /// Returns the new token's secret.
    pub async fn create_token(&self, who: &Identity) -> Result<String> {
        let secret = format!("{}{}", Token::PREFIX, new_secret());
        sqlx::query(
            "INSERT INTO tokens (id, digest, tenant, user_name, roles) VALUES ($1, $2, $3, $4, $5)",
        )
        .bind(Uuid::now_v7())
        .bind(SecretHash::of(&secret))
        .bind(&who.owner.tenant)
        .bind(&who.owner.user)
        .bind(&who.roles)
        .execute(&self.pool)
        .await?;
        Ok(secret)
    }

    pub async fn token_holder(&self, hash: SecretHash) -> Result<Option<Identity>> {
        let sql = "SELECT tenant, user_name, roles, NULL AS name FROM tokens WHERE digest = $1";
        Ok(sqlx::query_as(sql).bind(hash).fetch_optional(&self.pool).await?)
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let sql =
            "SELECT id, tenant, user_name, roles, NULL AS name, created_at FROM tokens ORDER BY id";
        Ok(sqlx::query_as(sql).fetch_all(&self.pool).await?)
    }

    /// Takes a token's id, or the token itself.
    pub async fn revoke_token(&self, id_or_secret: &str) -> Result<()> {
        sqlx::query("DELETE FROM tokens WHERE id = $1 OR digest = $2 RETURNING id")
            .bind(id_or_secret.parse::<Uuid>().ok())
            .bind(SecretHash::of(id_or_secret))
            .fetch_optional(&self.pool)
            .await?
            .map(drop)
            .ok_or(StoreError::NotFound)
    }

    /// Returns the new session's secret.
    pub async fn open_session(&self, who: &Identity, lifetime: Duration) -> Result<String> {
        let secret = new_secret();
        sqlx::query(
            "INSERT INTO sessions (digest, tenant, user_name, roles, name, expires_at)
             VALUES ($1, $2, $3, $4, $5, now() + $6)",
        )
        .bind(SecretHash::of(&secret))
        .bind(&who.owner.tenant)
        .bind(&who.owner.user)
        .bind(&who.roles)
        .bind(&who.name)
        .bind(lifetime)
        .execute(&self.pool)
        .await?;
        Ok(secret)
    }

    pub async fn session_holder(&self, hash: SecretHash) -> Result<Option<Identity>> {
        let sql = "SELECT tenant, user_name, roles, name FROM sessions
                   WHERE digest = $1 AND expires_at > now()";
        Ok(sqlx::query_as(sql).bind(hash).fetch_optional(&self.pool).await?)
    }

    pub async fn close_session(&self, hash: SecretHash) -> Result<()> {
        sqlx::query("DELETE FROM sessions WHERE digest = $1")
            .bind(hash)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Deletes a batch of expired sessions.
    pub async fn forget_old_sessions(&self) -> Result<()> {
        sqlx::query(
            "DELETE FROM sessions WHERE digest = ANY(ARRAY(
                 SELECT digest FROM sessions WHERE expires_at <= now()
                 LIMIT 5000 FOR UPDATE SKIP LOCKED))",
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Those of the tokens and sessions that are still good.
    pub async fn live_credentials(&self, hashes: &[SecretHash]) -> Result<HashSet<SecretHash>> {
        let live = sqlx::query_scalar(
            "SELECT digest FROM tokens WHERE digest = ANY($1)
             UNION ALL SELECT digest FROM nodes WHERE digest = ANY($1)
             UNION ALL SELECT digest FROM sessions WHERE digest = ANY($1) AND expires_at > now()",
        )
        .bind(hashes)
        .fetch_all(&self.pool)
        .await?;
        Ok(live.into_iter().collect())
    }
}
