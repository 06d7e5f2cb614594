//! A provider counts tokens only at the end of a response. One that is cut off still costs them.

use nix::sys::signal::Signal;

use super::double::*;
use super::shop::Shop;
use super::stage::{Scene, Stage, on_each};
use crate::support::*;

const QUOTA: &str = "[limits]\ntokens_per_day = 20\n";
/// Of [`answer`], at four bytes each.
const ANSWER_TOKENS: u64 = 1000;

fn answer() -> Say {
    say(&format!("{}End.", "lit ".repeat(999)))
}

/// Returns once the user has read all of an answer whose end never comes.
async fn nearly_answered(dialog: &Dialog, model: &Model) -> Run {
    model.play([answer().hang()]);
    let run = dialog.say("Show me lamps").await;
    let mut events = run.watch().await;
    while !events.seen.text().contains("End") {
        events.until("text.delta").await;
    }
    run
}

/// Anthropic counts the prompt as its response begins. For the others, it is our estimate.
fn assert_prompt_is_counted(wire: Wire, input_tokens: u64) {
    match wire {
        Wire::Anthropic => assert_eq!(input_tokens, INPUT_TOKENS),
        _ => assert!(input_tokens > 500, "{wire:?} counted {input_tokens}"),
    }
}

async fn is_estimated(wire: Wire, run: &Run) {
    eventually("a count", async || run.read().await["usage"]["output_tokens"] != 0).await;
    let usage = run.read().await["usage"].take();
    assert_eq!(usage["output_tokens"], ANSWER_TOKENS);
    assert_prompt_is_counted(wire, usage["input_tokens"].as_u64().unwrap());
    let cached = if wire == Wire::Anthropic { CACHED_TOKENS } else { 0 };
    assert_eq!(usage["cached_input_tokens"].as_u64().unwrap_or(0), cached);
}

async fn is_over_quota(user: &User) {
    let reply = user.post("/v1/generations", json!({ "text": "More" })).await;
    assert_mentions(reply.refused(429, "quota_exceeded"), &["20 model tokens"]);
}

/// A dialog of a user who has spent nothing.
async fn fresh_dialog(scene: &Scene<'_>, name: &str) -> Dialog {
    let agent = format!("{:?}", scene.wire);
    let user = scene.project.user_at(&scene.dialog.user.url, &format!("{name}-{agent}")).await;
    user.dialog_with(json!({ "agent": agent })).await
}

#[tokio::test]
async fn an_answer_that_is_cancelled_or_deleted_just_before_its_end_is_counted() {
    on_each(&Wire::ALL, "", QUOTA, async |scene| {
        let dialog = fresh_dialog(&scene, "cancels").await;
        let run = nearly_answered(&dialog, scene.model).await;
        run.cancel().await;
        is_estimated(scene.wire, &run).await;
        is_over_quota(&dialog.user).await;

        let dialog = fresh_dialog(&scene, "deletes").await;
        nearly_answered(&dialog, scene.model).await;
        dialog.request("DELETE", "").send().await.expect(204);
        let input = if scene.wire == Wire::Anthropic {
            format!("= {INPUT_TOKENS}")
        } else {
            "> 500".into()
        };
        let spent = format!(
            "usage WHERE user_name = 'deletes-{:?}' AND estimated AND input_tokens {input}
                 AND output_tokens = {ANSWER_TOKENS}",
            scene.wire
        );
        eventually("a count", async || scene.project.database.count(&spent).await == 1).await;
        is_over_quota(&dialog.user).await;
    })
    .await;
}

#[tokio::test]
async fn an_answer_that_runs_out_of_time_is_counted() {
    on_each(&[Wire::Anthropic], "", &format!("{QUOTA}run_seconds = 3"), async |scene| {
        let run = nearly_answered(&scene.dialog, scene.model).await;
        assert_eq!(run.failed("timed_out").await["usage"]["output_tokens"], ANSWER_TOKENS);
        is_over_quota(&scene.dialog.user).await;
    })
    .await;
}

#[tokio::test]
async fn a_broken_stream_is_counted_and_a_request_that_was_turned_away_is_not() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let run = scene.play([answer().ending(Ending::Cut), say("Whole.")]).await;
        let output = run.completed().await["usage"]["output_tokens"].as_u64().unwrap();
        assert!(output > ANSWER_TOKENS / 3, "{:?} counted {output}", scene.wire);

        let run = scene.play([status(500), say("Whole.")]).await;
        assert_eq!(run.completed().await["usage"], usage_of(1), "{:?}", scene.wire);
    })
    .await;
}

#[tokio::test]
async fn a_stream_that_drops_before_its_first_word_is_counted_and_an_error_event_is_not() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let input_after = async |ending| {
            let run = scene.play([Say::default().ending(ending), say("Whole.")]).await;
            run.completed().await["usage"]["input_tokens"].as_u64().unwrap()
        };
        assert_prompt_is_counted(scene.wire, input_after(Ending::Cut).await - INPUT_TOKENS);
        assert_eq!(input_after(Ending::Overloaded).await, INPUT_TOKENS, "{:?}", scene.wire);
    })
    .await;
}

#[tokio::test]
async fn a_request_that_cannot_connect_is_not_counted() {
    let not_listening = tokio::net::TcpSocket::new_v4().unwrap();
    not_listening.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let config = format!(
        "[agents.a]\nadapter = 'openai'\nmodel = 'm'\nretries = 0\nbase_url = 'http://{}/v1'\n",
        not_listening.local_addr().unwrap()
    );
    let shop = Shop::open().await;
    let stage = Stage::start(Stage::project(&config, &shop).await, shop).await;

    let run = stage.dialog("a").await.say("Show me lamps").await;

    run.events().await;
    let failed = run.read().await;
    assert_mentions(&failed["error"]["message"], &["connection to the model failed"]);
    assert_eq!(failed["usage"]["input_tokens"], 0);
}

#[tokio::test]
async fn an_answer_whose_worker_loses_its_lease_or_is_shut_down_is_counted() {
    let (model, shop) = (Model::start(Wire::Anthropic).await, Shop::open().await);
    let config =
        format!("[agents.a]\n{}[worker]\nlease_seconds = 3\ndrain_seconds = 1\n", model.settings());
    let stage = Stage::start(Stage::project(&config, &shop).await, shop).await;
    let run = nearly_answered(&stage.dialog("a").await, &model).await;

    stage.project.run(&["queue", "pause"]).await.succeeded();
    stage.worker.signal(Signal::SIGSTOP);
    eventually("a lost lease", async || run.read().await["status"] == "queued").await;
    stage.worker.signal(Signal::SIGCONT);
    is_estimated(Wire::Anthropic, &run).await;

    run.cancel().await;
    stage.project.run(&["queue", "resume"]).await.succeeded();
    let run = nearly_answered(&stage.dialog("a").await, &model).await;
    stage.worker.end(Signal::SIGTERM).await;
    is_estimated(Wire::Anthropic, &run).await;
}
