//! The places in a data model that the user can edit, and with what.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::catalog::Type;
use crate::scene::Scene;
use crate::{Surface, data};

/// By pointer: each input bound there, with the type that it writes.
pub(super) struct Inputs<'a>(BTreeMap<String, Vec<(&'a Value, Type)>>);

impl<'a> Inputs<'a> {
    /// Only inputs that are drawn count: not orphans, and not rows that do not exist.
    pub fn of(surface: &'a Surface, scene: &Scene) -> Self {
        let mut inputs = BTreeMap::<_, Vec<_>>::new();
        for (id, parts, scope) in scene.components() {
            for input in &parts.inputs {
                let component = surface.component(id).unwrap_or(&Value::Null);
                inputs
                    .entry(data::resolve(scope, &input.path))
                    .or_default()
                    .push((component, input.holds));
            }
        }
        Self(inputs)
    }

    pub fn pointers(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn affect(&self, pointer: &str) -> bool {
        data::overlapping(&self.0, pointer).next().is_some()
    }

    /// Whether editing could have turned `stored`, the value at `pointer`, into `sent`.
    pub fn could_make(&self, pointer: &str, stored: &Value, sent: &Value) -> bool {
        if data::same(stored, sent) {
            return true;
        }
        let mut has_inputs_below = false;
        for (at, inputs) in data::overlapping(&self.0, pointer) {
            let Some(rest) = data::below(pointer, at) else {
                has_inputs_below = true;
                break;
            };
            if inputs.iter().any(|(component, holds)| allows(component, *holds, rest, stored, sent))
            {
                return true;
            }
        }
        let part = |key: &str, stored: &Value, sent: &Value| {
            self.could_make(&format!("{pointer}/{}", data::escape(key)), stored, sent)
        };
        // A first edit creates the parents of its path.
        has_inputs_below
            && match (stored, sent) {
                (Value::Object(_) | Value::Null, Value::Object(fields)) => {
                    let dropped = stored
                        .as_object()
                        .into_iter()
                        .flat_map(|old| old.keys())
                        .filter(|k| !fields.contains_key(*k));
                    fields.keys().chain(dropped).all(|key| part(key, &stored[key], &sent[key]))
                }
                (Value::Array(_) | Value::Null, Value::Array(items)) => {
                    let length = stored.as_array().map_or(0, Vec::len);
                    let is_padded =
                        items.len() > length && items.last().is_some_and(Value::is_null);
                    items.len() >= length
                        && !is_padded
                        && (0..items.len())
                            .all(|index| part(&index.to_string(), &stored[index], &sent[index]))
                }
                _ => false,
            }
    }
}

/// Whether it is a built-in input that gives only the values of its options.
fn has_options(component: &Value) -> bool {
    let name = component["component"].as_str().unwrap_or_default();
    name == "ChoicePicker"
        || ["Select", "Radio", "Checks"].contains(&name)
            && component["options"][0]["value"].is_string()
}

/// Whether an input can put `sent` at `rest` below its own path. Null is an input left empty.
fn allows(component: &Value, holds: Type, rest: &str, stored: &Value, sent: &Value) -> bool {
    let is_choice = |choice: &Value| {
        let is_stored =
            || stored == choice || stored.as_array().is_some_and(|old| old.contains(choice));
        let is_offered = || {
            let mut options = component["options"].as_array().into_iter().flatten();
            options.any(|option| option["value"] == *choice)
        };
        choice.is_string() && (!has_options(component) || is_offered() || is_stored())
    };
    let is_in_range = |number: f64| {
        let (min, max) = (component["min"].as_f64().unwrap_or(0.0), component["max"].as_f64());
        component["component"] != "Slider" || (min..=max.unwrap_or(min)).contains(&number)
    };
    match (holds, sent) {
        (Type::Any, _) | (_, Value::Null) => true,
        (Type::StringList, choice) if !rest.is_empty() => is_choice(choice),
        _ if !rest.is_empty() => false,
        (Type::StringList, Value::Array(choices)) => {
            let takes_one = component["component"] == "ChoicePicker"
                && component["variant"] != "multipleSelection";
            choices.iter().all(is_choice) && !(takes_one && choices.len() > 1)
        }
        (Type::Number, Value::Number(number)) => number.as_f64().is_some_and(is_in_range),
        (Type::String, choice) if has_options(component) => choice == "" || is_choice(choice),
        // Some renderers write a number for a TextField whose variant is "number".
        (Type::String, Value::String(_) | Value::Number(_)) | (Type::Boolean, Value::Bool(_)) => {
            true
        }
        _ => false,
    }
}
