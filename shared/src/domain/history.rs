//! A dialog's earlier turns, as an agent is reminded of them.

use super::dialog::Content;
use super::pending::SteeringMessage;
use super::preview::Preview;
use super::run::{RunError, RunStatus};
use super::step::Step;

/// A command, what its run did, and its answer.
#[derive(Clone, Debug)]
pub struct PastTurn {
    /// Counts from 1.
    pub number: u32,
    pub asked: Content,
    /// Its own in order, and then the writes of the runs that it delegated to. Retention deletes them.
    pub steps: Vec<PastStep>,
    /// What the user added while it ran.
    pub steering: Vec<SteeringMessage>,
    pub answer: Option<Content>,
    pub status: RunStatus,
    pub error: Option<RunError>,
}

#[derive(Clone, Debug)]
pub struct PastStep {
    /// Counts from 1. A delegated run's step has none.
    pub number: Option<u64>,
    pub step: Step,
    pub has_result: bool,
    /// `None` also for a large result that version 0.1.0 stored.
    pub result: Option<Preview>,
}

/// What the agent's model wrote about the turns from the first to `through_turn`.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub through_turn: u32,
    pub text: String,
}
