use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

fn limited(limits: Value) -> Dialog {
    Dialog { limits: serde_json::from_value(limits).unwrap(), ..Dialog::new() }
}

/// Columns that each hold the next `width` times.
fn chain(levels: usize, width: usize) -> Value {
    let id = |level| if level == 1 { "root".to_owned() } else { format!("c{level}") };
    let children = |level| vec![id(level + 1); if level == levels { 0 } else { width }];
    (1..=levels).map(|level| column(&id(level), json!(children(level)))).collect()
}

fn page(name: &str, lines: usize) -> Value {
    let ids: Vec<_> = (0..lines).map(|line| format!("{name}{line}")).collect();
    [column("root", json!(ids))].into_iter().chain(ids.iter().map(|id| text(id, "Line"))).collect()
}

#[test]
fn a_misspelt_limit_is_an_error() {
    refused(serde_json::from_value::<Limits>(json!({"surface": 3})), &["unknown field `surface`"]);
}

#[test]
fn a_reply_that_grows_too_long_is_hopeless_at_once() {
    let mut draft = limited(json!({"reply_bytes": 10})).draft();
    draft.feed("Ten bytes.");
    assert!(!draft.is_hopeless());
    assert_eq!(draft.feed("é"), []);
    assert!(draft.is_hopeless());
    refused(draft.finish(), &["longer than 10 bytes"]);
}

#[test]
fn fifty_levels_are_drawn_and_more_are_refused_in_any_order() {
    Dialog::new().show(chain(50, 1), json!({})).unwrap();
    for levels in [51, 4000] {
        let mut list = chain(levels, 1);
        refused(Dialog::new().show(list.clone(), json!({})), &["more than 50 levels"]);
        list.as_array_mut().unwrap().reverse();
        refused(Dialog::new().show(list, json!({})), &["more than 50 levels"]);
    }
}

#[test]
fn a_small_graph_that_expands_hugely_is_refused() {
    refused(Dialog::new().show(chain(45, 2), json!({})), &["more than 100000 components"]);

    let mut dialog = limited(json!({"expanded": 111}));
    let square = json!([rows("root", "row", "/n"), rows("row", "cell", "/n"), text("cell", "")]);
    dialog.show(square, json!({"n": vec![0; 10]})).unwrap();
    refused(dialog.send(&[set("s", "/n/10", json!(0))]), &["more than 111 components"]);

    let list = json!([rows("root", "row", "/n"), text("row", "")]);
    refused(Dialog::new().show(list, json!({"n": vec![0; 10_001]})), &["more than 10000 rows"]);
}

#[test]
fn a_reply_cannot_make_the_server_redraw_a_large_surface_without_end() {
    let mut dialog = limited(json!({"expanded": 1000, "reply_bytes": 40_000}));
    dialog
        .show(json!([rows("root", "row", "/n"), text("row", "")]), json!({"n": vec![0; 900]}))
        .unwrap();
    let flicker =
        [text("root", ""), rows("root", "row", "/n")].map(|root| components("s", json!([root])));
    let messages: Vec<_> = flicker.iter().cycle().take(200).cloned().collect();
    refused(dialog.send(&messages), &["redraws too much"]);
}

#[test]
fn a_list_built_row_by_row_costs_each_row_once() {
    // Redrawing the list for each row would take 2,000,000 steps, and the limits allow 340,000.
    let mut dialog = limited(json!({"expanded": 4000, "reply_bytes": 300_000}));
    dialog.show(json!([rows("root", "row", "/n"), image("row", bound("url"))]), json!({})).unwrap();
    let messages: Vec<_> =
        (0..2000).map(|row| set("s", &format!("/n/{row}"), json!({"url": "/a.png"}))).collect();
    dialog.send(&messages).unwrap();
}

#[test]
fn deeply_nested_json_is_refused_without_a_crash() {
    for depth in [45, 100_000] {
        let nested = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        for message in
            [set("s", "/a", json!("HERE")), components("s", json!([text("root", "HERE")]))]
        {
            let reply = block(&[create("s"), message]).replace("\"HERE\"", &nested);
            refused(
                Dialog::new().reply(&reply),
                &[if depth == 45 { "40 levels" } else { "recursion limit" }],
            );
        }
    }
}

