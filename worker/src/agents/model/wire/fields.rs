//! Reading and writing the fields of requests and events.

use serde_json::{Map, Value, json};

use crate::agents::Picture;

pub(super) fn merge(body: &mut Value, extra: &Map<String, Value>) {
    for (key, value) in extra {
        match (&mut body[key], value) {
            (ours @ Value::Object(_), Value::Object(extra)) => merge(ours, extra),
            (ours, value) => ours.clone_from(value),
        }
    }
}

/// Sets the field at `path` if there is a value, since providers refuse some fields as null.
pub(super) fn set(object: &mut Value, path: &[&str], value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        *path.iter().fold(object, |object, key| &mut object[key]) = value.into();
    }
}

/// Adds a streamed piece to a field.
pub(super) fn append(field: &mut Value, piece: &str) {
    match field {
        Value::String(text) => text.push_str(piece),
        field => *field = piece.into(),
    }
}

/// Providers refuse an empty list where they take none at all.
pub(super) fn non_empty(items: impl IntoIterator<Item = Value>) -> Option<Vec<Value>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

/// Anthropic's cache mark, on the block that ends what is to be cached.
pub(super) fn mark_for_cache(block: Option<&mut Value>) {
    if let Some(block) = block {
        block["cache_control"] = json!({ "type": "ephemeral" });
    }
}

pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn count_of(value: &Value) -> u32 {
    value.as_u64().map_or(0, |count| count.try_into().unwrap_or(u32::MAX))
}

pub(super) fn data_url(Picture { media_type, base64 }: &Picture) -> String {
    format!("data:{media_type};base64,{base64}")
}

/// `(5, 6)` for `gpt-5.6-mini`, and `(4, 0)` for `gpt-4o`.
pub(super) fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let mut numbers = model.strip_prefix("gpt-")?.split('-').next()?.split('.');
    let major = numbers.next()?.trim_end_matches('o').parse().ok()?;
    Some((major, numbers.next().and_then(|minor| minor.parse().ok()).unwrap_or(0)))
}
