//! `credential = "oauth"`, against `oidc-provider` and a server on the official MCP SDK.

use std::collections::BTreeMap;

use futures::future::join_all;
use surfaced::{Agent, AgentError, Turn, async_trait};
use tokio::sync::watch;

use super::browser::{balance, node};
use super::own_credentials::{
    PUBLIC_URL, SECRET_VARIABLE, browse, grants, http_tool, revoke, with_key,
};
use crate::support::*;
use crate::teams::room::Room;

struct Stage {
    app: TestApp,
    provider: Process,
    tools: Process,
    _mcp: Process,
}

impl Stage {
    async fn start() -> Self {
        Self::with(PUBLIC_URL, "", |project| project).await
    }

    /// `who` and `wire` share an account, whose issuer the config names. The REST API's config gives
    /// addresses, and the MCP server's gives nothing.
    async fn with(home: &str, more_of_api: &str, adjust: fn(Project) -> Project) -> Self {
        let secret = std::env::var(SECRET_VARIABLE).unwrap();
        let provider =
            Process::start(&mut node("provider.mjs", &[home, &secret]), "issuer at").await;
        let start = async |script| {
            Process::start(&mut node(script, &[&provider.url, &secret]), "listening on").await
        };
        let (tools, mcp) = tokio::join!(start("own-tools.mjs"), start("oauth-mcp.mjs"));
        let (issuer, url) = (&provider.url, &tools.url);
        let client = format!("client_id = 'surfaced', client_secret_env = '{SECRET_VARIABLE}'");
        let oauth = |more: &str| format!("credential = 'oauth'\noauth = {{ {client}{more} }}\n");
        let bank = oauth(&format!(", name = 'Bank', issuer = '{issuer}', scopes = ['openid']"));
        let crm = oauth(&format!(
            ", authorize_url = '{issuer}/auth', token_url = '{issuer}/token', scopes = ['openid', 'email']"
        ));
        let write =
            "effect = 'write'\neditable = ['amount']\nverify.result_schema.required = ['user']";
        let config = [
            "tools = ['who', 'wire', 'note', 'me']\nbuiltins = ['spaces', 'schedules']\n".into(),
            "delegates = ['clerk']\n[agents.clerk]\nadapter = 'manual'\ndelegate_only = true\ntools = ['who']\n".into(),
            format!("[api]\npublic_url = '{home}'\n{more_of_api}\n"),
            format!("[auth]\noidc = {{ issuer = '{issuer}', admit.anyone = true, {client} }}\n"),
            http_tool("who", url, &format!("effect = 'read'\n{bank}")),
            http_tool("wire", url, &format!("{write}\n{bank}")),
            "[approvals.wire]\nlook_up.payer.tool = 'who'\noutline = \"Facts\\n Payer|{payer/user}\"\n".into(),
            format!("[mcp_servers.notes]\nurl = '{}/mcp'\n{}", mcp.url, oauth("")),
            "tools.note = { remote_name = 'who', effect = 'read' }\n".into(),
            format!("[rest_apis.crm]\ndocument = 'api.json'\nbase_url = '{url}'\n{crm}"),
            "tools.me = { operation = 'GET /me', description = 'd' }".into(),
        ];
        let document = json!({ "openapi": "3.1.0", "paths": { "/me": { "get": {} } } });
        let project = Project::with_manual_agent(&config.concat()).await;
        let page = "<!doctype html><meta name='viewport' content='width=device-width'>\
            <script type='module' src='surfaced/chat.js'></script>\
            <surfaced-chat url-fragment style='height: 95vh'></surfaced-chat>";
        let project = project.file("api.json", document.to_string()).file("web/index.html", page);
        Self { app: adjust(with_key(project)).start().await, provider, tools, _mcp: mcp }
    }

    /// What the provider sends back once `name` has signed in, for an attempt of `user`'s.
    async fn authorize(&self, user: &User, account: &str, name: &str) -> Value {
        let attempt = user.post(&format!("/v1/connections/{account}/attempts"), json!({})).await;
        let url = attempt.expect(200)["url"].take();
        let is_back = |path: &str, _: &BTreeMap<String, String>| path.starts_with("/auth/connect/");
        let (back, _) = browse(url.as_str().unwrap(), name, &self.app.api.url, is_back).await;
        let query: BTreeMap<_, _> = back.query_pairs().into_owned().collect();
        assert!(query.contains_key("code"), "{back}");
        json!({ "state": query["state"], "code": query["code"] })
    }

