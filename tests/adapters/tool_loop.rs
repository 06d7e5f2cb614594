//! What holds for every adapter, whether the server runs the loop or Codex does.

use surfaced::CancellationToken;

use super::double::*;
use super::shop::LAMP;
use super::stage::{each, on_each};
use crate::support::*;

#[tokio::test]
async fn a_tools_data_arrives_as_a2ui_while_the_model_still_writes() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let run = scene.play([]).await;
        let arguments = json!({ "q": "tëплый 灯", "intent": "Looking for lamps" });
        scene.model.then([say("Let me look.").call("search", arguments)]);
        let found = scene.model.results_in(1).await.remove(0);
        let (card, gate) = (found["data"]["name"].as_str().unwrap(), CancellationToken::new());
        let card = a2ui::note("lamp", card);
        let (start, rest) = card.split_at(40);
        scene.model.then([say("One:").text(start).text(rest).wait_for(&gate).text("Enjoy.")]);

        let mut events = run.watch().await;
        while !json!(events.seen.a2ui()).to_string().contains(LAMP) {
            events.until("ui.delta").await;
        }
        assert_eq!(run.read().await["status"], "running");
        gate.cancel();

        let (seen, done) = (events.until_closed().await, run.completed().await);
        assert_mentions(&a2ui::rendered(seen.a2ui()).await["lamp"], &[LAMP]);
        assert!(seen.text().starts_with("Let me look.\n\nOne:") && seen.text().ends_with("Enjoy."));
        assert_eq!(found["data"]["asked"], json!({ "q": "tëплый 灯" }));
        assert_eq!(each(&done["steps"], "intent"), json!(["Looking for lamps"]));
        assert_eq!(each(&done["steps"], "status"), json!(["unverified"]));
        assert_eq!(done["usage"], usage_of(2), "{:?}", scene.wire);
        let request = scene.model.request(0).await;
        assert!(request.headers.values().any(|value| value.to_str().unwrap().ends_with(MODEL_KEY)));
        assert_mentions(&request.body, &["with screens", "Show me lamps", "The search tool."]);
        assert!(request.body.get("reasoning_effort").is_none());
    })
    .await;
}

#[tokio::test]
async fn reads_run_together_and_each_failure_is_an_observation() {
    on_each(&Wire::ALL, "", "[limits]\ntool_result_bytes = 50000", async |scene| {
        // The shop answers neither of the first two until it has both.
        let together = call("search", json!({ "then": "meet", "n": 1 }))
            .call("search", json!({ "then": "meet", "n": 2 }));
        let mishaps = call("search", json!({ "then": "crash" }))
            .call("search", json!({ "then": "empty" }))
            .call("search", json!({ "then": "ramble" }));

        scene.play([together, mishaps, say("Done.")]).await.completed().await;

        let results = json!(scene.model.results_in(2).await);
        assert_eq!(
            each(&results, "outcome"),
            json!(["data", "data", "source_error", "empty", "data"])
        );
        assert_eq!(results[1]["data"]["asked"]["n"], 2);
        assert_eq!(results[4]["partial"], true);
        assert!((49_990..=50_010).contains(&results[4]["partial_data"].to_string().len()));
    })
    .await;
}

#[tokio::test]
async fn a_write_waits_for_approval_and_the_agent_goes_on_from_its_steps() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let search = call("search", json!({ "q": "desk" }));
        let order = say("Ordering.").call("order", json!({ "lamp": "l-19" }));
        let run = scene.play([search, order, say("Ordered.")]).await;

        assert_eq!(run.approval().await["arguments"], json!({ "lamp": "l-19" }));
        assert_eq!(scene.shop.tools_called(&run), ["search"]);
        run.approve().await;

        let done = run.completed().await;
        assert_eq!(done["result"]["text"], "Ordered.");
        assert_eq!(each(&done["steps"], "status"), json!(["unverified", "verified"]));
        assert_eq!(scene.shop.tools_called(&run), ["search", "order"]);
        assert_mentions(
            scene.model.request(2).await.body,
            &["desk", "l-19", LAMP, "result_schema"],
        );
        assert_eq!(done["usage"]["input_tokens"], 3 * INPUT_TOKENS, "{:?}", scene.wire);
    })
    .await;
}

#[tokio::test]
async fn budgets_end_a_loop_and_say_what_was_done() {
    on_each(&Wire::ALL, "", "[limits]\nsteps = 3", async |scene| {
        let run = scene.play((0..4).map(|n| call("search", json!({ "n": n })))).await;
        let failed = run.failed("step_limit").await;
        assert_mentions(&failed["error"]["message"], &["3 tool calls", "search (unverified)"]);
        assert_eq!(scene.shop.calls(&run).len(), 3);

        let run = scene.play(vec![call("search", json!({})); 3]).await;
        run.failed("repeated_step").await;
        assert_eq!(scene.shop.calls(&run).len(), 2);
    })
    .await;
}

#[tokio::test]
async fn a_cancel_interrupts_a_silent_model_or_a_hung_tool_and_leaves_no_open_call() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let run = scene.play([silence()]).await;
        let request = scene.model.request(0).await;
        run.cancel().await;
        request.abandoned().await;

        let run = scene.play([call("search", json!({ "then": "hang" }))]).await;
        run.watch().await.until("step.started").await;
        assert_eq!(each(&run.cancel().await["steps"], "status"), json!(["cancelled"]));

        // The doubles refuse a request in which a call has no result.
        scene.play([say("Hello again.")]).await.completed().await;
        assert_mentions(scene.model.request(0).await.body, &["cancelled"]);
        assert!(scene.model.results_in(0).await.is_empty());
    })
    .await;
}

#[tokio::test]
async fn an_invalid_reply_goes_back_with_its_errors_and_the_steps_so_far() {
    on_each(&Wire::ALL, "", "", async |scene| {
        let invalid =
            a2ui::surface("s", json!([{ "id": "root", "component": "Blink" }]), json!({}));
        let script = [call("search", json!({})), say(&invalid), say(&a2ui::note("s", "Mended"))];

        let run = scene.play(script).await;

        assert_mentions(&run.completed().await["result"]["a2ui"], &["Mended"]);
        assert_mentions(scene.model.request(2).await.body, &["Blink", LAMP]);
        assert_eq!(scene.shop.calls(&run).len(), 1);
    })
    .await;
}
