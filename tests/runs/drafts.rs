//! A turn's UI is all or nothing, and a client that only feeds events to its renderer ends with
//! what is stored.

use surfaced::AgentError;

use crate::support::*;

const UNKNOWN_COMPONENT: &str = r#"<a2ui-json>[{"version": "v0.9.1", "updateComponents":
    {"surfaceId": "old", "components": [{"id": "root", "component": "Marquee"}]}}]</a2ui-json>"#;

/// A dialog with the surface `old`, whose agent has begun to change it and to draw another.
struct Drafting {
    app: TestApp,
    dialog: Dialog,
    events: Events,
    run: Run,
    before: Value,
}

impl Drafting {
    async fn start() -> (Self, PendingTurn) {
        let app = TestApp::new("").await;
        let dialog = app.user("ada").await.dialog().await;
        let mut events = dialog.watch().await;
        app.agent.reply_in(&dialog, &a2ui::note("old", "Stored")).await;
        events.until("run.completed").await;
        let before = dialog.snapshot().await;

        let run = dialog.say("Change it").await;
        let agent = app.agent.asked().await;
        agent.write(&format!(
            "Well. {}{}",
            a2ui::reword("old", "Draft"),
            a2ui::note("new", "Draft")
        ));
        events.until("ui.delta").await;
        (Self { app, dialog, events, run, before }, agent)
    }

    /// Reads to `ending`, and asserts that the store and the renderer have the UI from before.
    async fn assert_undone(&mut self, ending: &str) {
        self.events.until(ending).await;
        let after = self.dialog.snapshot().await;
        assert_eq!(after["cursor"], self.events.seen.last_seq(), "an event follows the end");
        assert_eq!(
            (&after["a2ui"], &after["surfaces"]),
            (&self.before["a2ui"], &self.before["surfaces"])
        );
        let stored = a2ui::rendered(after["a2ui"].clone()).await;
        assert_eq!(a2ui::rendered(self.events.seen.a2ui()).await, stored);
        let has_prose = !self.events.seen.all("ui.discarded").is_empty();
        let last = &self.dialog.get("/messages").await["items"][0];
        assert_eq!(last["role"], if has_prose { "agent" } else { "user" });
    }
}

