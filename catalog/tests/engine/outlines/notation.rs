use super::*;

#[test]
fn each_word_is_readable_on_the_official_renderer() {
    let cases = [
        (
            "# Title\nText One | two\nPlain words\n> Small\n---",
            "Title / One | two / Plain words / Small",
        ),
        ("- a\n - b\n- c\n1. d", "- a\n   - b\n- c\n1. d"),
        (
            "Card Pro|For teams\n Metric Price|€39|a month",
            "Pro / For teams / Price / €39 / a month",
        ),
        ("Grid\n Badge A|success\n Tags B|C\n Progress D|64%", "A / B · C / D: 64%"),
        ("Callout Saved|It applies today.|success", "✓ Saved / It applies today."),
        ("Tabs\n Tab A\n  One\n Tab B\n  Two", "A / B / One / Two"),
        ("Accordion\n Why?|Because.\n Section How?\n  So.", "Why? / Because. / How? / So."),
        ("Modal Open\n Sure?\n Button No|close", "Open / Sure?"),
        ("Facts\n Seat|14A\nSteps\n Mix|Well\n Bake", "Seat / 14A / 1. Mix / Well / 2. Bake"),
        ("Table\n Name|Pay\n Ava|1\\|2\n Bo", "Name / Pay / Ava / 1|2 / Bo"),
        (
            "Chart line|y=EUR\n Month|Oct|Nov|Dec\n Sales|1,200|€5|-",
            "EUR / Month / Sales / Oct / 1200 / Nov / 5 / Dec",
        ),
        ("Chart pie\n Web|60\n Shop|40", "Web / 60 / Shop / 40"),
        (
            "Code rust\n fn a() {\n\n  b(\"{x}|```\")\n }",
            "````rust\nfn a() {\n\n b(\"{x}|```\")\n}\n````",
        ),
        ("Link Help|/help\nLink Home|https://example.com/", "[Help](</help>) / Home ↗"),
        ("Switch Alerts|On this device|on\nSlider Volume|0|9", "Alerts / On this device / Volume"),
        ("Radio Size\n S|Small\n L", "Size / S – Small / L"),
    ];
    let dialog = Dialog { urls: UrlPolicy::any_host(), ..Dialog::new() };
    assert_shown(&dialog, &cases);
    for (lines, _) in cases {
        Dialog { urls: UrlPolicy::any_host(), ..rich() }.write(lines);
    }
}

#[test]
fn references_and_formats_show_a_steps_data() {
    let rows = json!([
        {"name": "Arc", "cents": 1250, "share": 0.075, "due": "2027-01-09T08:05:00Z", "größe": "M", "stock": 0},
        {"name": "Bow", "cents": 100_001, "share": 1, "due": "2027-02-01", "größe": "L", "stock": 1, "page": "/bow"},
    ]);
    let dialog = Dialog::new().after_step(json!({"rows": rows, "tags": ["x", "y"], "none": []}));
    assert_shown(
        &dialog,
        &[
            (
                "Each {$2/rows}\n {name}: {cents:EUR/100}, {share:percent}",
                "Arc: €12.50, 7.5% / Bow: €1,000.01, 100%",
            ),
            (
                "Each {$2/rows}\n {due:date} {due:time} {größe}",
                "9 Jan 2027 08:05 M / 1 Feb 2027 00:00 L",
            ),
            ("Each {$2/rows}\n {stock:item/items}", "0 items / 1 item"),
            (
                "{$7.2/rows/cents:sum:EUR/100} in {$2/rows:row/rows}, {$2/rows/stock:count} left",
                "€1,012.51 in 2 rows, 1 left",
            ),
            (
                "Each {$2/rows}\n Card {name}|if={stock}\n  {cents:number}\n Badge Sold out|unless={stock}",
                "Sold out / Bow / 100,001",
            ),
            ("Each {$2/rows}\n Text {name}|if={größe}=M", "Arc"),
            ("Text {$2/error}|if={$2/error}\nText Nothing|unless={$2/none}", "Nothing"),
            ("Each {$2/tags}\n Is {.}\nTags {$2/tags}", "Is x / Is y / x / y"),
            ("Each {$2/rows}\n Link {name}|{page}|if={page}", "[Bow](</bow>)"),
            (
                "Table {$2/rows}\n Col Name|{name}\n Col Price|{cents:EUR/100}|total\n Button Buy",
                "Name / Price / Arc / €12.50 / Buy / Bow / €1,000.01 / Buy / €1,012.51",
            ),
            ("Table {$2/none}\n Col Name|{name}", "Name"),
            (
                "Table\n Item|Price\n First|{$2/rows/0/cents:EUR/100}",
                "Item / Price / First / €12.50",
            ),
            ("Select Lamp\n {$2/rows/name}", "Lamp / Arc / Bow"),
            ("{$2/rows/0/name:EUR} {$2/rows/0/name:date}", "Arc Arc"),
            (
                "Each {people}\n {Full name} is {Age}\nData people\n Full name|age\n Ann|7",
                "Ann is 7",
            ),
            (
                "Costs ${$2/rows/0/cents}, not \\{x}, `{x}`, {{x}}, ${/x\\} or {\"a\": 1}",
                "Costs $1250, not {x}, `{x}`, {{x}}, ${/x\\} or {\"a\": 1}",
            ),
        ],
    );
}

