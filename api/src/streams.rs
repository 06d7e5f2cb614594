//! Event streams that are exact: every event once, in order, whatever becomes of Redis.
//!
//! A stream passes on an event from the bus only if it is the very next in number. On anything
//! else it reads Postgres. While it waits it holds no connection.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::http::header;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use backon::{ConstantBuilder, Retryable};
use futures::{Stream, StreamExt};
use surfaced_shared::domain::{Error, LogId, RunId, StoredEvent};
use surfaced_shared::engine::Engine;
use surfaced_shared::store::logs::{self, EventPage};
use surfaced_shared::store::runs::RunSpan;

use crate::app::App;
use crate::hub::{LogUpdate, Watch};
use crate::memory::RequestMemory;
use crate::stream_permits::StreamPermit;

const RETRY_PAUSES: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_millis(500)).without_max_times();

/// The caller must have checked that its user may read the log.
pub(crate) fn of_log(
    app: &App,
    log_id: LogId,
    seen: i64,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    // Watched before the first read, so that nothing can fall between the two.
    follow(app, app.hub.watch(log_id), seen, true)
}

fn follow(
    app: &App,
    mut watch: Watch,
    mut seen: i64,
    mut is_behind: bool,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    let (engine, memory) = (app.engine.clone(), RequestMemory::current().ok());
    let events = async_stream::stream! {
        if is_behind {
            watch.subscribed().await;
        }
        let mut waited_for = None;
        loop {
            let mut room = waited_for.take();
            let events: Arc<[Arc<StoredEvent>]> = if is_behind {
                match read_after(&engine, watch.log_id, seen).await {
                    // The client is told so when it resumes.
                    Err(Error::CursorExpired) => return,
                    Ok(page) => {
                        // Each event is held as it was read, and as a frame.
                        let bytes = 2 * page.bytes;
                        if let Some(memory) = memory.as_ref().filter(|_| room.is_none()) {
                            room = memory.try_reserve_transfer(bytes);
                            if room.is_none() {
                                // It is read again, so that a stream which waits holds nothing.
                                drop(page);
                                waited_for = Some(memory.wait_for_transfer(bytes).await);
                                continue;
                            }
                        }
                        is_behind = page.is_full;
                        page.events.into_iter().map(Arc::new).collect()
                    }
                    Err(error) => return tracing::error!(%error, "a stream failed"),
                }
            } else {
                match watch.next().await {
                    Some(LogUpdate::Events(events)) => events,
                    Some(LogUpdate::Reached(seq)) => {
                        is_behind = seq > seen;
                        continue;
                    }
                    Some(LogUpdate::Refreshed(..)) => continue,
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

/// Waits for as long as Postgres is away.
async fn read_after(engine: &Engine, log_id: LogId, seen: i64) -> Result<EventPage, Error> {
    let read = || async move { logs::events_after(&mut engine.db(), log_id, seen).await };
    read.retry(RETRY_PAUSES).when(|error| matches!(error, Error::Unavailable(_))).await
}

/// Ends after the run's terminal event. For a waiting command it is silent until that has its run,
/// or else has only the event that ends it.
pub(crate) fn of_run(
    app: &App,
    span: RunSpan,
    seen: i64,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    let events = of_log(app, span.dialog_id.into(), seen.max(span.first_seq - 1));
    to_the_runs_end(events, span.pending_id)
}

/// [`of_run`], for one that was accepted after `watch` began.
pub(crate) fn of_fresh_run(
    app: &App,
    watch: Watch,
    first_seq: i64,
) -> impl Stream<Item = Arc<StoredEvent>> + Send + use<> {
    to_the_runs_end(follow(app, watch, first_seq - 1, false), None)
}

fn to_the_runs_end(
    events: impl Stream<Item = Arc<StoredEvent>> + Send,
    mut pending_id: Option<RunId>,
) -> impl Stream<Item = Arc<StoredEvent>> + Send {
    let mut events = Box::pin(events);
    async_stream::stream! {
        while let Some(event) = events.next().await {
            let is_last = match pending_id {
                Some(id) if event.ends_command(id) => true,
                Some(id) if event.run_id != Some(id) => continue,
                _ => event.ends_run(),
            };
            pending_id = None;
            yield event;
            if is_last {
                break;
            }
        }
    }
}

pub(crate) fn respond(
    app: &App,
    permit: StreamPermit,
    events: impl Stream<Item = Arc<StoredEvent>> + Send + 'static,
) -> Response {
    sse(app, permit, events.map(|event| frame(&event)))
}

pub(crate) fn frame(event: &StoredEvent) -> Event {
    Event::default().id(event.seq.to_string()).event(&event.kind).data(event.data.get())
}

pub(crate) fn sse(
    app: &App,
    permit: StreamPermit,
    frames: impl Stream<Item = Event> + Send + 'static,
) -> Response {
    let frames = frames.map(move |frame| {
        let _held_until_the_stream_drops = &permit;
        Ok::<_, Infallible>(frame)
    });
    let heartbeat = KeepAlive::new().interval(app.config.api.heartbeat_seconds.duration());
    let unbuffered =
        [("x-accel-buffering", "no"), (header::CACHE_CONTROL.as_str(), "no-cache, no-transform")];
    (unbuffered, Sse::new(frames).keep_alive(heartbeat)).into_response()
}
