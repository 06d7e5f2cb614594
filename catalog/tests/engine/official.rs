//! The official catalogs and examples, read from the npm package.

use std::sync::Arc;

use surfaced_catalog::*;

use crate::support::*;

fn refused_examples(catalog: Arc<Catalog>, name: &str) -> Vec<String> {
    let examples = json_files(official(&format!("catalogs/{name}/examples")));
    assert!(examples.len() >= 7);
    let refusal = |(name, example): (String, serde_json::Value)| {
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
    let data = serde_json::json!({});
    refused(dialog.show([image("root", evil)].into(), data.clone()), &[evil]);
    refused(dialog.show([text("root", format!("![]({evil})"))].into(), data), &[evil]);
}

#[test]
fn a_fault_in_an_official_shaped_component_is_reported_once() {
    let mut bad = text("root", "Hello");
    bad["variant"] = "title".into();
    let verdict = Dialog::with_catalog(load("basic")).show([bad].into(), serde_json::json!({}));
    assert_eq!(refused(verdict, &["/components/0/variant", "caption"]).problems.len(), 1);
}

#[test]
fn the_prompt_names_everything_in_the_official_catalog_and_stays_small() {
    fn names(schema: &serde_json::Value, found: &mut Vec<String>) {
        found.extend(schema["properties"].as_object().into_iter().flat_map(|p| p.keys().cloned()));
        found
            .extend(schema["enum"].as_array().into_iter().flatten().map(|value| value.to_string()));
        let lists = schema.as_array().into_iter().flatten();
        lists
            .chain(schema.as_object().into_iter().flat_map(|o| o.values()))
            .for_each(|inner| names(inner, found));
    }
    let document = read_json(official("catalogs/basic/catalog.json"));
    let mut expected = Vec::new();
    names(&document, &mut expected);
    for section in ["components", "functions"] {
        expected.extend(document[section].as_object().unwrap().keys().cloned());
    }
    // It is optional, and the catalog knows it better than an agent.
    expected.retain(|name| name != "returnType");

    let basic = Catalog::basic();
    expected.retain(|name| !basic.prompt().contains(name));
    assert_eq!(expected, [""; 0]);
    assert!(basic.prompt().chars().count() < 12_000);
}
