//! Some model servers send a number, a list or all the arguments as a string, on every try. The
//! model cannot mend that, so it is mended here, where the schema allows only one reading.

use serde_json::Value;

/// Bounds the work on a schema that refers to itself.
const MOST_SCHEMAS: usize = 64;

pub(crate) fn coerce(arguments: &mut Value, schema: &Value) {
    coerce_part(arguments, vec![schema], schema);
}

/// `schemas` are all that may apply to the value.
fn coerce_part(value: &mut Value, schemas: Vec<&Value>, root: &Value) {
    let Some(schemas) = with_branches(schemas, root) else { return };
    let types = schemas.iter().flat_map(|schema| match &schema["type"] {
        Value::Array(several) => several.iter().collect(),
        one => vec![one],
    });
    let types = Vec::from_iter(types.filter_map(Value::as_str));
    let is_open = schemas.iter().any(|schema| schema.get("type").is_none() && !branches(schema));
    if let Some(read) = reading(value, &types).filter(|_| !is_open) {
        *value = read;
    }
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let of_field = schemas.iter().filter_map(|schema| {
                    let other = schema.get("additionalProperties").filter(|s| s.is_object());
                    schema["properties"].get(key).or(other)
                });
                coerce_part(field, of_field.collect(), root);
            }
        }
        Value::Array(items) => {
            let of_items = Vec::from_iter(schemas.iter().filter_map(|schema| schema.get("items")));
            if !of_items.is_empty() {
                items.iter_mut().for_each(|item| coerce_part(item, of_items.clone(), root));
            }
        }
        _ => {}
    }
}

/// The value as one of the types, if it is none of them yet.
fn reading(value: &Value, types: &[&str]) -> Option<Value> {
    let allows = |name| types.contains(&name);
    let text = match value {
        // A server that guesses at types makes a number of the postcode "8000".
        Value::Number(whole) if types == ["string"] && !whole.is_f64() => {
            return Some(whole.to_string().into());
        }
        Value::String(text) if !allows("string") => text.trim(),
        _ => return None,
    };
    let read = match text {
        "True" => true.into(),
        "False" => false.into(),
        json => serde_json::from_str(json).ok()?,
    };
    let is_allowed = match &read {
        Value::Number(number) => allows("number") || (allows("integer") && !number.is_f64()),
        Value::Bool(_) => allows("boolean"),
        Value::Array(_) => allows("array"),
        Value::Object(_) => allows("object"),
        Value::Null => allows("null"),
        Value::String(_) => false,
    };
    is_allowed.then_some(read)
}

const BRANCHES: [&str; 3] = ["anyOf", "oneOf", "allOf"];

fn branches(schema: &Value) -> bool {
    BRANCHES.iter().chain(&["$ref"]).any(|key| schema.get(key).is_some())
}

/// `None` if they cannot all be known.
fn with_branches<'s>(mut schemas: Vec<&'s Value>, root: &'s Value) -> Option<Vec<&'s Value>> {
    for index in 0..MOST_SCHEMAS {
        let Some(&schema) = schemas.get(index) else { return Some(schemas) };
        if let Some(reference) = schema["$ref"].as_str() {
            schemas.push(root.pointer(reference.strip_prefix('#')?)?);
        }
        schemas.extend(BRANCHES.iter().filter_map(|key| schema[key].as_array()).flatten());
    }
    None
}

#[test]
fn a_string_is_read_as_what_the_schema_asks_for_and_only_then() {
    use serde_json::json;
    let schema = json!({
        "type": "object",
        "$defs": { "size": { "type": "integer" }, "loop": { "$ref": "#/$defs/loop" } },
        "properties": {
            "sizes": { "type": "array", "items": { "$ref": "#/$defs/size" } },
            "lit": { "anyOf": [{ "type": "boolean" }, { "type": "null" }] },
            "code": { "type": ["string", "integer"] },
            "zip": { "type": "string" },
            "any": { "anyOf": [{ "type": "integer" }, { "enum": ["5"] }] },
            "loop": { "$ref": "#/$defs/loop" },
        },
    });
    for (key, given, read) in [
        ("sizes", json!("[1, \"2\"]"), json!([1, 2])),
        (
            "sizes",
            json!(["2.5", "007", "99999999999999999999"]),
            json!(["2.5", "007", "99999999999999999999"]),
        ),
        ("lit", json!("True"), json!(true)),
        ("code", json!("5"), json!("5")),
        ("zip", json!(8000), json!("8000")),
        ("zip", json!(1.10), json!(1.10)),
        ("any", json!("5"), json!("5")),
        ("loop", json!("5"), json!("5")),
        ("other", json!("5"), json!("5")),
    ] {
        let mut arguments = json!(json!({ key: given }).to_string());
        coerce(&mut arguments, &schema);
        assert_eq!(arguments, json!({ key: read }));
    }
}
