//! All the surfaces of a dialog, and the messages that rebuild them in a renderer.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::problem::some_of;
use crate::{Sizes, Surface, message};

/// The live surfaces of a dialog, in the order of their creation. Clones share the surfaces.
///
/// Of one that is not loaded, only the id and the sizes are known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surfaces(pub(crate) IndexMap<Arc<str>, Slot>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Slot {
    Loaded(Arc<Surface>),
    Unloaded { bytes: usize, sizes: Sizes },
}

impl Slot {
    fn surface(&self) -> Option<&Surface> {
        match self {
            Self::Loaded(surface) => Some(surface),
            Self::Unloaded { .. } => None,
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Loaded(surface) => surface.bytes(),
            Self::Unloaded { bytes, .. } => *bytes,
        }
    }
}

impl Surfaces {
    /// The surface, if it is live and loaded.
    pub fn get(&self, id: &str) -> Option<&Surface> {
        self.0.get(id)?.surface()
    }

    /// Those that are loaded.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Surface> {
        self.0.values().filter_map(Slot::surface)
    }

    /// Of all, loaded or not.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.keys().map(AsRef::as_ref)
    }

    pub fn contains(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a surface at the end, or replaces the one with its id where it stands.
    pub fn insert(&mut self, surface: Surface) {
        self.0.insert(surface.id().into(), Slot::Loaded(Arc::new(surface)));
    }

    /// Adds a surface by its [`Surface::bytes`] and [`Surface::sizes`] alone.
    pub fn insert_unloaded(&mut self, id: &str, bytes: usize, sizes: Sizes) {
        self.0.insert(id.into(), Slot::Unloaded { bytes, sizes });
    }

    pub fn unloaded_ids(&self) -> Vec<String> {
        self.unloaded().map(|(id, _)| id.into()).collect()
    }

    /// The id and the bytes of each.
    pub(crate) fn unloaded(&self) -> impl Iterator<Item = (&str, usize)> {
        let unloaded = self.0.iter().filter(|(_, slot)| slot.surface().is_none());
        unloaded.map(|(id, slot)| (&**id, slot.bytes()))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.values().map(Slot::bytes).sum()
    }

    /// The ids of the three largest, quoted.
    pub(crate) fn largest(&self) -> String {
        let mut all = Vec::from_iter(&self.0);
        all.sort_by_cached_key(|(_, slot)| Reverse(slot.bytes()));
        some_of(all.into_iter().take(3).map(|(id, _)| &**id))
    }

    pub(crate) fn remove(&mut self, id: &str) -> bool {
        self.0.shift_remove(id).is_some()
    }

    /// The messages that build all of them in an empty renderer.
    pub fn replay(&self) -> Vec<Value> {
        self.iter().flat_map(Surface::replay).collect()
    }

    /// Reads what [`Surfaces::replay`] gave. Nothing is checked, and other messages are skipped.
    pub fn from_replay(messages: &[Value]) -> Self {
        let mut surfaces: IndexMap<&str, Surface> = IndexMap::new();
        for whole in messages {
            let Some((operation, id)) = message::target(whole) else { continue };
            let body = &whole[operation];
            if operation == message::CREATE {
                let empty = Surface::new(id, body["catalogId"].as_str().unwrap_or_default());
                let (theme, send_data_model) =
                    (body.get("theme").cloned(), body["sendDataModel"] == true);
                surfaces.insert(id, Surface { theme, send_data_model, ..empty });
            } else if let Some(surface) = surfaces.get_mut(id) {
                if operation == message::DATA && body["path"] == "/" {
                    surface.data = body["value"].clone();
                }
                let components = body["components"].as_array().into_iter().flatten();
                let by_id = components.filter_map(|c| Some((c["id"].as_str()?.into(), c.clone())));
                surface.components.extend(by_id);
            }
        }
        surfaces.into_values().collect()
    }

    /// The messages that undo a draft: they delete the touched surfaces that are live in the
    /// client, and replay the stored ones among the touched.
    pub fn restore(&self, touched: &Touched) -> Vec<Value> {
        let live = touched.0.iter().filter(|(_, live)| **live);
        let stored = self.iter().filter(|surface| touched.0.contains_key(&surface.id));
        live.map(|(id, _)| message::delete(id)).chain(stored.flat_map(Surface::replay)).collect()
    }
}

impl FromIterator<Surface> for Surfaces {
    fn from_iter<I: IntoIterator<Item = Surface>>(surfaces: I) -> Self {
        let mut all = Self::default();
        surfaces.into_iter().for_each(|surface| all.insert(surface));
        all
    }
}

/// The surfaces that a draft has touched in a client, and whether each is live there now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Touched(IndexMap<String, bool>);

impl FromIterator<(String, bool)> for Touched {
    fn from_iter<I: IntoIterator<Item = (String, bool)>>(surfaces: I) -> Self {
        Self(IndexMap::from_iter(surfaces))
    }
}

impl Touched {
    /// Notes a message that was sent to the client.
    pub fn record(&mut self, message: &Value) {
        if let Some((operation, id)) = message::target(message) {
            self.0.insert(id.to_owned(), operation != message::DELETE);
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
