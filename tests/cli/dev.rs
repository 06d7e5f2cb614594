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
