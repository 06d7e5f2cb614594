use super::*;

/// The names that each of the user's messages has, oldest first.
async fn attached(dialog: &Dialog) -> Value {
    let page = dialog.get("/messages").await;
    let users = page["items"].as_array().unwrap().iter().rev().filter(|it| it["role"] == "user");
    users.map(|it| it.get("attachments").map_or(json!([]), |all| each(all, "name"))).collect()
}

#[tokio::test]
async fn a_message_has_its_files_in_the_stream_the_history_and_the_prompt() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["terms.pdf", "offer.docx"]).await;
    let send = || message(&dialog, "", &["terms.pdf"]).header("idempotency-key", "one").send();

    let run = dialog.user.accepted(send().await);

    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["36 months", "[Attached: [\"terms.pdf\"]]"]);
    assert!(!agent.prompt.request.contains("Free delivery"));
    agent.answer("Read");
    let shown = run.watch().await.until("run.queued").await["attachments"].take();
    assert_eq!(
        (&shown[0]["media_type"], &shown[0]["size"]),
        (&json!("application/pdf"), &json!(sample("terms.pdf").len()))
    );
    assert_eq!(dialog.user.get(shown[0]["url"].as_str().unwrap()).await.status, 200);
    run.completed().await;
    assert_eq!(dialog.get("/messages").await["items"][1]["attachments"], shown);
    assert_eq!(dialog.snapshot().await["title"], "terms.pdf");

    dialog.request("DELETE", "/files/terms.pdf").send().await.expect(204);
    assert_eq!(dialog.user.accepted(send().await).id, run.id);
    assert_mentions(
        message(&dialog, "Hi", &["terms.pdf"]).send().await.refused(422, "invalid_request"),
        &["Upload it first"],
    );
    message(&dialog, "", &[]).send().await.refused(422, "invalid_request");
    let others = Dialog { user: app.user("bob").await, id: dialog.id.clone() };
    message(&others, "Hi", &["offer.docx"]).send().await.refused(404, "not_found");
    let (_, agent) = ask(&app, &dialog, &[]).await;
    assert_mentions(&agent.prompt.history[0].text, &["terms.pdf"]);
}

#[tokio::test]
async fn a_regenerated_answer_has_the_attachments_of_its_message() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["terms.pdf"]).await;
    let (run, agent) = ask(&app, &dialog, &["terms.pdf"]).await;
    agent.answer("Read");
    run.completed().await;

    dialog.command(json!({ "type": "regenerate", "replaces": run.id })).send().await.expect(202);

    assert_mentions(&app.agent.asked().await.prompt.request, &["36 months"]);
    assert_eq!(attached(&dialog).await, json!([["terms.pdf"]]));
}

#[tokio::test]
async fn a_plain_message_takes_the_files_uploaded_since_the_last_one() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["clean.csv"]).await;

    let run = dialog.say("Sum it up").await;
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["Bäckerei Groß"]);
    dialog.upload("late.txt", "While it answers").await.expect(200);
    agent.call("write_file", json!({ "name": "own.txt", "text": "" })).await;
    agent.answer("Done");
    run.completed().await;
    app.agent.reply_in(&dialog, "Yes").await;
    app.agent.reply_in(&dialog, "Again").await;

    assert_eq!(attached(&dialog).await, json!([["clean.csv"], ["late.txt"], []]));
}

#[tokio::test]
async fn a_file_that_is_uploaded_while_a_message_waits_goes_with_the_next_one() {
    let app = TestApp::new(FILES).await;
    for when_busy in ["queue", "steer"] {
        let dialog = dialog_with_samples(&app, &[]).await;
        let send = async || {
            let command = json!({ "type": "message", "text": "More", "when_busy": when_busy });
            dialog.user.accepted(dialog.command(command).send().await)
        };
        let (first, agent) = ask(&app, &dialog, &[]).await;
        dialog.upload("early.txt", "Before").await.expect(200);
        send().await.cancel().await;
        let waiting = send().await;
        dialog.upload("late.txt", "After").await.expect(200);
        agent.call("write_file", json!({ "name": "own.txt", "text": "" })).await;
        let has_joined = !agent.steering.hear().await.is_empty();
        assert_eq!(has_joined, when_busy == "steer");
        agent.answer("One");
        first.completed().await;
        if !has_joined {
            app.agent.asked().await.answer("Two");
            waiting.completed().await;
        }

        app.agent.reply_in(&dialog, "Three").await;

        assert_eq!(attached(&dialog).await, json!([[], ["early.txt"], ["late.txt"]]));
    }
}

