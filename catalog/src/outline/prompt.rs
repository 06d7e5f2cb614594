//! Teaches an agent outlines, in the words that its catalog and its project have.

use std::sync::Arc;

use super::definition::Definition;
use super::words::{Body, Kind, Role, Vocabulary, Word, roles};
use crate::catalog::Catalog;

const RULES: &str = include_str!("../../protocol/outlines.md");

impl Catalog {
    /// How to write outlines for this catalog, for an agent's system prompt.
    pub fn outline_prompt(&self, definitions: &[Arc<Definition>]) -> String {
        let mut prompt = RULES.replace("{ICONS}", &self.icon_names().join(" "));
        let vocabulary = Vocabulary::new(self, definitions);
        let added = vocabulary.words().filter_map(|word| match &word.definition {
            Some(definition) => Some(definition.usage()),
            None if word.kind == Kind::Own && !Self::is_basic(&word.name) => Some(self.usage(word)),
            None => None,
        });
        let added: String = added.map(|usage| format!("{usage}\n")).collect();
        if !added.is_empty() {
            prompt += "\n## This project's components\n";
            prompt += "Prefer them where they fit. One replaces any above of the same name.\n";
            prompt += &added;
        }
        prompt
    }

    fn usage(&self, word: &Word) -> String {
        let mut usage = format!("{} {}", word.name, word.signature.usage()).trim_end().to_owned();
        let Some(shape) = self.components.get(&word.name).map(|schema| &schema.shape) else {
            return usage;
        };
        let rows = roles(shape).find(|(.., role)| *role == Role::Rows);
        match (word.body, rows.and_then(|(name, list, _)| Some((name, list.rest.as_deref()?)))) {
            (Body::Children, _) => usage += ", with children",
            (_, Some((name, item))) if item.properties.is_empty() => {
                usage += &format!(", with rows ({name})");
            }
            (_, Some((_, item))) => {
                let cells = Vec::from_iter(item.properties.keys().map(String::as_str));
                usage += &format!(", with rows ({})", cells.join("|"));
            }
            _ => {}
        }
        usage.extend(shape.description.iter().map(|text| format!(": {text}")));
        for (name, property, _) in roles(shape) {
            usage.extend(property.description.iter().map(|text| format!(" {name}: {text}")));
        }
        usage
    }
}
