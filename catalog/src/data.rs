//! A surface's data model, read and written as the official renderers do it.
//!
//! A *path* is what an agent wrote. A *pointer* is its canonical form: absolute, with no empty
//! segments, and `""` for the root. So one place has one pointer, and ancestry is a prefix test.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::limits::{JSON_DEPTH, LIST_ROWS};
use crate::problem::quote;

/// Refuses a path that a renderer would throw on.
pub(crate) fn check_path(path: &str) -> Result<(), String> {
    let fault = if path.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
        "has a bad escape: write ~0 for ~ and ~1 for /"
    } else if raw_segments(path).any(|key| matches!(key, "__proto__" | "constructor" | "prototype"))
    {
        "uses __proto__, constructor or prototype, which renderers forbid as keys"
    } else if path.len() > 1024 {
        "is longer than 1024 bytes"
    } else {
        return Ok(());
    };
    Err(format!("the path {} {fault}", quote(path)))
}

/// The pointer that `path` means inside the template row at `scope`.
pub(crate) fn resolve(scope: &str, path: &str) -> String {
    if path == "." {
        return scope.into();
    }
    let mut pointer = String::from(if path.starts_with('/') { "" } else { scope });
    raw_segments(path).for_each(|segment| pointer.extend(["/", segment]));
    pointer
}

pub(crate) fn escape(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) {
        key.replace('~', "~0").replace('/', "~1").into()
    } else {
        key.into()
    }
}

/// What is left of `pointer` below `ancestor`, if it lies at or below it.
pub(crate) fn below<'a>(pointer: &'a str, ancestor: &str) -> Option<&'a str> {
    pointer.strip_prefix(ancestor).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The entries whose value a write at `pointer` can change: those above, at and below it.
pub(crate) fn overlapping<'a, T>(
    entries: &'a BTreeMap<String, T>,
    pointer: &'a str,
) -> impl Iterator<Item = (&'a String, &'a T)> {
    let ancestors = pointer.match_indices('/').map(|(end, _)| &pointer[..end]).chain([pointer]);
    // '0' is the character after '/'.
    let descendants = entries.range(format!("{pointer}/")..format!("{pointer}0"));
    ancestors.filter_map(|ancestor| entries.get_key_value(ancestor)).chain(descendants)
}

pub(crate) fn get<'a>(model: &'a Value, pointer: &str) -> Option<&'a Value> {
    segments(pointer).try_fold(model, |value, segment| match value {
        Value::Array(items) => items.get(index(&segment)?),
        other => other.get(&*segment),
    })
}

/// What a write did.
pub(crate) struct Written<'a> {
    /// The highest place that changed: the pointer itself, the first parent that was created, or
    /// the list that a null made longer.
    pub top: &'a str,
    /// The change in [`size`].
    pub growth: isize,
}

/// Replaces the value at `pointer`, or removes it. After an error the model is unchanged.
pub(crate) fn write<'a>(
    model: &mut Value,
    pointer: &'a str,
    value: Option<Value>,
) -> Result<Written<'a>, String> {
    let keys: Vec<_> = segments(pointer).collect();
    if keys.len() + value.as_ref().map_or(0, depth) > JSON_DEPTH {
        return Err(format!("the data would nest more than {JSON_DEPTH} levels deep"));
    }
    if keys.is_empty() {
        let value = value.filter(|value| !value.is_null()).unwrap_or_else(|| Map::new().into());
        return Ok(Written { top: pointer, growth: replace(model, value) });
    }
    let Some(value) = value else {
        return Ok(Written { top: pointer, growth: remove(model, pointer) });
    };

    // Descend through what exists, then hang the rest there as one new value.
    let ends: Vec<_> =
        pointer.match_indices('/').map(|(at, _)| at).chain([pointer.len()]).collect();
    let exists = |level: &usize| get(model, &pointer[..ends[*level]]).is_some_and(|v| !v.is_null());
    let level = (1..keys.len()).take_while(exists).count();
    let only_pads = level + 1 == keys.len()
        && value.is_null()
        && get(model, pointer).is_none()
        && get(model, &pointer[..ends[level]]).is_some_and(Value::is_array);
    let branch = keys[level + 1..].iter().rev().try_fold(value, |inner, key| {
        let mut parent =
            if index(key).is_some() { Value::Array(vec![]) } else { Map::new().into() };
        put(&mut parent, key, inner).map(|_| parent)
    });
    let parent = model.pointer_mut(&pointer[..ends[level]]).ok_or("its parent is missing");
    let growth = branch
        .and_then(|branch| put(parent?, &keys[level], branch))
        .map_err(|cause| format!("cannot write to {}: {cause}", quote(pointer)))?;
    Ok(Written { top: &pointer[..ends[if only_pads { level } else { level + 1 }]], growth })
}

