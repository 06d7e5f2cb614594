//! Users' own commands in a dialog's line, and those of them that ended without a run.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;

use super::database::Db;
use super::statement::sql;
use super::types::json;
use crate::domain::{
    Command, Content, DialogId, Identity, KeptEvents, Owner, PendingCommand, Result, Run, RunId,
    RunStatus, Source, SteeringMessage, WhenBusy, Withdrawal, WithdrawalCode, WithdrawnCommand,
};

pub struct NewPending<'a> {
    pub run_id: RunId,
    pub dialog_id: DialogId,
    pub who: &'a Identity,
    pub command: &'a Command,
    pub steers: bool,
    /// The number of its `command.pending`.
    pub seq: i64,
    pub now: DateTime<Utc>,
}

/// Also ends the offer of the dialog's withdrawn texts.
pub async fn push(db: &mut Db, new: NewPending<'_>) -> Result<()> {
    let shown = new.command.without_values();
    let whole = (shown != *new.command).then(|| serde_json::to_vec(new.command)).transpose()?;
    // It is due since long ago: `now()` is the start of a transaction, and the one that ends the run
    // may have started before this one.
    sql!(
        "WITH offers AS (UPDATE surfaced.ended_commands SET offered_since = NULL
                         WHERE dialog_id = $2 AND offered_since IS NOT NULL)
         INSERT INTO surfaced.waiting_commands (run_id, dialog_id, sender_id, roles, sign_in, command,
             whole_command, source, steers, seq, created_at, due_at)
         VALUES ($1, $2, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'epoch')",
        new.run_id,
        new.dialog_id,
        &new.who.roles,
        new.who.sign_in,
        json(&shown)?,
        whole,
        Json(Source::User),
        new.steers,
        new.seq,
        new.now,
    )
    .execute(db)
    .await
}

pub async fn count(db: &mut Db, dialog_id: DialogId) -> Result<i64> {
    sql!("SELECT count(*) FROM surfaced.waiting_commands WHERE sender_id = $1", dialog_id)
        .value(db)
        .await
}

/// A waiting command, without what the user typed into surfaces.
#[derive(sqlx::FromRow, Deserialize)]
pub struct InLine {
    pub run_id: RunId,
    #[sqlx(json)]
    pub command: Command,
    pub steers: bool,
    pub created_at: DateTime<Utc>,
}

impl From<InLine> for PendingCommand {
    fn from(InLine { run_id, command, steers, created_at }: InLine) -> Self {
        let when_busy = if steers { WhenBusy::Steer } else { WhenBusy::Queue };
        Self {
            run_id,
            input: command.input,
            attachments: command.attachments,
            when_busy,
            created_at,
        }
    }
}

/// Oldest first.
pub async fn line(db: &mut Db, dialog_id: DialogId) -> Result<Vec<InLine>> {
    sql!(
        "SELECT run_id, command, steers, created_at FROM surfaced.waiting_commands
         WHERE sender_id = $1 ORDER BY position",
        dialog_id
    )
    .all(db)
    .await
}

/// The messages that may steer a run with these roles, oldest first. The words of a sender who lacks
/// one of them must not direct tools that it allows.
pub async fn steering(db: &mut Db, dialog_id: DialogId, roles: &[String]) -> Result<Vec<InLine>> {
    sql!(
        "SELECT run_id, command, steers, created_at FROM surfaced.waiting_commands
         WHERE sender_id = $1 AND steers AND roles @> $2 ORDER BY position",
        dialog_id,
        roles,
    )
    .all(db)
    .await
}

pub enum Ending<'a> {
    MergedInto(RunId),
    Withdrawn(&'a Withdrawal),
}

/// Takes a command out of its line. `seq` is the number of the event that says so.
pub async fn end(db: &mut Db, run_id: RunId, seq: i64, ending: Ending<'_>) -> Result<()> {
    let (merged_into, withdrawal) = match ending {
        Ending::MergedInto(id) => (Some(id), None),
        Ending::Withdrawn(withdrawal) => (None, Some(withdrawal)),
    };
    let is_offered = withdrawal.is_some_and(|why| why.code != WithdrawalCode::Cancelled);
    sql!(
        "WITH gone AS (DELETE FROM surfaced.waiting_commands WHERE run_id = $1
                       RETURNING dialog_id, command, created_at),
         heard AS (UPDATE surfaced.dialogs d SET commanded_at = greatest(commanded_at, gone.created_at)
                   FROM gone WHERE d.id = gone.dialog_id AND $3::uuid IS NOT NULL)
         INSERT INTO surfaced.ended_commands
             (run_id, dialog_id, seq, command, merged_into, withdrawal, offered_since, created_at)
         SELECT $1, dialog_id, $2, command, $3, $4, $5, created_at FROM gone",
        run_id,
        seq,
        merged_into,
        withdrawal.map(json).transpose()?,
        is_offered.then(RunId::generate),
    )
    .ensure_found(db)
    .await
}

