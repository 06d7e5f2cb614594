//! Copying the first turns of a locked dialog into a new one.
//!
//! The copies keep their numbers, so the fork's log begins where the original's ends. It has none of
//! the original's events.

use super::database::Db;
use super::statement::{Statement, sql};
use crate::domain::{DialogId, Result};

#[derive(Clone, Copy, Debug)]
pub struct ForkPoint {
    pub from: DialogId,
    pub to: DialogId,
    /// The first turn that is left out, and the number of its `run.queued`.
    pub turn: i32,
    pub first_seq: i64,
}

/// The point after the last turn that has ended.
pub async fn at_the_end(db: &mut Db, from: DialogId, to: DialogId) -> Result<ForkPoint> {
    let (turn, first_seq) = sql!(
        "SELECT d.turns + (r.id IS NULL)::integer, coalesce(r.first_seq, l.last_seq + 1)
         FROM surfaced.dialogs d JOIN surfaced.logs l ON l.id = d.id
             LEFT JOIN surfaced.runs r ON r.dialog_id = $1 AND r.finished_at IS NULL
         WHERE d.id = $1",
        from
    )
    .one(db)
    .await?;
    Ok(ForkPoint { from, to, turn, first_seq })
}

pub async fn copy(db: &mut Db, point: ForkPoint) -> Result<()> {
    for statement in [copy_dialog, copy_turns, copy_surfaces, copy_context].map(|copy| copy(point))
    {
        statement.may_take_long().execute(db).await?;
    }
    Ok(())
}

fn copy_dialog(ForkPoint { from, to, turn, .. }: ForkPoint) -> Statement {
    sql!(
        "WITH log AS (INSERT INTO surfaced.logs (id, last_seq, pruned_seq)
                      SELECT $2, last_seq, last_seq FROM surfaced.logs WHERE id = $1),
         states AS (INSERT INTO surfaced.earlier_task_states (dialog_id, turn, task_state)
                    SELECT $2, turn, surfaced.forked_json(task_state, $1, $2)
                    FROM surfaced.earlier_task_states WHERE dialog_id = $1 AND turn < $3)
         INSERT INTO surfaced.dialogs (id, tenant, user_name, agent, title, listed, protocol,
             catalog_id, catalog_hash, turns, irreversible_turns, written_at, task_state)
         SELECT $2, tenant, user_name, agent, title, true, protocol, catalog_id, catalog_hash, $3 - 1,
             least(irreversible_turns, $3 - 1), written_at, surfaced.forked_json(coalesce((
                 SELECT s.task_state FROM surfaced.earlier_task_states s
                 WHERE dialog_id = $1 AND turn >= $3 ORDER BY turn LIMIT 1), task_state), $1, $2)
         FROM surfaced.dialogs WHERE id = $1",
        from,
        to,
        turn,
    )
}

