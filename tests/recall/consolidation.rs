//! Facts that supersede others, rewinds, the cap on episodes, and forgetting that leaves no copy.

use super::embedder::{Embedder, indexed};
use crate::adapters::stage::each;
use crate::builtins::memory::{MEMORY, context_for, memories, tell};
use crate::support::*;

const BERLIN: &str = "She lives in Berlin.";
const LISBON: &str = "She lives in Lisbon.";

async fn start() -> (TestApp, User) {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    (app, ada)
}

async fn of_kind(user: &User, kind: &str, field: &str) -> Value {
    let all = memories(user).await;
    let wanted = all.as_array().unwrap().iter().filter(|memory| memory["kind"] == kind);
    wanted.map(|memory| memory[field].clone()).collect()
}

/// Tells a fact in place of the user's newest.
async fn correct(app: &TestApp, user: &User, text: &str) -> Dialog {
    let old = &of_kind(user, "fact", "id").await[0];
    tell(app, user, &[json!({ "text": text, "replaces": [old] })]).await
}

async fn delete_newest_fact(user: &User) {
    let id = of_kind(user, "fact", "id").await[0].take();
    user.request("DELETE", &format!("/v1/memories/{}", id.as_str().unwrap()))
        .send()
        .await
        .expect(204);
}

async fn exchange(app: &TestApp, user: &User, question: &str, answer: &str) {
    let run = user.dialog().await.say(question).await;
    app.agent.asked().await.answer(answer);
    run.completed().await;
}

/// Edits the dialog's first message, and stops the run that follows.
async fn rewind(app: &TestApp, dialog: &Dialog) {
    let first = dialog.get("/messages").await["items"][0]["run_id"].take();
    let edit = json!({ "type": "message", "text": "Never mind", "replaces": first });
    let run = dialog.user.accepted(dialog.command(edit).send().await);
    let _agent = app.agent.asked().await;
    run.cancel().await;
}

#[tokio::test]
async fn a_repeat_supersedes_by_itself_and_a_contradiction_once_the_agent_has_judged_it() {
    let app = TestApp::new(&format!("{MEMORY}[memory]\nfacts_per_user = 2")).await;
    let ada = app.user("ada").await;
    for text in ["she lives in  berlin", BERLIN] {
        tell(&app, &ada, &[json!({ "text": text })]).await;
    }
    assert_eq!(of_kind(&ada, "fact", "text").await, json!([BERLIN]));

    let run = ada.dialog().await.say("I have moved").await;
    let agent = app.agent.asked().await;
    let first = agent.call("remember", json!({ "text": LISBON })).await.json["data"].take();
    assert_eq!(each(&first["similar"], "text"), json!([BERLIN]));
    assert!(agent.call("remember", json!({ "text": "One too many." })).await.is_error);
    let again = json!({ "text": LISBON, "replaces": [first["similar"][0]["id"]] });
    assert_eq!(agent.call("remember", again).await.json["data"], json!({ "id": first["id"] }));
    agent.answer("Noted");
    run.completed().await;

    assert_eq!(of_kind(&ada, "fact", "text").await, json!([LISBON]));
    assert!(!context_for(&app, &ada, "Where do I live?").await.to_lowercase().contains("berlin"));
}

#[tokio::test]
async fn nobody_can_replace_another_users_fact() {
    let (app, ada) = start().await;
    tell(&app, &ada, &[json!({ "text": BERLIN })]).await;
    let bob = app.user("bob").await;
    bob.dialog().await.say("Note").await;

    let theft = json!({ "text": LISBON, "replaces": of_kind(&ada, "fact", "id").await });
    assert!(app.agent.asked().await.call("remember", theft).await.is_error);

    assert_eq!(of_kind(&ada, "fact", "text").await, json!([BERLIN]));
    assert_eq!(memories(&bob).await, json!([]));
}

#[tokio::test]
async fn a_rewind_brings_back_the_newest_version_that_is_left() {
    let (app, ada) = start().await;
    tell(&app, &ada, &[json!({ "text": BERLIN })]).await;
    let (second, third) = (correct(&app, &ada, LISBON).await, correct(&app, &ada, "Oslo.").await);

    rewind(&app, &second).await;
    assert_eq!(of_kind(&ada, "fact", "text").await, json!(["Oslo."]));
    rewind(&app, &third).await;
    assert_eq!(each(&memories(&ada).await, "text"), json!(["Note → Noted", BERLIN]));
}

#[tokio::test]
async fn a_forgotten_fact_takes_its_older_versions_along_and_no_rewind_brings_them_back() {
    let (app, ada) = start().await;
    tell(&app, &ada, &[json!({ "text": BERLIN })]).await;
    let second = correct(&app, &ada, LISBON).await;

    delete_newest_fact(&ada).await;
    rewind(&app, &second).await;

    assert_eq!(
        [app.database.count("memories").await, app.database.count("embeddings").await],
        [0, 0]
    );
}

