//! Seeded random outlines, good and bad. `A2UI_SEED` searches further.

use super::*;

/// Each with the lines that may go under it. `@` stands for any lines.
const LINES: [(&str, &str); 40] = [
    ("# Title {a}", ""),
    ("Some words", ""),
    ("- item", ""),
    ("> ${x\\} \\{a}", ""),
    ("---", ""),
    ("Card T|S", "@"),
    ("Row", "@"),
    ("Grid", "@"),
    ("Form", "@"),
    ("Modal Open", "@"),
    ("Column|if={a}", "@"),
    ("Each {$2/rows}", "@"),
    ("Each {d}", "@"),
    ("Tabs\n Tab A", " @"),
    ("Accordion\n Q|A\n Section S", " @"),
    ("Metric M|{$2/rows/n:sum:EUR/100}|+1", ""),
    ("Callout C|{a}|warning", ""),
    ("Badge B|success", ""),
    ("Tags x|{a}", ""),
    ("Progress P|4", ""),
    ("Image /a.png|A", ""),
    ("Link L|/help", ""),
    ("Icon star", ""),
    ("Code\n a|{b}", ""),
    ("Facts\n K|{a}\n L|2", ""),
    ("Steps\n A|B", ""),
    ("Gallery\n /a.png|A|B", ""),
    ("Table\n A|B\n 1|2\n 3", ""),
    ("Chart\n X|a|b\n S|1|2\n T|3|4", ""),
    ("Table {$2/rows}\n Col N|{n:percent}|total\n Col Both|{id} {n}\n Button Go", ""),
    ("Chart {d}|pie\n Col Id|{id}\n Col N|{n}", ""),
    ("Input Mail|email|required", ""),
    ("Input N|number|min=1", ""),
    ("Select S|required\n x|y", ""),
    ("Checks C|max=1\n x\n y|z", ""),
    ("Switch W|on", ""),
    ("Slider V|0|9", ""),
    ("Date D|time", ""),
    ("Button Go|primary", ""),
    ("Text {id} has {n:cat/cats}|unless={n}", ""),
];

const NOISE: [&str; 16] = [
    "|", "{", "}", "\\", "\n", " ", "{$2", "|if=", "=", ":", "</ui>", "```", "é", "{.}", "/0",
    "\n7+",
];

fn random_lines(dice: &mut Dice, depth: usize, margin: &str, lines: &mut String) {
    for _ in 0..=dice.below(if depth == 0 { 6 } else { 3 }) {
        let (own, below) = dice.pick(&LINES);
        if below.is_empty() || depth < 3 {
            own.lines().for_each(|line| lines.extend([margin, line, "\n"]));
            if let Some(deeper) = below.strip_suffix('@') {
                random_lines(dice, depth + 1, &format!("{margin} {deeper}"), lines);
            }
        }
    }
}

fn random_reply(dice: &mut Dice, is_live: bool) -> String {
    let mut lines = String::from("Input A|id=a\nData d\n id|n\n p|1\n q|0\n");
    random_lines(dice, 0, "", &mut lines);
    if is_live && dice.one_in(3) {
        let (number, line) = (1 + dice.below(7), dice.pick(&LINES).0);
        let edit = dice.pick(&[
            format!("{number}-"),
            format!("{number}: {line}"),
            format!("{number}+ {line}"),
        ]);
        return format!("<ui s edit>\n{edit}\n</ui>");
    }
    while dice.one_in(3) {
        lines.insert_str(lines.ceil_char_boundary(dice.below(lines.len())), dice.pick(&NOISE));
    }
    format!("Before.\n<ui s>\n{lines}</ui>\nAfter.")
}

fn dialogs() -> [Dialog; 2] {
    let result = json!({"rows": [{"id": "a", "n": 0.5}, {"id": "b|{a}", "n": 0}]});
    [Dialog::new(), rich()].map(|dialog| dialog.after_step(result.clone()))
}

#[test]
fn any_chunking_gives_the_same_result_and_the_official_renderer_draws_it() {
    let mut dice = Dice::new();
    let (mut streamed, mut recorded, mut stored) = (Vec::new(), Vec::new(), Vec::new());
    for [mut basic, mut rich] in (0..60).map(|_| dialogs()) {
        for _ in 0..4 {
            let reply = random_reply(&mut dice, !basic.surfaces.is_empty());
            for dialog in [&mut basic, &mut rich] {
                let (_, whole) = dialog.read([reply.as_str()]);
                let (pieces, chunked, _) = dialog.read_lazily(dice.chunks(&reply));
                assert_eq!(chunked, whole, "{reply}");
                let Ok(accepted) = whole else { continue };
                if dialog.catalog.id() == BASIC_CATALOG_ID {
                    streamed.push([dialog.surfaces.replay(), ui(&pieces)].concat());
                    recorded.push([dialog.surfaces.replay(), accepted.a2ui].concat());
                    stored.push(accepted.surfaces.replay());
                }
                dialog.surfaces = accepted.surfaces;
            }
        }
    }
    assert!(stored.len() > 80, "only {} were accepted", stored.len());
    let count = stored.len();
    let words = official_words(&[stored, streamed, recorded].concat());
    for index in 0..count {
        assert_eq!([&words[count + index], &words[2 * count + index]], [&words[index]; 2]);
    }
}

#[test]
fn every_button_of_an_accepted_outline_sends_a_click_that_is_taken_or_held_by_a_check() {
    let mut dice = Dice::new();
    let mut clicks = 0;
    for mut dialog in (0..100).flat_map(|_| dialogs()) {
        let reply = random_reply(&mut dice, false);
        let Ok(accepted) = dialog.read([reply.as_str()]).1 else { continue };
        dialog.surfaces = accepted.surfaces;
        for (_, click) in dialog.sketch().clicks() {
            let verdict = check_action(&dialog.catalog, dialog.surface(), click);
            assert!(
                matches!(verdict, Ok(_) | Err(ActionError::CheckFailed { .. })),
                "{verdict:?}\n{reply}"
            );
            clicks += 1;
        }
    }
    assert!(clicks > 30, "{clicks}");
}

#[test]
fn noise_never_panics() {
    let mut dice = Dice::new();
    let parts = Vec::from_iter(
        LINES
            .iter()
            .map(|(line, _)| *line)
            .chain(NOISE)
            .chain(NOISE)
            .chain(["\n", "\n ", "\n  "].repeat(12)),
    );
    for dialog in (0..400).flat_map(|_| dialogs()) {
        let reply =
            format!("<ui s>\n{}\n<ui s edit>\n{}", dice.text(&parts, 30), dice.text(&parts, 4));
        assert_eq!(dialog.read(dice.chunks(&reply)).1, dialog.read([reply.as_str()]).1, "{reply}");
    }
}
