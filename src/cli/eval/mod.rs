//! `surfaced eval`: tries cases, or a list of requests, on an agent.

mod answers;
mod case;
pub(super) mod from_run;
mod judge;
mod junit;
mod report;
mod requests;
mod sandbox;
mod trial;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt};
use indicatif::{ProgressBar, ProgressStyle};
use surfaced_shared::config::Config;
use surfaced_shared::domain::{Identity, Owner};

use super::table::{Format, inert};
use crate::Surfaced;
use case::Case;
use report::Report;
use sandbox::Sandbox;
use trial::Tried;

const CASES_AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub(super) struct Eval {
    /// Cases in a .toml file. Any other file has one request a line, and # begins a comment
    file: PathBuf,
    /// Give it twice to compare two agents on the cases [default: the default agent]
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<String>,
    /// basic, rich, or a name in the config [default: the agent's first, or basic]
    #[arg(long, value_name = "NAME")]
    catalog: Option<String>,
    /// Whom the tools are called for
    #[arg(long, value_name = "NAME", default_value = "eval")]
    user: String,
    #[arg(long, value_name = "NAME", default_value = Owner::DEFAULT_TENANT)]
    tenant: String,
    /// A role for `allow` rules. May be repeated
    #[arg(long = "role", value_name = "NAME")]
    roles: Vec<String>,
    /// How many times to try each
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// How many to try at once [default: 4 cases, or 1 request]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Try only this case. May be repeated
    #[arg(long = "case", value_name = "NAME")]
    only: Vec<String>,
    /// The share of its repeats that a case must pass, from 0 to 1 [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pass_rate: Option<f64>,
    /// Compare the cases with a report that --json printed earlier
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Also write the cases' results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

fn share(text: &str) -> Result<f64> {
    let share = text.parse()?;
    ensure!(0.0 < share && share <= 1.0, "it must be above 0 and at most 1, such as 0.8");
    Ok(share)
}

pub(super) async fn run(project: Surfaced, config: Config, eval: Eval) -> Result<()> {
    let has_cases = eval.file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
    if !has_cases {
        let compares = eval.agents.len() > 1 || eval.against.is_some();
        let judges = !eval.only.is_empty() || eval.pass_rate.is_some() || eval.junit.is_some();
        ensure!(
            !compares && !judges,
            "--case, --pass-rate, --against, --junit and a second --agent need a .toml file of cases"
        );
        let cases = requests::read(&eval.file)?;
        let results = try_all(project, config, &eval, &cases, 1).await?;
        return requests::report(&results, eval.format);
    }
    let cases = case::read(&eval.file, &eval.only)?;
    let earlier = eval.against.as_deref().map(report::read_earlier).transpose()?;
    let results = try_all(project, config, &eval, &cases, CASES_AT_ONCE).await?;
    let report = Report::new(&results, eval.pass_rate.unwrap_or(1.0), earlier.as_deref());
    report.print(eval.format)?;
    if let Some(file) = &eval.junit {
        junit::write(&report, file)?;
    }
    report.verdict()
}

/// By case, and then by agent.
async fn try_all<'a>(
    project: Surfaced,
    config: Config,
    eval: &Eval,
    cases: &'a [Case],
    usual_jobs: usize,
) -> Result<Vec<Tried<'a>>> {
    let who = Identity::new(Owner::new(&eval.tenant, &eval.user), eval.roles.clone());
    who.check().map_err(anyhow::Error::msg)?;
    let (agents, catalog) = (&eval.agents, eval.catalog.as_deref());
    let sandbox = Sandbox::start(project, config, who, agents, catalog, cases).await?;

    let pairs = cases.iter().flat_map(|case| sandbox.agents.iter().map(move |agent| (case, agent)));
    let (pairs, repeat) = (Vec::from_iter(pairs), eval.repeat.get());
    let total = pairs.len().saturating_mul(repeat);
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let bar = ProgressBar::new(total as u64).with_style(style);
    let each = pairs.iter().flat_map(|pair| std::iter::repeat_n(pair, repeat));
    let mut trials: Vec<_> = futures::stream::iter(each.enumerate())
        .map(async |(number, (case, agent))| {
            let trial = sandbox.try_case(number, case, agent).await?;
            bar.set_message(inert(&case.name));
            bar.inc(1);
            if bar.is_hidden() {
                eprintln!("{}/{total} {}", bar.position(), inert(&case.name));
            }
            anyhow::Ok((number, trial))
        })
        .buffer_unordered(eval.jobs.map_or(usual_jobs, NonZeroUsize::get))
        .try_collect()
        .await?;
    bar.finish_and_clear();

    trials.sort_by_key(|(number, _)| *number);
    let mut trials = trials.into_iter().map(|(_, trial)| trial);
    let results = Vec::from_iter(pairs.into_iter().map(|(case, agent)| Tried {
        case,
        agent: agent.agent.clone(),
        trials: trials.by_ref().take(repeat).collect(),
    }));
    sandbox.stop().await?;
    Ok(results)
}
