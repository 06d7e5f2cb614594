//! The parts of a surface that an agent may be shown. Stored beside it, they let a dialog's
//! surfaces be described without reading them.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::problem::{shorten, some_of};
use crate::{Limits, Surface, data};

/// The number of each is its place in [`Surface::excerpts`], which is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excerpt {
    /// Those that are drawn, or the numbered lines of the outline that they came from.
    Components = 0,
    Data = 1,
    /// The data with only this many items of each list.
    TwentyItems = 2,
    FiveItems = 3,
    OneItem = 4,
    /// The first keys of the data.
    Keys = 5,
}

impl Excerpt {
    /// Longest first, each with its number of items.
    pub(crate) const ABRIDGED: [(Self, usize); 3] =
        [(Self::TwentyItems, 20), (Self::FiveItems, 5), (Self::OneItem, 1)];
}

/// What decides how much of a surface an agent is shown. Its serde form is stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    /// How many are drawn.
    pub(crate) components: usize,
    /// Of each excerpt before [`Excerpt::Keys`].
    bytes: [usize; 5],
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_outline: bool,
}

impl Sizes {
    pub(crate) fn of(&self, excerpt: Excerpt) -> usize {
        self.bytes.get(excerpt as usize).copied().unwrap_or(0)
    }
}

impl Surface {
    pub fn sizes(&self) -> Sizes {
        let (drawn, data) = (self.drawn(), self.shown_data());
        let [twenty, five, one] =
            Excerpt::ABRIDGED.map(|(_, items)| data::size(&abridged(&data, items)));
        let components = match self.written_outline() {
            Some(source) => source.numbered().len(),
            None => drawn.iter().copied().map(data::size).sum(),
        };
        let bytes = [components, data::size(&data), twenty, five, one];
        Sizes { components: drawn.len(), bytes, is_outline: self.written_outline().is_some() }
    }

    pub fn excerpt(&self, excerpt: Excerpt) -> String {
        match (excerpt, Excerpt::ABRIDGED.iter().find(|(known, _)| *known == excerpt)) {
            (_, Some((_, items))) => abridged(&self.shown_data(), *items).to_string(),
            (Excerpt::Components, _) if let Some(source) = self.written_outline() => {
                source.numbered()
            }
            (Excerpt::Components, _) => serde_json::to_string(&self.drawn()).unwrap_or_default(),
            (Excerpt::Keys, _) => {
                let keys = self.data.as_object().into_iter().flat_map(|fields| fields.keys());
                some_of(keys.map(String::as_str))
            }
            _ => self.shown_data().to_string(),
        }
    }

    /// The excerpts by their numbers, without those that the default limits never let an agent see.
    pub fn excerpts(&self, sizes: &Sizes) -> Vec<Option<String>> {
        let limits = Limits::default();
        let fits = sizes.of(Excerpt::Components) <= limits.context_bytes;
        let mut texts = vec![fits.then(|| self.excerpt(Excerpt::Components))];
        // A form of the data is shown only if it is shorter than each one before it.
        let mut shortest = limits.shown_data_bytes() + 1;
        for excerpt in [Excerpt::Data].into_iter().chain(Excerpt::ABRIDGED.map(|(form, _)| form)) {
            texts.push((sizes.of(excerpt) < shortest).then(|| self.excerpt(excerpt)));
            shortest = shortest.min(sizes.of(excerpt));
        }
        texts.push(Some(self.excerpt(Excerpt::Keys)));
        texts
    }

    fn shown_data(&self) -> Cow<'_, Value> {
        match self.written_outline() {
            Some(source) => Cow::Owned(source.shown_data(&self.data)),
            None => Cow::Borrowed(&self.data),
        }
    }

    fn drawn(&self) -> Vec<&Value> {
        let orphans: HashSet<_> = self.orphans.iter().collect();
        self.components.iter().filter(|(id, _)| !orphans.contains(id)).map(|(_, c)| c).collect()
    }
}

/// The value with only the start of each list and of each text.
fn abridged(value: &Value, items: usize) -> Value {
    match value {
        Value::String(text) => shorten(text).into(),
        Value::Array(list) => {
            let rest =
                (list.len() > items).then(|| format!("… {} more", list.len() - items).into());
            list.iter().take(items).map(|item| abridged(item, items)).chain(rest).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, v)| (key, abridged(v, items))).collect(),
        scalar => scalar.clone(),
    }
}
