//! The checker's part for a dialog's line: every accepted command is answered, merged or withdrawn
//! exactly once, and in order.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::outside::words;
use crate::support::*;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `accepted` has the text and the id of each command, in the order sent. `prompts` has what the
/// model had been told for each answer, by its voice.
pub fn check_line(
    events: &[Value],
    accepted: &[(Option<String>, String)],
    prompts: &HashMap<String, String>,
) -> Result<()> {
    let (mut line, mut arrived, mut merged) = (Vec::<&Value>::new(), Vec::new(), Vec::new());
    let (mut active, mut is_stopped) = (None, false);
    for event in events {
        let (kind, said) = (text(&event["type"]), text(&event["input"]["text"]));
        let id = event["pending_run_id"].as_str().unwrap_or(text(&event["run_id"]));
        let place = line.iter().position(|waiting| waiting["pending_run_id"] == id);
        match kind {
            "command.pending" => {
                ensure!(active.is_some(), "a command waits for no run: {event}");
                arrived.push((said, id));
                line.push(event);
            }
            "run.queued" => {
                ensure!(line.is_empty() || place == Some(0), "a run jumped the line: {event}");
                ensure!(
                    line.is_empty() || !is_stopped,
                    "a run began unasked after a stop: {event}"
                );
                match place {
                    Some(place) => drop(line.remove(place)),
                    None => arrived.push((said, id)),
                }
                (active, is_stopped) = (Some(id), false);
                merged.clear();
            }
            "command.withdrawn" => {
                line.remove(place.with_context(|| format!("it was not waiting: {event}"))?);
                let is_asked = is_stopped || event["reason"]["code"] == "cancelled";
                ensure!(is_asked, "a command was withdrawn unasked: {event}");
            }
            "command.merged" => {
                let first = line.iter().position(|waiting| waiting["when_busy"] == "steer");
                let place = place.filter(|_| place == first);
                line.remove(place.with_context(|| format!("it was not next to steer: {event}"))?);
                ensure!(active == event["into_run_id"].as_str(), "it joined no live run: {event}");
                merged.push(said);
            }
            "run.completed" => {
                active = None;
                let voice = words(text(&event["text"])).last().map(|(voice, _)| voice);
                let prompt = voice.and_then(|voice| prompts.get(voice));
                for said in &merged {
                    let times = prompt.map_or(0, |prompt| prompt.matches(said).count());
                    ensure!(times == 1, "the model heard {said:?} {times} times");
                }
            }
            "run.failed" | "run.cancelled" => {
                (active, is_stopped) = (None, kind == "run.cancelled")
            }
            _ => {}
        }
    }
    let is_same = |((sent, id), (said, stored)): (&(Option<String>, String), &(&str, &str))| {
        id == stored && sent.as_ref().is_none_or(|sent| sent == said)
    };
    let are_same = accepted.len() == arrived.len() && accepted.iter().zip(&arrived).all(is_same);
    ensure!(are_same, "the runs are not one for each accepted command");
    ensure!(line.is_empty(), "a command was never answered: {line:?}");
    Ok(())
}

#[test]
fn the_checker_finds_each_breach_of_a_line() {
    let waits = |id, way| json!({ "type": "command.pending", "pending_run_id": id, "when_busy": way, "input": { "text": id } });
    let begins = |id| json!({ "type": "run.queued", "run_id": id, "input": { "text": id } });
    let completes = || json!({ "type": "run.completed", "text": "v1@0" });
    let judge = |prompt: &str, edit: &dyn Fn(&mut Vec<Value>)| {
        let mut events = vec![
            begins("A"),
            waits("B", "queue"),
            waits("C", "steer"),
            waits("D", "queue"),
            json!({ "type": "command.merged", "pending_run_id": "C", "into_run_id": "A", "input": { "text": "C" } }),
            completes(),
            begins("B"),
            json!({ "type": "run.cancelled" }),
            json!({ "type": "command.withdrawn", "pending_run_id": "D", "reason": { "code": "stopped" } }),
        ];
        edit(&mut events);
        let accepted = ["A", "B", "C", "D"].map(|id| (Some(id.to_owned()), id.to_owned()));
        let verdict = check_line(&events, &accepted, &[("v1".into(), prompt.into())].into());
        verdict.map_or_else(|breach| breach.to_string(), |()| "sound".into())
    };

    for (verdict, expected) in [
        (judge("A C", &|_| {}), "sound"),
        (judge("A", &|_| {}), "0 times"),
        (judge("A C C", &|_| {}), "2 times"),
        (judge("A C", &|e| e.truncate(8)), "never answered"),
        (judge("A C", &|e| e[8] = begins("D")), "unasked after a stop"),
        (judge("A C", &|e| e[7] = completes()), "withdrawn unasked"),
        (judge("A C", &|e| e[6] = begins("D")), "jumped the line"),
        (judge("A C", &|e| e.push(e[8].clone())), "was not waiting"),
        (judge("A C", &|e| e.push(begins("C"))), "not one for each"),
        (judge("A C", &|e| e.insert(4, e[4].clone())), "not next to steer"),
        (judge("A C", &|e| e.swap(4, 5)), "no live run"),
        (judge("A C", &|e| e.swap(0, 1)), "waits for no run"),
    ] {
        assert_mentions(verdict, &[expected]);
    }
}
