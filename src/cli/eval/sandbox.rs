//! The project's worker on a Postgres of its own, cut off from all that a trial could change.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use surfaced_shared::config::{Config, ConfigError, Limits, SecretKey};
use surfaced_shared::domain::{Identity, NewDialog, Owner};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::answers::Answers;
use super::case::{Answer, Case};
use super::trial::{self, Trial};
use crate::catalogs::{self, Source};
use crate::{PrivatePostgres, Server, Surfaced};

pub(super) struct Sandbox {
    /// A dialog for each agent that is tried.
    pub agents: Vec<NewDialog>,
    who: Identity,
    answers: Arc<Answers>,
    server: Server,
    done: CancellationToken,
    worker: JoinHandle<Result<()>>,
    _postgres: PrivatePostgres,
}

impl Sandbox {
    pub async fn start(
        mut project: Surfaced,
        config: Config,
        who: Identity,
        agents: &[String],
        catalog: Option<&str>,
        cases: &[Case],
    ) -> Result<Self> {
        let answers = Answers::new(who.owner.clone());
        let for_tools = answers.clone();
        project.extensions.stand_in = Some(Arc::new(move |tool| for_tools.stand_in_for(tool)));
        let mut config = project.complete(config).map(isolated)?;

        let default = [config.default_agent().unwrap_or_default().to_owned()];
        let mut sources = Vec::new();
        for agent in if agents.is_empty() { &default } else { agents } {
            ensure!(
                sources.iter().all(|(other, _)| other != agent),
                "--agent {agent} is given twice"
            );
            let name = catalog.or(config.agent("--agent", agent)?.catalog_names().next());
            let source = Source::named(&config, name.context("the agent has no catalog")?)?;
            sources.push((agent.clone(), source));
        }

        for (name, agent) in &mut config.agents {
            if agent.is_outside() && sources.iter().all(|(tried, _)| tried != name) {
                agent.adapter = format!("stand-in for {name}");
                project = project.adapter(&agent.adapter, answers.stand_in_for_agent(name));
            }
        }

        let postgres = PrivatePostgres::temporary().await?;
        let server = Server::new(project, config, &postgres.url("postgres"), None)?;
        server.migrate().await?;
        let mut agents = Vec::new();
        for (agent, source) in sources {
            let catalog = catalogs::refresh(&source, &server.engine).await?;
            agents.push(NewDialog { agent, title: None, catalog, catalog_alias: None });
        }

        let served = server.served_agents().await?;
        // A misspelt name in `never_calls` would pass for ever.
        let known = served.tool_names();
        for case in cases {
            if let Some(unknown) = case.tools_named().find(|tool| !known.contains(tool)) {
                let place = format!("case `{}`", case.name);
                return Err(ConfigError::unknown(&place, "tool", unknown, known).into());
            }
            for Answer { to, .. } in &case.answers {
                ensure!(
                    answers.can_answer_for(&to.tool),
                    "case `{}`: `{}` is built in and really runs, so a case cannot answer for it",
                    case.name,
                    to.tool
                );
            }
        }
        let (listener, done) =
            (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, CancellationToken::new());
        let worker = tokio::spawn(server.worker_for(served, listener, done.clone()).await?);
        Ok(Self { agents, who, answers, server, done, worker, _postgres: postgres })
    }

    /// Each trial has a user of its own, so that none remembers another or shares its quotas.
    pub async fn try_case(&self, number: usize, case: &Case, agent: &NewDialog) -> Result<Trial> {
        let user = format!("trial-{number}");
        let roles = case.roles.as_ref().unwrap_or(&self.who.roles).clone();
        let who = Identity::new(Owner::new(&self.who.owner.tenant, &user), roles);
        self.answers.begin(&user, &case.answers);
        let mut trial = trial::play(&self.server.engine, &who, agent, &case.say).await?;
        trial.note(self.answers.end(&user));
        Ok(trial)
    }

    pub async fn stop(self) -> Result<()> {
        self.done.cancel();
        self.worker.await?
    }
}

fn isolated(mut config: Config) -> Config {
    // Every write then asks, so a case says whether it is made.
    config.writes.without_approval.clear();
    // Nobody reads an approval, so nothing is looked up for one.
    config.approvals.clear();
    config.webhooks.clear();
    config.agents.values_mut().for_each(|agent| agent.webhooks.clear());
    // No later dialog could use a lesson.
    config.memory.lessons = false;
    // A user's quotas say nothing about the agent.
    config.limits.unfinished_runs_per_tenant = None;
    config.limits.tokens_per_day = None;
    config.limits.cost = Default::default();
    config.limits.commands_per_minute = Limits::default().commands_per_minute;
    config.worker.agents.clear();
    Config { secret_key: Some(SecretKey::generate()), ..config }
}
