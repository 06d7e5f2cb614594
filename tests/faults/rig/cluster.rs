//! Two APIs and three workers as real processes, on a Postgres and a Redis of their own.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::{join_all, try_join_all};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::PgConnection;
use surfaced::PrivatePostgres;
use tokio::task::spawn_blocking;
use tokio_util::sync::DropGuard;
use tokio_util::task::AbortOnDropHandle;

use super::checker::{ClientRecord, History, Tally};
use super::client::{Client, Clients};
use super::ledger::Ledger;
use super::outside::{Answer, Outside};
use super::report;
use crate::support::*;

pub struct Cluster {
    pub project: Project,
    pub outside: Outside,
    pub apis: Vec<Process>,
    /// By the number that [`Outside`] knows each by.
    pub workers: BTreeMap<usize, Process>,
    pub postgres_line: Relay,
    pub redis_line: Relay,
    clients: Arc<Clients>,
    client_tasks: Vec<AbortOnDropHandle<Vec<ClientRecord>>>,
    next_worker: usize,
    killed_at: BTreeMap<usize, Instant>,
    postgres_folder: PathBuf,
    postgres: Option<PrivatePostgres>,
    redis: Option<Redis>,
}

impl Cluster {
    /// `worker` is the body of the config's `[worker]` table.
    pub async fn start(worker: &str) -> Self {
        let (outside, postgres_folder) = (Outside::start().await, scratch_folder());
        let (postgres, redis) = (start_postgres(postgres_folder.clone()).await, Redis::start());
        let (postgres_line, redis_line) =
            (Relay::to(&postgres.socket()).await, Relay::to(redis.socket()).await);
        let limits = "[limits]\ncommands_per_minute = 100000";
        let project =
            Project::new(&format!("{}{limits}\n[worker]\n{worker}", outside.config())).await;
        let project = project.reaching(
            format!("postgres://surfaced@{}/postgres", postgres_line.address),
            format!("redis://{}", redis_line.address),
        );
        project.run(&["migrate"]).await.succeeded();
        let mut cluster = Self {
            apis: join_all([project.api_process(), project.api_process()]).await,
            workers: BTreeMap::new(),
            clients: Arc::default(),
            client_tasks: Vec::new(),
            next_worker: 0,
            killed_at: BTreeMap::new(),
            postgres: Some(postgres),
            redis: Some(redis),
            project,
            outside,
            postgres_line,
            redis_line,
            postgres_folder,
        };
        cluster.announce_apis();
        for _ in 0..3 {
            cluster.add_worker().await;
        }
        cluster
    }

    /// A cluster whose clients have been at work for a while.
    pub async fn busy(worker: &str) -> Self {
        let mut cluster = Self::start(worker).await;
        cluster.add_clients(super::quick_or_full(6, 12), 0).await;
        cluster.carries_on().await;
        cluster
    }

    pub async fn add_clients(&mut self, count: u64, seed: u64) {
        for number in 0..count {
            let client = self.client(&format!("user{number}"), seed.wrapping_add(number)).await;
            self.client_tasks.push(AbortOnDropHandle::new(tokio::spawn(client.keep_busy())));
        }
    }

    pub async fn client(&self, name: &str, seed: u64) -> Client {
        Client::new(self.project.user_at("", name).await, self.clients.clone(), seed).await
    }

    pub async fn add_worker(&mut self) {
        let url = self.outside.base_url(self.next_worker);
        let project = self.project.clone().env("SURFACED_AGENTS__CLERK__BASE_URL", url);
        self.workers.insert(self.next_worker, project.worker_process().await);
        self.next_worker += 1;
    }

    /// Ends the worker with that signal, and starts another.
    pub async fn replace_worker(&mut self, number: usize, signal: Signal) {
        if signal == Signal::SIGKILL {
            self.killed_at.insert(number, Instant::now());
        }
        end(self.workers.remove(&number).unwrap(), signal).await;
        self.add_worker().await;
    }

    /// Ends the oldest API with that signal, and starts another.
    pub async fn replace_api(&mut self, signal: Signal) {
        end(self.apis.remove(0), signal).await;
        self.apis.push(self.project.api_process().await);
        self.announce_apis();
    }

    fn announce_apis(&self) {
        self.clients.apis.send_replace(self.apis.iter().map(|api| api.url.clone()).collect());
    }

    /// Stops it with no checkpoint and no word to its clients, so that it must recover.
    pub async fn crash_postgres(&mut self) {
        let notes = std::fs::read_to_string(self.postgres_folder.join("postgres/postmaster.pid"));
        let pid = notes.unwrap().lines().next().unwrap().parse().unwrap();
        kill(Pid::from_raw(pid), Signal::SIGQUIT).unwrap();
        let postgres = self.postgres.take();
        spawn_blocking(move || drop(postgres)).await.unwrap();
    }

    pub async fn recover_postgres(&mut self) {
        let postgres = start_postgres(self.postgres_folder.clone()).await;
        self.postgres_line.lead_to(&postgres.socket());
        self.postgres = Some(postgres);
    }

