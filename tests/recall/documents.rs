//! A project's documents: their formats, their citations, and pgvector.

use super::embedder::{Embedder, indexed};
use crate::builtins::memory::{MEMORY, context_for, tell};
use crate::support::*;

const KNOWLEDGE: &str = "knowledge_dir = 'docs'\n";

#[tokio::test]
async fn an_answer_cites_only_passages_that_its_run_was_given() {
    let embedder = Embedder::start().await;
    let config = format!("{MEMORY}{KNOWLEDGE}{}", embedder.config("first"));
    let app = (Project::with_manual_agent(&config).await)
        .file("docs/rules.md", "# Returns\nA refund takes a week.\n# Hours\nWe open at nine.")
        .file("docs/pets.html", "<p>A <b>cat</b> may come along.</p>")
        .file("docs/broken.pdf", "This is no PDF.")
        .start()
        .await;
    indexed(&app.database).await;
    let dialog = app.user("ada").await.dialog().await;

    let run = dialog.say("Can I have my money back?").await;
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["rules.md: Returns", "square brackets"]);
    agent.call("recall", json!({ "query": "kitten" })).await;
    agent.answer(
        "Pets [pets.html], a week [rules.md: Returns], nine [rules.md: Hours] [x.pdf, page 2].",
    );

    let cited = json!([
        { "source": "pets.html", "file": "pets.html" },
        { "source": "rules.md: Returns", "file": "rules.md" },
    ]);
    assert_eq!(run.completed().await["result"]["citations"], cited);
    assert_mentions(dialog.get("/messages").await, &[&cited.to_string()]);
}

#[tokio::test]
async fn a_passage_of_a_pdf_is_cited_with_its_page() {
    let pdf = std::fs::read("tests/documents/samples/terms.pdf").unwrap();
    let app = Project::with_manual_agent(KNOWLEDGE).await.file("docs/terms.pdf", pdf).start().await;

    let run = app.user("ada").await.dialog().await.say("Is it 36 months?").await;
    app.agent.asked().await.answer("Yes [terms.pdf, page 2], [terms.pdf, page 20].");

    let cited = json!([{ "source": "terms.pdf, page 2", "file": "terms.pdf", "page": 2 }]);
    assert_eq!(run.completed().await["result"]["citations"], cited);
}

#[tokio::test]
async fn a_source_is_cited_in_a_list_with_a_short_page_and_by_its_file_alone() {
    let pdf = std::fs::read("tests/documents/samples/terms.pdf").unwrap();
    let app = (Project::with_manual_agent(KNOWLEDGE).await)
        .file("docs/terms.pdf", pdf)
        .file("docs/leave.md", "# Vacation\nIt lapses in 36 months.")
        .file("docs/pay.md", "# Bonus\nIt comes in 36 months.")
        .start()
        .await;

    let run = app.user("ada").await.dialog().await.say("Is it 36 months?").await;
    app.agent.asked().await.answer(
        "Yes [leave.md: Vacation; terms.pdf, p. 2] [pay.md] [terms.pdf, p. 20], pay.md: Bonus; so.",
    );

    let cited = json!([
        { "source": "leave.md: Vacation", "file": "leave.md" },
        { "source": "terms.pdf, page 2", "file": "terms.pdf", "page": 2 },
        { "source": "pay.md", "file": "pay.md" },
    ]);
    assert_eq!(run.completed().await["result"]["citations"], cited);
}

#[tokio::test]
async fn a_line_that_begins_with_a_hash_is_never_lost() {
    let app = (Project::with_manual_agent(KNOWLEDGE).await)
        .file("docs/rooms.csv", "# of seats,Room\n4,Attic\n9,Cellar\n")
        .file("docs/notes.txt", "# of keys: 3\n# of doors: 2\n")
        .file("docs/rules.md", "# Guests\n\n## Pets\nWelcome.\n# No smoking")
        .start()
        .await;
    let ada = app.user("ada").await;

    let seen = context_for(&app, &ada, "Seats, keys, guests, smoking?").await;
    assert_mentions(&seen, &["Attic", "Cellar", "keys: 3", "doors: 2", "Guests", "No smoking"]);
    assert_mentions(&seen, &["rules.md: Pets"]);
    assert!(!seen.contains("notes.txt: of"), "{seen}");
}

