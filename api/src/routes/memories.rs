use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use surfaced_shared::{Memory, Page};
use uuid::Uuid;

use super::Reply;
use crate::app::App;
use crate::auth::Caller;
use crate::extract::{Id, PageQuery, Paging};
use crate::problem::Problem;

/// List what agents remember of you
#[utoipa::path(get, path = "/v1/memories", tag = "Memory", params(PageQuery),
    responses((status = 200, body = Page<Memory>, description = "Newest first")))]
pub(super) async fn list_memories(
    State(app): State<App>,
    Extension(owner): Caller,
    Paging(page): Paging,
) -> Reply<Page<Memory>> {
    Ok(Json(app.store.memories(&owner, &page).await?))
}

/// Delete a memory
///
/// With a fact go the episode and the lesson of the run that it was told in.
#[utoipa::path(delete, path = "/v1/memories/{id}", tag = "Memory", params(("id" = Uuid, Path)),
    responses((status = 204, description = "Deleted")))]
pub(super) async fn delete_memory(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<Uuid>,
) -> Result<StatusCode, Problem> {
    app.store.delete_memory(&owner, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
