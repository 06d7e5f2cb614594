use serde::Deserialize;
use sqlx::types::Json;
use surfaced_catalog::{Surface, Surfaces};
use uuid::Uuid;

use super::{Result, Tx, json};
use crate::SurfaceRevision;

/// A subquery for the surfaces of the dialog `d`, to be read as [`StoredSurfaces`].
macro_rules! surfaces_of_dialog {
    () => {
        "(SELECT coalesce(json_agg(json_build_object('revision', revision, 'surface', surface)
                                   ORDER BY position), '[]')
          FROM surfaces WHERE dialog_id = d.id)"
    };
}
pub(super) use surfaces_of_dialog;

#[derive(Deserialize)]
pub(super) struct StoredSurface {
    pub revision: i64,
    pub surface: Surface,
}

pub(super) type StoredSurfaces = Json<Vec<StoredSurface>>;

pub(super) fn split(stored: Vec<StoredSurface>) -> (Surfaces, Vec<SurfaceRevision>) {
    let revisions = stored
        .iter()
        .map(|stored| SurfaceRevision { id: stored.surface.id().into(), revision: stored.revision })
        .collect();
    (stored.into_iter().map(|stored| stored.surface).collect(), revisions)
}

pub(super) async fn load(tx: &mut Tx, dialog_id: Uuid) -> Result<Vec<StoredSurface>> {
    let sql = concat!("SELECT ", surfaces_of_dialog!(), " FROM dialogs d WHERE id = $1");
    let stored: StoredSurfaces =
        sqlx::query_scalar(sql).bind(dialog_id).fetch_one(&mut **tx).await?;
    Ok(stored.0)
}

/// Makes `live` the dialog's surfaces, writing only those in `changed`.
pub(super) async fn replace(
    tx: &mut Tx,
    dialog_id: Uuid,
    live: &Surfaces,
    changed: &[String],
    revision: i64,
) -> Result<()> {
    let written: Vec<&Surface> = changed.iter().filter_map(|id| live.get(id)).collect();
    sqlx::query(
        "WITH deleted AS (DELETE FROM surfaces WHERE dialog_id = $1 AND id <> ALL($2)),
         moved AS (
             UPDATE surfaces SET position = array_position($2::bytea[], id)
             WHERE dialog_id = $1 AND id <> ALL($3) AND position <> array_position($2, id))
         INSERT INTO surfaces (dialog_id, id, position, revision, surface)
         SELECT $1, id, array_position($2, id), $5, surface::json
         FROM unnest($3::bytea[], $4::text[]) AS new (id, surface)
         ON CONFLICT (dialog_id, id) DO UPDATE
         SET position = excluded.position, revision = excluded.revision, surface = excluded.surface",
    )
    .bind(dialog_id)
    .bind(live.iter().map(|surface| surface.id().as_bytes()).collect::<Vec<_>>())
    .bind(written.iter().map(|surface| surface.id().as_bytes()).collect::<Vec<_>>())
    .bind(written.iter().map(json).collect::<Result<Vec<_>>>()?)
    .bind(revision)
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Stores what the user typed. The revision stays, so that another device's click is not stale.
pub(super) async fn save_edited(tx: &mut Tx, dialog_id: Uuid, surface: &Surface) -> Result<()> {
    sqlx::query("UPDATE surfaces SET surface = $3::json WHERE dialog_id = $1 AND id = $2")
        .bind(dialog_id)
        .bind(surface.id().as_bytes())
        .bind(json(surface)?)
        .execute(&mut **tx)
        .await?;
    Ok(())
}
