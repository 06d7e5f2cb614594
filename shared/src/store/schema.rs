use apalis_postgres::PostgresStorage;
use sqlx::migrate::{Migration, Migrator};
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
        // A release that is rolled back finds its successor's migrations, and leaves them.
        sqlx::migrate!().set_ignore_missing(true).run(&mut connection).await.map_err(failed)?;
        Ok(connection.close().await?)
    }

    /// Refuses a database that is too old for this release, too new, or not its own.
    pub async fn check_schema(&self) -> Result<()> {
        // Not from the pool, which would retry in silence and then hide why it could not connect.
        let mut connection = self.pool.connect_options().connect().await?;
        let is_set_up: bool =
            sqlx::query_scalar("SELECT to_regclass('_sqlx_migrations') IS NOT NULL")
                .fetch_one(&mut connection)
                .await?;
        let mut applied: Vec<(i64, Vec<u8>)> = Vec::new();
        if is_set_up {
            let sql = "SELECT version, checksum FROM _sqlx_migrations WHERE success";
            applied = sqlx::query_as(sql).fetch_all(&mut connection).await?;
        }
        let refuse = |why| Err(StoreError::Schema(why));
        for Migration { version, description, checksum, .. } in MIGRATIONS.iter() {
            let name = format!("migration {version} ({description})");
            match applied.iter().find(|(applied, _)| applied == version) {
                None => {
                    return refuse(format!("the database lacks {name}: run `surfaced migrate`"));
                }
                Some((_, theirs)) if theirs[..] != checksum[..] => {
                    return refuse(format!(
                        "the database has another build's {name}: run that build, \
                         or run `surfaced migrate` on an empty database"
                    ));
                }
                Some(_) => {}
            }
        }
        let sql = "SELECT version FROM breaking_migrations";
        let breaking: Vec<i64> = sqlx::query_scalar(sql).fetch_all(&mut connection).await?;
        connection.close().await?;
        match breaking.into_iter().find(|version| !MIGRATIONS.version_exists(*version)) {
            Some(version) => refuse(format!(
                "the database has migration {version}, which this release cannot work with: \
                 run the newer release, or restore a backup from before it"
            )),
            None => Ok(()),
        }
    }
}
