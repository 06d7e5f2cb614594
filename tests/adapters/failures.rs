//! A provider that fails. Users get a plain message, and the log gets the provider's.

use std::time::Duration;

use super::double::*;
use super::shop::{LAMP, Shop};
use super::stage::{Scene, Stage, TOOLS, on_each};
use crate::support::*;

async fn fails(scene: &Scene<'_>, script: Vec<Say>, message: &str, retryable: bool) {
    let requests = script.len();
    let run = scene.play(script.into_iter().chain([say("One request too many.")])).await;
    let error = run.failed("agent_failed").await["error"].take();
    let context = format!("{:?}: {error}", scene.wire);
    assert!(error["message"].as_str().unwrap().contains(message), "{context}");
    assert_eq!(error["retryable"], retryable, "{context}");
    assert_eq!(scene.model.requests().len(), requests, "{context}");
    assert!(!json!(run.events().await.0).to_string().contains("Provider trouble"));
}

#[tokio::test]
async fn a_busy_provider_is_asked_again_after_the_pause_that_it_names() {
    on_each(&Wire::MODELS, "", "", async |scene| {
        let script = [status(429).header("retry-after", "2"), status(503), say("At last.")];

        assert_eq!(scene.play(script).await.completed().await["result"]["text"], "At last.");

        let at: Vec<_> = scene.model.requests().iter().map(|request| request.at).collect();
        assert!(at[1] - at[0] >= Duration::from_secs(2));
        assert!(at[2] - at[1] >= Duration::from_millis(750), "the second pause is twice the first");
    })
    .await;
}

#[tokio::test]
async fn what_a_broken_stream_had_shown_is_taken_back() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let look = say("Looking.").call("search", json!({}));
        let broken = |ending| say(&a2ui::note("half", "Half")).ending(ending);
        let script = [look, broken(Ending::Cut), broken(Ending::Overloaded), say("Whole.")];

        let run = scene.play(script).await;

        let (done, seen) = (run.completed().await, run.events().await);
        assert_eq!(done["result"], json!({ "text": "Looking.\n\nWhole.", "a2ui": [] }));
        assert_eq!(seen.text(), "Looking.\n\nWhole.");
        assert_eq!(scene.shop.calls(&run).len(), 1);
    })
    .await;
}

#[tokio::test]
async fn each_failure_of_a_model_is_told_plainly_and_only_a_passing_one_is_retried() {
    on_each(&Wire::MODELS, "retries = 1", "", async |scene| {
        let elsewhere = status(307).header("location", &scene.model.base_url);
        let long_pause = status(429).header("retry-after", "3600");
        for (script, message, retryable) in [
            (vec![status(400)], "refused the request", false),
            (vec![status(401)], "refused this server's key", false),
            (vec![elsewhere], "refused the request", false),
            (vec![status(500), status(529)], "busy", true),
            (vec![long_pause], "busy", true),
            (vec![say("Once upon").ending(Ending::TokenLimit)], "cut off", false),
            (vec![call("search", json!({})).ending(Ending::TokenLimit)], "cut off", false),
            (vec![say("Well").ending(Ending::Filtered)], "declined", false),
            (vec![Say::default()], "empty", true),
        ] {
            fails(&scene, script, message, retryable).await;
        }
        let log = scene.worker.logs("Provider trouble with key [key]").await;
        assert!(!log.contains(MODEL_KEY));
    })
    .await;
}

#[tokio::test]
async fn each_failure_under_codex_is_told_plainly_and_a_lasting_one_at_once() {
    on_each(&[Wire::Responses], "retries = 1", "", async |scene| {
        // A retry that the script has no response for would wait for ever.
        for (script, message) in [
            (vec![status(400)], "refused the request"),
            (vec![status(401)], "refused this server's key"),
            (vec![status(500); 2], "busy"),
            (vec![say("Once upon").ending(Ending::TokenLimit)], "cut off"),
            (vec![say("Well").ending(Ending::Filtered)], "declined"),
            (vec![Say::default()], "empty"),
        ] {
            let failed = scene.play(script).await.failed("agent_failed").await;
            assert_mentions(&failed["error"]["message"], &[message]);
        }
        let log = scene.worker.logs("Provider trouble with key [key]").await;
        assert!(!log.contains(MODEL_KEY));
    })
    .await;
}

