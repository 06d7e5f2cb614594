//! The references in a cell, such as `{price:EUR}`, and the format strings that they become.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part<'a> {
    Literal(&'a str),
    /// What stands between the braces.
    Reference(&'a str),
}

/// Braces stay text after a backslash, when doubled, in backticks, and around what is no name.
pub(super) fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let (mut start, mut is_in_code) = (0, false);
    let last_backtick = text.rfind('`').unwrap_or(0);
    for (at, mark) in text.match_indices(['{', '`']) {
        if mark == "`" {
            is_in_code = !is_in_code && at < last_backtick;
        } else if is_in_code || text[..at].ends_with('{') {
        } else if text[..at].ends_with('\\') {
            parts.push(Part::Literal(&text[start..at - 1]));
            start = at;
        } else if let Some(inner) = reference_at(&text[at..]) {
            parts.extend([Part::Literal(&text[start..at]), Part::Reference(inner)]);
            start = at + inner.len() + 2;
        }
    }
    parts.push(Part::Literal(&text[start..]));
    parts.retain(|part| *part != Part::Literal(""));
    parts
}

fn reference_at(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('{')?;
    let end = rest.find(['{', '}', '"', '\'', '`', ',', ';', '=', '<', '\\'])?;
    let inner = &rest[..end];
    let is_formatted_number = inner.split_once(':').is_some_and(|(n, _)| number(n).is_some());
    let is_name = inner.starts_with(|c: char| c.is_alphabetic() || "$_./".contains(c))
        && !inner.contains(": ")
        && !inner.starts_with("..");
    (rest[end..].starts_with('}') && (is_name || is_formatted_number)).then_some(inner)
}

/// The reference that is the whole of a cell.
pub(super) fn sole_reference(cell: &str) -> Option<&str> {
    reference_at(cell).filter(|inner| inner.len() + 2 == cell.len())
}

/// The text with some of its references rewritten. All else stays as it was written.
pub(super) fn replace_references(
    text: &str,
    mut replace: impl FnMut(&str) -> Option<String>,
) -> String {
    let mut replaced = String::new();
    let mut rest = text;
    while let Some(at) = rest.find('{') {
        replaced.push_str(&rest[..at]);
        let inner = reference_at(&rest[at..]).filter(|_| !replaced.ends_with(['\\', '{']));
        match inner.and_then(|inner| Some((inner.len(), replace(inner)?))) {
            Some((length, new)) => {
                replaced.push_str(&new);
                rest = &rest[at + length + 2..];
            }
            None => {
                replaced.push('{');
                rest = &rest[at + 1..];
            }
        }
    }
    replaced + rest
}

/// A plain decimal number.
pub(super) fn number(text: &str) -> Option<Value> {
    let is_plain =
        text.len() <= 15 && text.chars().all(|c| c.is_ascii_digit() || "+-.".contains(c));
    text.parse().ok().filter(|_| is_plain).map(crate::derived::number)
}

/// The number or truth value that would be written as exactly this text, or else the text.
pub(super) fn scalar(text: &str) -> Value {
    let typed = number(text).or_else(|| text.parse::<bool>().ok().map(Value::from));
    let is_exact = |value: &Value| serde_json::to_string(value).is_ok_and(|json| json == text);
    typed.filter(is_exact).unwrap_or_else(|| text.into())
}

pub(super) fn binding(path: &str) -> Value {
    json!({ "path": path })
}

pub(super) fn call(name: &str, args: Value) -> Value {
    json!({ "call": name, "args": args })
}

/// Literals, bindings and calls, one after another, as one dynamic string.
pub(super) fn join(values: impl IntoIterator<Item = Value>) -> Value {
    let mut merged: Vec<Value> = Vec::new();
    for value in values.into_iter().filter(|value| !value.is_null() && value != "") {
        let value = if value.is_number() { value.to_string().into() } else { value };
        match (merged.last_mut(), value) {
            (Some(Value::String(text)), Value::String(more)) => text.push_str(&more),
            (_, value) => merged.push(value),
        }
    }
    if merged.len() <= 1 {
        return merged.pop().unwrap_or_else(|| "".into());
    }
    let template = merged.iter().map(|value| match value {
        Value::String(text) => {
            let text = text.replace("${", "\\${");
            // A backslash at the end would escape the reference that follows.
            text.strip_suffix('\\').map_or(text.clone(), |start| {
                let bare = start.trim_end_matches('\\');
                format!("{bare}${{{}}}", expression(&text[bare.len()..].into()))
            })
        }
        _ if value["call"] == "formatString" => {
            value["args"]["value"].as_str().unwrap_or_default().to_owned()
        }
        _ if value["path"].is_string() => expression(value),
        _ => format!("${{{}}}", expression(value)),
    });
    call("formatString", json!({ "value": template.collect::<String>() }))
}

fn expression(value: &Value) -> String {
    match (value, value["path"].as_str(), value["call"].as_str()) {
        (Value::String(text), ..) => {
            format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
        }
        (_, Some(path), _) => format!("${{{path}}}"),
        (_, _, Some(name)) => {
            let args = value["args"].as_object().into_iter().flatten();
            let args = Vec::from_iter(args.map(|(key, arg)| format!("{key}: {}", expression(arg))));
            format!("{name}({})", args.join(", "))
        }
        _ => value.to_string(),
    }
}
