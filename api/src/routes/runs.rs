use axum::extract::State;
use axum::{Extension, Json};
use serde::Deserialize;
use surfaced_shared::{Decision, Page, Run};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Reply;
use crate::app::App;
use crate::auth::{Caller, SignedIn};
use crate::extract::{Body, Id, PageQuery, Paging, at_most};

pub(crate) const LONGEST_REASON: usize = 4096;

/// List a dialog's runs
#[utoipa::path(get, path = "/v1/dialogs/{id}/runs", tag = "Runs", params(("id" = Uuid, Path), PageQuery),
    responses((status = 200, body = Page<Run>, description = "Newest first")))]
pub(super) async fn list_runs(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<Uuid>,
    Paging(page): Paging,
) -> Reply<Page<Run>> {
    Ok(Json(app.store.runs(&owner, id, &page).await?))
}

/// Read a run
#[utoipa::path(get, path = "/v1/runs/{id}", tag = "Runs", params(("id" = Uuid, Path)),
    responses((status = 200, body = Run, description = "The run as it is now")))]
pub(super) async fn get_run(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<Uuid>,
) -> Reply<Run> {
    Ok(Json(app.store.run(&owner, id).await?))
}

/// Cancel a run
///
/// It ends at once, its draft is discarded and its agent is stopped.
#[utoipa::path(post, path = "/v1/runs/{id}/cancel", tag = "Runs", params(("id" = Uuid, Path)),
    responses((status = 200, body = Run, description = "The run; unchanged if it had finished")))]
pub(super) async fn cancel_run(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<Uuid>,
) -> Reply<Run> {
    Ok(Json(app.store.cancel(&owner, id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Decide {
    decision: Decision,
    /// Given to the agent with a denial.
    reason: Option<String>,
}

/// Approve or deny a write
#[utoipa::path(post, path = "/v1/runs/{id}/approvals/{approval_id}", tag = "Runs", request_body = Decide,
    params(("id" = Uuid, Path), ("approval_id" = Uuid, Path)),
    responses(
        (status = 200, body = Run, description = "The run, also when the same decision is repeated"),
        (status = 409, description = "`approval_closed`"),
    ))]
pub(super) async fn decide_approval(
    State(app): State<App>,
    Extension(who): SignedIn,
    Id((id, approval_id)): Id<(Uuid, Uuid)>,
    Body(Decide { decision, reason }): Body<Decide>,
) -> Reply<Run> {
    at_most("reason", reason.as_ref().map_or(0, String::len), LONGEST_REASON)?;
    Ok(Json(app.store.decide(&who, id, approval_id, decision, reason).await?))
}
