//! `surfaced run`: tasks for a running server, with nobody at the keyboard.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use backon::{ConstantBuilder, Retryable};
use futures::{StreamExt, TryStreamExt};
use serde_json::json;
use surfaced_shared::config::read_text;
use surfaced_shared::domain::{Run, RunResult, RunStatus};
use surfaced_shared::json::word;

use super::chat::harmless;
use super::output::print;
use super::remote::{Remote, with_advice};
use crate::endpoint::{Endpoint, OverQuota};

/// The longest that a quota is waited out. One of tokens a day is not.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub(super) struct Options {
    /// The task
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    task: Option<String>,
    /// A file with one task on each line
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// [default: the server's default agent]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// How many tasks run at once
    #[arg(long, value_name = "N", default_value = "4")]
    parallel: std::num::NonZeroUsize,
    /// Print each task and its whole run as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: Remote,
}

pub(super) async fn run(
    Options { task, file, agent, parallel, json, remote }: Options,
) -> Result<()> {
    let (endpoint, mut tasks) = (remote.endpoint()?, Vec::from_iter(task));
    if let Some(file) = &file {
        let text = read_text(file)?;
        tasks.extend(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into));
        ensure!(!tasks.is_empty(), "{} has no task", file.display());
    }
    endpoint.get::<serde_json::Value>(&["me"]).await.map_err(with_advice)?;

    let (total, mut unfinished) = (tasks.len(), 0);
    let perform = async |(number, task): (usize, &String)| {
        let tell = |news: &str| eprintln!("[{number}/{total}] {}", harmless(news));
        let outcome = perform(&endpoint, json!({ "text": task, "agent": agent }), &tell).await;
        tell(&outcome.as_ref().map_or_else(|error| format!("{error:#}"), verdict));
        (task.clone(), outcome)
    };
    let mut outcomes =
        futures::stream::iter((1..).zip(&tasks)).map(perform).buffered(parallel.get());
    while let Some((task, outcome)) = outcomes.next().await {
        let (run, error) =
            (outcome.as_ref().ok(), outcome.as_ref().err().map(|error| format!("{error:#}")));
        unfinished += usize::from(run.is_none_or(|run| run.status != RunStatus::Completed));
        match run.and_then(|run| run.result.as_ref()) {
            _ if json => print(json!({ "task": task, "run": run, "error": error }))?,
            Some(result) if file.is_some() => {
                print(harmless(&format!("# {task}\n{}\n", answer(result))))?
            }
            Some(result) => print(harmless(&answer(result)))?,
            None => {}
        }
    }
    ensure!(unfinished == 0, "{unfinished} of {total} did not complete");
    Ok(())
}

/// The run once it has ended, or waits for an approval that nobody here can give.
async fn perform(
    endpoint: &Endpoint,
    generation: serde_json::Value,
    tell: &dyn Fn(&str),
) -> Result<Run> {
    let wait_for_quota = |error: &anyhow::Error, _| {
        error.downcast_ref().map(|OverQuota(wait, _)| *wait).filter(|wait| *wait <= LONGEST_WAIT)
    };
    let Run { id, .. } = (|| endpoint.post(&["generations"], generation.clone()))
        .retry(ConstantBuilder::new().without_max_times())
        .adjust(wait_for_quota)
        .notify(|error, _| tell(&format!("waiting: {error}")))
        .await?;
    let mut events = endpoint.events("runs", id, 0);
    while let Some(event) = events.try_next().await? {
        match event["type"].as_str() {
            Some("run.queued") => tell(&format!("queued as {id}")),
            Some("run.started") => tell("running"),
            Some("step.started") => tell(event["step"]["title"].as_str().unwrap_or_default()),
            Some("approval.requested") => break,
            _ => {}
        }
    }
    endpoint.get(&["runs", &id.to_string()]).await
}

/// The prose, and then any A2UI as a line of JSON.
fn answer(RunResult { text, a2ui, .. }: &RunResult) -> String {
    if a2ui.is_empty() {
        text.clone()
    } else {
        format!("{text}\n{}", json!(a2ui)).trim_start().into()
    }
}

fn verdict(run: &Run) -> String {
    match (&run.error, &run.approval) {
        (Some(error), _) => format!("failed: {}: {}", word(&error.code), error.message),
        (_, Some(approval)) => {
            format!(
                "waits for the approval {} of `{}`: {}",
                approval.id, approval.tool, approval.title
            )
        }
        _ => word(&run.status),
    }
}
