//! An id for each request, which its log lines, its reply and its error all carry.

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;
use uuid::Uuid;

tokio::task_local! {
    static REQUEST_ID: Uuid;
}

pub(crate) async fn assign(request: Request, next: Next) -> Response {
    let id = Uuid::now_v7();
    let span = tracing::info_span!("request", request_id = %id);
    let mut response = REQUEST_ID.scope(id, next.run(request)).instrument(span).await;
    if let Ok(value) = HeaderValue::try_from(id.to_string()) {
        response.headers_mut().insert("x-request-id", value);
    }
    response
}

pub(crate) fn current() -> Uuid {
    REQUEST_ID.try_get().unwrap_or_default()
}
