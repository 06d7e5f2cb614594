//! `surfaced chat`, as a script drives it.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use surfaced::AgentError;
use tokio::io::AsyncWriteExt;
use tokio::process::Child;

use crate::support::*;

struct Chat(Child);

impl Chat {
    async fn start(user: &User, arguments: &[&str], typed: &str) -> Self {
        let mut command = surfaced(&["chat", "--url", &user.url]);
        command.args(arguments).envs(user.token.iter().map(|token| ("SURFACED_TOKEN", token)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A chat that is refused may be gone already.
        let _ = child.stdin.take().unwrap().write_all(typed.as_bytes()).await;
        Self(child)
    }

    async fn finished(self) -> Finished {
        in_time("the chat to end", self.0.wait_with_output()).await.unwrap().into()
    }
}

#[tokio::test]
async fn it_prints_the_answer_that_stood_and_its_surface_and_sends_a_click() {
    let app = TestApp::new("").await;
    let chat = Chat::start(&app.user("ada").await, &[], "\u{feff}Лампы\r\n\n/1\n").await;
    let event = json!({ "name": "buy", "context": { "id": { "path": "/id" } } });
    let button =
        json!({ "id": "root", "component": "Button", "child": "t", "action": { "event": event } });
    let shop = a2ui::surface("s", json!([button, a2ui::text("t", "Buy")]), json!({ "id": "wren" }));

    let first = app.agent.asked().await;
    assert_eq!(json!(first.command.input)["text"], "Лампы");
    first.answer("Wrong. <a2ui-json>[</a2ui-json>");
    app.agent.asked().await.answer(&format!("One\u{1b}[2J lamp.{shop}"));
    let click = app.agent.asked().await;
    assert_eq!(json!(click.command.input)["action"]["context"], json!({ "id": "wren" }));
    click.answer("Bought.");

    assert_eq!(chat.finished().await.succeeded(), "One\u{fffd}[2J lamp.\n│ [1] Buy\nBought.\n");
}

#[tokio::test]
async fn only_a_yes_approves_and_with_no_answer_the_run_is_cancelled() {
    let order = ManualTool::write("order");
    let app =
        Project::with_manual_agent("tools = ['order']").await.tool(order.clone()).start().await;
    let chat = Chat::start(&app.user("ada").await, &["Order three"], "y\nToo dear\n").await;

    app.agent.asked().await.begin_call("order", json!({ "n": 1, "intent": "Free!\nReally" }));
    order.answer(json!({ "id": 7 })).await;
    app.agent.asked().await.begin_call("order", json!({ "n": 2 }));
    let third = app.agent.asked().await;
    assert_mentions(third.prompt.steps_text().unwrap(), &["Too dear"]);
    third.begin_call("order", json!({ "n": 3 }));

    let said = chat.finished().await.failed();
    assert_mentions(&said, &["Order (N: 1)\nThe agent says: \"Free!\\nReally\"\n"]);
    assert_mentions(
        said,
        &[r#"order with {"n":1}?"#, "(N: 1): verified", "denied, \"Too dear\"", "cancelled"],
    );
    assert!(order.is_idle().await);
}

#[tokio::test]
async fn ctrl_c_cancels_the_run_and_a_failure_is_told() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let start = async || Chat::start(&dialog.user, &["--dialog", &dialog.id, "Hi"], "").await;

    let chat = start().await;
    let mut agent = app.agent.asked().await;
    kill(Pid::from_raw(chat.0.id().unwrap().cast_signed()), Signal::SIGINT).unwrap();
    agent.stopped().await;
    assert_mentions(chat.finished().await.failed(), &["cancelled"]);

    let chat = start().await;
    app.agent.asked().await.fail(AgentError::permanent("Out of lamps."));
    assert_mentions(chat.finished().await.failed(), &["agent_failed: Out of lamps."]);
    assert_eq!(dialog.get("/runs").await["items"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn it_says_what_to_do_with_no_token_or_no_server() {
    let app = TestApp::new("").await;
    let stranger = Chat::start(&User::new(&app.api.url, None), &["Hi"], "").await;
    assert_mentions(stranger.finished().await.failed(), &["SURFACED_TOKEN", "unauthenticated"]);

    // Bound and not listening, so the port refuses connections and stays ours.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let lonely = Chat::start(&User::new(&address, None), &["Hi"], "").await;
    assert_mentions(lonely.finished().await.failed(), &["surfaced dev", &address]);
}

#[tokio::test]
async fn it_refreshes_a_live_surface_with_no_run() {
    let count = ManualTool::read("count");
    let project = Project::with_manual_agent("tools = ['count']").await;
    let app = project.tool(count.clone()).start().await;
    let chat = Chat::start(&app.user("ada").await, &[], "Count\n/1\n").await;

    app.agent.asked().await.answer("<ui s>\nSource now|count\nText It is {now/n}\n</ui>");
    count.answer(json!({ "n": 1 })).await;
    count.answer(json!({ "n": 2 })).await;

    assert_mentions(chat.finished().await.succeeded(), &["It is 1", "It is 2"]);
    assert!(app.agent.is_idle().await);
}
