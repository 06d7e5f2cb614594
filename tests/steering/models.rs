//! Steering on each provider's wire, and through the real Codex.

use nix::sys::signal::Signal;
use surfaced::CancellationToken;

use super::*;
use crate::adapters::double::*;
use crate::adapters::shop::{LAMP, Shop};
use crate::adapters::stage::{Stage, TOOLS, on_each};

const WORDS: &str = "Only the brass ones";

fn times_said(request: &Asked) -> usize {
    request.body.to_string().matches(WORDS).count()
}

#[tokio::test]
async fn every_model_hears_a_message_in_its_next_request_or_else_in_the_next_run() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let (model, last_words) = (scene.model, CancellationToken::new());
        let run = scene.play([]).await;
        model.request(0).await;

        let heard = send(&scene.dialog, "steer", WORDS).await;
        model.then([call("search", json!({})), say("Brass.").wait_for(&last_words), say("Yes.")]);

        let request = model.request(1).await;
        let body = request.body.to_string();
        assert_eq!(times_said(&request), 1, "{:?}: {body}", scene.wire);
        assert!(body.find(LAMP) < body.find(WORDS), "{:?}: {body}", scene.wire);
        let too_late = send(&scene.dialog, "steer", "And a shade").await;
        last_words.cancel();
        assert_eq!(run.completed().await["result"]["text"], "Brass.");
        assert_eq!(too_late.completed().await["result"]["text"], "Yes.");
        assert_eq!(heard.read().await["merged_into"], run.id);
        assert_eq!((times_said(&model.request(2).await), model.requests().len()), (1, 3));
    })
    .await;
}

#[tokio::test]
async fn after_a_workers_crash_each_message_is_heard_once() {
    let on = async |wire| {
        let (model, shop) = (Model::start(wire).await, Shop::open().await);
        let agent = format!("[agents.a]\n{}{TOOLS}[worker]\nlease_seconds = 5", model.settings());
        let mut stage = Stage::start(Stage::project(&agent, &shop).await, shop).await;
        let dialog = stage.dialog("a").await;
        let run = dialog.say("Lamps").await;
        model.request(0).await;
        send(&dialog, "steer", WORDS).await;
        model.then([call("search", json!({})), say("Lost").hang(), say("Found.")]);
        model.request(1).await;
        let unheard = send(&dialog, "steer", "And a shade").await;

        stage.worker.end(Signal::SIGKILL).await;
        stage.worker = stage.project.worker_process().await;

        run.completed().await;
        let request = model.request(2).await;
        assert_eq!(times_said(&request), 1, "{wire:?}");
        assert!(request.mentions("And a shade"), "{wire:?}");
        assert_eq!(unheard.read().await["status"], "merged");
        assert_eq!(history(&dialog).await, json!(["Lamps", WORDS, "And a shade", "Found."]));
    };
    tokio::join!(on(Wire::DeepSeek), on(Wire::Responses));
}
