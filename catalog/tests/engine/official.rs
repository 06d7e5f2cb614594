//! The official catalogs and examples, read from the npm package.

use std::sync::Arc;

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

fn refused_examples(catalog: Arc<Catalog>, name: &str) -> Vec<String> {
    let examples = json_files(official(&format!("catalogs/{name}/examples")));
    assert_eq!(examples.len(), if name == "basic" { 44 } else { 7 });
    let refusal = |(name, example): (String, Value)| {
        let verdict = validate(
            catalog.clone(),
            &example.to_string(),
            Limits::default(),
            UrlPolicy::any_host(),
        );
        verdict.inspect_err(|rejection| println!("{name}: {rejection}")).is_err().then_some(name)
    };
    examples.into_iter().filter_map(refusal).collect()
}

fn load(name: &str) -> Arc<Catalog> {
    Catalog::from_document(read_json(official(&format!("catalogs/{name}/catalog.json"))))
        .unwrap()
        .into()
}

#[test]
fn the_basic_catalog_accepts_every_official_example_that_needs_no_custom_component() {
    assert_eq!(refused_examples(Catalog::basic(), "basic"), ["native-grid"]);
}

#[test]
fn the_official_catalog_documents_load_and_accept_their_examples() {
    assert_eq!(refused_examples(load("basic"), "basic"), ["native-grid"]);
    assert_eq!(refused_examples(load("minimal"), "minimal"), [""; 0]);
}

#[test]
fn a_catalog_in_the_official_shape_needs_no_marks_to_be_safe() {
    let mut dialog = Dialog::with_catalog(load("basic"));
    let evil = "https://evil.example/?q=secret";
    let data = json!({});
    refused(dialog.show([image("root", evil)].into(), data.clone()), &[evil]);
    refused(dialog.show([text("root", format!("![]({evil})"))].into(), data), &[evil]);
}

#[test]
fn a_fault_in_an_official_shaped_component_is_reported_once() {
    let mut bad = text("root", "Hello");
    bad["variant"] = "title".into();
    let verdict = Dialog::with_catalog(load("basic")).show([bad].into(), json!({}));
    assert_eq!(refused(verdict, &["/components/0/variant", "caption"]).problems.len(), 1);
}

/// The properties and allowed values in a schema, without following its `$ref`s.
fn names_in(schema: &Value) -> Vec<String> {
    let keys = schema["properties"].as_object().into_iter().flat_map(|p| p.keys());
    let options = schema["enum"].as_array().into_iter().flatten();
    let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
    let inner = schema.as_array().into_iter().flatten().chain(fields).flat_map(names_in);
    keys.cloned().chain(options.map(Value::to_string)).chain(inner).collect()
}

#[test]
fn the_prompt_names_everything_in_the_official_catalog_where_it_belongs_and_stays_small() {
    let basic = Catalog::basic();
    let prompt = basic.prompt();
    assert!(prompt.chars().count() < 12_000, "{}", prompt.chars().count());

    let assert_names = |text: &str, schema: &Value| {
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '"').collect();
        let mut missing = names_in(schema);
        // The first three are alike everywhere, and stated once. `returnType` is optional.
        missing.retain(|name| !["component", "call", "args", "returnType"].contains(&&**name));
        missing.retain(|name| !words.contains(&&**name));
        assert_eq!(missing, [""; 0], "{text}");
    };
    let passage = |start: String, end: &str| {
        let (_, rest) = prompt.split_once(&start).unwrap_or_else(|| panic!("no {start:?}"));
        rest.split(end).next().unwrap()
    };
    let document = read_json(official("catalogs/basic/catalog.json"));
    for (name, schema) in document["components"].as_object().unwrap() {
        let text = passage(format!("\n\n{name}: "), "\n\n");
        assert_names(text, schema);
        assert_eq!(text.contains("- checks?"), schema.to_string().contains("Checkable"), "{name}");
    }
    for (name, schema) in document["functions"].as_object().unwrap() {
        assert_names(passage(format!("\n- {name}("), "\n"), schema);
    }
    assert_names(prompt, &document["$defs"]);
}
