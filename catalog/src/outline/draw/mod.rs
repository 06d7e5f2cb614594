//! Draws the nodes of a tree as components of the rich catalog, and as the data that they show.

mod buttons;
mod calls;
mod charts;
mod content;
mod fallback;
mod formats;
mod inputs;
mod layout;
mod own;
mod references;
mod sources;
mod sums;
mod tables;
mod validation;

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::output::{Context, Drawing, Fault};
use super::tree::{Node, ROOT, Tree};
use super::words::Kind;
use crate::data;
use crate::limits::BYTES_PER_STEP;
use crate::source::Source;

/// Up to this many children or rows, a component is sent again for each new one. Beyond that it
/// waits until it has grown by an eighth, which keeps the bytes in proportion to the outline.
const SMALL: usize = 100;

/// What has been drawn of a tree so far.
#[derive(Debug)]
pub(super) struct Progress {
    pub data: Value,
    pub source: Source,
    /// The paths of the inputs that are in no row.
    pub inputs: Vec<String>,
    pub input_values: InputValues,
    /// The scope of each node's children. It is missing where a fault has left it unknown.
    scopes: HashMap<usize, Scope>,
    /// The inputs of each form, by node.
    fields: HashMap<usize, IndexMap<usize, Field>>,
    /// The first button of each form, for as long as none of its buttons carries its fields.
    idle_buttons: HashMap<usize, Option<usize>>,
    /// The ids of faulty nodes, which their parents leave out.
    hidden: HashSet<String>,
    sizes: HashMap<usize, usize>,
    /// The pointers of the derived values, and of the parts of steps that have been copied.
    written: HashSet<String>,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            data: Map::new().into(),
            source: Source::default(),
            inputs: Vec::new(),
            input_values: InputValues::default(),
            scopes: HashMap::new(),
            fields: HashMap::new(),
            idle_buttons: HashMap::new(),
            hidden: HashSet::new(),
            sizes: HashMap::new(),
            written: HashSet::new(),
        }
    }
}

/// Where sources find the values of inputs, which may stand below them.
#[derive(Debug, Default)]
pub(super) enum InputValues {
    /// In what has been drawn so far.
    #[default]
    Drawn,
    /// Nowhere yet, so nothing is fetched.
    Unknown,
    /// In the data of an earlier drawing of the same lines.
    From(Value),
}

/// The rows that a line is drawn for, as pointers with `*` for every index. Empty outside a list.
#[derive(Clone, Debug, Default, PartialEq)]
struct Scope {
    rows: String,
    /// The same, but under an `if=`, where `rows` are copies of only some of these.
    all_rows: String,
    /// Whether data may be missing: a view's, or what a condition guards.
    is_lenient: bool,
    /// Whether it is that of a column's own cell.
    is_column: bool,
}

/// An input, as its form's button needs it.
#[derive(Debug)]
struct Field {
    name: String,
    path: String,
    /// See [`Scope::all_rows`].
    rows: String,
    checks: Vec<Value>,
}

/// A fault of the line that is being drawn.
type Drawn<T = Value> = Result<T, String>;

pub(super) struct Drawer<'a> {
    tree: &'a Tree,
    cx: &'a Context<'a>,
    progress: &'a mut Progress,
    /// Whether the outline is whole. Until then a fault may only be a line that has yet to come.
    is_final: bool,
    components: Vec<(usize, Value)>,
    changed_keys: IndexSet<String>,
    faults: Vec<Fault>,
    work: usize,
}

impl<'a> Drawer<'a> {
    pub fn new(tree: &'a Tree, cx: &'a Context, progress: &'a mut Progress) -> Self {
        let (components, changed_keys, faults) = Default::default();
        Self { tree, cx, progress, is_final: false, components, changed_keys, faults, work: 0 }
    }

    pub fn draw_changes(mut self, mut changed: BTreeSet<usize>) -> Drawing {
        changed.extend(Vec::from_iter(changed.iter().map(|index| self.node(*index).parent)));
        for index in changed {
            let node = self.node(index);
            let size = node.children.len() + node.rows.len();
            let drawn = self.progress.sizes.entry(index).or_default();
            if size <= SMALL || size >= *drawn + *drawn / 8 {
                *drawn = size;
                self.draw(index);
            }
        }
        self.finish()
    }

    /// Data comes first and buttons last, so that a line may refer to one below it.
    pub fn draw_all(mut self) -> Drawing {
        self.is_final = true;
        let mut order = Vec::from_iter(0..self.tree.nodes.len());
        order.sort_by_key(|index| match self.node(*index).kind() {
            Kind::Data => 0,
            Kind::Source => 1,
            Kind::Button => 3,
            _ => 2,
        });
        order.into_iter().for_each(|index| self.draw(index));
        self.check_forms();
        self.check_sources();
        if let Some(shown) = self.progress.shown_data() {
            self.progress.data = shown;
        }
        for derived in &self.progress.source.derived {
            if self.work < self.cx.work {
                self.work += derived.update(&mut self.progress.data);
            }
        }
        self.finish()
    }

    fn finish(mut self) -> Drawing {
        let is_hidden =
            |id: &Value| id.as_str().is_some_and(|id| self.progress.hidden.contains(id));
        for (_, component) in &mut self.components {
            match component.get_mut("children") {
                Some(Value::Array(ids)) => ids.retain(|id| !is_hidden(id)),
                Some(template) if is_hidden(&template["componentId"]) => *template = json!([]),
                _ => {}
            }
        }
        self.faults.sort_by_key(|fault| fault.line);
        self.faults.dedup_by_key(|fault| fault.line);
        let Self { components, changed_keys, faults, work, .. } = self;
        Drawing { components, changed_keys, faults, work }
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.tree.nodes[index]
    }

