//! `surfaced eval`: how well, how cheaply and how soon an agent answers a list of requests.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;
use surfaced_shared::config::SecretKey;
use surfaced_shared::config::{Config, read_text};
use surfaced_shared::domain::{
    ApprovalAnswer, Decision, Event, Identity, Input, NewDialog, Owner, Rejection, Run, RunError,
    Usage,
};
use surfaced_shared::engine::{Engine, Target};
use surfaced_shared::json::{abridge, word};
use surfaced_shared::store::{logs, runs};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::output::print;
use super::table::{Format, inert};
use crate::catalogs::{self, Source};
use crate::{PrivatePostgres, Surfaced};

const LOOK_EVERY: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub(super) struct Eval {
    /// One request a line. Empty lines, and those that begin with #, are skipped
    file: PathBuf,
    /// [default: the default agent]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Whom the tools are called for
    #[arg(long, value_name = "NAME", default_value = "eval")]
    user: String,
    #[arg(long, value_name = "NAME", default_value = Owner::DEFAULT_TENANT)]
    tenant: String,
    /// A role for `allow` rules. May be repeated
    #[arg(long = "role", value_name = "NAME")]
    roles: Vec<String>,
    #[command(flatten)]
    format: Format,
}

/// What became of one request.
#[derive(Serialize)]
struct Trial {
    request: String,
    rejections: Vec<Rejection>,
    error: Option<RunError>,
    usage: Usage,
    /// Until the first component of the reply that was kept.
    first_ui_ms: Option<u128>,
}

#[derive(Serialize)]
struct Summary {
    requests: usize,
    valid_at_first_try: usize,
    valid_after_repair: usize,
    with_ui: usize,
    median_first_ui_ms: Option<u128>,
    usage: Usage,
}

pub(super) async fn run(project: Surfaced, config: Config, eval: Eval) -> Result<()> {
    let text = read_text(&eval.file)?;
    let lines = text.split(['\n', '\r']).map(str::trim);
    let requests: Vec<_> =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    ensure!(!requests.is_empty(), "{} has no requests", eval.file.display());
    let who = Identity::new(Owner::new(&eval.tenant, &eval.user), eval.roles);
    who.check().map_err(anyhow::Error::msg)?;

    let project = project.configure(|config| {
        // Every write then asks, and is denied. And nobody is told of runs that are only trials.
        config.writes.without_approval.clear();
        config.webhooks.clear();
        config.agents.values_mut().for_each(|agent| agent.webhooks.clear());
    });
    let config = project.complete(config)?;
    let agent = eval.agent.as_deref().or(config.default_agent()).unwrap_or_default().to_owned();
    let catalog = config.agent("--agent", &agent)?.catalog_names().next();
    let source = Source::named(&config, catalog.context("the agent has no catalog")?)?;

    let postgres = PrivatePostgres::temporary().await?;
    let config = Config { secret_key: Some(SecretKey::generate()), ..config };
    let server = project.server(config, &postgres.url("postgres"), None)?;
    server.migrate().await?;
    let catalog = catalogs::refresh(&source, &server.engine).await?;
    let target = Target::OneShot(NewDialog { agent, title: None, catalog });
    let (listener, done) =
        (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, CancellationToken::new());
    let worker = tokio::spawn(server.worker(listener, done.clone()).await?);

    let mut trials = Vec::new();
    for (number, request) in (1..).zip(&requests) {
        eprintln!("{number}/{} {}", requests.len(), inert(request));
        trials.push(try_request(&server.engine, &who, &target, request).await?);
    }
    done.cancel();
    worker.await??;
    report(&trials, eval.format)
}

async fn try_request(
    engine: &Engine,
    who: &Identity,
    target: &Target,
    text: &str,
) -> Result<Trial> {
    let (owner, began) = (&who.owner, Instant::now());
    let run =
        engine.accept(who, target, &Input::Message { text: text.into() }.into(), None).await?.run;
    let (mut seen, mut first_ui_ms) = (0, None);
    loop {
        for stored in logs::events_after(&mut engine.db(), run.dialog_id.into(), seen).await?.events
        {
            seen = stored.seq;
            match stored.read()? {
                Event::DraftDiscarded { .. } => first_ui_ms = None,
                Event::UiDelta { a2ui } if a2ui.iter().any(surfaced_catalog::toolkit::draws) => {
                    first_ui_ms.get_or_insert(began.elapsed().as_millis());
                }
                Event::ApprovalRequested { approval } => {
                    let denial = ApprovalAnswer::new(Decision::Deny, None);
                    engine.decide(who, run.id, approval.id, denial).await?;
                }
                _ if stored.ends_run() => {
                    let Run { rejections, error, usage, .. } =
                        runs::get(&mut engine.db(), owner, run.id).await?;
                    return Ok(Trial {
                        request: text.into(),
                        rejections,
                        error,
                        usage,
                        first_ui_ms,
                    });
                }
                _ => {}
            }
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

impl Summary {
    fn of(trials: &[Trial]) -> Self {
        let valid = || trials.iter().filter(|trial| trial.error.is_none());
        let mut times: Vec<_> = valid().filter_map(|trial| trial.first_ui_ms).collect();
        times.sort_unstable();
        let mut usage = Usage::default();
        trials.iter().for_each(|trial| usage += trial.usage);
        Self {
            requests: trials.len(),
            valid_at_first_try: valid().filter(|trial| trial.rejections.is_empty()).count(),
            valid_after_repair: valid().count(),
            with_ui: times.len(),
            median_first_ui_ms: times.get(times.len() / 2).copied(),
            usage,
        }
    }
}

fn report(trials: &[Trial], format: Format) -> Result<()> {
    let summary = Summary::of(trials);
    let time = |ms: Option<u128>| ms.map_or("none".into(), |ms| format!("{ms} ms"));
    let rows = trials.iter().map(|Trial { request, rejections, error, usage, first_ui_ms }| {
        let verdict = match error {
            Some(error) => word(&error.code),
            None if rejections.is_empty() => "valid".into(),
            None => "repaired".into(),
        };
        let (input, output) = (usage.input_tokens.to_string(), usage.output_tokens.to_string());
        [verdict, time(*first_ui_ms), input, output, abridge(request, 70)]
    });
    let header = ["RESULT", "FIRST UI", "TOKENS IN", "TOKENS OUT", "REQUEST"];
    format.print(json!({ "summary": summary, "trials": trials }), header, rows)?;

    let Summary { requests, valid_at_first_try, valid_after_repair, with_ui, usage, .. } = summary;
    if !format.json {
        print(format!(
            "\nValid at the first try: {valid_at_first_try} of {requests}\n\
             Valid after repair: {valid_after_repair} of {requests}, {with_ui} of them with UI\n\
             Median time to the first UI: {}\n\
             Tokens: {} in, {} out",
            time(summary.median_first_ui_ms),
            usage.input_tokens,
            usage.output_tokens,
        ))?;
    }
    let unanswered = requests - valid_after_repair;
    ensure!(unanswered == 0, "{unanswered} of the requests got no valid answer");
    Ok(())
}
