//! Splits a line into cells, and gives each cell to a property of the line's component.

use indexmap::IndexMap;

use super::{limits, names};
use crate::problem::quote;

/// Properties that every component takes.
const COMMON: [&str; 4] = ["id", "if", "unless", "weight"];

/// The properties of a component, in the order in which cells fill them.
#[derive(Clone, Debug, Default)]
pub(super) struct Signature {
    pub required: Vec<String>,
    pub optional: Vec<String>,
    /// Given only as `name=value`.
    pub named: Vec<String>,
    /// Properties whose values can stand alone in a cell, with those values.
    pub choices: Vec<(String, Vec<String>)>,
    /// Properties that their bare name turns on.
    pub switches: Vec<String>,
    pub takes_more_cells: bool,
    pub takes_any_name: bool,
}

/// A line's cells, by property.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    values: IndexMap<String, String>,
    /// Cells beyond the last property, where the signature takes them.
    pub more: Vec<String>,
    /// Named cells that the signature does not list, where it takes them.
    pub others: IndexMap<String, String>,
}

impl Cells {
    /// An empty cell counts as left out.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.written(name).filter(|value| !value.is_empty())
    }

    pub fn written(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(is_yes)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.values.insert(name.to_owned(), value.to_owned());
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.values.shift_remove(name)
    }
}

pub(super) fn is_yes(value: &str) -> bool {
    !["", "false", "no", "off", "0"].contains(&value.to_lowercase().as_str())
}

/// The cells of a line, trimmed, with `\|` read as a bar.
pub(super) fn split(text: &str) -> Result<Vec<String>, String> {
    let mut cells = Vec::new();
    let mut cell = String::new();
    for part in text.split('|') {
        cell.push_str(part);
        if part.ends_with('\\') {
            cell.pop();
            cell.push('|');
        } else {
            cells.push(std::mem::take(&mut cell).trim().to_owned());
        }
    }
    // The line ended with a backslash, and no bar followed.
    if let Some(last) = cell.strip_suffix('|') {
        cells.push(format!("{}\\", last.trim_start()));
    }
    if cells.len() > limits::CELLS {
        return Err(format!("a line may have {} cells", limits::CELLS));
    }
    Ok(cells)
}

impl Signature {
    /// Reads `label|note?|min=|tone[info danger]|[required]|…|*=`.
    pub fn parse(text: &str) -> Self {
        let mut signature = Self::default();
        for part in text.split('|').map(str::trim).filter(|part| !part.is_empty()) {
            if let Some((name, list)) = part.strip_suffix(']').and_then(|p| p.split_once('[')) {
                let words = Vec::from_iter(list.split_whitespace().map(str::to_owned));
                match name {
                    "" => signature.switches.extend(words),
                    name => signature.choices.push((name.to_owned(), words)),
                }
            } else if part == "…" {
                signature.takes_more_cells = true;
            } else if part == "*=" {
                signature.takes_any_name = true;
            } else if let Some(name) = part.strip_suffix('=') {
                signature.named.push(name.to_owned());
            } else if let Some(name) = part.strip_suffix('?') {
                signature.optional.push(name.to_owned());
            } else {
                signature.required.push(part.to_owned());
            }
        }
        signature
    }

    pub fn properties(&self) -> impl Iterator<Item = &str> + Clone {
        let listed = self.required.iter().chain(&self.optional).chain(&self.named);
        let bare = self.choices.iter().map(|(name, _)| name).chain(&self.switches);
        listed.chain(bare).map(String::as_str)
    }

    /// Gives the cells of `text` to the properties. `word` is the component's name.
    pub fn read(&self, word: &str, text: &str) -> Result<Cells, String> {
        let mut read = Cells::default();
        let mut cells = split(text)?.into_iter().peekable();
        while let Some(cell) = cells.next() {
            let is_free = |name: &&String| !read.values.contains_key(*name);
            let leading = self.required.iter().find(is_free);
            let next = leading.or_else(|| self.optional.iter().find(is_free));
            let named = assignment(&cell);

            if let Some((name, value)) = named.filter(|(name, _)| self.has(name))
                && !read.values.contains_key(name)
            {
                let mut value = value.to_owned();
                // A pattern's own bars need no backslash.
                while name == "pattern"
                    && let Some(more) = cells.next_if(|cell| !self.ends_pattern(cell))
                {
                    value = format!("{value}|{more}");
                }
                read.set(name, &self.check_choice(name, value)?);
            } else if let Some(name) = leading {
                read.set(name, &cell);
            } else if let Some((name, value)) = self.bare(&cell) {
                read.set(name, value);
            } else if let Some((name, value)) =
                named.or_else(|| path_assignment(&cell)).filter(|_| self.takes_any_name)
            {
                if let Some(meant) = self.misnamed(name, value) {
                    return Err(format!("{word} has no {name}=; did you mean {meant}=?"));
                }
                read.others.insert(name.to_owned(), value.to_owned());
            } else if let Some(meant) = self.misspelt(&cell) {
                return Err(format!("{word} has no {}; did you mean {meant}?", quote(&cell)));
            } else if let Some((name, _)) = named.filter(|(name, _)| is_property_name(name)) {
                return Err(format!("{name}= has no place in `{word} {}`", self.usage()));
            } else if let Some(name) = next {
                read.set(name, &cell);
            } else if self.takes_more_cells && !cell.is_empty() {
                read.more.push(cell);
            } else if !cell.is_empty() {
                let (cell, usage) = (quote(&cell), self.usage());
                return Err(format!(
                    "the cell {cell} has no place in `{word} {usage}`; write \\| for a bar in text"
                ));
            }
        }
        match self.required.iter().find(|name| !read.values.contains_key(*name) || text.is_empty())
        {
            Some(name) => Err(format!("its {name} is missing: `{word} {}`", self.usage())),
            None => Ok(read),
        }
    }

