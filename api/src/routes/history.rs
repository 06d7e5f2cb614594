//! The routes that go back over a dialog's turns: forks, earlier versions and feedback.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use surfaced_shared::domain::{Dialog, DialogId, Owner, Page, Rating, Run, RunId, TurnVersion};
use surfaced_shared::store::{runs, versions};
use utoipa::ToSchema;

use crate::app::App;
use crate::auth::Caller;
use crate::extract::{Body, Id, Keyed, PageQuery, Paging, at_most};
use crate::memory::{reserve_to_load, wait_for_dialog};
use crate::problem::{Problem, Reply};

const LONGEST_COMMENT: usize = 4096;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ForkDialog {
    /// The first run that is left out. Without it, the fork has all turns that have ended.
    before_run_id: Option<RunId>,
}

/// Fork a dialog
///
/// The new dialog has copies of the turns, the surfaces and task state as of then, and the files.
#[utoipa::path(post, path = "/v1/dialogs/{id}/forks", tag = "Dialogs", request_body = ForkDialog,
    params(("id" = Uuid, Path), ("Idempotency-Key" = Option<String>, Header)),
    responses(
        (status = 201, body = Dialog, description = "The new dialog"),
        (status = 409, description = "`cannot_rewind`"),
        (status = 422, description = "`invalid_request`, `idempotency_key_reused`"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
pub(super) async fn fork_dialog(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
    Keyed(request, key): Keyed<ForkDialog>,
) -> Result<(StatusCode, Json<Dialog>), Problem> {
    let fork = app.engine.fork_dialog(&owner, id, request.before_run_id, key.as_ref()).await?;
    Ok((StatusCode::CREATED, Json(wait_for_dialog(&mut app.engine.db(), &owner, fork).await?)))
}

/// List the earlier versions of a run's turn
#[utoipa::path(get, path = "/v1/runs/{id}/versions", tag = "Runs",
    params(("id" = Uuid, Path), PageQuery),
    responses((status = 200, body = Page<TurnVersion>, description = "Newest first")))]
pub(super) async fn list_versions(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<RunId>,
    Paging(mut page): Paging,
) -> Reply<Page<TurnVersion>> {
    let found = versions::find(&mut app.engine.db(), &owner, id, &page).await?;
    let (ids, sizes): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    reserve_to_load(page.fit_to(&sizes)).await?;
    Ok(Json(versions::read(&mut app.engine.db(), &ids, &page).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GiveFeedback {
    rating: Rating,
    comment: Option<String>,
}

/// Rate a run
#[utoipa::path(put, path = "/v1/runs/{id}/feedback", tag = "Runs", request_body = GiveFeedback,
    params(("id" = Uuid, Path)),
    responses((status = 200, body = Run, description = "The run, with its `feedback`")))]
pub(super) async fn set_feedback(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<RunId>,
    Body(GiveFeedback { rating, comment }): Body<GiveFeedback>,
) -> Reply<Run> {
    Ok(Json(rate(&app, &owner, id, Some(rating), comment).await?))
}

/// With no rating, it withdraws the run's feedback.
pub(crate) async fn rate(
    app: &App,
    owner: &Owner,
    id: RunId,
    rating: Option<Rating>,
    comment: Option<String>,
) -> Result<Run, Problem> {
    at_most("comment", comment.as_ref().map_or(0, String::len), LONGEST_COMMENT)?;
    let comment = comment.filter(|comment| !comment.trim().is_empty());
    app.engine.set_feedback(owner, id, rating.map(|rating| (rating, comment))).await?;
    Ok(runs::get(&mut app.engine.db(), owner, id).await?)
}

/// Withdraw a run's rating
#[utoipa::path(delete, path = "/v1/runs/{id}/feedback", tag = "Runs", params(("id" = Uuid, Path)),
    responses((status = 204, description = "The run has no feedback now")))]
pub(super) async fn delete_feedback(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<RunId>,
) -> Result<StatusCode, Problem> {
    app.engine.set_feedback(&owner, id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}
