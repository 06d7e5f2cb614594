//! The chat as a script, so that a page needs one tag and no build of its own.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::Access;
use crate::embedded::{self, typed};

pub(crate) fn routes(access: Access) -> Router {
    let serve = async move |Path(name): Path<String>, request: HeaderMap| {
        // That one also shows the mistakes that `dev` finds when it reloads.
        let is_for_dev = access == Access::Development && name == "chat.js";
        file(if is_for_dev { "chat.dev.js" } else { &name }, &request)
    };
    Router::new().route("/surfaced/{*name}", get(serve))
}

fn file(name: &str, request: &HeaderMap) -> Response {
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    let takes_gzip = accepted.unwrap_or_default().split(',').any(|coding| coding.trim() == "gzip");
    let compressed = embedded::file(&format!("chat/{name}.gz")).filter(|_| takes_gzip);
    let Some(content) = compressed.or_else(|| embedded::file(&format!("chat/{name}"))) else {
        let why = "This build has no such file. With the feature `console`, it has chat.js.";
        return (StatusCode::NOT_FOUND, why).into_response();
    };
    let mut response = typed(name, content);
    let headers = response.headers_mut();
    headers.insert(header::VARY, HeaderValue::from_static("accept-encoding"));
    if compressed.is_some() {
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    // Their names change with their content.
    if name.starts_with("assets/") {
        let forever = HeaderValue::from_static("public, max-age=31536000, immutable");
        headers.insert(header::CACHE_CONTROL, forever);
    }
    response
}