    async fn connect(&self, user: &User, account: &str, name: &str) {
        finish(user, account, &self.authorize(user, account, name).await).await.expect(200);
    }

    /// A run whose agent has made this call, and what it waits for.
    async fn waiting(&self, user: &User, tool: &str) -> (Run, Value) {
        let run = user.generate("Go").await;
        self.app.agent.asked().await.begin_call(tool, json!({}));
        let approval = run.approval().await;
        (run, approval)
    }

    /// What the agent sees if it makes that call again, once its run has gone on.
    async fn result(&self, run: &Run, tool: &str) -> Value {
        let turn = self.app.agent.asked().await;
        let seen = turn.call(tool, json!({})).await.json;
        turn.answer("Done");
        run.completed().await;
        seen
    }
}

async fn finish(user: &User, account: &str, answer: &Value) -> Reply {
    user.request("PUT", &format!("/v1/connections/{account}")).json(answer).send().await
}

async fn connected(user: &User) -> Vec<Value> {
    let all = user.get("/v1/connections").await.expect(200)["items"].take();
    let all = all.as_array().unwrap().iter();
    all.filter(|item| item["connected"] == true).map(|item| item["account"].clone()).collect()
}

/// The approval that follows this one.
async fn next_approval(run: &Run, after: &Value) -> Value {
    let open = async || run.read().await["approval"].take();
    eventually("the run asks again", async || {
        let now = open().await;
        !now.is_null() && now["id"] != after["id"]
    })
    .await;
    open().await
}

#[tokio::test]
async fn each_kind_of_tool_waits_for_its_account_and_goes_on_by_itself() {
    let stage = Stage::start().await;
    let (ada, bob) = (stage.app.user("ada").await, stage.app.user("bob").await);

    for (tool, account) in
        [("who", "tools.who"), ("note", "mcp_servers.notes"), ("me", "rest_apis.crm")]
    {
        let (run, approval) = stage.waiting(&ada, tool).await;
        assert_eq!(approval["connect"]["account"], account);
        stage.connect(&ada, account, "ada-there").await;
        assert_eq!(stage.result(&run, tool).await["data"]["user"], "ada-there", "{tool}");
        assert_eq!(run.read().await["steps"].as_array().unwrap().len(), 1);
    }

    // Bob has none of these. Once he has declined, the agent cannot ask him again.
    let (run, approval) = stage.waiting(&bob, "who").await;
    assert_eq!(approval["title"], "Connect your Bank account");
    run.decide(&approval, json!({ "decision": "deny" })).await.expect(200);
    assert_mentions(stage.result(&run, "who").await, &["chosen not to connect"]);

    let export = stage.app.run(&["user", "export", "--user", "ada"]).await.succeeded();
    let (stored, log) = (stage.app.database.dump().await + &export, stage.tools.log());
    let tokens = Vec::from_iter(log.lines().filter_map(|line| line.strip_prefix("was sent ")));
    assert_eq!(tokens.len(), 2);
    assert!(tokens.iter().all(|it| !stored.contains(it) && !stored.contains(&hex::encode(it))));

    let status_of =
        async |token: &str| User::new(&stage.tools.url, Some(token.into())).get("/").await.status;
    assert_eq!(status_of(tokens[0]).await, 200);
    ada.request("DELETE", "/v1/connections/tools.who").send().await.expect(204);
    assert_eq!(status_of(tokens[0]).await, 401);
    assert_eq!(connected(&ada).await, ["mcp_servers.notes", "rest_apis.crm"]);
    stage.app.run(&["user", "erase", "--user", "ada", "--apply"]).await.succeeded();
    assert_eq!(stage.app.database.count("sign_ins").await, 0);
}

