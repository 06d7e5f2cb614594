//! Cuts a tool's result down to the fields that an outline names.

use serde_json::Value;

use crate::data;

/// Ends a pattern that takes all that lies below it.
pub(crate) const WHOLE: &str = "/**";

/// A pattern is a pointer. At a list, `*` goes into every item, and so does a field's name. One
/// that ends at a list or an object keeps its shape, so that it can be counted, and no field of it.
pub(crate) fn keep<'p>(value: &Value, patterns: impl IntoIterator<Item = &'p String>) -> Value {
    keep_at(value, &Vec::from_iter(patterns.into_iter().map(String::as_str)))
}

fn keep_at(value: &Value, patterns: &[&str]) -> Value {
    match value {
        _ if patterns.contains(&WHOLE) => value.clone(),
        Value::Object(fields) => {
            let named = fields.iter().filter_map(|(key, field)| {
                let step = data::escape(key);
                let below = patterns.iter().filter_map(|pattern| after(pattern, &step));
                let below = Vec::from_iter(below);
                (!below.is_empty()).then(|| (key.clone(), keep_at(field, &below)))
            });
            named.collect()
        }
        Value::Array(items) => {
            let item = |(index, item): (usize, &Value)| {
                let below = patterns.iter().filter_map(|pattern| in_item(pattern, index));
                keep_at(item, &Vec::from_iter(below))
            };
            items.iter().enumerate().map(item).collect()
        }
        _ if patterns.contains(&"") => value.clone(),
        _ => Value::Null,
    }
}

fn after<'p>(pattern: &'p str, step: &str) -> Option<&'p str> {
    data::below(pattern.strip_prefix('/')?, step)
}

fn in_item(pattern: &str, index: usize) -> Option<&str> {
    let step = pattern.split('/').nth(1).unwrap_or_default();
    match step.parse::<usize>() {
        Ok(named) => after(pattern, step).filter(|_| named == index),
        Err(_) => after(pattern, "*").or(Some(pattern)),
    }
}
