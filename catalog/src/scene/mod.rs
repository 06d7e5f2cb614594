//! A surface as a renderer would draw it: each component once for every template row it is in.
//!
//! Some faults show only here: a cycle, a small graph that expands hugely, a bound URL. Checking
//! the whole surface after each component would take quadratic time, so a change redraws only what
//! it affects. When that meets anything doubtful, the scene goes *stale*. The doubt may pass, as
//! when a message swaps a parent with its child, so the verdict comes from [`Scene::settle`],
//! which draws a stale scene afresh.

mod context;
mod graph;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use crate::limits::LIST_ROWS;
use crate::parts::Parts;
use crate::problem::{Problem, Rule, quote};
use crate::urls::Judge;
use crate::{Catalog, Limits, Surface, data};
pub(crate) use context::{Budget, Context};
use graph::{Graph, ROOT};

/// A vertex of the graph, and the pointer of the template row that it is drawn in.
type Place = (usize, Arc<str>);

#[derive(Debug)]
pub(crate) struct Scene {
    pub graph: Graph,
    drawn: BTreeMap<Place, Drawn>,
    /// The places to look at again when the data at a pointer changes. Some may be gone.
    readers: BTreeMap<String, BTreeSet<Place>>,
    size: usize,
    is_stale: bool,
    /// Faults that do not stop the drawing, so that one round reports them all.
    faults: Vec<Problem>,
}

#[derive(Debug)]
struct Drawn {
    /// More than one where a component has several parents.
    copies: isize,
    branches: Arc<[Branch]>,
}

/// One child reference, as it was drawn.
#[derive(Debug)]
struct Branch {
    child: usize,
    /// A template's list. A plain child counts as one row.
    list: Option<String>,
    rows: usize,
}

impl Scene {
    /// Draws a surface. If that fails, the scene is stale and the next `settle` says why.
    pub fn new(surface: &Surface, cx: &mut Context) -> Self {
        let mut scene = Self {
            graph: Graph::new(),
            drawn: BTreeMap::new(),
            readers: BTreeMap::new(),
            size: 0,
            is_stale: true,
            faults: Vec::new(),
        };
        for (id, component) in &surface.components {
            scene.graph.set(id, Parts::of(cx.catalog, component));
        }
        scene.settle(cx);
        scene
    }

    /// Draws a surface that was checked before it was stored, showing `judge` its bound URLs.
    pub fn of_stored(catalog: &Catalog, surface: &Surface, judge: Judge) -> Self {
        let (limits, budget) = (&Limits::for_stored(), &mut Budget(usize::MAX));
        Self::new(surface, &mut Context { catalog, limits, data: &surface.data, judge, budget })
    }

    /// Whether the surface is known to be safe to draw as it stands.
    pub fn is_safe(&self) -> bool {
        !self.is_stale
    }

    /// Each component that is drawn, with its parts and its template row.
    pub fn components(&self) -> impl Iterator<Item = (&str, &Parts, &str)> {
        self.drawn.keys().filter_map(|(index, scope)| {
            Some((self.graph.id(*index), self.graph.vertex(*index).parts.as_deref()?, &**scope))
        })
    }

    pub fn set_component(&mut self, id: &str, parts: Parts, cx: &mut Context) {
        let index = self.graph.set(id, parts);
        if self.is_stale {
            return;
        }
        let steps = self.graph.raise(index, cx.limits.levels());
        self.is_stale = steps.is_none_or(|steps| cx.budget.spend(steps).is_err());
        let places = self.drawn.range((index, Arc::from(""))..).map(|(place, _)| place);
        let places: Vec<_> = places.take_while(|(other, _)| *other == index).cloned().collect();
        self.redraw_all(places, cx);
    }

    pub fn data_changed(&mut self, pointer: &str, cx: &mut Context) {
        let read: Vec<_> =
            data::overlapping(&self.readers, pointer).map(|(read, _)| read.clone()).collect();
        let places: BTreeSet<_> =
            read.iter().filter_map(|read| self.readers.remove(read)).flatten().collect();
        self.redraw_all(places, cx);
    }

    /// Gives the verdict on the surface as it stands.
    pub fn settle(&mut self, cx: &mut Context) -> Vec<Problem> {
        if !self.is_stale {
            return Vec::new();
        }
        (self.drawn, self.readers, self.size, self.faults) = Default::default();
        let drawing = self
            .graph
            .measure(cx.limits.levels())
            .and_then(|steps| cx.budget.spend(steps))
            .and_then(|()| self.draw((ROOT, Arc::from("")), 1, cx));
        self.faults.extend(drawing.err());
        self.is_stale = !self.faults.is_empty();
        std::mem::take(&mut self.faults)
    }

