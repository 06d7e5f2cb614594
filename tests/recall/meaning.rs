//! Memories and old turns are found by meaning, and by words when the model cannot help.

use super::embedder::{Embedder, indexed};
use crate::builtins::memory::{MEMORY, context_for, memories, tell};
use crate::operations::printed;
use crate::support::*;

const CAT: &str = "Her cat is Whisk.";
const REFUND: &str = "She is owed a refund.";

async fn app_with(facts: &[&str], more: &str) -> (TestApp, User, Embedder) {
    let embedder = Embedder::start().await;
    let app = TestApp::new(&format!("{MEMORY}{}{more}", embedder.config("first"))).await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &Vec::from_iter(facts.iter().map(|text| json!({ "text": text })))).await;
    indexed(&app.database).await;
    (app, ada, embedder)
}

#[tokio::test]
async fn a_fact_is_found_in_other_words_and_by_a_rare_word_and_only_by_its_owner() {
    let (app, ada, _embedder) = app_with(&[CAT, REFUND, "The gate opens with K4417."], "").await;

    let seen = context_for(&app, &ada, "Do I get my money back?").await;
    assert!(seen.contains(REFUND) && !seen.contains("Whisk"), "{seen}");
    assert_mentions(context_for(&app, &ada, "Is k4417 right for my kitten?").await, &["gate", CAT]);
    assert!(!context_for(&app, &app.user("bob").await, "My kitten?").await.contains("Whisk"));
    assert_mentions(ada.get("/v1/usage").await.expect(200), &["\"first\""]);
}

#[tokio::test]
async fn japanese_is_found_by_its_words_with_no_model_also_as_a_release_stored_it() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    let facts = ["飼っている猫の名前はタマです。", "毎朝コーヒーを飲みます。"];
    tell(&app, &ada, &facts.map(|text| json!({ "text": text }))).await;
    let seen = context_for(&app, &ada, "うちの猫は何と言いますか").await;
    assert!(seen.contains("タマ") && !seen.contains("毎朝"), "{seen}");

    app.database.execute("UPDATE memories SET words = '', has_stale_words = true").await;
    let app = app.restart().await;
    assert_mentions(context_for(&app, &ada.at(&app.api.url), "コーヒーは好き？").await, &["毎朝"]);
}

#[tokio::test]
async fn runs_search_by_words_while_the_model_fails_and_the_index_catches_up() {
    let (app, ada, embedder) = app_with(&[REFUND], "").await;
    *embedder.service.is_down.lock() = true;
    tell(&app, &ada, &[json!({ "text": CAT })]).await;
    assert_mentions(context_for(&app, &ada, "My cat?").await, &[CAT]);
    assert!(!context_for(&app, &ada, "My kitten?").await.contains(CAT));

    *embedder.service.is_down.lock() = false;
    indexed(&app.database).await;
    assert_mentions(context_for(&app, &ada, "My kitten?").await, &[CAT]);
}

#[tokio::test]
async fn a_model_that_hangs_holds_up_one_run_briefly_and_no_other() {
    let (app, ada, embedder) = app_with(&[CAT], "query_seconds = 1").await;
    let _closed = embedder.service.gate.write().await;
    for _ in 0..2 {
        assert_mentions(context_for(&app, &ada, "And my cat?").await, &[CAT]);
    }
    assert_eq!(embedder.count("first", "And my cat?"), 1);
}

#[tokio::test]
async fn a_text_that_the_model_refuses_holds_up_no_other_and_is_found_by_its_words() {
    let app = TestApp::new(MEMORY).await;
    let facts = [CAT, "The ☠ flag is hers.", " ", REFUND].map(|text| json!({ "text": text }));
    tell(&app, &app.user("ada").await, &facts).await;

    let embedder = Embedder::start().await;
    let config = format!("[agents.assistant]\nadapter = 'manual'\n{MEMORY}");
    app.write("surfaced.toml", config + &embedder.config("first"));
    let app = app.restart().await;
    indexed(&app.database).await;

    let seen = context_for(&app, &app.user("ada").await, "Has the kitten a flag?").await;
    assert_mentions(seen, &[CAT, "☠"]);
}