    /// As the prompt shows it.
    pub fn usage(&self) -> String {
        let mut parts = self.required.clone();
        parts.extend(self.optional.iter().map(|name| format!("{name}?")));
        let bare = self.choices.iter().map(|(_, words)| words).chain([&self.switches]);
        parts.extend(bare.filter(|all| !all.is_empty()).map(|all| format!("[{}]", all.join(" "))));
        parts.extend(self.named.iter().map(|name| format!("{name}=")));
        parts.join("|")
    }

    fn has(&self, name: &str) -> bool {
        // Among a button's cells, an id is the id of what was clicked.
        let is_common = COMMON.contains(&name) && !(self.takes_any_name && name == "id");
        is_common || self.properties().any(|known| known == name)
    }

    fn ends_pattern(&self, cell: &str) -> bool {
        self.bare(cell).is_some() || assignment(cell).is_some_and(|(name, _)| self.has(name))
    }

    /// The property that a bare choice or switch sets, and its value.
    fn bare<'a>(&'a self, cell: &'a str) -> Option<(&'a str, &'a str)> {
        // Some models copy the brackets from the prompt, or write what HTML would have.
        let cell = cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']')).unwrap_or(cell);
        let cell = cell.strip_prefix("type=").filter(|_| !self.takes_any_name).unwrap_or(cell);
        let choices =
            self.choices.iter().flat_map(|(name, words)| words.iter().map(move |w| (name, w)));
        let choices = choices.map(|(name, word)| (name.as_str(), word.as_str(), word.as_str()));
        let switches = self.switches.iter().map(|name| (name.as_str(), name.as_str(), "true"));
        // `Password` and `Required` must not pass as a placeholder, whereas `Success` may be text.
        let is_meant = |(name, word, _): &(&str, &str, &str)| {
            *word == cell || matches!(*name, "kind" | "required") && word.eq_ignore_ascii_case(cell)
        };
        choices.chain(switches).find(is_meant).map(|(name, _, value)| (name, value))
    }

    fn check_choice(&self, name: &str, value: String) -> Result<String, String> {
        match self.choices.iter().find(|(known, _)| known == name) {
            Some((_, words)) if !value.is_empty() && !words.contains(&value) => {
                let hint = names::hint(&value, words.iter().map(String::as_str));
                Err(format!("{} is no {name}{hint}", quote(&value)))
            }
            _ => Ok(value),
        }
    }

    /// Where any name is taken, a slip such as `varient=primary` must not pass as the event's data.
    fn misnamed(&self, name: &str, value: &str) -> Option<&str> {
        let offers = self.choices.iter().filter(|(_, words)| words.iter().any(|w| w == value));
        let offers = offers.map(|(choice, _)| choice.as_str());
        let meant = names::nearest(name, offers.chain(["event", "unless"]))?;
        (meant != name && name.strip_suffix('s') != Some(meant)).then_some(meant)
    }

    /// A slip such as `requird` must not be drawn as a placeholder.
    fn misspelt(&self, cell: &str) -> Option<String> {
        if let Some((name, _)) = assignment(cell).filter(|(name, _)| name.len() > 2) {
            let meant = names::nearest(name, self.properties().chain(COMMON))?;
            return (meant != name).then(|| format!("{meant}="));
        }
        let is_keyword = cell.len() > 5 && cell.chars().all(|c| c.is_ascii_lowercase());
        let words = self.choices.iter().flat_map(|(_, words)| words).chain(&self.switches);
        let meant = names::nearest(cell, words.map(String::as_str).filter(|_| is_keyword))?;
        (!self.takes_more_cells).then(|| meant.to_owned())
    }
}

/// Text such as `x=1` or `BMI=22` is no try at naming a property.
fn is_property_name(name: &str) -> bool {
    name.len() > 2 && name.starts_with(|c: char| c.is_ascii_lowercase())
}

fn assignment(cell: &str) -> Option<(&str, &str)> {
    let (name, value) = cell.split_once('=')?;
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    is_name.then(|| (name, value.trim_start()))
}

/// A tool's nested argument, such as `body/amount=5`.
fn path_assignment(cell: &str) -> Option<(&str, &str)> {
    let (path, value) = cell.split_once('=')?;
    let is_step = |step: &str| {
        !step.is_empty() && step.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
    };
    let mut steps = path.strip_prefix('/').unwrap_or(path).split(['/', '.']);
    steps.all(is_step).then(|| (path, value.trim_start()))
}
