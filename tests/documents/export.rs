use surfaced::ToolOutput;

use super::*;

async fn download(dialog: &Dialog, result: &Value) -> Vec<u8> {
    let request = dialog.user.request("GET", result["files"][0]["url"].as_str().unwrap());
    request.open().await.bytes().await.unwrap().into()
}

async fn csv(dialog: &Dialog, agent: &PendingTurn, mut arguments: Value) -> String {
    arguments["name"] = "out.csv".into();
    let bytes = download(dialog, &data(agent, "export_table", arguments).await).await;
    String::from_utf8(bytes).unwrap().strip_prefix('\u{feff}').unwrap().replace("\r\n", "\n")
}

/// A workbook's cells and strings as XML, which Python unpacks.
async fn unpacked(app: &TestApp, workbook: Vec<u8>) -> String {
    app.write("out.xlsx", workbook);
    let code = "import sys, zipfile\nfor part in ('worksheets/sheet1', 'sharedStrings'):\n \
        sys.stdout.buffer.write(zipfile.ZipFile('out.xlsx').read(f'xl/{part}.xml'))";
    let mut python = tokio::process::Command::new("python3");
    Finished::run(python.args(["-c", code]).current_dir(&app.folder)).await.succeeded()
}

async fn with_invoices() -> TestApp {
    let invoices = FnTool::read("invoices", |_| {
        ToolOutput::data(json!({ "total": 2, "items": [
            { "id": 12345678901234567_u64, "note": "=1+1", "cents": -250, "customer": { "name": "Kite" } },
            { "id": 2, "note": "a;@b, \"c\"", "cents": 100, "paid": true },
        ] }))
    });
    let project = Project::with_manual_agent(&format!("{FILES}tools = ['invoices']")).await;
    project.tool(invoices).start().await
}

#[tokio::test]
async fn a_result_of_this_turn_or_an_earlier_one_is_exported_and_no_cell_is_a_formula() {
    let app = with_invoices().await;
    let dialog = dialog_with_samples(&app, &[]).await;
    let (run, agent) = ask(&app, &dialog, &[]).await;
    agent.call("invoices", json!({})).await;

    let expected = "id,note,cents,customer,paid\n\
        12345678901234567,'=1+1,-250,\"{\"\"name\"\":\"\"Kite\"\"}\",\n2,\"a;'@b, \"\"c\"\"\",100,,true\n";
    assert_eq!(csv(&dialog, &agent, json!({ "step": 1 })).await, expected);
    assert_eq!(
        csv(&dialog, &agent, json!({ "rows": { "$step": 1, "pointer": "/items" } })).await,
        expected
    );
    agent.answer("Here");
    run.completed().await;

    let (_, agent) = ask(&app, &dialog, &[]).await;
    let columns = json!([{ "field": "customer/name", "heading": "-Who" }, { "field": "cents" }]);
    let chosen = json!({ "step": "1.1", "pointer": "/items", "columns": columns });
    assert_eq!(csv(&dialog, &agent, chosen).await, "'-Who,cents\nKite,-250\n,100\n");
    let workbook = data(&agent, "export_table", json!({ "name": "a.xlsx", "step": "1.1" })).await;
    let xml = unpacked(&app, download(&dialog, &workbook).await).await;
    assert_mentions(&xml, &["<t>=1+1</t>", "<t>12345678901234567</t>", "<v>-250</v>"]);
    assert!(!xml.contains("<f>"), "{xml}");
    for (arguments, why) in [
        (json!({ "name": "a.pdf", "step": "1.1" }), ".xlsx or .csv"),
        (json!({ "name": "a.csv" }), "exactly one"),
        (json!({ "name": "a.csv", "step": "1.9" }), "no data"),
        (json!({ "name": "a.csv", "step": "1.1", "columns": [{ "field": "sum" }] }), "cents"),
        (json!({ "name": "a.xlsx", "rows": [{ "a": "x".repeat(40_000) }] }), "CSV may"),
    ] {
        assert_mentions(refusal(&agent, "export_table", arguments).await, &[why]);
    }
}

