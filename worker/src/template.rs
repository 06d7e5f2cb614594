//! JSON in the config, in which a string such as `$result/id` stands for a part of something else.

use serde_json::Value;

/// Replaces each `$ROOT/pointer` for which `part(root, pointer)` has an answer.
pub(crate) fn fill(
    template: &Value,
    part: &impl Fn(&str, &str) -> Option<Result<Value, String>>,
) -> Result<Value, String> {
    match template {
        Value::String(text) => {
            let (root, pointer) = text.split_at(text.find('/').unwrap_or(text.len()));
            let found = root.strip_prefix('$').and_then(|root| part(root, pointer));
            found.unwrap_or_else(|| Ok(template.clone()))
        }
        Value::Array(items) => items.iter().map(|item| fill(item, part)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| Ok((key.clone(), fill(value, part)?))).collect()
        }
        literal => Ok(literal.clone()),
    }
}

/// Fills the template from the fields of `roots`.
pub(crate) fn fill_from(template: &Value, roots: &Value) -> Result<Value, String> {
    fill(template, &|root, pointer| {
        let found = roots.get(root)?.pointer(pointer).cloned();
        Some(found.ok_or_else(|| format!("The call has no ${root}{pointer}.")))
    })
}

/// Refuses what looks like a reference and starts from none of `roots`. `$5` and `$USD` are text.
pub(crate) fn check(template: &Value, roots: &[&str]) -> Result<(), String> {
    let checked = fill(template, &|root, pointer| {
        let is_word = !root.is_empty() && root.bytes().all(|byte| byte.is_ascii_lowercase());
        let problem = || format!("`${root}{pointer}` must start with ${}", roots.join(" or $"));
        (is_word && !roots.contains(&root)).then(|| Err(problem()))
    });
    checked.map(drop)
}
