//! The console that `dev` serves: its page, the project's components, and the latest prompts.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use parking_lot::Mutex;
use surfaced_shared::config::{Config, read_text};

use crate::embedded::{self, typed};
use crate::{Owner, RunId, Surfaced, Turn};

const PROMPTS_KEPT: usize = 200;

/// By run, oldest first. They are never stored.
#[derive(Default)]
struct Prompts(Mutex<VecDeque<(RunId, String)>>);

impl Prompts {
    fn note(&self, turn: &Turn) {
        // The route asks for no credential, so it has only the prompts of the user who needs none.
        if turn.owner == Owner::local() {
            let text = format!("{}\n\n{}", turn.prompt.system, turn.prompt.conversation_text());
            let mut all = self.0.lock();
            if all.len() == PROMPTS_KEPT {
                all.pop_front();
            }
            all.push_back((turn.run_id.into(), text));
        }
    }

    fn of(&self, run_id: RunId) -> Vec<String> {
        let all = self.0.lock();
        all.iter().filter(|(id, _)| *id == run_id).map(|(_, text)| text.clone()).collect()
    }
}

/// Serves it at `/console`, and at `/` too unless the project may have a page of its own there.
pub(crate) fn add_to(mut project: Surfaced, config: &Config) -> Surfaced {
    let prompts = Arc::new(Prompts::default());
    let noted = prompts.clone();
    project.extensions.observer = Some(Arc::new(move |turn| noted.note(turn)));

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
        .route("/console/prompts/{id}", get(async move |Path(id)| Json(prompts.of(id))))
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
