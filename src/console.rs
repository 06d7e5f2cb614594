//! The console that `dev` serves: its page and the project's components.

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use surfaced_shared::config::{Config, read_text};

use crate::Surfaced;
use crate::embedded::{self, typed};

/// Serves it at `/console`, and at `/` too unless the project may have a page of its own there.
/// Its run inspector shows prompts, so they are kept unless the config says otherwise.
pub(crate) fn add_to(project: Surfaced, config: &mut Config) -> Surfaced {
    config.prompts.keep.get_or_insert(true);
    let own = config.console.components.as_ref().map(|file| config.path(file));
    // Read for each page, so that a reload shows an edit.
    let components = async move || match own.map(|file| read_text(&file)).transpose() {
        Ok(module) => typed("components.js", module.unwrap_or("export default () => [];".into())),
        Err(error) => (StatusCode::NOT_FOUND, error.to_string()).into_response(),
    };
    let index = get(async || file("index.html"));
    let routes = Router::new()
        .route("/console", index.clone())
        .route("/console/", index.clone())
        .route("/console/components.js", get(components))
        .route("/console/{*name}", get(async |Path(name): Path<String>| file(&name)));
    let is_home = config.api.static_dir.is_none() && !project.routes.has_routes();
    project.routes(if is_home { routes.route("/", index) } else { routes })
}

fn file(name: &str) -> Response {
    match embedded::file(name) {
        Some(content) => typed(name, content),
        None => (StatusCode::NOT_FOUND, "This build's console has no such file.").into_response(),
    }
}
