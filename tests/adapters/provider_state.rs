//! What a provider needs back with a call. Each double refuses a call that comes back without its
//! own provider's reasoning or signature, or with another's.

use super::double::*;
use super::shop::{LAMP, Shop};
use super::stage::{Stage, TOOLS, on_each};
use crate::support::*;

#[tokio::test]
async fn a_call_goes_back_with_its_state_at_once_after_an_approval_and_in_a_repair() {
    on_each(&Wire::THINKERS, "", "", async |scene| {
        // The call that Gemini signs is a note, which is not stored, and the read overtakes the write.
        let three = call("update_plan", json!({ "plan": [] }))
            .call("order", json!({ "lamp": "l-19" }))
            .call("search", json!({ "q": "floor" }));
        let search = call("search", json!({ "q": "desk" }));
        let run = scene.play([search, three, say("<a2ui-json>[{"), say("Ordered.")]).await;

        run.approve().await;

        let done = run.completed().await;
        assert_eq!(done["result"]["text"], "Ordered.");
        for request in [2, 3] {
            let results = scene.model.results_in(request).await;
            let asked = Value::from_iter(results.iter().map(|it| it["data"]["asked"].clone()));
            assert_eq!(asked, json!([{ "q": "desk" }, { "lamp": "l-19" }, { "q": "floor" }]));
        }
        let shown = json!([done, run.events().await.0, scene.dialog.snapshot().await]).to_string();
        assert!(!shown.contains(THINKING), "{shown}");
    })
    .await;
}

#[tokio::test]
async fn state_that_its_own_provider_refuses_is_left_out_and_the_steps_go_as_text() {
    on_each(&[Wire::Anthropic], "", "", async |scene| {
        let message = "messages.1.content.0: Invalid `signature` in `thinking` block. The block is \
                       bound to a different conversation.";
        let refusal = document(400, json!({ "type": "error", "error": { "message": message } }));
        let run = scene.play([call("order", json!({})), refusal, say("Ordered.")]).await;

        run.approve().await;

        assert_eq!(run.completed().await["result"]["text"], "Ordered.");
        let last = scene.model.request(2).await;
        assert!(last.mentions(LAMP) && !last.mentions(THINKING));
        assert_eq!(scene.shop.tools_called(&run), ["order"]);
    })
    .await;
}

#[tokio::test]
async fn one_models_state_never_goes_to_another_of_the_same_api() {
    let (first, second) =
        tokio::join!(Model::start(Wire::DeepSeek), Model::start(Wire::GeminiCompatible));
    let config = format!(
        "[agents.a]\n{}{TOOLS}retries = 0\n[agents.a.fallback]\n{}",
        first.settings(),
        second.settings()
    );
    let shop = Shop::open().await;
    let stage = Stage::start(Stage::project(&config, &shop).await, shop).await;
    first.play([call("search", json!({})), status(503), say("Ordered.")]);
    second.play([call("order", json!({ "lamp": "l-19" }))]);

    let run = stage.dialog("a").await.say("Order it").await;
    run.approve().await;

    run.completed().await;
    let (to_second, back_to_first) = (second.request(0).await, first.request(2).await);
    assert!(to_second.mentions(LAMP) && !to_second.mentions(THINKING));
    assert!(back_to_first.mentions("l-19") && !back_to_first.mentions("thought_signature"));
}
