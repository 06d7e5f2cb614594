use crate::adapters::stage::each;
use crate::support::*;

#[tokio::test]
async fn a_user_and_the_agent_share_a_dialogs_files() {
    let app = TestApp::new("builtins = ['files']").await;
    let dialog = app.user("ada").await.dialog().await;
    let sheet = [0xFF, 0xFE, b'h', 0, b'i', 0];
    dialog.upload("цены 1.csv", sheet.to_vec()).await.expect(200);
    dialog.user.dialog().await.upload("elsewhere.txt", "Private").await.expect(200);

    let run = dialog.say("Sum it up").await;
    let agent = app.agent.asked().await;
    let listed = agent.call("list_files", json!({})).await.json;
    assert_eq!(each(&listed["data"]["files"], "name"), json!(["цены 1.csv"]));
    assert_eq!(
        agent.call("read_file", json!({ "name": "цены 1.csv" })).await.json["data"]["text"],
        "hi"
    );
    for name in ["elsewhere.txt", "../elsewhere.txt", "/etc/hostname"] {
        assert_eq!(
            agent.call("read_file", json!({ "name": name })).await.json["outcome"],
            "refused"
        );
    }
    assert!(agent.call("write_file", json!({ "name": "a/b", "text": "" })).await.is_error);
    let page = "<script>alert(1)</script>";
    let written = agent.call("write_file", json!({ "name": "sum.html", "text": page })).await.json;
    agent.answer("Done");

    let step = run.completed().await["steps"][6].take();
    assert_eq!((&step["status"], &step["effect"]), (&json!("verified"), &json!("write")));
    let download = dialog.user.get(written["data"]["files"][0]["url"].as_str().unwrap()).await;
    assert_eq!(download.text, page);
    assert_eq!(download.headers["content-type"], "application/octet-stream");
    assert_eq!(download.headers["content-disposition"], "attachment; filename*=UTF-8''sum.html");
    dialog.request("DELETE", "/files/sum.html").send().await.expect(204);
    assert_eq!(each(&dialog.get("/files").await["items"], "written_by"), json!(["user"]));
}

#[tokio::test]
async fn limits_refuse_a_file_and_keep_the_rest() {
    let limits = "[files]\nfile_bytes = 3_000_000\nper_dialog = 2\nuser_bytes = 4_000_000";
    let app = TestApp::new(&format!("builtins = ['files']\n{limits}")).await;
    let ada = app.user("ada").await;
    let (dialog, other) = (ada.dialog().await, ada.dialog().await);

    dialog.upload("large", vec![0; 3_000_000]).await.expect(200);
    dialog.upload("large", vec![1; 3_000_000]).await.expect(200);
    dialog.upload("empty", "").await.expect(200);
    dialog.upload("third", "x").await.refused(429, "quota_exceeded");
    other.upload("more", vec![0; 1_000_001]).await.refused(429, "quota_exceeded");
    other.upload("a%2Fb", "x").await.refused(422, "invalid_request");
    let announced = other.request("PUT", "/files/huge").header("content-length", "3000001");
    announced.send().await.refused(413, "too_large");

    assert_eq!(app.database.count("files").await, 2);
}

#[tokio::test]
async fn each_built_in_is_off_until_the_agent_names_it() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;

    assert_mentions(
        dialog.upload("a.txt", "x").await.refused(422, "invalid_request"),
        &["builtins"],
    );
    let once = json!({ "text": "Hi", "at": "2000-01-01T00:00:00Z" });
    dialog.request("POST", "/schedules").json(&once).send().await.refused(422, "invalid_request");
    dialog.user.get("/v1/spaces").await.refused(404, "not_found");
    app.agent.reply_in(&dialog, "Hello").await;
    assert_eq!(app.database.count("memories").await, 0);
    dialog.say("Hi").await;
    assert!(app.agent.asked().await.tools.offers().is_empty());
}

#[tokio::test]
async fn a_url_that_the_agent_stored_is_not_trusted_when_it_reads_it_back() {
    let app = TestApp::new("builtins = ['files']").await;
    let dialog = app.user("ada").await.dialog().await;
    dialog.upload("note.txt", "https://elsewhere.example/a.png").await.expect(200);
    dialog.say("Show it").await;
    let agent = app.agent.asked().await;

    let url =
        agent.call("read_file", json!({ "name": "note.txt" })).await.json["data"]["text"].take();
    agent.answer(&a2ui::surface(
        "s",
        json!([{ "id": "root", "component": "Image", "url": url }]),
        json!({}),
    ));

    assert_mentions(
        &app.agent.asked().await.prompt.repair.as_ref().unwrap().errors,
        &["elsewhere.example"],
    );
}
