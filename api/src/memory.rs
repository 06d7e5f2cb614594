//! Holds requests to the process's memory budget: past it they wait, and then get 503.
//!
//! There are two budgets, so that a slow client cannot keep anyone's JSON from being parsed, and
//! so that no request waits for the budget that it already holds a part of.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::Response;
use futures::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use surfaced_shared::config::MemoryLimits;
use surfaced_shared::domain::{Dialog, DialogId, Owner};
use surfaced_shared::memory_budget::{MemoryBudget, Reservation, SMALL_BYTES};
use surfaced_shared::store::{Db, dialogs, sizes};

use crate::problem::{Code, Problem};

/// About how many times larger stored UI is as a tree than as text.
const TREE_FACTOR: usize = 32;

pub(crate) struct Budgets {
    /// Bodies on their way in or out.
    transfers: MemoryBudget,
    /// JSON as a tree.
    json: MemoryBudget,
    wait: Duration,
}

impl Budgets {
    pub fn new(limits: &MemoryLimits) -> Arc<Self> {
        Arc::new(Self {
            transfers: MemoryBudget::for_transfers(limits.api_transfer_bytes.get()),
            json: MemoryBudget::for_work(limits.api_json_bytes.get()),
            wait: limits.wait_seconds.duration(),
        })
    }
}

/// On a request that has no `Owner`, since a scoped token made it: whose share it uses.
#[derive(Clone)]
pub(crate) struct ChargedTo(pub Owner);

tokio::task_local! {
    static CURRENT: Arc<RequestMemory>;
}

/// The budgets, as one signed-in request uses them.
pub(crate) struct RequestMemory {
    budgets: Arc<Budgets>,
    owner: Owner,
    json: Mutex<Reservation>,
}

impl RequestMemory {
    /// That of the request which this task is handling.
    pub fn current() -> Result<Arc<Self>, Problem> {
        let outside = |_| Problem::new(Code::Internal, "This route has no memory budget.");
        CURRENT.try_with(Arc::clone).map_err(outside)
    }

    /// Charges `work` to this request, for a stream that outlasts its handler.
    pub async fn around<T>(self: &Arc<Self>, work: impl Future<Output = T>) -> T {
        let outcome = CURRENT.scope(self.clone(), work).await;
        self.release_json();
        outcome
    }

    pub async fn reserve_transfer(&self, bytes: usize) -> Result<Reservation, Problem> {
        self.in_time(self.wait_for_transfer(bytes)).await
    }

    /// With no deadline, for a stream that is already open.
    pub async fn wait_for_transfer(&self, bytes: usize) -> Reservation {
        self.budgets.transfers.reserve(&self.owner, bytes).await
    }

    pub fn try_reserve_transfer(&self, bytes: usize) -> Option<Reservation> {
        self.budgets.transfers.try_reserve(&self.owner, bytes)
    }

    /// Reserves room for JSON in place of any before, until the handler returns or releases it.
    pub async fn reserve_json(&self, bytes: usize) -> Result<(), Problem> {
        self.in_time(self.wait_for_json(bytes)).await
    }

    async fn wait_for_json(&self, bytes: usize) {
        self.release_json();
        let reservation = self.budgets.json.reserve(&self.owner, bytes).await;
        *self.json.lock() = reservation;
    }

    /// For a handler that has dropped its JSON, and goes on to wait.
    pub fn release_json(&self) {
        *self.json.lock() = Reservation::default();
    }

    async fn in_time<T>(&self, reserving: impl Future<Output = T>) -> Result<T, Problem> {
        tokio::time::timeout(self.budgets.wait, reserving).await.map_err(|_| overloaded())
    }
}

/// Reserves room to load this much stored JSON, and to make a reply of it.
pub(crate) async fn reserve_to_load(bytes: usize) -> Result<(), Problem> {
    if bytes <= SMALL_BYTES {
        return Ok(());
    }
    RequestMemory::current()?.reserve_json(bytes * TREE_FACTOR).await
}

/// A dialog with all its surfaces, once there is room for them.
pub(crate) async fn load_dialog(
    db: &mut Db,
    owner: &Owner,
    id: DialogId,
) -> Result<Dialog, Problem> {
    reserve_to_load(sizes::of_surfaces(db, owner, id).await?).await?;
    Ok(dialogs::get(db, owner, id).await?)
}

/// With no deadline, for a request that has started a run and so can no longer be refused.
pub(crate) async fn wait_for_dialog(
    db: &mut Db,
    owner: &Owner,
    id: DialogId,
) -> Result<Dialog, Problem> {
    let bytes = sizes::of_surfaces(db, owner, id).await?;
    if bytes > SMALL_BYTES {
        RequestMemory::current()?.wait_for_json(bytes * TREE_FACTOR).await;
    }
    Ok(dialogs::get(db, owner, id).await?)
}

fn overloaded() -> Problem {
    tracing::warn!("refused a large request, for lack of room in limits.memory");
    let detail = "Too many large requests are under way, and this one has changed nothing. Retry.";
    Problem::new(Code::Unavailable, detail).retry_after(Duration::from_secs(1))
}

/// Must run inside sign-in, which says whose share a request uses.
pub(crate) async fn account(
    State(budgets): State<Arc<Budgets>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let charged = request.extensions().get::<ChargedTo>().map(|charged| &charged.0);
    let Some(owner) = charged.or(request.extensions().get()).cloned() else {
        return Ok(next.run(request).await);
    };
    let memory = Arc::new(RequestMemory { budgets, owner, json: Mutex::default() });
    let is_read = request.method() == Method::GET;
    let response = CURRENT.scope(memory.clone(), next.run(request)).await;
    memory.release_json();

    let length = response.body().size_hint().exact().unwrap_or(0) as usize;
    if length <= SMALL_BYTES {
        return Ok(response);
    }
    // The reply is in memory already, so waiting would save nothing.
    match memory.try_reserve_transfer(length) {
        Some(reservation) => Ok(in_pieces(response, reservation).await),
        None if is_read => Err(overloaded()),
        // The request has had its effect, and its sender must learn of that.
        None => Ok(response),
    }
}

/// The server takes a piece only when the client has read the last, so the reservation lasts as
/// long as the bytes do.
async fn in_pieces(response: Response, reservation: Reservation) -> Response {
    let (mut parts, body) = response.into_parts();
    let whole = to_bytes(body, usize::MAX).await.unwrap_or_default();
    parts.headers.insert(header::CONTENT_LENGTH, whole.len().into());
    let pieces = (0..whole.len()).step_by(SMALL_BYTES).map(move |start| {
        Ok::<_, Infallible>(whole.slice(start..whole.len().min(start + SMALL_BYTES)))
    });
    Response::from_parts(parts, Body::from_stream(holding(reservation, stream::iter(pieces))))
}

/// Keeps the reservation until the stream is dropped.
pub(crate) fn holding<S: Stream>(
    reservation: Reservation,
    stream: S,
) -> impl Stream<Item = S::Item> {
    stream.inspect(move |_| {
        let _held = &reservation;
    })
}
