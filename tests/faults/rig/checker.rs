//! The one judge of every history. It knows the promises, and nothing of the faults.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};

use super::line::check_line;
use super::outside::words;
use crate::support::*;

/// What a client did and was told in one dialog.
#[derive(Clone, Default)]
pub struct ClientRecord {
    pub id: String,
    /// The text and the run of each command that was answered with a 202. A regeneration has no text.
    pub accepted: Vec<(Option<String>, String)>,
    pub seen: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct History {
    pub dialogs: Vec<ClientRecord>,
    /// From Postgres, by dialog, in order.
    pub events: HashMap<String, Vec<Value>>,
    /// From Postgres, by run.
    pub statuses: BTreeMap<String, String>,
    /// The run of each call that the write tool got.
    pub writes: Vec<String>,
    /// From Postgres, by dialog.
    pub surfaces: HashMap<String, BTreeSet<String>>,
    /// What the model had been told for each answer, by its voice.
    pub prompts: HashMap<String, String>,
}

#[derive(Debug, Default)]
pub struct Tally {
    /// How many runs had each status, or failed with each code.
    pub outcomes: BTreeMap<String, usize>,
    /// How many commands waited, were merged, and so on, by the type of the event that says so.
    pub commands: BTreeMap<String, usize>,
    pub events: usize,
    pub writes: usize,
    /// Attempts that followed no approval and were not a run's first.
    pub restarts: usize,
}

impl Tally {
    #[track_caller]
    pub fn failed_only_as(&self, codes: &[&str]) {
        let is_allowed = |outcome: &String| {
            ["completed", "cancelled"].contains(&outcome.as_str())
                || codes.contains(&outcome.as_str())
        };
        assert!(self.outcomes.keys().all(is_allowed), "{self:?}");
    }
}

pub fn is_terminal(event: &Value) -> bool {
    matches!(text(&event["type"]), "run.completed" | "run.failed" | "run.cancelled")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl History {
    pub fn check(&self) -> Result<Tally> {
        let mut tally = Tally { writes: self.writes.len(), ..Tally::default() };
        for dialog in &self.dialogs {
            self.check_dialog(dialog, &mut tally)
                .with_context(|| format!("dialog {}", dialog.id))?;
        }
        let runs: usize = tally.outcomes.values().sum();
        ensure!(self.statuses.len() == runs, "a run is stored that no client was told of");
        Ok(tally)
    }

    fn check_dialog(&self, dialog: &ClientRecord, tally: &mut Tally) -> Result<()> {
        let stored = self.events.get(&dialog.id).map_or(&[][..], Vec::as_slice);
        for (event, seq) in stored.iter().zip(1..) {
            ensure!(event["seq"] == seq, "a gap in the numbers before {event}");
        }
        check_line(stored, &dialog.accepted, &self.prompts)?;
        let (of_commands, of_runs): (Vec<_>, Vec<_>) =
            stored.iter().cloned().partition(|event| text(&event["type"]).starts_with("command."));
        let rewinds = of_runs.iter().filter(|event| event["type"] == "dialog.rewound");
        for event in of_commands.iter().chain(rewinds) {
            *tally.commands.entry(text(&event["type"]).into()).or_default() += 1;
        }

        let mut surfaces = BTreeSet::new();
        let mut surfaces_before = HashMap::new();
        for mut events in of_runs.split_inclusive(is_terminal) {
            let run = text(&events[0]["run_id"]);
            if let [rewound, rest @ ..] = events
                && rewound["type"] == "dialog.rewound"
            {
                draw(std::slice::from_ref(rewound), &mut surfaces)?;
                let then = surfaces_before.get(text(&rewound["replaces"]));
                ensure!(then == Some(&surfaces), "a rewind left {surfaces:?}, and not {then:?}");
                events = rest;
            }
            surfaces_before.insert(run, surfaces.clone());
            (self.check_run(events, &mut surfaces, tally))
                .with_context(|| format!("run {run}, with {:?}", Seen(events.to_vec()).kinds()))?;
        }
        let kept = self.surfaces.get(&dialog.id).cloned().unwrap_or_default();
        ensure!(surfaces == kept, "a client ends with {surfaces:?}, and Postgres with {kept:?}");
        ensure!(dialog.seen == stored, "the client saw something else than is stored");
        tally.events += stored.len();
        Ok(())
    }

    fn check_run(
        &self,
        events: &[Value],
        surfaces: &mut BTreeSet<String>,
        tally: &mut Tally,
    ) -> Result<()> {
        let (first, last) = (&events[0], &events[events.len() - 1]);
        let run = text(&first["run_id"]);
        ensure!(first["type"] == "run.queued", "an event follows a terminal one: {first}");
        ensure!(events.iter().all(|event| event["run_id"] == run), "two runs overlap");
        ensure!(is_terminal(last), "it has no terminal event");
        let status = &text(&last["type"])["run.".len()..];
        ensure!(
            self.statuses.get(run).is_some_and(|stored| stored == status),
            "its status is not {status}"
        );

        let attempts = check_attempts(events)?;
        check_result(events, surfaces)?;
        let approvals =
            events.iter().filter(|event| event["approval"]["decision"] == "approve").count();
        let writes = self.writes.iter().filter(|of| *of == run).count();
        ensure!(writes <= 1, "its write ran {writes} times");
        ensure!(writes <= approvals, "its write ran without approval");
        ensure!(status != "completed" || writes == approvals, "it completed without its write");

        let outcome = last["error"]["code"].as_str().unwrap_or(status);
        *tally.outcomes.entry(outcome.into()).or_default() += 1;
        let decisions = events.iter().filter(|event| event["type"] == "approval.resolved").count();
        tally.restarts += attempts.saturating_sub(1 + decisions);
        Ok(())
    }
}

/// Only the attempt that holds the run writes to it. Returns how many there were.
fn check_attempts(events: &[Value]) -> Result<usize> {
    let (mut attempt, mut is_held, mut attempt_of) = (0, false, HashMap::new());
    for event in events {
        match text(&event["type"]) {
            "run.started" => {
                (attempt, is_held) = (attempt + 1, true);
                ensure!(event["attempt"] == attempt, "an attempt is out of order: {event}");
            }
            "approval.requested" => is_held = false,
            "draft.discarded" if event["reason"] == "requeued" => is_held = false,
            "text.delta" | "ui.delta" => {
                ensure!(is_held, "output came while no worker held the run: {event}");
                for (voice, _) in words(text(&event["text"])) {
                    let began_in = *attempt_of.entry(voice).or_insert(attempt);
                    ensure!(
                        began_in == attempt,
                        "attempt {began_in} wrote into a later one: {event}"
                    );
                }
            }
            _ => {}
        }
    }
    Ok(attempt)
}

/// Does as a client that only feeds `a2ui` to its renderer.
fn draw(events: &[Value], surfaces: &mut BTreeSet<String>) -> Result<()> {
    for message in Seen(events.to_vec()).a2ui() {
        if let Some(id) = message["createSurface"]["surfaceId"].as_str() {
            ensure!(surfaces.insert(id.into()), "surface {id} was created twice");
        }
        surfaces.remove(text(&message["deleteSurface"]["surfaceId"]));
    }
    Ok(())
}

/// A client that applies each event in turn ends with the run's result, or with none of the run.
fn check_result(events: &[Value], surfaces: &mut BTreeSet<String>) -> Result<()> {
    let (seen, before) = (Seen(events.to_vec()), surfaces.clone());
    draw(events, surfaces)?;
    let (streamed, last) = (seen.text(), &events[events.len() - 1]);
    let Some(stored) = last["surfaces"].as_array() else {
        let may_keep_prose = last["type"] == "run.cancelled";
        let is_undone = (streamed.is_empty() || may_keep_prose) && *surfaces == before;
        ensure!(is_undone, "its draft was left standing");
        return Ok(());
    };
    if !streamed.split_whitespace().eq(text(&last["text"]).split_whitespace()) {
        bail!("it streamed {streamed:?}, and stored {}", last["text"]);
    }
    let stored: BTreeSet<_> =
        stored.iter().map(|surface| text(&surface["id"]).to_owned()).collect();
    ensure!(*surfaces == stored, "it drew {surfaces:?}, and stored {stored:?}");
    Ok(())
}

#[test]
fn the_checker_finds_each_kind_of_breach() {
    let judge = |edit_events: &dyn Fn(&mut Vec<Value>), edit: &dyn Fn(&mut History)| {
        let mut events = vec![
            json!({ "type": "run.queued", "input": { "text": "Hi" } }),
            json!({ "type": "run.started", "attempt": 1 }),
            json!({ "type": "text.delta", "text": "v1@0 " }),
            json!({ "type": "draft.discarded", "reason": "requeued" }),
            json!({ "type": "run.started", "attempt": 2 }),
            json!({ "type": "text.delta", "text": "v2@0 " }),
            json!({ "type": "run.completed", "text": "v2@0", "surfaces": [] }),
        ];
        events.iter_mut().for_each(|event| event["run_id"] = "r".into());
        edit_events(&mut events);
        events.iter_mut().zip(1..).for_each(|(event, seq)| event["seq"] = seq.into());
        let accepted = vec![(Some("Hi".into()), "r".into())];
        let mut history = History {
            dialogs: vec![ClientRecord { id: "d".into(), accepted, seen: events.clone() }],
            events: [("d".into(), events)].into(),
            statuses: [("r".into(), "completed".into())].into(),
            ..History::default()
        };
        edit(&mut history);
        history.check().map_or_else(|breach| breach.root_cause().to_string(), |_| "sound".into())
    };
    let stored = |edit: &dyn Fn(&mut Vec<Value>)| judge(edit, &|_| {});
    let told = |edit: &dyn Fn(&mut History)| judge(&|_| {}, edit);
    let drawn = json!([{ "createSurface": { "surfaceId": "s" } }]);

    for (verdict, expected) in [
        (stored(&|_| {}), "sound"),
        (stored(&|e| e.push(e[0].clone())), "not one for each"),
        (stored(&|e| e.push(e[6].clone())), "follows a terminal"),
        (
            stored(&|e| e.insert(0, json!({ "type": "dialog.rewound", "replaces": "x" }))),
            "a rewind left",
        ),
        (stored(&|e| e.truncate(6)), "no terminal"),
        (stored(&|e| e[5]["run_id"] = "other".into()), "overlap"),
        (stored(&|e| e.insert(4, e[2].clone())), "no worker held"),
        (stored(&|e| e.insert(5, e[2].clone())), "wrote into a later"),
        (stored(&|e| e.insert(5, e[5].clone())), "it streamed"),
        (stored(&|e| e[5]["a2ui"] = drawn.clone()), "it drew"),
        (told(&|h| drop(h.events.get_mut("d").unwrap().remove(2))), "a gap"),
        (told(&|h| drop(h.dialogs[0].seen.remove(2))), "saw something else"),
        (told(&|h| drop(h.statuses.insert("x".into(), "queued".into()))), "no client was told"),
        (told(&|h| drop(h.surfaces.insert("d".into(), ["s".into()].into()))), "Postgres with"),
        (told(&|h| h.writes = vec!["r".into()]), "without approval"),
        (told(&|h| h.writes = vec!["r".into(); 2]), "ran 2 times"),
    ] {
        assert_mentions(verdict, &[expected]);
    }
}