#[tokio::test]
async fn a_link_or_a_code_of_one_users_connects_nothing_for_another() {
    let stage = Stage::start().await;
    let (ada, bob) = (stage.app.user("ada").await, stage.app.user("bob").await);
    // Bob has opened Ada's link, and come back.
    let bobs_code = stage.authorize(&ada, "tools.who", "bob").await;
    let own = stage.authorize(&bob, "tools.who", "bob").await;

    finish(&bob, "tools.who", &bobs_code).await.refused(403, "forbidden");
    finish(&bob, "rest_apis.crm", &own).await.refused(403, "forbidden");
    let prolonged = format!("9{}", own["state"].as_str().unwrap());
    let forged = json!({ "state": prolonged, "code": own["code"] });
    finish(&bob, "tools.who", &forged).await.refused(403, "forbidden");
    let mixed = json!({ "state": own["state"], "code": bobs_code["code"] });
    finish(&bob, "tools.who", &mixed).await.refused(422, "invalid_request");

    assert_eq!(stage.app.database.count("sign_ins").await, 0);
    finish(&bob, "tools.who", &own).await.expect(200);
    assert_eq!((connected(&ada).await.len(), connected(&bob).await.len()), (0, 1));
}

#[tokio::test]
async fn a_connection_is_refreshed_once_and_a_revoked_one_is_asked_for_again() {
    let stage = Stage::start().await;
    let ada = stage.app.user("ada").await;
    stage.connect(&ada, "mcp_servers.notes", "ada").await;
    let _second_worker = stage.app.worker().await;
    let mut runs = Vec::new();
    for _ in 0..4 {
        runs.push((ada.generate("Go").await, stage.app.agent.asked().await));
    }

    for round in 1..=2 {
        revoke(&stage.provider, "AccessToken").await;
        let calls = runs.iter().map(|(_, turn)| turn.call("note", json!({ "round": round })));
        for seen in join_all(calls).await {
            assert_eq!(seen.json["data"]["user"], "ada", "{}", seen.json);
        }
        assert_eq!(grants(&stage.provider, "refresh_token").await, round);
    }

    revoke(&stage.provider, "AccessToken,RefreshToken").await;
    let (run, turn) = &runs[0];
    turn.begin_call("note", json!({}));
    assert_eq!(run.approval().await["connect"]["name"], "Notes");
    assert!(connected(&ada).await.is_empty());
    stage.connect(&ada, "mcp_servers.notes", "ada-anew").await;
    assert_eq!(stage.result(run, "note").await["data"]["user"], "ada-anew");
}

#[tokio::test]
async fn connecting_never_approves_a_write() {
    let stage = Stage::start().await;
    let ada = stage.app.user("ada").await;
    let (run, first) = stage.waiting(&ada, "wire").await;
    let yes = json!({ "decision": "approve" });

    run.decide(&first, yes.clone()).await.expect(200);
    let connect = next_approval(&run, &first).await;
    assert_eq!(connect["connect"]["account"], "tools.who");
    stage.connect(&ada, "tools.who", "ada").await;
    let write = next_approval(&run, &connect).await;
    run.decide(&connect, yes.clone()).await.expect(200);
    stage.connect(&ada, "tools.who", "ada").await;
    assert_eq!((&run.read().await["approval"], &write["connect"]), (&write, &Value::Null));

    // The account that is connected next may be another, so the approval does not carry over.
    revoke(&stage.provider, "AccessToken,RefreshToken").await;
    let edited = json!({ "decision": "approve", "arguments": { "amount": 5 } });
    run.decide(&write, edited).await.expect(200);
    let connect = next_approval(&run, &write).await;
    stage.connect(&ada, "tools.who", "other").await;
    let write = next_approval(&run, &connect).await;
    assert_mentions(&write["a2ui"], &["other"]);
    run.decide(&write, yes).await.expect(200);

    let seen = stage.result(&run, "wire").await;
    assert_eq!(seen["data"]["user"], "other");
    assert_eq!(seen["user_changed_arguments_to"], json!({ "amount": 5 }));
}

