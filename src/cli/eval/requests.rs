//! A plain list of requests: how often the replies are valid, how cheap they are, and how soon.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use serde_json::json;
use surfaced_shared::config::read_text;
use surfaced_shared::domain::{Rejection, RunError, Usage};
use surfaced_shared::json::{abridge, word};

use super::case::{Case, Move};
use super::trial::Tried;
use crate::cli::output::print;
use crate::cli::table::Format;

/// What became of one request.
#[derive(Serialize)]
struct Trial<'a> {
    request: &'a str,
    rejections: &'a [Rejection],
    error: Option<&'a RunError>,
    usage: Usage,
    /// Until the first component of the reply that was kept.
    first_ui_ms: Option<u128>,
}

#[derive(Serialize)]
struct Summary {
    requests: usize,
    valid_at_first_try: usize,
    valid_after_repair: usize,
    with_ui: usize,
    median_first_ui_ms: Option<u128>,
    usage: Usage,
}

/// Each line as a case of one turn, which looks for nothing.
pub(super) fn read(file: &Path) -> Result<Vec<Case>> {
    let text = read_text(file)?;
    let lines = text.split(['\n', '\r']).map(str::trim);
    let requests = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let case = |line: &str| Case {
        name: line.into(),
        say: vec![Move::Say(line.into())],
        ..Case::default()
    };
    let cases = Vec::from_iter(requests.map(case));
    ensure!(!cases.is_empty(), "{} has no requests", file.display());
    Ok(cases)
}

impl Summary {
    fn of(trials: &[Trial]) -> Self {
        let valid = || trials.iter().filter(|trial| trial.error.is_none());
        let mut times: Vec<_> = valid().filter_map(|trial| trial.first_ui_ms).collect();
        times.sort_unstable();
        let mut usage = Usage::default();
        trials.iter().for_each(|trial| usage += trial.usage);
        Self {
            requests: trials.len(),
            valid_at_first_try: valid().filter(|trial| trial.rejections.is_empty()).count(),
            valid_after_repair: valid().count(),
            with_ui: times.len(),
            median_first_ui_ms: times.get(times.len() / 2).copied(),
            usage,
        }
    }
}

pub(super) fn report(results: &[Tried], format: Format) -> Result<()> {
    let mut trials = Vec::new();
    for Tried { case, trials: repeats, .. } in results {
        for trial in repeats {
            if let (Some(refusal), None) = (trial.mishaps.first(), &trial.error) {
                bail!("{}: {refusal}", abridge(&case.name, 70));
            }
            trials.push(Trial {
                request: &case.name,
                rejections: &trial.rejections,
                error: trial.error.as_ref(),
                usage: trial.usage,
                first_ui_ms: trial.first_ui_ms,
            });
        }
    }
    let summary = Summary::of(&trials);
    let time = |ms: Option<u128>| ms.map_or("none".into(), |ms| format!("{ms} ms"));
    let rows = trials.iter().map(|Trial { request, rejections, error, usage, first_ui_ms }| {
        let verdict = match error {
            Some(error) => word(&error.code),
            None if rejections.is_empty() => "valid".into(),
            None => "repaired".into(),
        };
        let (input, output) = (usage.input_tokens.to_string(), usage.output_tokens.to_string());
        [verdict, time(*first_ui_ms), input, output, abridge(request, 70)]
    });
    let header = ["RESULT", "FIRST UI", "TOKENS IN", "TOKENS OUT", "REQUEST"];
    format.print(json!({ "summary": summary, "trials": trials }), header, rows)?;

    let Summary { requests, valid_at_first_try, valid_after_repair, with_ui, usage, .. } = summary;
    if !format.json {
        print(format!(
            "\nValid at the first try: {valid_at_first_try} of {requests}\n\
             Valid after repair: {valid_after_repair} of {requests}, {with_ui} of them with UI\n\
             Median time to the first UI: {}\n\
             Tokens: {} in, {} out",
            time(summary.median_first_ui_ms),
            usage.input_tokens,
            usage.output_tokens,
        ))?;
    }
    let unanswered = requests - valid_after_repair;
    ensure!(unanswered == 0, "{unanswered} of the requests got no valid answer");
    Ok(())
}
