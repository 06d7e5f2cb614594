//! What goes into a request to a model: settings, schemas and cache marks.

use super::double::*;
use super::shop::Shop;
use super::stage::{Stage, TOOLS, on_each};
use crate::support::*;

#[tokio::test]
async fn each_setting_reaches_each_api_under_its_own_name() {
    let keys = "temperature = 0.2\neffort = 'low'\nmax_output_tokens = 900\n\
                headers_env = { X-Gateway-Key = 'TEST_MODEL_KEY' }\n\
                extra_body = { thinking = { type = 'disabled' }, generationConfig = { topK = 3 } }";
    on_each(&Wire::MODELS, keys, "", async |scene| {
        scene.play([say("Hello.")]).await.completed().await;

        let Asked { body, headers, .. } = scene.model.request(0).await;
        let places = match scene.wire {
            Wire::Anthropic => ["/temperature", "/output_config/effort", "/max_tokens"],
            Wire::OpenAi => ["/temperature", "/reasoning/effort", "/max_output_tokens"],
            Wire::Gemini => [
                "/generationConfig/temperature",
                "/generationConfig/thinkingConfig/thinkingLevel",
                "/generationConfig/maxOutputTokens",
            ],
            _ => ["/temperature", "/reasoning_effort", "/max_tokens"],
        };
        assert_eq!(json!(places.map(|place| body.pointer(place))), json!([0.2, "low", 900]));
        assert_eq!(body["thinking"], json!({ "type": "disabled" }));
        assert_eq!(body["generationConfig"]["topK"], 3);
        assert_eq!(headers["x-gateway-key"], MODEL_KEY);
    })
    .await;
}

#[tokio::test]
async fn a_server_that_wants_tools_sent_to_the_responses_api_gets_them_there_from_then_on() {
    let (model, shop) = (Model::start(Wire::OpenAi).await, Shop::open().await);
    let settings = model.settings().replace("api = 'responses'", "");
    let project = Stage::project(&format!("[agents.a]\n{settings}{TOOLS}"), &shop).await;
    let stage = Stage::start(project, shop).await;
    model.play([
        say("This request is refused."),
        call("search", json!({})),
        say("One."),
        say("Two."),
    ]);

    let dialog = stage.dialog("a").await;
    assert_eq!(dialog.say("Lamps").await.completed().await["result"]["text"], "One.");
    assert_eq!(dialog.say("More").await.completed().await["result"]["text"], "Two.");
}

#[tokio::test]
async fn a_schema_with_choices_at_its_root_is_offered_flat_and_still_enforced() {
    let (model, shop) = (Model::start(Wire::Anthropic).await, Shop::open().await);
    let branch = |name| {
        format!("{{ properties = {{ {name} = {{ type = 'string' }} }}, required = ['{name}'] }}")
    };
    let schema = format!("{{ type = 'object', oneOf = [{}, {}] }}", branch("id"), branch("name"));
    let tool = shop.table("find", "read").replace("{ type = 'object' }", &schema);
    let config = format!("[agents.a]\n{}tools = ['find']\n{tool}", model.settings());
    let stage = Stage::start(Stage::project(&config, &shop).await, shop).await;
    model.play([call("find", json!({})).call("find", json!({ "id": "l-19" })), say("Found.")]);

    let run = stage.dialog("a").await.say("Find it").await;

    run.completed().await;
    let offered = model.request(0).await.body["tools"][0].take();
    assert_eq!(offered["input_schema"]["properties"]["name"], json!({ "type": "string" }));
    assert_eq!(model.results_in(1).await[0]["outcome"], "refused");
    assert_eq!(stage.shop.calls(&run).len(), 1);
}

/// Each block that has a cache mark.
fn marked(value: &Value) -> Vec<String> {
    match value {
        Value::Object(block)
            if block.contains_key("cache_control")
                || block.contains_key("prompt_cache_breakpoint") =>
        {
            vec![value.to_string()]
        }
        Value::Object(fields) => fields.values().flat_map(marked).collect(),
        Value::Array(items) => items.iter().flat_map(marked).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn the_system_prompt_the_history_and_the_last_message_are_marked_for_the_cache() {
    on_each(
        &[Wire::Anthropic, Wire::OpenRouter, Wire::OpenAi, Wire::Groq],
        "",
        "",
        async |scene| {
            for text in ["Alpha?", "Beta?", "Gamma?"] {
                scene.model.play([say("Yes.")]);
                scene.dialog.say(text).await.completed().await;
            }

            scene
                .play([call("search", json!({ "q": "Delta" })), say("Found.")])
                .await
                .completed()
                .await;

            let marks = marked(&scene.model.request(1).await.body);
            let ends = ["with screens", "Beta?", "Gamma?", "Delta"];
            let expected = match scene.wire {
                Wire::Groq => &[][..],
                // OpenAI marks the last message itself.
                Wire::OpenAi => &ends[..3],
                _ => &ends,
            };
            assert_eq!(marks.len(), expected.len(), "{:?}", scene.wire);
            assert!(expected.iter().all(|end| marks.iter().any(|mark| mark.contains(end))));
        },
    )
    .await;
}
