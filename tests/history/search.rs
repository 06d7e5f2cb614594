//! A user finds their dialogs by title, and by what was said.

use super::{edit, fork, message, turn};
use crate::support::*;

async fn search(user: &User, words: &str, more: &str) -> Value {
    let words = String::from_iter(words.bytes().map(|byte| format!("%{byte:02X}")));
    user.get(&format!("/v1/dialogs?q={words}{more}")).await.expect(200)
}

async fn titles(user: &User, words: &str) -> Vec<String> {
    let page = search(user, words, "").await;
    let dialogs = page["items"].as_array().unwrap().iter();
    dialogs.map(|dialog| dialog["title"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn words_are_found_in_any_language_and_only_in_ones_own_dialogs() {
    let app = TestApp::new("").await;
    let ada = app.user("ada").await;
    for (title, asked, answer) in [
        ("Trip", "来週の東京のホテルを予約して", "Booked: 100% refundable"),
        ("Счёт", "Wo ist die Hauptstraße?\nIn\0München?", "At the Café a_b"),
    ] {
        turn(&app, &ada.dialog_with(json!({ "title": title })).await, message(asked), answer).await;
    }
    let bobs = app.user("bob").await.dialog().await;
    turn(&app, &bobs, message("ホテル"), "Café").await;

    for words in ["ホテル", "京", "ﾎﾃﾙ　予約", "tri", "REFUND", "%"] {
        assert_eq!(titles(&ada, words).await, ["Trip"], "{words}");
    }
    for words in ["СЧЕТ", "munchen hauptstrasse", "cafe", "_"] {
        assert_eq!(titles(&ada, words).await, ["Счёт"], "{words}");
    }
    for words in ["大阪", "role", "nin", "\\", "cafe ホテル"] {
        assert_eq!(titles(&ada, words).await, [""; 0], "{words}");
    }
    assert_eq!(titles(&ada, " ").await, ["Счёт", "Trip"]);
    let found = search(&ada, "cafe", "").await["items"][0]["match"].take();
    assert_eq!([&found["excerpt"], &found["role"]], ["At the Café a_b", "agent"]);
    let page = search(&ada, "e", "&limit=1").await;
    let rest = search(&ada, "e", &format!("&cursor={}", page["next"].as_str().unwrap())).await;
    assert_eq!([&page["items"][0]["title"], &rest["items"][0]["title"]], ["Счёт", "Trip"]);
    ada.get(&format!("/v1/dialogs?q={}", "a".repeat(201))).await.refused(422, "invalid_request");
}

#[tokio::test]
async fn a_search_follows_new_edited_and_forked_turns_however_long_they_are() {
    let app = TestApp::new("").await;
    let ada = app.user("ada").await;
    let dialog = ada.dialog_with(json!({ "title": "Garden" })).await;
    for _ in 0..6 {
        turn(&app, &dialog, message(&"soil ".repeat(50_000)), "Noted").await;
    }
    let last = turn(&app, &dialog, message("Marigold"), "Noted").await;
    assert_eq!(titles(&ada, "marigold").await, ["Garden"]);

    turn(&app, &dialog, edit(&last, "Foxglove"), "Noted").await;
    fork(&dialog, None).await;

    assert_eq!(titles(&ada, "marigold").await, [""; 0]);
    assert_eq!(titles(&ada, "foxglove").await, ["Garden", "Garden"]);
}

#[tokio::test]
async fn quotes_and_marks_around_a_word_are_ignored() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    app.agent.reply_in(&dialog, "Café lámpara").await;

    for (q, count) in [("%22cafe%22", 1), ("cafe,+lampara%3F", 1), ("%3F%3F", 0)] {
        let page = dialog.user.get(&format!("/v1/dialogs?q={q}")).await.expect(200);
        assert_eq!(page["items"].as_array().unwrap().len(), count, "{q}");
    }
}
