//! Every kind of secret is a canary here, and every peer quotes the one that it was given.

use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use surfaced::HeaderMap;

use super::cookies::begin_sign_in;
use super::issuer::{CLIENT_SECRET, Issuer};
use crate::adapters::double::{MODEL_KEY, Model, Wire, call, status};
use crate::support::*;

const TOOL_TOKEN: &str = "canary-of-the-tool-header";
const SIGNING_KEY: &str = "Y2FuYXJ5LW9mLXRoZS1zaWduaW5nLWtleQ==";
const APP_COOKIE: &str = "canary-of-the-apps-cookie";
const DATABASE_PASSWORD: &str = "canary-of-the-database";

fn quoting(headers: &HeaderMap, name: &str) -> Json<Value> {
    Json(json!({ "roles": format!("got {}", headers[name].to_str().unwrap()) }))
}

#[tokio::test]
async fn no_secret_reaches_a_log_an_event_a_prompt_an_error_or_the_database() {
    let (model, issuer) = tokio::join!(Model::start(Wire::ChatCompletions), Issuer::start());
    let echo = async |headers: HeaderMap| quoting(&headers, "x-key");
    let refuse = async |headers: HeaderMap| (StatusCode::FORBIDDEN, quoting(&headers, "x-key"));
    let whoami = async |headers: HeaderMap| quoting(&headers, "cookie");
    let peers = Router::new().route("/echo", post(echo)).route("/refuse", post(refuse));
    let peers = TestServer::start(peers.route("/whoami", get(whoami))).await;
    let tool = |name: &str| {
        format!(
            "[tools.{name}]\nurl = '{}/{name}'\ndescription = 'd'\neffect = 'read'\n\
             input_schema.type = 'object'\nheaders_env.x-key = 'TOOL'\nsecret_env = 'SIGNING'\n",
            peers.url
        )
    };
    let config = [
        format!("[agents.a]\n{}tools = ['echo', 'refuse']\n", model.settings()),
        tool("echo") + &tool("refuse") + "[prompts]\nkeep = true\n",
        issuer.table() + "admit.anyone = true\naudience = 'api'\nclient_id = 'web'\n",
        "client_secret_env = 'CLIENT'\n[api]\npublic_url = 'https://app.example'\n".into(),
        format!("[auth.forward]\nurl = '{}/whoami'\ncookie = 'sid'", peers.url),
    ];
    let project = Project::new(&config.concat()).await;
    let database_url = format!("{}&password={DATABASE_PASSWORD}", project.database.url());
    let project = (project.env("RUST_LOG", "trace").env("DATABASE_URL", database_url))
        .env("TEST_MODEL_KEY", MODEL_KEY)
        .env("TOOL", TOOL_TOKEN)
        .env("SIGNING", SIGNING_KEY)
        .env("CLIENT", CLIENT_SECRET);
    let (api, worker) = tokio::join!(project.api_process(), project.worker_process());
    let (ada, nobody) = (project.user_at(&api.url, "ada").await, User::new(&api.url, None));

    model.play([call("echo", json!({})).call("refuse", json!({})), status(401)]);
    let run = ada.generate("Hi").await;
    let failed = run.failed("agent_failed").await;
    assert_mentions(json!(model.results_in(1).await)[0].to_string(), &["got [secret]"]);
    let expired = issuer.user(&api.url, json!({ "exp": 1 }));
    let (cookie, callback) = begin_sign_in(&nobody).await;
    let by_cookie = nobody.request("GET", "/v1/me").header("cookie", format!("sid={APP_COOKIE}"));
    let errors = [
        expired.get("/v1/me").await.expect(401),
        nobody.request("GET", &callback).header("cookie", cookie).send().await.expect(503),
        by_cookie.send().await.expect(503),
    ];

    let prompts: Vec<Value> = model.requests().into_iter().map(|request| request.body).collect();
    let checked = project.run(&["check"]).await;
    let places = [
        ("the API's log", api.logs("auth.forward.url").await),
        ("the worker's log", worker.logs("Provider trouble").await),
        ("the check", checked.stdout + &checked.stderr),
        ("the run", json!([failed, run.events().await.0]).to_string()),
        ("a prompt", json!(prompts).to_string()),
        ("an error", json!(errors).to_string()),
        ("the database", project.database.dump().await),
    ];
    let tokens = [ada.token.unwrap(), expired.token.unwrap()];
    let secrets =
        [MODEL_KEY, TOOL_TOKEN, SIGNING_KEY, CLIENT_SECRET, APP_COOKIE, DATABASE_PASSWORD];
    for secret in secrets.into_iter().chain(tokens.iter().map(String::as_str)) {
        for (place, text) in &places {
            let leak = text.lines().find(|line| line.contains(secret));
            assert_eq!(leak, None, "{secret} is in {place}");
        }
    }
}
