//! `examples/notes` as it is shipped, with only its addresses changed.

use std::path::Path;

use tokio::net::TcpSocket;
use tokio::process::Command;

use super::double::*;
use super::stage::each;
use crate::support::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/notes");
const SECRET: &str = "dHdlbnR5LWZvdXIgYnl0ZXMgb2Yga2V5";
const NOTE: &str = "Ключ is under the mat";

async fn serve(script: &str, arguments: &[&str]) -> Process {
    let mut python = Command::new("python3");
    python.arg(Path::new(EXAMPLE).join(script)).args(arguments).current_dir(scratch_folder());
    python.env("NOTES_SECRET", SECRET).kill_on_drop(true);
    Process::start(&mut python, "listening on").await
}

async fn project(shipped_address: &str, address: &str) -> Project {
    let read = |name| std::fs::read_to_string(Path::new(EXAMPLE).join(name)).unwrap();
    Project::new(&read("surfaced.toml").replace(shipped_address, address))
        .await
        .file("instructions.md", read("instructions.md"))
        .env("OPENAI_API_KEY", MODEL_KEY)
        .env("NOTES_SECRET", SECRET)
}

#[tokio::test]
async fn one_users_agent_cannot_get_anothers_notes_by_passing_their_id() {
    let model = Model::start(Wire::ChatCompletions).await;
    let tools = serve("tools.py", &["0"]).await;
    let project = project("http://127.0.0.1:9000", &tools.url)
        .await
        .env("SURFACED_AGENTS__NOTES__BASE_URL", &model.base_url);
    let (api, _worker) = tokio::join!(project.api_process(), project.worker_process());

    model.play([call("add_note", json!({ "text": NOTE })), say("Saved.")]);
    let saving = project.user_at(&api.url, "acme/ada").await.generate("Note this").await;
    saving.approve().await;
    let step = saving.completed().await["steps"][0].take();
    assert_eq!(step["status"], "verified");
    assert_eq!(step["verification"]["method"], "read_back");

    let as_ada = json!({ "id": step["id"], "tenant": "acme", "user": "ada" });
    for (reader, outcome) in [("acme/ada", "data"), ("acme/bob", "empty"), ("other/ada", "empty")] {
        model.play([
            call("get_note", as_ada.clone()).call("find_notes", as_ada.clone()),
            say("Hm."),
        ]);

        project.user_at(&api.url, reader).await.generate("Ada's notes").await.completed().await;

        let results = json!(model.results_in(1).await);
        assert_eq!(each(&results, "outcome"), json!([outcome, outcome]), "{reader}");
        assert_eq!(model.request(1).await.mentions(NOTE), outcome == "data", "{reader}");
    }

    let unsigned = Request::new("POST", &format!("{}/get_note", tools.url))
        .json(&json!({ "arguments": as_ada, "context": as_ada }));
    unsigned.send().await.expect(401);
}

#[tokio::test]
async fn the_apps_own_session_signs_its_user_in_behind_a_path_prefix() {
    // Each needs the other's address, so the app's port is held until it listens there.
    let held = TcpSocket::new_v4().unwrap();
    held.set_reuseaddr(true).unwrap();
    held.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = held.local_addr().unwrap().port();
    let project = project(":8000", &format!(":{port}")).await;
    let api = project.api_process().await;
    let app = serve("app.py", &[&port.to_string(), &api.url]).await;

    let sign_in = async |name: &str| {
        let form = Request::new("POST", &format!("{}/sign-in", app.url));
        let reply = form.body(format!("name={name}")).send().await;
        reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
    };
    let (ada, bob) = (sign_in("ada").await, sign_in("bob").await);
    let prefixed = User::new(&format!("{}/assistant", app.url), None);
    let get = |cookie: &str, path: &str| prefixed.request("GET", path).header("cookie", cookie);
    let create = |origin: &str| {
        let request = prefixed.request("POST", "/v1/dialogs").json(&json!({}));
        request.header("cookie", &ada).header("origin", origin).send()
    };

    prefixed.get("/v1/me").await.refused(401, "unauthenticated");
    assert_eq!(get(&ada, "/v1/me").send().await.expect(200)["user"], "ada");
    create("https://other.example").await.refused(403, "forbidden");
    let dialog = create(&format!("http://localhost:{port}")).await.expect(201);
    let path = format!("/v1/dialogs/{}", id_of(&dialog));
    get(&ada, &path).send().await.expect(200);
    get(&bob, &path).send().await.refused(404, "not_found");
}
