//! What the customer is looking at. The agent reads it as a model does, and remembers nothing else.

use serde_json::Value;
use surfaced::Surface;
use surfaced::catalog::Excerpt;

/// A value on a surface, and the reference by which an outline names it.
pub struct Shown {
    pub reference: String,
    pub value: Value,
}

/// Finds a field of that name, outside any list. It may have come from a step of the agent's, as
/// `{$7.1/filters}`, or from a direct action, as `{$view/found/filters}`.
pub fn find(surface: &Surface, field: &str) -> Option<Shown> {
    find_in(&serde_json::from_str(&surface.excerpt(Excerpt::Data)).ok()?, "", field)
}

fn find_in(data: &Value, path: &str, field: &str) -> Option<Shown> {
    if let Some(value) = data.get(field) {
        return Some(Shown { reference: format!("{{{path}{field}}}"), value: value.clone() });
    }
    data.as_object()?.iter().find_map(|(key, part)| find_in(part, &format!("{path}{key}/"), field))
}
