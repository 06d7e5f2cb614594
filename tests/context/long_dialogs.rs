//! No dialog gets stuck on its size.

use super::small_model::{Request, SmallModel};
use crate::support::*;

/// Returns the requests that answered a turn.
async fn talk(model: &SmallModel, turns: usize) -> Vec<Request> {
    let dialog = model.app.user("ada").await.dialog().await;
    dialog.say("My customer number is FACT4711").await.completed().await;
    for turn in 2..=turns {
        if turn == turns {
            model.has_written_its_summaries().await;
        }
        dialog.say("Show me more lamps").await.completed().await;
    }
    let mut requests = model.requests();
    requests.retain(|request| !request.is_refused && !request.is_for_summary);
    assert_mentions(&requests.last().unwrap().text, &["A summary of turns 1 to", "FACT4711"]);
    requests
}

fn refusals(model: &SmallModel) -> usize {
    model.requests().iter().filter(|request| request.is_refused).count()
}

#[tokio::test]
async fn two_hundred_turns_fit_a_window_of_8000_tokens_that_one_refusal_teaches() {
    let model = SmallModel::start(8_000, true, "tools = ['search']").await;

    talk(&model, 200).await;

    assert_eq!(refusals(&model), 1);
}

#[tokio::test]
async fn in_two_hundred_turns_on_a_large_window_most_input_repeats_the_request_before() {
    let model = SmallModel::start(128_000, true, "tools = ['search']").await;

    let requests = talk(&model, 200).await;

    let shared = |pair: &[Request]| {
        let [before, this] = [0, 1].map(|n| pair[n].text.as_bytes().chunks(64));
        before.zip(this).take_while(|(a, b)| a == b).count() * 64
    };
    let repeated: usize = requests.windows(2).map(shared).sum();
    let all: usize = requests.iter().map(|request| request.text.len()).sum();
    eprintln!("{}% of {all} bytes were a prefix of the request before", repeated * 100 / all);
    assert!(repeated * 100 >= all * 80);
    assert_eq!(refusals(&model), 0);
}

#[tokio::test]
async fn a_refusal_that_names_no_size_teaches_it_too() {
    let model = SmallModel::start(16_000, false, "tools = ['search']").await;

    talk(&model, 30).await;

    assert!((1..=2).contains(&refusals(&model)), "{}", refusals(&model));
}

#[tokio::test]
async fn a_message_that_cannot_fit_gets_an_error_that_says_so_and_the_dialog_goes_on() {
    for (keys, refused) in [("", 1), ("context_tokens = 8000", 0)] {
        let model = SmallModel::start(8_000, true, keys).await;
        let dialog = model.app.user("ada").await.dialog().await;

        let run = dialog.say(&"The tenant keeps the lamps clean. ".repeat(1500)).await;

        let error = &run.failed("agent_failed").await["error"];
        assert_mentions(&error["message"], &["This message is too long"]);
        assert_eq!((&error["retryable"], refusals(&model)), (&json!(false), refused));
        dialog.say("Then just show lamps").await.completed().await;
        let answered = model.requests().into_iter().rfind(|request| !request.is_for_summary);
        let text = answered.unwrap().text;
        assert_mentions(&text, &["The tenant keeps", "left out for lack of room", "is too long"]);
        assert!(text.matches("The tenant keeps").count() < 30);
    }
}

#[tokio::test]
async fn a_small_fallback_teaches_nothing_about_the_first_model() {
    let down = TestServer::start(
        axum::Router::new().fallback(async || axum::http::StatusCode::BAD_GATEWAY),
    )
    .await;
    let keys =
        format!("adapter = 'openai'\nmodel = 'large'\nbase_url = '{}/v1'\nretries = 0", down.url);
    let model = SmallModel::start_as_fallback(4_000, &keys).await;
    let dialog = model.app.user("ada").await.dialog().await;

    for _ in 0..5 {
        dialog.say(&"I like lamps. ".repeat(300)).await.completed().await;
    }

    assert!(refusals(&model) >= 2, "each long turn is planned for the first model");
    assert_eq!(
        model.app.database.count("outbox").await + model.app.database.count("summaries").await,
        0
    );
}
