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
    let given = given.filter_map(|passage| Citation::deserialize(passage).ok());
    let mut cited = Vec::from_iter(given.flat_map(|citation| mentions(citation, prose)).flatten());
    cited.sort_by_key(|(place, _)| *place);
    Vec::from_iter(IndexSet::<Citation>::from_iter(cited.into_iter().map(|(_, citation)| citation)))
}

/// Where the prose first cites this passage, and where it cites only the passage's file.
fn mentions(citation: Citation, prose: &str) -> [Option<(usize, Citation)>; 2] {
    let file = citation.file.clone();
    let mut spellings = vec![citation.source.clone()];
    if let Some(page) = citation.page {
        let words = [" page ", ", p. ", " p. ", ", p.", " p."];
        spellings.extend(words.map(|word| format!("{file}{word}{page}")));
    }
    let places =
        spellings.iter().filter_map(|name| place_in_brackets(prose, name, &[']', ';', ',']));
    let of_passage = places.min().map(|place| (place, citation));
    // After a comma may come a page that the run was not given.
    let of_file = place_in_brackets(prose, &file, &[']', ';']);
    [of_passage, of_file.map(|place| (place, Citation { source: file.clone(), file, page: None }))]
}

/// Where `name` first stands in square brackets, alone or in a list, before one of `ends`.
fn place_in_brackets(prose: &str, name: &str, ends: &[char]) -> Option<usize> {
    prose.match_indices(name).map(|(place, _)| place).find(|place| {
        let (before, after) = (prose[..*place].trim_end(), &prose[place + name.len()..]);
        before.ends_with(['[', ';', ','])
            && after.trim_start().starts_with(ends)
            && before.chars().rfind(|mark| ['[', ']'].contains(mark)) == Some('[')
    })
}
