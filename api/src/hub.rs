//! Fans this process's subscriptions out to its streams. It subscribes only to logs that are watched.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::Shared;
use parking_lot::Mutex;
use surfaced_shared::bus::{Signal, Subscriptions, Topic};
use surfaced_shared::domain::{LogId, RefreshAnswer, RefreshId, StoredEvent};
use surfaced_shared::engine::Storage;
use surfaced_shared::store::logs;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const POLL_EVERY: Duration = Duration::from_secs(1);
/// A reader does not wait longer than this for a Redis that has fallen silent.
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_millis(250);
/// A reader that falls this many commits behind goes to Postgres, so it cannot grow our memory.
const BACKLOG: usize = 16;

#[derive(Clone)]
pub(crate) enum LogUpdate {
    Events(Arc<[Arc<StoredEvent>]>),
    /// The log has events up to this number, at least.
    Reached(i64),
    /// A worker has answered a request to refresh one of the dialog's surfaces.
    Refreshed(Arc<RefreshId>, RefreshAnswer),
}

pub(crate) struct Hub {
    subscriptions: Subscriptions,
    logs: Mutex<HashMap<LogId, Watched>>,
}

struct Watched {
    updates: broadcast::Sender<LogUpdate>,
    subscribed: Shared<oneshot::Receiver<()>>,
    /// The highest number that the watchers have been told of.
    told: i64,
}

pub(crate) struct Watch {
    pub log_id: LogId,
    updates: broadcast::Receiver<LogUpdate>,
    subscribed: Shared<oneshot::Receiver<()>>,
}

impl Hub {
    pub fn start(storage: Storage, shutdown: CancellationToken) -> Arc<Self> {
        let (subscriptions, listener) = storage.bus.listener();
        let hub = Arc::new(Self { subscriptions, logs: Mutex::default() });
        let (hearing, polling) = (hub.clone(), hub.clone());
        tokio::spawn(
            shutdown
                .clone()
                .run_until_cancelled_owned(listener.run(move |signal| hearing.hear(signal))),
        );
        tokio::spawn(
            shutdown.run_until_cancelled_owned(async move { polling.poll(&storage).await }),
        );
        hub
    }

    pub fn watch(&self, log_id: impl Into<LogId>) -> Watch {
        let (log_id, mut logs) = (log_id.into(), self.logs.lock());
        let watched = logs.entry(log_id).or_insert_with(|| Watched {
            updates: broadcast::Sender::new(BACKLOG),
            subscribed: self.subscriptions.add(Topic::Log(log_id)).shared(),
            told: 0,
        });
        Watch {
            log_id,
            updates: watched.updates.subscribe(),
            subscribed: watched.subscribed.clone(),
        }
    }

    fn hear(&self, signal: Signal) {
        match signal {
            Signal::Events(id, events) => {
                if let Some(watched) = self.logs.lock().get_mut(&id) {
                    watched.told = watched.told.max(events.last().map_or(0, |event| event.seq));
                    let _ = watched
                        .updates
                        .send(LogUpdate::Events(events.into_iter().map(Arc::new).collect()));
                }
            }
            Signal::Reached(id, seq) => {
                self.logs.lock().get_mut(&id).into_iter().for_each(|watched| watched.reach(seq));
            }
            Signal::LogDeleted(id) => self.forget(&mut self.logs.lock(), id),
            Signal::RefreshAnswered(id, answer) => {
                if let Some(watched) = self.logs.lock().get(&LogId::from(id.dialog_id)) {
                    let _ = watched.updates.send(LogUpdate::Refreshed(Arc::new(id), answer));
                }
            }
            Signal::JobQueued(_) | Signal::RefreshAsked(_) | Signal::Stop(_) => {}
        }
    }

    /// Finds what the bus has lost, in one query for all watched logs, and drops those that are no
    /// longer watched.
    async fn poll(&self, storage: &Storage) {
        loop {
            sleep(POLL_EVERY).await;
            let ids = {
                let mut logs = self.logs.lock();
                let unwatched = logs.extract_if(|_, watched| watched.updates.receiver_count() == 0);
                unwatched.for_each(|(id, _)| self.subscriptions.remove(Topic::Log(id)));
                Vec::from_iter(logs.keys().copied())
            };
            if ids.is_empty() {
                continue;
            }
            let Ok(last_seqs) = logs::last_seqs(&mut storage.db(), &ids).await else { continue };
            let mut logs = self.logs.lock();
            for id in ids {
                match (last_seqs.get(&id), logs.get_mut(&id)) {
                    (None, _) => self.forget(&mut logs, id),
                    (Some(&seq), Some(watched)) => watched.reach(seq),
                    (Some(_), None) => {}
                }
            }
        }
    }

    /// Ends its streams.
    fn forget(&self, logs: &mut HashMap<LogId, Watched>, id: LogId) {
        if logs.remove(&id).is_some() {
            self.subscriptions.remove(Topic::Log(id));
        }
    }
}

impl Watched {
    fn reach(&mut self, seq: i64) {
        if seq > self.told {
            self.told = seq;
            let _ = self.updates.send(LogUpdate::Reached(seq));
        }
    }
}

impl Watch {
    /// Returns once what is published from now on will be heard, as far as Redis is there.
    pub async fn subscribed(&self) {
        let _ = timeout(SUBSCRIBE_TIMEOUT, self.subscribed.clone()).await;
    }

    /// `None` once the log has been deleted.
    pub async fn next(&mut self) -> Option<LogUpdate> {
        match self.updates.recv().await {
            Ok(update) => Some(update),
            Err(RecvError::Lagged(_)) => Some(LogUpdate::Reached(i64::MAX)),
            Err(RecvError::Closed) => None,
        }
    }
}
