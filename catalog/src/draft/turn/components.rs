//! Takes an `updateComponents` one component at a time, and releases as many as are safe to draw.

use serde_json::Value;

use super::Turn;
use super::batch::Batch;
use crate::message;
use crate::parts::Parts;
use crate::problem::{Problem, Rule};

impl Turn {
    pub fn begin_components(&mut self, surface_id: String) {
        self.open(&surface_id);
        self.batch = Some(Batch { surface_id, ..Batch::default() });
    }

    pub fn component(&mut self, mut component: Value) {
        let Some(mut batch) = self.batch.take() else { return };
        let id = component["id"].as_str().unwrap_or_default().to_owned();
        let (parts, mut problems) = Parts::check(&self.catalog, &component);
        problems.extend(parts.judge_links(&mut |link| self.trust.judge(&self.catalog, link)));
        if id.is_empty() && problems.is_empty() {
            problems.push(
                Problem::new(Rule::Graph, "a component needs an id that is not empty").at("/id"),
            );
        } else if !id.is_empty() && !batch.ids.insert(id.clone()) {
            problems
                .push(Problem::new(Rule::Graph, "this id is used twice in one message").at("/id"));
        }
        let index = batch.components.len();
        let located = problems.into_iter().map(|problem| {
            let problem = problem.at(&format!("/components/{index}"));
            if id.is_empty() { problem } else { problem.in_component(&id) }
        });
        self.report_on(&batch.surface_id, located);

        self.catalog.withhold(&mut component);
        let is_safe = self.with_scene(&batch.surface_id, |scene, cx| {
            scene.set_component(&id, parts, cx);
            scene.is_safe()
        });
        let components = &mut self.open[&batch.surface_id].surface.components;
        components.insert(id, component.clone());
        // Stored components may yet become orphans, so the limit itself waits for the turn's end.
        if batch.ids.len() > self.limits.components || components.len() / 2 > self.limits.components
        {
            self.report_on(&batch.surface_id, [self.too_many_components()]);
        }
        batch.components.push(component);
        if is_safe {
            batch.safe = batch.components.len();
        }
        self.batch = Some(batch);
    }

    pub(super) fn end_components(&mut self) {
        let Some(mut batch) = self.batch.take() else { return };
        self.settle(&batch.surface_id);
        batch.safe = batch.components.len();
        if self.problems.is_empty() {
            self.pieces.extend(batch.take_safe());
            self.a2ui.push(message::components(&batch.surface_id, batch.components));
        }
    }
}
