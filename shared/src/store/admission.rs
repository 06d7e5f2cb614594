//! All that decides whether a command is admitted, in one read that locks nothing.

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::types::Json;
use uuid::Uuid;

use super::database::Db;
use super::statement::sql;
use crate::domain::{
    CommandCount, DialogId, IdempotencyKey, LogHead, Owner, QuotaUse, Result, RunId, UsedKey,
};

pub struct Standing {
    /// `None` unless the owner has the dialog that was asked for.
    pub dialog: Option<OpenDialog>,
    pub quota: QuotaUse,
    pub quota_version: i64,
    pub used_key: Option<UsedKey>,
    /// The database's clock.
    pub now: DateTime<Utc>,
}

/// What a new run needs to know of its dialog.
pub struct OpenDialog {
    pub id: DialogId,
    pub head: LogHead,
    pub agent: String,
    pub catalog_hash: String,
    pub active_run: Option<RunId>,
    pub renderer_errors: Vec<Value>,
}

#[derive(sqlx::FromRow)]
struct Row {
    now: DateTime<Utc>,
    agent: Option<String>,
    catalog_hash: Option<String>,
    renderer_errors: Option<Json<Vec<Value>>>,
    active_run: Option<RunId>,
    last_seq: Option<i64>,
    version: Option<i64>,
    quota_version: i64,
    since: Option<DateTime<Utc>>,
    commands: Option<i64>,
    unfinished_runs: i64,
    fingerprint: Option<Vec<u8>>,
    made: Option<Uuid>,
}

pub async fn read(
    db: &mut Db,
    owner: &Owner,
    dialog_id: Option<DialogId>,
    key: Option<&IdempotencyKey>,
) -> Result<Standing> {
    let row: Row = sql!(
        "SELECT clock_timestamp() AS now, d.agent, d.catalog_hash, d.renderer_errors,
             l.last_seq, l.version, coalesce(q.version, 0) AS quota_version, q.since, q.commands,
             (SELECT id FROM surfaced.runs WHERE dialog_id = $3 AND finished_at IS NULL)
                 AS active_run,
             (SELECT count(*) FROM surfaced.runs WHERE tenant = $1 AND user_name = $2
                  AND finished_at IS NULL AND ancestors = '{}') AS unfinished_runs,
             k.fingerprint, k.made
         FROM (SELECT) AS always
             LEFT JOIN surfaced.dialogs d
                 ON d.id = $3 AND (d.tenant = $1 AND d.user_name = $2 AND d.listed) IS TRUE
             LEFT JOIN surfaced.logs l ON l.id = $3
             LEFT JOIN surfaced.quotas q ON q.tenant = $1 AND q.user_name = $2
             LEFT JOIN surfaced.idempotency_keys k
                 ON k.tenant = $1 AND k.user_name = $2 AND k.key = $4",
        &owner.tenant,
        &owner.user,
        // Not null, or Postgres would find a plan for just these values cheaper, and make one each time.
        dialog_id.unwrap_or(DialogId(Uuid::nil())),
        key.map_or("", |key| &key.key),
    )
    .one(db)
    .await?;

    let head = LogHead { last_seq: row.last_seq.unwrap_or(0), version: row.version, writes: 0 };
    Ok(Standing {
        dialog: dialog_id.zip(row.agent).map(|(id, agent)| OpenDialog {
            id,
            head,
            agent,
            catalog_hash: row.catalog_hash.unwrap_or_default(),
            active_run: row.active_run,
            renderer_errors: row.renderer_errors.unwrap_or_default().0,
        }),
        quota: QuotaUse {
            minute: row
                .since
                .zip(row.commands)
                .map(|(since, commands)| CommandCount { since, commands }),
            spent: Default::default(),
            unfinished_runs: row.unfinished_runs.try_into().unwrap_or(u32::MAX),
            unfinished_runs_of_tenant: 0,
        },
        quota_version: row.quota_version,
        used_key: row
            .fingerprint
            .zip(row.made)
            .map(|(fingerprint, made)| UsedKey { fingerprint, made }),
        now: row.now,
    })
}
