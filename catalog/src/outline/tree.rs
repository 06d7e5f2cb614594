//! Builds the tree of an outline line by line, and gives each component and input its name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::cells::Cells;
use super::line::{self, FENCE, Line};
use super::words::{Body, Kind, Vocabulary, Word};
use super::{limits, names};
use crate::problem::quote;

pub(super) const ROOT: usize = 0;

/// A longer Markdown list goes on in a second component, so that adding an item stays cheap.
const BULLETS: usize = 32;

#[derive(Debug)]
pub(super) struct Node {
    /// The number of its line. What a project's component stands for has that component's line.
    pub line: usize,
    pub id: String,
    pub word: Arc<Word>,
    pub cells: Cells,
    pub fault: Option<String>,
    pub parent: usize,
    pub children: Vec<usize>,
    pub rows: Vec<Row>,
    /// The name of an input, or of a list of data.
    pub name: Option<String>,
    depth: usize,
}

#[derive(Debug)]
pub(super) struct Row {
    pub line: usize,
    pub text: String,
}

#[derive(Debug)]
pub(super) struct Tree {
    /// In the order of their lines, so a parent comes before its children.
    pub nodes: Vec<Node>,
    /// The node that has each name.
    pub names: IndexMap<String, usize>,
    /// After an edit, the key that each input had before it.
    pub former_keys: HashMap<String, String>,
    /// The nodes that new lines have changed.
    pub changed: BTreeSet<usize>,
    /// The lines that it has taken, with those that a project's components stand for.
    pub size: usize,
    vocabulary: Vocabulary,
    cursor: Cursor,
    ids: HashSet<String>,
    /// How often each name, and each seed of an id, has been used.
    uses: HashMap<String, usize>,
}

/// Where the next line goes.
#[derive(Debug, Default)]
struct Cursor {
    /// The parent of lines that are not indented.
    base: usize,
    /// The lines that a deeper one would belong to, each with its indentation.
    levels: Vec<(usize, usize)>,
    /// Whether the last level is code between fences.
    is_fenced: bool,
    /// The last node whose rows were not indented.
    unindented: Option<usize>,
    /// The last line that was no indented row.
    last_text: String,
    /// The node of a definition's `Children` line.
    slot: Option<usize>,
}

impl Node {
    pub fn kind(&self) -> Kind {
        self.word.kind
    }

    pub fn body(&self) -> Body {
        let is_bound =
            matches!(self.kind(), Kind::Table | Kind::Chart) && self.cells.get("list").is_some();
        if is_bound { Body::Children } else { self.word.body }
    }

    /// The list that its children are drawn for, row by row.
    pub fn list(&self) -> Option<&str> {
        self.cells
            .get("list")
            .filter(|_| matches!(self.kind(), Kind::Each | Kind::Table | Kind::Chart))
    }

    /// Whether its name is that of data which the user does not enter.
    pub fn is_data(&self) -> bool {
        matches!(self.kind(), Kind::Data | Kind::Source)
    }

    pub fn is_conditional(&self) -> bool {
        self.cells.written("if").or(self.cells.written("unless")).is_some()
    }
}

impl Tree {
    pub fn new(vocabulary: Vocabulary) -> Self {
        let root = Node {
            line: 1,
            id: "root".into(),
            word: Kind::Column.word(),
            cells: Cells::default(),
            fault: None,
            parent: ROOT,
            children: Vec::new(),
            rows: Vec::new(),
            name: None,
            depth: 0,
        };
        Self {
            nodes: vec![root],
            names: IndexMap::new(),
            former_keys: HashMap::new(),
            changed: BTreeSet::new(),
            size: 0,
            vocabulary,
            cursor: Cursor::default(),
            ids: HashSet::new(),
            uses: HashMap::new(),
        }
    }

    pub fn push(&mut self, number: usize, text: &str) {
        let mut cursor = std::mem::take(&mut self.cursor);
        self.place(&mut cursor, number, text);
        self.cursor = cursor;
    }

    /// Whether this would be a line of code, if it came next.
    pub fn is_code(&self, text: &str) -> bool {
        self.open_code(&self.cursor, text).is_some()
    }

    pub fn is_too_long(&self) -> bool {
        self.size > limits::LINES
    }

    /// The input or the list of data that a reference means by this name.
    pub fn named(&self, name: &str) -> Option<usize> {
        let keys = [names::key(name), names::key(&names::from_label(name))];
        keys.iter().find_map(|key| self.names.get(key).copied())
    }