#[tokio::test]
async fn a_table_on_a_surface_is_exported_with_its_headings_in_either_catalog() {
    let app = with_invoices().await;
    let (rich, basic) =
        (dialog_with_samples(&app, &[]).await, app.user("ada").await.dialog().await);
    for dialog in [rich, basic] {
        let (run, agent) = ask(&app, &dialog, &[]).await;
        agent.call("invoices", json!({})).await;
        agent.answer(
            "<ui s>\nTable {$1/items}\n Col Who|{customer/name}\n Col Amount|{cents:EUR/100}\n Button Call\n\
             Table\n Plan|Seats\n Starter|three\n</ui>",
        );
        run.completed().await;
        let (_, agent) = ask(&app, &dialog, &[]).await;

        let first = json!({ "surface": "s", "table": 1, "semicolons": true });
        assert_eq!(csv(&dialog, &agent, first).await, "Who;Amount\nKite;-2,5\n;1\n");
        let second = json!({ "surface": "s", "table": 2 });
        assert_eq!(csv(&dialog, &agent, second).await, "Plan,Seats\nStarter,three\n");
        let which =
            refusal(&agent, "export_table", json!({ "name": "a.csv", "surface": "s" })).await;
        assert_mentions(which, &["Amount", "Seats"]);
    }
}

#[tokio::test]
async fn a_table_of_the_basic_catalog_is_exported_with_its_columns_and_formats() {
    let app = TestApp::new(FILES).await;
    let dialog = app.user("ada").await.dialog().await;
    let file = "Region,Day,Sales,Margin\nSouth,2026-12-31,1234.56,0.12345\n";
    dialog.upload("a.csv", file).await.expect(200);
    let (run, agent) = ask(&app, &dialog, &["a.csv"]).await;
    agent.answer(
        "<ui s>\nTable {$0/file1/rows}\n Col On|{Day:date}\n Col Sum|{Sales:EUR}\n Col Share|{Margin:percent}\n</ui>",
    );
    run.completed().await;
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let text = csv(&dialog, &agent, json!({ "surface": "s" })).await;
    let book = data(&agent, "export_table", json!({ "name": "s.xlsx", "surface": "s" })).await;

    assert_eq!(text, "On,Sum,Share\n2026-12-31,1234.56,0.12345\n");
    let cells = unpacked(&app, download(&dialog, &book).await).await;
    assert_mentions(cells, &["<v>46387</v>", "<c r=\"B2\" s=", "<c r=\"C2\" s="]);
}

#[tokio::test]
async fn an_exported_sheet_is_a_download_of_the_answer_and_replaces_no_file() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["umsatz.csv"]).await;
    let (run, agent) = ask(&app, &dialog, &[]).await;
    let sheet = data(&agent, "read_sheet", json!({ "name": "umsatz.csv" })).await;

    data(&agent, "export_table", json!({ "name": "umsatz.csv", "file": "umsatz.csv" })).await;
    let workbook =
        data(&agent, "export_table", json!({ "name": "umsatz.xlsx", "step": "1" })).await;

    assert_eq!(
        data(&agent, "read_sheet", json!({ "name": "umsatz.xlsx" })).await["rows"],
        sheet["rows"]
    );
    // Excel's number for 31 December 2026.
    assert_mentions(
        unpacked(&app, download(&dialog, &workbook).await).await,
        &["<v>46387</v>", "<t>00123</t>"],
    );
    agent.answer("Here");
    let downloads = run.completed().await["result"]["attachments"].take();
    assert_eq!(each(&downloads, "name"), json!(["umsatz (2).csv", "umsatz.xlsx"]));
    assert_eq!(run.watch().await.until("run.completed").await["attachments"], downloads);
    assert_eq!(dialog.get("/messages").await["items"][0]["attachments"], downloads);
}
