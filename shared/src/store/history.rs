//! A dialog's turns with their tool calls, for its agent. The caller holds a run in that dialog.
//!
//! Nothing here reads a turn from before the latest fresh context.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;
use surfaced_catalog::RawJson;

use super::database::Db;
use super::statement::sql;
use crate::domain::{
    Content, DialogId, PastStep, PastTurn, Preview, Result, Role, RunError, RunStatus, Step,
    StepRecord,
};

#[derive(sqlx::FromRow)]
struct MessageRow {
    turn: i32,
    content: Json<Content>,
    status: RunStatus,
    error: Option<Json<RunError>>,
    steps: Option<Json<Vec<StepRow>>>,
    steps_before: i64,
}

#[derive(Deserialize)]
struct StepRow {
    step: Step,
    is_own: bool,
    has_result: bool,
    preview: Option<Preview>,
    result: Option<RawJson>,
}

/// Those of these turns that exist, oldest first. Of a large result it reads only the preview.
pub async fn turns(db: &mut Db, dialog_id: DialogId, numbers: &[u32]) -> Result<Vec<PastTurn>> {
    // `pg_column_size` does not unpack a value.
    let rows: Vec<MessageRow> = sql!(
        "SELECT m.turn, m.content, coalesce(r.status, m.run_status) AS status, r.error,
             (SELECT count(*) FROM surfaced.steps
              WHERE m.seq > r.first_seq AND m.seq < r.final_seq AND run_id = r.id AND seq < m.seq)
                 AS steps_before,
             CASE WHEN m.seq = r.first_seq THEN (
                 SELECT json_agg(json_build_object(
                     'step', step, 'is_own', run_id = r.id, 'has_result', result IS NOT NULL,
                     'preview', preview,
                     'result', CASE WHEN preview IS NULL AND pg_column_size(result) <= 65536
                                    THEN result END
                 ) ORDER BY run_id <> r.id, run_id, seq)
                 FROM surfaced.steps
                 WHERE (run_id = r.id OR is_write) AND run_id = ANY(r.id || ARRAY(
                     SELECT id FROM surfaced.runs WHERE ancestors <> '{}' AND ancestors[1] = r.id))
             ) END AS steps
         FROM unnest($2::bigint[]) AS wanted (turn),
             LATERAL (SELECT * FROM surfaced.messages
                      WHERE dialog_id = $1 AND turn = wanted.turn OFFSET 0) m
             LEFT JOIN LATERAL (SELECT id, status, error, first_seq, final_seq FROM surfaced.runs
                                WHERE id = m.run_id OFFSET 0) r ON true
         WHERE wanted.turn > (SELECT surfaced.hidden_turns($1))
         ORDER BY m.seq",
        dialog_id,
        Vec::from_iter(numbers.iter().copied().map(i64::from)),
    )
    .all(db)
    .await?;

    let mut turns: Vec<PastTurn> = Vec::new();
    for MessageRow { turn, content: Json(content), status, error, steps, steps_before } in rows {
        match turns.last_mut() {
            Some(last) if content.role == Role::Agent => last.answer = Some(content),
            Some(last) if content.steering.is_some() => {
                last.steering.extend(content.as_steering(steps_before.try_into().unwrap_or(0)));
            }
            _ => turns.push(PastTurn {
                number: turn.unsigned_abs(),
                asked: content,
                steps: (1..).zip(steps.unwrap_or_default().0).map(past_step).collect(),
                steering: Vec::new(),
                answer: None,
                status,
                error: error.map(|error| error.0),
            }),
        }
    }
    Ok(turns)
}

fn past_step((number, row): (u64, StepRow)) -> PastStep {
    let is_readable = row.step.outlasts_its_turn();
    PastStep {
        number: row.is_own.then_some(number),
        has_result: row.has_result && is_readable,
        result: row.preview.or(row.result.map(Preview::whole)).filter(|_| is_readable),
        step: row.step,
    }
}

