//! The four messages that go to a renderer. All that this crate releases is built here.

use serde_json::{Map, Value};

use crate::PROTOCOL_VERSION;
use crate::dialect::EARLIER_VERSION;

pub(crate) const VERSIONS: [&str; 2] = [PROTOCOL_VERSION, EARLIER_VERSION];

pub(crate) const CREATE: &str = "createSurface";
pub(crate) const COMPONENTS: &str = "updateComponents";
pub(crate) const DATA: &str = "updateDataModel";
pub(crate) const DELETE: &str = "deleteSurface";
pub(crate) const OPERATIONS: [&str; 4] = [CREATE, COMPONENTS, DATA, DELETE];
/// Our own operation, which becomes standard ones before anything is checked.
pub(crate) const SHOW_VIEW: &str = "showView";

/// The operation that `message` holds, and its surface.
pub(crate) fn target(message: &Value) -> Option<(&'static str, &str)> {
    OPERATIONS
        .into_iter()
        .find_map(|operation| Some((operation, message[operation]["surfaceId"].as_str()?)))
}

pub(crate) fn create(id: &str, catalog_id: &str, theme: Option<&Value>, send_data: bool) -> Value {
    let fields = [
        ("catalogId", Some(catalog_id.into())),
        ("theme", theme.cloned()),
        ("sendDataModel", send_data.then_some(true.into())),
    ];
    envelope(CREATE, id, fields)
}

pub(crate) fn components(id: &str, components: Vec<Value>) -> Value {
    envelope(COMPONENTS, id, [("components", Some(components.into()))])
}

/// `None` removes the key, whereas `Some(Value::Null)` stores a null.
pub(crate) fn data(id: &str, pointer: &str, value: Option<Value>) -> Value {
    let path = if pointer.is_empty() { "/" } else { pointer };
    envelope(DATA, id, [("path", Some(path.into())), ("value", value)])
}

pub(crate) fn delete(id: &str) -> Value {
    envelope(DELETE, id, [])
}

fn envelope<const N: usize>(
    operation: &str,
    id: &str,
    fields: [(&str, Option<Value>); N],
) -> Value {
    let mut body = Map::from_iter([("surfaceId".to_owned(), id.into())]);
    body.extend(fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    Value::from_iter([("version", Value::from(PROTOCOL_VERSION)), (operation, body.into())])
}
