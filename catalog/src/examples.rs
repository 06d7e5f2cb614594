//! The valid and invalid examples that a component's schema carries under `x-examples`.

use serde_json::Value;

use crate::parts::Parts;
use crate::{Catalog, Problem, UrlPolicy};

impl Catalog {
    /// Runs every component's examples. There is one line for each that got the wrong verdict.
    pub fn check_examples(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for name in self.component_names() {
            let examples = &self.document()["components"][name]["x-examples"];
            let is_list = |(key, list): (&String, &Value)| {
                matches!(key.as_str(), "valid" | "invalid") && list.is_array()
            };
            if !examples.is_null() && !examples.as_object().is_some_and(|e| e.iter().all(is_list)) {
                lines.push(format!(
                    r#"{name}: x-examples must be {{"valid": [...], "invalid": [...]}}"#
                ));
            }
            for (example, number) in self.examples(name, "valid").zip(1..) {
                if let Some(problem) = self.first_problem(&example) {
                    lines.push(format!("{name}: valid example {number} is refused: {problem}"));
                }
            }
            for (example, number) in self.examples(name, "invalid").zip(1..) {
                if self.first_problem(&example).is_none() {
                    lines.push(format!("{name}: invalid example {number} is accepted"));
                }
            }
        }
        lines
    }

    fn first_problem(&self, component: &Value) -> Option<Problem> {
        let (parts, mut problems) = Parts::check(self, component);
        let policy = UrlPolicy::any_host();
        problems.extend(parts.judge_links(&mut |link| policy.judge(link)));
        problems.into_iter().next()
    }
}
