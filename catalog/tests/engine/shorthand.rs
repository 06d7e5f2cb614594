//! References and views become standard A2UI, and are then checked like any other.

use std::sync::Arc;

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

fn view(name: &str, components: Value) -> Arc<View> {
    let schema = json!({"type": "object", "properties": {"items": {"type": "array"}}});
    let file = json!({"description": "A list.", "data_schema": schema, "components": components});
    View::parse(name, &file.to_string()).unwrap().into()
}

fn dialog_with(result: Value) -> Dialog {
    let names = json!([rows("root", "row", "/items"), text("row", bound("name"))]);
    let photos = json!([rows("root", "row", "/items"), image("row", bound("name"))]);
    let views = [view("names", names), view("photos", photos)].into();
    let results = [(2.into(), result.into())].into();
    Dialog { shorthand: Shorthand { views, results, ..Shorthand::default() }, ..Dialog::new() }
}

fn show(view: &str, data: Value) -> Value {
    json!({"showView": {"view": view, "surfaceId": "s", "data": data}})
}

fn operations(accepted: &Accepted) -> Vec<&str> {
    let operation =
        |message| Value::as_object(message).unwrap().keys().next_back().unwrap().as_str();
    accepted.a2ui.iter().map(operation).collect()
}

#[test]
fn a_reference_is_replaced_by_exactly_that_data() {
    let found = json!({"a/b": [{"price": 19.99, "note": {"$step": 2}}], "secret": 1});
    let mut dialog = dialog_with(found.clone());
    let data = json!({"title": "Mine", "lists": [{"$step": 2, "pointer": "/a~1b"}]});

    dialog.show(json!([text("root", "Hi")]), data).unwrap();
    assert_eq!(dialog.surface().data(), &json!({"title": "Mine", "lists": [found["a/b"]]}));

    for whole in [json!({"$step": 2}), json!({"$step": 2, "pointer": "/"})] {
        dialog.send(&[set("s", "/", whole)]).unwrap();
        assert_eq!(dialog.surface().data(), &found);
    }
}

#[test]
fn a_bad_reference_says_what_there_is() {
    let cases = [
        (json!({"$step": 1}), "these do: [2]"),
        (json!({"$step": "search"}), "a step is a whole number"),
        (json!({"$step": 2, "pointer": "/data/lamps"}), r#"its keys are ["lamps"]"#),
        (json!({"$step": 2, "path": "/lamps"}), r#"not "path""#),
    ];
    for (reference, cause) in cases {
        let mut dialog = dialog_with(json!({"lamps": []}));
        refused(dialog.show(json!([text("root", "Hi")]), reference), &[cause]);
    }
}

#[test]
fn a_short_reply_cannot_copy_without_end() {
    let mut dialog = dialog_with("a".repeat(100_000).into());
    let copies = Value::from(vec![json!({"$step": 2}); 10_000]);
    refused(dialog.show(json!([text("root", "Hi")]), json!({"copies": copies})), &["too much"]);

    dialog.limits.reply_bytes = 2000;
    refused(
        dialog.send(&vec![[show("names", json!({})), show("photos", json!({}))]; 12].concat()),
        &["too many views"],
    );
}

#[test]
fn a_view_makes_its_surface_updates_it_or_takes_it_over() {
    let mut dialog = dialog_with(json!([{"name": "Wren"}]));
    let made = ["createSurface", "updateDataModel", "updateComponents"];

    let first = dialog.send(&[show("names", json!({"items": {"$step": 2}}))]).unwrap();
    assert_eq!(operations(&first), made);
    assert_eq!(dialog.surface().data(), &json!({"items": [{"name": "Wren"}]}));

    let untagged = format!("Again: {}", show("names", json!({"items": []})));
    assert_eq!(operations(&dialog.reply(&untagged).unwrap()), ["updateDataModel"]);

    let other = dialog.send(&[show("photos", json!({"items": [{"name": "/a.png"}]}))]).unwrap();
    assert_eq!(operations(&other), [&["deleteSurface"][..], &made].concat());

    dialog.send(&[components("s", json!([text("root", "Composed freely")]))]).unwrap();
}

#[test]
fn a_view_is_held_to_its_schema_the_catalog_and_the_url_rule() {
    let mut dialog = dialog_with(Value::Null);
    let leak = json!({"items": [{"name": "https://evil.example/a.png"}]});
    let mut both = show("names", json!({}));
    both["deleteSurface"] = json!({"surfaceId": "s"});

    refused(dialog.send(&[show("list", json!({}))]), &[r#"not one of ["names", "photos"]"#]);
    refused(dialog.send(&[show("names", json!({"items": 3}))]), &["/data/items", "array"]);
    refused(dialog.send(&[show("photos", leak)]), &["evil.example"]);
    refused(dialog.send(&[both]), &["showView"]);

    let foreign = view("foreign", json!([{"id": "root", "component": "Chart"}]));
    refused(foreign.check(&dialog.catalog, &[], &dialog.limits), &["Chart"]);
    dialog.shorthand.views = [foreign].into();
    refused(dialog.send(&[show("foreign", json!({}))]), &["Chart"]);
}

#[test]
fn a_views_file_is_checked_when_it_is_read() {
    let file = |key: &str, value: Value| {
        let mut file =
            json!({"description": "d", "data_schema": {"type": "object"}, "components": []});
        file[key] = value;
        View::parse("v", &file.to_string())
    };
    refused(file("data_schema", json!({"type": "lamp"})), &["data_schema"]);
    refused(file("data_schema", json!({"$ref": "file:///etc/schema.json"})), &["data_schema"]);
    refused(file("example", json!([])), &["/example", "object"]);
    refused(file("layout", json!([])), &["`layout`", "line 1"]);
}

#[test]
fn the_prompt_with_its_shorthand_is_still_compact() {
    let views = View::prompt(&dialog_with(Value::Null).shorthand.views);

    assert!(views.contains(r#"- names: A list. Data: {"type":"object""#));
    assert!(Catalog::basic().prompt().len() + Shorthand::REFERENCES.len() + views.len() < 12_000);
}
