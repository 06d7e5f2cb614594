//! Fans one subscription out to the streams of this process.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use surfaced_shared::StoredEvent;
use surfaced_shared::bus::Notice;
use surfaced_shared::store::Store;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

const POLL_EVERY: Duration = Duration::from_secs(1);
/// A reader that falls this many commits behind goes to Postgres, so it cannot grow our memory.
const BACKLOG: usize = 16;

#[derive(Clone)]
pub(super) enum News {
    Events(Arc<[Arc<StoredEvent>]>),
    /// The dialog has events up to this number, at least.
    Reached(i64),
}

#[derive(Default)]
pub(crate) struct Hub(Mutex<HashMap<Uuid, Watched>>);

struct Watched {
    news: broadcast::Sender<News>,
    watchers: usize,
    /// The highest number that the watchers have been told of.
    told: i64,
}

pub(crate) struct Watch {
    hub: Arc<Hub>,
    pub(super) dialog_id: Uuid,
    news: broadcast::Receiver<News>,
}

impl Hub {
    pub fn start(store: Store, shutdown: CancellationToken) -> Arc<Self> {
        let hub = Arc::new(Self::default());
        let running = hub.clone();
        tokio::spawn(shutdown.run_until_cancelled_owned(async move {
            let listen = store.bus().notices.listen(|notice| running.hear(notice));
            tokio::join!(listen, running.poll(&store))
        }));
        hub
    }

    pub fn watch(self: &Arc<Self>, dialog_id: Uuid) -> Watch {
        let mut dialogs = self.dialogs();
        let unwatched = || Watched { news: broadcast::Sender::new(BACKLOG), watchers: 0, told: 0 };
        let watched = dialogs.entry(dialog_id).or_insert_with(unwatched);
        watched.watchers += 1;
        Watch { hub: self.clone(), dialog_id, news: watched.news.subscribe() }
    }

    fn hear(&self, notice: Notice) {
        match notice {
            Notice::Events { dialog_id, events } => {
                if let Some(watched) = self.dialogs().get_mut(&dialog_id) {
                    watched.told = watched.told.max(events.last().map_or(0, |event| event.seq));
                    let _ =
                        watched.news.send(News::Events(events.into_iter().map(Arc::new).collect()));
                }
            }
            Notice::Deleted { dialog_id } => drop(self.dialogs().remove(&dialog_id)),
        }
    }

    /// Finds what the bus has lost, in one query for all watched dialogs.
    async fn poll(&self, store: &Store) {
        loop {
            tokio::time::sleep(POLL_EVERY).await;
            let ids: Vec<Uuid> = self.dialogs().keys().copied().collect();
            if ids.is_empty() {
                continue;
            }
            let Ok(last_seqs) = store.in_time(store.last_seqs(&ids)).await else { continue };
            let mut dialogs = self.dialogs();
            for id in ids {
                match (last_seqs.get(&id), dialogs.get_mut(&id)) {
                    (None, _) => drop(dialogs.remove(&id)),
                    (Some(&seq), Some(watched)) if seq > watched.told => {
                        watched.told = seq;
                        let _ = watched.news.send(News::Reached(seq));
                    }
                    _ => {}
                }
            }
        }
    }

    fn dialogs(&self) -> MutexGuard<'_, HashMap<Uuid, Watched>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watch {
    /// `None` once the dialog has been deleted.
    pub(super) async fn next(&mut self) -> Option<News> {
        match self.news.recv().await {
            Ok(news) => Some(news),
            Err(RecvError::Lagged(_)) => Some(News::Reached(i64::MAX)),
            Err(RecvError::Closed) => None,
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut dialogs = self.hub.dialogs();
        if let Some(watched) = dialogs.get_mut(&self.dialog_id) {
            watched.watchers -= 1;
            if watched.watchers == 0 {
                dialogs.remove(&self.dialog_id);
            }
        }
    }
}
