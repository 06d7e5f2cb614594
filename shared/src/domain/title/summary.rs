//! The title of a tool that has no template: `Refund (Invoice: INV-7, Amount cents: 80000)`.

use std::collections::{HashSet, VecDeque};

use serde_json::{Map, Value};

use super::names::{INTENT, name_in_words};
use super::text;

const MOST_ARGUMENTS: usize = 6;
/// An object that lies deeper is shown as a count of its fields.
const MOST_LEVELS: usize = 4;
const LONGEST_UNDECLARED_NAME: usize = 32;

pub(super) fn of_call(tool: &str, schema: &Value, arguments: &Value) -> String {
    // Schema generators put a type's name here, such as `RefundInput`. That is no phrase.
    let phrase = schema["title"].as_str().filter(|title| title.trim().contains(' '));
    let name = phrase.map_or_else(|| name_in_words(tool), Into::into);
    let mut summary = Summary { root: schema, found: 0, hidden: 0 };
    let mut entries = match arguments.as_object() {
        Some(fields) => summary.entries(vec![schema], fields, &[]),
        None => Vec::new(),
    };
    // Required ones first, so that the agent cannot crowd one out.
    entries.sort_by_key(|entry| !entry.is_required);
    entries.truncate(MOST_ARGUMENTS);
    entries.sort_by_key(|entry| entry.place);
    let left_out = summary.found + summary.hidden - entries.len();
    let shown: Vec<String> = entries.iter().map(Entry::text).collect();
    match (shown.len(), left_out) {
        (0, 0) => name,
        (0, _) => format!("{name} ({})", text::count(left_out, "argument")),
        _ => format!("{name} ({})", text::list(shown, left_out)),
    }
}

/// One value, at any depth.
struct Entry<'a> {
    label: String,
    value: &'a Value,
    /// Whether it and all its parents are.
    is_required: bool,
    /// Keeps the parts of one argument together.
    place: usize,
}

impl Entry<'_> {
    fn text(&self) -> String {
        format!("{}: {}", self.label, text::quoted(self.value))
    }
}

struct Summary<'a> {
    root: &'a Value,
    found: usize,
    /// Fields whose names may not be shown.
    hidden: usize,
}

impl<'a> Summary<'a> {
    /// Breadth first: each field has one entry before any has a second.
    fn entries(
        &mut self,
        schemas: Vec<&'a Value>,
        fields: &'a Map<String, Value>,
        parents: &[&str],
    ) -> Vec<Entry<'a>> {
        let shape = Shape::of(self.root, schemas);
        let names = shape.names_to_show(fields);
        self.hidden += fields.len() - names.len();
        let mut by_turn = Vec::new();
        for name in names {
            let property = shape.property(name);
            // Not the title behind a `$ref`, which names a type that several fields may share.
            let title = property.iter().find_map(|schema| schema["title"].as_str());
            let label = title.map_or_else(|| name_in_words(name), Into::into);
            let path = [parents, &[label.as_str()]].concat();
            let mut entries = match &fields[name] {
                Value::Object(inner) if path.len() < MOST_LEVELS => {
                    self.entries(property, inner, &path)
                }
                value => {
                    self.found += 1;
                    let label = path.join(" › ");
                    vec![Entry { label, value, is_required: true, place: self.found }]
                }
            };
            let is_required = shape.requires(name);
            entries.iter_mut().for_each(|entry| entry.is_required &= is_required);
            by_turn.extend(entries.into_iter().enumerate());
        }
        by_turn.sort_by_key(|(turn, _)| *turn);
        by_turn.into_iter().map(|(_, entry)| entry).collect()
    }
}

/// The schemas that may describe one object, through local `$ref`s, `allOf`, `anyOf` and `oneOf`.
pub(in crate::domain) struct Shape<'a> {
    schemas: Vec<&'a Value>,
    /// Whether a `$ref` leads somewhere else, where it may declare fields.
    is_partial: bool,
}

impl<'a> Shape<'a> {
    pub fn of(root: &'a Value, start: Vec<&'a Value>) -> Self {
        let mut shape = Self { schemas: Vec::new(), is_partial: false };
        let mut waiting = VecDeque::from(start);
        while let Some(schema) = waiting.pop_front() {
            if shape.schemas.iter().any(|seen| std::ptr::eq(*seen, schema)) {
                continue;
            }
            shape.schemas.push(schema);
            if let Some(reference) = schema["$ref"].as_str() {
                let target = reference.strip_prefix('#').and_then(|pointer| root.pointer(pointer));
                shape.is_partial |= target.is_none();
                waiting.extend(target);
            }
            for keyword in ["allOf", "anyOf", "oneOf"] {
                waiting.extend(schema[keyword].as_array().into_iter().flatten());
            }
        }
        shape
    }

    pub fn declarations(&self) -> impl Iterator<Item = &'a Map<String, Value>> {
        self.schemas.iter().filter_map(|&schema| schema["properties"].as_object())
    }

    /// The first value that any of the schemas has for it, or null.
    pub fn keyword(&self, name: &str) -> &'a Value {
        self.schemas.iter().find_map(|&schema| schema.get(name)).unwrap_or(&Value::Null)
    }

    pub fn property(&self, name: &str) -> Vec<&'a Value> {
        self.declarations().filter_map(|declared| declared.get(name)).collect()
    }

    fn requires(&self, name: &str) -> bool {
        let lists = self.schemas.iter().filter_map(|schema| schema["required"].as_array());
        lists.flatten().any(|required| required == name)
    }

    /// Required fields first, then in the schema's order. A name that the agent made up is shown
    /// only if the schema declares none and it is one word.
    fn names_to_show(&self, fields: &'a Map<String, Value>) -> Vec<&'a String> {
        let is_word = |name: &&String| {
            name.len() <= LONGEST_UNDECLARED_NAME
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let mut names: Vec<&String> = if self.is_partial || self.declarations().next().is_some() {
            let mut seen = HashSet::new();
            let declared = self.declarations().flat_map(Map::keys);
            declared.filter(|name| fields.contains_key(*name) && seen.insert(*name)).collect()
        } else {
            fields.keys().filter(is_word).collect()
        };
        names.retain(|name| *name != INTENT);
        names.sort_by_key(|name| !self.requires(name));
        names
    }
}
