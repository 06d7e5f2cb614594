//! `surfaced runs`: any user's runs, for the operator.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;
use surfaced_shared::domain::{Error, Rating, RequestId, RunId, RunStatus};
use surfaced_shared::engine::Engine;
use surfaced_shared::json::word;
use surfaced_shared::store::inspect::{self, RunFilter, RunSummary};
use surfaced_shared::store::runs;

use super::eval::from_run;
use super::output::print;
use super::table::{Format, time};
use super::timeline::describe;

#[derive(Subcommand)]
pub(super) enum Command {
    /// List runs, newest first
    List {
        #[command(flatten)]
        which: Which,
        #[arg(long, default_value_t = 50)]
        limit: u32,
        #[command(flatten)]
        format: Format,
    },
    /// Show the newest run that matches: its model requests, steps, refused replies and errors
    Show {
        #[command(flatten)]
        which: Which,
        /// Also print the prompts that were kept, and all of each tool's result
        #[arg(long)]
        full: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Print the newest run that matches as a case for `eval`, with its tools' answers
    #[command(group(some_choice()))]
    Case(Which),
    /// Cancel every unfinished run that matches
    #[command(group(some_choice()))]
    Cancel(Which),
}

#[derive(Args)]
pub(super) struct Which {
    /// A run's id
    id: Option<RunId>,
    /// From a reply's X-Request-Id, an error or a log line
    #[arg(long, value_name = "ID")]
    request_id: Option<RequestId>,
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Such as queued, running, waiting_approval or failed
    #[arg(long, value_parser = status)]
    status: Option<RunStatus>,
    /// What its user thought of it: up or down
    #[arg(long, value_parser = rating)]
    rating: Option<Rating>,
    /// Such as 90s, 15m or 2days
    #[arg(long, value_name = "AGE", value_parser = age)]
    older_than: Option<Duration>,
    #[arg(long, value_name = "AGE", value_parser = age)]
    newer_than: Option<Duration>,
}

/// So that a bare `runs cancel` cannot end everything.
fn some_choice() -> ArgGroup {
    let choices = [
        "id",
        "request_id",
        "user",
        "tenant",
        "agent",
        "status",
        "rating",
        "older_than",
        "newer_than",
    ];
    ArgGroup::new("choice").args(choices).required(true).multiple(true)
}

fn status(text: &str) -> serde_json::Result<RunStatus> {
    serde_json::from_value(text.into())
}

fn rating(text: &str) -> serde_json::Result<Rating> {
    serde_json::from_value(text.into())
}

/// In whole milliseconds, since Postgres has no nanoseconds.
fn age(text: &str) -> Result<Duration> {
    Ok(Duration::from_millis(humantime::parse_duration(text)?.as_millis().try_into()?))
}

impl From<Which> for RunFilter {
    fn from(which: Which) -> Self {
        let Which { id, request_id, user, tenant, agent, status, rating, older_than, newer_than } =
            which;
        let only_unfinished = false;
        Self {
            id,
            request_id,
            tenant,
            user,
            agent,
            status,
            rating,
            older_than,
            newer_than,
            only_unfinished,
        }
    }
}

pub(super) async fn run(engine: &Engine, command: Command) -> Result<()> {
    match command {
        Command::List { which, limit, format } => {
            list(&inspect::find_runs(&mut engine.db(), &which.into(), limit).await?, format)
        }
        Command::Show { which, full, format } => {
            let found = inspect::find_runs(&mut engine.db(), &which.into(), 1).await?;
            let run = engine.inspect_run(found.first().context("no run matches")?.id).await?;
            print(if format.json { format!("{:#}", json!(run)) } else { describe(&run, full) })
        }
        Command::Case(which) => {
            let mut db = engine.db();
            let found = inspect::find_runs(&mut db, &which.into(), 1).await?;
            let found = found.first().context("no run matches")?;
            let run = runs::get(&mut db, &found.owner(), found.id).await?;
            print(from_run::case_of(&mut db, &engine.config, &run).await?)
        }
        Command::Cancel(which) => cancel(engine, which.into()).await,
    }
}

fn list(runs: &[RunSummary], format: Format) -> Result<()> {
    let header = ["RUN", "CREATED", "USER", "AGENT", "STATUS", "ERROR"];
    let row = |run: &RunSummary| {
        [
            run.id.to_string(),
            time(run.created_at),
            format!("{}/{}", run.tenant, run.user),
            run.agent.clone(),
            word(&run.status),
            run.error.as_ref().map(|error| word(&error.code)).unwrap_or_default(),
        ]
    };
    format.print(json!(runs), header, runs.iter().map(row))
}

async fn cancel(engine: &Engine, filter: RunFilter) -> Result<()> {
    let runs = inspect::find_runs(
        &mut engine.db(),
        &RunFilter { only_unfinished: true, ..filter },
        u32::MAX,
    )
    .await?;
    if runs.is_empty() {
        bail!("no unfinished run matches");
    }
    for run in runs {
        match engine.cancel(&run.owner(), run.id).await {
            // Its dialog has just been deleted.
            Err(Error::NotFound) => {}
            ended => print(format!("{}  {}", run.id, word(&ended?.status)))?,
        }
    }
    engine.bus.flush().await;
    Ok(())
}