/// The runs have no tokens, since those were counted once. The writes of a delegated run follow its
/// root's own steps, because its hidden dialog is not copied. The step that a message has denied is
/// found in its text, since JSON operators would refuse a message that holds NUL.
fn copy_turns(ForkPoint { from, to, first_seq, .. }: ForkPoint) -> Statement {
    sql!(
        r#"WITH history AS (
             INSERT INTO surfaced.messages
                 (dialog_id, seq, id, run_id, run_status, content, created_at, turn, starts_context)
             SELECT $2, seq, surfaced.forked_id(id, $2), surfaced.forked_id(run_id, $2), run_status,
                 surfaced.forked_json(coalesce(
                     replace(content::text, denied, surfaced.forked_id(denied::uuid, $2)::text)::json,
                     content), $1, $2),
                 created_at, turn, starts_context
             FROM surfaced.messages, substring(content::text FROM '"steering":[{]"pending_run_id":"[^"]+",'
                 '"approval_id":"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"') AS denied
             WHERE dialog_id = $1 AND seq < $3),
         originals AS (
             SELECT * FROM surfaced.runs WHERE dialog_id = $1 AND first_seq < $3 AND replaced_by IS NULL),
         copies AS (
             INSERT INTO surfaced.runs (id, dialog_id, tenant, user_name, roles, status, first_seq,
                 final_seq, request, plan, result, error, queued_at, created_at, finished_at)
             SELECT surfaced.forked_id(id, $2), $2, tenant, user_name, roles, status, first_seq,
                 final_seq, surfaced.forked_json(request, $1, $2), plan,
                 surfaced.forked_json(result, $1, $2), error, queued_at, created_at, finished_at
             FROM originals)
         INSERT INTO surfaced.steps (id, run_id, seq, is_write, is_open, step, result, decision, preview)
         SELECT surfaced.forked_id(s.id, $2), surfaced.forked_id(r.id, $2), s.place, is_write, is_open,
             surfaced.forked_json(
                 replace(step::text, s.id::text, surfaced.forked_id(s.id, $2)::text)::json, $1, $2),
             surfaced.forked_json(s.result, $1, $2), decision, surfaced.forked_json(preview, $1, $2)
         FROM originals r, LATERAL (
             SELECT *, seq AS place FROM surfaced.steps WHERE run_id = r.id
             UNION ALL
             SELECT *, r.final_seq + row_number() OVER (ORDER BY id) FROM surfaced.steps
             WHERE is_write AND run_id = ANY(ARRAY(
                 SELECT id FROM surfaced.runs WHERE ancestors <> '{}' AND ancestors[1] = r.id))) s"#,
        from,
        to,
        first_seq,
    )
}

/// With what undoes the copied turns, so that they can be edited in the fork too.
fn copy_surfaces(ForkPoint { from, to, turn, .. }: ForkPoint) -> Statement {
    sql!(
        "WITH copies AS (
             SELECT turn, id, position, revision, surfaced.forked_json(surface, $1, $2) AS surface, sizes,
                 surfaced.forked_text(excerpts::text, $1, $2)::text[] AS excerpts
             FROM (SELECT turn, id, position, revision, surface, sizes, excerpts
                   FROM surfaced.earlier_surfaces WHERE dialog_id = $1 AND turn < $3
                   UNION ALL SELECT NULL, * FROM surfaced.surfaces_before($1, $3)) originals),
         earlier AS (
             INSERT INTO surfaced.earlier_surfaces
                 (dialog_id, turn, id, position, revision, surface, sizes, excerpts)
             SELECT $2, * FROM copies WHERE turn IS NOT NULL)
         INSERT INTO surfaced.surfaces (dialog_id, id, position, revision, surface, sizes, excerpts)
         SELECT $2, id, position, revision, surface, sizes, excerpts FROM copies WHERE turn IS NULL",
        from,
        to,
        turn,
    )
}

/// The rest of what the agent is shown. The URLs of the turns that are left out come too.
fn copy_context(ForkPoint { from, to, turn, .. }: ForkPoint) -> Statement {
    sql!(
        "WITH summaries AS (
             INSERT INTO surfaced.summaries (dialog_id, through_turn, text, created_at)
             SELECT $2, through_turn, surfaced.forked_json(text, $1, $2), created_at
             FROM surfaced.summaries WHERE dialog_id = $1 AND through_turn < $3),
         writes AS (
             INSERT INTO surfaced.standing_writes (dialog_id, step_id, turn, step, result)
             SELECT $2, step_id, turn, step, result FROM surfaced.standing_writes WHERE dialog_id = $1)
         INSERT INTO surfaced.dialog_urls (dialog_id, digest, url, trusted, seq, first_seq, vouched_seq)
         SELECT $2, sha256(moved), moved, trusted, seq, first_seq, vouched_seq
         FROM surfaced.dialog_urls,
             decode(surfaced.forked_text(encode(url, 'escape'), $1, $2), 'escape') AS moved
         WHERE dialog_id = $1",
        from,
        to,
        turn,
    )
}
