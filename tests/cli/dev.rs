//! `surfaced dev`, with the Postgres that it runs itself.

use std::os::unix::net::UnixStream;
use std::path::Path;

use nix::sys::signal::Signal;

use super::projects::new_project;
use crate::support::*;

async fn dev(folder: &Path) -> (Process, User, String) {
    let mut command = surfaced(&["dev", "--listen", "127.0.0.1:0"]);
    let process = Process::start(command.current_dir(folder), "API listening on").await;
    let log = process.log();
    let sockets = log.split_once("?host=").unwrap().1.split('\'').next().unwrap();
    let user = User::new(&process.url, None);
    (process, user, format!("{sockets}/.s.PGSQL.5432"))
}

#[tokio::test]
async fn dev_keeps_its_data_and_stops_its_postgres_however_it_ends() {
    let folder = new_project().await;

    let (first, local, socket) = dev(&folder).await;
    let dialog = local.dialog().await;
    dialog.say("Hi").await.completed().await;
    let before = dialog.snapshot().await;
    assert!(UnixStream::connect(&socket).is_ok());
    assert!(first.end(Signal::SIGINT).await.success());
    assert!(UnixStream::connect(&socket).is_err());

    let (second, _, socket) = dev(&folder).await;
    assert_eq!(dialog.at(&second.url).snapshot().await, before);
    second.end(Signal::SIGKILL).await;
    eventually("Postgres to stop", async || UnixStream::connect(&socket).is_err()).await;
}

#[tokio::test]
async fn dev_serves_only_this_machine_and_its_pages() {
    let project =
        Project::new("[agents.a]\nadapter = 'scripted'\nreply_file = 'r'").await.file("r", "Hi");
    assert_mentions(project.run(&["dev", "--listen", "0.0.0.0:0"]).await.failed(), &["loopback"]);

    let mut command = project.command(&["dev", "--listen", "127.0.0.1:0"]);
    let process = Process::start(&mut command, "API listening on").await;
    let local = User::new(&process.url, None);
    let create =
        |name, value: &str| local.request("POST", "/v1/dialogs").header(name, value).send();

    create("origin", &process.url).await.expect(201);
    for (name, value) in
        [("origin", "https://evil.example"), ("origin", "null"), ("host", "evil.example")]
    {
        create(name, value).await.refused(403, "forbidden");
    }
}

#[tokio::test]
async fn dev_follows_the_files_and_keeps_the_last_good_version_through_a_mistake() {
    let folder = new_project().await;
    let (_process, local, _) = dev(&folder).await;
    let dialog = local.dialog().await;
    let save = async |name: &str, text: &str| {
        let status = async || local.get("/console/status").await.expect(200);
        let before = status().await;
        std::fs::write(folder.join(name), text).unwrap();
        eventually("a reload", async || status().await != before).await;
        status().await["mistake"].as_str().map(String::from)
    };
    let answer = async || {
        let run = dialog.say("Hi").await.completed().await;
        format!("{} {}", run["result"]["text"], dialog.snapshot().await["a2ui"])
    };

    assert_eq!(save("reply.txt", "<ui a>\nTip Second\n</ui>").await, None);
    assert_mentions(answer().await, &["Second"]);

    let tip = std::fs::read_to_string(folder.join("components/Tip.ui")).unwrap();
    let mistake = save("components/Tip.ui", &format!("{tip}Buton Go|primary\n")).await;
    assert_mentions(mistake.unwrap(), &["Tip.ui", "Buton"]);
    assert_mentions(answer().await, &["Second"]);
    assert_eq!(save("components/Tip.ui", &format!("{tip}Text Mended\n")).await, None);
    assert_mentions(answer().await, &["Mended"]);

    let config = "[agents.assistant]\nadapter = 'scripted'\nreply_file = 'later.txt'\n";
    assert_mentions(save("surfaced.toml", "[agents").await.unwrap(), &["surfaced.toml"]);
    assert_mentions(save("surfaced.toml", config).await.unwrap(), &["later.txt"]);
    assert_mentions(answer().await, &["Mended"]);
    assert_eq!(save("later.txt", "Third").await, None);
    assert_mentions(answer().await, &["Third"]);
}
