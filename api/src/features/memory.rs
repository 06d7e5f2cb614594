//! Routes that show users what agents remember of them, and delete it.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Serialize;
use surfaced_shared::domain::Page;
use surfaced_shared::features::memory::{self, Memory, MemoryId, MemoryKind};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::feature::Feature;
use crate::app::App;
use crate::auth::Caller;
use crate::extract::{Id, PageQuery, Paging};
use crate::problem::{Problem, Reply};

pub(super) struct MemoryFeature;

impl Feature for MemoryFeature {
    fn routes(&self) -> OpenApiRouter<App> {
        OpenApiRouter::new()
            .routes(routes!(list_memories))
            .routes(routes!(preview_memory_deletion))
            .routes(routes!(delete_memory))
    }
}

/// List what agents remember of you
#[utoipa::path(get, path = "/v1/memories", tag = "Memory", params(PageQuery),
    responses((status = 200, body = Page<Memory>, description = "Newest first")))]
async fn list_memories(
    State(app): State<App>,
    Extension(owner): Caller,
    Paging(page): Paging,
) -> Reply<Page<Memory>> {
    Ok(Json(memory::list(&mut app.engine.db(), &owner, &page).await?))
}

/// How many memories of each kind a delete would remove, the named one included.
#[derive(Serialize, ToSchema)]
struct MemoryDeletion {
    facts: usize,
    episodes: usize,
    lessons: usize,
}

/// Count what deleting a memory would remove
#[utoipa::path(get, path = "/v1/memories/{id}/deletion", tag = "Memory", params(("id" = Uuid, Path)),
    responses((status = 200, body = MemoryDeletion, description = "Nothing is deleted")))]
async fn preview_memory_deletion(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<MemoryId>,
) -> Reply<MemoryDeletion> {
    let kinds = memory::preview_deletion(&mut app.engine.db(), &owner, id).await?;
    let count = |wanted: MemoryKind| kinds.iter().filter(|kind| **kind == wanted).count();
    Ok(Json(MemoryDeletion {
        facts: count(MemoryKind::Fact),
        episodes: count(MemoryKind::Episode),
        lessons: count(MemoryKind::Lesson),
    }))
}

/// Delete a memory
///
/// With a fact go its older versions, and the episodes and lessons that could repeat it.
#[utoipa::path(delete, path = "/v1/memories/{id}", tag = "Memory", params(("id" = Uuid, Path)),
    responses((status = 204, description = "Deleted")))]
async fn delete_memory(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<MemoryId>,
) -> Result<StatusCode, Problem> {
    memory::delete(&app.engine, &owner, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
