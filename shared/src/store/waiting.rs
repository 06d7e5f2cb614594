//! The line of commands that wait for their time, or for their dialog to be idle.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::types::Json;
use uuid::Uuid;

use super::database::Db;
use super::statement::sql;
use super::types::json;
use crate::domain::{Command, DialogId, Identity, Result, RunId, SignInId, Source};

/// A dialog that a command is to wait for.
pub struct Destination {
    /// The id that the run will have.
    pub run_id: RunId,
    pub dialog_id: DialogId,
    /// What it comes through. One sender's commands never overtake each other.
    pub sender_id: Uuid,
    /// The dialog's owner sends it, with these roles.
    pub roles: Vec<String>,
}

#[derive(sqlx::FromRow)]
pub struct WaitingCommand {
    pub run_id: RunId,
    #[sqlx(flatten)]
    pub who: Identity,
    pub agent: String,
    #[sqlx(json)]
    pub command: Command,
    #[sqlx(json)]
    pub source: Source,
    /// These are set only for a user's own. `seq` is the number of its `command.pending`.
    pub seq: Option<i64>,
    pub sign_in: Option<SignInId>,
    pub whole_command: Option<Vec<u8>>,
    /// The quota that last kept it from starting.
    pub quota_refusal: Option<String>,
}

/// Whether `w` is due, and the first of its sender's.
macro_rules! is_next {
    () => {
        "w.due_at <= now() AND NOT EXISTS (SELECT FROM surfaced.waiting_commands
             WHERE sender_id = w.sender_id AND position < w.position)"
    };
}

/// Puts one command in the line of each destination. With no `due_at`, it is due now.
pub async fn push(
    db: &mut Db,
    destinations: &[Destination],
    command: &Command,
    source: &Source,
    due_at: Option<DateTime<Utc>>,
) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.waiting_commands
             (run_id, dialog_id, sender_id, roles, command, source, due_at)
         SELECT run_id, dialog_id, sender_id, ARRAY(SELECT jsonb_array_elements_text(roles)),
             $5, $6, coalesce($7, now())
         FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::jsonb[])
             AS destination (run_id, dialog_id, sender_id, roles)",
        Vec::from_iter(destinations.iter().map(|to| to.run_id)),
        Vec::from_iter(destinations.iter().map(|to| to.dialog_id)),
        Vec::from_iter(destinations.iter().map(|to| to.sender_id)),
        Vec::from_iter(destinations.iter().map(|to| Json(&to.roles))),
        json(command)?,
        Json(source),
        due_at,
    )
    .execute(db)
    .await
}

/// Locks the command whose turn it is in the dialog.
pub async fn lock_next(db: &mut Db, dialog_id: DialogId) -> Result<Option<WaitingCommand>> {
    sql!(
        concat!(
            "SELECT w.run_id, d.tenant, d.user_name, w.roles, NULL AS name, d.agent,
                 w.command, w.source, w.seq, w.sign_in, w.whole_command, w.quota_refusal
             FROM surfaced.waiting_commands w JOIN surfaced.dialogs d ON d.id = w.dialog_id
             WHERE w.dialog_id = $1 AND ",
            is_next!(),
            " ORDER BY w.position LIMIT 1 FOR UPDATE OF w SKIP LOCKED"
        ),
        dialog_id
    )
    .optional(db)
    .await
}

/// A batch of the idle dialogs of these agents in which a command is due, the longest due first.
pub async fn idle_dialogs(db: &mut Db, agents: &[String]) -> Result<Vec<DialogId>> {
    sql!(
        concat!(
            "SELECT dialog_id FROM surfaced.waiting_commands w WHERE ",
            is_next!(),
            " AND (SELECT agent FROM surfaced.dialogs WHERE id = w.dialog_id) = ANY($1)
              AND NOT EXISTS (SELECT FROM surfaced.runs
                              WHERE dialog_id = w.dialog_id AND finished_at IS NULL)
             ORDER BY due_at LIMIT 200"
        ),
        agents
    )
    .values(db)
    .await
}

pub async fn postpone(
    db: &mut Db,
    run_id: RunId,
    by: Duration,
    quota_refusal: Option<&str>,
) -> Result<()> {
    sql!("UPDATE surfaced.waiting_commands SET due_at = now() + $2, quota_refusal = coalesce($3, quota_refusal)
         WHERE run_id = $1", run_id, by, quota_refusal)
        .execute(db)
        .await
}

pub async fn remove(db: &mut Db, run_id: RunId) -> Result<()> {
    sql!("DELETE FROM surfaced.waiting_commands WHERE run_id = $1", run_id).execute(db).await
}
