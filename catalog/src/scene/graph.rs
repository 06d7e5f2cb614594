//! Who contains whom in a surface, orphans included.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::parts::Parts;
use crate::problem::{Problem, Rule, quote, some_of};

pub(super) const ROOT: usize = 0;

/// Every id that is defined or referred to has a vertex, known by its index.
#[derive(Debug)]
pub(crate) struct Graph(IndexMap<String, Vertex>);

#[derive(Debug, Default)]
pub(super) struct Vertex {
    /// `None` until the component arrives.
    pub parts: Option<Arc<Parts>>,
    /// In the order of the parts.
    pub children: Vec<usize>,
    parents: BTreeSet<usize>,
    /// No less than the number of levels from here down.
    height: usize,
}

impl Graph {
    pub(super) fn new() -> Self {
        Self(IndexMap::from([("root".to_owned(), Vertex::default())]))
    }

    pub(super) fn id(&self, index: usize) -> &str {
        self.0.get_index(index).map_or("", |(id, _)| id)
    }

    pub(super) fn vertex(&self, index: usize) -> &Vertex {
        &self.0[index]
    }

    pub(crate) fn all_parts(&self) -> impl Iterator<Item = &Parts> {
        self.0.values().filter_map(|vertex| vertex.parts.as_deref())
    }

    pub(super) fn set(&mut self, id: &str, parts: Parts) -> usize {
        let index = self.index(id);
        for child in std::mem::take(&mut self.0[index].children) {
            self.0[child].parents.remove(&index);
        }
        for child in &parts.children {
            let child = self.index(&child.id);
            self.0[child].parents.insert(index);
            self.0[index].children.push(child);
        }
        self.0[index].parts = Some(Arc::new(parts));
        index
    }

    fn index(&mut self, id: &str) -> usize {
        self.0
            .get_index_of(id)
            .unwrap_or_else(|| self.0.insert_full(id.to_owned(), Vertex::default()).0)
    }

    /// Passes a changed vertex's height up to its ancestors, and gives the steps that took. Heights
    /// in a cycle rise without end, so `None` means a cycle or too many levels may exist.
    pub(super) fn raise(&mut self, index: usize, levels: usize) -> Option<usize> {
        let below = self.0[index].children.iter().map(|child| self.0[*child].height).max();
        self.0[index].height = 0;
        let mut rising = vec![(index, below.unwrap_or(0) + 1)];
        let mut steps = 0;
        while let Some((index, height)) = rising.pop() {
            steps += 1;
            if height > levels {
                return None;
            }
            let vertex = &mut self.0[index];
            if height > vertex.height {
                vertex.height = height;
                rising.extend(vertex.parents.iter().map(|parent| (*parent, height + 1)));
            }
        }
        Some(steps)
    }

    /// Finds the exact heights, or else the cycle or the chain that is too long. Gives its steps.
    pub(super) fn measure(&mut self, levels: usize) -> Result<usize, Problem> {
        self.0.values_mut().for_each(|vertex| vertex.height = 0);
        (0..self.0.len())
            .try_for_each(|index| self.height(index, levels, &mut Vec::new()).map(drop))?;
        Ok(self.0.values().map(|vertex| 1 + vertex.children.len()).sum())
    }

    fn height(
        &mut self,
        index: usize,
        levels: usize,
        trail: &mut Vec<usize>,
    ) -> Result<usize, Problem> {
        if self.0[index].parts.is_none() {
            return Ok(0);
        }
        if self.0[index].height == 0
            && let Some(start) = trail.iter().position(|above| *above == index)
        {
            let cycle: Vec<_> =
                trail[start..].iter().chain([&index]).map(|i| quote(self.id(*i))).collect();
            let message = format!("it contains itself: {}", cycle.join(" > "));
            return Err(Problem::new(Rule::Graph, message).in_component(self.id(index)));
        }
        if trail.len() + self.0[index].height.max(1) > levels {
            let message = format!("components are nested more than {levels} levels deep here");
            return Err(Problem::new(Rule::Limit, message).in_component(self.id(index)));
        }
        if self.0[index].height == 0 {
            trail.push(index);
            let mut below = 0;
            for child in self.0[index].children.clone() {
                below = below.max(self.height(child, levels, trail)?);
            }
            trail.pop();
            self.0[index].height = below + 1;
        }
        Ok(self.0[index].height)
    }

    /// The ids that the root does not lead to, or else what it leads to and is missing.
    pub(crate) fn orphans(&self) -> Result<Vec<String>, Vec<Problem>> {
        if self.0[ROOT].parts.is_none() {
            let tops = self.0.iter().filter(|(_, v)| v.parts.is_some() && v.parents.is_empty());
            let message = match some_of(tops.map(|(id, _)| id.as_str())) {
                tops if tops.is_empty() => "it needs a component with the id \"root\"".to_owned(),
                tops => format!("no component has the id \"root\"; at the top it has {tops}"),
            };
            return Err(vec![Problem::new(Rule::Graph, message)]);
        }
        let mut is_reached = vec![false; self.0.len()];
        is_reached[ROOT] = true;
        let mut waiting = vec![ROOT];
        let mut problems = Vec::new();
        while let Some(parent) = waiting.pop() {
            for &child in &self.0[parent].children {
                if std::mem::replace(&mut is_reached[child], true) {
                    continue;
                }
                waiting.push(child);
                if self.0[child].parts.is_none() {
                    let message = format!("its child {} is never defined", quote(self.id(child)));
                    problems.push(Problem::new(Rule::Graph, message).in_component(self.id(parent)));
                }
            }
        }
        let orphans =
            self.0.iter().zip(is_reached).filter(|((_, v), reached)| v.parts.is_some() && !reached);
        if problems.is_empty() {
            Ok(orphans.map(|((id, _), _)| id.clone()).collect())
        } else {
            Err(problems)
        }
    }
}