#[tokio::test]
async fn a_forks_first_message_takes_no_file_of_the_turns_that_were_left_out() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &[]).await;
    app.agent.reply_in(&dialog, "One").await;
    dialog.upload("later.txt", "For the second turn").await.expect(200);
    let _busy = ask(&app, &dialog, &["later.txt"]).await;
    let id = id_of(&dialog.request("POST", "/forks").send().await.expect(201));
    let fork = Dialog { id, ..dialog };
    fork.upload("new.txt", "For the fork").await.expect(200);

    app.agent.reply_in(&fork, "Two").await;

    assert_eq!(attached(&fork).await, json!([[], ["new.txt"]]));
}

#[tokio::test]
async fn an_edit_over_ag_ui_keeps_the_attachments_of_its_message() {
    let app = TestApp::new(FILES).await;
    let dialog = app.user("ada").await.dialog().await;
    dialog.upload("a.txt", "Words").await.expect(200);
    let (run, agent) = ask(&app, &dialog, &["a.txt"]).await;
    agent.answer("Read");
    run.completed().await;
    let snapshot = dialog.snapshot().await;
    let path = format!("/v1/agents/{}/ag-ui", snapshot["agent"].as_str().unwrap());
    let edit = json!({
        "threadId": dialog.id, "runId": "r",
        "messages": [{ "id": "m", "role": "user", "content": "Look again" }],
        "forwardedProps": { "surfaced": { "replaces": run.id } },
    });

    let stream = dialog.user.request("POST", &path).json(&edit).open().await;

    assert_eq!(stream.status(), 200);
    assert_mentions(&app.agent.asked().await.prompt.request, &["Look again"]);
    assert_eq!(attached(&dialog).await, json!([["a.txt"]]));
}

#[tokio::test]
async fn an_upload_can_keep_the_file_that_has_its_name() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &[]).await;

    for (content, name) in [("a", "image.png"), ("b", "image (2).png"), ("c", "image (3).png")] {
        assert_eq!(
            dialog.upload("image.png?if_exists=rename", content).await.expect(200)["name"],
            name
        );
    }

    assert_eq!(dialog.request("GET", "/files/image.png").send().await.text, "a");
    let longest = format!("{}.png?if_exists=rename", "é".repeat(125));
    dialog.upload(&longest, "a").await.expect(200);
    let second = dialog.upload(&longest, "b").await.expect(200);
    assert_eq!(second["name"], format!("{} (2).png", "é".repeat(123)));
}

#[tokio::test]
async fn a_steering_and_a_queued_message_keep_their_attachments() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["terms.pdf", "offer.docx"]).await;
    dialog.upload("photo.png", "pixels").await.expect(200);
    let (_, agent) = ask(&app, &dialog, &[]).await;
    for (when_busy, name) in
        [("steer", "terms.pdf"), ("queue", "offer.docx"), ("steer", "photo.png")]
    {
        let command = json!({ "type": "message", "text": "And", "when_busy": when_busy, "attachments": [name] });
        dialog.command(command).send().await.expect(202);
    }
    assert_eq!(dialog.snapshot().await["pending"][1]["attachments"][0]["name"], "offer.docx");

    agent.call("list_files", json!({})).await;
    let heard = in_time("steering", agent.steering.hear()).await;
    assert_eq!(
        Vec::from_iter(heard.iter().map(|it| &it.text)),
        ["And\n[Attached: [\"terms.pdf\"]]"]
    );
    agent.answer("One");
    let agent = app.agent.asked().await;
    assert_mentions(&agent.prompt.request, &["Free delivery"]);
    agent.answer("Two");
    assert_eq!(app.agent.asked().await.prompt.pictures.len(), 1);

    assert_eq!(attached(&dialog).await, json!([[], ["terms.pdf"], ["offer.docx"], ["photo.png"]]));
}
