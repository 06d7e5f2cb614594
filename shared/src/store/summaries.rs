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

/// What stands for the old turns of a dialog's present context.
pub struct Latest {
    /// The turns up to this one lie before a fresh context, and no summary here covers them.
    pub hidden_turns: u32,
    /// The last two, oldest first. The later one is written before it is needed.
    pub summaries: Vec<Summary>,
}

pub async fn latest(db: &mut Db, dialog_id: DialogId) -> Result<Latest> {
    let (hidden, rows): (i32, Vec<(i32, Json<String>)>) = sql!(
        "SELECT hidden, ARRAY(SELECT ROW(through_turn, text) FROM surfaced.summaries
                              WHERE dialog_id = $1 AND through_turn > hidden
                              ORDER BY through_turn DESC LIMIT 2)
         FROM surfaced.hidden_turns($1) AS hidden",
        dialog_id
    )
    .one(db)
    .await?;
    let summary =
        |(turn, Json(text)): (i32, _)| Summary { through_turn: turn.unsigned_abs(), text };
    let summaries = rows.into_iter().rev().map(summary).collect();
    Ok(Latest { hidden_turns: hidden.unsigned_abs(), summaries })
}

/// Keeps only this one and the one before. The caller holds the dialog's lock. It stores nothing,
/// and says so, if the dialog is gone or the run that asked has been replaced: the turns that were
/// summarised may have gone with it.
pub async fn add(db: &mut Db, request: &SummaryRequest, summary: &Summary) -> Result<bool> {
    sql!(
        "WITH dialog AS (
             SELECT id FROM surfaced.dialogs WHERE id = $1
               AND (SELECT replaced_by FROM surfaced.runs WHERE id = $4) IS NULL),
         outdated AS (
             DELETE FROM surfaced.summaries WHERE dialog_id = (SELECT id FROM dialog) AND through_turn < (
                 SELECT max(through_turn) FROM surfaced.summaries
                 WHERE dialog_id = $1 AND through_turn < $2::bigint)),
         added AS (
             INSERT INTO surfaced.summaries (dialog_id, through_turn, text)
             SELECT id, $2::bigint, $3 FROM dialog ON CONFLICT DO NOTHING)
         SELECT EXISTS (SELECT FROM dialog)",
        request.dialog_id,
        i64::from(summary.through_turn),
        json(&summary.text)?,
        request.run_id,
    )
    .value(db)
    .await
}

/// Deletes those that cover this turn. A waiting request goes too, so that the next run can ask.
pub async fn drop_from(db: &mut Db, dialog_id: DialogId, turn: i32) -> Result<()> {
    sql!(
        "WITH requests AS (
             DELETE FROM surfaced.outbox WHERE dialog_id = $1 AND starts_with(recipient, $3 || ' ') IS TRUE)
         DELETE FROM surfaced.summaries WHERE dialog_id = $1 AND through_turn >= $2",
        dialog_id,
        turn,
        SUMMARISER,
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
