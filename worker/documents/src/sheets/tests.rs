use serde_json::{Value, json};

use super::of_csv;
use crate::types::{DateOrder, Hints};

/// The headings, the rows and the notes.
fn read_with(text: &str, hints: Hints) -> (String, Value, String) {
    let sheet = of_csv(text, hints).unwrap();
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
    let error = of_csv("a,b\n\n1,\"x\n2,y\n3,z\n", Hints::default()).unwrap_err();
    assert_eq!(error.to_string(), "A quotation mark in line 3 is never closed.");
}
