//! Azure, Bedrock and Vertex AI. Each double demands its cloud's path, query and key header.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::routing::post;
use axum::{Form, Json, Router};
use jsonwebtoken::{Algorithm, DecodingKey};
use tokio::process::Command;

use super::double::*;
use super::shop::Shop;
use super::stage::{Stage, on_each};
use crate::support::*;

#[tokio::test]
async fn each_cloud_serves_a_run_with_a_tool_and_a_screen() {
    on_each(&Wire::CLOUDS, "", "", async |scene| {
        let run = scene.play([call("search", json!({})), say(&a2ui::note("s", "Found"))]).await;

        let done = run.completed().await;
        assert_mentions(&done["result"]["a2ui"], &["Found"]);
        assert_eq!(done["usage"], usage_of(2));
    })
    .await;
}

/// A new RSA key, as `pem`, and as its public `n` and `e`.
async fn rsa_key() -> Value {
    let script =
        "const key = crypto.generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;
        const pem = key.export({ type: 'pkcs8', format: 'pem' });
        console.log(JSON.stringify({ pem, ...key.export({ format: 'jwk' }) }))";
    let made = Finished::run(Command::new("node").args(["-e", script])).await;
    serde_json::from_str(&made.stdout).unwrap()
}

#[tokio::test]
async fn vertex_exchanges_a_service_accounts_key_for_a_token_once() {
    let (key, issued) = (rsa_key().await, Arc::new(AtomicUsize::new(0)));
    let [n, e] = ["n", "e"].map(|part| key[part].as_str().unwrap());
    let (public, count) = (DecodingKey::from_rsa_components(n, e).unwrap(), issued.clone());
    let issue = async move |Form(form): Form<HashMap<String, String>>| {
        // Google takes its base64 with padding too, so the signature covers that.
        let (signed, signature) = form["assertion"].rsplit_once('.').unwrap();
        let signature = signature.trim_end_matches('=');
        let is_valid =
            jsonwebtoken::crypto::verify(signature, signed.as_bytes(), &public, Algorithm::RS256);
        assert!(is_valid.unwrap());
        assert_eq!(form["grant_type"], "urn:ietf:params:oauth:grant-type:jwt-bearer");
        count.fetch_add(1, Ordering::SeqCst);
        Json(
            json!({ "access_token": "ya29.short-lived", "expires_in": 3600, "token_type": "Bearer" }),
        )
    };
    let google = TestServer::start(Router::new().route("/token", post(issue))).await;
    let account = json!({
        "type": "service_account", "client_email": "shop@example.com",
        "private_key": key["pem"], "token_uri": format!("{}/token", google.url),
    });
    let (model, shop) = (Model::start(Wire::Vertex).await, Shop::open().await);
    let settings = model
        .settings()
        .replace("api_key_env = 'TEST_MODEL_KEY'", "credentials_file = 'account.json'");
    let project = Stage::project(&format!("[agents.a]\n{settings}"), &shop).await;
    project.write("account.json", account.to_string());
    let stage = Stage::start(project, shop).await;
    model.play([say("One."), say("Two.")]);

    let dialog = stage.dialog("a").await;
    for text in ["Hi", "Again"] {
        dialog.say(text).await.completed().await;
    }

    assert_eq!(model.request(1).await.headers["authorization"], "Bearer ya29.short-lived");
    assert_eq!(issued.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn a_cloud_with_no_address_is_shown_one() {
    let project = Project::new("[agents.a]\nadapter = 'bedrock'\nmodel = 'm'").await;

    let said = project.run(&["check"]).await;

    assert_mentions(&said.stdout, &["agents.a.base_url", "bedrock-runtime.REGION"]);
    said.failed();
}