fn put(parent: &mut Value, key: &str, value: Value) -> Result<isize, String> {
    match parent {
        Value::Object(fields) => match fields.get_mut(key) {
            Some(old) => Ok(replace(old, value)),
            None => {
                let growth = field_size(key, &value).cast_signed();
                fields.insert(key.to_owned(), value);
                Ok(growth)
            }
        },
        Value::Array(items) => {
            let length = items.len();
            let index = index(key).ok_or_else(|| {
                format!("{} is no index of a list; to append, use {length}", quote(key))
            })?;
            if index > LIST_ROWS {
                return Err(format!("the highest index allowed is {LIST_ROWS}"));
            }
            items.resize(length.max(index + 1), Value::Null);
            let padding = (items.len() - length) * "null,".len();
            Ok(padding.cast_signed() + replace(&mut items[index], value))
        }
        _ => Err(format!("{} would lie beneath a value that is no object or list", quote(key))),
    }
}

/// A list keeps its length, so that other rows keep their paths.
fn remove(model: &mut Value, pointer: &str) -> isize {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
    let key = unescape(key);
    match model.pointer_mut(parent) {
        Some(Value::Object(fields)) => {
            fields.shift_remove(&*key).map_or(0, |old| -field_size(&key, &old).cast_signed())
        }
        Some(Value::Array(items)) => {
            index(&key).and_then(|at| items.get_mut(at)).map_or(0, |old| replace(old, Value::Null))
        }
        _ => 0,
    }
}

fn replace(old: &mut Value, new: Value) -> isize {
    let growth = size(&new).cast_signed() - size(old).cast_signed();
    *old = new;
    growth
}

/// About the length of `value` as JSON, without writing it: escapes are not counted.
pub(crate) fn size(value: &Value) -> usize {
    match value {
        Value::Null | Value::Bool(_) => 4,
        Value::Number(number) => {
            number.as_u64().map_or(8, |whole| whole.checked_ilog10().unwrap_or(0) as usize + 1)
        }
        Value::String(text) => text.len() + 2,
        Value::Array(items) => 2 + items.iter().map(|item| size(item) + 1).sum::<usize>(),
        Value::Object(fields) => 2 + fields.iter().map(|(k, v)| field_size(k, v)).sum::<usize>(),
    }
}

fn field_size(key: &str, value: &Value) -> usize {
    key.len() + r#""":,"#.len() + size(value)
}

pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Equality after a trip through JavaScript, which has one kind of number and drops what is
/// undefined: `1.0` is `1`, and a null field is a missing one. An integer that the trip would
/// round is not the same afterwards, since it may be another record's id.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if !a.is_f64() && !b.is_f64() => a == b,
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.iter().all(|(key, value)| same(value, &b[key]))
                && right.keys().all(|key| left.contains_key(key))
        }
        _ => a == b,
    }
}

/// Calls `visit` with every string in `value`, keys aside.
pub(crate) fn each_string<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values().for_each(|field| each_string(field, visit)),
        _ => {}
    }
}

pub(crate) fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    raw_segments(pointer).map(unescape)
}

fn raw_segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn unescape(segment: &str) -> Cow<'_, str> {
    if segment.contains('~') {
        segment.replace("~1", "/").replace("~0", "~").into()
    } else {
        segment.into()
    }
}

fn index(segment: &str) -> Option<usize> {
    let digits = segment.bytes().all(|byte| byte.is_ascii_digit());
    (digits && (segment == "0" || !segment.starts_with('0')))
        .then(|| segment.parse().unwrap_or(usize::MAX))
}
