//! All that is stored about one user, for an operator to hand over or erase.

use futures::TryStreamExt;
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::{Result, Store, StoreError};
use crate::Owner;

const OWNED: &str = "tenant = $1 AND user_name = $2";
const IN_DIALOGS: &str =
    "dialog_id IN (SELECT id FROM dialogs WHERE tenant = $1 AND user_name = $2)";
const IN_RUNS: &str = "run_id IN (SELECT id FROM runs WHERE tenant = $1 AND user_name = $2)";

/// Each table with users' data: its columns to export, and a user's rows in order.
const TABLES: &[(&str, &str, &str, &str)] = &[
    ("tokens", "id, roles, created_at", OWNED, "id"),
    ("sessions", "name, roles, created_at, expires_at", OWNED, "created_at"),
    ("dialogs", "*", OWNED, "id"),
    ("threads", "agent, name, dialog_id", OWNED, "dialog_id"),
    ("messages", "*", IN_DIALOGS, "dialog_id, seq"),
    ("surfaces", "dialog_id, revision, surface", IN_DIALOGS, "dialog_id, position"),
    ("runs", "*", OWNED, "id"),
    ("steps", "*", IN_RUNS, "run_id, seq"),
    ("rejected_replies", "*", IN_RUNS, "run_id, created_at"),
    ("events", "*", IN_DIALOGS, "dialog_id, seq"),
    ("dialog_urls", "dialog_id, encode(url, 'escape') AS url", IN_DIALOGS, "dialog_id, seq"),
    ("memories", "id, dialog_id, kind, text, importance, created_at", OWNED, "id"),
    ("files", "dialog_id, name, encode(content, 'base64') AS base64", OWNED, "dialog_id, name"),
    ("schedules", "*", OWNED, "id"),
    ("outbox", "*", IN_DIALOGS, "id"),
    ("nodes", "id, space_id, name, kind, dialog_id", OWNED, "id"),
    (
        "space_messages",
        "space_id, (SELECT data FROM events e
                    WHERE (e.dialog_id, e.seq) = (space_id, space_messages.seq))",
        OWNED,
        "id",
    ),
    ("idempotency_keys", "key, made, created_at", OWNED, "created_at"),
    ("quotas", "*", OWNED, "since"),
];

impl Store {
    /// The tables that an export reads.
    pub fn personal_tables() -> impl Iterator<Item = &'static str> {
        TABLES.iter().map(|(table, ..)| *table)
    }

    /// Hands `write` one JSON object a row, `{"table", "row"}`, all as of one moment.
    pub async fn export_user<E: From<StoreError>>(
        &self,
        owner: &Owner,
        mut write: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        // The reader may be slow, and this transaction locks nothing.
        let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
                     SET LOCAL idle_in_transaction_session_timeout = 0";
        let mut tx = self.pool.begin_with(begin).await.map_err(StoreError::from)?;
        for (table, columns, whose, order) in TABLES {
            let sql = format!(
                "SELECT json_build_object('table', '{table}', 'row', row_to_json(t))::text
                 FROM (SELECT {columns} FROM {table} WHERE {whose} ORDER BY {order}) t"
            );
            let query = sqlx::query_scalar::<_, String>(AssertSqlSafe(sql));
            let mut rows = query.bind(&owner.tenant).bind(&owner.user).fetch(&mut *tx);
            while let Some(row) = rows.try_next().await.map_err(StoreError::from)? {
                write(&row)?;
            }
        }
        Ok(())
    }

    /// How many of the user's rows each table has.
    pub async fn count_user(&self, owner: &Owner) -> Result<Vec<(&'static str, i64)>> {
        let mut counts = Vec::new();
        for (table, _, whose, _) in TABLES {
            let sql = AssertSqlSafe(format!("SELECT count(*) FROM {table} WHERE {whose}"));
            let count = sqlx::query_scalar(sql).bind(&owner.tenant).bind(&owner.user);
            counts.push((*table, count.fetch_one(&self.pool).await?));
        }
        Ok(counts)
    }

    /// Signs the user out, stops their runs and deletes all their data. Safe to run again.
    pub async fn erase_user(&self, owner: &Owner) -> Result<()> {
        // Credentials go first, so that they make nothing new meanwhile.
        self.delete_owned(owner, &["tokens", "sessions", "nodes"]).await?;
        let sql =
            "SELECT id FROM dialogs WHERE tenant = $1 AND user_name = $2 AND parent_run_id IS NULL";
        let ids = sqlx::query_scalar(sql).bind(&owner.tenant).bind(&owner.user);
        let ids: Vec<Uuid> = ids.fetch_all(&self.pool).await?;
        for id in ids {
            self.remove_dialog(self.begin_locked(id).await?, id).await?;
        }
        self.erase_space_messages(owner).await?;
        self.delete_owned(owner, &["idempotency_keys", "quotas"]).await
    }

    async fn delete_owned(&self, owner: &Owner, tables: &[&'static str]) -> Result<()> {
        for table in tables {
            let sql = AssertSqlSafe(format!("DELETE FROM {table} WHERE {OWNED}"));
            sqlx::query(sql).bind(&owner.tenant).bind(&owner.user).execute(&self.pool).await?;
        }
        Ok(())
    }
}
