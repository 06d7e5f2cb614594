//! All that is stored about one user, for an operator to hand over or erase.

use sqlx::Row;

use super::database::{Database, Db};
use super::statement::Statement;
use crate::domain::{Owner, Result};

/// A table with users' data. In `whose`, `$1` is the tenant and `$2` the user.
#[derive(Clone, Copy, Debug)]
pub struct PersonalTable {
    pub name: &'static str,
    /// What is exported of a row.
    pub columns: &'static str,
    pub whose: &'static str,
    pub order: &'static str,
}

impl PersonalTable {
    /// A table with the columns `tenant` and `user_name`.
    pub const fn owned(name: &'static str, columns: &'static str, order: &'static str) -> Self {
        Self { name, columns, whose: "tenant = $1 AND user_name = $2", order }
    }

    pub const fn of_dialogs(
        name: &'static str,
        columns: &'static str,
        order: &'static str,
    ) -> Self {
        let whose =
            "dialog_id IN (SELECT id FROM surfaced.dialogs WHERE tenant = $1 AND user_name = $2)";
        Self { name, columns, whose, order }
    }

    pub const fn of_runs(name: &'static str, order: &'static str) -> Self {
        let whose = "run_id IN (SELECT id FROM surfaced.runs WHERE tenant = $1 AND user_name = $2)";
        Self { name, columns: "*", whose, order }
    }

    fn statement(text: String, owner: &Owner) -> Statement {
        Statement::composed(text).bind(&owner.tenant).bind(&owner.user).may_take_long()
    }

    /// Hands `write` one JSON object a row, `{"table", "row"}`.
    pub async fn export(
        &self,
        db: &mut Db,
        owner: &Owner,
        write: &mut (dyn FnMut(&str) -> Result<()> + Send),
    ) -> Result<()> {
        let Self { name, columns, whose, order } = self;
        let text = format!(
            "SELECT json_build_object('table', '{name}', 'row', row_to_json(t))::text
             FROM (SELECT {columns} FROM surfaced.{name} WHERE {whose} ORDER BY {order}) t"
        );
        Self::statement(text, owner).for_each(db, &mut |row| write(row.try_get(0)?)).await.map(drop)
    }

    pub async fn count(&self, db: &mut Db, owner: &Owner) -> Result<i64> {
        let text = format!("SELECT count(*) FROM surfaced.{} WHERE {}", self.name, self.whose);
        Self::statement(text, owner).value(db).await
    }

    pub async fn delete(&self, db: &mut Db, owner: &Owner) -> Result<()> {
        let text = format!("DELETE FROM surfaced.{} WHERE {}", self.name, self.whose);
        Self::statement(text, owner).execute(db).await
    }
}

pub const CREDENTIALS: &[PersonalTable] = &[
    PersonalTable::owned("tokens", "id, roles, created_at", "id"),
    PersonalTable::owned("sessions", "name, roles, created_at, expires_at", "created_at"),
    PersonalTable::owned("sign_ins", "id, created_at, expires_at", "created_at"),
];

/// These go with the user's dialogs.
pub const DIALOGS: &[PersonalTable] = &[
    PersonalTable::owned("dialogs", "*", "id"),
    PersonalTable::owned("threads", "agent, name, dialog_id", "dialog_id"),
    PersonalTable::of_dialogs("messages", "*", "dialog_id, seq"),
    PersonalTable::of_dialogs("summaries", "*", "dialog_id, through_turn"),
    PersonalTable::of_dialogs("surfaces", "dialog_id, revision, surface", "dialog_id, position"),
    PersonalTable::of_dialogs("refreshes", "dialog_id, asked_at, inputs", "dialog_id"),
    PersonalTable::of_dialogs("searchable_messages", "*", "dialog_id, seq"),
    PersonalTable::of_dialogs(
        "earlier_surfaces",
        "dialog_id, turn, surface",
        "dialog_id, turn, id",
    ),
    PersonalTable::of_dialogs("earlier_task_states", "*", "dialog_id, turn"),
    PersonalTable::of_dialogs("standing_writes", "*", "dialog_id, step_id"),
    PersonalTable::owned("runs", "*", "id"),
    PersonalTable::of_runs("replaced_messages", "run_id, seq"),
    PersonalTable::of_runs("steps", "run_id, seq"),
    PersonalTable::of_runs("rejected_replies", "run_id, created_at"),
    PersonalTable::of_runs("run_records", "run_id, id"),
    PersonalTable::of_runs("prompts", "run_id, id"),
    PersonalTable {
        name: "events",
        columns: "log_id AS dialog_id, seq, run_id, kind, data",
        whose: "log_id IN (SELECT id FROM surfaced.dialogs WHERE tenant = $1 AND user_name = $2)",
        order: "log_id, seq",
    },
    PersonalTable::of_dialogs(
        "dialog_urls",
        "dialog_id, encode(url, 'escape') AS url",
        "dialog_id, seq",
    ),
    PersonalTable::of_dialogs(
        "waiting_commands",
        "run_id, position, dialog_id, sender_id, roles, command, source, steers, created_at, due_at",
        "position",
    ),
    PersonalTable::of_dialogs("ended_commands", "*", "dialog_id, seq"),
    PersonalTable::of_dialogs("outbox", "*", "id"),
];

pub const COUNTERS: &[PersonalTable] = &[
    PersonalTable::owned("idempotency_keys", "key, made, created_at", "created_at"),
    PersonalTable::owned("quotas", "*", "since"),
];

/// Erasure keeps these sums, without the name.
pub const LEDGER: &[PersonalTable] = &[
    PersonalTable::owned("usage_days", "*", "day"),
    PersonalTable::owned("new_usage", "*", "day"),
];

/// A transaction that sees one moment. Its reader may be slow, and it locks nothing.
pub async fn begin_snapshot(database: &Database) -> Result<Db> {
    database
        .begin(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
             SET LOCAL idle_in_transaction_session_timeout = 0",
        )
        .await
}
