//! Applies compiled A2UI to a surface, under the checks that all A2UI gets. A component that
//! fails one is emptied instead of ending the stream, so that the rest of the screen still shows.

use indexmap::IndexMap;
use serde_json::Value;

use super::Turn;
use crate::changes::{self, Write};
use crate::message;
use crate::parts::Parts;
use crate::problem::{Problem, Rule};
use crate::scene::Scene;

/// Messages that are each safe to draw, in this order.
#[derive(Default)]
pub(super) struct Shown {
    pub messages: Vec<Value>,
    /// Why components were emptied.
    pub refused: Vec<Problem>,
    /// The components that have changed since the last message.
    unsent: IndexMap<String, Value>,
}

impl Shown {
    fn send_components(&mut self, surface_id: &str) {
        if !self.unsent.is_empty() {
            let components = self.unsent.drain(..).map(|(_, component)| component).collect();
            self.messages.push(message::components(surface_id, components));
        }
    }
}

impl Turn {
    /// Components that the surface has already are not sent. An error is no one component's.
    pub(super) fn show(
        &mut self,
        id: &str,
        writes: Vec<Write>,
        components: Vec<Value>,
    ) -> Result<Shown, Problem> {
        let mut shown = Shown::default();
        for (pointer, value) in writes {
            let message = self.try_write(id, &pointer, value)?;
            self.empty_unsafe(id, &mut shown)?;
            shown.send_components(id);
            shown.messages.push(message);
        }
        for mut component in components {
            let component_id = component["id"].as_str().unwrap_or_default().to_owned();
            if self.open[id].surface.component(&component_id) == Some(&component) {
                continue;
            }
            let (mut parts, mut problems) = Parts::check(&self.catalog, &component);
            problems.extend(parts.judge_links(&mut |link| self.trust.judge(&self.catalog, link)));
            if let Some(problem) = problems.into_iter().next() {
                shown.refused.push(Problem { component_id: Some(component_id.clone()), ..problem });
                (component, parts) = (changes::blank(&component_id), Parts::default());
            }
            self.set(id, component_id, component, parts, &mut shown);
        }
        self.empty_unsafe(id, &mut shown)?;
        shown.send_components(id);
        Ok(shown)
    }

    /// Empties the components that the data makes unsafe, such as by a URL that is not allowed.
    fn empty_unsafe(&mut self, id: &str, shown: &mut Shown) -> Result<(), Problem> {
        loop {
            let problems = self.with_scene(id, Scene::settle);
            if problems.is_empty() {
                return Ok(());
            }
            for problem in problems {
                let component_id = problem.component_id.clone().filter(|component_id| {
                    matches!(problem.rule, Rule::Url | Rule::Function)
                        && self.open[id].surface.component(component_id).is_some()
                });
                let Some(component_id) = component_id else { return Err(problem) };
                let blank = changes::blank(&component_id);
                self.set(id, component_id, blank, Parts::default(), shown);
                shown.refused.push(problem);
            }
        }
    }

    fn set(
        &mut self,
        id: &str,
        component_id: String,
        component: Value,
        parts: Parts,
        shown: &mut Shown,
    ) {
        self.with_scene(id, |scene, cx| scene.set_component(&component_id, parts, cx));
        self.open[id].surface.components.insert(component_id.clone(), component.clone());
        shown.unsent.insert(component_id, component);
    }
}
