//! Replies for an agent to give, and the official renderer's view of what comes out.

use serde_json::{Value, json};
use surfaced::catalog::BASIC_CATALOG_ID;

use super::Finished;
use super::services::scratch_folder;

pub fn message(kind: &str, surface: &str, mut body: Value) -> Value {
    body.as_object_mut().unwrap().shift_insert(0, "surfaceId".into(), json!(surface));
    json!({ "version": "v0.9.1", kind: body })
}

pub fn block(messages: &[Value]) -> String {
    format!("<a2ui-json>{}</a2ui-json>", json!(messages))
}

/// A new surface of the basic catalog.
pub fn surface(id: &str, components: Value, data: Value) -> String {
    surface_of(BASIC_CATALOG_ID, id, components, data)
}

pub fn surface_of(catalog_id: &str, id: &str, components: Value, data: Value) -> String {
    block(&[
        message("createSurface", id, json!({ "catalogId": catalog_id })),
        message("updateDataModel", id, json!({ "value": data })),
        message("updateComponents", id, json!({ "components": components })),
    ])
}

pub fn text(id: &str, text: impl Into<Value>) -> Value {
    json!({ "id": id, "component": "Text", "text": text.into() })
}

/// A new surface with one line of text.
pub fn note(id: &str, words: &str) -> String {
    surface(id, json!([text("root", words)]), json!({}))
}

/// Other words on a [`note`].
pub fn reword(id: &str, words: &str) -> String {
    block(&[message("updateComponents", id, json!({ "components": [text("root", words)] }))])
}

/// What the official `MessageProcessor` holds after these messages: `{components, data}` by
/// surface id. It must take them all without an error.
pub async fn rendered(messages: impl Into<Value>) -> Value {
    let file = scratch_folder().join("messages.json");
    std::fs::write(&file, messages.into().to_string()).unwrap();
    let mut node = tokio::process::Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/render.mjs")).arg(file);
    serde_json::from_str(&Finished::run(&mut node).await.succeeded()).unwrap()
}
