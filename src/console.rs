//! The console that `dev` serves: its page, the project's components and the playground.

use std::sync::Arc;

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use surfaced_shared::config::{Config, read_text};
use tokio::task::spawn_blocking;

use crate::embedded::{self, typed};
use crate::{Surfaced, playground};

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
    let project_config = Arc::new(config.clone());
    let compile = async move |text: String| {
        let compiled = spawn_blocking(move || playground::compile(&project_config, &text)).await;
        match compiled.map_err(Into::into).flatten() {
            Ok(compiled) => Json(compiled).into_response(),
            Err(error) => (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")).into_response(),
        }
    };
    let index = get(async || file("index.html"));
    let routes = Router::new()
        .route("/console", index.clone())
        .route("/console/", index.clone())
        .route("/console/components.js", get(components))
        .route("/console/playground", post(compile))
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
