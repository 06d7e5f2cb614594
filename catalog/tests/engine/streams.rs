//! Seeded random replies and dialogs.

use serde_json::{Map, Value, json};
use surfaced_catalog::*;

use crate::support::*;

const EVIL: &str = "https://evil.example/";

fn random_component(dice: &mut Dice, id: &str) -> Value {
    // Mostly downwards in this order, so that some graphs have cycles and most do not.
    let ids = ["root", "a", "b", "c", "d"];
    let below = &ids[if dice.one_in(12) {
        1
    } else {
        ids.iter().position(|other| *other == id).unwrap() + 1
    }..];
    match dice.below(6) {
        0 | 1 if !below.is_empty() => {
            column(id, (0..dice.below(4)).map(|_| dice.pick(below)).collect())
        }
        2 | 3 if !below.is_empty() => {
            rows(id, dice.pick(below), dice.pick(&["/list", "/list", "list", "/x"]))
        }
        4 => text(id, if dice.one_in(20) { json!(7) } else { json!("Hello") }),
        _ => image(id, bound(dice.pick(&["url", "/url", "/list/1/url"]))),
    }
}

fn random_data(dice: &mut Dice, depth: usize) -> Value {
    match dice.below(if depth == 0 { 3 } else { 8 }) {
        0 if dice.one_in(3) => EVIL.into(),
        0 | 1 => "/fine.png".into(),
        2 => Value::Null,
        3 | 4 => (0..dice.below(5)).map(|_| random_data(dice, depth - 1)).collect(),
        _ => json!({"url": random_data(dice, 0), "list": [random_data(dice, depth - 1), {}]}),
    }
}

fn random_reply(dice: &mut Dice, stored: &Surfaces) -> String {
    let mut messages = Vec::new();
    let id = dice.pick(&["s", "t"]);
    if stored.get(id).is_none() || dice.one_in(8) {
        let all = ["root", "a", "b", "c", "d"].map(|id| random_component(dice, id));
        messages.extend([delete(id), create(id), components(id, json!(all))]);
    }
    for _ in 0..=dice.below(3) {
        let path = dice.text(&["/list", "/list", "/url", "/x", "/0", "/1", "/3", "/"], 3);
        messages.push(match dice.below(20) {
            0 => delete(dice.pick(&["s", "t"])),
            1 => components(id, json!([text(&format!("orphan{}", dice.below(9)), "")])),
            2 | 3 => unset(id, &path),
            4..12 => set(id, &path, random_data(dice, 2)),
            _ => {
                let mut ids = vec!["root", "a", "b", "c", "d"];
                let ids: Vec<_> =
                    (0..=dice.below(3)).map(|_| ids.remove(dice.below(ids.len()))).collect();
                components(id, ids.iter().map(|id| random_component(dice, id)).collect())
            }
        });
    }
    let list = json!(messages);
    match dice.below(4) {
        0 => format!("Here: ```json\n{list:#}\n``` Done."),
        1 => list.to_string(),
        _ => format!("Voilà.\n{}\n", block(&messages)),
    }
}

fn small_dialog() -> Dialog {
    Dialog {
        limits: Limits { components: 6, expanded: 14, depth: 4, ..Limits::default() },
        ..Dialog::new()
    }
}

#[test]
fn any_chunking_of_any_reply_gives_the_same_result() {
    let debris = [
        "<a2ui-json>",
        "</a2ui-json>",
        "<a2ui",
        "```",
        "```json\n",
        "`",
        "[",
        "]",
        "{",
        "}",
        ",",
        "\"",
        "\\",
        " ",
        "\n",
        "💡",
        r#"{"version":"v0.9""#,
        &" ".repeat(250),
    ];
    let (mut dice, mut dialog, mut accepted) = (Dice::new(), small_dialog(), 0);
    for _ in 0..1500 {
        let mut reply = random_reply(&mut dice, &dialog.surfaces);
        for _ in 0..dice.below(3) {
            let anywhere = reply.floor_char_boundary(dice.below(reply.len()));
            reply.insert_str(dice.pick(&[0, anywhere, reply.len()]), &dice.text(&debris, 4));
        }
        let (_, whole) = dialog.read([&*reply]);
        let (pieces, chunked) = dialog.read(dice.chunks(&reply));
        assert_eq!(chunked, whole, "{reply}");

        let Ok(turn) = whole else { continue };
        assert_eq!(prose(&pieces), turn.text.trim());
        dialog.surfaces = turn.surfaces;
        accepted += 1;
    }
    assert!(accepted > 200, "{accepted}");
}