#[tokio::test]
async fn a_new_model_embeds_each_text_once_and_its_vectors_meet_no_others() {
    let (app, _, embedder) = app_with(&[CAT, REFUND], "").await;
    let config = format!("[agents.assistant]\nadapter = 'manual'\n{MEMORY}");
    app.write("surfaced.toml", config + &embedder.config("second"));
    let (app, _another) = tokio::join!(app.project.clone().start(), async {
        let worker = app.project.worker().await;
        app.worker.stop().await;
        worker
    });
    let ada = app.user("ada").await;

    // The second model has refunds where the first has cats.
    assert!(!context_for(&app, &ada, "Money back?").await.contains(CAT));
    let is_current = async || app.database.count("embedding_model WHERE generation = 2").await == 1;
    eventually("the new model to take over", is_current).await;
    indexed(&app.database).await;

    let seen = context_for(&app, &ada, "Money back?").await;
    assert!(seen.contains(REFUND) && !seen.contains(CAT), "{seen}");
    assert_eq!([CAT, REFUND].map(|text| embedder.count("second", text)), [1, 1]);
}

#[tokio::test]
async fn a_fact_that_is_forgotten_while_it_is_embedded_leaves_no_vector() {
    let (app, ada, embedder) = app_with(&[], "query_seconds = 1").await;
    let closed = embedder.service.gate.write().await;
    tell(&app, &ada, &[json!({ "text": CAT })]).await;
    eventually("the indexer to ask", async || embedder.count("first", CAT) > 0).await;
    let path = format!("/v1/memories/{}", memories(&ada).await[1]["id"].as_str().unwrap());
    ada.request("DELETE", &path).send().await.expect(204);

    drop(closed);
    tell(&app, &ada, &[json!({ "text": REFUND })]).await;
    indexed(&app.database).await;

    assert_eq!(app.database.count("embeddings").await, app.database.count("memories").await);
    assert!(!context_for(&app, &ada, "My kitten?").await.contains("Whisk"));
}

#[tokio::test]
async fn an_old_turn_is_found_by_meaning_unless_it_is_rewound_or_before_a_fresh_context() {
    let embedder = Embedder::start().await;
    let app = TestApp::new(&format!("{MEMORY}{}", embedder.config("first"))).await;
    let dialog = app.user("ada").await.dialog().await;
    let mut runs = Vec::new();
    for text in [CAT, "Hello", REFUND] {
        let run = dialog.say(text).await;
        app.agent.asked().await.answer("Noted");
        runs.push(run.completed().await);
    }
    let turns_found = async |mut command: Value| {
        (command["type"], command["text"]) = (json!("message"), json!("Look"));
        let run = dialog.user.accepted(dialog.command(command).send().await);
        let agent = app.agent.asked().await;
        agent.call("search_history", json!({ "query": "anything" })).await;
        indexed(&app.database).await;
        let mut found = Vec::new();
        for query in ["kitten", "money back"] {
            let result = agent.call("search_history", json!({ "query": query })).await.json;
            found.push(result["data"][0]["turn"].as_u64());
        }
        run.cancel().await;
        found
    };

    assert_eq!(turns_found(json!({})).await, [Some(1), Some(3)]);
    assert_eq!(turns_found(json!({ "replaces": runs[2]["id"] })).await, [Some(1), None]);
    assert_eq!(turns_found(json!({ "fresh_context": true })).await, [None, None]);
}

#[tokio::test]
async fn a_mistake_in_the_embeddings_table_is_named() {
    for (table, complaint) in [
        ("", "needs `model` and `base_url`"),
        ("model = 'text-embedding-3-small'", "Add base_url"),
        ("model = '../up'", "not a hub's name"),
        ("folder = 'nowhere'", "has no config.json"),
        ("model = 'a/b'\nmin_similarity = 1.0", "min_similarity"),
    ] {
        let project = Project::with_manual_agent(&format!("[memory.embeddings]\n{table}")).await;
        assert_mentions(project.try_worker().await.err().unwrap(), &[complaint]);
    }
}

#[tokio::test]
async fn a_user_who_is_erased_while_a_text_is_embedded_is_counted_without_a_name() {
    let (app, ada, embedder) = app_with(&[], "query_seconds = 1").await;
    let closed = embedder.service.gate.write().await;
    tell(&app, &ada, &[json!({ "text": CAT })]).await;
    eventually("the indexer to ask", async || embedder.count("first", CAT) > 0).await;
    app.run(&["user", "erase", "--user", "ada", "--apply"]).await.succeeded();
    let tokens = async || printed(&app, &["usage"]).await;
    let before = tokens().await;

    drop(closed);

    eventually("the count", async || tokens().await != before).await;
    assert_eq!(app.database.count("usage WHERE user_name <> ''").await, 0);
}