    fn redraw_all(&mut self, places: impl IntoIterator<Item = Place>, cx: &mut Context) {
        self.is_stale = self.is_stale
            || places.into_iter().try_for_each(|place| self.redraw(&place, cx)).is_err()
            || !self.faults.is_empty();
    }

    /// Changes only the branches that differ, so adding a row costs one row.
    fn redraw(&mut self, place: &Place, cx: &mut Context) -> Result<(), Problem> {
        let Some(Drawn { copies, branches: old }) = self.drawn.get(place) else { return Ok(()) };
        let (copies, old) = (*copies, Arc::clone(old));
        let new = self.inspect(place, cx)?;
        let kept = |index: usize| match (old.get(index), new.get(index)) {
            (Some(a), Some(b)) if (a.child, &a.list) == (b.child, &b.list) => a.rows.min(b.rows),
            _ => 0,
        };
        for (branches, change) in [(&old, -copies), (&new, copies)] {
            for (index, branch) in branches.iter().enumerate() {
                self.draw_rows(branch, kept(index), &place.1, change, cx)?;
            }
        }
        self.drawn.insert(place.clone(), Drawn { copies, branches: new });
        Ok(())
    }

    /// Adds `change` copies of a component and all below it, or takes them away.
    fn draw(&mut self, place: Place, change: isize, cx: &mut Context) -> Result<(), Problem> {
        cx.budget.spend(1 + place.1.len() / 64)?;
        self.size = self.size.saturating_add_signed(change);
        if self.size > cx.limits.expanded {
            let message = format!(
                "it would draw more than {} components, counting each template row and each use \
                 of a shared child; show fewer",
                cx.limits.expanded
            );
            return Err(Problem::new(Rule::Limit, message));
        }
        let Drawn { copies, branches } = match self.drawn.remove(&place) {
            Some(drawn) => drawn,
            None => Drawn { copies: 0, branches: self.inspect(&place, cx)? },
        };
        branches.iter().try_for_each(|branch| self.draw_rows(branch, 0, &place.1, change, cx))?;
        if copies + change > 0 {
            self.drawn.insert(place, Drawn { copies: copies + change, branches });
        }
        Ok(())
    }

    fn draw_rows(
        &mut self,
        branch: &Branch,
        first: usize,
        scope: &Arc<str>,
        change: isize,
        cx: &mut Context,
    ) -> Result<(), Problem> {
        (first..branch.rows).try_for_each(|row| {
            let scope = branch
                .list
                .as_ref()
                .map_or(Arc::clone(scope), |list| format!("{list}/{row}").into());
            self.draw((branch.child, scope), change, cx)
        })
    }

    /// Judges the bound values at a place, and finds its branches in the current data.
    fn inspect(&mut self, place: &Place, cx: &mut Context) -> Result<Arc<[Branch]>, Problem> {
        let (index, scope) = place;
        let (id, vertex) = (self.graph.id(*index), self.graph.vertex(*index));
        let Some(parts) = &vertex.parts else { return Ok(Arc::default()) };
        cx.budget.spend(1 + parts.children.len() / 8)?;

        let mut reads = Vec::new();
        for watch in &parts.watches {
            if let Some(fault) = watch::judge(watch, scope, &mut reads, cx)?
                && self.faults.len() < 20
            {
                self.faults.push(fault.in_component(id));
            }
        }
        let branch = |(child, &index): (&crate::parts::Child, &usize)| {
            let list = child.list.as_ref().map(|list| data::resolve(scope, list));
            let rows = list.as_ref().map_or(1, |list| {
                reads.push(list.clone());
                data::get(cx.data, list).and_then(Value::as_array).map_or(0, Vec::len)
            });
            if let Some(list) = list.as_ref().filter(|_| rows > LIST_ROWS) {
                let message = format!("the list at {} has more than {LIST_ROWS} rows", quote(list));
                return Err(Problem::new(Rule::Limit, message).in_component(id));
            }
            Ok(Branch { child: index, list, rows })
        };
        let branches = parts.children.iter().zip(&vertex.children).map(branch).collect();
        for pointer in reads {
            self.readers.entry(pointer).or_default().insert(place.clone());
        }
        branches
    }
}
