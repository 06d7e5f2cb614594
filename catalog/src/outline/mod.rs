//! Checks one component, and extracts what the rest of the engine needs to know of it.
//! What is a child, a URL or an input comes from the catalog, never from a list of components.

mod walk;

use serde_json::Value;

use crate::catalog::{Catalog, Schema, Type};
use crate::data;
use crate::limits::JSON_DEPTH;
use crate::problem::{Problem, Rule, show};
use crate::urls::{Judge, Link};
use walk::Walk;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub children: Vec<Child>,
    /// URLs that do not depend on data, each with its path in the component.
    pub links: Vec<(String, Link)>,
    pub watches: Vec<Watch>,
    pub inputs: Vec<Input>,
    /// Each `{name, context?}`.
    pub events: Vec<Value>,
    /// Each `{condition, message}`.
    pub checks: Vec<Value>,
}

#[derive(Debug)]
pub(crate) struct Child {
    pub id: String,
    /// For a template, the path of the list that it is drawn for.
    pub list: Option<String>,
}

/// A value that can be judged only with the data, and again whenever that changes.
#[derive(Debug)]
pub(crate) struct Watch {
    pub read_as: Reading,
    pub value: Value,
    /// Its path in the component.
    pub at: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    Url,
    Urls,
    Markdown,
    Template,
}

/// A path that the user can write to.
#[derive(Debug)]
pub(crate) struct Input {
    pub path: String,
    pub holds: Type,
}

impl Outline {
    /// The outline of a component that has been checked before.
    pub fn of(catalog: &Catalog, component: &Value) -> Self {
        let schema = component["component"].as_str().and_then(|name| catalog.components.get(name));
        schema.map(|schema| Walk::new(catalog).over(schema, component).0).unwrap_or_default()
    }

    /// Problems have paths relative to the component. An invalid component still gets its outline,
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
            None if walk.outline.watches.is_empty() => Ok(()),
            None => Err("a format string from the data may not lead to another".to_owned()),
        }
    }

    pub fn judge_links(&self, judge: Judge) -> Vec<Problem> {
        let refusal =
            |(at, link): &(String, Link)| Some(Problem::new(Rule::Url, judge(link).err()?).at(at));
        self.links.iter().filter_map(refusal).collect()
    }
}
