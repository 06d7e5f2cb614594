//! A run's timeline, and the prompts that are kept with it.

use super::{PRICED, columns, tokens};
use crate::adapters::double::*;
use crate::adapters::stage::on_each;
use crate::builtins::memory::{MEMORY, memories, tell};
use crate::operations::printed;
use crate::support::*;

const KEEP: &str = "[prompts]\nkeep = true\n";

async fn shown(project: &Project, run: &Run) -> Value {
    printed(project, &["runs", "show", &run.id]).await
}

fn types(shown: &Value) -> String {
    let entries = shown["timeline"].as_array().unwrap().iter();
    Vec::from_iter(entries.map(|entry| entry["type"].as_str().unwrap())).join(" ")
}

fn entries(shown: &Value, kind: &str) -> Value {
    let all = shown["timeline"].as_array().unwrap().iter();
    all.filter(|entry| entry["type"] == kind).cloned().collect()
}

#[tokio::test]
async fn each_request_is_there_as_it_was_sent_with_its_retries_and_without_the_key() {
    on_each(&Wire::ALL, "", KEEP, async |scene| {
        let (bad, edit) = (
            "<ui card>\nText Fine\nButon Save|primary\n</ui>",
            "<ui card edit>\n2: Text Ok\n</ui>",
        );
        let script = [status(500), call("search", json!({ "query": "lamp" })), say(bad), say(edit)];
        let run = scene.play(script).await;
        run.ended().await;

        let shown = shown(&scene.project, &run).await;
        let requests = entries(&shown, "model_request");
        assert_eq!(
            types(&shown),
            "work context model_request model_request step model_request refused_reply \
             context model_request",
            "{:?}",
            scene.wire
        );
        assert_eq!(
            columns(&requests, &["ended_as"]),
            json!([["failed"], ["answered"], ["answered"], ["answered"]])
        );
        assert_eq!(requests[1]["usage"], usage_of(1));
        assert_eq!(requests[1]["prompt"]["received"]["tool_calls"][0]["name"], "search");
        assert_eq!(requests[2]["prompt"]["received"]["text"], bad);
        assert_mentions(&entries(&shown, "context")[0]["prompt"], &["Show me lamps", "order"]);
        let (step, refused) = (&entries(&shown, "step")[0], &entries(&shown, "refused_reply")[0]);
        assert!(step["seconds"].is_number() && !step["result"].is_null(), "{step}");
        assert_eq!(
            refused["faults"][0]["line"],
            json!({ "number": 2, "text": "Buton Save|primary" })
        );
        assert!(!scene.project.database.dump().await.contains(MODEL_KEY));
        // Codex makes its requests itself.
        if scene.wire != Wire::Responses {
            assert_eq!((&requests[0]["status"], &requests[1]["retry"]), (&json!(500), &json!(1)));
            assert_mentions(&requests[0]["error"], &["Provider trouble with key [key]"]);
            for (number, asked) in scene.model.requests().iter().enumerate() {
                assert_eq!(requests[number]["prompt"]["sent"], asked.body);
            }
            assert_mentions(&requests[2]["prompt"]["received"]["events"], &["\\\""]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_forgotten_fact_leaves_the_kept_prompts_and_no_run_under_way_brings_it_back() {
    let helper =
        "delegates = ['helper']\n[agents.helper]\nadapter = 'manual'\ndelegate_only = true\n";
    let app = TestApp::new(&format!("{MEMORY}{helper}{KEEP}")).await;
    let (ada, bob) = (app.user("ada").await, app.user("bob").await);
    let kept = async |words: &str| {
        app.database.count(&format!("prompts WHERE prompt::text LIKE '%{words}%'")).await
    };
    tell(&app, &ada, &[json!({ "text": "Her cat is Whisk." })]).await;
    app.agent.reply_in(&bob.dialog().await, "Hello.").await;
    let dialog = ada.dialog().await;
    let run = dialog.say("What is my cat called?").await;
    let parent = app.agent.asked().await;
    parent.reply.write("Let me see. ");
    eventually("a kept prompt", async || kept("Whisk").await == 1).await;
    app.database
        .execute("CREATE TABLE public.copies AS SELECT * FROM prompts WHERE user_name = 'ada'")
        .await;

    let all = memories(&ada).await;
    let fact = all.as_array().unwrap().iter().find(|it| it["kind"] == "fact").unwrap();
    let path = format!("/v1/memories/{}", fact["id"].as_str().unwrap());
    ada.request("DELETE", &path).send().await.expect(204);

    assert_eq!(kept("Whisk").await, 0);
    parent.begin_call("delegate", json!({ "agent": "helper", "task": "Spell Whisk" }));
    app.agent.asked().await.answer("It has five letters.");
    app.agent.asked().await.answer("I have asked.");
    run.completed().await;
    assert_eq!((kept("Whisk").await, kept("").await), (0, 1), "only Bob's is left");

    app.agent.reply_in(&ada.dialog().await, "Hello.").await;
    // As a commit at the very moment of the deletion would.
    app.database.execute("INSERT INTO prompts SELECT * FROM copies").await;
    eventually("upkeep", async || kept("Whisk").await == 0).await;
    assert_eq!(kept("").await, 2, "a later run keeps its prompt");
}

#[tokio::test]
async fn runs_are_found_by_their_rating_and_shown_with_its_comment() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let mut ids = Vec::new();
    for (rating, comment) in [("down", "Too dim\0\u{1b}"), ("up", r#"Not "rating":"down""#)] {
        let id = id_of(&app.agent.reply_in(&dialog, "Hello.").await);
        let request = dialog.user.request("PUT", &format!("/v1/runs/{id}/feedback"));
        request.json(&json!({ "rating": rating, "comment": comment })).send().await.expect(200);
        ids.push(id);
    }
    app.agent.reply_in(&dialog, "Nobody rates this.").await;

    for (rating, id) in ["down", "up"].into_iter().zip(&ids) {
        let found = printed(&app, &["runs", "list", "--rating", rating]).await;
        assert_eq!(columns(&found, &["id"]), json!([[id]]));
    }
    let text = app.run(&["runs", "show", "--rating", "down"]).await.succeeded();
    assert_mentions(
        text,
        &[ids[0].as_str(), "answer          Hello.", "rating          down", r"Too dim\u{0}\u{1b}"],
    );
    assert_mentions(
        app.run(&["runs", "case", "--rating", "down"]).await.succeeded(),
        &[ids[0].as_str()],
    );
    assert_mentions(
        app.run(&["runs", "list", "--rating", "meh"]).await.stderr,
        &["`up` or `down`"],
    );
}

#[tokio::test]
async fn a_key_that_a_user_quotes_is_in_no_kept_prompt() {
    on_each(&[Wire::Anthropic], "", KEEP, async |scene| {
        scene.model.play([say("Keep that to yourself.")]);
        scene.dialog.say(&format!("Is {MODEL_KEY} right?")).await.completed().await;

        let hidden = "prompts WHERE prompt::text LIKE '%Is [secret] right?%'";
        let database = &scene.project.database;
        assert_eq!((database.count(hidden).await, database.count("prompts").await), (2, 2));
    })
    .await;
}

#[tokio::test]
async fn production_keeps_no_prompt_and_shows_a_user_no_timeline() {
    on_each(&[Wire::Anthropic], "", "", async |scene| {
        let run = scene.play([status(404)]).await;
        let seen_by_user = run.failed("agent_failed").await;

        let text = scene.project.run(&["runs", "show", &run.id, "--full"]).await.succeeded();

        assert_mentions(&text, &["model request", "failed with 404", "Provider trouble"]);
        assert_eq!(text.matches("Provider trouble").count(), 1, "{text}");
        assert!(!text.contains("its prompt") && !seen_by_user.to_string().contains("trouble"));
        assert_eq!(scene.project.database.count("prompts").await, 0);
        run.request("GET", "/timeline").send().await.refused(404, "not_found");
    })
    .await;
}

#[tokio::test]
async fn dev_keeps_prompts_shows_them_to_their_user_alone_and_deletes_old_ones() {
    let project = Project::new("[agents.a]\nadapter = 'scripted'\nreply_file = 'r'").await;
    let project = project.file("r", "Hi");
    let mut command = project.command(&["dev", "--listen", "127.0.0.1:0"]);
    let process = Process::start(&mut command, "API listening on").await;
    let local = User::new(&process.url, None);
    let (old, new) = (local.generate("Marigold").await, local.generate("Foxglove").await);
    tokio::join!(old.completed(), new.completed());
    let timeline = async |run: &Run| run.request("GET", "/timeline").send().await.expect(200);

    assert_eq!(timeline(&old).await, shown(&project, &old).await);
    assert_mentions(&entries(&timeline(&old).await, "context")[0]["prompt"], &["Marigold"]);
    let bob = project.user_at(&process.url, "bob").await;
    bob.get(&format!("/v1/runs/{}/timeline", old.id)).await.refused(404, "not_found");
    let export = project.run(&["user", "export", "--user", "local"]).await.succeeded();
    assert!(export.lines().any(|row| row.contains("\"prompts\"") && row.contains("Marigold")));

    let age = "UPDATE prompts SET created_at = now() - interval '7 days' WHERE run_id";
    project.database.execute(&format!("{age} = '{}'", old.id)).await;
    eventually("the deletion", async || project.database.count("prompts").await == 1).await;
    assert!(entries(&timeline(&old).await, "context")[0].get("prompt").is_none());
    project.run(&["user", "erase", "--user", "local", "--apply"]).await.succeeded();
    assert!(!project.database.dump().await.contains("Foxglove"));
}

#[tokio::test]
async fn a_run_that_waited_for_a_delegate_is_resumed_and_has_its_timeline_and_cost() {
    let helper = format!("[agents.helper]\nadapter = 'manual'\ndelegate_only = true\n{PRICED}");
    let app = TestApp::new(&format!("{PRICED}delegates = ['helper']\n{helper}")).await;
    let run = app.user("ada").await.generate("Hi").await;
    let parent = app.agent.asked().await;
    parent.reply.count(tokens(100, 0));
    parent.begin_call("delegate", json!({ "agent": "helper", "task": "Count the lamps" }));
    let child = app.agent.asked().await;
    child.reply.count(tokens(20, 0));
    child.answer("Three.");
    app.agent.asked().await.answer("There are three.");
    run.completed().await;

    let shown = shown(&app, &run).await;

    let work = columns(&entries(&shown, "work"), &["begins", "attempt"]);
    assert_eq!(work, json!([["started", 1], ["resumed", 1]]));
    assert_eq!(columns(&json!([shown]), &["restarts", "total_cost"]), json!([[0, 0.12]]));
    let delegated = &entries(&shown, "step")[0]["delegated"];
    assert_eq!(types(delegated), "work context model_request");
    let text = app.run(&["runs", "show", &run.id]).await.succeeded();
    assert!(text.contains("resumed") && !text.contains("attempt 2"), "{text}");
    let by_agent = printed(&app, &["usage", "--by", "agent"]).await;
    assert_eq!(
        columns(&by_agent, &["agent", "cost"]),
        json!([["assistant", 0.1], ["helper", 0.02]])
    );
}

#[tokio::test]
async fn a_renderers_error_is_noted_once_on_the_run_that_drew_the_surface() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let drew = app.agent.reply_in(&dialog, &a2ui::note("memo", "A note")).await;
    let later = app.agent.reply_in(&dialog, "Only words.").await;

    for surface in ["memo", "memo", "unknown\0"] {
        let error = json!({ "code": "X", "surfaceId": surface, "message": "It cannot be drawn" });
        dialog.request("POST", "/errors").json(&json!({ "error": error })).send().await.expect(204);
    }

    for (run, surface) in [(drew, "memo"), (later, "unknown\0")] {
        let errors =
            entries(&printed(&app, &["runs", "show", &id_of(&run)]).await, "renderer_error");
        assert_eq!(errors.as_array().unwrap().len(), 1);
        assert_eq!(errors[0]["error"]["surfaceId"], surface);
    }
}

#[tokio::test]
async fn it_says_which_turns_were_summarised_and_the_summary_is_counted() {
    on_each(&[Wire::Anthropic], "", "[limits]\nhistory_bytes = 6000", async |scene| {
        let (project, mut last) = (&scene.project, None);
        scene.model.play(vec![say("Noted."); 20]);
        for _ in 1..=6 {
            last.insert(scene.dialog.say(&"I like lamps. ".repeat(120)).await).completed().await;
            eventually("the summaries", async || project.database.count("outbox").await == 0).await;
        }

        let context = entries(&shown(project, &last.unwrap()).await, "context")[0].take();

        let through = context["summarised_turns"]["end"].as_u64().unwrap();
        assert_eq!(context["kept_turns"], json!({ "start": through + 1, "end": 5 }));
        let requests = scene.model.requests().len() as u64;
        assert!(requests > 6);
        assert_eq!(printed(project, &["usage"]).await[0]["input_tokens"], requests * INPUT_TOKENS);

        let fresh = json!({ "type": "message", "text": "Hi", "fresh_context": true });
        let fresh = scene.dialog.user.accepted(scene.dialog.command(fresh).send().await);
        fresh.completed().await;
        let contexts = entries(&shown(project, &fresh).await, "context");
        assert_eq!(columns(&contexts, &["summarised_turns", "kept_turns"]), json!([[null, null]]));
    })
    .await;
}