#[tokio::test]
async fn a_worker_whose_reader_is_stopped_keeps_the_passages_that_another_has_stored() {
    let project = (Project::with_manual_agent(KNOWLEDGE).await)
        .file("docs/slow.html", "<p>Cats may come.</p>")
        .file("docs/gone.md", "Dogs may come.");
    project.worker().await.stop().await;

    let agent = format!("[agents.assistant]\nadapter = 'manual'\n{KNOWLEDGE}");
    project.write("surfaced.toml", format!("{agent}[files]\nread_memory_bytes = 1048576"));
    project.write("docs/slow.html", "<p>Birds may come.</p>".repeat(200_000));
    project.write("docs/gone.md", "");
    project.worker().await.stop().await;

    assert_eq!(project.database.count("knowledge").await, 1);
    assert_eq!(project.database.count("knowledge WHERE passage::text LIKE '%Cats%'").await, 1);
}

#[tokio::test]
async fn check_names_each_document_that_cannot_be_read() {
    let agent = "[agents.assistant]\nadapter = 'openai'\nmodel = 'any'\nbase_url = 'http://127.0.0.1:1/v1'\n";
    let project = (Project::new(&format!("{agent}{KNOWLEDGE}")).await)
        .file("docs/sound.txt", "We open at nine.")
        .file("docs/faq.rst", "We close at five.")
        .file("docs/blank.html", "<p></p>")
        .file("docs/broken.pdf", "This is no PDF.");

    let said = project.run(&["check"]).await.succeeded();

    assert_mentions(&said, &["WARNING agents.assistant.knowledge_dir", "blank.html is left out"]);
    assert_mentions(&said, &["broken.pdf is left out. The file is damaged", "faq.rst"]);
    assert!(!said.contains("sound.txt"), "{said}");
}

#[tokio::test]
async fn a_live_check_tries_the_embedding_model() {
    let (embedder, model) = (Embedder::start().await, TestServer::start(axum::Router::new()).await);
    let agent = "[agents.assistant]\nadapter = 'openai'\nmodel = 'any'\n";
    let config = format!("{agent}base_url = '{}/v1'\n{}", model.url, embedder.config("first"));
    let project = Project::new(&config).await.env("PATH", std::env::var("PATH").unwrap());
    let check = async || project.run(&["check", "--live"]).await.stdout;

    assert_mentions(check().await, &["ok      live request to the embedding model"]);
    *embedder.service.is_down.lock() = true;
    assert_mentions(check().await, &["FAILED  live request to the embedding model"]);
}

#[tokio::test]
#[ignore = "needs a Postgres with pgvector: run `make check-pgvector`"]
async fn pgvector_finds_a_passage_among_many_alike_and_among_20_000() {
    let embedder = Embedder::start().await;
    let other = "[agents.other]\nadapter = 'manual'\nknowledge_dir = 'more'\n";
    let own = "default_agent = 'assistant'\n[agents.assistant]\nadapter = 'manual'\n";
    let config = format!("{own}{MEMORY}{KNOWLEDGE}{other}{}", embedder.config("first"));
    let pages = |text: &str| String::from_iter((0..300).map(|n| format!("# {n}\n{text}\n")));
    let project = (Project::new(&config).await)
        .file("docs/rules.md", pages("We open at nine.") + "# Returns\nA refund takes a week.")
        .file("more/rules.md", pages("Another shop's refund."));
    project.database.execute("CREATE SCHEMA ext; CREATE EXTENSION vector SCHEMA ext").await;
    let count_calls = r#"DO $$ BEGIN
        EXECUTE format('ALTER DATABASE %I SET track_functions = "all"', current_database()); END $$"#;
    project.database.execute(count_calls).await;
    let app = project.start().await;
    let ada = app.user("ada").await;
    tell(&app, &ada, &[json!({ "text": "Her refund is late." })]).await;
    indexed(&app.database).await;

    let seen = context_for(&app, &ada, "Can I have my money back?").await;
    assert!(seen.contains("takes a week") && seen.contains("is late"), "{seen}");
    assert!(!seen.contains("Another shop"));

    // Random sketches stand in for a large handbook, of which the other shop has no part.
    let grow = "DELETE FROM knowledge WHERE passage::text NOT LIKE '%takes a week%';
        INSERT INTO embeddings (id, scope, passage_id, generation, sketch)
        SELECT gen_random_uuid(), scope, passage_id, generation, to_sketch(
            sha512(n::text::bytea) || sha512((-n)::text::bytea))
        FROM embeddings, generate_series(1, 20000) n WHERE passage_id IS NOT NULL;
        ANALYZE embeddings";
    app.database.execute(grow).await;
    assert_mentions(context_for(&app, &ada, "And my money back?").await, &["takes a week"]);
    let calls = "pg_stat_user_functions WHERE funcname = 'hamming_distance' AND calls > 20000";
    eventually("pgvector's calls to be counted", async || app.database.count(calls).await == 1)
        .await;

    app.database.execute("DROP EXTENSION vector CASCADE").await;
    assert_mentions(context_for(&app, &ada, "My money back?").await, &["takes a week"]);
}
