//! Taking a locked dialog back to before a turn. No statement here reads the turns that stay.

use sqlx::types::Json;
use surfaced_catalog::Surface;

use super::database::Db;
use super::statement::sql;
use crate::domain::{
    Content, DialogId, Error, FoundTurn, Request, Result, RunId, Step, SurfaceRevision, TurnStart,
};

#[derive(sqlx::FromRow)]
struct TurnRow {
    turn: Option<i32>,
    first_seq: i64,
    version: i32,
    request: Json<Request>,
    replaced_by: Option<RunId>,
    irreversible_turns: i32,
}

pub async fn find_turn(db: &mut Db, dialog_id: DialogId, run_id: RunId) -> Result<FoundTurn> {
    let row: Option<TurnRow> = sql!(
        "SELECT first_seq, version, request, replaced_by,
             (SELECT turn FROM surfaced.messages WHERE dialog_id = $1 AND seq = r.first_seq),
             (SELECT irreversible_turns FROM surfaced.dialogs WHERE id = $1)
         FROM surfaced.runs r WHERE id = $2 AND (dialog_id = $1) IS TRUE",
        dialog_id,
        run_id,
    )
    .optional(db)
    .await?;
    match row {
        Some(TurnRow { replaced_by: Some(by), .. }) => Ok(FoundTurn::Replaced { by }),
        Some(row) => {
            let number = row.turn.ok_or(Error::NotFound)?;
            Ok(FoundTurn::InHistory(Box::new(TurnStart {
                number,
                first_seq: row.first_seq,
                version: row.version,
                request: row.request.0,
                is_reversible: number > row.irreversible_turns,
            })))
        }
        None => {
            sql!(
                "SELECT FROM surfaced.messages WHERE dialog_id = $1 AND run_id = $2 LIMIT 1",
                dialog_id,
                run_id,
            )
            .ensure_found(db)
            .await?;
            Ok(FoundTurn::Pruned)
        }
    }
}

/// What a run of the dialog was asked, also once it has been replaced.
pub async fn request_of(db: &mut Db, dialog_id: DialogId, id: RunId) -> Result<Option<Request>> {
    let statement = sql!(
        "SELECT request FROM surfaced.runs WHERE id = $2 AND (dialog_id = $1) IS TRUE",
        dialog_id,
        id,
    );
    Ok(statement.optional_value(db).await?.map(|Json(request)| request))
}

/// The run's messages in the history, oldest first.
pub async fn messages_of(db: &mut Db, run_id: RunId) -> Result<Vec<Content>> {
    let contents: Vec<Json<Content>> = sql!(
        "SELECT m.content FROM surfaced.runs r, LATERAL (
             SELECT seq, content FROM surfaced.messages WHERE dialog_id = r.dialog_id
               AND seq BETWEEN r.first_seq AND coalesce(r.final_seq, 9223372036854775807) OFFSET 0) m
         WHERE r.id = $1 ORDER BY m.seq",
        run_id
    )
    .values(db)
    .await?;
    Ok(contents.into_iter().map(|content| content.0).collect())
}

/// The runs of a stretch of the history.
pub struct LaterRuns {
    /// Oldest first.
    pub own: Vec<RunId>,
    pub delegated: Vec<RunId>,
}

pub async fn runs_from(db: &mut Db, dialog_id: DialogId, first_seq: i64) -> Result<LaterRuns> {
    let (own, delegated) = sql!(
        "SELECT own, ARRAY(SELECT id FROM surfaced.runs WHERE ancestors <> '{}' AND ancestors[1] = ANY(own))
         FROM (SELECT ARRAY(SELECT run_id FROM surfaced.messages WHERE dialog_id = $1 AND seq >= $2
                            GROUP BY run_id ORDER BY min(seq)) OFFSET 0) later (own)",
        dialog_id,
        first_seq,
    )
    .one(db)
    .await?;
    Ok(LaterRuns { own, delegated })
}

/// Their calls to tools that write, oldest first.
pub async fn writes_of(db: &mut Db, runs: &LaterRuns) -> Result<Vec<Step>> {
    let steps: Vec<Json<Step>> = sql!(
        "SELECT step FROM (SELECT id, step FROM surfaced.steps
                           WHERE run_id = ANY($1::uuid[] || $2::uuid[]) AND is_write OFFSET 0) s
         ORDER BY id",
        &runs.own,
        &runs.delegated,
    )
    .values(db)
    .await?;
    Ok(steps.into_iter().map(|step| step.0).collect())
}

/// Has the dialog's agent told of these writes from this turn on, and of those that later turns
/// were told of.
pub async fn keep_writes(
    db: &mut Db,
    dialog_id: DialogId,
    turn: i32,
    writes: &[Step],
) -> Result<()> {
    sql!(
        "WITH earlier AS (UPDATE surfaced.standing_writes SET turn = $2 WHERE dialog_id = $1 AND turn > $2)
         INSERT INTO surfaced.standing_writes (dialog_id, step_id, turn, step, result)
         SELECT $1, id, $2, step, surfaced.if_small(result)
         FROM surfaced.steps WHERE id = ANY($3)",
        dialog_id,
        turn,
        Vec::from_iter(writes.iter().map(|step| step.id)),
    )
    .execute(db)
    .await
}

