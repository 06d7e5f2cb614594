//! Tools that act with the user's own credential, with `oidc-provider` as the issuer.

use std::collections::BTreeMap;

use futures::future::join_all;
use surfaced::config::SecretKey;

use super::browser::node;
use super::issuer::Issuer;
use crate::support::*;

/// Browsers are sent here, and the test takes them to the API instead.
pub(super) const PUBLIC_URL: &str = "https://app.example";
/// A server in this process can read only a variable that is set already. Cargo sets this one.
pub(super) const SECRET_VARIABLE: &str = "CARGO_PKG_NAME";
const READS: [&str; 3] = ["forwarded", "exchanged", "over_mcp"];

struct Stage {
    app: TestApp,
    provider: Process,
    tools: Process,
}

pub(super) fn with_key(project: Project) -> Project {
    let key = SecretKey::generate();
    project.rust(|rust| rust.configure(move |config| config.secret_key = Some(key.clone())))
}

pub(super) fn http_tool(name: &str, url: &str, more: &str) -> String {
    format!(
        "[tools.{name}]\ndescription = 'd'\nurl = '{url}'\ninput_schema = {{ type = 'object' }}\n\
         {more}\n"
    )
}

type Cookies = BTreeMap<String, String>;

/// Follows redirects as a new browser would, and signs in at the provider under `name`.
pub(super) async fn browse(
    start: &str,
    name: &str,
    api: &str,
    is_done: impl Fn(&str, &Cookies) -> bool,
) -> (reqwest::Url, Cookies) {
    let (mut url, mut cookies) = (reqwest::Url::parse(start).unwrap(), Cookies::new());
    while !is_done(url.path(), &cookies) {
        let request = match url.path().contains("/interaction/") {
            true => Request::new("POST", url.as_str()).body(format!("name={name}")),
            false => Request::new("GET", url.as_str()),
        };
        let jar = Vec::from_iter(cookies.values().cloned()).join("; ");
        let reply = request.header("cookie", jar).send().await;
        assert_eq!(reply.status, 303, "{url}: {}", reply.text);
        for line in reply.headers.get_all("set-cookie") {
            let pair = line.to_str().unwrap().split(';').next().unwrap();
            cookies.insert(pair.split('=').next().unwrap().to_owned(), pair.to_owned());
        }
        let next = reply.headers["location"].to_str().unwrap().replace(PUBLIC_URL, api);
        url = url.join(&next).unwrap();
    }
    (url, cookies)
}

/// `kinds` are the provider's names for them.
pub(super) async fn revoke(provider: &Process, kinds: &str) {
    Request::new("POST", &format!("{}/revoke/{kinds}", provider.url)).send().await.expect(200);
}

pub(super) async fn grants(provider: &Process, kind: &str) -> Value {
    Request::new("GET", &format!("{}/grants", provider.url)).send().await.expect(200)[kind].take()
}

impl Stage {
    async fn start() -> Self {
        let secret = std::env::var(SECRET_VARIABLE).unwrap();
        let provider =
            Process::start(&mut node("provider.mjs", &[PUBLIC_URL, &secret]), "issuer at").await;
        let tools =
            Process::start(&mut node("own-tools.mjs", &[&provider.url, &secret]), "listening on")
                .await;
        let (issuer, url) = (&provider.url, &tools.url);
        let client = format!("client_id = 'surfaced'\nclient_secret_env = '{SECRET_VARIABLE}'");
        let exchange = format!(
            "effect = 'read'\ncredential = 'exchange'\n[tools.exchanged.exchange]\n\
             token_url = '{issuer}/token'\naudience = 'ledger'\n{client}"
        );
        let write =
            "effect = 'write'\ncredential = 'forward'\nverify.result_schema.required = ['user']";
        let config = [
            format!("tools = {READS:?}\nbuiltins = ['schedules']\ndelegates = ['clerk']\n"),
            "[agents.clerk]\nadapter = 'manual'\ndelegate_only = true\ntools = ['pay']\n".into(),
            format!("[api]\npublic_url = '{PUBLIC_URL}'\n"),
            format!("[auth.oidc]\nissuer = '{issuer}'\nadmit.anyone = true\n{client}\n"),
            http_tool("forwarded", url, "effect = 'read'\ncredential = 'forward'"),
            http_tool("exchanged", url, &exchange),
            http_tool("pay", url, write),
            format!(
                "[mcp_servers.own]\nurl = '{url}/mcp'\ncredential = 'forward'\n\
                 headers_env.X-Api-Key = '{SECRET_VARIABLE}'\n\
                 tools.over_mcp = {{ remote_name = 'who', effect = 'read' }}"
            ),
        ];
        let app = with_key(Project::with_manual_agent(&config.concat()).await).start().await;
        Self { app, provider, tools }
    }

