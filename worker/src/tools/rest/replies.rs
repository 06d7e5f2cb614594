//! Reads what an operation answers when it succeeds.

use serde_json::{Value, json};

use super::document::{Document, Operation, entries, is_json, json_content};

pub(super) struct Replies {
    /// The media types to ask for.
    pub accept: String,
    /// Whether every success with a body is JSON, whatever its `Content-Type` says.
    pub are_json: bool,
    /// Of the first success that has one, as the document writes it.
    pub first_schema: Option<Value>,
    /// What any success fits, as the document writes it. An empty reply counts as null.
    pub schema: Option<Value>,
}

pub(super) fn read(document: &Document, operation: Operation) -> Result<Replies, String> {
    let responses = &operation.definition["responses"];
    let successes = entries(responses).filter(|(status, _)| status.starts_with('2'));
    let mut successes = Vec::from_iter(successes.map(|(_, response)| response));
    if successes.is_empty() {
        successes.extend(responses.get("default"));
    }
    let (mut accept, mut schemas, mut is_described) = (Vec::new(), Vec::new(), true);
    let (mut may_be_empty, mut may_be_text) = (false, false);
    for response in successes {
        let content = &document.resolve(response)?["content"];
        match json_content(content) {
            Some((media_type, entry)) => {
                accept.push(media_type);
                is_described &= entries(&entry["schema"]).next().is_some();
                may_be_text |= !entries(content).any(|(media_type, _)| is_json(media_type));
                schemas.push(entry["schema"].clone());
            }
            None if entries(content).next().is_none() => may_be_empty = true,
            None => {
                accept.extend(entries(content).map(|(media_type, _)| media_type));
                (may_be_text, is_described) = (true, false);
            }
        }
    }
    accept.dedup();
    let first_schema = schemas.iter().find(|schema| entries(schema).next().is_some()).cloned();
    let (are_json, is_described) =
        (!schemas.is_empty() && !may_be_text, !schemas.is_empty() && is_described);
    schemas.extend(may_be_empty.then(|| json!({ "type": "null" })));
    Ok(Replies {
        accept: match accept.is_empty() {
            true => "application/json, */*;q=0.5".into(),
            false => accept.join(", "),
        },
        are_json,
        first_schema,
        schema: is_described.then(|| match &schemas[..] {
            [only] => only.clone(),
            several => json!({ "anyOf": several }),
        }),
    })
}
