//! What goes into the compiler, and what comes out.

use indexmap::IndexSet;
use serde_json::Value;

use crate::catalog::Catalog;
use crate::data_source::{Fetched, SourceCall};
use crate::raw_json::RawJson;
use crate::step_ref::StepRef;
use crate::surface::Surface;
use crate::tools::Tools;

/// What an outline is compiled with.
pub(crate) struct Context<'a> {
    pub catalog: &'a Catalog,
    /// A step's data, or why there is none.
    pub result: &'a dyn Fn(StepRef) -> Result<RawJson, String>,
    /// What a source's call gave, or `None` if it has yet to be made.
    pub fetched: &'a dyn Fn(&SourceCall) -> Option<Fetched>,
    pub turn: u32,
    /// The data that a view is shown with.
    pub view_data: Option<&'a RawJson>,
    /// The events that call a tool with no agent in between.
    pub direct_events: &'a [String],
    pub tools: Option<&'a dyn Tools>,
    /// The surface that the outline replaces.
    pub before: Option<&'a Surface>,
    /// Whether what the user typed there stays.
    pub keeps_typing: bool,
    pub data_bytes: usize,
    /// The steps that compiling may take.
    pub work: usize,
}

/// The components that were drawn in one go.
#[derive(Debug)]
pub(crate) struct Drawing {
    /// Each with the number of its line.
    pub components: Vec<(usize, Value)>,
    /// The keys of the data model that have changed.
    pub changed_keys: IndexSet<String>,
    pub faults: Vec<Fault>,
    pub work: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub line: usize,
    pub message: String,
}
