//! What holds of a dialog whose user goes on sending while its runs live their lives.

use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::properties::something_happens;
use super::*;

const DIALOGS: u64 = 1000;
const MOVES: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Fate {
    Refused,
    Ran,
    Merged,
    Denied,
    Withdrawn,
}

#[derive(Default)]
struct Turn {
    /// The writes that have gone out to their tools.
    sent_writes: HashSet<StepId>,
    /// Those that its events report.
    reported_writes: Vec<Step>,
}

fn writes_in(events: &[Event]) -> Vec<Step> {
    let write = |event: &Event| match event {
        Event::StepFinished { step } if step.may_have_written() => Some(step.clone()),
        _ => None,
    };
    events.iter().filter_map(write).collect()
}

/// Carries out what the rules ask for, as the engine does. Commands are numbered as they are sent.
#[derive(Default)]
struct Conversation {
    active: Option<Life>,
    /// Each with whether it steers.
    line: Vec<(usize, bool)>,
    sent: usize,
    fates: Vec<(usize, Fate)>,
    history: Vec<Turn>,
    /// The writes that the last refusal of an edit has listed.
    shown: Vec<StepId>,
    replaced_writes: usize,
}

impl Conversation {
    fn send(&mut self, when_busy: WhenBusy) {
        let (number, command) = (self.sent, Input::Message { text: "yes".into() }.into());
        self.sent += 1;
        let Some(life) = &mut self.active else { return self.start(number) };
        match when_busy.action(&command, &life.run, life.now) {
            BusyAction::Refuse => self.fates.push((number, Fate::Refused)),
            BusyAction::Wait { steers } => {
                let is_open = life.run.status == RunStatus::WaitingApproval
                    && life.run.expires_at > Some(life.now);
                assert!(!(steers && is_open), "a message passed an open approval");
                self.line.push((number, steers));
            }
            BusyAction::Deny(step_id) => {
                let answer = ApprovalAnswer::new(Decision::Deny, Some("yes".into()));
                life.give(RunInput::Decide { step_id, answer, roles: Vec::new() }).unwrap();
                self.line.push((number, true));
                self.leave_line(|(_, steers)| steers, Fate::Denied);
                self.settle();
            }
            BusyAction::Interrupt => {
                self.stop();
                self.start(number);
            }
        }
    }

    /// Edits or regenerates a turn with `interrupt`, and confirms the writes that were last shown.
    fn replace(&mut self, turn: usize) {
        let number = self.sent;
        self.sent += 1;
        let later = self.history[turn..].iter();
        let mut writes = Vec::from_iter(later.flat_map(|it| it.reported_writes.clone()));
        if let Some(life) = &self.active {
            // On a copy, since a refusal rolls the stop back.
            let mut copy =
                Life { run: life.run.clone(), now: life.now, ..Life::begin(Source::User) };
            copy.give(RunInput::Cancel).unwrap();
            writes.extend(writes_in(&copy.events));
        }
        if !ConfirmedWrites::new(true, Some(self.shown.clone())).cover(&writes) {
            self.shown = writes.iter().map(|write| write.id).collect();
            self.fates.push((number, Fate::Refused));
            return;
        }
        self.stop();
        for id in self.history.drain(turn..).flat_map(|it| it.sent_writes) {
            assert!(self.shown.contains(&id), "a write left the history unseen");
            self.replaced_writes += 1;
        }
        self.start(number);
    }

    fn stop(&mut self) {
        if let Some(life) = &mut self.active {
            life.give(RunInput::Cancel).unwrap();
        }
        self.settle();
    }

    fn start(&mut self, number: usize) {
        assert!(self.active.replace(Life::begin(Source::User)).is_none(), "two runs overlap");
        self.fates.push((number, Fate::Ran));
        self.history.push(Turn::default());
    }

    fn leave_line(&mut self, which: impl Fn((usize, bool)) -> bool, fate: Fate) {
        let leaving = self.line.extract_if(.., |waiting| which(*waiting));
        self.fates.extend(leaving.map(|(number, _)| (number, fate)));
    }

    fn settle(&mut self) {
        let Some(life) = &mut self.active else { return };
        let turn = self.history.last_mut().unwrap();
        let under_way = life.run.open_steps.iter().filter(|step| step.is_write_under_way());
        turn.sent_writes.extend(under_way.map(|step| step.id));
        turn.reported_writes = writes_in(&life.events);
        let (status, effects) = (life.run.status, std::mem::take(&mut life.for_the_line));
        for effect in effects {
            if matches!(effect, RunEffect::MergeSteering) {
                assert_eq!(status, RunStatus::Running, "no model would hear them");
                self.leave_line(|(_, steers)| steers, Fate::Merged);
            } else {
                assert_eq!(status, RunStatus::Cancelled, "nobody asked to withdraw them");
                self.leave_line(|_| true, Fate::Withdrawn);
            }
        }
        if status.is_finished() {
            self.active = None;
            if !self.line.is_empty() {
                assert_ne!(status, RunStatus::Cancelled, "a command would start unasked");
                let (next, _) = self.line.remove(0);
                self.start(next);
            }
        }
    }
}

#[test]
fn every_command_has_one_fate_and_none_is_answered_before_an_earlier_one_of_its_kind() {
    use WhenBusy::{Interrupt, Queue, Reject, Steer};
    let (mut reached, mut replaced_writes) = (HashSet::new(), 0);
    for seed in 0..DIALOGS {
        let (mut random, mut dialog) = (StdRng::seed_from_u64(seed), Conversation::default());
        for _ in 0..MOVES {
            match (random.random_range(0..20), &mut dialog.active) {
                (4, _) if !dialog.history.is_empty() => {
                    dialog.replace(random.random_range(0..dialog.history.len()));
                }
                (0..=2, _) | (_, None) => {
                    let ways = [Reject, Queue, Queue, Steer, Steer, Steer, Interrupt];
                    dialog.send(*ways.choose(&mut random).unwrap());
                }
                (3, _) => {
                    let chosen = dialog.line.choose(&mut random).copied();
                    dialog.leave_line(|waiting| Some(waiting) == chosen, Fate::Withdrawn);
                }
                (_, Some(life)) => drop(something_happens(life, &mut random)),
            }
            dialog.settle();
        }
        dialog.stop();
        replaced_writes += dialog.replaced_writes;

        let numbers = |wanted: &[Fate]| {
            let fates = dialog.fates.iter().filter(|(_, fate)| wanted.contains(fate));
            Vec::from_iter(fates.map(|(number, _)| *number))
        };
        assert!(numbers(&[Fate::Ran]).is_sorted(), "{:?}", dialog.fates);
        assert!(numbers(&[Fate::Merged, Fate::Denied]).is_sorted(), "{:?}", dialog.fates);
        dialog.fates.sort_by_key(|(number, _)| *number);
        assert!(dialog.fates.iter().map(|(number, _)| *number).eq(0..dialog.sent));
        reached.extend(dialog.fates.iter().map(|(_, fate)| *fate));
    }
    assert_eq!(reached.len(), 5, "{reached:?}");
    assert_ne!(replaced_writes, 0, "no edit went back over a write");
}
