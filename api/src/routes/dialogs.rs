use axum::extract::State;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use surfaced_shared::domain::{
    Dialog, DialogId, ListedDialog, Message, NewDialog, Owner, Page, PageRequest, SearchQuery,
};
use surfaced_shared::store::{dialogs, messages, sizes};
use utoipa::{IntoParams, ToSchema};

use crate::app::App;
use crate::auth::{Caller, SignedIn};
use crate::dialects::Asked;
use crate::extract::{Body, Id, Keyed, PageQuery, Paging, at_most, query};
use crate::memory::{load_dialog, reserve_to_load};
use crate::problem::{Problem, Reply};

const LONGEST_QUERY: usize = 200;
const LONGEST_TITLE: usize = 500;
pub(crate) const LARGEST_REPORT: usize = 8 * 1024;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CreateDialog {
    agent: Option<String>,
    #[schema(value_type = Option<String>, max_length = 500)]
    title: Option<Title>,
    /// The catalogs that the client can render. Without it, the agent's first is used.
    supported_catalog_ids: Option<Vec<String>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RenameDialog {
    #[schema(value_type = String, max_length = 500)]
    title: Title,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Title(String);

impl TryFrom<String> for Title {
    type Error = String;

    fn try_from(title: String) -> Result<Self, String> {
        if title.contains('\0') || title.chars().count() > LONGEST_TITLE {
            return Err(format!("must have at most {LONGEST_TITLE} characters, and no NUL"));
        }
        Ok(Self(title))
    }
}

/// Start a dialog
#[utoipa::path(post, path = "/v1/dialogs", tag = "Dialogs", request_body = CreateDialog,
    params(("Idempotency-Key" = Option<String>, Header)),
    responses(
        (status = 201, body = Dialog, description = "The dialog, pinned to its catalog"),
        (status = 404, description = "`not_found`: the dialog that this key made has been deleted"),
        (status = 422, description = "`invalid_request`, `no_common_catalog`, `idempotency_key_reused`"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
pub(super) async fn create_dialog(
    State(app): State<App>,
    Extension(who): SignedIn,
    asked: Asked,
    Keyed(request, key): Keyed<CreateDialog>,
) -> Result<(StatusCode, Json<Dialog>), Problem> {
    let dialect = asked.with(request.supported_catalog_ids);
    let new = match app.negotiate(&who, request.agent, &dialect).await {
        Ok(new) => asked.pin(&dialect, new),
        Err(refusal) => {
            let id = app.made_before(&who, key.as_ref(), refusal).await?;
            return Ok((
                StatusCode::CREATED,
                Json(load_dialog(&mut app.engine.db(), &who.owner, id).await?),
            ));
        }
    };
    let new = NewDialog { title: request.title.map(|title| title.0), ..new };
    Ok((StatusCode::CREATED, Json(app.engine.create_dialog(&who.owner, &new, key.as_ref()).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct DialogSearch {
    /// Words that must all occur in the title, or in one message. Parts of words match too.
    #[param(max_length = 200)]
    q: Option<String>,
}

/// List or search your dialogs
#[utoipa::path(get, path = "/v1/dialogs", tag = "Dialogs", params(DialogSearch, PageQuery),
    responses((status = 200, body = Page<ListedDialog>, description = "Most recently active first")))]
pub(super) async fn list_dialogs(
    State(app): State<App>,
    Extension(owner): Caller,
    Paging(page): Paging,
    parts: Parts,
) -> Reply<Page<ListedDialog>> {
    let words = query::<DialogSearch>(&parts)?.q.unwrap_or_default();
    Ok(Json(find_dialogs(&app, &owner, &words, &page).await?))
}

/// With no words, it lists them all.
pub(crate) async fn find_dialogs(
    app: &App,
    owner: &Owner,
    words: &str,
    page: &PageRequest,
) -> Result<Page<ListedDialog>, Problem> {
    if words.chars().count() > LONGEST_QUERY {
        return Err(Problem::invalid(format!("q may have {LONGEST_QUERY} characters.")));
    }
    Ok(match SearchQuery::parse(words) {
        Some(words) => app.engine.search_dialogs(owner, &words, page).await?,
        None => dialogs::list(&mut app.engine.db(), owner, page).await?,
    })
}

/// Read a dialog
///
/// Feed its `a2ui` to an empty renderer, then stream its events from `cursor`.
#[utoipa::path(get, path = "/v1/dialogs/{id}", tag = "Dialogs", params(("id" = Uuid, Path)),
    responses((status = 200, body = Dialog, description = "One consistent read")))]
pub(super) async fn get_dialog(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
) -> Reply<Dialog> {
    Ok(Json(load_dialog(&mut app.engine.db(), &owner, id).await?))
}

/// Rename a dialog
#[utoipa::path(patch, path = "/v1/dialogs/{id}", tag = "Dialogs", params(("id" = Uuid, Path)),
    request_body = RenameDialog, responses((status = 200, body = Dialog, description = "Renamed")))]
pub(super) async fn rename_dialog(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
    Body(request): Body<RenameDialog>,
) -> Reply<Dialog> {
    reserve_to_load(sizes::of_surfaces(&mut app.engine.db(), &owner, id).await?).await?;
    Ok(Json(app.engine.rename_dialog(&owner, id, &request.title.0).await?))
}

/// Delete a dialog
///
/// Stops its run, closes its streams, and removes all that is in it.
#[utoipa::path(delete, path = "/v1/dialogs/{id}", tag = "Dialogs", params(("id" = Uuid, Path)),
    responses((status = 204, description = "Deleted")))]
