//! A tool's schema in the shape that providers accept.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Map, Value, json};

use crate::tools::ToolOffer;

/// Anthropic and OpenAI refuse the whole request if a tool's schema has one of these at its root.
const REFUSED_AT_ROOT: [&str; 6] = ["allOf", "anyOf", "oneOf", "not", "enum", "$ref"];
/// Ends a walk through references that lead in a circle.
const MOST_BRANCHES: usize = 256;

/// The tool with one plain object as its schema. What that cannot express moves into the
/// description, and the executor still checks each call against the real schema.
pub(super) fn flatten(offer: &ToolOffer) -> ToolOffer {
    let mut root = offer.input_schema.as_object().cloned().unwrap_or_default();
    let removed = REFUSED_AT_ROOT.iter().filter_map(|key| root.shift_remove_entry(*key));
    let removed = Value::Object(removed.collect());

    let own = root.get("properties").and_then(Value::as_object);
    let mut properties = own.cloned().unwrap_or_default();
    for (name, schemas) in properties_of_branches(&removed, &offer.input_schema) {
        let schema =
            if schemas.len() == 1 { schemas[0].clone() } else { json!({ "anyOf": schemas }) };
        properties.entry(name).or_insert(schema);
    }
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), properties.into());

    let mut flat = ToolOffer { input_schema: root.into(), ..offer.clone() };
    if removed != Value::Object(Map::new()) {
        flat.description += &format!("\nThe arguments must also fit this schema: {removed}");
    }
    flat
}

/// Each property that a branch of `start` has, with its different schemas.
fn properties_of_branches<'s>(
    start: &'s Value,
    root: &'s Value,
) -> BTreeMap<&'s str, Vec<&'s Value>> {
    let (mut found, mut branches) = (BTreeMap::<_, Vec<_>>::new(), VecDeque::from([start]));
    for _ in 0..MOST_BRANCHES {
        let Some(branch) = branches.pop_front() else { break };
        for (name, schema) in branch["properties"].as_object().into_iter().flatten() {
            let schemas = found.entry(name.as_str()).or_default();
            if !schemas.contains(&schema) {
                schemas.push(schema);
            }
        }
        let lists =
            ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| branch[key].as_array());
        branches.extend(lists.flatten());
        branches.extend(branch["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?)));
    }
    found
}

#[test]
fn the_properties_of_every_branch_move_to_the_root() {
    let kind = |kind: &str| json!({ "const": kind });
    let schema = json!({
        "oneOf": [{ "properties": { "kind": kind("id"), "id": {} } }, { "$ref": "#/$defs/name" }],
        "$defs": { "name": { "properties": { "kind": kind("name") }, "allOf": [{ "$ref": "#" }] } },
    });
    let effect = surfaced_shared::domain::Effect::Read;
    let offer =
        ToolOffer { name: "f".into(), description: "Finds.".into(), input_schema: schema, effect };

    let flat = flatten(&offer);

    let properties = json!({ "id": {}, "kind": { "anyOf": [kind("id"), kind("name")] } });
    let definitions = &offer.input_schema["$defs"];
    assert_eq!(
        flat.input_schema,
        json!({ "type": "object", "properties": properties, "$defs": definitions })
    );
    assert!(flat.description.starts_with("Finds.\n") && flat.description.contains("oneOf"));
}
