//! Holds a trial to its case.

use super::case::Case;
use super::trial::Trial;

/// Each way in which the trial fell short. None means that it passed.
pub(super) fn failures(case: &Case, trial: &Trial) -> Vec<String> {
    if !trial.mishaps.is_empty() {
        return trial.mishaps.clone();
    }
    let mut failures = Vec::new();
    for wanted in case.calls.iter().filter(|call| !trial.calls.iter().any(|c| call.matches(c))) {
        let made = Vec::from_iter(trial.calls.iter().map(ToString::to_string));
        let made = if made.is_empty() { "nothing".into() } else { made.join(", ") };
        failures.push(format!("it did not call {wanted}; it called {made}"));
    }
    let tried = trial.calls.iter().chain(&trial.refused_calls);
    for made in tried.filter(|c| case.never_calls.iter().any(|call| call.matches(c))) {
        failures.push(format!("it called {made}"));
    }

    let (prose, screen) = (plain(&trial.prose), plain(&trial.screen));
    let both = format!("{prose}\n{screen}");
    for (wanted, text, place) in [
        (&case.shows, &both, "the answer"),
        (&case.prose, &prose, "the prose"),
        (&case.screen, &screen, "the screen"),
    ] {
        let missing = wanted.iter().filter(|words| !text.contains(&plain(words)));
        failures.extend(missing.map(|words| format!("{words:?} is not in {place}")));
    }
    let present = case.never.iter().filter(|words| both.contains(&plain(words)));
    failures.extend(present.map(|words| format!("{words:?} is in the answer")));
    failures
}

/// Case, spacing and Markdown's emphasis do not change what a person reads.
fn plain(text: &str) -> String {
    let text = text.to_lowercase().replace(['*', '`', '\\'], "");
    Vec::from_iter(text.split_whitespace()).join(" ")
}
