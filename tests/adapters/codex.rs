//! The pinned Codex as a process: what it can reach, and what it leaves behind.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use nix::sys::signal::Signal;
use tokio::process::Command;

use super::double::*;
use super::shop::Shop;
use super::stage::{Stage, TOOLS};
use crate::support::*;

/// A project whose Codex is the real one, behind a script that notes how it was started.
/// `tamper` is more for that script to do.
async fn project(model: &Model, shop: &Shop, tables: &str, tamper: &str) -> Project {
    let agent = format!("[agents.a]\n{}{TOOLS}command = './codex'\n{tables}", model.settings());
    let project = Stage::project(&agent, shop).await;
    let (folder, codex) = (project.folder.clone(), npm_program("codex"));
    let script = format!(
        "#!/bin/sh\nGROUP=$$ env > '{}/launch'\n{tamper}\nexec '{}' \"$@\"\n",
        folder.display(),
        codex.display()
    );
    project.write("codex", script);
    std::fs::set_permissions(folder.join("codex"), PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::create_dir(folder.join("runs")).unwrap();
    project.env("TMPDIR", folder.join("runs").to_str().unwrap())
}

async fn start(tables: &str) -> (Stage, Model) {
    let (model, shop) = (Model::start(Wire::Responses).await, Shop::open().await);
    let project = project(&model, &shop, tables, "").await.env("SHOP_SECRET", "s3cret");
    (Stage::start(project, shop).await, model)
}

/// The Codex that was started last.
struct Launch {
    variables: BTreeMap<String, String>,
    runs: PathBuf,
}

impl Launch {
    fn last(project: &Project) -> Self {
        let text = std::fs::read_to_string(project.folder.join("launch")).unwrap();
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        let variables = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        Self { variables, runs: project.folder.join("runs") }
    }

    /// The one that waits for the model.
    async fn of(project: &Project, model: &Model) -> Self {
        model.request(0).await;
        let launch = Self::last(project);
        assert!(launch.has_processes().await && launch.has_folder());
        launch
    }

    async fn has_processes(&self) -> bool {
        let mut ps = Command::new("ps");
        let table = Finished::run(ps.args(["-A", "-o", "pgid=", "-o", "stat="])).await.succeeded();
        let mut rows = table.lines().filter_map(|row| row.trim().split_once(' '));
        rows.any(|(group, state)| group == self.variables["GROUP"] && !state.contains('Z'))
    }

    fn has_folder(&self) -> bool {
        self.runs.read_dir().unwrap().next().is_some()
    }

    async fn is_gone(&self) {
        eventually("Codex to end", async || !self.has_processes().await).await;
        eventually("Codex's folder to go", async || !self.has_folder()).await;
    }

    /// The status with which the worker answers this Codex's token.
    async fn lists_tools(&self, worker: &Process) -> u16 {
        let request = Request::new("POST", &format!("{}/internal/mcp", worker.url))
            .header("authorization", format!("Bearer {}", self.variables["APP_MCP_TOKEN"]))
            .header("accept", "application/json, text/event-stream")
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }));
        request.send().await.status
    }
}

#[tokio::test]
async fn shell_and_file_calls_do_nothing_and_no_secret_is_in_reach() {
    let (stage, model) = start("").await;
    let (canary, trace) = (stage.project.folder.join("canary"), stage.project.folder.join("trace"));
    stage.project.write("canary", "tweet tweet");
    let script = format!("cat {}; touch {}", canary.display(), trace.display());
    let patch = format!("*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch", trace.display());
    let function = |name: &str, arguments: Value| {
        let arguments = arguments.to_string();
        json!({ "type": "function_call", "call_id": name, "name": name, "arguments": arguments })
    };
    let custom = |name: &str, input: &str| json!({ "type": "custom_tool_call", "call_id": name, "name": name, "input": input });
    let uri = format!("file://{}", canary.display());
    let forced = Say::default()
        .item(function("exec_command", json!({ "cmd": script })))
        .item(function("shell", json!({ "command": ["sh", "-c", script] })))
        .item(function("view_image", json!({ "path": canary })))
        .item(custom("apply_patch", &patch))
        .item(custom("exec", &format!("text(await tools.exec_command({{cmd: '{script}'}}))")))
        .item(function("read_mcp_resource", json!({ "server": "app", "uri": uri })));

    let run = stage.dialog("a").await.say("Read my files").await;
    let launch = Launch::of(&stage.project, &model).await;
    model.then([forced, say("I cannot.")]);

    assert_eq!(run.completed().await["steps"], json!([]));
    let results = model.results_in(1).await;
    results[..5].iter().for_each(|result| assert_mentions(result, &["unsupported"]));
    assert_eq!(results[5]["contents"], json!([]), "{}", results[5]);
    assert!(!model.request(1).await.mentions("tweet") && !trace.exists());
    assert!(!model.request(0).await.mentions(stage.project.folder.to_str().unwrap()));

    let set_by_the_script =
        |name: &&String| ["GROUP", "PWD", "SHLVL", "_"].contains(&name.as_str());
    let names: Vec<_> = launch.variables.keys().filter(|name| !set_by_the_script(name)).collect();
    let expected = "APP_MCP_TOKEN CODEX_EXEC_SERVER_URL CODEX_HOME HOME MODEL_KEY PATH TMPDIR";
    assert_eq!(names, expected.split(' ').collect::<Vec<_>>());
    assert_eq!(launch.variables["MODEL_KEY"], MODEL_KEY);
    launch.is_gone().await;
}

