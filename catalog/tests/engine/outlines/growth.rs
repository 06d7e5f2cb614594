use super::*;

/// The bytes that a client is sent when the outline arrives line by line.
fn cost(dialog: &Dialog, lines: &str) -> usize {
    let reply = outline(lines);
    let (pieces, verdict) = dialog.read(reply.split_inclusive('\n'));
    verdict.unwrap_or_else(|rejection| panic!("{rejection}"));
    json!(ui(&pieces)).to_string().len()
}

/// The default limit on checking steps is in force too, so work that grew faster would be refused.
#[test]
fn the_bytes_sent_keep_in_proportion_up_to_5000_lines_and_10000_rows() {
    let cards = |lines: usize| -> String {
        let card = |n| format!("Card Item {n}\n Metric Price|{n}\n Input Note {n}\n Button Buy\n");
        (0..lines / 4).map(card).collect()
    };
    let rows =
        |rows: usize| -> String { (0..rows).map(|n| format!("\n Row {n}|{n}|open")).collect() };
    let table = |count| format!("Table\n Name|Number|State{}", rows(count));
    let shapes: [(&dyn Fn(usize) -> String, usize); 2] = [(&cards, 5000), (&table, 10_000)];
    for dialog in [Dialog::new(), rich()] {
        for (shape, size) in shapes {
            let (tenth, whole) = (cost(&dialog, &shape(size / 10)), cost(&dialog, &shape(size)));
            assert!(whole < tenth * 12, "{tenth} bytes, then {whole}");
        }
    }
}
