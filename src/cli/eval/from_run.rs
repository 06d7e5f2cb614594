//! A stored run as a case: its dialog up to there, with the answers that its tools gave.

use std::fmt::Write;

use anyhow::Result;
use serde_json::{Map, Value, json};
use surfaced_shared::config::Config;
use surfaced_shared::domain::{Content, Effect, Outcome, Rating, Run, Step, StepRecord};
use surfaced_shared::store::{Db, transcript};

use super::answers::DELEGATE;
use crate::cli::table::inert;

/// So many words of the stored answer become the case's first check.
const OPENING_WORDS: usize = 6;

/// TOML that can be added to a file of cases.
pub(in crate::cli) async fn case_of(db: &mut Db, config: &Config, run: &Run) -> Result<String> {
    let run_id = run.id;
    let transcript = transcript::up_to(db, run_id).await?;
    let (mut say, mut records, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    for (id, asked) in &transcript.turns {
        let of_run = transcript::steps_below(db, *id).await?;
        say.extend(asked.iter().map(user_move));
        say.extend(of_run.iter().filter_map(|record| decision(&record.step)));
        let made = of_run.iter().filter(|record| record.step.outcome != Some(Outcome::Refused));
        calls = made.map(|record| record.step.tool.clone()).collect();
        records.extend(of_run.into_iter().filter_map(|record| to_answer(config, record)));
    }
    calls.sort();
    calls.dedup();

    let mut text = String::from("\n");
    let error = run.error.as_ref().map(|error| error.message.as_str());
    let comment = run.feedback.as_ref().and_then(|feedback| feedback.comment.as_deref());
    for (label, words) in [
        ("The agent answered:", run.text()),
        ("The run failed:", error),
        ("The user commented:", comment),
    ] {
        let Some(words) = words.filter(|words| !words.is_empty()) else { continue };
        writeln!(text, "# {label}")?;
        words.lines().try_for_each(|line| writeln!(text, "#   {}", inert(line)))?;
    }
    // The id's end keeps two runs with the same words apart.
    let title =
        transcript.turns.iter().flat_map(|(_, asked)| asked).rev().find_map(Content::as_title);
    let name = format!("{} ({:06x})", title.unwrap_or_default(), run_id.as_u128() & 0xff_ffff);
    writeln!(text, "# From the run {run_id}\n[[cases]]\nname = {}", inline(json!(name)))?;
    if !transcript.roles.is_empty() {
        writeln!(text, "roles = {}", inline(json!(transcript.roles)))?;
    }
    writeln!(text, "say = [")?;
    for next in say {
        writeln!(text, "  {},", inline(next))?;
    }
    writeln!(text, "]\ncalls = {}", inline(json!(calls)))?;
    let is_rated_down = run.feedback.as_ref().is_some_and(|given| given.rating == Rating::Down);
    let words = error.or(run.text()).unwrap_or_default().split_whitespace();
    let opening = Vec::from_iter(words.take(OPENING_WORDS)).join(" ");
    let opening = Vec::from_iter(Some(opening).filter(|opening| !opening.is_empty()));
    let (shows, never) = match is_rated_down || error.is_some() {
        true => (Vec::new(), opening),
        false if calls.is_empty() => (opening, Vec::new()),
        false => Default::default(),
    };
    writeln!(text, "# Put in the words that a good answer has, and those that it never has.")?;
    write!(text, "shows = {}\nnever = {}", inline(json!(shows)), inline(json!(never)))?;
    for record in &records {
        let is_another_call = |other: &StepRecord| {
            other.step.tool == record.step.tool && other.step.arguments != record.step.arguments
        };
        text += &answer(record, records.iter().any(is_another_call))?;
    }
    Ok(text)
}

/// The step as the case must answer it, unless it really runs in a trial.
fn to_answer(config: &Config, StepRecord { step, result }: StepRecord) -> Option<StepRecord> {
    if !step.builtin {
        return Some(StepRecord { step, result });
    }
    let name = step.arguments["agent"].as_str().filter(|_| step.tool == DELEGATE)?;
    config.agents.get(name).filter(|agent| agent.is_outside())?;
    let (arguments, result) = (json!({ "agent": name }), result?.parse()["text"].take().into());
    Some(StepRecord { step: Step { arguments, ..step }, result: Some(result) })
}

fn user_move(asked: &Content) -> Value {
    match &asked.action {
        None => json!(asked.text),
        Some(action) if action.context.is_empty() => json!({ "click": action.name }),
        Some(action) => json!({ "click": action.name, "with": action.context }),
    }
}

/// In a trial every write asks, also one that needs no approval in production.
fn decision(step: &Step) -> Option<Value> {
    if step.builtin || step.effect == Effect::Read {
        return None;
    }
    match (step.outcome?, &step.proposed_arguments) {
        (Outcome::Denied, _) => Some(json!({ "deny": step.detail.as_deref().unwrap_or_default() })),
        (Outcome::Refused | Outcome::Cancelled, None) => None,
        (_, None) => Some(json!({ "approve": true })),
        (_, Some(proposed)) => {
            Some(json!({ "approve": true, "with": changes(proposed, &step.arguments) }))
        }
    }
}

fn changes(before: &Value, after: &Value) -> Value {
    let Value::Object(fields) = after else { return after.clone() };
    let changed = fields.iter().filter(|(key, value)| before.get(key) != Some(value));
    Map::from_iter(changed.map(|(key, value)| (key.clone(), changes(&before[key], value)))).into()
}

/// Arguments are left out unless they tell answers apart, since a model words them anew each time.
fn answer(StepRecord { step, result }: &StepRecord, needs_arguments: bool) -> Result<String> {
    let detail = || inline(json!(step.detail.as_deref().unwrap_or_default()));
    let output = match (step.outcome, result) {
        (_, Some(result)) => format!("\njson = {}", inline(json!(format!("{:#}", result.parse())))),
        (Some(Outcome::Empty), _) => String::new(),
        (Some(Outcome::Refused), _) => format!("\nrefusal = {}", detail()),
        (Some(Outcome::SourceError | Outcome::Unknown), _) => format!("\nerror = {}", detail()),
        _ => return Ok(String::new()),
    };
    let mut text = format!("\n\n[[cases.answers]]\ntool = {}", inline(json!(step.tool)));
    if needs_arguments && step.arguments.is_object() {
        write!(text, "\narguments = {}", inline(step.arguments.clone()))?;
    }
    Ok(text + &output)
}

fn inline(value: Value) -> String {
    toml_of(value).map(|value| value.to_string()).unwrap_or_default()
}

/// TOML has no null. What holds one is left out, which only makes a match less strict.
fn toml_of(value: Value) -> Option<toml::Value> {
    match value {
        Value::Object(fields) => Some(toml::Value::Table(
            fields.into_iter().filter_map(|(key, value)| Some((key, toml_of(value)?))).collect(),
        )),
        Value::Array(items) => {
            items.into_iter().map(toml_of).collect::<Option<_>>().map(toml::Value::Array)
        }
        plain => toml::Value::try_from(plain).ok(),
    }
}
