//! Agent Cards, written from the config.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use surfaced_shared::a2a::{A2UI_EXTENSION, A2UI_MEDIA_TYPE, CARD_PATH, Version};
use surfaced_shared::config::AgentConfig;

use crate::app::App;
use crate::doors::AgentName;
use crate::problem::Problem;

/// Fetch the default agent's card
#[utoipa::path(get, path = "/.well-known/agent-card.json", tag = "Protocols", security(()),
    responses((status = 200, body = Value, description = "An A2A Agent Card")))]
pub(in crate::doors) async fn get_default_card(
    State(app): State<App>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    serve(&app, app.config.default_agent().unwrap_or_default(), &headers).await
}

/// Fetch an agent's card
#[utoipa::path(get, path = "/agents/{name}/.well-known/agent-card.json", tag = "Protocols",
    security(()), params(("name" = String, Path)),
    responses((status = 200, body = Value, description = "An A2A Agent Card")))]
pub(in crate::doors) async fn get_card(
    State(app): State<App>,
    AgentName(name): AgentName,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    serve(&app, &name, &headers).await
}

async fn serve(app: &App, name: &str, headers: &HeaderMap) -> Result<Response, Problem> {
    let agent = app.config.agents.get(name).ok_or_else(Problem::not_found)?;
    let catalogs = app.catalogs_of(name).await?;
    let mut card = agent_card(name, agent, &catalogs.iter().map(|c| c.id()).collect::<Vec<_>>());

    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let is_secure = header("x-forwarded-proto").is_some_and(|scheme| scheme.starts_with("https"));
    let (scheme, host) = (if is_secure { "https" } else { "http" }, header("host"));
    let url = format!("{scheme}://{}/v1/agents/{name}/a2a", host.unwrap_or_default());
    let interface = |version: Version| {
        json!({ "url": url, "protocolBinding": "JSONRPC", "protocolVersion": version.number() })
    };
    card["supportedInterfaces"] = json!([interface(Version::V1), interface(Version::V03)]);
    // A client that names no version may be one of 0.3, which looks for these.
    if header("a2a-version").is_none_or(|version| version.starts_with("0.")) {
        card["url"] = url.into();
        card["protocolVersion"] = "0.3.0".into();
        card["preferredTransport"] = "JSONRPC".into();
        card["security"] = json!([{ "bearer": [] }]);
        card["securitySchemes"]["bearer"]["type"] = "http".into();
        card["securitySchemes"]["bearer"]["scheme"] = "bearer".into();
    }
    // Its address comes from the request, so no cache may hand it to another.
    Ok(([(header::CACHE_CONTROL, "no-store")], Json(card)).into_response())
}

/// Where a server has this agent's card.
pub fn card_path(agent: &str) -> String {
    format!("/agents/{agent}{CARD_PATH}")
}

/// An agent's A2A card, but for its address. Anyone may read it, so it quotes no instructions.
pub fn agent_card(name: &str, agent: &AgentConfig, catalog_ids: &[&str]) -> Value {
    let description = agent.description.as_deref().unwrap_or("Answers in text and A2UI.");
    let tags: Vec<_> = ["a2ui"].into_iter().chain(agent.tools.iter().map(String::as_str)).collect();
    json!({
        "name": name,
        "description": description,
        "version": env!("CARGO_PKG_VERSION"),
        "capabilities": {
            "streaming": true,
            "pushNotifications": false,
            "extensions": [{
                "uri": A2UI_EXTENSION,
                "description": "Draws interfaces in A2UI, and takes their actions.",
                "required": false,
                "params": { "supportedCatalogIds": catalog_ids, "acceptsInlineCatalogs": false },
            }],
        },
        "securitySchemes": { "bearer": { "httpAuthSecurityScheme": { "scheme": "Bearer" } } },
        "securityRequirements": [{ "schemes": { "bearer": { "list": [] } } }],
        "defaultInputModes": ["text/plain", A2UI_MEDIA_TYPE],
        "defaultOutputModes": ["text/plain", A2UI_MEDIA_TYPE],
        "skills": [{ "id": name, "name": name, "description": description, "tags": tags }],
    })
}
