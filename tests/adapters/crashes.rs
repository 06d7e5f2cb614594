//! A real worker that is killed in the middle of a run, with a real adapter in it.

use nix::sys::signal::Signal;

use super::double::*;
use super::shop::{LAMP, Shop};
use super::stage::{Stage, TOOLS, each};
use crate::support::*;

/// Each wire gets a stage of its own, since the test kills the worker.
async fn on_both_kinds_of_loop(test: impl AsyncFn(Stage, Model)) {
    let on = async |wire| {
        let (model, shop) = (Model::start(wire).await, Shop::open().await);
        let agent = format!("[agents.a]\n{}{TOOLS}[worker]\nlease_seconds = 5", model.settings());
        test(Stage::start(Stage::project(&agent, &shop).await, shop).await, model).await;
    };
    tokio::join!(on(Wire::DeepSeek), on(Wire::Responses));
}

async fn with_another_worker(mut stage: Stage) -> Stage {
    stage.worker.end(Signal::SIGKILL).await;
    stage.worker = stage.project.worker_process().await;
    stage
}

#[tokio::test]
async fn a_write_whose_worker_is_killed_is_unknown_and_never_sent_again() {
    on_both_kinds_of_loop(async |stage, model| {
        let dialog = stage.dialog("a").await;
        // A run that went on would ask for the write again, and get its approval again.
        model.play(vec![call("order", json!({ "then": "hang" })); 2]);
        let run = dialog.say("Order it").await;
        run.approve().await;
        eventually("the write", async || !stage.shop.calls(&run).is_empty()).await;

        let stage = with_another_worker(stage).await;

        let failed = run.failed("outcome_unknown").await;
        assert_eq!(failed["error"]["retryable"], false);
        assert_eq!(each(&failed["steps"], "status"), json!(["outcome_unknown"]));
        assert_eq!(model.requests().len(), 1);

        model.play([say("I cannot tell.")]);
        dialog.say("Did it work?").await.completed().await;
        assert_mentions(model.request(0).await.body, &["outcome_unknown"]);
        assert_eq!(stage.shop.tools_called(&run), ["order"]);
    })
    .await;
}

#[tokio::test]
async fn the_next_worker_goes_on_from_the_finished_steps_and_repeats_no_write() {
    on_both_kinds_of_loop(async |stage, model| {
        let order = call("order", json!({ "lamp": "l-19" }));
        model.play([call("search", json!({})), order.clone(), say("Lost words").hang()]);
        let run = stage.dialog("a").await.say("Order it").await;
        run.approve().await;
        model.request(2).await;
        model.then([order, say("Ordered.")]);

        let stage = with_another_worker(stage).await;

        let done = run.completed().await;
        assert_eq!(run.events().await.text(), "Ordered.");
        assert_eq!(each(&done["steps"], "status"), json!(["unverified", "verified"]));
        assert_mentions(model.request(3).await.body, &[LAMP, "l-19"]);
        assert_eq!(stage.shop.tools_called(&run), ["search", "order"]);
        if !model.settings().contains("codex") {
            assert_mentions(model.request(3).await.body, &[THINKING]);
        }
    })
    .await;
}
