//! Turns a catalog as its author wrote it into a self-contained document in the official shape.
//! Doing so twice changes nothing, which keeps a stored document's hash stable.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde_json::{Map, Value, json};

use super::CatalogError;
use super::files::Folder;
use crate::{BASIC_CATALOG_ID, RICH_CATALOG_ID};

pub(super) const COMMON_TYPES: &str = "https://a2ui.org/specification/v0_9/common_types.json";
const SECTIONS: [&str; 3] = ["components", "functions", "$defs"];

/// Marks the rich catalog's own components, so that a project's of the same name is told apart.
pub(super) const RICH_MARK: &str = "x-rich";

/// The complete documents of the built-in catalogs.
pub(super) static BASIC: LazyLock<Value> =
    LazyLock::new(|| built_in(&include_dir!("$CARGO_MANIFEST_DIR/basic"), None));
pub(super) static RICH: LazyLock<Value> =
    LazyLock::new(|| built_in(&include_dir!("$CARGO_MANIFEST_DIR/rich"), Some(RICH_MARK)));

fn built_in(root: &Dir, mark: Option<&str>) -> Value {
    let files = root.files().chain(root.dirs().flat_map(Dir::files)).filter_map(|file| {
        Some((file.path().to_str()?.to_owned(), file.contents_utf8()?.to_owned()))
    });
    let document = Folder::read(files).and_then(|Folder { mut document, .. }| {
        if let (Some(mark), Some(components)) = (mark, document["components"].as_object_mut()) {
            components.values_mut().for_each(|schema| schema[mark] = true.into());
        }
        complete(document)
    });
    document.expect("the built-in catalogs are well formed")
}

pub(super) fn complete(mut document: Value) -> Result<Value, CatalogError> {
    let id = document["catalogId"].as_str().filter(|id| !id.is_empty()).map(str::to_owned);
    let (Some(id), Some(fields)) = (id, document.as_object_mut()) else {
        let cause = "a catalog needs a catalogId, such as \"example.com:shop/v1\"";
        return Err(CatalogError::new("catalogId", cause));
    };
    let base = match fields.shift_remove("extends") {
        None => None,
        Some(base) if base == "basic" || base == BASIC_CATALOG_ID => Some(&*BASIC),
        Some(base) if base == "rich" || base == RICH_CATALOG_ID => Some(&*RICH),
        Some(base) => {
            let cause = format!("only \"basic\" and \"rich\" can be extended, not {base}");
            return Err(CatalogError::new("extends", cause));
        }
    };
    if base.is_some_and(|base| id == BASIC_CATALOG_ID || base["catalogId"] == id) {
        let cause = "a catalog that extends another needs its own id";
        return Err(CatalogError::new("catalogId", cause));
    }

    for section in SECTIONS {
        let mut entries =
            base.and_then(|base| base[section].as_object().cloned()).unwrap_or_default();
        let own = match document[section].take() {
            Value::Object(own) => own,
            Value::Null => Map::new(),
            _ => return Err(CatalogError::new(section, "must be an object of schemas by name")),
        };
        for (name, mut schema) in own {
            complete_entry(section, &name, &mut schema, &id)
                .map_err(|cause| CatalogError::new(format!("{section}/{name}"), cause))?;
            entries.insert(name, schema);
        }
        document[section] = entries.into();
    }
    if document["components"].as_object().is_some_and(Map::is_empty) {
        let cause = "there are none; add one, or \"extends\": \"basic\"";
        return Err(CatalogError::new("components", cause));
    }

    // The official envelope refers to these three.
    document["$defs"]["anyComponent"] = any_of_section(&document, "components");
    document["$defs"]["anyFunction"] = any_of_section(&document, "functions");
    if document["$defs"]["theme"].is_null() {
        document["$defs"]["theme"] = json!({"type": "object"});
    }
    Ok(document)
}

fn complete_entry(section: &str, name: &str, schema: &mut Value, id: &str) -> Result<(), String> {
    if section != "$defs" {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        {
            return Err("a name may hold only letters, digits, '_', '-' and '.'".to_owned());
        }
        let fields = schema.as_object_mut().ok_or("must be a JSON Schema object")?;
        if section == "components" {
            complete_component(name, fields)?
        } else {
            complete_function(name, fields)
        }
    }
    complete_references(schema, id)
}

