//! A stored surface, and the messages that rebuild it in a renderer.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::source::{PASSWORD_KEY, Source};
use crate::{Limits, data, message};

/// One surface: what a renderer holds after all its messages. Its serde form is stable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surface {
    /// Set if it has sources: their shortest `every`, or else 0. It comes first, because Postgres
    /// reads it from the start of the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) refresh_seconds: Option<u32>,
    pub(crate) id: String,
    pub(crate) catalog_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) theme: Option<Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) send_data_model: bool,
    /// By id.
    pub(crate) components: IndexMap<String, Value>,
    /// The components that the root does not lead to. A later turn may attach them again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) orphans: Vec<String>,
    pub(crate) data: Value,
    /// Set if it was compiled from an outline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) outline: Option<Source>,
}

impl Surface {
    pub(crate) fn new(id: &str, catalog_id: &str) -> Self {
        Self {
            refresh_seconds: None,
            id: id.to_owned(),
            catalog_id: catalog_id.to_owned(),
            theme: None,
            send_data_model: false,
            components: IndexMap::new(),
            orphans: Vec::new(),
            data: Map::new().into(),
            outline: None,
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn data(&self) -> &Value {
        &self.data
    }

    pub fn component(&self, id: &str) -> Option<&Value> {
        self.components.get(id)
    }

    /// Enters a value as a user would, in the input that has this label or is bound under this
    /// name. Says whether there is one.
    pub fn fill_in(&mut self, input: &str, value: &Value) -> bool {
        let path = self.components.values().find_map(|component| {
            let path = component["value"]["path"].as_str().filter(|path| path.starts_with('/'))?;
            let name = path.rsplit('/').next().map(|name| name.trim_start_matches(PASSWORD_KEY));
            // The mark of a required field is no part of its name.
            let label = component["label"].as_str().map(|label| label.trim_end_matches([' ', '*']));
            (name == Some(input) || label == Some(input)).then_some(path)
        });
        path.is_some_and(|path| data::write(&mut self.data, path, Some(value.clone())).is_ok())
    }

    /// Its size as JSON, which is what it counts toward [`Limits::total_bytes`].
    pub fn bytes(&self) -> usize {
        serde_json::to_vec(self).map_or(0, |json| json.len())
    }

    /// The messages that build this surface in a renderer that does not have it.
    pub fn replay(&self) -> Vec<Value> {
        // Data comes first: these components were never checked against an empty model.
        let mut messages =
            vec![self.creation(), message::data(&self.id, "", Some(self.data.clone()))];
        if !self.components.is_empty() {
            messages
                .push(message::components(&self.id, self.components.values().cloned().collect()));
        }
        messages
    }

    pub(crate) fn set_outline(&mut self, outline: Source) {
        let shortest = outline.sources.iter().filter_map(|source| source.every).min();
        self.refresh_seconds = outline.sources.first().map(|_| shortest.unwrap_or(0));
        self.outline = Some(outline);
    }

    /// Its outline, unless JSON has changed the surface since.
    pub(crate) fn written_outline(&self) -> Option<&Source> {
        self.outline.as_ref().filter(|source| !source.lines.is_empty())
    }

    pub(crate) fn fits(&self, limits: &Limits) -> bool {
        self.components.len() <= limits.components
            && self.components.values().map(data::size).sum::<usize>() <= limits.component_bytes
    }

    pub(crate) fn drop_orphans(&mut self) {
        let orphans: HashSet<_> = self.orphans.drain(..).collect();
        self.components.retain(|id, _| !orphans.contains(id));
    }

    pub(crate) fn creation(&self) -> Value {
        message::create(&self.id, &self.catalog_id, self.theme.as_ref(), self.send_data_model)
    }
}
