//! Catalog documents by content hash. A dialog keeps the one it began with.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use serde_json::Value;
use sqlx::PgExecutor;
use sqlx::types::Json;
use surfaced_catalog::Catalog;

use super::{Result, Store, StoreError, json};

/// The documents that this process has compiled. A hash never changes its meaning.
#[derive(Default)]
pub(super) struct Compiled(RwLock<HashMap<String, Arc<Catalog>>>);

impl Compiled {
    pub async fn get(&self, db: impl PgExecutor<'_>, hash: &str) -> Result<Arc<Catalog>> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(hash).cloned();
        if let Some(catalog) = known {
            return Ok(catalog);
        }
        let sql = "SELECT document FROM catalogs WHERE hash = $1";
        let Json(document): Json<Value> = sqlx::query_scalar(sql).bind(hash).fetch_one(db).await?;
        let catalog =
            Catalog::from_document(document).map_err(|e| StoreError::Internal(e.into()))?;
        let catalog = Arc::new(catalog);
        self.keep(hash, &catalog);
        Ok(catalog)
    }

    fn keep(&self, hash: &str, catalog: &Arc<Catalog>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(hash.into(), catalog.clone());
    }
}

impl Store {
    /// Stores a document, so that dialogs can be pinned to it.
    pub async fn save_catalog(&self, catalog: &Arc<Catalog>) -> Result<()> {
        sqlx::query(
            "INSERT INTO catalogs (hash, catalog_id, document) VALUES ($1, $2, $3::json)
             ON CONFLICT DO NOTHING",
        )
        .bind(catalog.hash())
        .bind(catalog.id())
        .bind(json(catalog.document())?)
        .execute(&self.pool)
        .await?;
        self.catalogs.keep(catalog.hash(), catalog);
        Ok(())
    }

    /// Stores a document as what `source` now holds.
    pub async fn save_catalog_copy(&self, source: &str, catalog: &Arc<Catalog>) -> Result<()> {
        self.save_catalog(catalog).await?;
        sqlx::query(
            "INSERT INTO catalog_copies (source, hash) VALUES ($1, $2)
             ON CONFLICT (source) DO UPDATE SET hash = excluded.hash, fetched_at = now()",
        )
        .bind(source)
        .bind(catalog.hash())
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn catalog_copy(&self, source: &str) -> Result<Option<Arc<Catalog>>> {
        let sql = "SELECT hash FROM catalog_copies WHERE source = $1";
        let hash: Option<String> =
            sqlx::query_scalar(sql).bind(source).fetch_optional(&self.pool).await?;
        match hash {
            Some(hash) => Ok(Some(self.catalogs.get(&self.pool, &hash).await?)),
            None => Ok(None),
        }
    }

    /// The document that was first stored under an id: what the oldest app build knows by it.
    pub async fn first_catalog(&self, catalog_id: &str) -> Result<Option<Arc<Catalog>>> {
        let sql = "SELECT hash FROM catalogs WHERE catalog_id = $1 ORDER BY created_at LIMIT 1";
        let hash: Option<String> =
            sqlx::query_scalar(sql).bind(catalog_id).fetch_optional(&self.pool).await?;
        match hash {
            Some(hash) => Ok(Some(self.catalogs.get(&self.pool, &hash).await?)),
            None => Ok(None),
        }
    }
}