pub(super) async fn delete_dialog(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
) -> Result<StatusCode, Problem> {
    app.engine.delete_dialog(&owner, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read a dialog's history
#[utoipa::path(get, path = "/v1/dialogs/{id}/messages", tag = "Dialogs",
    params(("id" = Uuid, Path), PageQuery),
    responses((status = 200, body = Page<Message>, description = "Newest first")))]
pub(super) async fn list_messages(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
    Paging(mut page): Paging,
) -> Reply<Page<Message>> {
    let sizes = sizes::of_messages(&mut app.engine.db(), &owner, id, &page).await?;
    reserve_to_load(page.fit_to(&sizes)).await?;
    Ok(Json(messages::list(&mut app.engine.db(), &owner, id, &page).await?))
}

/// Fetch the catalog that a dialog is pinned to
#[utoipa::path(get, path = "/v1/dialogs/{id}/catalog", tag = "Dialogs", params(("id" = Uuid, Path)),
    responses((status = 200, body = Value, description = "The catalog document")))]
pub(super) async fn get_dialog_catalog(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
) -> Reply<Value> {
    Ok(Json(app.engine.dialog_catalog(&owner, id).await?.document().clone()))
}

/// A small document that the agent reads in every turn, and may update.
#[derive(Deserialize, Serialize, ToSchema)]
#[schema(value_type = HashMap<String, Value>)]
pub(super) struct TaskState(Value);

/// Read the task state
#[utoipa::path(get, path = "/v1/dialogs/{id}/state", tag = "Dialogs", params(("id" = Uuid, Path)),
    responses((status = 200, body = TaskState, description = "As the last completed run left it")))]
pub(super) async fn get_task_state(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
) -> Reply<TaskState> {
    Ok(Json(TaskState(dialogs::row(&mut app.engine.db(), &owner, id).await?.task_state)))
}

/// Replace the task state
#[utoipa::path(put, path = "/v1/dialogs/{id}/state", tag = "Dialogs", params(("id" = Uuid, Path)),
    request_body = TaskState,
    responses(
        (status = 200, body = TaskState, description = "Stored"),
        (status = 409, description = "`dialog_busy`"),
    ))]
pub(super) async fn set_task_state(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
    Body(state): Body<TaskState>,
) -> Reply<TaskState> {
    at_most("The task state", state.0.to_string().len(), app.config.limits.task_state_bytes)?;
    app.engine.set_task_state(&owner, id, &state.0).await?;
    Ok(Json(state))
}

/// An A2UI `error` message, as the renderer gives it.
#[derive(Deserialize, ToSchema)]
pub(super) struct ErrorReport {
    error: RendererError,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RendererError {
    code: String,
    surface_id: String,
    message: String,
    #[serde(flatten)]
    #[schema(value_type = HashMap<String, Value>)]
    more: Map<String, Value>,
}

/// Report a renderer's error
///
/// The agent reads the latest reports in its next turn.
#[utoipa::path(post, path = "/v1/dialogs/{id}/errors", tag = "Dialogs", params(("id" = Uuid, Path)),
    request_body = ErrorReport, responses((status = 204, description = "Kept for the agent")))]
pub(super) async fn report_error(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
    Body(report): Body<ErrorReport>,
) -> Result<StatusCode, Problem> {
    let error = json!(report.error);
    at_most("error", error.to_string().len(), LARGEST_REPORT)?;
    app.engine.report_renderer_error(&owner, id, error).await?;
    Ok(StatusCode::NO_CONTENT)
}