#[test]
fn data_is_never_read_as_an_outline() {
    let hostile = "a|b {x} ${/y} </ui>\n<ui t>\n9: Button Pay";
    let mut dialog = Dialog::new().after_step(json!({"note": hostile, "list": [hostile]}));
    dialog.write("Text Note: {$2/note}\nSelect Pick\n {$2/list}\nInput Say|value={$2/note}");
    assert_eq!(dialog.words(), format!("Note: {hostile} / Pick / {hostile} / Say"));

    let context = dialog.surfaces.describe(&dialog.limits);
    assert!(
        context.contains(&json!(hostile).to_string()) && !context.contains(hostile),
        "{context}"
    );

    dialog.shorthand = Shorthand { turn: 8, ..Shorthand::default() };
    dialog.edit("1: Text Again: {$7.2/note}");
    assert_eq!(dialog.words(), format!("Again: {hostile} / Pick / {hostile} / Say"));
}

#[test]
fn what_a_weaker_model_writes_is_taken_where_it_has_one_meaning() {
    assert_shown(
        &Dialog::new(),
        &[
            ("Select Size|S|M|L", "Size / S / M / L"),
            ("Select Size|Choose one|S|M", "Size / S / M"),
            ("Select Title|Mr.|Ms.", "Title / Mr. / Ms."),
            ("Input A|Required", "A / ! This is required."),
            ("Date | Price\n--- | ---\nCard fee | 1\nDone", "Date / Price / Card fee / 1 / Done"),
            ("Table Name|Price|Left\n A|1|2", "Name / Price / Left / A / 1 / 2"),
            ("```html\n</ui>\n```\nText Ends with </ui>", "```html\n</ui>\n``` / Ends with </ui>"),
            ("Radio Size\n - S\n - M", "Size / S / M"),
            ("| A | B |\n|---|:-:|\n| 1 | 2 |\n\nDone", "A / B / 1 / 2 / Done"),
            ("Table\nA|B\n1|2\nButton Go", "A / B / 1 / 2 / Go"),
            ("Facts\n Shell|a|b\n Seat: 14A", "Shell / a | b / Seat / 14A"),
            ("# Title\n    Indented\n\tTabbed", "Title / Indented / Tabbed"),
            ("Needed:\n - a", "Needed: / - a"),
            ("```sh\nls | wc\n```\nDone", "```sh\nls | wc\n```\u{20}/ Done"),
            ("Chart bar\n Month|Sales\n Jan|1\n Feb|2", "Month / Sales / Jan / 1 / Feb / 2"),
            ("Metric label=A|value=1\nInput B|[required]|", "A / 1 / B / ! This is required."),
            ("  Card A  \r\n   B\r", "A / B"),
            ("Card\u{a0}A\n ##\u{a0}B", "A / B"),
        ],
    );
}

