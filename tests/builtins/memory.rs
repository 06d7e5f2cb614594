//! Facts, episodes, lessons and a project's own documents.

use surfaced_shared::features::memory::RECALL;

use crate::adapters::stage::each;
use crate::support::*;

pub const MEMORY: &str = "builtins = ['memory']\n";

/// Has the agent remember each of `facts` in a new dialog.
pub async fn tell(app: &TestApp, user: &User, facts: &[Value]) -> Dialog {
    let dialog = user.dialog().await;
    let run = dialog.say("Note").await;
    let agent = app.agent.asked().await;
    for fact in facts {
        assert_eq!(agent.call("remember", fact.clone()).await.json["verification"]["passed"], true);
    }
    agent.answer("Noted");
    run.completed().await;
    dialog
}

/// What the agent reads for this question in a new dialog. The run leaves no episode.
pub async fn context_for(app: &TestApp, user: &User, question: &str) -> String {
    let run = user.dialog().await.say(question).await;
    let request = app.agent.asked().await.prompt.request.clone();
    run.cancel().await;
    request
}

pub async fn memories(user: &User) -> Value {
    user.get("/v1/memories").await.expect(200)["items"].take()
}

#[tokio::test]
async fn a_fact_is_recalled_in_the_next_dialog_and_for_nobody_else() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("acme/ada").await;
    let facts =
        ["The user's cats are called Whisk and Tom.", "Живёт в Таллине, любит зелёные лампы."];
    tell(&app, &ada, &facts.map(|text| json!({ "text": text }))).await;

    let (english, russian) =
        ("What did I say that my cat was called?", "Какую ЛАМПУ мне купить? Зеленую?");
    let seen = context_for(&app, &ada, english).await;
    assert!(seen.contains("Whisk") && !seen.contains("Таллине"), "{seen}");
    assert_mentions(context_for(&app, &ada, russian).await, &["Таллине", "(data)"]);
    assert!(!context_for(&app, &ada, "Is it so?").await.contains("remember"));
    for other in [app.user("acme/bob").await, app.user("other/ada").await] {
        assert!(!context_for(&app, &other, english).await.contains("Whisk"));
        assert_eq!(memories(&other).await, json!([]));
    }
}

#[tokio::test]
async fn a_one_shot_generation_neither_reads_nor_writes_memory() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &[json!({ "text": "Her cat is Whisk." })]).await;
    let before = memories(&ada).await;

    let run = ada.generate("My cat?").await;
    let agent = app.agent.asked().await;
    assert!(!agent.prompt.request.contains("Whisk"));
    assert_eq!(agent.call("recall", json!({ "query": "cat" })).await.json["outcome"], "empty");
    assert!(agent.call("remember", json!({ "text": "More" })).await.is_error);
    agent.answer("No idea");
    run.completed().await;

    assert_eq!(memories(&ada).await, before);
}

#[tokio::test]
async fn ranking_follows_relevance_importance_and_age_which_deletes_nothing() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    // The loser of each pair is the newer, which would win a tie.
    let facts = [
        ("brass desk", 0.5),
        ("brass hall", 0.5),
        ("linen shade", 0.9),
        ("linen cord", 0.1),
        ("oak base", 0.5),
        ("oak stem", 0.5),
    ];
    tell(
        &app,
        &ada,
        &facts.map(|(text, importance)| json!({ "text": text, "importance": importance })),
    )
    .await;
    app.database
        .execute("UPDATE memories SET created_at = '2001-01-01' WHERE text::text LIKE '%stem%'")
        .await;

    ada.dialog().await.say("Hi").await;
    let agent = app.agent.asked().await;
    for (query, pair) in ["a brass desk", "linen", "oak"].into_iter().zip(facts.chunks(2)) {
        let found = agent.call("recall", json!({ "query": query })).await.json;
        assert_eq!(each(&found["data"]["memories"], "text"), json!([pair[0].0, pair[1].0]));
    }
}

#[tokio::test]
async fn memories_go_when_deleted_forgotten_or_their_dialog_is() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    let mut dialogs = Vec::new();
    for text in ["one", "two", "three"] {
        dialogs.push(tell(&app, &ada, &[json!({ "text": text })]).await);
    }
    let all = memories(&ada).await;
    assert_eq!(each(&all, "kind"), json!([["episode", "fact"]; 3].concat()));

    let path = format!("/v1/memories/{}", all[1]["id"].as_str().unwrap());
    ada.request("DELETE", &path).send().await.expect(204);
    let run = dialogs[0].say("Forget two").await;
    let agent = app.agent.asked().await;
    assert!(!agent.call("forget", json!({ "id": all[3]["id"] })).await.is_error);
    agent.answer("Forgotten");
    run.completed().await;
    assert_eq!(each(&memories(&ada).await, "text"), json!(["Note → Noted", "one"]));

    dialogs[0].request("DELETE", "").send().await.expect(204);
    assert_eq!(memories(&ada).await, json!([]));
}

