//! An MCP server that speaks only revision 2026-07-28, which has no `initialize` and no `ping`.

use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};

use super::double::{Model, Wire, call, say};
use crate::support::*;

const REVISION: &str = "2026-07-28";
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

async fn respond(headers: HeaderMap, Json(request): Json<Value>) -> (StatusCode, Json<Value>) {
    let version = &request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
    let is_modern = version == REVISION
        && headers.get("mcp-protocol-version").is_some_and(|header| header == REVISION);
    let mut result = match request["method"].as_str().filter(|_| is_modern) {
        Some("server/discover") => {
            json!({ "supportedVersions": [REVISION], "capabilities": { "tools": {} } })
        }
        Some("tools/list") => {
            json!({ "tools": [{ "name": "photo", "inputSchema": { "type": "object" } }] })
        }
        Some("tools/call") => json!({ "content": [
            { "type": "text", "text": "The Heron." },
            { "type": "image", "mimeType": "image/png", "data": PNG },
        ]}),
        _ => {
            let error =
                json!({ "code": -32600, "message": "Each request must name its revision." });
            let reply = json!({ "jsonrpc": "2.0", "id": request["id"], "error": error });
            return (StatusCode::BAD_REQUEST, Json(reply));
        }
    };
    for (key, value) in
        [("resultType", json!("complete")), ("ttlMs", json!(0)), ("cacheScope", json!("private"))]
    {
        result[key] = value;
    }
    (StatusCode::OK, Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })))
}

#[tokio::test]
async fn its_tool_is_called_and_its_picture_reaches_the_model_as_a_picture() {
    let server = TestServer::start(Router::new().route("/mcp", post(respond))).await;
    let model = Model::start(Wire::Anthropic).await;
    let config = format!(
        "[agents.assistant]\n{}tools = ['photo']\n\
         [mcp_servers.shop]\nurl = '{}/mcp'\ntools.photo.effect = 'read'",
        model.settings(),
        server.url
    );
    let project = Project::new(&config).await.env("TEST_MODEL_KEY", super::double::MODEL_KEY);
    let (api, _worker) = tokio::join!(project.api(), project.worker_process());
    let dialog = project.user_at(&api.url, "ada").await.dialog().await;
    model.play([call("photo", json!({})), say("It is brass."), say("Yes.")]);

    dialog.say("What is it made of?").await.completed().await;
    dialog.say("Sure?").await.completed().await;

    let [with_result, later] = [1, 2].map(|number| model.requests()[number].body.to_string());
    assert_mentions(&with_result, &["The Heron.", "\"type\":\"image\"", &format!("\"{PNG}\"")]);
    assert_eq!(with_result.matches(PNG).count(), 1);
    assert!(later.contains("image/png") && !later.contains(PNG), "{later}");
}
