//! The loop that the server runs for a bare model.

use super::double::*;
use super::shop::{LAMP, Shop};
use super::stage::{Stage, each, on_each};
use crate::support::*;

const SEARCH: &str = r#"<tool_call>{"name": "search", "arguments": {"q": "desk"}}</tool_call>"#;

#[tokio::test]
async fn a_model_with_no_tool_calling_calls_in_text_and_is_told_of_a_breach() {
    on_each(&Wire::MODELS, "tool_calling = 'text'", "", async |scene| {
        let breach = || say(r#"Hm. <tool_call>{"name": "search",}</tool_call>"#);
        let (start, rest) = SEARCH.split_at(5);
        let script = [breach(), say("Looking. ").text(start).text(rest), say("Found.")];

        let run = scene.play(script).await;

        assert_eq!(run.completed().await["result"]["text"], "Looking. \n\nFound.");
        assert!(!json!(run.events().await.0).to_string().contains("tool_call"));
        assert_eq!(scene.shop.calls(&run)[0].body["arguments"], json!({ "q": "desk" }));
        let requests = scene.model.requests();
        assert!(
            requests[0].body.get("tools").is_none() && requests[0].mentions("The search tool.")
        );
        assert!(requests[1].mentions("trailing comma") && requests[2].mentions(LAMP));

        let failed = scene.play([breach(), breach(), breach()]).await.failed("agent_failed").await;
        assert_mentions(&failed["error"]["message"], &["how to use its tools"]);
    })
    .await;
}

#[tokio::test]
async fn a_call_that_makes_no_sense_is_refused_and_the_model_may_try_again() {
    // Gemini's arguments are always an object.
    on_each(&[Wire::ChatCompletions, Wire::Anthropic, Wire::OpenAi], "", "", async |scene| {
        let nonsense = call("teleport", json!({}))
            .spelled_call("search", "[1]")
            .spelled_call("search", r#"{"q": "#)
            .spelled_call("search", "");

        let run = scene.play([nonsense, say("Sorry.")]).await;

        run.completed().await;
        let results = json!(scene.model.results_in(1).await);
        assert_eq!(each(&results, "outcome"), json!(["refused", "refused", "refused", "data"]));
        assert_eq!(scene.shop.calls(&run).len(), 1);
    })
    .await;
}

#[tokio::test]
async fn reads_finish_before_a_write_of_the_same_response_pauses_the_run() {
    on_each(&Wire::MODELS, "", "", async |scene| {
        let both = call("order", json!({})).call("search", json!({}));
        let run = scene.play([both, say("As you wish.")]).await;

        let denial = json!({ "decision": "deny", "reason": "Too dear" });
        run.decide(&run.approval().await, denial).await.expect(200);

        assert_eq!(
            each(&run.completed().await["steps"], "status"),
            json!(["unverified", "denied"])
        );
        assert_mentions(scene.model.request(1).await.body, &["Too dear", LAMP]);
    })
    .await;
}

#[tokio::test]
async fn a_tool_that_is_named_like_a_providers_own_stays_ours() {
    let (model, shop) = (Model::start(Wire::Anthropic).await, Shop::open().await);
    let (settings, tool) = (model.settings(), shop.table("web_search", "read"));
    let config = format!("[agents.a]\n{settings}tools = ['web_search']\n{tool}");
    let stage = Stage::start(Stage::project(&config, &shop).await, shop).await;

    let run = stage.dialog("a").await.say("Hi").await;
    let offered = model.request(0).await.body["tools"][0]["name"].take();
    model.then([call(offered.as_str().unwrap(), json!({})), say("Done.")]);

    run.completed().await;
    assert_eq!(stage.shop.tools_called(&run), ["web_search"]);
}

#[tokio::test]
async fn the_usual_key_does_not_travel_to_another_host() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let config =
        format!("[agents.a]\nadapter = 'openai'\nmodel = 'm'\nbase_url = '{}/'", model.base_url);
    let project = Stage::project(&config, &shop).await.env("OPENAI_API_KEY", MODEL_KEY);
    let stage = Stage::start(project, shop).await;
    model.play([say("Hello.")]);

    stage.dialog("a").await.say("Hi").await.completed().await;

    assert!(!format!("{:?}", model.request(0).await.headers).contains(MODEL_KEY));
}

#[tokio::test]
async fn an_empty_answer_after_tools_is_asked_for_once_more() {
    on_each(&Wire::MODELS, "", "", async |scene| {
        let look = || say("Let me look.").call("search", json!({}));

        let run = scene.play([look(), Say::default(), say("Found.")]).await;

        assert_eq!(run.completed().await["result"]["text"], "Let me look.\n\nFound.");
        assert!(scene.model.request(2).await.mentions("last message was empty"));
        assert_eq!(scene.shop.calls(&run).len(), 1);

        // The words before a call are no answer to it.
        let run = scene.play([look(), Say::default(), Say::default()]).await;
        assert_mentions(&run.failed("agent_failed").await["error"]["message"], &["empty answer"]);
    })
    .await;
}
