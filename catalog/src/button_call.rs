//! The tool call that a click on a `call=` button stands for.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::data;
use crate::derived::without_derived;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ButtonCall {
    pub tool: String,
    pub arguments: Value,
}

/// Kept with the surface, and never sent to a client. Its serde form is stable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CallTemplate {
    pub event: String,
    pub tool: String,
    /// By their JSON pointers.
    pub arguments: IndexMap<String, Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Argument {
    Fixed(Value),
    /// This key of the click's context, which is bound to the surface's data.
    Data(String),
    /// The same for an input, which gives no argument while it is empty.
    Input(String),
    /// Joined on the server, so that a client cannot change the words around a value.
    Text(Vec<Argument>),
}

impl CallTemplate {
    /// `context` must have passed `check_action`.
    pub fn fill(&self, context: &Map<String, Value>) -> ButtonCall {
        let mut arguments = Value::from(Map::new());
        for (pointer, argument) in &self.arguments {
            // The first write makes its parents, such as a required `body`. The compiler has
            // tried each path.
            let _ = data::write(&mut arguments, pointer, Some(Value::Null));
            let _ = data::write(&mut arguments, pointer, argument.value(context));
        }
        ButtonCall { tool: self.tool.clone(), arguments }
    }
}

impl Argument {
    fn value(&self, context: &Map<String, Value>) -> Option<Value> {
        let sent = |key| context.get(key).filter(|value| !value.is_null()).map(without_derived);
        match self {
            Self::Fixed(value) => Some(value.clone()),
            Self::Data(key) => sent(key),
            Self::Input(key) => sent(key).filter(|value| value != ""),
            Self::Text(parts) => {
                let values = parts.iter().filter_map(|part| part.value(context));
                let words = values.map(|v| v.as_str().map_or_else(|| v.to_string(), Into::into));
                Some(words.collect::<String>().into())
            }
        }
    }
}
