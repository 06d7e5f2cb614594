//! Finds the inputs that an edit has given another name, so that what was typed can follow them.

use std::collections::{HashMap, HashSet};

use super::names;
use super::tree::{Node, Tree};

/// The key that each input had before. `origins` has the old number of each new line, if any.
pub(super) fn former_keys(
    old: &Tree,
    new: &Tree,
    origins: &[Option<usize>],
) -> HashMap<String, String> {
    let (old_inputs, new_inputs) = (inputs_by_line(old), inputs_by_line(new));
    let mut pairs = Vec::new();
    for (line, inputs) in &new_inputs {
        let before = origins.get(line - 1).and_then(|origin| old_inputs.get(origin.as_ref()?));
        let alike = |(now, was): &(&&Node, &&Node)| kind(now) == kind(was);
        pairs.extend(inputs.iter().zip(before.into_iter().flatten()).filter(alike));
    }
    let keys = |(now, was): (&&Node, &&Node)| (key(now), key(was));
    // Inputs with one label are numbered, so an edit can rename one that it does not touch.
    let (same, relabelled): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|(now, was)| {
        ["label", "id", "select"].iter().all(|cell| now.cells.get(cell) == was.cells.get(cell))
    });
    let mut former = HashMap::from_iter(same.into_iter().map(keys));
    let taken = HashSet::<String>::from_iter(former.values().cloned());
    // An input that has only moved to another line keeps its own value.
    let has_moved = |key: &String| {
        old.names.contains_key(key)
            && !taken.contains(key)
            && new.names.contains_key(key)
            && !former.contains_key(key)
    };
    let renamed = relabelled.into_iter().map(keys);
    let renamed = Vec::from_iter(renamed.filter(|(now, was)| !has_moved(now) && !has_moved(was)));
    former.extend(renamed);
    former
}

/// A project's component may have several on its line. Passwords are never carried over.
fn inputs_by_line(tree: &Tree) -> HashMap<usize, Vec<&Node>> {
    let mut inputs = HashMap::<_, Vec<_>>::new();
    for node in tree.names.values().map(|index| &tree.nodes[*index]) {
        if !node.is_data() && node.cells.get("kind") != Some("password") {
            inputs.entry(node.line).or_default().push(node);
        }
    }
    inputs
}

fn kind(node: &Node) -> (&str, Option<&str>) {
    let is_usual = |kind: &&str| ["text", "long", "date"].contains(kind);
    (&node.word.name, node.cells.get("kind").filter(|kind| !is_usual(kind)))
}

fn key(node: &Node) -> String {
    names::key(node.name.as_deref().unwrap_or_default())
}
