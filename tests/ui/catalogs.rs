//! Catalogs of a project's own: their sources, negotiation and pinning.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use surfaced::catalog::BASIC_CATALOG_ID;

use crate::support::*;

const SHOP: &str = "https://shop.example/v1";

fn catalog(id: &str, components: &[&str]) -> String {
    let schema = json!({ "properties": { "label": { "type": "string" } }, "required": ["label"] });
    let components: Value = components.iter().map(|name| (*name, schema.clone())).collect();
    json!({ "catalogId": id, "extends": "basic", "components": components }).to_string()
}

fn showing(component: &str) -> String {
    let root = json!([{ "id": "root", "component": component, "label": "New" }]);
    a2ui::surface_of(SHOP, &component.to_lowercase(), root, json!({}))
}

async fn has_component(dialog: &Dialog, name: &str) -> bool {
    dialog.get("/catalog").await["components"].get(name).is_some()
}

#[tokio::test]
async fn a_client_gets_the_first_catalog_that_it_can_draw() {
    let config = "catalogs = ['new', 'old', 'basic']\n\
                  [catalogs.new]\npath = 'new.json'\n[catalogs.old]\npath = 'old.json'";
    let project =
        Project::with_manual_agent(config).await.file("old.json", catalog(SHOP, &["Badge"]));
    let app = project.file("new.json", catalog("v2", &["Badge", "Chart"])).start().await;
    let ada = app.user("ada").await;
    let offer =
        async |ids: Value| ada.post("/v1/dialogs", json!({ "supported_catalog_ids": ids })).await;

    assert_eq!(offer(Value::Null).await.expect(201)["catalog_id"], "v2");
    assert_eq!(offer(json!([BASIC_CATALOG_ID, SHOP])).await.expect(201)["catalog_id"], SHOP);
    assert_mentions(offer(json!(["v0"])).await.refused(422, "no_common_catalog"), &[SHOP]);

    let agents = ada.get("/v1/agents").await.expect(200);
    assert_eq!(agents["items"][0]["catalog_ids"], json!(["v2", SHOP, BASIC_CATALOG_ID]));
    let documents = ada.get("/v1/agents/assistant/catalogs").await.expect(200);
    assert_mentions(&documents["items"][0]["document"]["components"], &["Chart", "Button"]);
}

#[tokio::test]
async fn a_dialog_keeps_its_catalog_after_the_config_changes() {
    let project =
        Project::with_manual_agent("catalogs = ['shop']\n[catalogs.shop]\npath = 'shop.json'")
            .await;
    let app = project.file("shop.json", catalog(SHOP, &["Badge"])).start().await;
    let old = app.user("ada").await.dialog().await;

    app.write("shop.json", catalog(SHOP, &["Chart"]));
    let app = app.restart().await;
    let old = old.at(&app.api.url);

    let run = old.say("Draw").await;
    let agent = app.agent.asked().await;
    assert!(
        agent.prompt.system.contains("\nBadge label")
            && !agent.prompt.system.contains("Chart label")
    );
    agent.answer(&showing("Chart"));
    app.agent.asked().await.answer(&showing("Badge"));
    assert_mentions(&run.completed().await["result"]["a2ui"], &["Badge"]);

    let new = old.user.dialog().await;
    app.agent.reply_in(&new, &showing("Chart")).await;
    assert!(has_component(&old, "Badge").await && !has_component(&new, "Badge").await);
}

const SCRIPTED: &str =
    "[agents.a]\nadapter = 'scripted'\nreply_file = 'reply.txt'\ncatalogs = ['shop']\n";

#[tokio::test]
async fn check_fails_when_a_stored_id_has_gained_components() {
    let project = Project::new(&format!("{SCRIPTED}[catalogs.shop]\npath = 'shop.json'")).await;
    let project = project.file("reply.txt", "Hi").file("shop.json", catalog(SHOP, &["Badge"]));
    project.api().await;
    project.run(&["check"]).await.succeeded();

    project.write("shop.json", catalog(SHOP, &["Badge", "Chart"]));
    project.api().await;
    assert_mentions(project.run(&["check"]).await.failed(), &[SHOP, "gained Chart"]);

    project.write("shop.json", catalog("v2", &["Badge", "Chart"]));
    project.run(&["check"]).await.succeeded();
}

#[tokio::test]
async fn a_catalog_from_a_url_is_cached_refreshed_on_request_and_outlives_its_source() {
    let served = Arc::new(Mutex::new(None));
    let source = served.clone();
    let source =
        TestServer::start(axum::Router::new().fallback(async move |headers: HeaderMap| {
            let document = source.lock().unwrap().clone().ok_or(StatusCode::BAD_GATEWAY)?;
            let is_allowed = headers.get("x-key").is_some_and(|key| key == "catalog-key");
            if is_allowed { Ok::<String, _>(document) } else { Err(StatusCode::FORBIDDEN) }
        }))
        .await;
    let serve = |document| *served.lock().unwrap() = document;
    let config = format!(
        "{SCRIPTED}[catalogs.shop]\nurl = '{}'\nheaders_env = {{ x-key = 'KEY' }}",
        source.url
    );
    let project = Project::new(&config).await.env("KEY", "catalog-key");

    let refusal = project.run(&["api", "--listen", "127.0.0.1:0"]).await.failed();
    assert_mentions(refusal, &["catalog `shop`", "502"]);

    serve(Some(catalog(SHOP, &["Badge"])));
    let api = project.api_process().await;
    let ada = project.user_at(&api.url, "ada").await;
    serve(Some(catalog("v2", &["Chart"])));
    assert!(has_component(&ada.dialog().await, "Badge").await);

    project.run(&["catalogs", "refresh"]).await.succeeded();
    assert!(has_component(&ada.dialog().await, "Chart").await);

    serve(None);
    project.run(&["catalogs", "refresh"]).await.failed();
    let later = project.api_process().await;
    assert!(has_component(&ada.at(&later.url).dialog().await, "Chart").await);
}

#[tokio::test]
async fn a_catalog_comes_from_an_mcp_server() {
    let mut node = tokio::process::Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui/catalog-server.mjs"));
    node.arg(catalog(SHOP, &["Badge"])).kill_on_drop(true);
    let source = Process::start(&mut node, "listening on").await;
    let shop = format!("mcp_url = '{}'\nresource = 'a2ui://shop'", source.url);
    let config = format!("{SCRIPTED}[catalogs.shop]\n{shop}\nheaders_env = {{ x-key = 'KEY' }}");
    let project = Project::new(&config).await.env("KEY", "catalog-key");

    let api = project.api_process().await;

    assert!(has_component(&project.user_at(&api.url, "ada").await.dialog().await, "Badge").await);
}
