//! Compiles one outline as its lines arrive.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use super::definition::Definition;
use super::draw::{Drawer, InputValues, Progress};
use super::output::{Context, Drawing, Fault};
use super::tree::{ROOT, Tree};
use super::words::{Kind, Vocabulary};
use super::{limits, renames, text};
use crate::catalog::Catalog;
use crate::data;
use crate::limits::BYTES_PER_STEP;
use crate::source::Source;

/// [`Compiler::preview`] draws what the newest lines have changed, from what is known so far.
/// [`Compiler::finish`] draws everything afresh, so its result depends on the lines alone.
#[derive(Debug)]
pub(crate) struct Compiler {
    tree: Tree,
    lines: Vec<String>,
    preview: Progress,
    turn: u32,
}

/// A whole outline.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub drawing: Drawing,
    pub data: Value,
    pub source: Source,
    /// The paths of the inputs that are in no row.
    pub inputs: Vec<String>,
}

impl Compiler {
    pub fn new(catalog: &Catalog, definitions: &[Arc<Definition>], turn: u32) -> Self {
        let tree = Tree::new(Vocabulary::new(catalog, definitions));
        Self { tree, lines: Vec::new(), preview: Progress::default(), turn }
    }

    pub fn push(&mut self, line: &str) {
        if self.tree.is_too_long() {
            return;
        }
        // In a later turn, this turn's steps go by its number.
        let dated = text::replace_references(line, |inner| {
            let step = inner.strip_prefix('$')?.split(['/', ':']).next()?;
            step.parse::<u64>().ok().map(|_| format!("{{${}.{}}}", self.turn, &inner[1..]))
        });
        let number = self.lines.len() + 1;
        let is_code = self.tree.is_code(line);
        let line = if is_code { line.to_owned() } else { dated };
        self.tree.push(number, &line);
        self.lines.push(line);
    }

    /// Has what was typed follow the inputs that an edit of `old` has renamed.
    pub fn follow(&mut self, old: &Self, origins: &[Option<usize>]) {
        self.tree.former_keys = renames::former_keys(&old.tree, &self.tree, origins);
    }

    pub fn has_changes(&self) -> bool {
        !self.tree.changed.is_empty()
    }

    /// With all the data so far.
    pub fn preview(&mut self, cx: &Context) -> (Drawing, Cow<'_, Value>) {
        let changed = std::mem::take(&mut self.tree.changed);
        let mut drawing = Drawer::new(&self.tree, cx, &mut self.preview).draw_changes(changed);
        let shown = self.preview.shown_data();
        drawing.work += shown.as_ref().map_or(0, data::size) / BYTES_PER_STEP;
        (drawing, shown.map_or(Cow::Borrowed(&self.preview.data), Cow::Owned))
    }

    /// An error is one that no edit of a line can mend.
    pub fn finish(self, cx: &Context) -> Result<Compiled, String> {
        if self.tree.is_too_long() {
            return Err(format!("an outline may have {} lines; show less", limits::LINES));
        }
        if self.tree.nodes[ROOT].children.is_empty() {
            return Err("its outline is empty; to remove a screen, write <ui NAME delete>".into());
        }
        let (mut drawing, progress) = self.draw(cx);
        let is_too_long = |(_, line): &(usize, &String)| line.len() > limits::LINE_BYTES;
        for (line, _) in (1..).zip(&self.lines).filter(is_too_long) {
            let message = format!("a line may have {} bytes", limits::LINE_BYTES);
            drawing.faults.retain(|fault| fault.line != line);
            drawing.faults.push(Fault { line, message });
        }
        let source = Source { lines: self.lines, ..progress.source };
        Ok(Compiled { drawing, data: progress.data, source, inputs: progress.inputs })
    }

    /// A source needs the values of inputs, and an input may take its options from a source. So an
    /// outline with sources is drawn first without their data, and then with the inputs of before.
    fn draw(&self, cx: &Context) -> (Drawing, Progress) {
        let draw = |input_values| {
            let mut progress = Progress::default();
            progress.input_values = input_values;
            (Drawer::new(&self.tree, cx, &mut progress).draw_all(), progress)
        };
        let (mut drawing, mut progress) = draw(InputValues::Unknown);
        if self.tree.nodes.iter().any(|node| node.kind() == Kind::Source) {
            for _ in 0..2 {
                let work = drawing.work;
                (drawing, progress) = draw(InputValues::From(progress.data));
                drawing.work += work;
                let mut sources = progress.source.sources.iter();
                if sources.all(|source| source.call(&progress.data) == source.fetched_with) {
                    break;
                }
            }
        }
        (drawing, progress)
    }
}
