//! The page at which a browser can begin to connect an account, and to which it comes back.

use axum::Router;
use axum::http::header;
use axum::response::Html;
use axum::routing::get;
use surfaced_shared::config::ApiConfig;

const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; \
    style-src 'unsafe-inline'; frame-ancestors 'none'";

pub(crate) fn routes<S: Clone + Send + Sync + 'static>(api: &ApiConfig) -> Router<S> {
    // Its address holds the code.
    let headers =
        [(header::CONTENT_SECURITY_POLICY, POLICY), (header::REFERRER_POLICY, "strict-origin")];
    let page = (headers, Html(include_str!("page.html")));
    let origins = serde_json::json!(api.cors_origins).to_string();
    let script = include_str!("page.js").replace("[/* api.cors_origins */]", &origins);
    let script = ([(header::CONTENT_TYPE, "text/javascript")], script);
    Router::new().route("/auth/connect/{account}", get(page)).route("/auth/connect.js", get(script))
}
