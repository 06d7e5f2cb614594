use serde_json::{Value, json};

use super::of_csv;
use crate::types::{DateOrder, Hints};

/// The headings, the rows and the notes.
fn read_with(text: &str, hints: Hints) -> (String, Value, String) {
    let sheet = of_csv(text.as_bytes(), hints).unwrap();
    let names = Vec::from_iter(sheet.columns.iter().map(|column| &*column.name)).join("|");
    (names, serde_json::from_str(sheet.rows.get()).unwrap(), sheet.notes.join(" "))
}

fn read(text: &str) -> (String, Value, String) {
    read_with(text, Hints::default())
}

/// The values and the notes of a column beside one of names.
fn column(cells: &[&str]) -> (Value, String) {
    let rows = String::from_iter(cells.iter().map(|cell| format!("x;{cell}\n")));
    let (_, rows, notes) = read(&format!("name;value\n{rows}"));
    (rows.as_array().unwrap().iter().map(|row| row[1].clone()).collect(), notes)
}

#[test]
fn each_layout_gives_the_rows_of_the_clean_file() {
    let clean = read("Name,Day,Amount\nAda,2026-12-31,1234.56\nBo,2026-01-02,-7.5\n");
    assert_eq!(clean.1, json!([["Ada", "2026-12-31", 1234.56], ["Bo", "2026-01-02", -7.5]]));
    let rows = "Ada;31.12.2026;1.234,56\nBo;02.01.2026;-7,5\n";
    for (text, note) in [
        (format!("sep=;\nName;Day;Amount\n{rows}"), ""),
        (format!("Name;Day;Amount\n{rows}").replace('\n', "\r"), ""),
        (format!("Name;Day;Amount\n{rows}").replace(';', "\t"), ""),
        (format!("Name;Day;Amount\n{rows}").replace('\n', " ;;\r\n;;\r\n"), ""),
        (format!("Sales, Q4\nBy Ada, Bo\n\nName;Day;Amount\n{rows}"), "row 2: \"By Ada, Bo\""),
        (format!("Printed;01.01.2027;\nName;Day;Amount\n{rows}"), "Printed | 01.01.2027"),
        (format!("Name;Day;Amount\n{rows}Summe;;1.227,06\n\nSource: ledger\n"), "row 4: \"Summe"),
        (format!("Name;Day;Amount\n-;;EUR\n{rows}"), "taken for units"),
        (format!("Name;Day;Amount\n{rows}Name;Day;Amount\n"), "repeat the headings"),
        ("Name,Day,Amount\nAda,12/31/2026,\"$1,234.56\"\nBo,1/2/2026,($7.50)".into(), ""),
    ] {
        let found = read(&text);
        assert_eq!((&found.0, &found.1), (&clean.0, &clean.1), "{text}");
        assert!(found.2.contains(note) && found.2.is_empty() == note.is_empty(), "{}", found.2);
    }
}

#[test]
fn headings_and_the_last_row_are_told_from_data() {
    for (text, names, rows) in [
        ("Region,2025,2026\nNorth,1,2\n", "Region|2025|2026", 1),
        ("Ada,1.5\nBo,2.5\n", "Column 1|Column 2", 2),
        (",a,a\n0,x,y\n1,x,y\n", "Column 1|a|a 2", 2),
        ("Amount\n1,5\n2,25\n", "Amount", 2),
        ("id,tags\n1,a;b\n2,c;d\n", "id|tags", 2),
        ("Firm,Sales\nShell,5\nBP,6\nTotal,7\n", "Firm|Sales", 3),
        ("Name,Age\nAda,36\nBo,\n", "Name|Age", 2),
        ("", "", 0),
    ] {
        let found = read(text);
        assert_eq!((&*found.0, found.1.as_array().unwrap().len()), (names, rows), "{text}");
    }
}

#[test]
fn numbers_and_dates_are_read_in_their_spellings() {
    for (cells, values) in [
        (&["1 234,5", "1\u{a0}000", "5-", "−2"][..], json!([1234.5, 1000, -5, -2])),
        (&["1'234.50", "1,23,456", "1.5E+03", ".5"], json!([1234.5, 123456, 1500, 0.5])),
        (&["12,5 %", "7%"], json!([0.125, 0.07])),
        (&["3,50 €", "n/a", ""], json!([3.5, null, null])),
        (&["１２３４．５６", "－２"], json!([1234.56, -2])),
        (&["1.234,56 €", " -   € ", "-234,50 €"], json!([1234.56, 0, -234.5])),
        (&[" $1,234.56 ", " $-   ", " $(12.50)"], json!([1234.56, 0, -12.5])),
        (&["WAHR", "false"], json!([true, false])),
        (
            &["3 Mar 2026", "March 3rd, 2026", "3. März 2026", "03-Mar-26", "2026年3月3日"],
            json!(vec!["2026-03-03"; 5]),
        ),
        (
            &["13/04/2026 2:05 PM", "03/04/2026"],
            json!(["2026-04-13T14:05:00", "2026-04-03T00:00:00"]),
        ),
        (&["2026-04-03 10:00:00.5+0200"], json!(["2026-04-03T10:00:00.500+02:00"])),
    ] {
        assert_eq!(column(cells).0, values);
    }
}

