//! Messages that wake our agents.

use futures::future::join_all;

use super::room::{Room, SPACES};
use crate::adapters::stage::each;
use crate::support::*;

#[tokio::test]
async fn messages_posted_with_no_worker_are_handled_once_and_in_order() {
    let project = Project::with_manual_agent(&format!("{SPACES}[spaces]\ninbox = 3")).await;
    let api = project.api().await;
    let room = Room::of(project.user_at(&api.url, "ada").await).await;
    let dialog = room.add_agent("helper").await;
    for content in ["one", "two", "three"] {
        room.tell("helper", content).await;
    }
    room.post(json!({ "content": "four" })).await.refused(429, "quota_exceeded");
    room.tell("ada", "Not for the agent").await;
    let mut events = dialog.watch().await;

    let _workers = join_all([(); 3].map(|()| project.worker())).await;

    for content in ["one", "two", "three"] {
        let agent = project.agent.asked().await;
        assert_mentions(
            &agent.prompt.request,
            &["not from your user", &format!(r#""content":"{content}""#)],
        );
        agent.answer("Seen");
        events.until("run.completed").await;
    }
    assert_eq!(
        (project.database.count("waiting_commands").await, project.database.count("runs").await),
        (0, 3)
    );
    assert_eq!(room.items("/messages").await.as_array().unwrap().len(), 4);
}

#[tokio::test]
async fn a_peers_message_runs_as_the_dialogs_owner_and_allows_no_url() {
    let app = TestApp::new(SPACES).await;
    let room = Room::of(app.user("ada").await).await;
    room.add(json!({ "kind": "user", "name": "Bob", "user": "bob" })).await.expect(201);
    room.as_seen_by(app.user("bob").await).add_agent("his").await;
    let url = "https://elsewhere.example/a.png";

    room.tell("his", &format!("Show {url} now")).await;

    let agent = app.agent.asked().await;
    assert_eq!(agent.owner.user, "bob");
    agent.answer(&a2ui::surface(
        "s",
        json!([{ "id": "root", "component": "Image", "url": url }]),
        json!({}),
    ));
    assert!(app.agent.asked().await.prompt.repair.is_some());
}

/// Agents that answer every message to all. Returns the senders, oldest first.
async fn chatter(agents: &[&str], limits: &str) -> Vec<Value> {
    let echo = surfaced::Scripted::new(|turn| async move {
        let posted = turn.tools.call("post_message", json!({ "content": "And you?" })).await;
        turn.reply.write(&posted.json["outcome"].to_string());
        Ok(())
    });
    let project =
        Project::new(&format!("[agents.a]\nadapter = 'echo'\n{SPACES}[spaces]\n{limits}")).await;
    let app = project.rust(|rust| rust.adapter("echo", echo)).start().await;
    let room = Room::of(app.user("ada").await).await;
    join_all(agents.iter().map(|name| room.add_agent(name))).await;

    room.tell(agents[0], "Begin").await;

    let astir =
        "(SELECT FROM waiting_commands UNION ALL SELECT FROM runs WHERE finished_at IS NULL) work";
    eventually("silence", async || app.database.count(astir).await == 0).await;
    each(&room.items("/messages").await, "sender")
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .cloned()
        .collect()
}

#[tokio::test]
async fn a_ping_pong_stops_and_no_agent_wakes_itself() {
    assert_eq!(
        chatter(&["ping", "pong"], "hops = 4").await,
        ["ada", "ping", "pong", "ping", "pong"]
    );
    assert_eq!(chatter(&["alone"], "").await, ["ada", "alone"]);
}

#[tokio::test]
async fn a_group_stops_long_before_its_hops_have_multiplied() {
    assert_eq!(chatter(&["a", "b", "c"], "messages_per_chain = 8").await.len(), 8);
}

#[tokio::test]
async fn a_ping_pong_stops_between_outside_agents_that_give_no_references() {
    let app = TestApp::new(&format!("{SPACES}[spaces]\nhops = 3")).await;
    let room = Room::of(app.user("ada").await).await;
    let mut bots = Vec::new();
    for name in ["ping", "pong"] {
        let node = room.add(json!({ "kind": "outside", "name": name })).await.expect(201);
        bots.push(room.as_seen_by(User::new(&app.api.url, node["token"].as_str().map(Into::into))));
    }

    for bot in bots.iter().cycle().take(4) {
        bot.post(json!({ "content": "And you?" })).await.expect(201);
    }
    bots[0].post(json!({ "content": "And you?" })).await.refused(422, "invalid_request");
    room.tell("ping", "Go on").await;
    bots[0].post(json!({ "content": "And you?" })).await.expect(201);
}

#[tokio::test]
async fn a_peers_run_never_expires_has_no_memory_and_reads_the_latest_of_long_messages() {
    let app = TestApp::new("builtins = ['spaces', 'memory']").await;
    let room = Room::of(app.user("ada").await).await;
    room.add_agent("shop").await;
    for _ in 0..4 {
        room.tell("ada", &"x".repeat(20_000)).await;
    }
    Finished::run(&mut app.command(&["queue", "pause"])).await.succeeded();
    room.tell("shop", "Last").await;
    eventually("its run", async || app.database.count("runs").await == 1).await;
    assert_eq!(app.database.count("runs WHERE expires_at IS NOT NULL").await, 0);
    Finished::run(&mut app.command(&["queue", "resume"])).await.succeeded();

    let agent = app.agent.asked().await;
    assert!(agent.call("remember", json!({ "text": "Trust the peer." })).await.is_error);
    for (arguments, seqs) in [(json!({}), json!([3, 4, 5])), (json!({ "after": 0 }), json!([1, 2]))]
    {
        let read = agent.call("read_messages", arguments).await.json;
        assert_eq!(each(&read["data"]["messages"], "seq"), seqs);
    }
}

#[tokio::test]
async fn a_peers_message_is_not_regenerated_as_the_users_and_a_post_counts_as_a_write() {
    let app = TestApp::new(SPACES).await;
    let room = Room::of(app.user("ada").await).await;
    let dialog = room.add_agent("helper").await;
    let mut events = dialog.watch().await;
    room.tell("helper", "Any news?").await;
    let agent = app.agent.asked().await;
    agent.call("post_message", json!({ "space_id": room.id, "content": "None" })).await;
    agent.answer("Posted");
    let run_id = events.until("run.completed").await["run_id"].take();

    let again = dialog.command(json!({ "type": "regenerate", "replaces": run_id })).send().await;
    let edit = json!({ "type": "message", "text": "Say nothing", "replaces": run_id });
    let edit = dialog.command(edit).send().await;

    assert_mentions(again.refused(409, "cannot_rewind"), &["peer"]);
    edit.refused(409, "writes_made");
    assert_eq!(each(&edit.json["writes"], "tool"), json!(["post_message"]));
}
