//! What a surface keeps of the outline that it was compiled from.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::button_call::CallTemplate;
use crate::data_source::DataSource;
use crate::derived::{Derived, without_derived};

/// How the key of a password begins. No other input can come to show or store what is typed there.
pub(crate) const PASSWORD_KEY: &str = "_password_";

/// Its serde form is stable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Source {
    pub lines: Vec<String>,
    /// The keys of the data that the lines do not show, each with the name that they use for it.
    pub named_data: IndexMap<String, String>,
    pub derived: Vec<Derived>,
    /// What each pointer held before the user changed it.
    pub typed_over: Map<String, Value>,
    /// By component id.
    pub buttons: IndexMap<String, ButtonPlace>,
    /// The paths of inputs that hold a number, which some renderers send as text.
    pub numbers: Vec<String>,
    /// The paths of password inputs.
    pub passwords: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<DataSource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ButtonPlace {
    pub line: usize,
    pub label: String,
    /// The title of the card, tab or section that it is in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<CallTemplate>,
}

impl Source {
    pub fn numbered(&self) -> String {
        let lines = self.lines.iter().zip(1..).filter(|(line, _)| !line.is_empty());
        Vec::from_iter(lines.map(|(line, number)| format!("{number}: {line}"))).join("\n")
    }

    /// The part of `data` that an agent needs beside the lines: inputs and tools' results.
    pub fn shown_data(&self, data: &Value) -> Value {
        let named = self.named_data.iter().filter_map(|(key, name)| Some((name, data.get(key)?)));
        named.map(|(name, value)| (name, without_derived(value))).collect()
    }
}
