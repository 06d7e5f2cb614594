//! `examples/notes` as it is shipped, with only its two addresses changed.

use std::path::Path;

use tokio::process::Command;

use super::double::*;
use super::stage::each;
use crate::support::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/notes");
const SECRET: &str = "dHdlbnR5LWZvdXIgYnl0ZXMgb2Yga2V5";
const NOTE: &str = "Ключ is under the mat";

#[tokio::test]
async fn one_users_agent_cannot_get_anothers_notes_by_passing_their_id() {
    let model = Model::start(Wire::ChatCompletions).await;
    let mut python = Command::new("python3");
    python.arg(Path::new(EXAMPLE).join("tools.py")).arg("0").current_dir(scratch_folder());
    python.env("NOTES_SECRET", SECRET).kill_on_drop(true);
    let tools = Process::start(&mut python, "listening on").await;
    let read = |name| std::fs::read_to_string(Path::new(EXAMPLE).join(name)).unwrap();
    let project = Project::new(&read("surfaced.toml").replace("http://127.0.0.1:9000", &tools.url))
        .await
        .file("instructions.md", read("instructions.md"))
        .env("SURFACED_AGENTS__NOTES__BASE_URL", &model.base_url)
        .env("OPENAI_API_KEY", MODEL_KEY)
        .env("NOTES_SECRET", SECRET);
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