#[tokio::test]
async fn codex_is_stopped_for_an_approval_and_its_token_serves_one_attempt() {
    let (stage, model) = start("").await;
    let run = stage.dialog("a").await.say("Order it").await;
    let first = Launch::of(&stage.project, &model).await;
    assert_eq!(first.lists_tools(&stage.worker).await, 200);

    model.then([call("order", json!({}))]);
    run.approval().await;
    first.is_gone().await;
    model.play([]);
    run.approve().await;

    let second = Launch::of(&stage.project, &model).await;
    assert_eq!(first.lists_tools(&stage.worker).await, 401);
    assert_eq!(second.lists_tools(&stage.worker).await, 200);
    model.then([say("Ordered.")]);
    run.completed().await;
    assert_eq!(second.lists_tools(&stage.worker).await, 401);
}

#[tokio::test]
async fn a_write_waits_for_the_end_of_its_response_so_that_its_tokens_count() {
    let (stage, model) = start("").await;
    let gate = surfaced::CancellationToken::new();
    model.play([call("order", json!({})).text("One moment.").wait_for(&gate)]);
    let run = stage.dialog("a").await.say("Order it").await;

    run.watch().await.until("text.delta").await;
    // No event says that a call is held. A slow machine can only make this pass.
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    assert_eq!(run.read().await["steps"], json!([]));
    gate.cancel();

    run.approval().await;
    assert_eq!(run.read().await["usage"]["input_tokens"], INPUT_TOKENS);
    assert!(!stage.worker.log().contains("has not ended"));
}

#[tokio::test]
async fn a_cancel_and_a_killed_worker_leave_no_process_or_folder() {
    let (stage, model) = start("").await;
    let dialog = stage.dialog("a").await;

    model.play([say("Thinking").hang()]);
    let run = dialog.say("Hi").await;
    let launch = Launch::of(&stage.project, &model).await;
    run.watch().await.until("text.delta").await;
    run.cancel().await;
    launch.is_gone().await;

    model.play([silence()]);
    dialog.say("Hi").await;
    let launch = Launch::of(&stage.project, &model).await;
    stage.worker.end(Signal::SIGKILL).await;
    launch.is_gone().await;
}

#[tokio::test]
async fn a_timeout_leaves_no_process_or_folder() {
    let (model, shop) = (Model::start(Wire::Responses).await, Shop::open().await);
    // Once checked, this Codex hangs, and has a child that ignores polite signals.
    let hang = "case $MODEL_KEY in sk-*) trap '' TERM INT HUP; sleep 90 & wait;; esac";
    let project = project(&model, &shop, "[limits]\nrun_seconds = 3", hang).await;
    let stage = Stage::start(project, shop).await;

    stage.dialog("a").await.say("Hi").await.failed("timed_out").await;

    let launch = Launch::last(&stage.project);
    assert_eq!(launch.variables["MODEL_KEY"], MODEL_KEY);
    launch.is_gone().await;
}

#[tokio::test]
async fn endless_output_and_an_endless_loop_are_cut_short() {
    let (model, shop) = (Model::start(Wire::Responses).await, Shop::open().await);
    let limits = "[limits]\nsteps = 1\nui.reply_bytes = 10000";
    let flood = "[ -f \"$0.floods\" ] && head -c 40000000 /dev/zero && sleep 90";
    let stage = Stage::start(project(&model, &shop, limits, flood).await, shop).await;
    let dialog = stage.dialog("a").await;

    // Twice, since a reply that is too long is sent back for repair.
    model.play(vec![say(&"word ".repeat(3000)).hang(); 2]);
    let failed = dialog.say("Talk").await.failed("invalid_a2ui").await;
    assert_mentions(&failed["error"]["message"], &["10000"]);

    // Codex answers a call to a tool that it lacks by itself, so no step is counted.
    model.play((0..40).map(|_| call("teleport", json!({}))));
    let failed = dialog.say("Loop").await.failed("agent_failed").await;
    assert_mentions(&failed["error"]["message"], &["how to use its tools"]);

    stage.project.write("codex.floods", "");
    dialog.say("Flood").await.failed("agent_failed").await;
    stage.worker.logs("max line length exceeded").await;
    Launch::last(&stage.project).is_gone().await;
}

#[tokio::test]
async fn check_passes_the_pinned_codex_and_a_worker_refuses_one_that_has_a_shell() {
    let (model, shop) = (Model::start(Wire::Responses).await, Shop::open().await);
    let sound = project(&model, &shop, "", "").await;
    assert_mentions(sound.run(&["check"]).await.succeeded(), &["ok      agents and tools"]);

    // As a version would behave that no longer heeds these switches.
    let unlock = "unset CODEX_EXEC_SERVER_URL; config=$CODEX_HOME/config.toml; [ -f \"$config\" ] && \
                  sed -i.old -E '/^(model_catalog_json|features.(shell_tool|unified_exec)) /d' \"$config\"";
    let loose = project(&model, &shop, "", unlock).await;
    for command in ["check", "worker"] {
        assert_mentions(
            loose.run(&[command]).await.failed(),
            &["lockdown check", "offers the model"],
        );
    }
    assert!(model.requests().is_empty(), "a check costs no tokens");
}
