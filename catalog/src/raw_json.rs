//! JSON that stays text until something must look inside. As a tree it can take 80 times the room.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// A JSON value as text, which is cheap to clone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RawJson(Arc<RawValue>);

impl RawJson {
    pub fn text(&self) -> &str {
        self.0.get()
    }

    /// `Null` if it nests more deeply than the parser's limit of 128 levels.
    pub fn parse(&self) -> Value {
        parse(self.text())
    }

    /// The text of the part that [`Value::pointer`] would find.
    pub fn pointer(&self, pointer: &str) -> Option<&str> {
        if pointer.is_empty() {
            return Some(self.text());
        }
        pointer.strip_prefix('/')?.split('/').try_fold(self.text(), |text, segment| {
            let key = segment.replace("~1", "/").replace("~0", "~");
            let part = if text.starts_with('[') {
                let index = key.parse().ok().filter(|index: &usize| index.to_string() == key)?;
                *serde_json::from_str::<Vec<&RawValue>>(text).ok()?.get(index)?
            } else {
                *fields(text).get(&key)?
            };
            Some(part.get())
        })
    }

    /// None, unless it is an object.
    /// A quick look at the text, which spares most results a parse.
    pub fn may_hold_urls(&self) -> bool {
        self.text().contains("://") || self.text().contains("\"http")
    }

    pub(crate) fn keys(&self) -> Vec<String> {
        fields(self.text()).into_keys().collect()
    }
}

pub(crate) fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

fn fields(text: &str) -> IndexMap<String, &RawValue> {
    serde_json::from_str(text).unwrap_or_default()
}

impl From<&Value> for RawJson {
    fn from(value: &Value) -> Self {
        // Writing a `Value` cannot fail.
        Self(to_raw_value(value).unwrap_or_default().into())
    }
}

impl From<Value> for RawJson {
    fn from(value: Value) -> Self {
        Self::from(&value)
    }
}

impl PartialEq for RawJson {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

#[test]
fn a_pointer_finds_in_the_text_what_it_finds_in_the_tree() {
    let tree = serde_json::json!({ "a/b": [1, { "~": "x", "": null }], "0": "[", "q\"": 2.5 });
    let raw = RawJson::from(&tree);
    let found = ["", "/a~1b", "/a~1b/0", "/a~1b/1/~0", "/a~1b/1/", "/0", "/q\""];
    let missing = ["a", "/", "/a~1b/2", "/a~1b/01", "/a~1b/+1", "/a~1b/-", "/0/0", "/a/b"];
    for pointer in found.into_iter().chain(missing) {
        assert_eq!(raw.pointer(pointer).map(parse).as_ref(), tree.pointer(pointer), "{pointer}");
    }
}
