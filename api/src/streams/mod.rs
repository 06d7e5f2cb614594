//! Event streams that are exact: every event once, in order, whatever becomes of Redis.
//!
//! A stream passes on an event from the bus only if it is the very next in number. On anything
//! else it reads Postgres. While it waits it holds no connection.

mod hub;
mod seats;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::http::header;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures::{Stream, StreamExt};
use surfaced_shared::store::{RunSpan, Store, StoreError};
use surfaced_shared::{Owner, StoredEvent};
use uuid::Uuid;

use crate::app::App;
use hub::{News, Watch};

pub(crate) use hub::Hub;
pub(crate) use seats::{Seat, Seats};

/// How many events a stream holds in memory while it catches up.
const PAGE: u16 = 64;
const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub(crate) fn of_dialog(
    app: &App,
    owner: &Owner,
    dialog_id: Uuid,
    seen: i64,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    // Watched before the first read, so that nothing can fall between the two.
    follow(app, owner, app.hub.watch(dialog_id), seen, true)
}

fn follow(
    app: &App,
    owner: &Owner,
    mut watch: Watch,
    mut seen: i64,
    mut is_behind: bool,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    let (store, owner, dialog_id) = (app.store.clone(), owner.clone(), watch.dialog_id);
    let events = async_stream::stream! {
        loop {
            let events: Arc<[Arc<StoredEvent>]> = if is_behind {
                // Boxed, so that a waiting stream does not carry the room for a query.
                match Box::pin(store.in_time(store.events_after(&owner, dialog_id, seen, PAGE))).await {
                    // The client is told so when it resumes.
                    Err(StoreError::CursorExpired) => return,
                    Ok(page) => {
                        let bytes: usize = page.iter().map(|event| event.data.get().len()).sum();
                        is_behind = page.len() == usize::from(PAGE) || bytes >= Store::EVENT_PAGE_BYTES;
                        page.into_iter().map(Arc::new).collect()
                    }
                    Err(StoreError::Unavailable(_)) => {
                        tokio::time::sleep(RETRY_PAUSE).await;
                        continue;
                    }
                    Err(error) => return tracing::error!(%error, "a stream failed"),
                }
            } else {
                match watch.next().await {
                    Some(News::Events(events)) => events,
                    Some(News::Reached(seq)) => {
                        is_behind = seq > seen;
                        continue;
                    }
                    None => return,
                }
            };
            for event in events.iter() {
                is_behind |= event.seq > seen + 1;
                if event.seq == seen + 1 {
                    seen = event.seq;
                    yield event.clone();
                }
            }
        }
    };
    events.take_until(app.shutdown.clone().cancelled_owned())
}

/// Ends after the run's terminal event.
pub(crate) fn of_run(
    app: &App,
    owner: &Owner,
    span: RunSpan,
    seen: i64,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    to_the_runs_end(of_dialog(app, owner, span.dialog_id, seen.max(span.first_seq - 1)))
}

/// [`of_run`], for one that was accepted after `watch` began.
pub(crate) fn of_fresh_run(
    app: &App,
    owner: &Owner,
    watch: Watch,
    first_seq: i64,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    to_the_runs_end(follow(app, owner, watch, first_seq - 1, false))
}

fn to_the_runs_end(
    events: impl Stream<Item = Arc<StoredEvent>> + Send,
) -> impl Stream<Item = Arc<StoredEvent>> + Send {
    let mut events = Box::pin(events);
    async_stream::stream! {
        while let Some(event) = events.next().await {
            let is_last = event.ends_run();
            yield event;
            if is_last {
                break;
            }
        }
    }
}

pub(crate) fn respond(
    app: &App,
    seat: Seat,
    events: impl Stream<Item = Arc<StoredEvent>> + Send + 'static,
) -> Response {
    let frames = events.map(|event| {
        Event::default().id(event.seq.to_string()).event(&event.kind).data(event.data.get())
    });
    sse(app, seat, frames)
}

pub(crate) fn sse(
    app: &App,
    seat: Seat,
    frames: impl Stream<Item = Event> + Send + 'static,
) -> Response {
    let frames = frames.map(move |frame| {
        let _held_until_the_stream_drops = &seat;
        Ok::<_, Infallible>(frame)
    });
    let heartbeat = KeepAlive::new().interval(app.config.api.heartbeat_seconds.duration());
    let unbuffered =
        [("x-accel-buffering", "no"), (header::CACHE_CONTROL.as_str(), "no-cache, no-transform")];
    (unbuffered, Sse::new(frames).keep_alive(heartbeat)).into_response()
}
