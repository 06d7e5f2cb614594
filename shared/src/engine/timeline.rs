//! The whole story of a run, for the console and for `surfaced runs show`.

use chrono::{DateTime, SubsecRound, Utc};
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::storage::Storage;
use crate::domain::{
    Error, FailureCode, Money, Record, RecordDetail, Result, RunId, Step, StepRecord, Usage,
    time_of,
};
use crate::store::inspect::{self, AttemptRecord, RefusedReplyRow, RunReport};
use crate::store::{records, steps};

#[derive(Debug, Serialize)]
pub struct InspectedRun {
    #[serde(flatten)]
    pub report: RunReport,
    /// How often it began again because its worker was lost or stopped.
    pub restarts: usize,
    /// With delegated runs, and with all that was asked on its behalf.
    pub total_usage: Usage,
    pub total_cost: Option<Money>,
    /// Oldest first.
    pub timeline: Vec<TimelineEntry>,
}

#[derive(Debug, Serialize)]
pub struct TimelineEntry {
    pub at: DateTime<Utc>,
    /// Orders those of one millisecond.
    #[serde(skip)]
    id: Uuid,
    #[serde(flatten)]
    pub event: TimelineEvent,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Value>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TimelineEvent {
    /// A worker has taken the run.
    Work {
        begins: WorkStart,
        /// Only a restart raises it.
        attempt: usize,
        worker: String,
        seconds: Option<f64>,
        ended_as: Option<String>,
    },
    Step {
        step: Box<Step>,
        result: Option<Value>,
        seconds: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        delegated: Option<Box<InspectedRun>>,
    },
    RefusedReply {
        code: FailureCode,
        reply: String,
        faults: Value,
    },
    #[serde(untagged)]
    Record(RecordDetail),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkStart {
    Started,
    /// After a wait, such as for an approval.
    Resumed,
    Restarted,
}

impl Storage {
    /// It knows no owner, and holds what no end user may see.
    pub async fn inspect_run(&self, id: RunId) -> Result<InspectedRun> {
        let report = inspect::report_run(&mut self.db(), id).await?;
        let (times, records): (Vec<_>, Vec<_>) = (records::of_run(&mut self.db(), id).await?)
            .into_iter()
            .partition(|record| matches!(record.detail, RecordDetail::ToolTime { .. }));
        let requests = || records.iter().filter_map(Record::request);
        let mut costs = Vec::from_iter(requests().filter_map(|request| request.cost));
        // A run of release 0.1.0 has its tokens, and no records.
        let mut total_usage = match requests().next() {
            Some(_) => requests().map(|request| request.usage).sum(),
            None => report.run.usage,
        };

        let (mut timeline, restarts) = work_of(&report.attempts);
        let all_steps = steps::records(&mut self.db(), id).await?;
        for StepRecord { step, result } in all_steps {
            let delegated = match step.child_run_id {
                Some(child) => self.inspect_child(child).await?,
                None => None,
            };
            if let Some(child) = &delegated {
                total_usage += child.total_usage;
                costs.extend(child.total_cost);
            }
            let seconds = times.iter().rev().find_map(|record| match record.detail {
                RecordDetail::ToolTime { step_id, seconds } if step_id == step.id => Some(seconds),
                _ => None,
            });
            let seconds = seconds.or_else(|| {
                let child = &delegated.as_ref()?.report.run;
                Some((child.finished_at? - child.created_at).as_seconds_f64())
            });
            let (id, result) = (step.id.0, result.map(|result| result.parse()));
            let step = Box::new(step.for_clients());
            timeline.push(entry(id, TimelineEvent::Step { step, result, seconds, delegated }));
        }
        timeline
            .extend(inspect::refused_replies(&mut self.db(), id).await?.into_iter().map(refusal));
        timeline.extend(records.into_iter().map(|Record { id, detail, prompt }| TimelineEntry {
            prompt,
            ..entry(id.0, TimelineEvent::Record(detail))
        }));
        timeline.sort_by_key(|entry| (entry.at.trunc_subsecs(3), entry.id));

        let total_cost = (!costs.is_empty()).then(|| costs.into_iter().sum());
        Ok(InspectedRun { report, restarts, total_usage, total_cost, timeline })
    }

    /// `None` if it is gone, while its step has stayed.
    fn inspect_child(
        &self,
        id: RunId,
    ) -> futures::future::BoxFuture<'_, Result<Option<Box<InspectedRun>>>> {
        Box::pin(async move {
            match self.inspect_run(id).await {
                Err(Error::NotFound) => Ok(None),
                child => Ok(Some(Box::new(child?))),
            }
        })
    }
}

fn entry(id: Uuid, event: TimelineEvent) -> TimelineEntry {
    TimelineEntry { at: time_of(id), id, event, prompt: None }
}

/// With the number of restarts.
fn work_of(attempts: &[AttemptRecord]) -> (Vec<TimelineEntry>, usize) {
    let (mut entries, mut restarts, mut begins) = (Vec::new(), 0, WorkStart::Started);
    for AttemptRecord { worker, started_at, ended_at, ended_as } in attempts {
        restarts += usize::from(begins == WorkStart::Restarted);
        let event = TimelineEvent::Work {
            begins,
            attempt: restarts + 1,
            worker: worker.clone(),
            seconds: ended_at.map(|end| (end - *started_at).as_seconds_f64()),
            ended_as: ended_as.clone(),
        };
        entries.push(TimelineEntry { at: *started_at, ..entry(Uuid::nil(), event) });
        begins = match ended_as.as_deref() {
            Some("lease_lost" | "handed_back") => WorkStart::Restarted,
            _ => WorkStart::Resumed,
        };
    }
    (entries, restarts)
}

/// Release 0.1.0 stored neither an id nor the places of the faults.
fn refusal(row: RefusedReplyRow) -> TimelineEntry {
    let RefusedReplyRow { id, created_at, rejection, reply, faults } = row;
    let in_words = || rejection.problems.iter().map(|words| json!({ "message": words })).collect();
    let faults = faults.unwrap_or_else(in_words);
    let event = TimelineEvent::RefusedReply { code: rejection.code, reply: reply.0, faults };
    match id {
        Some(id) => entry(id.0, event),
        None => TimelineEntry { at: created_at, ..entry(Uuid::max(), event) },
    }
}
