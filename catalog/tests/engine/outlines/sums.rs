use super::*;

fn list(rows: &str) -> String {
    format!("Data l\n p\n {}\n", rows.replace(';', "\n "))
}

#[test]
fn a_sum_reads_amounts_as_people_write_them() {
    let prices = json!([{"p": "12.50"}, {"p": null}, {"p": ""}, {}, {"p": 1}]);
    assert_shown(
        &Dialog::new().after_step(prices),
        &[
            (&(list("1,200;7") + "Text {l/p:sum}"), "1,207"),
            (&(list("€5;7 €;–;−€1,000.50") + "Text {l/p:sum:EUR}"), "-€988.50"),
            ("Text {$2/p:sum:EUR}", "€13.50"),
            (
                &(list("7;1,200") + "Table {l}\n Col P|{p:EUR}|total"),
                "P / €7.00 / €1,200.00 / €1,207.00",
            ),
        ],
    );
    let mut dialog = rich();
    dialog.write(&(list("7;1,200") + "Table {l}\n Col P|{p:EUR}|total"));
    let column = dialog.all("Table")[0]["columns"][0].clone();
    assert_eq!(dialog.surface().data()["l"][1][column["field"].as_str().unwrap()], 1200);
}

#[test]
fn a_sum_that_would_be_wrong_is_a_fault() {
    for (rows, cause) in [
        ("7;soon", "not \"soon\""),
        ("7;12,50", "not \"12,50\""),
        ("7;0,500", "not \"0,500\""),
        ("7;1.200,50", "not \"1.200,50\""),
        ("7;€5;$7", "cannot add € to $"),
        ("7;$5", "are in $"),
    ] {
        for line in ["Text {l/p:sum:EUR}", "Table {l}\n Col P|{p:EUR}|total"] {
            for mut dialog in [Dialog::new(), rich()] {
                refused(dialog.reply(&outline(&(list(rows) + line))), &[cause]);
            }
        }
    }
}

#[test]
fn no_total_shows_while_a_typed_value_is_no_amount() {
    let mut dialog = Dialog::new();
    let sums = "Text A{l/p:sum}\nText B{l/p:sum:EUR/100}";
    dialog.write(&(list("5;7") + "Each {l}\n Input P|value={p}\n" + sums));
    for (typed, shown) in [("1,200", "A1,207 / B€12.07"), ("ten", "A / B"), ("1", "A8 / B€0.08")]
    {
        dialog.fill(json!({"l": [{"p": typed}, {"p": "7"}]})).unwrap();
        let Answer { latest, lit } = ask_reference("read", &[dialog.surface().replay()]).remove(0);
        let words = json!(Vec::from_iter(["P", "P"].into_iter().chain(shown.split(" / "))));
        assert_eq!([&latest["words"], &lit["words"]], [&words; 2]);
    }
}

#[test]
fn a_sum_follows_data_that_json_has_changed() {
    let mut dialog = Dialog::new();
    dialog.write(&(list("5;7") + "Text {l/p:sum}"));
    let stored = dialog.surface().replay();

    let sent = dialog.send(&[set("s", "/l/0/p", json!(30))]).unwrap().a2ui;

    assert_eq!(official_words(&[[stored, sent].concat(), dialog.surface().replay()]), ["37"; 2]);
}