#[tokio::test]
async fn only_the_last_twenty_versions_of_a_fact_are_kept() {
    let app = TestApp::new(&format!("{MEMORY}[limits]\nsteps = 30")).await;
    let ada = app.user("ada").await;
    ada.dialog().await.say("Count").await;
    let (agent, mut last) = (app.agent.asked().await, json!([]));
    for count in 0..24 {
        let fact = json!({ "text": format!("She has {count} lamps."), "replaces": last });
        last = json!([agent.call("remember", fact).await.json["data"]["id"]]);
    }
    assert_eq!(of_kind(&ada, "fact", "text").await, json!(["She has 23 lamps."]));
    assert_eq!(app.database.count("memories").await, 21);
}

#[tokio::test]
async fn a_lesson_under_way_is_dropped_by_a_rewind_and_by_forgetting() {
    let find = FnTool::read("find", |_| surfaced::ToolOutput::data("found"));
    let project = Project::with_manual_agent(&format!("{MEMORY}tools = ['find']")).await;
    let app = project.tool(find).start().await;
    let ada = app.user("ada").await;
    let teach = async || {
        let dialog = ada.dialog().await;
        let run = dialog.say("Compare two lamps").await;
        let agent = app.agent.asked().await;
        agent.call("remember", json!({ "text": BERLIN })).await;
        for lamp in ["wren", "bell"] {
            agent.call("find", json!({ "lamp": lamp })).await;
        }
        agent.answer("Wren is smaller");
        run.completed().await;
        (dialog, app.agent.asked().await)
    };

    let (dialog, learner) = teach().await;
    rewind(&app, &dialog).await;
    assert_eq!(app.database.count("outbox").await, 0);
    learner.answer("LESSON: First.");
    let (_, learner) = teach().await;
    delete_newest_fact(&ada).await;
    assert_eq!(app.database.count("outbox").await, 0);
    learner.answer("LESSON: Second.");

    // Lessons are drawn in turn, so this one comes last.
    teach().await.1.answer("LESSON: Third.");
    eventually("the lesson", async || memories(&ada).await[0]["kind"] == "lesson").await;
    assert_eq!(of_kind(&ada, "lesson", "text").await, json!(["Third."]));
}

#[tokio::test]
async fn forgetting_finds_copies_from_before_the_fact_and_copies_of_copies() {
    let (app, ada) = start().await;
    exchange(&app, &ada, "Whisk, my grey cat, is asleep", "Sweet").await;
    exchange(&app, &ada, "Hello", "Hi").await;
    tell(&app, &ada, &[json!({ "text": "Her grey cat is called Whisk." })]).await;
    exchange(&app, &ada, "Suggest a password from my cat", "Whisk").await;
    exchange(&app, &ada, "Which password did you suggest?", "Whisk").await;

    delete_newest_fact(&ada).await;

    assert_eq!(each(&memories(&ada).await, "text"), json!(["Hello → Hi"]));
}

#[tokio::test]
async fn a_run_that_is_under_way_cannot_store_a_forgotten_fact_again() {
    let (app, ada) = start().await;
    let dialog = tell(&app, &ada, &[json!({ "text": BERLIN })]).await;
    // It has the fact only from its dialog's history.
    let run = dialog.say("Say that again").await;
    let agent = app.agent.asked().await;

    delete_newest_fact(&ada).await;
    assert!(agent.call("remember", json!({ "text": BERLIN })).await.is_error);
    agent.answer(BERLIN);
    run.completed().await;
    assert_eq!(memories(&ada).await, json!([]));

    tell(&app, &ada, &[json!({ "text": LISBON })]).await;
}

#[tokio::test]
async fn the_oldest_episodes_go_beyond_the_cap_and_facts_stay() {
    let app = TestApp::new(&format!("{MEMORY}[memory]\nepisodes_per_user = 2")).await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &[json!({ "text": BERLIN })]).await;
    for word in ["one", "two", "three"] {
        exchange(&app, &ada, word, "Yes").await;
    }
    assert_eq!(each(&memories(&ada).await, "text"), json!(["three → Yes", "two → Yes", BERLIN]));
}

