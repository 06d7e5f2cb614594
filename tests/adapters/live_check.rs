//! `surfaced check --live`.

use super::double::*;
use super::shop::Shop;
use super::stage::{Stage, TOOLS};
use crate::support::*;

async fn project(wire: Wire) -> (Project, Model, Shop) {
    let (model, shop) = (Model::start(wire).await, Shop::open().await);
    let config = format!("[agents.a]\n{}{TOOLS}", model.settings());
    (Stage::project(&config, &shop).await, model, shop)
}

fn ask_for_word() -> Say {
    call("get_check_word", json!({}))
}

#[tokio::test]
async fn it_passes_an_agent_that_calls_and_draws_and_runs_none_of_its_real_tools() {
    let on = async |wire| {
        let (project, model, _shop) = project(wire).await;
        model.play([ask_for_word().call("search", json!({}))]);
        let draw_the_result = async {
            let results = model.results_in(1).await;
            assert_eq!(results[1]["outcome"], "refused");
            model.then([say(&a2ui::note("s", results[0]["detail"].as_str().unwrap()))]);
        };

        let (finished, ()) = tokio::join!(project.run(&["check", "--live"]), draw_the_result);

        assert_mentions(
            finished.succeeded(),
            &["ok      live request to a: 200 tokens in, 14 out"],
        );
        assert!(model.request(0).await.mentions("The order tool."));
    };
    tokio::join!(on(Wire::Anthropic), on(Wire::Responses));
}

#[tokio::test]
async fn it_names_what_went_wrong_in_the_providers_own_words_less_the_key() {
    let (project, model, _shop) = project(Wire::ChatCompletions).await;
    project.run(&["check"]).await.succeeded();
    assert!(model.requests().is_empty());

    for (script, words) in [
        (vec![status(401)], "401: {\"error\":{\"message\":\"Provider trouble with key [key]"),
        (vec![say("Hello.")], "did not call the tool"),
        (vec![ask_for_word(), say("<a2ui-json>[{")], "what it drew is not valid"),
        (vec![ask_for_word(), say("It is lantern.")], "did not draw the word"),
    ] {
        model.play(script);
        let finished = project.run(&["check", "--live"]).await;
        assert_mentions(&finished.stdout, &["FAILED  live request to a", words]);
        finished.failed();
    }
}
