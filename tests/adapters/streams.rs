//! Chat Completions as servers really stream it.

use surfaced::CancellationToken;

use super::double::*;
use super::stage::{Scene, on_each};
use crate::support::*;

async fn on_chat(test: impl AsyncFn(Scene)) {
    on_each(&[Wire::ChatCompletions], "retries = 1", "", test).await;
}

/// A stream of these deltas that ends with no `[DONE]`.
fn deltas(deltas: impl IntoIterator<Item = Value>, finish_reason: &str) -> Say {
    let choices = deltas.into_iter().map(|delta| json!({ "delta": delta }));
    let last = json!({ "delta": {}, "finish_reason": finish_reason });
    events(choices.chain([last]).map(|choice| json!({ "choices": [choice] })))
}

#[tokio::test]
async fn a_call_is_made_once_though_it_lacks_an_index_an_id_a_finish_reason_or_a_stream() {
    on_chat(async |scene| {
        let function = json!({ "name": "search", "arguments": "{\"lamp\": \"wren\"}" });
        let whole = json!({ "tool_calls": [{ "id": "call_wren", "type": "function", "function": function }] });
        let unstreamed = json!({ "choices": [{ "message": whole, "finish_reason": "tool_calls" }] });
        for response in [
            deltas([json!({ "content": "Let me look." }), whole.clone()], "tool_calls"),
            deltas([json!({ "tool_calls": [{ "index": 3, "function": function }] })], "stop"),
            deltas([json!({ "function_call": function })], "function_call"),
            document(200, unstreamed),
        ] {
            let run = scene.play([response, say("In stock.")]).await;

            assert_mentions(&run.completed().await["result"]["text"], &["In stock."]);
            let calls = scene.shop.calls(&run);
            assert_eq!((calls.len(), &calls[0].body["arguments"]), (1, &json!({ "lamp": "wren" })));
        }
    })
    .await;
}

#[tokio::test]
async fn a_call_that_the_server_announces_and_never_sends_is_not_dropped_in_silence() {
    on_chat(async |scene| {
        let promise = deltas([json!({ "content": "Let me look." })], "tool_calls");

        let failed = scene.play([promise.clone(), promise]).await.failed("agent_failed").await;

        assert_mentions(&failed["error"]["message"], &["malformed"]);
        assert_eq!(scene.model.requests().len(), 2);
    })
    .await;
}

#[tokio::test]
async fn a_stream_that_closes_after_its_finish_reason_is_whole() {
    on_chat(async |scene| {
        let run = scene.play([deltas([json!({ "content": "We open at nine." })], "stop")]).await;

        assert_eq!(run.completed().await["result"]["text"], "We open at nine.");
        assert_eq!(scene.model.requests().len(), 1);
    })
    .await;
}

fn answer(surface: &str) -> String {
    format!("\n\nThe Wren suits you.\n{}", a2ui::note(surface, "Wren, 49"))
}

async fn is_the_answer_alone(scene: &Scene<'_>, run: &Run) -> Seen {
    let (done, seen) = (run.completed().await, run.events().await);
    assert_eq!(done["result"]["text"], "The Wren suits you.");
    assert_eq!(seen.text().trim(), "The Wren suits you.");
    let drawn = done["result"]["a2ui"].to_string();
    assert!(drawn.contains("Wren, 49") && !drawn.contains("Perhaps"), "{drawn}");
    assert_eq!(scene.model.requests().len(), 1);
    seen
}

#[tokio::test]
async fn thinking_in_tags_is_neither_shown_nor_read_as_ui() {
    on_each(&Wire::MODELS, "", "", async |scene| {
        let draft = a2ui::note("s", "Perhaps this");
        let thoughts = ["Perhaps the cheap one.", "Perhaps an <a2ui-json> block.", &draft];
        for (surface, thinking) in ["a", "b", "c"].into_iter().zip(thoughts) {
            let reply = say("<thi").text("nk>\n").text(thinking).text("\n</th").text("ink>");

            let run = scene.play([reply.text(&answer(surface))]).await;

            let seen = is_the_answer_alone(&scene, &run).await;
            assert!(!json!(seen.0).to_string().contains("Perhaps"));
        }
    })
    .await;
}

#[tokio::test]
async fn thinking_with_no_opening_tag_is_taken_back_once_and_from_then_on_held_back() {
    on_chat(async |scene| {
        let gate = CancellationToken::new();
        let reply =
            say("Perhaps the cheap one.").wait_for(&gate).text("\n</think>").text(&answer("s"));
        let run = scene.play([reply]).await;
        run.watch().await.until("text.delta").await;
        gate.cancel();
        is_the_answer_alone(&scene, &run).await;

        // No closing tag ever comes, so only holding back can keep this from the user.
        let run = scene.play([say("Perhaps the dear one.").ending(Ending::TokenLimit)]).await;
        run.failed("agent_failed").await;
        assert!(!json!(run.events().await.0).to_string().contains("Perhaps"));

        let run = scene.play([say("No thinking today.")]).await;
        assert_eq!(run.completed().await["result"]["text"], "No thinking today.");
    })
    .await;
}
