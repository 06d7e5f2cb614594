//! Chromium against two API replicas behind a balancer, with `oidc-provider` as the issuer.

use std::path::Path;

use axum::body::Body;
use axum::extract::State;
use tokio::process::Command;
use tokio::sync::watch;

use crate::support::*;

const CLIENT_SECRET: &str = "a-secret-for-the-test-client";

pub(super) fn node(script: &str, arguments: &[&str]) -> Command {
    let mut node = Command::new("node");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/security");
    node.arg(folder.join(script)).args(arguments).kill_on_drop(true);
    node
}

/// Sends the provider's callback to the second replica, and all else to the first.
pub(super) async fn balance(
    State(replicas): State<watch::Receiver<[String; 2]>>,
    request: axum::extract::Request,
) -> axum::response::Response {
    let (head, body) = request.into_parts();
    let replica = replicas.borrow()[usize::from(head.uri.path() == "/auth/callback")].clone();
    let mut onward = Request::new(head.method.as_str(), &format!("{replica}{}", head.uri));
    for (name, value) in &head.headers {
        onward = onward.header(name.as_str(), value.to_str().unwrap());
    }
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    axum::http::Response::from(onward.body(body).open().await).map(Body::new)
}

#[tokio::test]
async fn a_user_signs_in_on_one_replica_and_comes_back_on_another() {
    let (replicas, chosen) = watch::channel(<[String; 2]>::default());
    let balancer = axum::Router::new().fallback(balance).with_state(chosen);
    let balancer = TestServer::start(balancer).await;
    // Another site than the provider's 127.0.0.1, so that `SameSite` is put to the test.
    let home = balancer.url.replace("127.0.0.1", "localhost");
    let mut provider = node("provider.mjs", &[&home, CLIENT_SECRET]);
    let provider = Process::start(&mut provider, "issuer at").await;
    let config = format!(
        "[api]\npublic_url = '{home}'\nstatic_dir = 'web'\n\
         [auth.oidc]\nissuer = '{}'\nclient_id = 'surfaced'\nclient_secret_env = 'CLIENT_SECRET'\n\
         audience = 'urn:surfaced'\ntenant_claim = 'org'\nroles_claim = 'groups'\n\
         admit = {{ domains = ['acme.example'], claims = {{ client_id = ['billing'] }} }}",
        provider.url
    );
    let page = "<!doctype html><title>App</title><script>document.title = 'Ran'</script>";
    let project = Project::with_manual_agent(&config).await.file("web/index.html", page);
    let project = project.env("CLIENT_SECRET", CLIENT_SECRET);
    let (first, second) = tokio::join!(project.api_process(), project.api_process());
    replicas.send_replace([first.url.clone(), second.url.clone()]);

    Finished::run_at_length(&mut node("browser.mjs", &[&home, &provider.url])).await.succeeded();

    assert_eq!(project.database.count("dialogs").await, 1);
    assert_eq!(project.database.count("sessions").await, 0);

    let form =
        format!("grant_type=client_credentials&client_id=billing&client_secret={CLIENT_SECRET}");
    let grant = Request::new("POST", &format!("{}/token", provider.url))
        .header("content-type", "application/x-www-form-urlencoded");
    let token = grant.body(form).send().await.expect(200)["access_token"].as_str().map(Into::into);
    let back_end = User::new(&second.url, token).get("/v1/me").await.expect(200);
    assert_eq!(back_end["user"], format!("{}#billing", provider.url));
}