    /// The nodes around this one, innermost first, without the root.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = (usize, &Node)> {
        let above = |index: &usize| Some(self.nodes[*index].parent).filter(|at| *at != ROOT);
        std::iter::successors(above(&index), above).map(|index| (index, &self.nodes[index]))
    }

    fn open_code(&self, cursor: &Cursor, text: &str) -> Option<usize> {
        let &(above, node) = cursor.levels.last()?;
        let is_inside = cursor.is_fenced || text.trim().is_empty() || line::indent(text) > above;
        (self.nodes[node].kind() == Kind::Code && is_inside).then_some(node)
    }

    fn place(&mut self, cursor: &mut Cursor, number: usize, whole: &str) {
        self.size += 1;
        let text = whole.trim();
        if let Some(code) = self.open_code(cursor, whole) {
            if cursor.is_fenced && text == FENCE {
                cursor.is_fenced = false;
                cursor.levels.pop();
            } else {
                self.add_row(code, number, whole);
            }
        } else if !text.is_empty() {
            self.place_component(cursor, number, line::indent(whole), text);
        } else if let Some((_, table)) = cursor.levels.last_mut()
            && self.nodes[*table].rows.first().is_some_and(|row| line::is_barred(&row.text))
        {
            // A blank line ends a Markdown table.
            *table = self.nodes[*table].parent;
        }
    }

    fn place_component(&mut self, cursor: &mut Cursor, number: usize, indent: usize, text: &str) {
        let mut previous = None;
        while let Some((level, node)) = cursor.levels.pop_if(|(level, _)| *level >= indent) {
            previous = Some((level, node));
        }
        let above = cursor.levels.last().map_or(cursor.base, |(_, node)| *node);
        if self.nodes[above].body() == Body::Rows {
            return self.add_row(above, number, text);
        }
        // Only the rule shows that the line above began a Markdown table without outer bars.
        let above_text = std::mem::replace(&mut cursor.last_text, text.to_owned());
        if let Some((level, table)) = previous
            && line::is_table_rule(text)
            && table + 1 == self.nodes.len()
            && self.nodes[table].rows.is_empty()
            && above_text.contains('|')
        {
            let node = &mut self.nodes[table];
            (node.word, node.cells, node.fault) = (Kind::Table.word(), Cells::default(), None);
            self.names.retain(|_, named| *named != table);
            let first_line = self.nodes[table].line;
            self.nodes[table].name = None;
            self.add_row(table, first_line, &above_text);
            cursor.unindented = Some(table);
            cursor.levels.push((level, table));
            return self.add_row(table, number, text);
        }
        let mut line = Line::read(&self.vocabulary, text);
        let is_nameless = matches!(line.word.kind, Kind::Unknown | Kind::Paragraph);

        // Rows that were not indented still belong to the table above them.
        if let Some((level, table)) = previous
            && self.nodes[table].body() == Body::Rows
            && self.continues(table, cursor, &line, text)
        {
            cursor.unindented = Some(table);
            cursor.levels.push((level, table));
            return self.add_row(table, number, text);
        }
        let is_form = |node: &Node| node.kind() == Kind::Form;
        if is_nameless
            && (is_form(&self.nodes[above]) || self.ancestors(above).any(|(_, up)| is_form(up)))
            && let Some(control) = Line::as_control(text)
        {
            line = control;
        }
        let parent = self.parent_for(above, &line);
        if line.word.kind == Kind::Bullets
            && let Some(list) = self.open_list(parent, &line)
        {
            let depth = cursor.levels.iter().filter(|(_, node)| *node == list).count().min(4);
            if depth > 0 || self.nodes[list].rows.len() < BULLETS {
                let item = line.cells.get("text").unwrap_or_default();
                self.add_row(list, number, &format!("{}{item}", "   ".repeat(depth)));
                return cursor.levels.push((indent, list));
            }
        }
        match self.nodes[parent].kind() {
            Kind::Accordion
                if is_nameless || text.contains('|') && line.word.kind != Kind::Section =>
            {
                line = Line::of(Kind::Section.word(), text);
            }
            Kind::Tabs if is_nameless => line = Line::of(Kind::Tab.word(), text),
            _ if text == "Children" && cursor.base != ROOT => {
                let slot = self.add(parent, number, Line::of(Kind::Column.word(), ""));
                cursor.slot = Some(slot);
                return;
            }
            _ => {}
        }

        let mut node = self.add(parent, number, line);
        if let Some(headings) = line::headings(text).or(line::is_barred(text).then_some(text))
            && self.nodes[node].kind() == Kind::Table
        {
            self.add_row(node, number, headings);
        }
        cursor.is_fenced = text.starts_with(FENCE) && self.nodes[node].kind() == Kind::Code;
        if self.nodes[node].kind() == Kind::Defined {
            node = self.expand(node).unwrap_or(parent);
        }
        cursor.levels.push((indent, node));
    }

    fn continues(&self, index: usize, cursor: &Cursor, line: &Line, text: &str) -> bool {
        let table = &self.nodes[index];
        if line::is_barred(text) {
            return table.kind() == Kind::Table
                && table.rows.first().is_none_or(|row| line::is_barred(&row.text));
        }
        if cursor.unindented == Some(index) && text.contains(" | ") {
            return true;
        }
        // After rows that were indented, such a line is more likely a component that does not exist.
        let lacks_rows = table.rows.is_empty() && table.cells.more.is_empty();
        (lacks_rows || cursor.unindented == Some(index))
            && table.kind() != Kind::Code
            && line.word.kind == Kind::Unknown
            && line::nearest_word(&self.vocabulary, text).is_none()
    }

    /// The container of a line that is indented under `above`.
    fn parent_for(&mut self, above: usize, line: &Line) -> usize {
        let node = &mut self.nodes[above];
        if node.kind() == Kind::Paragraph {
            let text = node.cells.get("text").unwrap_or_default();
            let is_caption = line.word.kind == Kind::Bullets
                && line::nearest_word(&self.vocabulary, text).is_none();
            if !is_caption {
                node.fault = Some(line::misspelling(&self.vocabulary, text));
                node.word = Kind::Unknown.word();
                self.changed.insert(above);
            }
        }
        if node.body() == Body::Nothing { node.parent } else { above }
    }

    fn open_list(&self, parent: usize, item: &Line) -> Option<usize> {
        let last = *self.nodes[parent].children.last()?;
        let has_condition = item.cells.written("if").or(item.cells.written("unless")).is_some();
        let list = &self.nodes[last];
        (list.kind() == Kind::Bullets && !list.is_conditional() && !has_condition).then_some(last)
    }

    /// Adds the lines that a project's component stands for, and gives the place for its children.
    fn expand(&mut self, base: usize) -> Option<usize> {
        let Node { word, cells, line, fault, .. } = &self.nodes[base];
        let definition = word.definition.clone().filter(|_| fault.is_none())?;
        let (cells, number) = (cells.clone(), *line);
        let mut cursor = Cursor { base, ..Cursor::default() };
        for text in definition.lines(&cells) {
            if self.is_too_long() {
                break;
            }
            self.place(&mut cursor, number, &text);
        }
        cursor.slot
    }

    fn add_row(&mut self, node: usize, line: usize, text: &str) {
        self.nodes[node].rows.push(Row { line, text: text.to_owned() });
        self.changed.insert(node);
    }

    fn add(&mut self, mut parent: usize, number: usize, mut line: Line) -> usize {
        if self.nodes[parent].depth >= limits::DEPTH {
            line = Line::unknown(format!("lines may be indented {} levels deep", limits::DEPTH));
            parent = self.nodes[parent].parent;
        }
        let index = self.nodes.len();
        let name = self.name(index, &mut line);
        let Line { word, cells, fault } = line;
        let label = name.as_deref().or(cells.get("label")).unwrap_or_default();
        let id = self.id(parent, &word, label);
        let siblings = &mut self.nodes[parent].children;
        // How an `Each` is drawn depends on whether it is an only child.
        self.changed.extend(siblings.first().filter(|_| siblings.len() == 1));
        self.changed.extend([parent, index]);
        siblings.push(index);
        self.nodes.push(Node {
            line: number,
            id,
            word,
            cells,
            fault,
            parent,
            children: Vec::new(),
            rows: Vec::new(),
            name,
            depth: self.nodes[parent].depth + 1,
        });
        index
    }

    /// An id follows from the parent's, the word, the label and the place among its like. So it
    /// is the same when the screen is written again, whatever has changed elsewhere.
    fn id(&mut self, parent: usize, word: &Word, label: &str) -> String {
        let name = match word.kind {
            Kind::Paragraph | Kind::Bullets | Kind::Unknown => "text".into(),
            _ => word.name.to_lowercase(),
        };
        let seed = format!("{} {name} {label}", self.nodes[parent].id);
        loop {
            let ordinal = self.count(&seed);
            let id = format!("{name}-{}", &names::digest(&format!("{seed} {ordinal}"))[..5]);
            if self.ids.insert(id.clone()) {
                return id;
            }
        }
    }

    /// Declares the name of an input or of a list of data.
    fn name(&mut self, index: usize, line: &mut Line) -> Option<String> {
        let Line { word, cells, fault } = line;
        let given = match word.kind {
            Kind::Data | Kind::Source => {
                cells.get("name")?.trim_matches(['{', '}']).to_owned().into()
            }
            Kind::Table => cells.get("select")?.to_owned().into(),
            _ if word.is_input => cells.get("id").map(str::to_owned),
            _ => return None,
        };
        let label = Some(names::from_label(cells.get("label").unwrap_or(&word.name)));
        let made = label.filter(|name| !name.is_empty()).unwrap_or_else(|| "field".into());
        let mut name = given.clone().unwrap_or_else(|| made.clone());
        while let Some(&other) = self.names.get(&names::key(&name)) {
            if given.is_some() {
                let (name, line) = (quote(&name), self.nodes[other].line);
                *fault = Some(format!("line {line} has the name {name} already; choose another"));
                return None;
            }
            name = format!("{made}_{}", self.count(&made) + 1);
        }
        self.names.insert(names::key(&name), index);
        Some(name)
    }

    fn count(&mut self, seed: &str) -> usize {
        let count = self.uses.entry(seed.to_owned()).or_default();
        *count += 1;
        *count
    }
}
