use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Map, Value};
use surfaced_shared::domain::{ApprovalAnswer, Decision, DialogId, Page, Run, RunId, StepId};
use surfaced_shared::store::{runs, sizes};
use utoipa::{IntoParams, ToSchema};

use crate::app::App;
use crate::auth::{Caller, SignedIn};
use crate::extract::{Body, Id, PageQuery, Paging, at_most, query};
use crate::memory::reserve_to_load;
use crate::problem::{Problem, Reply};

/// List a dialog's runs
#[utoipa::path(get, path = "/v1/dialogs/{id}/runs", tag = "Runs", params(("id" = Uuid, Path), PageQuery),
    responses((status = 200, body = Page<Run>, description = "Newest first")))]
pub(super) async fn list_runs(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
    Paging(mut page): Paging,
) -> Reply<Page<Run>> {
    let sizes = sizes::of_runs(&mut app.engine.db(), &owner, id, &page).await?;
    reserve_to_load(page.fit_to(&sizes)).await?;
    Ok(Json(runs::list(&mut app.engine.db(), &owner, id, &page).await?))
}

/// Read a run
#[utoipa::path(get, path = "/v1/runs/{id}", tag = "Runs", params(("id" = Uuid, Path)),
    responses((status = 200, body = Run, description = "The run as it is now")))]
pub(super) async fn get_run(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<RunId>,
) -> Reply<Run> {
    Ok(Json(runs::get(&mut app.engine.db(), &owner, id).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct CancelQuery {
    /// Withdraws a command that still waits, and leaves any other run as it is.
    only_if_pending: Option<bool>,
}

impl<S: Send + Sync> FromRequestParts<S> for CancelQuery {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        query(parts)
    }
}

/// Cancel a run
///
/// It ends at once, its draft is discarded and its agent is stopped. The commands that wait for it
/// are withdrawn. Cancelling a `pending` run withdraws only that one.
#[utoipa::path(post, path = "/v1/runs/{id}/cancel", tag = "Runs", params(("id" = Uuid, Path), CancelQuery),
    responses((status = 200, body = Run, description = "The run; unchanged if it had finished")))]
pub(super) async fn cancel_run(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<RunId>,
    CancelQuery { only_if_pending }: CancelQuery,
) -> Reply<Run> {
    Ok(Json(app.engine.cancel_or_withdraw(&owner, id, only_if_pending.unwrap_or(false)).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Decide {
    decision: Decision,
    /// Given to the agent with a denial.
    reason: Option<String>,
    /// New values for editable arguments, nested as in the approval's own. Null removes one.
    #[schema(value_type = Option<Object>)]
    arguments: Option<Map<String, Value>>,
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
    Id((id, approval_id)): Id<(RunId, StepId)>,
    Body(Decide { decision, reason, arguments }): Body<Decide>,
) -> Reply<Run> {
    at_most("reason", reason.as_ref().map_or(0, String::len), ApprovalAnswer::LONGEST_REASON)?;
    let changes = arguments.unwrap_or_default();
    if decision == Decision::Deny && !changes.is_empty() {
        return Err(Problem::invalid("A denial takes no `arguments`."));
    }
    let answer = ApprovalAnswer { decision, reason, changes };
    Ok(Json(app.engine.decide(&who, id, approval_id, answer).await?))
}