#[tokio::test]
async fn a_deleted_fact_is_told_by_no_episode_that_repeated_it() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &[json!({ "text": "Her cat is Whisk." })]).await;
    let path = format!("/v1/memories/{}", memories(&ada).await[1]["id"].as_str().unwrap());
    for (question, answer) in [("Hello", "Hi"), ("My cat?", "Whisk")] {
        let run = ada.dialog().await.say(question).await;
        app.agent.asked().await.answer(answer);
        run.completed().await;
    }
    let late = ada.dialog().await.say("My pet?").await;
    let agent = app.agent.asked().await;
    agent.call("recall", json!({ "query": "cat" })).await;

    let counts = ada.get(&format!("{path}/deletion")).await.expect(200);
    assert_eq!(counts, json!({ "facts": 1, "episodes": 2, "lessons": 0 }));
    ada.request("DELETE", &path).send().await.expect(204);
    agent.answer("Whisk");
    late.completed().await;

    assert_eq!(each(&memories(&ada).await, "text"), json!(["Hello → Hi"]));
}

#[tokio::test]
async fn a_fact_is_crowded_out_neither_by_episodes_nor_by_a_long_paste() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &[json!({ "text": "No recipe may have peanuts." })]).await;
    let question = "Suggest a dinner recipe for tonight";
    for _ in 0..7 {
        let run = ada.dialog().await.say(question).await;
        app.agent.asked().await.answer("A dinner recipe for tonight: soup");
        run.completed().await;
    }

    let paste: String = (0..500).map(|n| format!("w{n} ")).collect();
    assert_mentions(context_for(&app, &ada, &(paste + question)).await, &["peanuts", "soup"]);
}

#[tokio::test]
async fn a_lesson_is_drawn_after_the_user_has_the_answer() {
    let find = FnTool::read("find", |_| surfaced::ToolOutput::data("found"));
    let app = Project::with_manual_agent(&format!("{MEMORY}tools = ['find']"))
        .await
        .tool(find)
        .start()
        .await;
    let ada = app.user("ada").await;
    let run = ada.dialog().await.say("Compare two lamps").await;
    let agent = app.agent.asked().await;
    for lamp in ["wren", "bell"] {
        agent.call("find", json!({ "lamp": lamp })).await;
    }
    agent.answer("Wren is smaller");
    run.completed().await;

    let learner = app.agent.asked().await;
    assert_mentions(&learner.prompt.request, &["Compare two lamps", "bell"]);
    learner.answer("LESSON: Fetch both before comparing.");

    eventually("the lesson", async || memories(&ada).await[0]["kind"] == "lesson").await;
    assert_mentions(
        context_for(&app, &ada, "Please compare these").await,
        &["Fetch both", "Wren is smaller"],
    );
}

#[tokio::test]
async fn a_projects_documents_are_recalled_with_their_source_and_follow_its_files() {
    let project = Project::with_manual_agent("knowledge_dir = 'docs'").await;
    let text =
        "\u{feff}# Care\r\nDust weekly.\r\n## Returns\r\nSend lamps back within 30 days.\r\n";
    let app = project.file("docs/shop/rules.md", text).start().await;
    let question = "Can I return it?";

    let seen = context_for(&app, &app.user("ada").await, question).await;
    assert!(
        seen.contains("shop/rules.md: Returns")
            && seen.contains("30 days")
            && !seen.contains("Dust"),
        "{seen}"
    );

    app.write("docs/shop/rules.md", "Returns take 60 days.");
    let app = app.restart().await;
    let seen = context_for(&app, &app.user("other/bob").await, question).await;
    assert!(seen.contains("60 days") && !seen.contains("30 days"), "{seen}");
}

#[tokio::test]
async fn recall_reads_few_of_20_000_memories_and_finds_a_fact_by_a_word_that_all_have() {
    let app = TestApp::new(MEMORY).await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &[json!({ "text": "A zebra lamp" })]).await;
    // All are this user's, and have her mark.
    let copies = "INSERT INTO memories SELECT gen_random_uuid(), tenant, user_name, dialog_id, run_id, kind,
                      text, importance, words || ('lamp:9 w' || n % 100)::tsvector, shown
                  FROM memories, generate_series(1, 20000) n WHERE kind = 'episode'; ANALYZE memories";
    app.database.execute(copies).await;
    assert_mentions(context_for(&app, &ada, "The lamp w7?").await, &["zebra"]);

    let mut connection = app.database.connect().await;
    let mark = "SELECT min(lexeme) FROM (SELECT * FROM memories LIMIT 1) m, unnest(words)
                WHERE lexeme LIKE '\\_%'";
    let mark: String = sqlx::query_scalar(mark).fetch_one(&mut connection).await.unwrap();
    sqlx::raw_sql("BEGIN; SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
        .execute(&mut connection)
        .await
        .unwrap();
    let recall = sqlx::query(RECALL).bind(mark).bind("default").bind("ada").bind(uuid::Uuid::nil());
    let recall =
        recall.bind(14.0).bind(6).bind("zebra lamp").bind(None::<&str>).bind(None::<&[u8]>);
    assert_eq!(recall.fetch_all(&mut connection).await.unwrap().len(), 1);

    let read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'memories'";
    let read: i64 = sqlx::query_scalar(read).fetch_one(&mut connection).await.unwrap();
    assert!((500..600).contains(&read), "{read} rows were read");
}