#[tokio::test]
async fn a_peers_run_and_its_children_get_no_account_and_a_schedule_does() {
    let stage = Stage::start().await;
    let (agent, ada) = (&stage.app.agent, stage.app.user("ada").await);
    let room = Room::of(ada.clone()).await;
    let dialog = room.add_agent("Hers").await;
    room.add(json!({ "kind": "user", "name": "Bob", "user": "bob" })).await.expect(201);
    let bobs = room.as_seen_by(stage.app.user("bob").await);
    // What a run and its child see of the tool.
    let both = async || {
        let parent = agent.asked().await;
        let own = parent.call("who", json!({})).await.json;
        parent.begin_call("delegate", json!({ "agent": "clerk", "task": "Who?" }));
        let child = agent.asked().await;
        let childs = child.call("who", json!({})).await.json;
        child.answer("Done");
        agent.asked().await.answer("Done");
        [own, childs]
    };

    // It is not asked for an account that it could not use.
    bobs.tell("Hers", "Who is she?").await;
    let mut refusals = both().await.to_vec();
    stage.connect(&ada, "tools.who", "ada-there").await;
    bobs.tell("Hers", "And now?").await;
    refusals.extend(both().await);
    for seen in refusals {
        assert_mentions(seen, &["refused", "another member of a space"]);
    }
    assert!(!stage.tools.log().contains("was sent"));

    let soon = json!({ "text": "Report", "at": chrono::Utc::now() });
    ada.post(&format!("/v1/dialogs/{}/schedules", dialog.id), soon).await.expect(201);
    for seen in both().await {
        assert_eq!(seen["data"]["user"], "ada-there", "{seen}");
    }
}

#[tokio::test]
async fn a_source_with_no_account_leads_the_agent_to_the_card_and_the_user_to_the_page() {
    const SCREEN: &str = "<ui s>\nSource payer|who\nText {payer/user}\n</ui>";
    let stage = Stage::start().await;
    let (agent, ada) = (&stage.app.agent, stage.app.user("ada").await);
    let dialog = ada.dialog().await;
    let data = async || dialog.snapshot().await["a2ui"][1]["updateDataModel"]["value"].take();
    let refreshed = async || {
        dialog.request("POST", "/surfaces/s/refresh").json(&json!({})).send().await.expect(200);
        data().await
    };

    let run = dialog.say("Show").await;
    agent.asked().await.answer(SCREEN);
    let repair = agent.asked().await;
    assert_mentions(repair.prompt.conversation_text(), &["Bank account is not connected"]);
    repair.begin_call("who", json!({}));
    assert_eq!(run.approval().await["connect"]["account"], "tools.who");
    stage.connect(&ada, "tools.who", "ada-there").await;
    agent.asked().await.answer(SCREEN);
    run.completed().await;
    assert_eq!(data().await["payer"]["user"], "ada-there");

    ada.request("DELETE", "/v1/connections/tools.who").send().await.expect(204);
    let failed = refreshed().await;
    let advice = format!("Connect your Bank account at {PUBLIC_URL}/auth/connect/tools.who ");
    assert_mentions(&failed["_live"]["error"], &[&advice]);
    assert_eq!(failed["payer"]["user"], "ada-there");

    stage.connect(&ada, "tools.who", "ada-anew").await;
    let mended = refreshed().await;
    assert_eq!(mended["payer"]["user"], "ada-anew");
    assert!(!mended["_live"].to_string().contains("Connect"), "{mended}");
    assert!(agent.is_idle().await);
}

#[tokio::test]
async fn the_chats_card_connects_for_a_bearer_token_and_for_a_cookie() {
    let (replicas, chosen) = watch::channel(<[String; 2]>::default());
    let front = TestServer::start(axum::Router::new().fallback(balance).with_state(chosen)).await;
    let blank = async || axum::response::Html("<!doctype html><title>App</title>");
    let elsewhere = TestServer::start(axum::Router::new().fallback(blank)).await;
    let home = front.url.replace("127.0.0.1", "localhost");
    let api = format!("static_dir = 'web'\ncors_origins = ['{}']", elsewhere.url);
    let stage = Stage::with(&home, &api, |it| it.rust(|rust| rust.adapter("manual", Caller))).await;
    replicas.send_replace([stage.app.api.url.clone(), stage.app.api.url.clone()]);
    let token = stage.app.user("ada").await.token.unwrap();

    let mut browser = node("connections.mjs", &[&home, &elsewhere.url, &token]);
    Finished::run_at_length(&mut browser).await.succeeded();
}

/// Calls the tool that it is asked to, and says whom that took it for. Or it draws a live screen.
struct Caller;

#[async_trait]
impl Agent for Caller {
    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        if turn.prompt.request.contains("Show my screen") {
            turn.reply.write("<ui s>\nSource payer|who\nText Live as {payer/user}\n</ui>");
            return Ok(());
        }
        let tool = if turn.prompt.request.contains("Wire it") { "wire" } else { "who" };
        let seen = turn.tools.call(tool, json!({})).await.json;
        turn.reply.write(&format!("Done as {}.", seen["data"]["user"].as_str().unwrap()));
        Ok(())
    }
}