#[test]
fn full_data_is_announced_then_refused_and_can_always_be_emptied() {
    let mut dialog = limited(json!({"data_bytes": 1000}));
    dialog.show(json!([text("root", "")]), json!({"notes": "a".repeat(900)})).unwrap();
    assert!(
        dialog
            .surfaces
            .describe(&dialog.limits)
            .contains("Delete what is no longer needed of \"notes\"")
    );

    let more = set("s", "/more", json!("b".repeat(200)));
    refused(dialog.send(std::slice::from_ref(&more)), &["exceed 1000 bytes"]);
    refused(dialog.send(&[set("s", "/padded/5000", json!(1))]), &["exceed 1000 bytes"]);
    dialog.send(&[unset("s", "/notes"), more]).unwrap();
}

#[test]
fn a_long_dialog_drops_orphans_instead_of_getting_stuck() {
    for limits in [json!({"components": 20}), json!({"component_bytes": 1100})] {
        let mut dialog = limited(limits);
        dialog.show(page("a", 12), json!({"kept": true})).unwrap();
        for name in ["b", "c", "d"] {
            let update = components("s", page(name, 12));
            let accepted = dialog.send(std::slice::from_ref(&update)).unwrap();
            let anew = [delete("s"), create("s"), set("s", "/", json!({"kept": true}))];
            assert_eq!(accepted.a2ui, [vec![update.clone()], anew.to_vec(), vec![update]].concat());
        }
        refused(dialog.send(&[components("s", page("e", 25))]), &["a surface holds at most"]);
    }
}

#[test]
fn near_the_surface_limit_the_agent_is_told_what_to_delete() {
    let mut dialog = limited(json!({"surfaces": 5}));
    let new = |id: &str| vec![create(id), components(id, json!([text("root", id)]))];
    for id in ["a", "b", "c", "d", "e"] {
        let is_told =
            dialog.surfaces.describe(&dialog.limits).contains("such as the oldest: \"a\"");
        assert_eq!(is_told, id == "e");
        dialog.send(&new(id)).unwrap();
    }
    refused(dialog.send(&new("f")), &["at most 5 surfaces", "such as \"a\""]);
    dialog.send(&[vec![delete("a")], new("f")].concat()).unwrap();
}

#[test]
fn the_agent_sees_the_newest_surfaces_whole_and_the_names_of_the_rest() {
    let mut dialog = limited(json!({"context_bytes": 640}));
    for id in ["old", "new"] {
        dialog.send(&[create(id), components(id, json!([text("root", id.repeat(40))]))]).unwrap();
    }
    let context = dialog.surfaces.describe(&dialog.limits);
    assert!(
        context.contains("Surface \"old\"\ncomponents: 1, not shown") && context.contains("newnew")
    );
}

#[test]
fn the_whole_description_keeps_to_its_budget_however_many_surfaces_are_live() {
    let mut dialog = Dialog::new();
    let screens = (0..200).map(|n| format!("<ui screen-{n}>\nText Number {n}\n</ui>\n"));
    dialog.surfaces = dialog.read([screens.collect::<String>().as_str()]).1.unwrap().surfaces;
    for context_bytes in [600, 2000, 10_000] {
        let context = dialog.surfaces.describe(&Limits { context_bytes, ..Limits::default() });
        assert!(context.len() <= context_bytes, "{context}");
        assert!(
            context.contains("1: Text Number 199") && context.contains("Not shown"),
            "{context}"
        );
    }
}

#[test]
fn large_data_is_abridged_for_the_agent() {
    let mut dialog = Dialog::new();
    let lamps = Value::from_iter((0..1000).map(|n| json!({"id": n, "story": "word ".repeat(100)})));
    dialog.show(json!([text("root", "Hi")]), json!({"lamps": lamps, "page": 3})).unwrap();

    let context = dialog.surfaces.describe(&dialog.limits);

    assert!(context.len() < 4000, "{}", context.len());
    for part in ["abridged", r#"{"id":19,"#, "… 980 more", r#""page":3"#] {
        assert!(context.contains(part), "{part} is not in {context}");
    }
}
