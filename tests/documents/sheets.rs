use surfaced::ToolOutput;

use super::*;

#[tokio::test]
async fn a_german_excel_csv_gives_the_rows_of_the_clean_file() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["clean.csv", "umsatz.csv"]).await;
    let tabs =
        format!("\u{feff}{}", String::from_utf8(sample("clean.csv")).unwrap().replace(',', "\t"));
    let utf16 = Vec::from_iter(tabs.encode_utf16().flat_map(u16::to_le_bytes));
    dialog.upload("unicode.txt", utf16).await.expect(200);
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let clean = data(&agent, "read_sheet", json!({ "name": "clean.csv" })).await;
    let german = data(&agent, "read_sheet", json!({ "name": "umsatz.csv" })).await;
    let unicode = data(&agent, "read_sheet", json!({ "name": "unicode.txt" })).await;

    let first = json!({
        "Nr": "00123", "Kunde": "Müller & Söhne", "Region": "Süd", "Datum": "2026-12-31", "Umsatz in €": 1234.56,
    });
    assert_eq!((&clean["rows"][0], &clean["row_count"]), (&first, &json!(4)));
    assert_eq!((&german["columns"], &german["rows"]), (&clean["columns"], &clean["rows"]));
    assert_mentions(&german["notes"], &["Umsätze im 4. Quartal"]);
    assert_eq!(unicode, clean);
}

#[tokio::test]
async fn a_workbook_is_read_by_sheet_with_its_types() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["orders.xlsx"]).await;
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let orders = data(&agent, "read_sheet", json!({ "name": "orders.xlsx" })).await;
    let stock =
        data(&agent, "read_sheet", json!({ "name": "orders.xlsx", "sheet": "stock" })).await;

    let rows = json!([
        { "Order": "007", "Day": "2026-12-31", "Packed": "2026-12-31T14:30:00", "Opens": "09:05:00", "Amount": 1234.56, "Paid": true },
        { "Order": "8", "Day": "2026-04-03", "Packed": "2026-04-03T00:00:00", "Opens": "18:00:00", "Amount": null, "Paid": false },
    ]);
    assert_eq!((&orders["sheet"], &orders["rows"]), (&json!("Orders"), &rows));
    assert_mentions(&orders["notes"], &["Orders in 2026", "#N/A", "row 6"]);
    assert_eq!(stock["rows"], json!([{ "Lamp": "Heron", "Left": 4 }]));
    let unknown = json!({ "name": "orders.xlsx", "sheet": "Sales" });
    assert_mentions(refusal(&agent, "read_sheet", unknown).await, &["Orders", "Stock"]);
}

#[tokio::test]
async fn a_merged_name_holds_for_each_of_its_rows_and_a_merged_amount_counts_once() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["merged.xlsx"]).await;
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let sums = json!({ "name": "merged.xlsx", "group_by": ["Region"], "sum": ["Sales", "Budget"] });
    let sums = data(&agent, "read_sheet", sums).await;

    let rows = json!([
        { "Region": "North", "Sales": 7, "Budget": 100, "count": 3 },
        { "Region": "South", "Sales": 8, "Budget": 50, "count": 1 },
        { "Region": null, "Sales": 16, "Budget": 20, "count": 1 },
    ]);
    assert_eq!(sums["rows"], rows);
    assert_mentions(&sums["notes"], &["merged", "row 2"]);
}

#[tokio::test]
async fn the_agent_is_told_why_a_column_stays_text_and_can_settle_it() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &[]).await;
    dialog.upload("a.csv", "Day;Amount\n03/04/2026;1,234\n03/04/2026;5").await.expect(200);
    let (_, agent) = ask(&app, &dialog, &["a.csv"]).await;
    assert_mentions(
        &agent.prompt.request,
        &[r#"{"Day":"03/04/2026","Amount":"1,234"}"#, "ambiguous", "thousands"],
    );

    let sum = refusal(&agent, "read_sheet", json!({ "name": "a.csv", "sum": ["Amount"] })).await;
    let hints = json!({ "name": "a.csv", "date_order": "dmy", "decimal_mark": "." });
    let settled = data(&agent, "read_sheet", hints).await;

    assert_mentions(sum, &["does not hold numbers", "thousands"]);
    assert_eq!(settled["rows"][0], json!({ "Day": "2026-04-03", "Amount": 1234 }));
}