/// The columns `pending` and `withdrawn` of the snapshot of `dialogs d`.
macro_rules! pending_of_dialog {
    () => {
        "(SELECT json_agg(w ORDER BY position) FROM (
              SELECT run_id, command, steers, created_at, position FROM surfaced.waiting_commands
              WHERE sender_id = d.id) w) AS pending,
         (SELECT json_agg(e ORDER BY seq) FROM (
              SELECT run_id, command, withdrawal, seq FROM surfaced.ended_commands c
              WHERE dialog_id = d.id AND offered_since IS NOT NULL AND NOT EXISTS (
                  SELECT FROM surfaced.runs WHERE dialog_id = d.id AND first_seq > c.seq
                      AND NOT is_unattended AND (id > c.offered_since) IS TRUE OFFSET 0)) e) AS withdrawn"
    };
}
pub(super) use pending_of_dialog;

#[derive(Deserialize)]
pub(super) struct Offered {
    run_id: RunId,
    command: Command,
    withdrawal: Withdrawal,
}

impl From<Offered> for WithdrawnCommand {
    fn from(Offered { run_id, command, withdrawal }: Offered) -> Self {
        Self { run_id, input: command.input, attachments: command.attachments, reason: withdrawal }
    }
}

/// A command that has a run's id, and no run.
#[derive(sqlx::FromRow)]
pub(super) struct Runless {
    run_id: RunId,
    pub dialog_id: DialogId,
    /// The number of its latest event.
    pub seq: i64,
    merged_into: Option<RunId>,
    withdrawal: Option<Json<Withdrawal>>,
    created_at: DateTime<Utc>,
    ended_at: Option<DateTime<Utc>>,
    #[sqlx(flatten)]
    pub kept: KeptEvents,
}

impl Runless {
    pub fn status(&self) -> RunStatus {
        match (&self.merged_into, &self.withdrawal) {
            (Some(_), _) => RunStatus::Merged,
            (_, Some(_)) => RunStatus::Cancelled,
            _ => RunStatus::Pending,
        }
    }
}

impl From<Runless> for Run {
    fn from(row: Runless) -> Self {
        Self {
            status: row.status(),
            merged_into: row.merged_into,
            withdrawal: row.withdrawal.map(|withdrawal| withdrawal.0),
            finished_at: row.ended_at,
            ..Self::queued(row.run_id, row.dialog_id, row.created_at)
        }
    }
}

pub(super) async fn find(db: &mut Db, owner: &Owner, id: RunId) -> Result<Option<Runless>> {
    sql!(
        "SELECT c.*, l.pruned_seq, l.last_seq FROM (
             SELECT run_id, dialog_id, seq, merged_into, withdrawal, created_at, ended_at
             FROM surfaced.ended_commands WHERE run_id = $1
             UNION ALL
             SELECT run_id, dialog_id, seq, NULL, NULL, created_at, NULL
             FROM surfaced.waiting_commands WHERE run_id = $1 AND seq IS NOT NULL) c
             JOIN surfaced.dialogs d ON d.id = c.dialog_id JOIN surfaced.logs l ON l.id = c.dialog_id
         WHERE (d.tenant = $2 AND d.user_name = $3) IS TRUE",
        id,
        &owner.tenant,
        &owner.user,
    )
    .optional(db)
    .await
}

/// The messages that have joined the unfinished run `r`, as a JSON list of [`HeardRow`].
macro_rules! heard_by_run {
    () => {
        "(SELECT json_agg(json_build_object('content', m.content, 'after_steps', (
              SELECT count(*) FROM surfaced.steps WHERE run_id = r.id AND seq < m.seq)) ORDER BY m.seq)
          FROM surfaced.messages m
          WHERE m.dialog_id = r.dialog_id AND m.seq > r.first_seq AND m.run_id = r.id)"
    };
}
pub(super) use heard_by_run;

#[derive(Deserialize)]
pub(super) struct HeardRow {
    content: Content,
    after_steps: usize,
}

pub(super) fn steering_messages(rows: Option<Json<Vec<HeardRow>>>) -> Vec<SteeringMessage> {
    let rows = rows.into_iter().flat_map(|rows| rows.0);
    rows.filter_map(|row| row.content.as_steering(row.after_steps)).collect()
}

/// The messages that have joined a run, oldest first.
pub async fn heard_by(db: &mut Db, run_id: RunId) -> Result<Vec<SteeringMessage>> {
    sql!(concat!("SELECT ", heard_by_run!(), " FROM surfaced.runs r WHERE r.id = $1"), run_id)
        .value(db)
        .await
        .map(steering_messages)
}