    pub fn stop_redis(&mut self) {
        self.redis = None;
    }

    /// A new Redis, which knows nothing.
    pub fn restart_redis(&mut self) {
        self.stop_redis();
        self.redis_line.lead_to(self.redis.insert(Redis::start()).socket());
    }

    pub fn redis(&self) -> &Redis {
        self.redis.as_ref().unwrap()
    }

    pub fn forks(&self) -> usize {
        *self.clients.forks.borrow()
    }

    pub fn runs_ended(&self) -> usize {
        *self.clients.runs_ended.borrow()
    }

    /// Waits until twice as many more runs have ended as there are clients.
    pub async fn carries_on(&self) {
        let wanted = self.runs_ended() + 2 * self.client_tasks.len();
        let mut ended = self.clients.runs_ended.subscribe();
        in_time("more runs to end", ended.wait_for(|ended| *ended >= wanted)).await.unwrap();
    }

    /// Catches every client in the middle of an answer, until the guard is dropped.
    pub async fn hold(&self) -> (DropGuard, Vec<Answer>) {
        let (guard, all) = (self.outside.hold(), self.client_tasks.len());
        loop {
            let are_held = |open: &[Answer]| open.len() == all && open.iter().all(|a| a.is_held);
            let open = self.outside.answers("every client's answer", are_held).await;
            // Some may be about to be cancelled.
            tokio::time::sleep(Duration::from_millis(500)).await;
            if self.outside.answers("", |_| true).await == open {
                return (guard, open);
            }
        }
    }

    /// The longest way of a word from the model to a client, since this was last asked.
    pub fn take_longest_delay(&self) -> Duration {
        self.clients.longest_delay.send_replace(Duration::ZERO)
    }

    pub async fn number(&self, sql: &'static str) -> i64 {
        sqlx::query_scalar(sql).fetch_one(&mut self.connect().await).await.unwrap()
    }

    pub async fn leases_lost(&self) -> i64 {
        self.number("SELECT sum(leases_lost) FROM runs").await
    }

    async fn connect(&self) -> PgConnection {
        connect(&self.postgres.as_ref().unwrap().url("postgres")).await
    }

    /// Lets the clients finish, and puts all that they and `others` were told before the checker.
    pub async fn judge(&mut self, others: impl IntoIterator<Item = Client>) -> Tally {
        self.clients.leaving.cancel();
        let dialogs =
            in_time("the clients to finish", try_join_all(self.client_tasks.drain(..))).await;
        let dialogs =
            dialogs.unwrap().into_iter().chain(others.into_iter().map(Client::into_dialogs));
        let dialogs = dialogs.flatten().collect();
        let mut history = History {
            dialogs,
            writes: self.outside.writes(),
            prompts: self.outside.prompts(),
            ..History::default()
        };

        let mut postgres = self.connect().await;
        let mut pairs = async |sql: &'static str| -> Vec<(String, String)> {
            sqlx::query_as(sql).fetch_all(&mut postgres).await.unwrap()
        };
        for (dialog, event) in
            pairs("SELECT log_id::text, data::text FROM events ORDER BY seq").await
        {
            history.events.entry(dialog).or_default().push(serde_json::from_str(&event).unwrap());
        }
        for (dialog, id) in
            pairs("SELECT dialog_id::text, encode(id, 'escape') FROM surfaces").await
        {
            history.surfaces.entry(dialog).or_default().insert(id);
        }
        history.statuses = pairs("SELECT id::text, status FROM runs").await.into_iter().collect();
        let tally = history.check().unwrap_or_else(|breach| panic!("{breach:#}"));

        assert_eq!(self.number("SELECT count(*) FROM apalis.jobs").await, 0, "jobs are left");
        assert_eq!(
            self.number("SELECT count(*) FROM waiting_commands").await,
            0,
            "commands are left"
        );
        for process in self.apis.iter_mut().chain(self.workers.values_mut()) {
            assert!(process.is_running(), "a process has exited:\n{}", process.log());
        }
        let (Tally { outcomes, events, writes, restarts, commands }, lost) =
            (&tally, self.leases_lost().await);
        report(format!(
            "{outcomes:?}, {commands:?}, {events} events, {writes} writes, {restarts} restarts, {lost} leases lost"
        ));
        self.judge_ledger().await;
        tally
    }

    /// A worker that has lost a run counts its last request a moment later.
    async fn judge_ledger(&self) {
        eventually("the ledger to match what the model served", async || {
            let (served, killed_at) = (self.outside.served(), self.killed_at.clone());
            let verdict = Ledger::read(&mut self.connect().await, served, killed_at).await.check();
            verdict.map(report).inspect_err(|breach| eprintln!("{breach:#}")).is_ok()
        })
        .await;
    }
}

async fn start_postgres(folder: PathBuf) -> PrivatePostgres {
    spawn_blocking(move || PrivatePostgres::start(&folder, &["fsync=off"])).await.unwrap().unwrap()
}

async fn end(process: Process, signal: Signal) {
    let status = process.end(signal).await;
    assert!(status.success() || signal == Signal::SIGKILL, "it stopped with {status}");
}