#[test]
fn what_would_change_or_is_ambiguous_stays_text_and_a_note_says_why() {
    for (cells, why) in [
        (&["123", "00123"][..], "\"00123\" in row 3 would lose digits"),
        (&["1", "12345678901234567890"], "would lose digits"),
        (&["+4917612345678", "+4930123456"], ""),
        (&["1.2.10", "=1+1"], ""),
        (&["1,234", "5"], "\"1,234\" in row 2 may be for decimals or for thousands"),
        (&["03/04/2026", "03/04/2026"], "`date_order`"),
        (&["13/04/2026", "04/13/2026"], "not written like"),
        (&["1", "2", "many"], "\"many\" in row 4"),
        (&["5 €", "$5"], "different units"),
    ] {
        let (values, notes) = column(cells);
        assert_eq!(values, json!(cells));
        assert!(notes.contains(why), "{notes}");
    }
}

#[test]
fn another_column_or_a_hint_settles_what_is_ambiguous() {
    let (_, rows, notes) = read("a;b\n1.234;2,5\n");
    assert_eq!(rows, json!([[1234, 2.5]]));
    assert!(notes.contains("as in the other columns"), "{notes}");
    let hints =
        Hints { header_row: Some(2), decimal_mark: Some(','), date_order: Some(DateOrder::Mdy) };
    let (names, rows, _) = read_with("x;y\na;b\n1,234;03/04/2026\n", hints);
    assert_eq!((&*names, rows), ("a|b", json!([[1.234, "2026-03-04"]])));
}

#[test]
fn a_date_that_has_lost_its_format_is_pointed_out() {
    let (_, rows, notes) = read("Date,Salary\n46387,46000\n");
    assert_eq!(rows, json!([[46387, 46000]]));
    assert!(notes.contains("\"Date\" may hold dates") && !notes.contains("Salary"), "{notes}");
}

#[test]
fn a_quotation_mark_that_would_swallow_rows_is_refused() {
    for rest in ["3,z\n", "3,\"z\"\n4,w\n", "3,\"z\n4,w\n", "3,\"\"\n4,\"w\"\n"] {
        let text = format!("a,b\n\n1,\"x\n2,y\n{rest}");
        let error = of_csv(text.as_bytes(), Hints::default()).unwrap_err();
        assert_eq!(error.to_string(), "A quotation mark in line 3 is never closed.");
    }
    let (_, rows, _) = read("a,b,c\r\n\"x\r\n\"\"y\"\"\" ,5\" pipe,\"\nz\n\"\r\nu,v,w\r\n");
    assert_eq!(rows, json!([["x\n\"y\"", "5\" pipe", "z"], ["u", "v", "w"]]));
}

#[test]
fn totals_that_add_up_are_not_among_the_rows() {
    let cents = "x;1,00\n".repeat(100) + "Summe;100,03\n";
    for (rows, count) in [
        (&*cents, 100),
        ("a;10 €\nb;20 €\nc;30 €\nErgebnis;61 €\n", 3),
        ("a;10\nb;20\nSumme Nord;30\nc;5\nSüd Ergebnis;5\nGesamt;35\n", 3),
        ("a;10\nb;20\nTotal;30\nAverage;15\n", 2),
        ("a;10\nb;20\nAverage;15\nGrand total:;30\n", 2),
        ("a;10\nb;20\n;30\n", 2),
        ("a;10\nb;20\n売上合計;30\n", 2),
    ] {
        let (_, found, notes) = read(&format!("Name;Amount\n{rows}"));
        assert_eq!(found.as_array().unwrap().len(), count, "{rows}");
        assert!(notes.starts_with("Totals, and not") && !notes.contains("perhaps"), "{notes}");
    }
}

