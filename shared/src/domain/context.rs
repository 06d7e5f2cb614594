//! All that an attempt at a run starts from.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use surfaced_catalog::{Catalog, RawJson, Surfaces};

use super::command::Request;
use super::ids::{DialogId, RunId};
use super::owner::Identity;
use super::pending::SteeringMessage;
use super::step::{PlanItem, StepRecord};
use super::surfaces::Placement;

/// One attempt's right to write to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lease {
    pub run_id: RunId,
    pub dialog_id: DialogId,
    pub attempt: i32,
}

pub struct RunContext {
    pub lease: Lease,
    pub caller: Identity,
    pub agent: String,
    pub catalog: Arc<Catalog>,
    /// False for a one-shot generation and a delegated run.
    pub is_listed: bool,
    /// The number of its turn in the dialog, from 1.
    pub turn: u32,
    pub request: Request,
    /// Of large or older ones it has only the ids and sizes.
    pub surfaces: Surfaces,
    pub placements: Vec<Placement>,
    /// The dialog's, and what earlier attempts have set in its place.
    pub task_state: Value,
    pub new_task_state: Option<Value>,
    pub plan: Vec<PlanItem>,
    /// What earlier attempts did.
    pub steps: Vec<StepRecord>,
    /// What earlier attempts have heard from the user.
    pub steering: Vec<SteeringMessage>,
    /// The latest that users and tools brought into the dialog.
    pub trusted_urls: Vec<String>,
    /// The running time of earlier attempts.
    pub ran_for: Duration,
    pub background: Background,
}

impl RunContext {
    /// The run that has delegated to all others, or else this one.
    pub fn first_run(&self) -> RunId {
        *self.request.source.ancestors().first().unwrap_or(&self.lease.run_id)
    }
}

/// What features add to a run's context.
#[derive(Debug, Default)]
pub struct Background {
    /// Lists for the agent to read, each under its title.
    pub sections: Vec<(&'static str, Value)>,
    pub pictures: Vec<Picture>,
    /// Data that came with a message. A reply refers to it as the result of step 0.
    pub message_data: Option<RawJson>,
    /// URLs that the agent may show.
    pub trusted_urls: Vec<String>,
}

impl Background {
    /// An empty list is left out.
    pub fn add_section(&mut self, title: &'static str, list: Value) {
        if list.get(0).is_some() {
            self.sections.push((title, list));
        }
    }

    pub fn section(&self, title: &str) -> Option<&Value> {
        self.sections.iter().find(|(known, _)| *known == title).map(|(_, list)| list)
    }
}

/// A picture that the user has attached, or that a tool has returned.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub media_type: String,
    pub base64: Arc<str>,
}
