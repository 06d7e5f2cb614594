//! Bad input gets an error that names the cause, and leaves nothing.

use crate::support::*;

#[tokio::test]
async fn a_bad_body_is_refused_by_name() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let message = |text: &str| format!(r#"{{"type": "message", "text": "{text}"}}"#);
    let nested = format!("{}1{}", r#"{"a":"#.repeat(70), "}".repeat(70));

    let cases = [
        (r#"{"type": "#.into(), 400, "malformed_json", "line 1"),
        (message(r"\ud800"), 400, "malformed_json", "not JSON"),
        ("[".repeat(100_000), 400, "malformed_json", "recursion"),
        ("[]".into(), 422, "invalid_request", "object"),
        (String::new(), 422, "invalid_request", "type"),
        (r#"{"type": "shout"}"#.into(), 422, "invalid_request", "`message`"),
        (r#"{"type": "message", "txt": "Hi"}"#.into(), 422, "invalid_request", "txt"),
        (r#"{"type": "action", "action": {}}"#.into(), 422, "invalid_request", "name"),
        (message(" "), 422, "invalid_request", "empty"),
        (
            format!(r#"{{"type": "message", "text": "Hi", "context": {nested}}}"#),
            422,
            "invalid_request",
            "nest",
        ),
        (message(&"a".repeat(300_000)), 413, "too_large", "text"),
    ];
    for (body, status, code, cause) in cases {
        let reply = dialog.request("POST", "/commands").body(body).send().await;
        assert_mentions(reply.refused(status, code), &[cause]);
    }
    let latin1 = b"{\"type\": \"message\", \"text\": \"caf\xe9\"}".to_vec();
    dialog.request("POST", "/commands").body(latin1).send().await.refused(400, "malformed_json");
    assert_eq!(app.database.count("runs").await, 0);

    let from_notepad = format!("\u{feff}{}\r\n", message("Hi"));
    dialog.request("POST", "/commands").body(from_notepad).send().await.expect(202);
}

#[tokio::test]
async fn a_bad_address_cursor_title_or_key_is_refused_by_name() {
    let app = TestApp::new("").await;
    let ada = app.user("ada").await;
    let dialog = ada.dialog().await;
    let create = |body: Value| ada.request("POST", "/v1/dialogs").json(&body);

    let invalid = [
        (ada.request("GET", "/v1/dialogs?cursor=%00"), "cursor"),
        (ada.request("GET", "/v1/dialogs?limit=0"), "limit"),
        (ada.request("GET", "/v1/dialogs?limit=many"), "limit"),
        (dialog.request("GET", "/messages?cursor=abc"), "cursor"),
        (dialog.request("GET", "/events?after=-1"), "after"),
        (dialog.request("GET", "/events").header("last-event-id", "x"), "Last-Event-ID"),
        (create(json!({ "title": "a\0b" })), "NUL"),
        (create(json!({ "agent": "nobody" })), "assistant"),
        (create(json!({})).header("idempotency-key", "k".repeat(256)), "Idempotency-Key"),
    ];
    for (request, cause) in invalid {
        assert_mentions(request.send().await.refused(422, "invalid_request"), &[cause]);
    }
    assert_mentions(ada.get("/v1/runs/7").await.refused(404, "not_found"), &["UUID"]);
    ada.get("/v1/nothing").await.refused(404, "not_found");
    ada.request("PUT", "/v1/dialogs").send().await.refused(405, "method_not_allowed");
    assert_eq!(app.database.count("dialogs").await, 1);
}
