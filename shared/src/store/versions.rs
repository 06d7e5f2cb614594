//! The earlier versions of a turn. Each run names the one that it has replaced.

use sqlx::types::Json;
use surfaced_catalog::{Surface, Surfaces};

use super::database::Db;
use super::messages;
use super::statement::sql;
use crate::domain::{Owner, Page, PageRequest, Result, RunId, TurnVersion};

/// The runs on this page of a run's earlier versions, newest first, each with its size.
pub async fn find(
    db: &mut Db,
    owner: &Owner,
    run_id: RunId,
    request: &PageRequest,
) -> Result<Vec<(RunId, i64)>> {
    // A cursor is the run before the page.
    let newer = request.after()?.unwrap_or(run_id);
    sql!(
        "SELECT FROM surfaced.runs WHERE id = $1 AND tenant = $2 AND user_name = $3",
        run_id,
        &owner.tenant,
        &owner.user,
    )
    .ensure_found(db)
    .await?;
    sql!(
        "WITH RECURSIVE earlier (id, place) AS (
             SELECT replaces, 1 FROM surfaced.runs
             WHERE id = $1 AND (tenant = $2 AND user_name = $3) IS TRUE
             UNION ALL
             SELECT (SELECT replaces FROM surfaced.runs WHERE id = e.id), place + 1
             FROM earlier e WHERE e.id IS NOT NULL AND place < $4::bigint)
         SELECT e.id, coalesce(r.bytes, 0) + (SELECT coalesce(sum(octet_length(content::text)), 0)
                                              FROM surfaced.replaced_messages WHERE run_id = e.id)
         FROM earlier e, LATERAL (SELECT octet_length(drawn_surfaces::text) AS bytes
                                  FROM surfaced.runs WHERE id = e.id OFFSET 0) r
         ORDER BY place",
        newer,
        &owner.tenant,
        &owner.user,
        request.rows(),
    )
    .all(db)
    .await
}

#[derive(sqlx::FromRow)]
struct Row {
    id: RunId,
    version: i32,
    drawn_surfaces: Option<Json<Vec<Surface>>>,
    messages: Json<Vec<messages::Row>>,
}

impl From<Row> for TurnVersion {
    fn from(Row { id, version, drawn_surfaces, messages }: Row) -> Self {
        Self {
            version,
            run_id: id,
            messages: messages.0.into_iter().map(Into::into).collect(),
            a2ui: Surfaces::from_iter(drawn_surfaces.unwrap_or_default().0).replay(),
        }
    }
}

/// Reads runs that [`find`] has given.
pub async fn read(db: &mut Db, ids: &[RunId], request: &PageRequest) -> Result<Page<TurnVersion>> {
    let rows: Vec<Row> = sql!(
        "SELECT id, version, drawn_surfaces, (SELECT json_agg(m ORDER BY seq) FROM (
                 SELECT *, r.status AS run_status, r.version, r.feedback
                 FROM surfaced.replaced_messages WHERE run_id = r.id) m) AS messages
         FROM surfaced.runs r WHERE id = ANY($1) ORDER BY version DESC",
        &ids[..ids.len().min(request.rows() as usize)],
    )
    .all(db)
    .await?;
    request.page(rows, |row| row.id)
}
