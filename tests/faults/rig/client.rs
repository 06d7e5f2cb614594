//! A client as the manual asks for: it repeats a command under one key until it has an answer,
//! and resumes its stream at any API. It keeps all that it was told, for the checker.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use eventsource_stream::Eventsource;
use futures::StreamExt;
use futures::stream::BoxStream;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::checker::{ClientRecord, is_terminal};
use super::outside::{Behaviour, words};
use crate::adapters::stage::each;
use crate::support::*;

const RETRY_PAUSE: Duration = Duration::from_millis(200);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const RUNS_PER_DIALOG: usize = 8;

/// What all the clients of a cluster share.
#[derive(Default)]
pub struct Clients {
    pub apis: watch::Sender<Vec<String>>,
    pub runs_ended: watch::Sender<usize>,
    pub forks: watch::Sender<usize>,
    /// From the model saying a word to a client reading it.
    pub longest_delay: watch::Sender<Duration>,
    pub leaving: CancellationToken,
}

pub struct Client {
    user: User,
    clients: Arc<Clients>,
    random: StdRng,
    /// The last is the one in use.
    dialogs: Vec<ClientRecord>,
    /// The accepted commands whose end it has not seen.
    open: HashSet<String>,
    stream: Option<BoxStream<'static, String>>,
    /// One that a test steers reads when the test lets it, which says nothing of the server.
    reads_at_once: bool,
}

impl Client {
    pub async fn new(user: User, clients: Arc<Clients>, seed: u64) -> Self {
        let random = StdRng::seed_from_u64(seed);
        let mut client = Self {
            user,
            clients,
            random,
            dialogs: Vec::new(),
            open: HashSet::new(),
            stream: None,
            reads_at_once: false,
        };
        client.open_dialog().await;
        client
    }

    /// Sends commands of every kind until the clients leaves.
    pub async fn keep_busy(mut self) -> Vec<ClientRecord> {
        self.reads_at_once = true;
        while !self.clients.leaving.is_cancelled() {
            if self.dialog().accepted.len() >= RUNS_PER_DIALOG {
                self.open_dialog().await;
            }
            let behaviour = self.any_behaviour();
            let run = self.ask(behaviour).await.unwrap();
            match self.random.random_range(0..20) {
                0 => {
                    sleep(Duration::from_millis(self.random.random_range(0..200))).await;
                    self.cancel(&run).await;
                }
                1 => drop(self.ask(Behaviour::Chat).await),
                2 => self.stream = None,
                3..=8 => self.talk_over(run).await,
                _ => {}
            }
            self.follow().await;
            if self.random.random_ratio(1, 5) {
                self.go_back().await;
                self.follow().await;
            }
            if self.random.random_ratio(1, 5) {
                self.fork().await;
            }
        }
        self.dialogs
    }

    fn any_behaviour(&mut self) -> Behaviour {
        use Behaviour::{Chat, Read, Type, Write};
        *[Chat, Chat, Type, Read, Write].choose(&mut self.random).unwrap()
    }

    /// Sends more while the agent answers, and may withdraw one of those or stop the run.
    async fn talk_over(&mut self, first: String) {
        let mut sent = vec![first];
        for _ in 0..self.random.random_range(1..4) {
            let ways = ["queue", "queue", "steer", "steer", "steer", "interrupt"];
            let (way, behaviour) = (*ways.choose(&mut self.random).unwrap(), self.any_behaviour());
            sent.push(self.send(behaviour, json!({ "when_busy": way })).await.unwrap());
            sleep(Duration::from_millis(self.random.random_range(0..60))).await;
        }
        if self.random.random_ratio(1, 3) {
            let run = sent.choose(&mut self.random).unwrap();
            self.cancel(run).await;
        }
    }

    /// The runs that are still in the history, oldest first.
    fn standing(&self) -> Vec<Value> {
        let mut standing = Vec::new();
        for event in &self.dialogs.last().unwrap().seen {
            match event["replaced_run_ids"].as_array() {
                Some(replaced) => standing.retain(|id| !replaced.contains(id)),
                None if event["type"] == "run.queued" => standing.push(event["run_id"].clone()),
                None => {}
            }
        }
        standing
    }

    /// Edits or regenerates one of the turns that still stand.
    async fn go_back(&mut self) {
        let standing = self.standing();
        let mut command =
            json!({ "replaces": standing.choose(&mut self.random), "confirm_writes": true });
        if self.random.random_bool(0.5) {
            command["type"] = "regenerate".into();
        }
        let behaviour = self.any_behaviour();
        self.send(behaviour, command).await.unwrap();
    }

    /// A fork has the turns before its point, and their surfaces. It is deleted then, so the checker
    /// takes the runs of a second copy, which a repeated request must not make, for strays.
    async fn fork(&mut self) {
        let standing = self.standing();
        let (kept, rest) = standing.split_at(self.random.random_range(0..=standing.len()));
        let (path, key) = (format!("/v1/dialogs/{}/forks", self.dialog().id), Uuid::now_v7());
        let point = json!({ "before_run_id": rest.first() });
        let (status, fork) = self.post(&path, &key.to_string(), &point).await;
        assert_eq!(status, 201, "{fork}");

        let path = format!("/v1/dialogs/{}", id_of(&fork));
        let (_, runs) = self.request("GET", &format!("{path}/runs"), |it| it).await;
        assert_eq!(runs["items"].as_array().unwrap().len(), kept.len(), "{runs}");
        let is_kept = |it: &&Value| it["type"] == "run.completed" && kept.contains(&it["run_id"]);
        let last = self.dialog().seen.iter().rfind(is_kept);
        let surfaces = last.map_or(json!([]), |event| each(&event["surfaces"], "id"));
        assert_eq!(each(&fork["surfaces"], "id"), surfaces, "{fork}");
        self.request("DELETE", &path, |it| it).await;
        self.clients.forks.send_modify(|count| *count += 1);
    }

