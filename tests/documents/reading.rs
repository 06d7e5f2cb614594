use super::*;

async fn read(agent: &PendingTurn, name: &str) -> Value {
    data(agent, "read_file", json!({ "name": name })).await
}

#[tokio::test]
async fn each_format_is_read_as_text() {
    let app = TestApp::new(FILES).await;
    let names = ["terms.pdf", "no-printing.pdf", "offer.docx", "orders.xlsx", "umsatz.csv"];
    let dialog = dialog_with_samples(&app, &names).await;
    let html = "<style>p {}</style><h1>Caf&eacute;</h1><script>run()</script><p>Open daily";
    dialog.upload("page.HTML", html).await.expect(200);
    let russian = b"\xcb\xe0\xec\xef\xe0 \xf1\xf2\xee\xe8\xf2 \xed\xe0 \xf1\xf2\xee\xeb\xe5";
    dialog.upload("note.txt", &russian[..]).await.expect(200);
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let terms = read(&agent, "terms.pdf").await;
    let pages = ["[page 1]\nTerms of delivery", "Müller & Söhne", "[page 2]\nThe warranty lasts"];
    assert_mentions(terms["text"].as_str().unwrap(), &pages);
    assert_eq!(terms["notes"], json!(["These pages have no text, and may be scanned: 3."]));
    assert_mentions(read(&agent, "no-printing.pdf").await, &["36 months"]);
    assert_eq!(
        read(&agent, "offer.docx").await["text"].as_str().unwrap().trim(),
        "# Offer\nDear Müller & Söhne, we offer <two> lamps.\n- Free delivery\n\
         | Lamp | Price |\n| Heron | 129 |"
    );
    let stock = data(&agent, "read_file", json!({ "name": "orders.xlsx", "page": 3 })).await;
    assert_eq!(stock["text"], "[sheet Stock]\nLamp: Heron; Left: 4\n\n");
    assert_mentions(read(&agent, "umsatz.csv").await, &["Bäckerei Groß", "Umsatz in €"]);
    assert_eq!(read(&agent, "page.HTML").await["text"], "# Café\n\nOpen daily\n");
    let source = data(&agent, "read_file", json!({ "name": "page.HTML", "source": true })).await;
    assert_eq!(source["text"], html);
    assert_eq!(read(&agent, "note.txt").await["text"], "Лампа стоит на столе");
}

#[tokio::test]
async fn a_file_that_cannot_be_read_gets_its_reason() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["scanned.pdf", "locked.pdf"]).await;
    for name in ["offer.docx", "orders.xlsx", "terms.pdf"] {
        dialog.upload(name, sample(name)[..600].to_vec()).await.expect(200);
    }
    dialog.upload("archive.zip", sample("offer.docx")).await.expect(200);
    let (_, agent) = ask(&app, &dialog, &["locked.pdf"]).await;

    assert_mentions(&agent.prompt.request, &["locked with a password"]);
    for (name, why) in [
        ("scanned.pdf", "probably scanned"),
        ("locked.pdf", "locked with a password"),
        ("offer.docx", "damaged"),
        ("orders.xlsx", "damaged"),
        ("terms.pdf", "damaged"),
        ("archive.zip", "not text"),
        ("missing.pdf", "no file"),
    ] {
        assert_mentions(refusal(&agent, "read_file", json!({ "name": name })).await, &[why]);
    }
}

#[tokio::test]
async fn a_long_file_is_parsed_once_and_its_stretches_add_up() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["long.pdf"]).await;
    let (_, agent) = ask(&app, &dialog, &["long.pdf"]).await;
    assert_mentions(&agent.prompt.request, &["too large to show", "\"pages\":20"]);
    assert!(!agent.prompt.request.contains("Clause"));
    // No second parse could now succeed.
    let spoil = sqlx::query("UPDATE surfaced.files SET content = ''");
    spoil.execute(&mut app.database.connect().await).await.unwrap();

    let (mut text, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let stretch =
            data(&agent, "read_file", json!({ "name": "long.pdf", "offset": offset })).await;
        let (more, start) =
            (stretch["text"].as_str().unwrap(), format!("[page {}]", stretch["page"]));
        assert!(more.starts_with(&start), "{more}");
        (text, offset) = (text + more, stretch["next_offset"].clone());
    }
    assert_eq!(text.matches("it is delivered.").count(), 20 * 40);
    let last = data(&agent, "read_file", json!({ "name": "long.pdf", "page": 20 })).await;
    assert!(text.ends_with(last["text"].as_str().unwrap()) && last["page"] == 20);
    let beyond = refusal(&agent, "read_file", json!({ "name": "long.pdf", "page": 21 })).await;
    assert_mentions(beyond, &["only 20"]);

    dialog.upload("long.pdf", sample("terms.pdf")).await.expect(200);
    assert_mentions(read(&agent, "long.pdf").await, &["warranty"]);
    dialog.request("DELETE", "/files/long.pdf").send().await.expect(204);
    assert_eq!(app.database.count("file_readings").await, 0);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces the limit")]
async fn a_parser_that_runs_out_of_memory_ends_alone() {
    let app = TestApp::new(&format!("{FILES}[files]\nread_memory_bytes = 40_000_000")).await;
    let dialog = dialog_with_samples(&app, &["clean.csv"]).await;
    dialog.upload("wide.csv", format!("a,b\n1,2\n{}", ",".repeat(3_000_000))).await.expect(200);
    let (run, agent) = ask(&app, &dialog, &[]).await;

    let why = refusal(&agent, "read_sheet", json!({ "name": "wide.csv" })).await;

    assert_mentions(why, &["38 MiB of memory"]);
    assert_eq!(data(&agent, "read_sheet", json!({ "name": "clean.csv" })).await["row_count"], 4);
    agent.answer("Done");
    assert_eq!(run.completed().await["attempt"], 1);
}

#[tokio::test]
async fn a_parser_that_takes_too_long_is_stopped() {
    let app = TestApp::new(&format!("{FILES}[files]\nread_seconds = 1")).await;
    let dialog = dialog_with_samples(&app, &[]).await;
    // HTML's rules have a parser look through all open elements for each new one.
    dialog.upload("deep.html", "<div>".repeat(400_000)).await.expect(200);
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let why = refusal(&agent, "read_file", json!({ "name": "deep.html" })).await;

    assert_mentions(why, &["1 seconds"]);
}
