//! Messages as AG-UI's renderers expect them, and as other agents' toolkits write them.

use std::collections::HashSet;

use serde_json::Value;

use crate::message::{self, COMPONENTS, CREATE, DELETE};
use crate::{BASIC_CATALOG_ID, RICH_CATALOG_ID, Surfaces};

/// Those renderers and toolkits know the basic catalog by this id.
pub const BASIC_CATALOG_ALIAS: &str = "https://a2ui.org/specification/v0_9/basic_catalog.json";

/// The version that they were built for. 0.9.1 changed no message.
const VERSION: &str = "v0.9";

/// What a message does to its surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Create,
    SetRoot,
    Update,
    Delete,
}

/// The change, and the surface's id.
pub fn change(message: &Value) -> Option<(Change, &str)> {
    let (operation, id) = message::target(message)?;
    let mut components = message[COMPONENTS]["components"].as_array().into_iter().flatten();
    let change = match operation {
        CREATE => Change::Create,
        DELETE => Change::Delete,
        _ if components.any(|component| component["id"] == "root") => Change::SetRoot,
        _ => Change::Update,
    };
    Some((change, id))
}

/// One of our messages, for a renderer that knows the dialog's catalog as `catalog_id`.
pub fn export(mut message: Value, catalog_id: &str) -> Value {
    for (pointer, value) in [("/version", VERSION), ("/createSurface/catalogId", catalog_id)] {
        if let Some(field) = message.pointer_mut(pointer) {
            *field = value.into();
        }
    }
    message
}

/// A toolkit's messages as a block of a reply, still to be checked. Toolkits send a surface whole
/// each time, so creating one that is live replaces it.
pub fn import(messages: Vec<Value>, shown: &Surfaces, catalog_id: &str) -> String {
    let mut live: HashSet<String> = shown.ids().map(Into::into).collect();
    let mut block = Vec::new();
    for mut message in messages {
        match change(&message) {
            Some((Change::Create, id)) if !live.insert(id.into()) => {
                block.push(message::delete(id))
            }
            Some((Change::Delete, id)) => drop(live.remove(id)),
            _ => {}
        }
        if let Some(id) = message.pointer_mut("/createSurface/catalogId")
            && *id == BASIC_CATALOG_ALIAS
            && [BASIC_CATALOG_ID, RICH_CATALOG_ID].contains(&catalog_id)
        {
            *id = BASIC_CATALOG_ID.into();
        }
        block.push(message);
    }
    format!("<a2ui-json>{}</a2ui-json>", Value::from(block))
}

/// Whether the message adds or replaces components.
pub fn draws(message: &Value) -> bool {
    message.get(COMPONENTS).is_some()
}

/// The list of catalogs in a renderer's capabilities, which it may have put under a version.
pub fn supported_catalog_ids(capabilities: &Value) -> &Value {
    let by_version = capabilities.get("v0.9.1").or(capabilities.get("v0.9"));
    &by_version.unwrap_or(capabilities)["supportedCatalogIds"]
}
