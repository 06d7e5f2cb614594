//! Summaries of a dialog's old turns, and the requests to write them.

use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::database::Db;
use super::outbox::Recipient;
use super::statement::sql;
use super::types::json;
use crate::domain::{DialogId, OutboxId, Owner, Result, RunId, Summary};

pub(crate) const SUMMARISER: &str = "summariser";

/// The outbox of an agent that is to write summaries.
pub fn summariser(agent: &str) -> Recipient<'_> {
    Recipient { kind: SUMMARISER, name: agent }
}

#[derive(Serialize, Deserialize)]
pub struct SummaryRequest {
    pub owner: Owner,
    pub dialog_id: DialogId,
    /// The run that found the dialog too long. It is charged with the tokens.
    pub run_id: RunId,
    pub through_turn: u32,
}

/// The last two, oldest first. The later one is written before it is needed.
pub async fn latest(db: &mut Db, dialog_id: DialogId) -> Result<Vec<Summary>> {
    let rows: Vec<(i32, Json<String>)> = sql!(
        "SELECT through_turn, text FROM surfaced.summaries WHERE dialog_id = $1
         ORDER BY through_turn DESC LIMIT 2",
        dialog_id
    )
    .all(db)
    .await?;
    let summary =
        |(turn, Json(text)): (i32, _)| Summary { through_turn: turn.unsigned_abs(), text };
    Ok(rows.into_iter().rev().map(summary).collect())
}

/// Keeps only this one and the one before. It stores nothing if the dialog has been deleted.
pub async fn add(db: &mut Db, dialog_id: DialogId, summary: &Summary) -> Result<()> {
    sql!(
        "WITH outdated AS (
             DELETE FROM surfaced.summaries WHERE dialog_id = $1 AND through_turn < (
                 SELECT max(through_turn) FROM surfaced.summaries
                 WHERE dialog_id = $1 AND through_turn < $2::bigint))
         INSERT INTO surfaced.summaries (dialog_id, through_turn, text)
         SELECT id, $2::bigint, $3 FROM surfaced.dialogs WHERE id = $1 FOR KEY SHARE
         ON CONFLICT DO NOTHING",
        dialog_id,
        i64::from(summary.through_turn),
        json(&summary.text)?,
    )
    .execute(db)
    .await
}

/// Does nothing if a request of this dialog is waiting already.
pub async fn request(db: &mut Db, agent: &str, request: &SummaryRequest) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.outbox (id, dialog_id, recipient, body)
         SELECT $1, id, $3, $4 FROM surfaced.dialogs WHERE id = $2
           AND NOT EXISTS (SELECT FROM surfaced.outbox WHERE dialog_id = $2 AND recipient = $3)
         FOR KEY SHARE",
        OutboxId::generate(),
        request.dialog_id,
        summariser(agent).to_string(),
        json(request)?,
    )
    .execute(db)
    .await
}