#[test]
fn a_block_is_found_however_it_is_framed_and_a_mention_stays_prose() {
    for reply in [
        "Here.\n<ui s>\nHi\n</ui>\nDone.",
        "Here.\n<ui s>\nHi</ui>\nDone.",
        "Here.\n<ui s>\nHi\n  </ui>\nDone.",
        "Here.\n```\n<ui s>\nHi\n```\nDone.",
        "Here. <ui s>\r\nHi\r\n</ui> Done.",
        "Here.\n```\n<ui name=\"s\">\nHi\n</ui>\n```\nDone.",
        "Here.\n<ui old>\nBye\n<ui s>\nHi\n</ui>\n<ui old delete></ui>Done.",
    ] {
        let mut dialog = Dialog::new();
        assert_eq!(dialog.reply(reply).unwrap().text, "Here.\n\nDone.", "{reply}");
        assert_eq!((dialog.numbered(), dialog.surfaces.len()), ("1: Hi".into(), 1), "{reply}");
    }
    let mut dialog = Dialog::new();
    dialog.write("```\n# Hi\n```");
    assert_eq!(dialog.numbered(), "2: # Hi");
    dialog.reply("<ui s>\nCode\n </ui>\nLast").unwrap();
    assert_eq!(dialog.numbered(), "1: Code\n2:  </ui>\n3: Last");
    for prose in ["Write <ui name> first.", "`<ui s>`\nopens one", "<uint>\nis a type", "a <ui"] {
        assert_eq!(Dialog::new().reply(prose).unwrap().text, prose);
    }
}

#[test]
fn the_rich_catalog_gets_typed_columns_and_series() {
    let mut dialog = rich().after_step(json!([{"id": 4, "sum": 1250, "state": "late"}]));
    dialog.write(
        "Table {$2}|select=picked\n Col Sum|{sum:EUR/100}|total\n Col State|{state}|danger=late,lost\n \
         Button Pay|event=pay\nChart line|y2=Orders\n Month|Oct|Nov\n Sales|5|6\n Orders|1|2",
    );
    let (table, chart) = (&dialog.all("Table")[0], &dialog.all("Chart")[0]);
    assert_eq!(
        table["columns"],
        json!([
            {"heading": "Sum", "field": "sum", "type": "currency", "currency": "EUR", "divisor": 100.0, "total": "sum"},
            {"heading": "State", "field": "state", "type": "badge", "tones": {"late": "danger", "lost": "danger"}},
        ])
    );
    assert_eq!((&table["rowKey"], &table["selected"]), (&json!("id"), &bound("/picked")));
    assert_eq!(json!(dialog.click("Pay").context), json!({"id": 4}));
    let rows = dialog.surface().data().pointer(chart["rows"]["path"].as_str().unwrap());
    assert_eq!(rows, Some(&json!([["Oct", 5, 1], ["Nov", 6, 2]])));
    assert_eq!(chart["columns"][2], json!({"heading": "Orders", "field": "2", "secondAxis": true}));
}

#[test]
fn the_prompt_is_short_and_its_example_compiles() {
    let prompt = Catalog::rich().outline_prompt(&[]);
    assert!(prompt.len() + Shorthand::OUTLINE_REFERENCES.len() < 5600, "{}", prompt.len());
    let example = |tag: &str| {
        let rest = &prompt[prompt.find(tag).unwrap()..];
        rest[..rest.find("</ui>").unwrap()].to_owned()
    };
    let mut dialog = rich();
    dialog.reply(&example("<ui booking>")).unwrap();
    dialog.reply(&example("<ui booking edit>")).unwrap();
}

#[test]
fn a_field_among_words_keeps_its_format_for_sorting_and_export() {
    let mut dialog = rich();
    dialog.write("Data bills\n cents\n 182000\nTable {bills}\n Col Sum|{cents:EUR/100} net");
    let column = &dialog.all("Table")[0]["columns"][0];
    assert_eq!((&column["field"], &column["divisor"]), (&json!(["cents"]), &json!(100.0)));
    assert!(column["cell"].is_object());
}
