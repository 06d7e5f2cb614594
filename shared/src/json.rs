//! Small facts about JSON from outside.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

/// How deeply JSON from users, agents and tools may nest. It is stored inside wrappers of ours,
/// and must still be within the parser's own limit when it is read back.
pub const MAX_DEPTH: usize = 64;

pub fn is_too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, room: usize) -> bool {
        match value {
            Value::Array(items) => room == 0 || items.iter().any(|v| exceeds(v, room - 1)),
            Value::Object(fields) => room == 0 || fields.values().any(|v| exceeds(v, room - 1)),
            _ => false,
        }
    }
    exceeds(value, MAX_DEPTH)
}

/// About the most memory that this text takes as a [`Value`]. It is a guess from the punctuation,
/// since even the smallest object or list allocates room for several values.
pub fn tree_bytes(json: &[u8]) -> usize {
    let cost = |byte: &u8| match byte {
        b'{' => 400,
        b'[' => 300,
        b',' => 150,
        _ => 2,
    };
    json.iter().map(cost).sum()
}

/// The start of `text`, at most about `bytes` long, with a mark if more was cut off.
pub fn abridge(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)])
}

/// The name that a variant without data has in JSON.
pub fn word(variant: &impl serde::Serialize) -> String {
    serde_plain::to_string(variant).unwrap_or_default()
}

/// A JSON Schema that is ready to check values.
pub struct Schema(Validator);

impl Schema {
    /// `key` is the setting that holds it.
    pub fn new(key: &str, schema: &Value) -> Result<Self, String> {
        let validator = jsonschema::validator_for(schema);
        validator.map(Self).map_err(|error| format!("{key} is not a valid JSON Schema: {error}"))
    }

    /// On a mismatch, says where and how.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let problems = Vec::from_iter(self.problems(value).take(5));
        if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
    }

    pub fn problems<'a>(&'a self, value: &'a Value) -> impl Iterator<Item = String> + 'a {
        self.0.iter_errors(value).map(describe)
    }

    /// The first problem that no values at the `unknown` pointers could mend.
    pub fn problem_beside(&self, value: &Value, unknown: &[String]) -> Option<String> {
        let is_certain = |error: &ValidationError| {
            let at = format!("{}/", error.instance_path().as_str());
            let is_of_keys = matches!(
                error.kind(),
                ValidationErrorKind::Required { .. }
                    | ValidationErrorKind::AdditionalProperties { .. }
            );
            is_of_keys || !unknown.iter().any(|pointer| format!("{pointer}/").starts_with(&at))
        };
        self.0.iter_errors(value).find(is_certain).map(describe)
    }
}

fn describe(error: ValidationError) -> String {
    match error.instance_path().as_str() {
        "" => abridge(&error.to_string(), 200),
        path => abridge(&format!("{path}: {error}"), 200),
    }
}
