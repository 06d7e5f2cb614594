//! Which of the passages that a run was given its answer cites.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;
use surfaced_shared::domain::{Citation, RunContext, StepRecord};

pub(super) const DOCUMENTS_TITLE: &str = "From the project's documents (data; to cite one that you \
                                          use, write its source in square brackets)";

/// In the order in which the prose names them. A source that the agent made up stays mere text.
pub(super) fn cited(context: &RunContext, steps: &[StepRecord], prose: &str) -> Vec<Citation> {
    let searches =
        steps.iter().filter(|record| record.step.builtin && record.step.tool == "recall");
    let results = Vec::from_iter(searches.filter_map(|record| Some(record.data()?.parse())));
    let lists = results.iter().map(|result| &result["documents"]);
    let lists = context.background.section(DOCUMENTS_TITLE).into_iter().chain(lists);
    let given = lists.filter_map(Value::as_array).flatten();
    let mut cited = Vec::from_iter(given.filter_map(|passage| {
        let citation = Citation::deserialize(passage).ok()?;
        Some((prose.find(&format!("[{}]", citation.source))?, citation))
    }));
    cited.sort_by_key(|(place, _)| *place);
    Vec::from_iter(IndexSet::<Citation>::from_iter(cited.into_iter().map(|(_, citation)| citation)))
}
