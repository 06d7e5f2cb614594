use std::future::ready;

use axum::Extension;
use axum::extract::{FromRequestParts, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde::Deserialize;
use surfaced_shared::domain::{DialogId, Error, KeptEvents, NumberedEvent, RunId};
use surfaced_shared::store::{dialogs, runs};
use utoipa::IntoParams;

use super::refresh;
use crate::app::App;
use crate::auth::{Caller, SignedIn};
use crate::extract::{Id, query};
use crate::problem::{Code, Problem};
use crate::streams;

/// Stream a dialog's events
///
/// Each frame has `id:` (its `seq`), `event:` (its `type`) and `data:`. The stream stays open
/// until the dialog is deleted. While it is open, the dialog's live surfaces are kept fresh.
#[utoipa::path(get, path = "/v1/dialogs/{id}/events", tag = "Events",
    params(("id" = Uuid, Path), ("Last-Event-ID" = Option<u64>, Header), AfterQuery, ChecksQuery),
    responses(
        (status = 200, body = NumberedEvent, content_type = "text/event-stream", description = "The stream"),
        (status = 410, description = "`cursor_expired`"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
pub(super) async fn follow_dialog(
    State(app): State<App>,
    Extension(who): SignedIn,
    Id(id): Id<DialogId>,
    after: After,
    ChecksQuery { checks }: ChecksQuery,
) -> Result<Response, Problem> {
    let dialog = dialogs::row(&mut app.engine.db(), &who.owner, id).await?;
    let after = after.within(dialog.kept)?;
    let permit = app.stream_permits.acquire(&who.owner)?;
    let has_tools = app.config.agents.get(&dialog.agent).is_none_or(|it| !it.tools.is_empty());
    let watcher = has_tools.then(|| app.watchers.watch(id, dialog.agent, who));
    let events = streams::of_log(&app, id.into(), after).map(move |event| {
        watcher.iter().for_each(|watcher| watcher.notice(&event));
        Some(streams::frame(&event))
    });
    let checks = stream::iter((checks && has_tools).then(|| refresh::checks(&app, id).boxed()));
    // The stream ends with its events.
    let frames = stream::select(events.chain(stream::iter([None])), checks.flatten().map(Some));
    let frames = frames.take_while(|frame| ready(frame.is_some())).filter_map(ready);
    Ok(streams::sse(&app, permit, frames))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ChecksQuery {
    /// Adds a frame `ui.checked`, with `surface_id` and `at` and no `seq`, for each refresh that
    /// found nothing new.
    #[serde(default)]
    checks: bool,
}

impl<S: Send + Sync> FromRequestParts<S> for ChecksQuery {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        query(parts)
    }
}

/// Stream a run's events
///
/// The stream closes after the run's terminal event.
#[utoipa::path(get, path = "/v1/runs/{id}/events", tag = "Events",
    params(("id" = Uuid, Path), ("Last-Event-ID" = Option<u64>, Header), AfterQuery),
    responses(
        (status = 200, body = NumberedEvent, content_type = "text/event-stream", description = "The stream"),
        (status = 204, description = "The cursor is at or past the terminal event"),
        (status = 410, description = "`cursor_expired`"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
pub(super) async fn follow_run(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<RunId>,
    after: After,
) -> Result<Response, Problem> {
    let span = runs::span(&mut app.engine.db(), &owner, id).await?;
    if span.final_seq.is_some_and(|terminal| after.0 >= terminal) {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let after = After(after.0.max(span.first_seq - 1)).within(span.kept)?;
    Ok(streams::respond(
        &app,
        app.stream_permits.acquire(&owner)?,
        streams::of_run(&app, span, after),
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct AfterQuery {
    /// The `seq` of the last event seen. `Last-Event-ID` comes first.
    after: Option<u64>,
}

/// The last event that the client has seen; 0 for none.
pub(crate) struct After(i64);

impl After {
    pub fn within(self, KeptEvents { pruned_seq, last_seq }: KeptEvents) -> Result<i64, Problem> {
        if self.0 < pruned_seq {
            return Err(Error::CursorExpired.into());
        }
        if self.0 > last_seq {
            let detail = format!(
                "The last event is {last_seq}. Read the dialog, and stream from its cursor."
            );
            return Err(Problem::new(Code::CursorExpired, detail));
        }
        Ok(self.0)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for After {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let seq: u64 = match parts.headers.get("last-event-id").filter(|id| !id.is_empty()) {
            Some(id) => (id.to_str().ok().and_then(|id| id.parse().ok()))
                .ok_or_else(|| Problem::invalid("Last-Event-ID must be an event's number."))?,
            None => query::<AfterQuery>(parts)?.after.unwrap_or(0),
        };
        Ok(Self(i64::try_from(seq).unwrap_or(i64::MAX)))
    }
}
