//! What a model is shown after a rewind or a fresh context, with summaries in play.

use surfaced::{Agent, AgentError, Reader, ToolOutput, Turn, async_trait};

use super::{assert_omits, edit, fork, message, regenerate, send, with};
use crate::support::*;

/// A model whose answers and summaries the test writes.
#[derive(Clone, Default)]
struct Model {
    answers: ManualAgent,
    summaries: ManualAgent,
}

#[async_trait]
impl Agent for Model {
    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        let agent = if turn.prompt.is_aside { &self.summaries } else { &self.answers };
        agent.answer(turn).await
    }

    fn reader(&self) -> Reader {
        Reader::Model
    }
}

struct Talk {
    app: TestApp,
    model: Model,
    dialog: Dialog,
}

impl Talk {
    async fn start() -> Self {
        let config = "[agents.a]\nadapter = 'model'\ncontext_tokens = 16000\ntools = ['list']\n\
                      [limits]\ncommands_per_minute = 1000";
        let model = Model::default();
        let project = Project::new(config).await.rust(|rust| rust.adapter("model", model.clone()));
        let app = project.tool(FnTool::read("list", |_| ToolOutput::data(["heron"]))).start().await;
        Self { dialog: app.user("ada").await.dialog().await, app, model }
    }

    /// Returns the run, and all that the model was shown.
    async fn turn(&self, command: Value) -> (Run, String) {
        let run = send(&self.dialog, command).await;
        let agent = self.model.answers.asked().await;
        let shown = agent.prompt.conversation_text();
        agent.answer("Noted");
        run.completed().await;
        (run, shown)
    }

    async fn long_turn(&self, word: &str) -> (Run, String) {
        self.turn(message(&format!("{word} {}", "I like lamps. ".repeat(200)))).await
    }

    /// Returns the first of the turns, and the model that is writing their summary.
    async fn until_summary(&self, word: &str) -> (Run, PendingTurn) {
        let (first, _) = self.long_turn(word).await;
        while self.app.database.count("outbox").await == 0 {
            self.long_turn(word).await;
        }
        (first, self.model.summaries.asked().await)
    }

    async fn store_summary(&self, writer: PendingTurn, text: &str) {
        writer.answer(text);
        eventually("the summary", async || self.app.database.count("outbox").await == 0).await;
    }
}

#[tokio::test]
async fn no_summary_of_replaced_turns_survives_not_even_one_that_is_being_written() {
    let talk = Talk::start().await;
    let (first, writer) = talk.until_summary("Marigold").await;
    talk.store_summary(writer, "They spoke of Marigold").await;
    let (_, late_writer) = talk.until_summary("Marigold").await;

    talk.turn(edit(&first, "Foxglove")).await;
    late_writer.answer("Still Marigold");

    let (_, writer) = talk.until_summary("Foxglove").await;
    assert_omits(writer.prompt.conversation_text(), &["Marigold"]);
    talk.store_summary(writer, "They spoke of Foxglove").await;
    assert_eq!(talk.app.database.count("summaries WHERE text::text LIKE '%Marigold%'").await, 0);
    assert_eq!(talk.app.database.count("summaries").await, 1);
}

#[tokio::test]
async fn no_summary_crosses_a_fresh_context() {
    let talk = Talk::start().await;
    let (_, writer) = talk.until_summary("Marigold").await;
    talk.store_summary(writer, "They spoke of Marigold").await;
    let first = talk.app.database.count("runs").await + 1;

    talk.turn(with(message("Foxglove"), "fresh_context", true)).await;

    let (_, writer) = talk.until_summary("Foxglove").await;
    assert_omits(writer.prompt.conversation_text(), &["Marigold"]);
    talk.store_summary(writer, "They spoke of Foxglove").await;
    loop {
        let (_, shown) = talk.long_turn("Foxglove").await;
        assert_omits(&shown, &["Marigold", "left out"]);
        if shown.contains("They spoke") {
            break assert_mentions(shown, &[&format!("A summary of turns {first} to")]);
        }
    }
}

#[tokio::test]
async fn a_fresh_context_hides_earlier_turns_until_it_is_itself_undone() {
    let talk = Talk::start().await;
    let first = talk.dialog.say("Marigold").await;
    let agent = talk.model.answers.asked().await;
    agent.call("list", json!({})).await;
    agent.answer(&a2ui::note("memo", "On the screen"));
    first.completed().await;
    let (second, _) = talk.turn(message("Bluebell")).await;

    let fresh = send(&talk.dialog, with(message("Foxglove"), "fresh_context", true)).await;

    let agent = talk.model.answers.asked().await;
    assert!(agent.prompt.history.is_empty());
    assert_mentions(&agent.prompt.request, &["On the screen"]);
    for (tool, arguments, answer) in [
        ("search_history", json!({ "query": "Marigold" }), "empty"),
        ("search_history", json!({ "turn": 1 }), "There is no turn 1"),
        ("read_result", json!({ "step": "1.1" }), "has no result"),
    ] {
        assert_mentions(agent.call(tool, arguments).await.json, &[answer]);
    }
    agent.answer("Noted");
    assert_eq!(fresh.events().await.0[0]["fresh_context"], true);
    let history = talk.dialog.get("/messages").await;
    assert_eq!(
        (&history["items"][1]["fresh_context"], &history["items"][5]["text"]),
        (&json!(true), &json!("Marigold"))
    );
    let (again, shown) = talk.turn(regenerate(&fresh)).await;
    assert_omits(shown, &["Marigold"]);
    assert_omits(talk.turn(edit(&again, "Primrose")).await.1, &["Marigold"]);
    let copy = fork(&talk.dialog, None).await;
    let shown = talk.turn(message("More")).await.1;
    assert!(shown.contains("Primrose") && !shown.contains("Marigold"), "{shown}");
    assert_mentions(talk.turn(regenerate(&second)).await.1, &["Marigold", "heron"]);
    assert_omits(Talk { dialog: copy, ..talk }.turn(message("More")).await.1, &["Marigold"]);
}
