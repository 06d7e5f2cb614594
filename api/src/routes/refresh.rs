//! Refreshing a live surface, which is no run.

use std::time::Duration;

use axum::extract::State;
use axum::response::sse::Event;
use axum::{Extension, Json};
use futures::Stream;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use surfaced_catalog::Action;
use surfaced_shared::domain::{
    DialogId, Error, Identity, NO_ROOM_TO_REFRESH, RefreshAnswer, RefreshId,
};
use surfaced_shared::store::refreshes;
use tokio::time::timeout;
use utoipa::ToSchema;

use crate::app::App;
use crate::auth::SignedIn;
use crate::extract::{Body, Id};
use crate::hub::{LogUpdate, Watch};
use crate::problem::{Code, Problem, Reply};

/// How soon an answer is found when Redis has lost its signal.
const POLL: Duration = Duration::from_millis(250);
/// After this, no worker begins the request either.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RefreshSurface {
    /// This surface's data as the renderer has it. Only the inputs that its sources name are taken.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    data_model: Option<Map<String, Value>>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Refreshed {
    /// The `seq` of the `ui.refreshed` that has the changes, or null if nothing has changed.
    #[schema(required)]
    seq: Option<i64>,
}

/// Fetch a surface's sources again
///
/// It answers once the result is stored. The changes arrive on the dialog's stream, and so does a
/// tool's failure, which the surface shows beside its old data.
#[utoipa::path(post, path = "/v1/dialogs/{id}/surfaces/{surface_id}/refresh", tag = "Dialogs",
    request_body = RefreshSurface,
    params(("id" = Uuid, Path), ("surface_id" = String, Path)),
    responses(
        (status = 200, body = Refreshed, description = "Fetched and stored"),
        (status = 409, description = "`dialog_busy` while a run is drawing this surface, `stale_action`, `agent_gone`"),
        (status = 422, description = "`invalid_request`, `invalid_action`"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
pub(super) async fn refresh_surface(
    State(app): State<App>,
    Extension(who): SignedIn,
    Id((id, surface_id)): Id<(DialogId, String)>,
    Body(request): Body<RefreshSurface>,
) -> Reply<Refreshed> {
    refresh(&app, &who, id, &surface_id, request.data_model.map(Value::from)).await
}

/// A click on an Apply button, whose context holds the inputs.
pub(crate) async fn apply(
    app: &App,
    who: &Identity,
    id: DialogId,
    action: &Action,
    models: Option<&Map<String, Value>>,
) -> Reply<Refreshed> {
    let model = models.and_then(|models| models.get(&action.surface_id)?.as_object());
    let mut inputs = model.cloned().unwrap_or_default();
    inputs.extend(action.context.clone());
    refresh(app, who, id, &action.surface_id, Some(inputs.into())).await
}

async fn refresh(
    app: &App,
    who: &Identity,
    id: DialogId,
    surface_id: &str,
    data_model: Option<Value>,
) -> Reply<Refreshed> {
    let limits = &app.config.limits;
    app.refresh_quota.take(&who.owner, 1).map_err(|wait| {
        let detail = format!("You may refresh {} times a minute.", limits.refreshes_per_minute);
        Problem::new(Code::QuotaExceeded, detail).retry_after(wait)
    })?;
    // Watched before it is asked for, so that the answer cannot come first.
    let watch = app.hub.watch(id);
    watch.subscribed().await;
    let asked = app.engine.ask_refresh(who, id, surface_id, data_model.as_ref()).await?;
    let answered =
        app.shutdown.run_until_cancelled(timeout(LONGEST_WAIT, answer(app, watch, &asked)));
    let Some(Ok(answer)) = answered.await else {
        let problem = Problem::new(Code::Unavailable, "The data was not fetched in time.");
        return Err(problem.retry_after(Duration::from_secs(1)));
    };
    match answer? {
        RefreshAnswer::Changed(seq) => Ok(Json(Refreshed { seq: Some(seq) })),
        RefreshAnswer::Unchanged | RefreshAnswer::StillFailing => Ok(Json(Refreshed { seq: None })),
        RefreshAnswer::Drafted(run_id) => Err(Error::DialogBusy(run_id).into()),
        RefreshAnswer::Outdated => {
            Err(Problem::new(Code::StaleAction, "The surface has changed meanwhile. Try again."))
        }
        RefreshAnswer::NoRoom => Err(Problem::new(Code::TooLarge, NO_ROOM_TO_REFRESH)),
    }
}

/// To this request, or to a later one that has taken its place.
async fn answer(app: &App, mut watch: Watch, asked: &RefreshId) -> Result<RefreshAnswer, Error> {
    loop {
        let signalled = async {
            loop {
                if let LogUpdate::Refreshed(id, answer) = watch.next().await?
                    && id.surface_id == asked.surface_id
                    && id.asked_at >= asked.asked_at
                {
                    return Some(answer);
                }
            }
        };
        if let Ok(answer) = timeout(POLL, signalled).await {
            return answer.ok_or(Error::NotFound);
        }
        if let Some(answer) = refreshes::answer_to(&mut app.engine.db(), asked).await? {
            return Ok(answer);
        }
    }
}

/// A `ui.checked` frame for each refresh that found nothing new. They are not stored, and have no id.
pub(super) fn checks(app: &App, id: DialogId) -> impl Stream<Item = Event> + Send + use<> {
    let mut watch = app.hub.watch(id);
    async_stream::stream! {
        while let Some(update) = watch.next().await {
            if let LogUpdate::Refreshed(id, RefreshAnswer::Unchanged) = update {
                let data = json!({ "type": "ui.checked", "surface_id": id.surface_id, "at": id.asked_at });
                yield Event::default().event("ui.checked").data(data.to_string());
            }
        }
    }
}