/// A step with its whole result. Without a `turn`, it is one of the dialog's last turn.
pub async fn step(
    db: &mut Db,
    dialog_id: DialogId,
    turn: Option<u32>,
    number: u64,
) -> Result<Option<StepRecord>> {
    let Some(before) = i64::try_from(number).ok().filter(|number| *number > 0) else {
        return Ok(None);
    };
    let row: Option<(Json<Step>, Option<Json<RawJson>>)> = sql!(
        "SELECT step, result FROM surfaced.steps WHERE run_id = (
             SELECT run_id FROM surfaced.messages WHERE dialog_id = $1
               AND turn = coalesce($2::bigint, (SELECT turns FROM surfaced.dialogs WHERE id = $1))
               AND turn > (SELECT surfaced.hidden_turns($1))
             LIMIT 1)
         ORDER BY seq OFFSET $3 LIMIT 1",
        dialog_id,
        turn.map(i64::from),
        before - 1,
    )
    .optional(db)
    .await?;
    let record = row.map(|(step, result)| StepRecord { step: step.0, result: result.map(|r| r.0) });
    Ok(record.filter(|record| turn.is_none() || record.step.outlasts_its_turn()))
}

/// When the last turn before the latest fresh context began, if there is one.
pub async fn last_hidden_command_at(
    db: &mut Db,
    dialog_id: DialogId,
) -> Result<Option<DateTime<Utc>>> {
    sql!(
        "SELECT min(created_at) FROM surfaced.messages
         WHERE dialog_id = $1 AND turn = (SELECT surfaced.hidden_turns($1))",
        dialog_id
    )
    .value(db)
    .await
}

/// A turn that a search has found.
#[derive(sqlx::FromRow)]
pub struct Hit {
    #[sqlx(try_from = "i32")]
    pub turn: u32,
    /// If its rarest word is only in a tool call: that step's number, and the text around the word.
    pub step: Option<i64>,
    pub around: Option<String>,
}

/// The turns before `before` that hold most of these words, the best first. A word counts for more
/// the fewer turns hold it. Of a very large result only the preview is searched.
pub async fn search(
    db: &mut Db,
    dialog_id: DialogId,
    before: Option<u32>,
    words: &[String],
    most: u8,
) -> Result<Vec<Hit>> {
    // The `LIKE`s are `Step::outlasts_its_turn`. JSON operators would refuse a step that holds NUL.
    sql!(
        r#"WITH earlier AS (
             SELECT turn, run_id, content FROM surfaced.messages WHERE dialog_id = $1
               AND turn > (SELECT surfaced.hidden_turns($1))
               AND turn < coalesce($2::bigint, (SELECT turns FROM surfaced.dialogs WHERE id = $1))),
         texts AS MATERIALIZED (
             SELECT *, lower(text) AS lowered FROM (
                 SELECT turn, NULL::bigint AS number, content::text AS text FROM earlier
                 UNION ALL
                 SELECT turn, number, concat(step, CASE
                     WHEN step::text LIKE '%"tool":"remember",%"builtin":true}' THEN NULL
                     WHEN pg_column_size(result) <= 1048576 THEN result ELSE preview END)
                 FROM (SELECT DISTINCT turn, run_id FROM earlier) run,
                     LATERAL (SELECT *, row_number() OVER (ORDER BY seq) AS number
                              FROM surfaced.steps WHERE run_id = run.run_id) s
                 WHERE is_write OR step::text NOT LIKE '%"builtin":true}' OFFSET 0) t),
         hits AS (
             SELECT DISTINCT ON (word, turn) word, turn, number, CASE WHEN number IS NOT NULL
                 THEN substr(text, greatest(1, strpos(lowered, lower(word)) - 100), 250) END AS around
             FROM texts, unnest($3::text[]) AS word WHERE strpos(lowered, lower(word)) > 0
             ORDER BY word, turn, number NULLS FIRST)
         SELECT turn, (array_agg(number ORDER BY weight DESC, word))[1] AS step,
             (array_agg(around ORDER BY weight DESC, word))[1] AS around
         FROM (SELECT *, 1.0 / count(*) OVER (PARTITION BY word) AS weight FROM hits) weighed
         GROUP BY turn ORDER BY sum(weight) DESC, turn DESC LIMIT $4"#,
        dialog_id,
        before.map(i64::from),
        words,
        i64::from(most),
    )
    .all(db)
    .await
}