/// A component that does not declare `component` is in the short form: only its own properties.
fn complete_component(name: &str, schema: &mut Map<String, Value>) -> Result<(), String> {
    if let Some(declared) = declared_name(schema) {
        return match declared.get("const") {
            Some(other) if other != name => {
                Err(format!("its \"component\" is {other}, not {name:?}"))
            }
            _ => Ok(()),
        };
    }
    let common = |name: &str| json!({"$ref": format!("{COMMON_TYPES}#/$defs/{name}")});
    let shared = [
        ("id", common("ComponentId")),
        ("component", json!({"const": name})),
        ("accessibility", common("AccessibilityAttributes")),
        ("weight", json!({"type": "number"})),
    ];
    let properties = schema.entry("properties").or_insert(json!({})).as_object_mut();
    let properties = properties.ok_or("\"properties\" must be an object")?;
    for (key, property) in shared {
        properties.entry(key).or_insert(property);
    }
    let required = schema.entry("required").or_insert(json!([])).as_array_mut();
    let required = required.ok_or("\"required\" must be a list")?;
    required.retain(|key| key != "id" && key != "component");
    required.extend(["id", "component"].map(Value::from));
    close(schema);
    Ok(())
}

fn declared_name(schema: &Map<String, Value>) -> Option<&Value> {
    let parts = schema.get("allOf").and_then(Value::as_array).into_iter().flatten();
    let own = schema.get("properties").and_then(|properties| properties.get("component"));
    own.or_else(|| parts.filter_map(Value::as_object).find_map(declared_name))
}

/// A function in the short form has `args` and `returnType` at its top.
fn complete_function(name: &str, schema: &mut Map<String, Value>) {
    if ["properties", "allOf", "$ref"].iter().any(|key| schema.contains_key(*key)) {
        return;
    }
    let mut args = schema.shift_remove("args").unwrap_or(json!({}));
    let required =
        if args["required"].is_array() { json!(["call", "args"]) } else { json!(["call"]) };
    if let Some(args) = args.as_object_mut() {
        close(args);
    }
    let mut properties = json!({"call": {"const": name}, "args": args, "returnType": {}});
    if let Some(returns) = schema.shift_remove("returnType") {
        properties["returnType"]["const"] = returns;
    }
    schema.extend([("properties".to_owned(), properties), ("required".to_owned(), required)]);
    close(schema);
}

/// Makes unknown properties an error, unless the author has said otherwise.
fn close(schema: &mut Map<String, Value>) {
    schema.entry("type").or_insert("object".into());
    let has = |keys: &[&str]| keys.iter().any(|key| schema.contains_key(*key));
    if !has(&["additionalProperties", "unevaluatedProperties"]) {
        let is_composed = has(&["$ref", "allOf", "anyOf", "oneOf", "if"]);
        let keyword = if is_composed { "unevaluatedProperties" } else { "additionalProperties" };
        schema.insert(keyword.to_owned(), false.into());
    }
}

/// Leaves two kinds of `$ref`, into this document and into the common types. Nothing is fetched.
fn complete_references(schema: &mut Value, id: &str) -> Result<(), String> {
    match schema {
        Value::Array(items) => items.iter_mut().try_for_each(|item| complete_references(item, id)),
        Value::Object(fields) => {
            fields.iter_mut().try_for_each(|(key, value)| match (&**key, value) {
                ("x-examples", _) => Ok(()),
                ("$ref", Value::String(target)) => {
                    let (file, pointer) = target.split_once('#').unwrap_or((target, ""));
                    let file = match file {
                        _ if !pointer.starts_with('/') => None,
                        _ if file.rsplit('/').next() == Some("common_types.json") => {
                            Some(COMMON_TYPES)
                        }
                        _ => ["", "catalog.json", id].contains(&file).then_some(""),
                    };
                    let file = file.ok_or_else(|| {
                        format!(
                            "the $ref {target:?} is never fetched; refer to #/$defs/<name> or to \
                         common_types.json#/$defs/<name>"
                        )
                    })?;
                    *target = format!("{file}#{pointer}");
                    Ok(())
                }
                ("$dynamicRef", Value::String(_)) => Err("$dynamicRef is not supported".to_owned()),
                (_, value) => complete_references(value, id),
            })
        }
        _ => Ok(()),
    }
}

fn any_of_section(document: &Value, section: &str) -> Value {
    let mut names: Vec<_> = document[section].as_object().into_iter().flat_map(Map::keys).collect();
    names.sort();
    let references = names.iter().map(|name| json!({"$ref": format!("#/{section}/{name}")}));
    if names.is_empty() {
        json!({"not": {}})
    } else {
        json!({"oneOf": Value::from_iter(references)})
    }
}