    async fn sign_in(&self, name: &str) -> Browser {
        let api = &self.app.api.url;
        let is_done = |_: &str, cookies: &Cookies| cookies.contains_key("__Host-surfaced_session");
        let (_, cookies) = browse(&format!("{api}/auth/login"), name, api, is_done).await;
        let by_token = self.app.user(&format!("default/{}#{name}", self.provider.url)).await;
        Browser { cookie: cookies["__Host-surfaced_session"].clone(), by_token }
    }

    /// Has the run's agent call each of the `READS`, and returns what it saw.
    async fn read_all(&self, run: Run) -> Vec<Value> {
        let turn = self.app.agent.asked().await;
        let seen = join_all(READS.map(|tool| turn.call(tool, json!({})))).await;
        turn.answer("Done");
        run.completed().await;
        seen.into_iter().map(|observation| observation.json).collect()
    }
}

struct Browser {
    cookie: String,
    /// The same user, with a token of Surfaced's own.
    by_token: User,
}

impl Browser {
    async fn post(&self, path: &str, body: Value) -> Reply {
        let request = User::new(&self.by_token.url, None).request("POST", path);
        request.header("cookie", &self.cookie).header("origin", PUBLIC_URL).json(&body).send().await
    }

    async fn ask(&self) -> Run {
        self.by_token.accepted(self.post("/v1/generations", json!({ "text": "Who am I?" })).await)
    }
}

#[tokio::test]
async fn a_queued_message_runs_with_the_credential_that_it_was_sent_with() {
    let stage = Stage::start().await;
    let ada = stage.sign_in("ada").await;
    let dialog = ada.by_token.dialog().await;
    dialog.say("Sent with no credential").await;
    let first = stage.app.agent.asked().await;
    let message = json!({ "type": "message", "text": "Who am I?", "when_busy": "queue" });
    let queued = ada.post(&format!("/v1/dialogs/{}/commands", dialog.id), message).await;

    first.answer("Done");

    for seen in stage.read_all(ada.by_token.accepted(queued)).await {
        assert_mentions(&seen["data"], &["ada"]);
    }
}

