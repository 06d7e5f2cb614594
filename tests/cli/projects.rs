//! `init`, `check` and `validate`, which need no database.

use std::path::{Path, PathBuf};

use crate::support::*;

pub async fn new_project() -> PathBuf {
    let folder = scratch_folder().join("my app");
    Finished::run(surfaced(&["init"]).arg(&folder)).await.succeeded();
    folder
}

async fn run(folder: &Path, arguments: &[&str]) -> Finished {
    Finished::run(surfaced(arguments).current_dir(folder)).await
}

#[tokio::test]
async fn a_new_project_passes_its_checks_and_is_never_overwritten() {
    let folder = new_project().await;

    run(&folder, &["check"]).await.succeeded();
    run(&folder, &["validate", "reply.txt"]).await.succeeded();
    assert_mentions(run(&folder, &["eval", "cases.toml"]).await.succeeded(), &["2 of 2 cases"]);

    std::fs::write(folder.join("instructions.md"), "Mine").unwrap();
    assert_mentions(run(&folder, &["init", "."]).await.failed(), &["already exists"]);
    assert_eq!(std::fs::read_to_string(folder.join("instructions.md")).unwrap(), "Mine");
}

#[tokio::test]
async fn check_runs_a_catalogs_examples_and_reports_every_fault() {
    let folder = new_project().await;
    let examples = json!({ "valid": [{ "size": "huge" }], "invalid": [{ "size": "small" }] });
    let chip = json!({ "properties": { "size": { "enum": ["small"] } }, "x-examples": examples });
    std::fs::write(folder.join("catalog/components/Chip.json"), chip.to_string()).unwrap();
    std::fs::remove_file(folder.join("reply.txt")).unwrap();

    assert_mentions(
        run(&folder, &["check"]).await.failed(),
        &["Chip", "huge", "invalid", "reply.txt"],
    );
}

#[tokio::test]
async fn validate_names_the_component_the_path_and_what_is_allowed() {
    let folder = scratch_folder();
    let title = json!({ "id": "root", "component": "Text", "text": "Hi", "variant": "title" });
    std::fs::write(folder.join("bad.txt"), a2ui::surface("s", json!([title]), json!({}))).unwrap();

    let report = run(&folder, &["validate", "bad.txt"]).await.failed();

    assert_mentions(report, &["bad.txt", r#""root""#, "/components/0/variant", r#""h1""#]);
}

#[tokio::test]
async fn bash_completes_a_command() {
    let script = Finished::run(&mut surfaced(&["completions", "bash"])).await.succeeded();
    let ask =
        "COMP_WORDS=(surfaced mig); COMP_CWORD=1; _surfaced surfaced mig surfaced; echo $COMPREPLY";
    let mut bash = tokio::process::Command::new("bash");

    assert_eq!(
        Finished::run(bash.args(["-c", &format!("{script}\n{ask}")])).await.succeeded(),
        "migrate\n"
    );
}