#[tokio::test]
async fn a_reply_that_comes_after_a_cancel_changes_nothing() {
    let mut project = Project::with_manual_agent("[worker]\nlease_seconds = 3600").await;
    // The worker hears of no cancel, so only the store's own check stands in the reply's way.
    project.relay_redis().await.cut();
    let app = project.start().await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("Hi").await;
    let agent = app.agent.asked().await;

    let cancelled = run.cancel().await;
    agent.answer(&format!("Too late. {}", a2ui::note("late", "Too late")));
    app.worker.stop().await;

    assert_eq!(cancelled["status"], "cancelled");
    assert_eq!(run.cancel().await, cancelled);
    assert_eq!(run.events().await.kinds(), ["run.queued", "run.started", "run.cancelled"]);
    let after = dialog.snapshot().await;
    assert_eq!((&after["a2ui"], &after["cursor"]), (&json!([]), &json!(3)));
    assert_eq!(dialog.get("/messages").await["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_cancel_stops_the_agent_and_takes_back_its_ui_but_not_its_words() {
    let (mut turn, mut agent) = Drafting::start().await;

    turn.run.cancel().await;

    agent.stopped().await;
    turn.assert_undone("run.cancelled").await;
    assert_eq!(turn.events.seen.all("draft.discarded"), [&Value::Null; 0]);
    let kept = &turn.dialog.get("/messages").await["items"][0];
    assert_eq!((&kept["text"], &kept["run_status"]), (&json!("Well."), &json!("cancelled")));
    assert_eq!(turn.run.read().await["partial_text"], "Well.");
    turn.dialog.say("Go on").await;
    let history = turn.app.agent.asked().await.prompt.history.clone();
    assert_mentions(&history[3].text, &["Well.", "stopped"]);
}

#[tokio::test]
async fn an_answer_that_is_cut_off_keeps_the_words_that_were_not_taken_back_before() {
    let (mut turn, agent) = Drafting::start().await;
    agent.reply.restart();
    agent.write(&format!("First, \u{0}switch off. {}", a2ui::note("new", "Draft")));
    turn.events.until("draft.discarded").await;
    turn.events.until("ui.delta").await;

    agent.write("Second, unscr");
    agent.fail(AgentError::cut_off());

    turn.assert_undone("run.failed").await;
    let kept = &turn.dialog.get("/messages").await["items"][0];
    assert_eq!(kept["run_status"], "failed");
    assert_eq!(kept["text"], turn.events.seen.text());
    assert_mentions(kept["text"].as_str().unwrap(), &["First, \u{0}switch off.", "Second, unscr"]);
    turn.dialog.say("Continue").await;
    let history = turn.app.agent.asked().await.prompt.history.clone();
    assert_mentions(&history[3].text, &["Second, unscr", "cut off"]);
}

#[tokio::test]
async fn a_twice_invalid_reply_leaves_the_old_ui() {
    let (mut turn, agent) = Drafting::start().await;

    agent.answer(UNKNOWN_COMPONENT);
    turn.app
        .agent
        .asked()
        .await
        .answer(&format!("{}{UNKNOWN_COMPONENT}", a2ui::reword("old", "Again")));

    turn.assert_undone("run.failed").await;
    assert_mentions(&turn.run.failed("invalid_a2ui").await["error"]["message"], &["Marquee"]);
    assert!(!json!(turn.events.seen.a2ui()).to_string().contains("Marquee"));
    assert!(turn.app.agent.is_idle().await);
}

#[tokio::test]
async fn a_reply_that_is_cut_off_twice_is_broken_json() {
    let (mut turn, agent) = Drafting::start().await;

    agent.answer(r#"<a2ui-json>[{"version": "v0.9.1", "deleteSur"#);
    turn.app.agent.asked().await.answer("<a2ui-json>[{");

    turn.assert_undone("run.failed").await;
    turn.run.failed("invalid_json").await;
}

#[tokio::test]
async fn a_failing_agent_shows_the_user_its_message_and_not_its_cause() {
    let (mut turn, agent) = Drafting::start().await;

    agent.fail(AgentError::transient("The model is busy.").because("key sk-123 is over quota"));

    turn.assert_undone("run.failed").await;
    let error =
        json!({ "code": "agent_failed", "message": "The model is busy.", "retryable": true });
    assert_eq!(turn.run.read().await["error"], error);
}

#[tokio::test]
async fn an_invalid_reply_goes_back_once_with_its_errors() {
    let (mut turn, agent) = Drafting::start().await;

    agent.answer(UNKNOWN_COMPONENT);
    let agent = turn.app.agent.asked().await;
    let repair = agent.prompt.repair.clone().unwrap();
    agent.answer(&format!("Mended. {}", a2ui::reword("old", "Mended")));

    assert_mentions(repair.errors, &["Marquee", "root", "Text"]);
    assert_mentions(repair.reply, &["Well.", "Marquee"]);
    assert_eq!(turn.events.until("run.completed").await["text"], "Mended.");
    assert_eq!(turn.events.seen.all("draft.discarded")[0]["reason"], "repair");
    assert_eq!(turn.events.seen.text().trim(), "Mended.");
    let shown = a2ui::rendered(turn.events.seen.a2ui()).await;
    assert_eq!(
        shown,
        json!({ "old": { "components": { "root": { "text": "Mended" } }, "data": {} } })
    );
    assert_eq!(shown, a2ui::rendered(turn.dialog.snapshot().await["a2ui"].take()).await);
}

#[tokio::test]
async fn a_component_is_streamed_while_its_message_is_still_being_written() {
    let app = TestApp::new("").await;
    let run = app.user("ada").await.generate("Two lines").await;
    let (agent, mut events) = (app.agent.asked().await, run.watch().await);
    let column = json!({ "id": "root", "component": "Column", "children": ["a", "b"] });
    let lines = json!([column, a2ui::text("a", "First"), a2ui::text("b", "Second")]);
    let reply = a2ui::surface("s", lines, json!({}));
    let (start, rest) = reply.split_at(reply.find("Second").unwrap());

    agent.write(start);
    assert_mentions(events.until("ui.delta").await, &["First"]);
    agent.answer(rest);

    assert_mentions(events.until("ui.delta").await, &["Second"]);
    run.completed().await;
}

#[tokio::test]
async fn a_panicking_agent_fails_its_run_and_no_other() {
    let fragile = surfaced::Scripted::new(async |turn| {
        assert!(!turn.prompt.request.contains("Break"), "as the test asks");
        turn.reply.write("Fine");
        Ok(())
    });
    let project = Project::new("[agents.a]\nadapter = 'fragile'").await;
    let app = project.rust(|rust| rust.adapter("fragile", fragile)).start().await;
    let ada = app.user("ada").await;

    ada.generate("Break").await.failed("agent_failed").await;
    ada.generate("Hi").await.completed().await;
}

#[tokio::test]
async fn an_endless_reply_is_stopped_at_its_limit() {
    let app = TestApp::new("[limits.ui]\nreply_bytes = 1000").await;
    let run = app.user("ada").await.generate("Talk").await;

    for _ in 0..2 {
        let mut agent = app.agent.asked().await;
        agent.write(&"word ".repeat(300));
        agent.stopped().await;
    }

    assert_mentions(&run.failed("invalid_a2ui").await["error"]["message"], &["1000"]);
}
