use serde_json::Value;
use sqlx::types::Json;
use surfaced_catalog::RawJson;

use super::database::Db;
use super::statement::sql;
use super::types::json;
use crate::domain::{Decision, Preview, Result, RunId, Step, StepId, StepRecord};

/// A step, its result and its provider's state.
type Row = (Json<Step>, Option<Json<RawJson>>, Option<Value>);

/// In the order in which they started.
pub async fn records(db: &mut Db, run_id: RunId) -> Result<Vec<StepRecord>> {
    let rows: Vec<Row> = sql!(
        "SELECT step, result, provider_state FROM surfaced.steps WHERE run_id = $1 ORDER BY seq",
        run_id
    )
    .all(db)
    .await?;
    let record = |(Json(step), result, provider_state): Row| StepRecord {
        step: Step { provider_state, ..step },
        result: result.map(|json| json.0),
    };
    Ok(rows.into_iter().map(record).collect())
}

/// The run's open steps, and the finished writes of it and of the runs below it. `root` is the
/// user's own run that it belongs to.
pub async fn open_and_written(
    db: &mut Db,
    run_id: RunId,
    root: RunId,
) -> Result<(Vec<Step>, Vec<Step>)> {
    let steps: Vec<Json<Step>> = sql!(
        "SELECT step FROM surfaced.steps
         WHERE run_id = ANY($1::uuid || ARRAY(
                 SELECT id FROM surfaced.runs
                 WHERE ancestors <> '{}' AND ancestors[1] = $2 AND $1 = ANY(ancestors)))
           AND CASE WHEN is_open THEN run_id = $1 ELSE is_write END
         ORDER BY id",
        run_id,
        root,
    )
    .values(db)
    .await?;
    Ok(steps.into_iter().map(|step| step.0).partition(|step| !step.status.is_finished()))
}

/// The run that has this step: the one named, or one that it has delegated to.
pub async fn run_of_step(db: &mut Db, id: StepId, run_id: RunId) -> Result<RunId> {
    sql!(
        "SELECT r.id FROM surfaced.steps s JOIN surfaced.runs r ON r.id = s.run_id
         WHERE s.id = $1 AND (r.id = $2 OR $2 = ANY(r.ancestors))",
        id,
        run_id,
    )
    .value(db)
    .await
}

/// The step, and the decision on it if there has been one.
pub async fn with_decision(db: &mut Db, id: StepId) -> Result<(Step, Option<Decision>)> {
    let (step, decision): (Json<Step>, Option<Decision>) =
        sql!("SELECT step, decision FROM surfaced.steps WHERE id = $1", id).one(db).await?;
    Ok((step.0, decision))
}

/// Records the answer to a write whose run ended while it was under way. The run and its events
/// stay as they are; later turns read the truth from the step.
pub async fn correct(db: &mut Db, StepRecord { step, result }: &StepRecord) -> Result<()> {
    sql!(
        "UPDATE surfaced.steps SET is_open = false, step = $2, result = $3, preview = $4
         WHERE id = $1",
        step.id,
        json(step)?,
        result.as_ref().map(json).transpose()?,
        result.as_ref().and_then(Preview::to_store).as_ref().map(json).transpose()?,
    )
    .execute(db)
    .await
}