#[tokio::test]
async fn each_user_is_themselves_to_a_tool_and_their_token_is_kept_from_all_else() {
    let stage = Stage::start().await;
    let (ada, bob) = (stage.sign_in("ada").await, stage.sign_in("bob").await);

    for (browser, name) in [(&ada, "ada"), (&bob, "bob"), (&ada, "ada")] {
        let seen = stage.read_all(browser.ask().await).await;
        for seen in &seen {
            assert_eq!(seen["data"]["user"], name, "{seen}");
            assert_eq!(seen["data"]["token"], "[secret]");
        }
        assert_eq!(seen[1]["data"]["audience"], "ledger");
    }
    assert_eq!(grants(&stage.provider, "token-exchange").await, 2);
    let log = stage.tools.logs("closed a session of bob").await;

    let adas_name = format!("{}#ada", stage.provider.url);
    let export = stage.app.run(&["user", "export", "--user", &adas_name]).await.succeeded();
    assert!(export.contains("sign_ins") && !export.contains("sealed"));
    let stored = stage.app.database.dump().await + &export;
    let tokens = Vec::from_iter(log.lines().filter_map(|line| line.strip_prefix("was sent ")));
    assert!(tokens.len() >= 9);
    for token in tokens {
        assert!(!stored.contains(token) && !stored.contains(&hex::encode(token)));
    }

    // Ada is signed in all the while, and these runs still do not get her browser's credential.
    let dialog = ada.by_token.dialog().await;
    let mut events = dialog.watch().await;
    let soon = json!({ "text": "Report", "at": chrono::Utc::now() });
    ada.post(&format!("/v1/dialogs/{}/schedules", dialog.id), soon).await.expect(201);
    let id = events.until("run.queued").await["run_id"].as_str().unwrap().into();
    let mut seen = stage.read_all(Run { user: ada.by_token.clone(), id }).await;
    seen.extend(stage.read_all(ada.by_token.generate("Who am I?").await).await);
    for seen in seen {
        assert_mentions(seen, &["refused", "this run has none"]);
    }

    assert_eq!(stage.app.database.count("sign_ins").await, 2);
    bob.post("/auth/logout", json!({})).await.expect(204);
    assert_eq!(stage.app.database.count("sign_ins").await, 1);
    stage.app.run(&["user", "erase", "--user", &adas_name, "--apply"]).await.succeeded();
    assert_eq!(stage.app.database.count("sign_ins").await, 0);
}

#[tokio::test]
async fn a_token_is_refreshed_once_and_when_that_fails_the_user_is_asked_again() {
    let stage = Stage::start().await;
    let ada = stage.sign_in("ada").await;
    let _second_worker = stage.app.worker().await;
    let mut runs = Vec::new();
    for _ in 0..4 {
        runs.push((ada.ask().await, stage.app.agent.asked().await));
    }

    // The provider's refresh tokens work once, so the second round needs the first one's.
    for round in 1..=2 {
        revoke(&stage.provider, "AccessToken").await;
        let calls = runs.iter().flat_map(|(_, turn)| {
            ["forwarded", "over_mcp"].map(|tool| turn.call(tool, json!({ "round": round })))
        });
        for seen in join_all(calls).await {
            assert_eq!(seen.json["data"]["user"], "ada", "{}", seen.json);
        }
        assert_eq!(grants(&stage.provider, "refresh_token").await, round);
    }

    // A token that is known to have expired is replaced before it is sent.
    stage.sign_in("brief").await.ask().await;
    let seen = stage.app.agent.asked().await.call("exchanged", json!({})).await;
    assert_eq!(
        (&seen.json["data"]["user"], grants(&stage.provider, "refresh_token").await),
        (&json!("brief"), json!(3))
    );

    // A refused exchange leaves the sign-in to the other tools.
    let guest = stage.sign_in("guest").await;
    let refused = guest.ask().await;
    let turn = stage.app.agent.asked().await;
    turn.begin_call("exchanged", json!({}));
    refused.failed("sign_in_required").await;
    guest.ask().await;
    let seen = stage.app.agent.asked().await.call("forwarded", json!({})).await;
    assert_eq!(seen.json["data"]["user"], "guest");

    // A delegate's write outlives the sign-in, and the approval brings a new one.
    let (paying, parent) = runs.pop().unwrap();
    parent.begin_call("delegate", json!({ "agent": "clerk", "task": "Pay" }));
    stage.app.agent.asked().await.begin_call("pay", json!({}));
    let approval = id_of(&paying.approval().await);

    revoke(&stage.provider, "AccessToken,RefreshToken").await;
    for ((run, turn), tool) in runs.iter().zip(READS) {
        turn.begin_call(tool, json!({}));
        let run = run.failed("sign_in_required").await;
        assert_eq!(run["steps"].as_array().unwrap().last().unwrap()["outcome"], "refused");
    }
    let path = format!("/v1/runs/{}/approvals/{approval}", paying.id);
    let refusal = ada.post(&path, json!({ "decision": "approve" })).await;
    refusal.refused(401, "unauthenticated");
    assert_eq!(refusal.json["login_url"], format!("{PUBLIC_URL}/auth/login"));

    stage.sign_in("ada").await.post(&path, json!({ "decision": "approve" })).await.expect(200);
    let _clerk = stage.app.agent.asked().await;
    let paid = "steps WHERE steps::text LIKE '%pay%' AND steps::text LIKE '%[secret]%'";
    assert_eq!(stage.app.database.count(paid).await, 1);
}

