//! What owners think of their runs.

use chrono::{DateTime, Utc};
use sqlx::types::Json;

use super::database::Db;
use super::statement::sql;
use super::types::json;
use crate::domain::{Feedback, Result, RunId};

#[derive(sqlx::FromRow)]
pub struct RatedRun {
    pub agent: String,
    pub feedback: Option<Json<Feedback>>,
    /// The database's clock.
    pub now: DateTime<Utc>,
}

pub async fn read(db: &mut Db, run_id: RunId) -> Result<RatedRun> {
    sql!(
        "SELECT d.agent, r.feedback, clock_timestamp() AS now
         FROM surfaced.runs r JOIN surfaced.dialogs d ON d.id = r.dialog_id WHERE r.id = $1",
        run_id
    )
    .one(db)
    .await
}

pub async fn set(db: &mut Db, run_id: RunId, feedback: Option<&Feedback>) -> Result<()> {
    let feedback = feedback.map(json).transpose()?;
    sql!("UPDATE surfaced.runs SET feedback = $2 WHERE id = $1", run_id, feedback).execute(db).await
}
