use super::*;

#[test]
fn an_edit_uses_the_numbers_from_before_it() {
    let start = "# Title\nForm\n Input A\n Select B\n  x|y\n Button Go\nEnd";
    for (edit, lines) in [
        ("1: # New\n4-\n7+ More", "# New\nForm\n Input A\n Button Go\nEnd\nMore"),
        (
            "0+ Top\n3+  Input C\n3+  Input D",
            "Top\n# Title\nForm\n Input A\n Input C\n Input D\n Select B\n  x|y\n Button Go\nEnd",
        ),
        ("2-\n2+ Card\n Hi", "# Title\nCard\n Hi\nEnd"),
        (
            "3: Input Z\n4+ Input C",
            "# Title\nForm\n Input Z\n Select B\n  x|y\n Input C\n Button Go\nEnd",
        ),
        (
            "2+ After\n6+  Button No|quiet",
            "# Title\nForm\n Input A\n Select B\n  x|y\n Button Go\n Button No|quiet\nAfter\nEnd",
        ),
    ] {
        let (mut edited, mut written) = (Dialog::new(), Dialog::new());
        edited.write(start);
        edited.edit(edit);
        written.write(lines);
        assert_eq!((edited.numbered(), edited.sketch()), (written.numbered(), written.sketch()));
    }
}

#[test]
fn an_edit_that_is_written_loosely_does_what_was_meant() {
    for (start, edit, lines) in [
        ("A\nB\nC\nD\nE", "1: Z\n2- B\n3-4", "1: Z\n2: E"),
        ("A\nB", "2 -", "1: A"),
        ("Radio S\n a\n b", "3+ c", "1: Radio S\n2:  a\n3:  b\n4:  c"),
        ("Radio S\n a", "2+ Button B", "1: Radio S\n2:  a\n3: Button B"),
        ("Form\n Button Go", "2+ Input A", "1: Form\n2:  Button Go\n3:  Input A"),
        ("Card\n Button Go", "2: Button Go", "1: Card\n2: Button Go"),
    ] {
        let mut dialog = Dialog::new();
        dialog.write(start);
        dialog.edit(edit);
        assert_eq!(dialog.numbered(), lines);
    }
}

#[test]
fn changing_one_figure_sends_only_that_figure() {
    let rows: String = (0..30).map(|n| format!(" Row {n}|{n}\n")).collect();
    let metrics: String = (0..28).map(|n| format!("Metric M{n}|{n}\n")).collect();
    for mut dialog in [Dialog::new(), rich()] {
        dialog.write(&format!("Table\n Name|Value\n{rows}{metrics}"));
        for edit in ["9:  Row 6|777", "40: Metric M7|777"] {
            let sent = json!(dialog.edit(edit).a2ui).to_string();
            assert!(sent.contains("777") && sent.len() < 200, "{sent}");
        }
        let lines = dialog.numbered();
        let lines = Vec::from_iter(lines.lines().map(|line| line.split_once(": ").unwrap().1));
        assert_eq!(dialog.write(&lines.join("\n")).a2ui, [] as [Value; 0]);
    }
}

#[test]
fn what_the_user_typed_stays_in_inputs_that_are_still_there() {
    let mut dialog = rich();
    dialog.write("Input Name\nInput City|value=Oslo\nInput Note\nRadio Size|S|M\nRadio Fit|A|B");
    dialog
        .fill(json!({"name": "Ada", "city": "Rome", "note": "Hi", "size": "M", "fit": "B"}))
        .unwrap();
    let again =
        "Card\n Input Name|required\nInput City|value=Bern\nRadio Size|S|M|L\nRadio Fit|A|C";

    for _ in 0..2 {
        dialog.write(again);
        let kept = json!({"name": "Ada", "city": "Bern", "size": "M", "fit": ""});
        assert_eq!(dialog.surface().data(), &kept);
    }
    dialog.reply(&format!("<ui s reset>\n{again}")).unwrap();
    assert_eq!(dialog.surface().data()["name"], "");
    // A client's own copy may differ from the server's.
    let cleared = dialog.reply(&format!("<ui s reset>\n{again}")).unwrap().a2ui;
    assert!(cleared.contains(&set("s", "/name", json!(""))), "{cleared:?}");
}