    fn children_of(&self, node: &Node) -> Vec<&'a Node> {
        node.children.iter().map(|child| self.node(*child)).collect()
    }

    fn draw(&mut self, index: usize) {
        let node = self.node(index);
        let scope = match index {
            _ if self.work >= self.cx.work => return,
            _ if index == ROOT || node.is_data() => Some(Scope::default()),
            _ => self.progress.scopes.get(&node.parent).cloned(),
        };
        let first = self.components.len();
        self.progress.scopes.remove(&index);
        let is_drawn = match scope.as_ref().map(|scope| self.draw_line(index, scope)) {
            Some(Ok(())) => true,
            Some(Err(fault)) => {
                self.components.truncate(first);
                self.report(node, fault);
                scope.is_some_and(|scope| self.draw_children_alone(index, scope))
            }
            None => {
                node.fault.iter().for_each(|fault| self.report(node, fault.clone()));
                false
            }
        };
        match is_drawn {
            true => self.progress.hidden.remove(&node.id),
            false => self.progress.hidden.insert(node.id.clone()),
        };
        let drawn = self.components[first..].iter().map(|(_, component)| data::size(component));
        self.work += 1 + drawn.sum::<usize>() / BYTES_PER_STEP;
    }

    fn report(&mut self, node: &Node, fault: String) {
        // The rows of a misspelt Table are no faults of their own.
        let is_unknown = |node: &Node| node.kind() == Kind::Unknown;
        if !(is_unknown(node) && is_unknown(self.node(node.parent))) {
            self.fault(node.line, fault);
        }
    }

    fn fault(&mut self, line: usize, message: String) {
        self.faults.push(Fault { line, message });
    }

    /// The good lines under a bad one are still shown, unless they would need its rows.
    fn draw_children_alone(&mut self, index: usize, scope: Scope) -> bool {
        let node = self.node(index);
        let needs_line = node.list().is_some() || node.is_conditional();
        if node.children.is_empty() || needs_line {
            self.progress.scopes.remove(&index);
            return false;
        }
        self.progress.scopes.insert(index, scope);
        let children = self.child_ids(node);
        self.put(node, &node.id, json!({ "component": "Column", "children": children }));
        true
    }

    fn draw_line(&mut self, index: usize, scope: &Scope) -> Drawn<()> {
        let node = self.node(index);
        node.fault.clone().map_or(Ok(()), Err)?;
        let (id, scope) = self.condition(node, scope)?;
        let inner = match node.list() {
            Some(list) => self.list(list, &scope)?.1,
            None => scope.clone(),
        };
        self.progress.scopes.insert(index, inner);
        let scope = &scope;
        let component = match node.kind() {
            Kind::Data => return self.data_rows(node),
            Kind::Source => return self.source(index),
            // Its table or chart draws it.
            Kind::Col => return self.check_col(node),
            Kind::Text | Kind::Paragraph | Kind::Bullets => self.markdown(node, scope),
            Kind::Code => Ok(Self::code(node)),
            Kind::Divider => Ok(json!({ "component": "Divider" })),
            Kind::Column | Kind::Row | Kind::Grid | Kind::Defined | Kind::Unknown => {
                self.container(node, scope)
            }
            Kind::Card | Kind::Form | Kind::Modal => self.frame(node, scope),
            Kind::Tabs | Kind::Accordion => self.pages(node, scope),
            Kind::Tab | Kind::Section => self.page(node, scope),
            Kind::Each => self.each(node, scope),
            Kind::Metric | Kind::Callout | Kind::Badge | Kind::Image | Kind::Link => {
                self.simple(node, scope)
            }
            Kind::Progress => self.progress_bar(node, scope),
            Kind::Tags => self.tags(node, scope),
            Kind::Icon => self.icon(node, scope),
            Kind::Facts | Kind::Steps | Kind::Gallery => self.items(node, scope),
            Kind::Table => self.table(node, scope),
            Kind::Chart => self.chart(node, scope),
            Kind::Select | Kind::Radio | Kind::Checks => self.choice(index, scope),
            Kind::Input | Kind::Date | Kind::Upload => self.text_input(index, scope),
            Kind::Checkbox | Kind::Switch => self.toggle(index, scope),
            Kind::Slider => self.slider(index, scope),
            Kind::Button => self.button(index, scope),
            Kind::Own => self.own(index, scope),
        };
        let mut component = component?;
        if component.is_null() {
            return Ok(());
        }
        if let Some(weight) = self.weight(node)? {
            component["weight"] = weight;
        }
        if node.kind() != Kind::Own {
            component = self.fall_back(node, scope, component)?;
        }
        let component = self.titled(node, scope, component)?;
        self.put(node, &id, component);
        Ok(())
    }

    /// Adds a component. Nulls stand for properties that were left out.
    fn put(&mut self, node: &Node, id: &str, component: Value) {
        let mut whole = Map::from_iter([("id".to_owned(), id.into())]);
        if let Value::Object(fields) = without_nulls(component) {
            whole.extend(fields);
        }
        self.components.push((node.line, whole.into()));
    }

    /// Adds a further component that a line needs, and gives its id.
    fn part(&mut self, node: &Node, name: &str, component: Value) -> Value {
        let id = format!("{}.{name}", node.id);
        self.put(node, &id, component);
        id.into()
    }

    fn set_data(&mut self, key: &str, value: Value) {
        self.work += data::size(&value) / BYTES_PER_STEP;
        self.progress.data[key] = value;
        self.changed_keys.insert(key.to_owned());
    }

    /// Notes that the data changed somewhere at or below `pointer`.
    fn touch(&mut self, pointer: &str) {
        self.changed_keys.extend(data::segments(pointer).next().map(Into::into));
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
