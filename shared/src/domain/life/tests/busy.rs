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

/// Carries out what the rules ask for, as the engine does. Commands are numbered as they are sent.
#[derive(Default)]
struct Conversation {
    active: Option<Life>,
    /// Each with whether it steers.
    line: Vec<(usize, bool)>,
    sent: usize,
    fates: Vec<(usize, Fate)>,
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
                life.give(RunInput::Cancel).unwrap();
                self.settle();
                self.start(number);
            }
        }
    }

    fn start(&mut self, number: usize) {
        assert!(self.active.replace(Life::begin(Source::User)).is_none(), "two runs overlap");
        self.fates.push((number, Fate::Ran));
    }

    fn leave_line(&mut self, which: impl Fn((usize, bool)) -> bool, fate: Fate) {
        let leaving = self.line.extract_if(.., |waiting| which(*waiting));
        self.fates.extend(leaving.map(|(number, _)| (number, fate)));
    }

    fn settle(&mut self) {
        let Some(life) = &mut self.active else { return };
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
    let mut reached = HashSet::new();
    for seed in 0..DIALOGS {
        let (mut random, mut dialog) = (StdRng::seed_from_u64(seed), Conversation::default());
        for _ in 0..MOVES {
            match (random.random_range(0..20), &mut dialog.active) {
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
        dialog.active.iter_mut().for_each(|life| drop(life.give(RunInput::Cancel).unwrap()));
        dialog.settle();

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
}
