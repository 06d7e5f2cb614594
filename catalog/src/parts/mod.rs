//! Checks one component, and extracts what the rest of the engine needs to know of it.
//! What is a child, a URL or an input comes from the catalog, never from a list of components.

mod check;
mod walk;

use serde_json::Value;

use crate::catalog::Type;
use crate::urls::Link;

#[derive(Debug, Default)]
pub(crate) struct Parts {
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
