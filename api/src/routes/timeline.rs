use axum::extract::State;
use axum::routing::get;
use axum::{Extension, Json, Router};
use surfaced_shared::domain::RunId;
use surfaced_shared::engine::InspectedRun;
use surfaced_shared::store::runs;

use crate::app::App;
use crate::auth::{Access, Caller};
use crate::extract::Id;
use crate::problem::Reply;

/// A timeline holds prompts, tool results and providers' errors, so production has no such route.
pub(crate) fn for_console(access: Access) -> Router<App> {
    match access {
        Access::Development => Router::new().route("/v1/runs/{id}/timeline", get(get_timeline)),
        Access::Production => Router::new(),
    }
}

async fn get_timeline(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<RunId>,
) -> Reply<InspectedRun> {
    runs::span(&mut app.engine.db(), &owner, id).await?;
    Ok(Json(app.engine.inspect_run(id).await?))
}