/// A subquery for the standing writes that the agent of the dialog `d` must know, as a JSON list.
/// A write that was cut off may have got its answer since, so its own step is read first.
macro_rules! standing_writes_of_dialog {
    () => {
        "(SELECT json_agg(json_build_object('step', coalesce(s.step, w.step),
                                            'result', coalesce(w.result, s.result)) ORDER BY step_id)
          FROM surfaced.standing_writes w LEFT JOIN LATERAL (
              SELECT step, surfaced.if_small(result) AS result FROM surfaced.steps
              WHERE id = w.step_id OFFSET 0) s ON true
          WHERE w.dialog_id = d.id AND w.turn > (SELECT surfaced.hidden_turns(d.id)))"
    };
}
pub(super) use standing_writes_of_dialog;

/// Stores these surfaces with the run of this turn, as the turn left them.
pub async fn keep_drawn_surfaces(
    db: &mut Db,
    dialog_id: DialogId,
    run_id: RunId,
    turn: i32,
    surface_ids: &[String],
) -> Result<()> {
    sql!(
        "UPDATE surfaced.runs SET drawn_surfaces = (
             SELECT json_agg(s.surface ORDER BY s.position)
             FROM surfaced.surfaces_before($1, $3 + 1) s WHERE s.id = ANY($4))
         WHERE id = $2",
        dialog_id,
        run_id,
        turn,
        Vec::from_iter(surface_ids.iter().map(String::as_bytes)),
    )
    .execute(db)
    .await
}

/// A surface that the undone turns had touched.
#[derive(sqlx::FromRow)]
pub struct RestoredSurface {
    #[sqlx(try_from = "Vec<u8>")]
    pub id: String,
    pub was_live: bool,
    /// `None` if one of those turns made it.
    pub surface: Option<Json<Surface>>,
}

pub async fn restore_surfaces(
    db: &mut Db,
    dialog_id: DialogId,
    turn: i32,
    revision: i64,
) -> Result<Vec<RestoredSurface>> {
    // The last `SELECT` sees the surfaces as they were before this statement.
    sql!(
        "WITH undone AS (
             DELETE FROM surfaced.earlier_surfaces WHERE dialog_id = $1 AND turn >= $2 RETURNING *),
         earliest AS (SELECT DISTINCT ON (id) * FROM undone ORDER BY id, turn),
         removed AS (DELETE FROM surfaced.surfaces WHERE dialog_id = $1
                       AND id = ANY(ARRAY(SELECT id FROM earliest WHERE surface IS NULL))),
         restored AS (
             INSERT INTO surfaced.surfaces (dialog_id, id, position, revision, surface, sizes, excerpts)
             SELECT $1, id, position, $3, surface, sizes, excerpts FROM earliest WHERE surface IS NOT NULL
             ON CONFLICT (dialog_id, id) DO UPDATE SET position = excluded.position,
                 revision = excluded.revision, surface = excluded.surface, sizes = excluded.sizes,
                 excerpts = excluded.excerpts)
         SELECT id, surface,
             EXISTS (SELECT FROM surfaced.surfaces WHERE dialog_id = $1 AND id = e.id) AS was_live
         FROM earliest e ORDER BY position",
        dialog_id,
        turn,
        revision,
    )
    .may_take_long()
    .all(db)
    .await
}

/// Of all live surfaces, in their order.
pub async fn revisions(db: &mut Db, dialog_id: DialogId) -> Result<Vec<SurfaceRevision>> {
    let rows: Vec<(Vec<u8>, i64)> = sql!(
        "SELECT id, revision FROM surfaced.surfaces WHERE dialog_id = $1 ORDER BY position",
        dialog_id
    )
    .all(db)
    .await?;
    let revision = |(id, revision): (Vec<u8>, _)| SurfaceRevision {
        id: String::from_utf8_lossy(&id).into_owned(),
        revision,
    };
    Ok(rows.into_iter().map(revision).collect())
}

/// Takes the turn and all later ones out of the history, and restores the task state. The dialog
/// loses its title if that is `lost_title`.
pub async fn undo_turns(
    db: &mut Db,
    dialog_id: DialogId,
    turn: &TurnStart,
    replaced_by: RunId,
    lost_title: Option<String>,
) -> Result<()> {
    sql!(
        "WITH removed AS (DELETE FROM surfaced.messages WHERE dialog_id = $1 AND seq >= $3 RETURNING *),
         kept AS (INSERT INTO surfaced.replaced_messages (run_id, seq, id, content, created_at)
                  SELECT run_id, seq, id, content, created_at FROM removed),
         marked AS (UPDATE surfaced.runs SET replaced_by = $4
                    WHERE id = ANY(ARRAY(SELECT run_id FROM removed))),
         states AS (DELETE FROM surfaced.earlier_task_states WHERE dialog_id = $1 AND turn >= $2
                    RETURNING turn, task_state)
         UPDATE surfaced.dialogs SET turns = $2 - 1, renderer_errors = '[]', title = nullif(title, $5),
             task_state = coalesce((SELECT s.task_state FROM states s ORDER BY turn LIMIT 1), task_state)
         WHERE id = $1",
        dialog_id,
        turn.number,
        turn.first_seq,
        replaced_by,
        lost_title,
    )
    .may_take_long()
    .execute(db)
    .await
}

/// Records that a new run is the next version of another's turn.
pub async fn link(db: &mut Db, id: RunId, replaces: RunId, version: i32) -> Result<()> {
    sql!(
        "UPDATE surfaced.runs SET replaces = $2, version = $3 WHERE id = $1",
        id,
        replaces,
        version
    )
    .execute(db)
    .await
}
