//! What holds of every life, whatever happens to it and in whatever order.

use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

const LIVES: u64 = 3000;
const INPUTS: usize = 40;

/// Most inputs are ones that keep a run going, so that lives grow long.
pub(super) fn something_happens(life: &mut Life, random: &mut StdRng) -> Result<Vec<&'static str>> {
    let open = life.run.open_steps.choose(random).cloned();
    let effect = if random.random_bool(0.3) { Effect::Write } else { Effect::Read };
    match (random.random_range(0..50), open) {
        (0, _) => life.give(RunInput::Cancel),
        (1, _) => life.give(RunInput::Abandon(agent_failed())),
        (2, _) => life.change(Change::Fail(agent_failed())),
        (3, _) => life.change(completion()),
        (4, _) => life.change(Change::HandBack),
        (5..=6, _) => life.give(RunInput::LeaseExpired),
        (7..=8, _) => life.wait(Duration::from_secs(random.random_range(0..600))),
        (9..=11, _) => life.change(Change::AskApproval(step(effect, StepStatus::WaitingApproval))),
        (12..=15, _) => life.decide(Decision::Approve),
        (16, _) => life.decide(Decision::Deny),
        (17..=18, _) => life.delegate(),
        (19..=22, _) => {
            let outcomes = [None, Some(Ok("Yes".to_owned())), Some(Err(agent_failed()))];
            life.end_child(outcomes.choose(random).cloned().unwrap())
        }
        (23..=27, _) => life.change(Change::StartStep(step(effect, StepStatus::Running))),
        (28..=36, Some(step)) if step.status == StepStatus::Approved => {
            life.change(Change::ResumeStep(Step { status: StepStatus::Running, ..step }))
        }
        (28..=36, Some(step)) => life.change(answered(step, Outcome::Data)),
        (41, _) => life.change(Change::HearSteering),
        (28..=40, _) => life.type_a_word(),
        _ => life.give(RunInput::Claim),
    }
}

/// Calls `check` after each input, with the state before it. Every life ends, if only by a cancel.
fn lives(check: impl Fn(&RunState, &Life)) -> impl Iterator<Item = Life> {
    (0..LIVES).map(move |seed| {
        let mut random = StdRng::seed_from_u64(seed);
        let parent = Source::Parent { ancestors: vec![RunId::generate()] };
        let mut life = Life::begin(if seed % 2 == 0 { Source::User } else { parent });
        for _ in 0..INPUTS {
            let before = life.run.clone();
            let _ = something_happens(&mut life, &mut random);
            check(&before, &life);
        }
        life.give(RunInput::Cancel).unwrap();
        life
    })
}

fn whole_lives() -> impl Iterator<Item = Life> {
    lives(|_, _| {})
}

fn is_terminal(event: &Event) -> bool {
    matches!(event, Event::RunCompleted { .. } | Event::RunFailed { .. } | Event::RunCancelled)
}

#[test]
fn the_lives_reach_every_event_and_every_kind_of_end() {
    let (mut kinds, mut codes) = (HashSet::new(), HashSet::new());
    for life in whole_lives() {
        kinds.extend(life.events.iter().map(Event::kind));
        codes.extend(life.error().map(|error| format!("{:?}", error.code)));
    }
    assert_eq!((kinds.len(), codes.len()), (11, 5), "{kinds:?} {codes:?}");
}

#[test]
fn a_run_ends_once_with_its_last_event_and_its_parent_hears_once() {
    for Life { run, events, news, .. } in whole_lives() {
        assert_eq!(events.iter().position(is_terminal), Some(events.len() - 1), "{events:#?}");
        let ends = news.iter().filter(|news| matches!(news, ChildNews::Ended { .. })).count();
        assert_eq!(ends, usize::from(run.parent().is_some()));
    }
}

#[test]
fn each_step_that_starts_finishes_once() {
    for Life { events, .. } in whole_lives() {
        let mut open = HashSet::new();
        for event in &events {
            match event {
                Event::StepStarted { step } => assert!(open.insert(step.id), "{events:#?}"),
                Event::StepFinished { step } => assert!(open.remove(&step.id), "{events:#?}"),
                _ => {}
            }
        }
        assert!(open.is_empty(), "{events:#?}");
    }
}

#[test]
fn a_draft_is_completed_or_discarded_by_the_attempt_that_wrote_it() {
    for Life { events, .. } in whole_lives() {
        let mut has_draft = false;
        for event in &events {
            match event {
                Event::TextDelta { .. } => has_draft = true,
                Event::DraftDiscarded { .. }
                | Event::UiDiscarded { .. }
                | Event::RunCompleted { .. } => has_draft = false,
                Event::RunStarted { .. } => assert!(!has_draft, "{events:#?}"),
                _ => {}
            }
        }
        assert!(!has_draft, "{events:#?}");
    }
}

#[test]
fn a_run_that_may_have_written_is_never_offered_for_a_retry() {
    for life in whole_lives() {
        let wrote = |event: &Event| matches!(event, Event::StepFinished { step } if step.may_have_written());
        let is_retryable = life.error().is_some_and(|error| error.retryable);
        assert!(!(is_retryable && life.events.iter().any(wrote)), "{:#?}", life.events);
    }
}

#[test]
fn what_holds_after_every_input() {
    let check = |before: &RunState, Life { run, now, .. }: &Life| {
        assert!(!before.status.is_finished() || run == before, "a finished run changed");
        assert!(run.leases_lost <= MAX_LOST_LEASES && run.ran_for >= before.ran_for);
        let has_started = before.status != RunStatus::Running && run.status == RunStatus::Running;
        assert_eq!(run.attempt, before.attempt + i32::from(has_started));
        let waits = matches!(run.status, RunStatus::Queued | RunStatus::WaitingApproval);
        assert_eq!(run.expires_at.is_some(), waits, "{run:#?}");
        if run.status == RunStatus::Queued {
            assert!(!run.open_steps.iter().any(Step::is_write_under_way), "it would be sent again");
        }
        let stale = RunInput::Write { attempt: run.attempt - 1, write: &Write::default() };
        assert!(matches!(advance(run, stale, TIMEOUTS, *now), Err(Error::LeaseLost)));
    };
    lives(check).for_each(drop);
}

#[test]
fn every_event_reads_back_as_it_was_written() {
    for (Life { run, events, .. }, seq) in whole_lives().take(300).zip(1..) {
        for event in events {
            let written = NumberedEvent { seq, run_id: Some(run.id), event };
            let json = serde_json::to_value(&written).unwrap();
            assert_eq!(json["type"], written.event.kind());
            assert_eq!(serde_json::from_str::<NumberedEvent>(&json.to_string()).unwrap(), written);
        }
    }
}
