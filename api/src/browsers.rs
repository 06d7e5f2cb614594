//! What browsers are told: what a page may load, and which other origins may call.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use surfaced_shared::config::{ApiConfig, ConfigError};
use tower_http::cors::{AllowHeaders, AllowMethods, CorsLayer};

/// No inline script, and no request to another host but for media, whose URLs the server has
/// checked. The official renderer sets style attributes.
const POLICY: &str = "default-src 'self'; style-src-attr 'unsafe-inline'; \
    img-src 'self' data: https:; media-src 'self' https:; font-src 'self' data:; \
    object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'";

pub(crate) struct Headers {
    policy: HeaderValue,
    path_prefix: String,
}

impl Headers {
    pub fn new(api: &ApiConfig) -> Result<Self, ConfigError> {
        let policy = api.content_security_policy.as_deref().unwrap_or(POLICY);
        // A long policy is written over several lines.
        let policy = policy.split_whitespace().collect::<Vec<_>>().join(" ").try_into();
        Ok(Self {
            policy: policy.map_err(|_| {
                ConfigError("api.content_security_policy does not make a valid header".into())
            })?,
            path_prefix: api.path_prefix().into(),
        })
    }
}

/// A route's own choice stands.
pub(crate) async fn add_headers(
    State(ours): State<Arc<Headers>>,
    request: Request,
    next: Next,
) -> Response {
    let is_private = ["/v1/", "/auth/"].iter().any(|start| request.uri().path().starts_with(start));
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if is_private {
        headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    } else {
        headers.entry(header::CONTENT_SECURITY_POLICY).or_insert_with(|| ours.policy.clone());
        headers.entry(header::REFERRER_POLICY).or_insert(HeaderValue::from_static("same-origin"));
    }
    // A redirect, as from `/docs` to `/docs/`, must come back through the proxy.
    if let Some(path) = headers.get(header::LOCATION).and_then(|path| path.to_str().ok())
        && let Some(path) = path.strip_prefix('/')
        // Two slashes would name another host.
        && let Ok(path) =
            format!("{}/{}", ours.path_prefix, path.trim_start_matches(['/', '\\'])).try_into()
    {
        headers.insert(header::LOCATION, path);
    }
    response
}

pub(crate) fn open_to_listed_origins(router: Router, api: &ApiConfig) -> Router {
    if api.cors_origins.is_empty() {
        return router;
    }
    let origins: Vec<HeaderValue> = api.cors_origins.iter().flat_map(|o| o.parse()).collect();
    let cors = CorsLayer::new()
        .allow_origin(origins)
        .allow_credentials(true)
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::RETRY_AFTER, HeaderName::from_static("x-request-id")])
        .max_age(Duration::from_secs(600));
    router.layer(cors)
}
