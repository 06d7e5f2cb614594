//! Puts the routes and the layers around them together.

use std::sync::Arc;

use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::any;
use axum::{Extension, Router};
use surfaced_shared::config::{Config, ConfigError};
use surfaced_shared::engine::{Engine, Storage};
use surfaced_shared::telemetry::METRICS;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::services::ServeDir;
use tower_http::timeout::RequestBodyDeadlineLayer;
use utoipa::openapi::Server;
use utoipa_swagger_ui::SwaggerUi;

use crate::app::{AppState, ConfiguredCatalogs};
use crate::auth::{self, Access, AuthProvider, Authenticator};
use crate::browsers::{self, Headers};
use crate::connections::{self, Accounts};
use crate::dialects::{self, Pinned};
use crate::hub::Hub;
use crate::live::{RefreshQuota, Watchers};
use crate::memory::{self, Budgets};
use crate::problem::{Code, Problem};
use crate::request_body::BodyTimeout;
use crate::stream_permits::StreamPermits;
use crate::{features, openapi, outage, protocols, queue_gauges, request_id, routes};

/// What the API is made from.
pub struct Api {
    pub config: Arc<Config>,
    pub engine: Engine,
    pub catalogs: ConfiguredCatalogs,
    pub access: Access,
    /// Asked in order, after the built-in ways to sign in.
    pub providers: Vec<Arc<dyn AuthProvider>>,
    /// Ends the open streams, so that their clients resume elsewhere.
    pub shutdown: CancellationToken,
}

impl Api {
    /// Starts listening for events, and returns every route. `extra` needs no sign-in.
    pub fn router(self, extra: Router) -> Result<Router, ConfigError> {
        let Self { config, engine, catalogs, access, providers, shutdown } = self;
        let features = features::all();
        let tokens = features.iter().filter_map(|feature| feature.tokens()).collect();
        let auth = Authenticator::start(&config, access, providers, tokens, &engine, &shutdown)?;
        let app = Arc::new(AppState {
            auth: Arc::new(auth),
            accounts: Accounts::new(&engine)?,
            hub: Hub::start(Storage::clone(&engine), shutdown.clone()),
            stream_permits: Arc::new(StreamPermits::new(config.limits.streams_per_user)),
            watchers: Watchers::start(Storage::clone(&engine), shutdown.clone()),
            refresh_quota: RefreshQuota::new(config.limits.refreshes_per_minute),
            config,
            engine,
            catalogs,
            shutdown,
        });
        queue_gauges::start(&app);
        METRICS.start_feedback(app.config.open_agents().map(|(name, _)| name.as_str()));
        let budgets = Budgets::new(&app.config.limits.memory);

        let no_route = async || Problem::new(Code::NotFound, "There is no such route. See /docs.");
        let no_method =
            async || Problem::new(Code::MethodNotAllowed, "See /docs for this route's methods.");
        let in_dialects = from_fn_with_state(Pinned::new(app.engine.clone()), dialects::translate);
        let mut v1 = Router::from(routes::v1().route_layer(in_dialects).merge(protocols::v1()));
        v1 = v1.merge(routes::for_console(access));
        for feature in &features {
            v1 = v1.merge(feature.start(&app)?);
        }
        let v1 = v1
            .route("/v1/{*rest}", any(no_route))
            .method_not_allowed_fallback(no_method)
            .route_layer(from_fn_with_state(budgets, memory::account))
            // On the whole of /v1, so that no new route can forget it.
            .route_layer(from_fn_with_state(app.auth.clone(), auth::authenticate))
            .merge(auth::browser_routes(&app.auth))
            .merge(connections::page_routes(&app.config.api))
            .route_layer(from_fn_with_state(app.clone(), outage::fail_fast))
            .merge(Router::from(protocols::public()))
            .with_state(app.clone());

        let (api, mut document) = (&app.config.api, openapi::document());
        let prefix = api.path_prefix();
        document.servers = (!prefix.is_empty()).then(|| vec![Server::new(prefix)]);
        let swagger = utoipa_swagger_ui::Config::new([format!("{prefix}/openapi.json")]);
        let docs = SwaggerUi::new("/docs")
            .url("/openapi.json", document)
            // The full layout's logo has a style sheet inline, which our policy forbids.
            .config(swagger.validator_url("none").use_base_layout());
        let body_time = api.body_seconds.duration();
        let extra = extra.layer(RequestBodyDeadlineLayer::new(body_time));
        let router = v1.layer(Extension(BodyTimeout(body_time))).merge(docs).merge(extra);
        let router = match &app.config.api.static_dir {
            Some(folder) => router.fallback_service(ServeDir::new(app.config.path(folder))),
            None => router.fallback(no_route),
        };
        let router = router
            .layer(from_fn_with_state(app.auth.clone(), auth::keep_local))
            .layer(CatchPanicLayer::custom(Problem::of_panic))
            .layer(from_fn_with_state(Arc::new(Headers::new(api)?), browsers::add_headers))
            .layer(from_fn(request_id::assign));
        Ok(browsers::open_to_listed_origins(router, api))
    }
}