#[test]
fn a_row_that_only_may_be_a_total_stays_and_is_pointed_out() {
    for (text, doubt) in [
        ("Season,No,Sales\nWinter,1,50\nSpring,2,70\nSummer,3,90\n", ""),
        ("Firm,No,Sales\nShell,1,50\nBP,2,70\nTotal,3,90\n", "row 4: \"Total"),
        ("Item,Count\nSoap,1\nComb,2\nColgate Total,3\nBrush,1\n", "row 4: \"Colgate"),
        ("Rating,Votes\nPoor,10\nGood,30\nAverage,20\n", "row 4: \"Average"),
        ("Nimi,Summa\na,10\nb,20\nYhteensä,30\n", "row 4: \"Yhteensä"),
    ] {
        let (_, rows, notes) = read(text);
        assert_eq!(rows.as_array().unwrap().len(), text.lines().count() - 1, "{text}");
        assert!(
            notes.contains(doubt) && notes.contains("perhaps totals") != doubt.is_empty(),
            "{notes}"
        );
    }
}

#[test]
fn a_title_of_two_cells_is_not_the_headings() {
    for (text, names, rows) in [
        ("Staff list;Berlin;\nName;City;Role\nAda;Bonn;Dev\n", "Name|City|Role", 1),
        ("Account;DE12\n\nDate;Amount\n31.12.2026;5\n", "Date|Amount", 1),
        ("Name;City;\nAda;Bonn;new\nBo;Ulm;\n", "Name|City|Column 3", 2),
        (";City;Role\nAda;Bonn;Dev\nBo;Ulm;Ops\n", "Column 1|City|Role", 2),
    ] {
        let found = read(text);
        assert_eq!((&*found.0, found.1.as_array().unwrap().len()), (names, rows), "{text}");
        assert!(found.2.contains("`header_row`"), "{}", found.2);
    }
}

#[test]
fn dates_with_dots_obey_a_hint_and_a_guess_is_noted() {
    for (cell, date_order, day, is_noted) in [
        ("26.12.31", None, "1931-12-26", true),
        ("26.12.31", Some(DateOrder::Ymd), "2026-12-31", false),
        ("26.12.31", Some(DateOrder::Dmy), "1931-12-26", false),
        ("26.12.85", None, "1985-12-26", false),
        ("03.04.2026", None, "2026-04-03", false),
        ("03.04.2026", Some(DateOrder::Mdy), "2026-03-04", false),
        ("12.31.2026", Some(DateOrder::Mdy), "2026-12-31", false),
        ("31.12.2026", Some(DateOrder::Mdy), "2026-12-31", false),
        ("26年1月15日", None, "2026-01-15", false),
    ] {
        let (_, rows, notes) =
            read_with(&format!("a;b\nx;{cell}\n"), Hints { date_order, ..Hints::default() });
        assert_eq!((&rows[0][1], !notes.is_empty()), (&json!(day), is_noted), "{cell}: {notes}");
    }
}

#[test]
fn the_numbers_of_items_do_not_change_and_settle_no_other_column() {
    let (_, rows, notes) = read("Pos;Menge;Preis\n1.1;1.200;2,5\n1.9;3;1\n1.10;2.500;7\n");
    assert_eq!(rows, json!([["1.1", 1200, 2.5], ["1.9", 3, 1], ["1.10", 2500, 7]]));
    assert!(notes.contains("\"1.10\" in row 4 looks like the number of an item"), "{notes}");
    let (_, rows, notes) = read("Pos\tMenge\n1.1\t1.200\n1.10\t2.500\n");
    assert_eq!(rows, json!([[1.1, "1.200"], [1.1, "2.500"]]));
    assert!(notes.contains("\"1.10\" in row 3 read as a decimal"), "{notes}");
    let (_, rows, notes) = read("Pos;Menge\n1.1;1.200\n1.2;2.500\n");
    assert_eq!(rows, json!([[1.1, "1.200"], [1.2, "2.500"]]));
    assert!(notes.contains("`decimal_mark`"), "{notes}");
}

#[test]
fn a_bad_byte_and_a_guessed_encoding_are_named() {
    for (bytes, rows, note) in [
        (&b"\xef\xbb\xbfOrt\nF\xfcrth"[..], r#"[["F�rth"]]"#, "not UTF-8"),
        (b"Ort\nM\xfcnchen\nK\xf6ln", r#"[["München"],["Köln"]]"#, "windows-1252"),
    ] {
        let sheet = of_csv(bytes, Hints::default()).unwrap();
        assert_eq!(sheet.rows.get(), rows);
        assert!(sheet.notes[0].contains(note), "{:?}", sheet.notes);
    }
}
