//! Has the live surfaces of a dialog refreshed for as long as its stream is open.
//!
//! Postgres decides what is due, so several streams and processes cause one fetch. This only knows
//! when to look: when a stream opens, after some events, and when the last look said.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use surfaced_shared::bus::Signal;
use surfaced_shared::domain::{DialogId, Identity, StoredEvent};
use surfaced_shared::engine::Storage;
use surfaced_shared::store::refreshes::{self, Due};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::quota::RefreshQuota;

/// Looks that are due within this time share a statement. Postgres allows a little more.
const GATHERING: Duration = Duration::from_millis(200);
const MOST_IN_A_LOOK: usize = 500;
const AFTER_AN_ERROR: Duration = Duration::from_secs(1);

pub(crate) struct Watchers {
    state: Mutex<State>,
    changed: Notify,
    /// Apart from the user's own requests, which timers must not use up.
    quota: RefreshQuota,
}

#[derive(Default)]
struct State {
    dialogs: HashMap<DialogId, Watched>,
    looks: BTreeSet<(Instant, DialogId)>,
    streams_opened: u64,
}

struct Watched {
    agent: String,
    /// By the order of their opening. The newest has the user's current roles and credential.
    streams: BTreeMap<u64, Identity>,
    next_look: Option<Instant>,
}

/// One open stream. Dropping a dialog's last one stops its refreshes.
pub(crate) struct Watcher {
    watchers: Arc<Watchers>,
    dialog_id: DialogId,
    stream: u64,
}

impl Watchers {
    pub fn start(storage: Storage, shutdown: CancellationToken) -> Arc<Self> {
        let quota = RefreshQuota::new(storage.config.limits.refreshes_per_minute);
        let watchers = Arc::new(Self { state: Mutex::default(), changed: Notify::new(), quota });
        let running = watchers.clone();
        tokio::spawn(
            shutdown.run_until_cancelled_owned(async move { running.run(&storage).await }),
        );
        watchers
    }

    pub fn watch(self: &Arc<Self>, dialog_id: DialogId, agent: String, who: Identity) -> Watcher {
        let mut state = self.state.lock();
        state.streams_opened += 1;
        let stream = state.streams_opened;
        let unwatched = Watched { agent, streams: BTreeMap::new(), next_look: None };
        state.dialogs.entry(dialog_id).or_insert(unwatched).streams.insert(stream, who);
        drop(state);
        self.look_soon(dialog_id);
        Watcher { watchers: self.clone(), dialog_id, stream }
    }

    fn look_soon(&self, dialog_id: DialogId) {
        self.state.lock().look_within(dialog_id, Duration::ZERO);
        self.changed.notify_one();
    }

    async fn run(&self, storage: &Storage) {
        loop {
            let next = self.state.lock().looks.first().map(|(at, _)| *at);
            match next {
                Some(at) if at <= Instant::now() => self.look(storage).await,
                Some(at) => drop(timeout_at(at, self.changed.notified()).await),
                None => self.changed.notified().await,
            }
        }
    }

    async fn look(&self, storage: &Storage) {
        let watched = self.state.lock().take_due(&self.quota);
        if watched.is_empty() {
            return;
        }
        let found = refreshes::ask_due(&mut storage.db(), &watched).await;
        let (mut state, mut agents) = (self.state.lock(), HashSet::new());
        let found = found.unwrap_or_else(|error| {
            tracing::debug!(%error, "could not ask for refreshes");
            watched.iter().for_each(|(id, _)| state.look_within(*id, AFTER_AN_ERROR));
            Vec::new()
        });
        for Due { dialog_id, asked, wait } in found {
            if let Some(wait) = wait.and_then(|wait| Duration::try_from_secs_f64(wait).ok()) {
                state.look_within(dialog_id, wait);
            }
            if let Some((_, who)) = watched.iter().find(|(id, _)| asked > 0 && *id == dialog_id) {
                let _ = self.quota.take(&who.owner, asked.unsigned_abs());
                agents.extend(state.dialogs.get(&dialog_id).map(|dialog| dialog.agent.clone()));
            }
        }
        if !agents.is_empty() {
            storage.bus.publish(agents.into_iter().map(Signal::RefreshAsked).collect());
        }
    }
}

impl State {
    /// Keeps a look that is due sooner.
    fn look_within(&mut self, id: DialogId, wait: Duration) {
        let at = Instant::now() + wait;
        let Some(dialog) = self.dialogs.get_mut(&id) else { return };
        if dialog.next_look.is_none_or(|next| at < next) {
            if let Some(later) = dialog.next_look.replace(at) {
                self.looks.remove(&(later, id));
            }
            self.looks.insert((at, id));
        }
    }

    /// The dialogs to look at now, each with its watcher. Those over the quota are put off.
    fn take_due(&mut self, quota: &RefreshQuota) -> Vec<(DialogId, Identity)> {
        let soon = Instant::now() + GATHERING;
        let due = self.looks.iter().take(MOST_IN_A_LOOK).take_while(|(at, _)| *at <= soon);
        let mut watched = Vec::new();
        for (at, id) in Vec::from_iter(due.copied()) {
            self.looks.remove(&(at, id));
            let Some(dialog) = self.dialogs.get_mut(&id) else { continue };
            dialog.next_look = None;
            let Some(who) = dialog.streams.values().next_back().cloned() else { continue };
            match quota.take(&who.owner, 0) {
                Ok(()) => watched.push((id, who)),
                Err(wait) => self.look_within(id, wait),
            }
        }
        watched
    }
}

impl Watcher {
    /// A write may have ended, a draft let go of a surface, or the surfaces changed.
    pub fn notice(&self, event: &StoredEvent) {
        let kinds = ["step.finished", "draft.discarded", "dialog.rewound"];
        if event.ends_run() || kinds.contains(&event.kind.as_str()) {
            self.watchers.look_soon(self.dialog_id);
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let State { dialogs, looks, .. } = &mut *self.watchers.state.lock();
        let Some(dialog) = dialogs.get_mut(&self.dialog_id) else { return };
        dialog.streams.remove(&self.stream);
        if dialog.streams.is_empty() {
            if let Some(at) = dialog.next_look {
                looks.remove(&(at, self.dialog_id));
            }
            dialogs.remove(&self.dialog_id);
        }
    }
}
