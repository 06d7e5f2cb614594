use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::Value;
use surfaced_shared::config::Builtin;
use surfaced_shared::domain::{Identity, Page};
use utoipa::ToSchema;

use crate::app::App;
use crate::auth::SignedIn;
use crate::problem::{Code, Problem, Reply};

#[derive(Serialize, ToSchema)]
pub(super) struct Agent {
    name: String,
    adapter: String,
    /// Whether a dialog that names no agent gets this one.
    default: bool,
    builtins: Vec<Builtin>,
    /// The preferred one first.
    catalog_ids: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Catalog {
    id: String,
    /// What the config calls it, such as `rich`.
    name: String,
    document: Value,
}

/// List the agents that you may use
#[utoipa::path(get, path = "/v1/agents", tag = "Agents",
    responses((status = 200, body = Page<Agent>, description = "All of them, on one page")))]
pub(super) async fn list_agents(
    State(app): State<App>,
    Extension(who): SignedIn,
) -> Reply<Page<Agent>> {
    let mut items = Vec::new();
    for (name, agent) in app.agents_for(&who) {
        items.push(Agent {
            name: name.clone(),
            adapter: agent.adapter.clone(),
            builtins: agent.builtins.iter().copied().collect(),
            default: app.config.default_agent() == Some(name),
            catalog_ids: app.catalogs_of(name).await?.iter().map(|c| c.id().into()).collect(),
        });
    }
    Ok(Json(Page { items, next: None }))
}

/// Fetch an agent's catalogs
#[utoipa::path(get, path = "/v1/agents/{name}/catalogs", tag = "Agents",
    params(("name" = String, Path)),
    responses((status = 200, body = Page<Catalog>, description = "The preferred one first")))]
pub(super) async fn list_catalogs(
    State(app): State<App>,
    AgentName(name): AgentName,
) -> Reply<Page<Catalog>> {
    let items = app.named_catalogs_of(&name).await?.into_iter().map(|(name, catalog)| Catalog {
        id: catalog.id().into(),
        name: name.clone(),
        document: catalog.document().clone(),
    });
    Ok(Json(Page { items: items.collect(), next: None }))
}

/// The agent in the path, if the caller may use it.
pub(crate) struct AgentName(pub String);

impl FromRequestParts<App> for AgentName {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let name = Path::<String>::from_request_parts(parts, app).await;
        match (name, parts.extensions.get::<Identity>()) {
            (Ok(Path(name)), Some(who)) if app.agents_for(who).any(|(known, _)| *known == name) => {
                Ok(Self(name))
            }
            _ => Err(Problem::new(Code::NotFound, "There is no such agent. See /v1/agents.")),
        }
    }
}
