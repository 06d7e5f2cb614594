//! What is noted about a run for its operator. Records change nothing in the run's life.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ids::{RecordId, RunId, StepId};
use super::money::{Money, Price};
use super::owner::Owner;
use super::run::Usage;

#[derive(Clone, Debug)]
pub struct Record {
    /// Made when the thing began, so it places the record in time.
    pub id: RecordId,
    pub detail: RecordDetail,
    /// What was sent and received, if prompts are kept.
    pub prompt: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RecordDetail {
    Context(ContextReport),
    ModelRequest(ModelRequest),
    /// How long a step's tool took, with its check.
    ToolTime {
        step_id: StepId,
        seconds: f64,
    },
    RendererError {
        error: Value,
    },
    /// Why the command had to wait before it became a run.
    QuotaRefusal {
        detail: String,
    },
}

impl Record {
    pub fn new(detail: RecordDetail) -> Self {
        Self { id: RecordId::generate(), detail, prompt: None }
    }

    pub fn request(&self) -> Option<&ModelRequest> {
        if let RecordDetail::ModelRequest(request) = &self.detail { Some(request) } else { None }
    }

    /// The tokens of those that count toward their run's own `usage`.
    pub fn usage_of_run<'r>(records: impl IntoIterator<Item = &'r Self>) -> Usage {
        let requests = records.into_iter().filter_map(Self::request);
        let own = requests.filter(|it| matches!(it.purpose, Purpose::Answer | Purpose::Summary));
        own.map(|request| request.usage).sum()
    }
}

/// One request to a model. A retry is a request of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelRequest {
    pub purpose: Purpose,
    pub model: String,
    /// How often it had been sent before.
    pub retry: u32,
    pub ended_as: RequestEnd,
    /// The HTTP status of the provider's answer.
    pub status: Option<u16>,
    /// Why it failed, in the provider's words if it had any.
    pub error: Option<String>,
    /// The provider's own name for its response.
    pub response_id: Option<String>,
    pub seconds: f64,
    pub first_output_seconds: Option<f64>,
    pub usage: Usage,
    /// Whether the provider did not give all of these counts.
    pub estimated: bool,
    pub cost: Option<Money>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Answer,
    Summary,
    Lesson,
    Embedding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestEnd {
    #[default]
    Answered,
    Failed,
    /// We stopped listening, as when the run was cancelled.
    CutOff,
}

/// A model as the ledger knows it.
#[derive(Clone, Debug, Default)]
pub struct PricedModel {
    pub name: String,
    pub price: Option<Price>,
}

impl PricedModel {
    /// A request that was answered, of which only the tokens are known.
    pub fn request(&self, usage: Usage, cache_writes: u32) -> ModelRequest {
        let cost = self.price.map(|price| price.of(usage, cache_writes));
        ModelRequest { model: self.name.clone(), usage, cost, ..ModelRequest::default() }
    }

    /// For an adapter that makes its requests itself, and reports their tokens.
    pub fn record(&self, usage: Usage) -> Record {
        Record::new(RecordDetail::ModelRequest(self.request(usage, 0)))
    }
}

/// One request to an embedding model.
pub struct Embedding<'a> {
    /// `None` for work that is no user's.
    pub owner: Option<&'a Owner>,
    pub agent: &'a str,
    pub model: &'a str,
    pub price: Option<Price>,
    /// The run that led to it.
    pub run_id: Option<RunId>,
    pub tokens: u32,
    pub is_estimate: bool,
    pub took: Duration,
}

/// What the planner put into one prompt. Tokens are our own estimates.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ContextReport {
    pub tokens: usize,
    pub budget_tokens: usize,
    pub rules_and_tools_tokens: usize,
    pub kept_turns: Option<RangeInclusive<u32>>,
    pub summarised_turns: Option<RangeInclusive<u32>>,
    pub left_out_turns: Option<RangeInclusive<u32>>,
    /// Those of the kept turns that lost their middle.
    pub shortened_turns: Vec<u32>,
    /// The steps of this run whose results are shown in part.
    pub shortened_steps: Vec<StepId>,
    /// The room for each section of data, if they did not all fit.
    pub data_cut_to_bytes: Option<usize>,
    pub left_out_pictures: usize,
    /// Whether it holds what a search has found in turns that are not shown.
    pub recalled: bool,
    /// The last turn of the summary that is now due.
    pub summary_due: Option<u32>,
}

/// A reply that failed its checks, as only operators see it.
#[derive(Debug)]
pub struct RefusedReply {
    pub id: RecordId,
    pub text: String,
    /// Each with its place, such as the line of an outline.
    pub faults: Value,
}