#[tokio::test]
async fn a_whole_message_that_codex_retries_after_is_shown_once() {
    on_each(&[Wire::Responses], "", "", async |scene| {
        for (retried, shown) in [(say("Anew."), "Anew."), (Say::default(), "At first.")] {
            let run = scene.play([say("At first.").ending(Ending::CutLate), retried]).await;
            assert_eq!(run.completed().await["result"]["text"], shown);
        }
    })
    .await;
}

#[tokio::test]
async fn a_silent_model_times_out() {
    on_each(&Wire::MODELS, "silence_seconds = 2", "", async |scene| {
        fails(&scene, vec![silence()], "stopped answering", true).await;
        fails(&scene, vec![say("Well").hang()], "stopped answering", true).await;
    })
    .await;
}

#[tokio::test]
async fn a_fallback_takes_over_with_the_calls_so_far_but_not_after_a_refusal() {
    let (first, shop) = (Model::start(Wire::Anthropic).await, Shop::open().await);
    let (mut agents, mut seconds) = ("default_agent = 'Gemini'\n".to_owned(), Vec::new());
    for wire in Wire::MODELS {
        let second = Model::start(wire).await;
        agents += &format!("[agents.{wire:?}]\n{}{TOOLS}retries = 0\n", first.settings());
        agents += &format!("[agents.{wire:?}.fallback]\n{}", second.settings());
        seconds.push((format!("{wire:?}"), second));
    }
    let stage = Stage::start(Stage::project(&agents, &shop).await, shop).await;

    for (agent, second) in seconds {
        let dialog = stage.dialog(&agent).await;
        first.play([say("First.").call("search", json!({})), status(503)]);
        second.play([say("Second.")]);
        let run = dialog.say("Lamps").await;
        assert_eq!(run.completed().await["result"]["text"], "Second.");
        assert_mentions(second.request(0).await.body, &[LAMP]);
        assert_eq!(stage.shop.calls(&run).len(), 1);

        first.play([say("No").ending(Ending::Filtered)]);
        dialog.say("Worse").await.failed("agent_failed").await;
        assert_eq!(second.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_spent_quota_or_an_unknown_model_is_named_and_not_asked_again() {
    on_each(&Wire::ALL, "retries = 1", "", async |scene| {
        let error = |status, kind: &str, message: &str| {
            document(status, json!({ "error": { "type": kind, "code": kind, "message": message } }))
        };
        for (refusal, message) in [
            (
                error(429, "insufficient_quota", "You exceeded your current quota."),
                "used up its quota",
            ),
            (
                error(400, "invalid_request_error", "Your credit balance is too low."),
                "used up its quota",
            ),
            (error(402, "unknown_error", "Pay first."), "used up its quota"),
            (error(404, "not_found_error", "model: lamp-1"), "does not know the model"),
        ] {
            fails(&scene, vec![refusal], message, false).await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_blocked_prompt_or_a_cut_off_answer_is_sent_neither_again_nor_to_the_fallback() {
    let spare = Model::start(Wire::ChatCompletions).await;
    let fallback = format!("fallback = {{ {} }}", spare.settings().trim().replace('\n', ", "));
    on_each(&[Wire::Gemini, Wire::AzureDeployment], &fallback, "", async |scene| {
        let blocked = match scene.wire {
            Wire::Gemini => events([json!({ "promptFeedback": { "blockReason": "OTHER" } })]),
            _ => document(400, json!({ "error": { "code": "content_filter", "param": "prompt" } })),
        };
        fails(&scene, vec![blocked], "declined", false).await;
        fails(&scene, vec![say("Once upon").ending(Ending::TokenLimit)], "cut off", false).await;
    })
    .await;
    assert!(spare.requests().is_empty());
}
