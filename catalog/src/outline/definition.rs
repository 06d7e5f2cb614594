//! A component or view that a project has defined by an outline of other components.

use super::cells::{Cells, Signature};
use super::{names, text};
use crate::problem::quote;

/// The text of a `.ui` file. Its first line is `Name first|second?: what it is for`. In the lines
/// below, `{first}` stands for that cell, and a line `Children` for the lines indented under it.
#[derive(Debug)]
pub struct Definition {
    name: String,
    pub(super) signature: Signature,
    description: String,
    pub(super) body: Vec<String>,
}

impl Definition {
    /// `name` is the file's, without its ending.
    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        };
        let mut lines = text.trim_start_matches('\u{feff}').trim().lines().map(str::trim_end);
        let first = lines.next().unwrap_or_default();
        let (head, description) = first.split_once(':').unwrap_or((first, ""));
        let (word, cells) = head.trim().split_once(' ').unwrap_or((head.trim(), ""));
        let signature = Signature::parse(cells);
        let is_open = signature.takes_any_name || signature.takes_more_cells;
        if word != name || !is_name(name) || !signature.properties().all(is_name) || is_open {
            return Err(format!(
                "its first line must give the file's name, its cells and what it is for, such as \
                 `{name} title|note?: Shows one order.`"
            ));
        }
        let body = Vec::from_iter(lines.map(str::to_owned));
        if body.is_empty() {
            return Err("it has no outline below its first line".into());
        }
        Ok(Self { name: name.into(), signature, description: description.trim().into(), body })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The URLs that the project wrote into it.
    pub fn urls(&self) -> Vec<String> {
        let cells = self.body.iter().flat_map(|line| line.split('|'));
        cells.flat_map(crate::urls::urls_in_text).collect()
    }

    /// Its line in the prompt.
    pub(crate) fn usage(&self) -> String {
        let mut usage = format!("{} {}", self.name, self.signature.usage()).trim_end().to_owned();
        if self.body.iter().any(|line| line.trim() == "Children") {
            usage.push_str(", with children");
        }
        if self.description.is_empty() { usage } else { format!("{usage}: {}", self.description) }
    }

    /// The line that shows it with `{$view}` as its data, or else the property that `data` lacks.
    pub(crate) fn line_for(&self, data: &serde_json::Value) -> Result<String, &str> {
        let Signature { required, .. } = &self.signature;
        if let ([only], false) = (&required[..], data.is_object()) {
            return Ok(format!("{} {only}={{$view}}", self.name));
        }
        if let Some(missing) = required.iter().find(|name| data.get(name).is_none()) {
            return Err(missing);
        }
        let given = self.cell_names().filter(|name| data.get(name).is_some());
        let cells = Vec::from_iter(given.map(|name| format!("{name}={{$view/{name}}}")));
        Ok(format!("{} {}", self.name, cells.join("|")))
    }

    /// Refuses data that lacks one of its cells, or has a key that is none of them.
    pub fn check_data(&self, data: &serde_json::Value) -> Result<(), String> {
        let mut keys = data.as_object().into_iter().flat_map(|fields| fields.keys());
        if let Some(stray) = keys.find(|key| !self.cell_names().any(|cell| cell == *key)) {
            let hint = names::hint(stray, Vec::from_iter(self.cell_names()));
            return Err(format!("the view `{}` has no cell {}{hint}", self.name, quote(stray)));
        }
        let lacks = |cell| format!("the view `{}` needs {}", self.name, quote(cell));
        self.line_for(data).map(drop).map_err(lacks)
    }

    /// The properties that can be given data, as choices and switches cannot.
    pub(crate) fn cell_names(&self) -> impl Iterator<Item = &str> {
        let Signature { required, optional, named, .. } = &self.signature;
        required.iter().chain(optional).chain(named).map(String::as_str)
    }

    /// Its lines with the cells put in. A line is left out if all that it shows was left out.
    pub(super) fn lines(&self, cells: &Cells) -> impl Iterator<Item = String> {
        self.body.iter().filter_map(move |line| {
            let (mut is_filled, mut has_gap) = (false, false);
            let filled = text::replace_references(line, |inner| {
                let (name, rest) = inner.split_at(inner.find(['/', ':']).unwrap_or(inner.len()));
                self.signature.properties().find(|known| *known == name)?;
                let cell = cells.get(name).unwrap_or_default();
                (is_filled, has_gap) = (is_filled || !cell.is_empty(), has_gap || cell.is_empty());
                Some(match text::sole_reference(cell) {
                    Some(reference) => format!("{{{reference}{rest}}}"),
                    None if rest.starts_with(':') && text::number(cell).is_some() => {
                        format!("{{{cell}{rest}}}")
                    }
                    None => cell.replace('|', "\\|"),
                })
            });
            let words = filled.trim_start();
            if has_gap && !is_filled && !words.trim_end().contains([' ', '|']) {
                return None;
            }
            // A cell at the start of a line is text, whatever word it begins with.
            let indent = &filled[..filled.len() - words.len()];
            Some(if line.trim_start().starts_with('{') {
                format!("{indent}Text {words}")
            } else {
                filled.clone()
            })
        })
    }
}
