//! A run's records, and the prompts that are kept with them. Only operators read either.

use serde_json::Value;
use sqlx::types::Json;

use super::changes::{NewRecord, RecordBatch, UsageEntry};
use super::database::Db;
use super::statement::sql;
use super::types::json;
use crate::domain::{DialogId, Owner, Record, RecordDetail, RecordId, Result, RunId, Usage};

/// A broken renderer can send very many.
const RENDERER_ERRORS_OF_A_RUN: i64 = 32;

impl RecordBatch {
    pub fn new(run_id: Option<RunId>, owner: &Owner, agent: &str, all: &[Record]) -> Result<Self> {
        let row = |Record { id, detail, prompt }: &Record| {
            let (kind, prompt) = (<&str>::from(detail).into(), prompt.as_ref().map(json));
            Ok(NewRecord { id: *id, kind, record: json(detail)?, prompt: prompt.transpose()? })
        };
        let entry = |record: &Record| {
            let request = record.request().filter(|request| request.usage != Usage::default())?;
            Some(UsageEntry {
                id: record.id,
                model: request.model.clone(),
                estimated: request.estimated,
                input_tokens: request.usage.input_tokens.into(),
                cached_input_tokens: request.usage.cached_input_tokens.into(),
                output_tokens: request.usage.output_tokens.into(),
                cost: request.cost,
            })
        };
        Ok(Self {
            run_id,
            tenant: owner.tenant.clone(),
            user_name: owner.user.clone(),
            agent: agent.into(),
            records: all.iter().map(row).collect::<Result<_>>()?,
            usage: all.iter().filter_map(entry).collect(),
        })
    }
}

/// Stores records whose run may be gone. Returns those requests that were not counted before.
pub async fn save_late(db: &mut Db, batch: &RecordBatch) -> Result<Vec<RecordId>> {
    sql!("SELECT surfaced.save_late_records($1)", batch).value(db).await
}

/// Oldest first.
pub async fn of_run(db: &mut Db, run_id: RunId) -> Result<Vec<Record>> {
    let rows: Vec<(RecordId, Json<RecordDetail>, Option<Value>)> = sql!(
        "SELECT id, record, prompt FROM surfaced.run_records LEFT JOIN surfaced.prompts USING (run_id, id)
         WHERE run_id = $1 ORDER BY id",
        run_id
    )
    .all(db)
    .await?;
    Ok(rows.into_iter().map(|(id, Json(detail), prompt)| Record { id, detail, prompt }).collect())
}

/// Notes it on the run that is drawing, or else on the one that last changed the surface.
pub async fn add_renderer_error(db: &mut Db, dialog_id: DialogId, error: &Value) -> Result<()> {
    let detail = RecordDetail::RendererError { error: error.clone() };
    sql!(
        "WITH run AS (
             SELECT id FROM surfaced.runs WHERE dialog_id = $1
                 AND (finished_at IS NULL AND draft IS NOT NULL OR (first_seq > (
                     SELECT revision FROM surfaced.surfaces WHERE dialog_id = $1 AND id = $2)) IS NOT TRUE)
             ORDER BY first_seq DESC LIMIT 1)
         INSERT INTO surfaced.run_records SELECT run.id, $3::uuid, $4::text, $5::json FROM run
         WHERE (SELECT count(*) < $6 AND bool_or(record::text = $5::json::text) IS NOT TRUE
                FROM surfaced.run_records WHERE run_id = run.id AND kind = $4)",
        dialog_id,
        error["surfaceId"].as_str().unwrap_or_default().as_bytes(),
        RecordId::generate(),
        <&str>::from(&detail),
        json(&detail)?,
        RENDERER_ERRORS_OF_A_RUN,
    )
    .execute(db)
    .await
}

/// Deletes the owner's kept prompts, since any of them may quote what the owner has just deleted.
/// The runs that have begun keep none from now on. The caller holds the owner's lock.
pub async fn withdraw_prompts(db: &mut Db, owner: &Owner) -> Result<()> {
    sql!(
        "WITH noted AS (UPDATE surfaced.quotas SET prompts_withdrawn_at = clock_timestamp()
                        WHERE tenant = $1 AND user_name = $2)
         DELETE FROM surfaced.prompts WHERE tenant = $1 AND user_name = $2",
        &owner.tenant,
        &owner.user,
    )
    .may_take_long()
    .execute(db)
    .await
}

/// A run's commit does not wait for a withdrawal, so one at the same moment may have kept its prompt.
async fn delete_withdrawn_prompts(db: &mut Db) -> Result<()> {
    sql!(
        "DELETE FROM surfaced.prompts p USING surfaced.quotas q
         WHERE q.prompts_withdrawn_at > now() - interval '1 day' AND p.tenant = q.tenant
             AND p.user_name = q.user_name AND p.run_created_at <= q.prompts_withdrawn_at"
    )
    .execute(db)
    .await
}

/// In batches, each of which another worker can take.
pub async fn delete_old_prompts(db: &mut Db, days: u16) -> Result<()> {
    delete_withdrawn_prompts(db).await?;
    let batch = || {
        sql!(
            "DELETE FROM surfaced.prompts WHERE (run_id, id) IN (
                 SELECT run_id, id FROM surfaced.prompts
                 WHERE created_at < now() - make_interval(days => $1)
                 ORDER BY created_at LIMIT 200 FOR UPDATE SKIP LOCKED)",
            i32::from(days)
        )
    };
    while batch().count(db).await? > 0 {}
    Ok(())
}