#[tokio::test]
async fn rows_are_filtered_grouped_and_sorted() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["umsatz.csv"]).await;
    let (_, agent) = ask(&app, &dialog, &[]).await;
    let amount = "Umsatz in €";

    for (mut query, rows) in [
        (
            json!({ "group_by": ["Datum"], "period": "month", "sum": [amount] }),
            json!([{ "Datum": "2026-11", amount: 959.5, "count": 2 }, { "Datum": "2026-12", amount: 3234.56, "count": 2 }]),
        ),
        (
            json!({ "where": [{ "column": "region", "one_of": ["süd"] }], "average": [amount] }),
            json!([{ "Umsatz in € average": 607.03, "count": 2 }]),
        ),
        (
            json!({ "where": [{ "column": "Datum", "max": "2026-11" }, { "column": amount, "min": "0" }], "columns": ["Nr"] }),
            json!([{ "Nr": "00124" }]),
        ),
        (
            json!({ "sort": amount, "descending": true, "offset": 1, "limit": 2, "columns": ["Nr"] }),
            json!([{ "Nr": "00123" }, { "Nr": "00124" }]),
        ),
    ] {
        query["name"] = "umsatz.csv".into();
        assert_eq!(data(&agent, "read_sheet", query).await["rows"], rows);
    }
}

#[tokio::test]
async fn a_date_bound_that_would_compare_wrongly_is_refused() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &["umsatz.csv"]).await;
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let since =
        |min: &str| json!({ "name": "umsatz.csv", "where": [{ "column": "Datum", "min": min }] });
    for bound in ["01.12.2026", "2026-1-5", "2026-1", "2026-31-12", "2026-12-01 00:00"] {
        assert_mentions(refusal(&agent, "read_sheet", since(bound)).await, &["2026-12-31"]);
    }
    for bound in ["2026-12", "2026-12-01", "2026-12-01T00:00", "2026-12-01T00:00:00Z"] {
        assert_eq!(data(&agent, "read_sheet", since(bound)).await["row_count"], 2, "{bound}");
    }
}

#[tokio::test]
async fn a_sum_is_right_to_the_cent() {
    let app = TestApp::new(FILES).await;
    let dialog = dialog_with_samples(&app, &[]).await;
    let rows =
        "a,0.1\na,0.2\na,-0.3\nb,123456789012.34\nc,\n".to_owned() + &"b,0.01\n".repeat(5000);
    dialog.upload("a.csv", format!("key,n\n{rows}")).await.expect(200);
    let (_, agent) = ask(&app, &dialog, &[]).await;

    let sums = json!({ "name": "a.csv", "group_by": ["key"], "sum": ["n"] });
    let sums = data(&agent, "read_sheet", sums).await;

    assert_eq!(each(&sums["rows"], "n"), json!([0, 123_456_789_062.34, null]));
}

#[tokio::test]
async fn a_projects_own_tool_keeps_its_name() {
    let own = FnTool::read("read_sheet", |_| ToolOutput::data("Ours"));
    let project = Project::with_manual_agent(&format!("{FILES}tools = ['read_sheet']")).await;
    let app = project.tool(own).start().await;
    let (_, agent) = ask(&app, &dialog_with_samples(&app, &[]).await, &[]).await;

    assert_eq!(data(&agent, "read_sheet", json!({})).await, "Ours");
}

#[tokio::test]
async fn a_screen_and_a_tool_take_rows_by_reference() {
    let count = FnTool::read("count", |call| {
        ToolOutput::data(call.arguments["rows"].as_array().unwrap().len())
    });
    let app = Project::with_manual_agent(&format!("{FILES}tools = ['count']"))
        .await
        .tool(count)
        .start()
        .await;
    let dialog = dialog_with_samples(&app, &["umsatz.csv"]).await;
    let many = String::from_iter((1..=3000).map(|n| format!("Lamp {n},{n}\n")));
    dialog.upload("many.csv", format!("Name,Price/piece\n{many}")).await.expect(200);
    let (run, agent) = ask(&app, &dialog, &["umsatz.csv", "many.csv"]).await;
    assert_mentions(&agent.prompt.request, &["Bäckerei Groß", "\"row_count\":3000", "first_rows"]);

    agent.call("read_sheet", json!({ "name": "many.csv" })).await;
    let rows = |step: u64, pointer: &str| json!({ "rows": { "$step": step, "pointer": pointer } });
    assert_eq!(data(&agent, "count", rows(1, "/rows")).await, 3000);
    assert_eq!(data(&agent, "count", rows(0, "/file1/rows")).await, 4);
    refusal(&agent, "count", rows(0, "/file2/rows")).await;
    agent.answer(
        "<ui s>\nChart {$0/file1/rows}|bar\n Col Kunde|{Kunde}\n Col Umsatz|{Umsatz in €:EUR}\n\
         Table {$1/rows}\n Col Price|{Price piece}\n</ui>",
    );

    assert_mentions(&run.completed().await["result"]["a2ui"], &["Café Öztürk", "Lamp 3000"]);
}
