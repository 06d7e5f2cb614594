use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Result, Store, StoreError};
use crate::Owner;

/// A bearer token, without its secret, which is never stored.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Token {
    pub id: Uuid,
    #[sqlx(flatten)]
    pub owner: Owner,
    pub created_at: DateTime<Utc>,
}

/// The secret is 256 random bits, so a fast hash is enough.
fn digest(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}

impl Store {
    /// Returns the new token's secret.
    pub async fn create_token(&self, owner: &Owner) -> Result<String> {
        let secret = format!("srf_{}", hex::encode(rand::random::<[u8; 32]>()));
        sqlx::query("INSERT INTO tokens (id, digest, tenant, user_name) VALUES ($1, $2, $3, $4)")
            .bind(Uuid::now_v7())
            .bind(digest(&secret))
            .bind(&owner.tenant)
            .bind(&owner.user)
            .execute(&self.pool)
            .await?;
        Ok(secret)
    }

    pub async fn token_owner(&self, secret: &str) -> Result<Option<Owner>> {
        let sql = "SELECT tenant, user_name FROM tokens WHERE digest = $1";
        Ok(sqlx::query_as(sql).bind(digest(secret)).fetch_optional(&self.pool).await?)
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let sql = "SELECT id, tenant, user_name, created_at FROM tokens ORDER BY id";
        Ok(sqlx::query_as(sql).fetch_all(&self.pool).await?)
    }

    /// Takes a token's id, or the token itself.
    pub async fn revoke_token(&self, id_or_secret: &str) -> Result<()> {
        sqlx::query("DELETE FROM tokens WHERE id = $1 OR digest = $2 RETURNING id")
            .bind(id_or_secret.parse::<Uuid>().ok())
            .bind(digest(id_or_secret))
            .fetch_optional(&self.pool)
            .await?
            .map(drop)
            .ok_or(StoreError::NotFound)
    }
}