    pub fn into_dialogs(self) -> Vec<ClientRecord> {
        self.dialogs
    }

    /// Returns the run's id, or `None` if the dialog was busy.
    pub async fn ask(&mut self, behaviour: Behaviour) -> Option<String> {
        self.send(behaviour, json!({})).await
    }

    /// Unless `command` has a type, it is made a message.
    async fn send(&mut self, behaviour: Behaviour, mut command: Value) -> Option<String> {
        let key = Uuid::now_v7().to_string();
        let (path, text) =
            (format!("/v1/dialogs/{}/commands", self.dialog().id), behaviour.message(&key));
        if command["type"].is_null() {
            (command["type"], command["text"]) = ("message".into(), text.into());
        }
        let (status, run) = self.post(&path, &key, &command).await;
        if run["code"] == "dialog_busy" {
            return None;
        }
        assert_eq!(status, 202, "{run}");
        // As if the answer had been lost on its way.
        if self.random.random_ratio(1, 10) {
            assert_eq!(self.post(&path, &key, &command).await.1["id"], run["id"]);
        }
        let id = run["id"].as_str().unwrap().to_owned();
        self.dialog().accepted.push((command["text"].as_str().map(Into::into), id.clone()));
        self.open.insert(id.clone());
        Some(id)
    }

    pub async fn cancel(&mut self, run: &str) {
        let (status, reply) = self.post(&format!("/v1/runs/{run}/cancel"), run, &json!({})).await;
        assert_eq!(status, 200, "{reply}");
    }

    /// Reads and approves until all its commands have ended, and returns the last event.
    pub async fn follow(&mut self) -> Value {
        loop {
            let event = self.next_event().await;
            let run = event["run_id"].as_str().or(event["pending_run_id"].as_str()).unwrap();
            if event["type"] == "approval.requested" {
                let approval = event["approval"]["id"].as_str().unwrap();
                let path = format!("/v1/runs/{run}/approvals/{approval}");
                let (status, reply) =
                    self.post(&path, approval, &json!({ "decision": "approve" })).await;
                assert!(status == 200 || reply["code"] == "approval_closed", "{reply}");
            } else if is_terminal(&event) {
                self.clients.runs_ended.send_modify(|count| *count += 1);
            }
            let is_end = is_terminal(&event)
                || event["type"] == "command.merged"
                || event["type"] == "command.withdrawn";
            if is_end && self.open.remove(run) && self.open.is_empty() {
                return event;
            }
        }
    }

    fn dialog(&mut self) -> &mut ClientRecord {
        self.dialogs.last_mut().unwrap()
    }

    async fn open_dialog(&mut self) {
        let (status, dialog) =
            self.post("/v1/dialogs", &Uuid::now_v7().to_string(), &json!({})).await;
        assert_eq!(status, 201, "{dialog}");
        self.dialogs.push(ClientRecord {
            id: dialog["id"].as_str().unwrap().into(),
            ..ClientRecord::default()
        });
        self.stream = None;
    }

    async fn next_event(&mut self) -> Value {
        loop {
            if let Some(stream) = &mut self.stream
                && let Some(data) = stream.next().await
            {
                let event: Value = serde_json::from_str(&data).unwrap();
                if self.reads_at_once && event["type"] == "text.delta" {
                    let delay = words(event["text"].as_str().unwrap()).map(|(_, age)| age).max();
                    let longer =
                        |longest: &mut Duration| *longest = delay.unwrap_or_default().max(*longest);
                    self.clients.longest_delay.send_modify(longer);
                }
                self.dialog().seen.push(event.clone());
                return event;
            }
            self.reconnect().await;
        }
    }

    async fn reconnect(&mut self) {
        let path = format!("/v1/dialogs/{}/events", self.dialog().id);
        let last_seen =
            self.dialog().seen.last().map_or("0".into(), |event| event["seq"].to_string());
        let request = self.at_any_api().request("GET", &path).header("last-event-id", last_seen);
        self.stream = answered(request).await.map(|response| {
            assert_eq!(response.status(), 200);
            let frames = response.bytes_stream().eventsource();
            frames.scan((), |(), frame| std::future::ready(frame.ok().map(|f| f.data))).boxed()
        });
    }

    async fn post(&mut self, path: &str, key: &str, body: &Value) -> (u16, Value) {
        self.request("POST", path, |it| it.header("idempotency-key", key).json(body)).await
    }

    async fn request(
        &mut self,
        method: &str,
        path: &str,
        fill: impl Fn(Request) -> Request,
    ) -> (u16, Value) {
        loop {
            let request = fill(self.at_any_api().request(method, path));
            let Some(response) = answered(request).await else { continue };
            let status = response.status().as_u16();
            if let Ok(reply) = response.bytes().await {
                return (status, serde_json::from_slice(&reply).unwrap_or_default());
            }
        }
    }

    fn at_any_api(&mut self) -> User {
        self.user.at(self.clients.apis.borrow().choose(&mut self.random).unwrap())
    }
}

/// `None`, after a pause, if it is worth asking again. A 500 is not: no fault excuses one.
async fn answered(request: Request) -> Option<reqwest::Response> {
    match timeout(REQUEST_TIMEOUT, request.try_open()).await {
        Ok(Ok(response)) if response.status() != 503 => return Some(response),
        _ => sleep(RETRY_PAUSE).await,
    }
    None
}
