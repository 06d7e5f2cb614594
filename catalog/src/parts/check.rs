//! The ways to make [`Parts`], and to judge them.

use serde_json::Value;

use super::Parts;
use super::walk::Walk;
use crate::catalog::{Catalog, Schema};
use crate::data;
use crate::limits::JSON_DEPTH;
use crate::problem::{Problem, Rule, show};
use crate::urls::{Judge, Link};

impl Parts {
    /// The parts of a component that has been checked before.
    pub fn of(catalog: &Catalog, component: &Value) -> Self {
        let schema = component["component"].as_str().and_then(|name| catalog.components.get(name));
        schema.map(|schema| Walk::new(catalog).over(schema, component).0).unwrap_or_default()
    }

    /// Problems have paths relative to the component. An invalid component still gets its parts,
    /// so that one fault neither hides nor causes others.
    pub fn check(catalog: &Catalog, component: &Value) -> (Self, Vec<Problem>) {
        let name = &component["component"];
        let Some(schema) = name.as_str().and_then(|name| catalog.components.get(name)) else {
            let names = Vec::from_iter(catalog.component_names()).join(", ");
            let found = if name.is_null() { "missing".to_owned() } else { show(name) };
            let message = format!("\"component\" is {found}; allowed: {names}");
            return (Self::default(), vec![Problem::new(Rule::Schema, message).at("/component")]);
        };
        Self::check_against(catalog, schema, component)
    }

    pub fn check_against(
        catalog: &Catalog,
        schema: &Schema,
        value: &Value,
    ) -> (Self, Vec<Problem>) {
        if data::depth(value) > JSON_DEPTH {
            let message = format!("its JSON nests more than {JSON_DEPTH} levels deep");
            return (Self::default(), vec![Problem::new(Rule::Limit, message)]);
        }
        let mut walk = Walk::new(catalog);
        walk.problems = schema.problems(value);
        walk.over(schema, value)
    }

    /// Checks a format string that came from the data model.
    pub fn check_template(catalog: &Catalog, template: &str) -> Result<(), String> {
        let mut walk = Walk::new(catalog);
        walk.template(template);
        match walk.problems.into_iter().next() {
            Some(problem) => Err(problem.message),
            None if walk.parts.watches.is_empty() => Ok(()),
            None => Err("a format string from the data may not lead to another".to_owned()),
        }
    }

    pub fn judge_links(&self, judge: Judge) -> Vec<Problem> {
        let refusal =
            |(at, link): &(String, Link)| Some(Problem::new(Rule::Url, judge(link).err()?).at(at));
        self.links.iter().filter_map(refusal).collect()
    }
}
