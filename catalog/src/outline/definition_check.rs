//! The faults of a project's component that can be found before it is given its cells.

use std::sync::Arc;

use super::definition::Definition;
use super::names;
use super::text::{self, Part};
use super::tree::Tree;
use super::words::{Kind, Vocabulary};
use crate::catalog::Catalog;
use crate::problem::quote;

/// The number of the first line below a file's heading.
const FIRST: usize = 2;

impl Definition {
    /// Refuses it if a line names no component, or a reference names nothing.
    pub fn check(&self, catalog: &Catalog, all: &[Arc<Definition>]) -> Result<(), String> {
        let mut tree = Tree::new(Vocabulary::new(catalog, all));
        self.body.iter().zip(FIRST..).for_each(|(line, number)| tree.push(number, line));
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            let written = |line: usize| self.body[line - FIRST].trim_start();
            if node.kind() == Kind::Unknown && !written(node.line).starts_with('{') {
                let fault = node.fault.as_deref().unwrap_or_default();
                return Err(format!("line {}: {fault}", node.line));
            }
            // In a list, any name may be a field of its rows.
            let is_list = |kind| matches!(kind, Kind::Each | Kind::Table | Kind::Chart);
            if matches!(node.kind(), Kind::Code | Kind::Data | Kind::Source)
                || is_list(node.kind()) && node.fault.is_some()
                || tree.ancestors(index).any(|(_, above)| is_list(above.kind()))
                || tree.nodes[node.parent].line == node.line
            {
                continue;
            }
            for line in [node.line].into_iter().chain(node.rows.iter().map(|row| row.line)) {
                self.check_names(&tree, written(line))
                    .map_err(|fault| format!("line {line}: {fault}"))?;
            }
        }
        Ok(())
    }

    fn check_names(&self, tree: &Tree, line: &str) -> Result<(), String> {
        // A pattern's braces are its own.
        for part in text::parts(line.split("pattern=").next().unwrap_or_default()) {
            let Part::Reference(reference) = part else { continue };
            let name = reference.split(['/', ':']).next().unwrap_or_default();
            let cells = self.signature.properties();
            if name.starts_with(char::is_alphabetic)
                && !cells.clone().any(|cell| cell == name)
                && tree.named(name).is_none()
            {
                let hint = names::hint(name, cells.chain(tree.names.keys().map(String::as_str)));
                return Err(format!("it has no cell named {}{hint}", quote(name)));
            }
        }
        Ok(())
    }
}
