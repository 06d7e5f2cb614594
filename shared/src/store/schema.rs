use apalis_postgres::PostgresStorage;
use sqlx::migrate::Migrator;
use sqlx::{ConnectOptions, Connection};

use super::{Result, Store, StoreError};

static MIGRATIONS: Migrator = sqlx::migrate!();

impl Store {
    /// Applies the queue's migrations, then ours. Safe to run twice, or at once.
    pub async fn migrate(&self) -> Result<()> {
        let failed = |error| StoreError::Schema(format!("migration failed: {error}"));
        // Each migrator holds a session lock, which must not outlive a failure in a pool.
        let mut connection = self.pool.connect_options().connect().await?;
        PostgresStorage::migrations().run(&mut connection).await.map_err(failed)?;
        MIGRATIONS.run(&mut connection).await.map_err(failed)?;
        Ok(connection.close().await?)
    }

    /// Refuses a database that lacks a migration which this release needs.
    pub async fn check_schema(&self) -> Result<()> {
        // Not from the pool, which would retry in silence and then hide why it could not connect.
        let mut connection = self.pool.connect_options().connect().await?;
        let is_set_up: bool =
            sqlx::query_scalar("SELECT to_regclass('_sqlx_migrations') IS NOT NULL")
                .fetch_one(&mut connection)
                .await?;
        let mut applied: Vec<i64> = Vec::new();
        if is_set_up {
            applied = sqlx::query_scalar("SELECT version FROM _sqlx_migrations WHERE success")
                .fetch_all(&mut connection)
                .await?;
        }
        connection.close().await?;
        match MIGRATIONS.iter().find(|migration| !applied.contains(&migration.version)) {
            Some(missing) => Err(StoreError::Schema(format!(
                "the database lacks migration {} ({}): run `surfaced migrate`",
                missing.version, missing.description
            ))),
            None => Ok(()),
        }
    }
}