#[test]
fn the_agent_sees_numbered_lines_until_json_changes_the_surface() {
    let mut dialog = Dialog::new().after_step(json!({"rows": [{"n": 150}], "unused": "private"}));
    dialog.write("Input Name\n\nEach {$2/rows}\n {n:EUR/100}");
    dialog.fill(json!({"name": "Ada"})).unwrap();

    let context = dialog.surfaces.describe(&dialog.limits);
    let shown = "Surface \"s\"\n1: Input Name\n3: Each {$7.2/rows}\n4:  {n:EUR/100}\n\
                 data: {\"name\":\"Ada\",\"$7.2\":{\"rows\":[{\"n\":150}]}}";
    assert!(context.ends_with(shown), "{context}");

    dialog.send(&[components("s", json!([text("root", "Replaced")]))]).unwrap();
    assert!(dialog.surfaces.describe(&dialog.limits).contains(r#""text":"Replaced""#));
    refused(dialog.reply("<ui s edit>\n1-\n</ui>"), &["no outline to edit"]);
    dialog.write("Back");
    assert_eq!(dialog.words(), "Back");
}

#[test]
fn new_data_never_meets_an_old_component_that_would_load_it() {
    let mut dialog = Dialog::new();
    dialog.write("Data d\n url\n /a.png\nEach {d}\n Image {url}");
    let stored = dialog.surface().replay();
    let reply = outline("Data d\n url\n https://evil.example/a\nText Gone");

    let (pieces, verdict) = dialog.read(reply.split_inclusive('\n'));

    let lists = [[stored.clone(), ui(&pieces)], [stored, verdict.unwrap().a2ui]];
    for answer in ask_reference("render", &lists) {
        assert!(!answer.lit[1]["urls"].to_string().contains("evil"), "{answer:?}");
        assert_eq!(answer.lit[1]["surfaces"]["s"]["data"]["d"][0]["url"], "https://evil.example/a");
    }
}

#[test]
fn what_the_user_typed_follows_an_input_whose_line_is_edited() {
    for (edit, kept) in [
        ("1: Input Full name", json!({"full_name": "Ada", "name": "Bo", "city": "Rome"})),
        ("3: Input Town|id=t", json!({"name": "Ada", "name_2": "Bo", "t": "Rome"})),
        ("1-", json!({"name": "Bo", "city": "Rome"})),
        ("1-2\n3: Input Land\n3+ Input City", json!({"land": "", "city": "Rome"})),
        ("1-2\n3: Input Town|value=Bern", json!({"town": "Bern"})),
        ("1-2\n3: Input Mail|email", json!({"mail": ""})),
        ("1-2\n3: Date Day", json!({"day": ""})),
        ("1-2\n3: Input Key|password", json!({"_password_key": ""})),
    ] {
        for mut dialog in [Dialog::new(), rich()] {
            dialog.write("Input Name\nInput Name\nInput City");
            dialog.fill(json!({"name": "Ada", "name_2": "Bo", "city": "Rome"})).unwrap();
            dialog.edit(edit);
            assert_eq!(dialog.surface().data(), &kept, "{edit}");
            dialog.edit("0+ Hi");
            assert_eq!(dialog.surface().data(), &kept, "{edit}");
        }
    }
    let mut dialog = rich();
    dialog.write("Data l\n id\n a\nEach {l}\n Input Note\nInput Key|password");
    dialog.fill(json!({"l": [{"input_note": "Hi"}], "_password_key": "secret"})).unwrap();
    dialog.edit("5:  Input Remark\n6: Input Word");
    assert_eq!(
        dialog.surface().data(),
        &json!({"l": [{"id": "a", "input_remark": "Hi"}], "word": ""})
    );
}
