//! Agent Cards, written from the config.

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use surfaced_shared::a2a::{A2UI_MEDIA_TYPE, A2uiExtension, CARD_PATH, Version};
use surfaced_shared::config::Config;
use surfaced_shared::outbound::path_segment;

use crate::app::App;
use crate::auth;
use crate::problem::{Code, Problem};

/// Fetch the default agent's card
#[utoipa::path(get, path = "/.well-known/agent-card.json", tag = "Protocols", security(()),
    responses(
        (status = 200, body = Value, description = "An A2A Agent Card"),
        (status = 404, description = "`not_found`: the agent's `allow` rule does not admit you"),
    ))]
pub(in crate::protocols) async fn get_default_card(
    State(app): State<App>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    serve(&app, app.config.default_agent().unwrap_or_default(), &headers).await
}

/// Fetch an agent's card
///
/// It needs a credential only if the agent has an `allow` rule.
#[utoipa::path(get, path = "/agents/{name}/.well-known/agent-card.json", tag = "Protocols",
    security(()), params(("name" = String, Path)),
    responses((status = 200, body = Value, description = "An A2A Agent Card")))]
pub(in crate::protocols) async fn get_card(
    State(app): State<App>,
    name: Result<Path<String>, PathRejection>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    serve(&app, &name.map_err(|_| no_card())?.0, &headers).await
}

/// An agent that is closed to the caller looks like one that does not exist.
fn no_card() -> Problem {
    Problem::new(Code::NotFound, "There is no such agent, or its card needs your credential.")
}

async fn serve(app: &App, name: &str, headers: &HeaderMap) -> Result<Response, Problem> {
    let agent = app.config.agents.get(name).filter(|agent| !agent.delegate_only);
    let allow = &agent.ok_or_else(no_card)?.allow;
    if !allow.is_open() {
        match auth::identify(&app.auth, &Method::GET, headers).await {
            Ok((who, _)) if allow.admits(&who) => {}
            Err(problem) if problem.code == Code::Unavailable => return Err(problem),
            _ => return Err(no_card()),
        }
    }
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let is_secure = header("x-forwarded-proto").is_some_and(|scheme| scheme.starts_with("https"));
    let scheme = if is_secure { "https" } else { "http" };
    let reached_at = format!("{scheme}://{}", header("host").unwrap_or_default());
    let catalogs = app.catalogs_of(name).await?;
    let catalog_ids: Vec<_> = catalogs.iter().map(|catalog| catalog.id()).collect();
    let mut card = agent_card(&app.config, name, &catalog_ids, &reached_at);

    // A client that names no version may be one of 0.3, which looks for these.
    if header("a2a-version").is_none_or(|version| version.starts_with("0.")) {
        card["url"] = card["supportedInterfaces"][0]["url"].clone();
        card["protocolVersion"] = "0.3.0".into();
        card["preferredTransport"] = "JSONRPC".into();
        card["security"] = json!([{ "bearer": [] }]);
        card["securitySchemes"]["bearer"]["type"] = "http".into();
        card["securitySchemes"]["bearer"]["scheme"] = "bearer".into();
    }
    // It depends on the request's headers, so no cache may hand it to another.
    Ok(([(header::CACHE_CONTROL, "no-store")], Json(card)).into_response())
}

/// Where a server has this agent's card.
pub fn card_path(agent: &str) -> String {
    format!("/agents/{}{CARD_PATH}", path_segment(agent))
}

/// An agent's A2A 1.0 card. Strangers may read it, so it names no tools and quotes no instructions.
/// `reached_at` stands in for a missing `api.public_url`.
pub fn agent_card(config: &Config, name: &str, catalog_ids: &[&str], reached_at: &str) -> Value {
    let description = config.agents.get(name).and_then(|agent| agent.description.as_deref());
    let description = description.unwrap_or("Answers in text and A2UI.");
    let base = config.api.public_url.as_ref().map_or(reached_at, |url| url.as_str());
    let url = format!("{}/v1/agents/{}/a2a", base.trim_end_matches('/'), path_segment(name));
    let interfaces = [Version::V1, Version::V03].map(|version| {
        json!({ "url": url, "protocolBinding": "JSONRPC", "protocolVersion": version.number() })
    });
    let extensions = A2uiExtension::ALL.map(|extension| {
        json!({
            "uri": extension.uri(),
            "description": "Draws interfaces in A2UI, and takes their actions.",
            "required": false,
            "params": { "supportedCatalogIds": catalog_ids, "acceptsInlineCatalogs": false },
        })
    });
    json!({
        "name": name,
        "description": description,
        "version": env!("CARGO_PKG_VERSION"),
        "supportedInterfaces": interfaces,
        "capabilities": {
            "streaming": true,
            "pushNotifications": false,
            "extensions": extensions,
        },
        "securitySchemes": { "bearer": { "httpAuthSecurityScheme": { "scheme": "Bearer" } } },
        "securityRequirements": [{ "schemes": { "bearer": { "list": [] } } }],
        "defaultInputModes": ["text/plain", A2UI_MEDIA_TYPE],
        "defaultOutputModes": ["text/plain", A2UI_MEDIA_TYPE],
        "skills": [{ "id": name, "name": name, "description": description, "tags": ["a2ui"] }],
    })
}