#[tokio::test]
async fn a_bearer_jwt_is_kept_only_for_a_tool_that_needs_it_and_follows_no_redirect() {
    let issuer = Issuer::start().await;
    let (sender, mut received) = tokio::sync::mpsc::unbounded_channel();
    let redirect = async move |headers: surfaced::HeaderMap| {
        sender.send(headers["authorization"].clone()).unwrap();
        axum::response::Redirect::temporary("/elsewhere")
    };
    let server = TestServer::start(axum::Router::new().fallback(redirect)).await;
    let config = |credential: &str| {
        let tool = http_tool("look", &server.url, &format!("effect = 'read'\n{credential}"));
        format!("tools = ['look']\n{tool}{}audience = 'api'\nadmit.anyone = true", issuer.table())
    };

    let plain = TestApp::new(&config("")).await;
    issuer.user(&plain.api.url, json!({})).generate("Look").await;
    assert_eq!(plain.database.count("sign_ins").await, 0);

    let both = format!("credential = 'forward'\nheaders_env.X-Api-Key = '{SECRET_VARIABLE}'");
    let refused = with_key(Project::with_manual_agent(&config(&both)).await).try_worker().await;
    assert_mentions(refused.err().unwrap(), &["tools.look.headers_env"]);

    let project = Project::with_manual_agent(&config("credential = 'forward'")).await;
    let keyless = project.run(&["api", "--listen", "127.0.0.1:0"]).await.failed();
    assert_mentions(keyless, &["SURFACED_SECRET_KEY must hold 32 bytes in hex"]);

    assert_mentions(project.run(&["check"]).await.failed(), &["WARNING secret key"]);
    let malformed = Finished::run(project.command(&["check"]).env(SecretKey::VARIABLE, "0")).await;
    assert_mentions(malformed.failed(), &["FAILED  secret key"]);

    let app = with_key(project).start().await;
    let first = issuer.user(&app.api.url, json!({}));
    first.generate("Look").await;
    let turn = app.agent.asked().await;
    issuer.user(&app.api.url, json!({ "scope": "more" })).generate("Look").await;

    assert_mentions(turn.call("look", json!({})).await.json, &["Redirects are not followed"]);
    assert_eq!(received.recv().await.unwrap(), format!("Bearer {}", first.token.unwrap()));
    assert!(received.is_empty());
}

#[tokio::test]
async fn an_app_that_accepts_a_token_of_surfaceds_own_does_not_get_it_forwarded() {
    let anyone = async || axum::Json(json!({ "user": "ada" }));
    let server = TestServer::start(axum::Router::new().fallback(anyone)).await;
    let tool = http_tool("look", &server.url, "effect = 'read'\ncredential = 'forward'");
    let config = format!("{tool}[auth.forward]\nurl = '{}'\nheader = 'Cookie'", server.url);
    let app = with_key(Project::with_manual_agent(&config).await).start().await;

    for (path, cookie, kept) in [
        ("/v1/generations", "a=1; __Host-surfaced_session=2", 0),
        ("/v1/generations", "a=srf_1", 0),
        ("/v1/dialogs", "a=1", 0),
        ("/v1/generations", "a=1", 1),
    ] {
        let (body, status) =
            if path == "/v1/dialogs" { (json!({}), 201) } else { (json!({ "text": "Hi" }), 202) };
        let request = User::new(&app.api.url, None).request("POST", path);
        let request = request.header("cookie", cookie).header("origin", &app.api.url);
        request.json(&body).send().await.expect(status);
        assert_eq!(app.database.count("sign_ins").await, kept, "{cookie}");
    }
}

