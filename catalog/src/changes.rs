//! The few messages that turn what a renderer has into what it should have. They leave the rest
//! alone, so the screen does not blink, and what the user is typing stays.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Surface, data};

/// A pointer, and its new value or none.
pub(crate) type Write = (String, Option<Value>);

/// Removals come first, so that the data is never larger than it must be.
pub(crate) fn between(old: &Value, new: &Value) -> Vec<Write> {
    let mut writes = Vec::new();
    compare(Some(old), new, "", true, &mut writes);
    writes.sort_by_key(|(_, value)| value.is_some());
    writes
}

/// Only for these keys, and without taking away what may yet be written again.
pub(crate) fn additions<'a>(
    old: &Value,
    new: &Value,
    keys: impl IntoIterator<Item = &'a String>,
) -> Vec<Write> {
    let mut writes = Vec::new();
    for (key, value) in keys.into_iter().filter_map(|key| Some((key, new.get(key)?))) {
        compare(old.get(key), value, &format!("/{}", data::escape(key)), false, &mut writes);
    }
    writes
}

fn compare(old: Option<&Value>, new: &Value, at: &str, removes: bool, writes: &mut Vec<Write>) {
    let below = |key: &str| format!("{at}/{}", data::escape(key));
    let has_paths = |value: &Value| {
        let mut keys = value.as_object().into_iter().flat_map(|fields| fields.keys());
        keys.all(|key| !key.is_empty() && data::check_path(&below(key)).is_ok())
    };
    let first = writes.len();
    match (old, new) {
        (Some(old), _) if old == new => {}
        (Some(old @ Value::Object(was)), Value::Object(fields))
            if has_paths(old) && has_paths(new) =>
        {
            let gone = was.keys().filter(|key| removes && !fields.contains_key(*key));
            writes.extend(gone.map(|key| (below(key), None)));
            for (key, value) in fields {
                compare(was.get(key), value, &below(key), removes, writes);
            }
        }
        (Some(Value::Array(was)), Value::Array(items))
            if (items.len() >= was.len() || !removes)
                && items.len() <= crate::limits::LIST_ROWS =>
        {
            for (index, item) in items.iter().enumerate() {
                compare(was.get(index), item, &below(&index.to_string()), removes, writes);
            }
            // When most of a list has changed, one message is shorter than many.
            if writes.len() - first > items.len().div_ceil(2).max(4) {
                writes.truncate(first);
                writes.push((at.to_owned(), Some(new.clone())));
            }
        }
        _ => writes.push((at.to_owned(), Some(new.clone()))),
    }
}

/// While a screen is written again, each list keeps the end of its old form until that is reached.
pub(crate) fn with_old_tail(mut component: Value, before: &Surface) -> Value {
    let old = component["id"].as_str().and_then(|id| before.component(id));
    let Some(old) = old.filter(|old| old["component"] == component["component"]) else {
        return component;
    };
    for key in ["children", "tabs", "sections", "items", "columns", "options"] {
        if let (Some(Value::Array(items)), Some(was)) =
            (component.get_mut(key), old[key].as_array())
        {
            let known = HashSet::<&Value>::from_iter(items.iter());
            let tail = was.iter().skip(items.len()).filter(|item| !known.contains(item));
            let tail = Vec::from_iter(tail.cloned());
            items.extend(tail);
        }
    }
    component
}

/// A component that shows nothing.
pub(crate) fn blank(id: &str) -> Value {
    json!({ "id": id, "component": "Column", "children": [] })
}