fn stored_state(surfaces: &Surfaces) -> Value {
    let state = |surface: &Surface| json!({"components": json!(surface)["components"], "data": surface.data()});
    surfaces.iter().map(|surface| (surface.id(), state(surface))).collect()
}

/// The older release deletes a key where the specification stores null.
fn without_null_fields(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_null_fields).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(_, field)| !field.is_null());
            kept.map(|(key, field)| (key.clone(), without_null_fields(field)))
                .collect::<Map<_, _>>()
                .into()
        }
        other => other.clone(),
    }
}

#[test]
fn a_renderer_fed_only_the_events_never_throws_shows_nothing_unsafe_and_ends_with_the_stored_state()
{
    let mut dice = Dice::new();
    // Each case is a renderer's whole input, with the state that it must have after each part.
    let mut cases = Vec::<(Vec<Vec<Value>>, Vec<Value>)>::new();
    let [mut completed, mut failed, mut cancelled, mut compacted] = [0; 4];
    for _ in 0..60 {
        let mut dialog = small_dialog();
        let (mut events, mut turns, mut states) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..30 {
            let reply = random_reply(&mut dice, &dialog.surfaces);
            let mut chunks = dice.chunks(&reply);
            let is_cancelled = dice.one_in(8);
            if is_cancelled {
                chunks.truncate(dice.below(chunks.len()));
            }
            let mut draft = dialog.draft();
            let mut sent =
                ui(&chunks.into_iter().flat_map(|chunk| draft.feed(chunk)).collect::<Vec<_>>());
            if let Some(Ok(accepted)) = (!is_cancelled).then(|| draft.finish()) {
                completed += 1;
                compacted += usize::from(!ui(&accepted.pieces).is_empty());
                sent.extend(ui(&accepted.pieces));
                turns.push(accepted.a2ui);
                dialog.surfaces = accepted.surfaces;
            } else {
                // The next round is then the repair, or the user's next turn.
                *(if is_cancelled { &mut cancelled } else { &mut failed }) += 1;
                let mut touched = Touched::default();
                sent.iter().for_each(|message| touched.record(message));
                sent.extend(dialog.surfaces.restore(&touched));
                turns.push(Vec::new());
            }
            events.push(sent);
            states.push(stored_state(&dialog.surfaces));
        }
        let snapshot = (vec![dialog.surfaces.replay()], vec![stored_state(&dialog.surfaces)]);
        cases.extend([(events, states.clone()), (turns, states), snapshot]);
    }
    let counts = [completed, failed, cancelled, compacted];
    assert!(counts.iter().all(|count| *count > 10), "{counts:?}");

    let inputs: Vec<_> = cases.iter().map(|(lists, _)| lists).collect();
    for ((lists, states), answer) in cases.iter().zip(ask_reference("render", &inputs)) {
        assert!(answer.latest.is_array() && answer.lit.is_array(), "{answer:?}");
        for (turn, state) in states.iter().enumerate() {
            let (latest, lit, input) =
                (&answer.latest[turn], &answer.lit[turn], json!(lists[turn]));
            assert_eq!(latest["surfaces"], *state, "{input}");
            assert_eq!(
                without_null_fields(&lit["surfaces"]),
                without_null_fields(state),
                "{input}"
            );
            for seen in [latest, lit] {
                assert!(
                    !seen["urls"].to_string().contains(EVIL)
                        && seen["largest"].as_u64() <= Some(14),
                    "{input}"
                );
            }
        }
    }
}