#[tokio::test]
async fn a_forgotten_fact_that_remember_showed_as_similar_is_in_no_later_prompt() {
    let (app, ada) = start().await;
    tell(&app, &ada, &[json!({ "text": "She is allergic to peanuts." })]).await;
    let dialog = ada.dialog().await;
    let run = dialog.say("One more").await;
    let agent = app.agent.asked().await;
    let stored = agent.call("remember", json!({ "text": "She is allergic to walnuts." })).await;
    assert_mentions(&stored.json, &["peanuts"]);
    agent.answer("Noted");
    run.completed().await;

    let id = stored.json["data"]["similar"][0]["id"].as_str().unwrap();
    ada.request("DELETE", &format!("/v1/memories/{id}")).send().await.expect(204);

    dialog.say("Hello").await;
    let agent = app.agent.asked().await;
    let prompt = format!("{:?}", agent.prompt);
    assert!(prompt.contains("walnuts") && !prompt.contains("peanuts"), "{prompt}");
    assert!(!prompt.contains("call it again for its result"), "{prompt}");
    for search in [json!({ "query": "allergic" }), json!({ "turn": 1 })] {
        let found = agent.call("search_history", search).await.json.to_string();
        assert!(found.contains("walnuts") && !found.contains("peanuts"), "{found}");
    }
}

#[tokio::test]
async fn two_corrections_of_one_fact_both_stay_and_count_toward_the_cap() {
    let app = TestApp::new(&format!("{MEMORY}[memory]\nfacts_per_user = 2")).await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &[json!({ "text": "She lives in Berlin and works at Acme." })]).await;
    let old = of_kind(&ada, "fact", "id").await;
    let instead = |text: &str| json!({ "text": text, "replaces": old });

    tell(&app, &ada, &[LISBON, "She works at Initech."].map(instead)).await;

    assert_eq!(of_kind(&ada, "fact", "text").await, json!(["She works at Initech.", LISBON]));
    ada.dialog().await.say("More").await;
    assert!(app.agent.asked().await.call("remember", instead("One too many.")).await.is_error);
}

#[tokio::test]
async fn forgetting_a_superseded_fact_is_refused_with_the_id_of_the_current_one() {
    let (app, ada) = start().await;
    tell(&app, &ada, &[json!({ "text": "likes tea" })]).await;
    let old = of_kind(&ada, "fact", "id").await[0].take();
    tell(&app, &ada, &[json!({ "text": "Likes tea" }), json!({ "text": "Hums." })]).await;
    tell(&app, &ada, &[json!({ "text": "Likes tea." })]).await;
    let current = of_kind(&ada, "fact", "id").await[0].take();

    ada.dialog().await.say("Forget that").await;
    let agent = app.agent.asked().await;
    let refused = agent.call("forget", json!({ "id": old })).await;
    assert!(refused.is_error);
    assert_mentions(&refused.json, &[&format!("superseded by {}.", current.as_str().unwrap())]);

    assert!(!agent.call("forget", json!({ "id": current })).await.is_error);
    assert_eq!(of_kind(&ada, "fact", "text").await, json!(["Hums."]));
}

#[tokio::test]
async fn old_versions_take_no_place_from_a_weaker_match_by_words_or_by_meaning() {
    let embedder = Embedder::start().await;
    for (embeddings, question) in
        [(String::new(), "late refund"), (embedder.config("first"), "money back")]
    {
        let app = TestApp::new(&format!("{MEMORY}{embeddings}")).await;
        let ada = app.user("ada").await;
        let facts = ["A late refund.", "Her cat ate the refund."];
        tell(&app, &ada, &facts.map(|text| json!({ "text": text }))).await;
        let add_versions = "WITH old AS (
                INSERT INTO memories (id, tenant, user_name, dialog_id, run_id, kind, text, words, importance, shown)
                SELECT gen_random_uuid(), tenant, user_name, dialog_id, run_id, kind, text, words, importance, shown
                FROM memories, generate_series(1, 250) WHERE text::text LIKE '%late%' RETURNING id)
            INSERT INTO superseded_facts
            SELECT old.id, new.id FROM old, memories new WHERE text::text LIKE '%late%'";
        app.database.execute(add_versions).await;
        if !embeddings.is_empty() {
            indexed(&app.database).await;
        }

        assert_mentions(context_for(&app, &ada, question).await, &facts);
    }
}

#[tokio::test]
async fn an_episode_that_repeats_a_fact_is_not_recalled_while_that_is_superseded() {
    let (app, ada) = start().await;
    tell(&app, &ada, &[json!({ "text": BERLIN })]).await;
    exchange(&app, &ada, "Where do I live?", "You live in Berlin.").await;
    let move_away = correct(&app, &ada, LISBON).await;

    let seen = context_for(&app, &ada, "Where do I live?").await;
    assert!(seen.contains("Lisbon") && !seen.contains("Berlin"), "{seen}");

    rewind(&app, &move_away).await;
    assert_mentions(context_for(&app, &ada, "Where do I live?").await, &["You live in Berlin."]);
}