#[tokio::test]
async fn a_cookie_that_one_tool_refuses_is_kept_and_no_spelling_of_it_is_shown() {
    use axum::http::StatusCode;
    use axum::routing::any;

    let quoted = r"s%3Aabcd/efgh s:abcd/efgh s:abcd\/efgh";
    let routes = axum::Router::new()
        .route("/strict", any(async || StatusCode::UNAUTHORIZED))
        .route("/careless", any(async move || (StatusCode::FORBIDDEN, quoted)))
        .fallback(async || axum::Json(json!({ "user": "ada" })));
    let server = TestServer::start(routes).await;
    let url = &server.url;
    let tools = ["strict", "careless"].map(|name| {
        http_tool(name, &format!("{url}/{name}"), "effect = 'read'\ncredential = 'forward'")
    });
    let config = format!(
        "tools = ['strict', 'careless', 'me']\n{}\
         [auth.forward]\nurl = '{url}'\ncookie = 'id'\nheader = 'X-Sid'\n\
         [rest_apis.app]\ndocument = 'api.json'\nbase_url = '{url}'\ncredential = 'forward'\n\
         tools.me = {{ operation = 'me', effect = 'read', description = 'd' }}",
        tools.concat()
    );
    let header = json!({ "name": "X-Sid", "in": "header", "schema": { "type": "string" } });
    let me = json!({ "operationId": "me", "parameters": [header] });
    let document = json!({ "openapi": "3.1.0", "paths": { "/me": { "get": me } } });
    let project = Project::with_manual_agent(&config).await.file("api.json", document.to_string());
    let app = with_key(project).start().await;
    let mut turns = Vec::new();
    for _ in 0..2 {
        let request = User::new(&app.api.url, None).request("POST", "/v1/generations");
        let request = request.header("cookie", "id=s%3Aabcd/efgh").header("origin", &app.api.url);
        request.json(&json!({ "text": "Hi" })).send().await.expect(202);
        turns.push(app.agent.asked().await);
    }

    turns[0].begin_call("strict", json!({}));
    eventually("the run fails", async || {
        app.database.count("runs WHERE status = 'failed'").await == 1
    })
    .await;
    assert_mentions(
        turns[1].call("careless", json!({})).await.json,
        &["[secret] [secret] [secret]"],
    );
    assert_mentions(turns[1].call("me", json!({ "X-Sid": "bob" })).await.json, &["not allowed"]);
}

#[tokio::test]
async fn a_token_that_an_mcp_server_quotes_in_a_refusal_is_not_logged() {
    let token = "a-token-that-is-quoted";
    let refuse = async move || (axum::http::StatusCode::UNAUTHORIZED, format!("bad {token}"));
    let server = TestServer::start(axum::Router::new().fallback(refuse)).await;
    let config = format!(
        "[agents.a]\nadapter = 'scripted'\nreply_file = 'reply.txt'\ntools = ['who']\n\
         [mcp_servers.m]\nurl = '{}'\nheaders_env.Authorization = 'TOKEN'\ntools.who.effect = 'read'",
        server.url
    );
    let project = Project::new(&config)
        .await
        .file("reply.txt", "Hi")
        .env("TOKEN", token)
        .env("RUST_LOG", "trace");
    let said = project.run(&["check"]).await.failed();
    assert!(said.contains("bad [secret]") && !said.contains(token), "{said}");
}
