//! Telling a Postgres that is away from one that is slow, and getting off dead connections.
//!
//! A failover or a cut network closes nothing: a query on such a connection waits for many minutes.

use std::io::ErrorKind;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection};
use tokio::time::{Instant, sleep, timeout};

use super::{Result, Store, StoreError};

/// No statement of ours takes this long, even behind a frozen process's locks.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// A Postgres that does not answer a ping for this long is away.
const SILENCE: Duration = Duration::from_secs(3);
const PROBE_EVERY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Outage {
    probe: Arc<tokio::sync::Mutex<Probe>>,
    /// When we last gave up on a query.
    abandoned_at: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct Probe {
    /// Not of the pool, which retries in silence and may be all in use.
    connection: Option<PgConnection>,
    verdict: Option<(Instant, bool)>,
}

impl Outage {
    fn abandon(&self) -> StoreError {
        *self.abandoned_at.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        StoreError::Unavailable(sqlx::Error::Io(ErrorKind::TimedOut.into()))
    }

    /// The pool waits without limit for a returned connection to finish its query, so a dead one
    /// would keep its place for good. Just after we gave up on a query, it has to show life.
    pub async fn check_returned(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        let abandoned_at = *self.abandoned_at.lock().unwrap_or_else(PoisonError::into_inner);
        if abandoned_at.is_none_or(|at| at.elapsed() > SILENCE) {
            return Ok(());
        }
        timeout(SILENCE, connection.ping()).await.map_err(std::io::Error::from)?
    }
}

impl Store {
    /// Gives up on `work` after `limit`. As with any lost connection, it may have committed.
    pub async fn within<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        // Pinned here, so that it is dropped only after the mark is set.
        let mut work = pin!(work);
        timeout(limit, &mut work).await.unwrap_or_else(|_| Err(self.outage.abandon()))
    }

    /// [`Store::within`], for work that has no limit of its own.
    pub async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.within(LONGEST_WAIT, work).await
    }

    /// Lets `work` take any time while Postgres is there, and gives up as soon as it is not.
    /// Quick work costs no probe.
    pub async fn unless_away<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = pin!(work);
        let away = async {
            loop {
                sleep(PROBE_EVERY).await;
                // Boxed, so that a quick request does not carry the room for it.
                if Box::pin(self.is_away()).await {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            done = &mut work => Ok(done),
            () = away => Err(self.outage.abandon()),
        }
    }

    /// Callers share one probe, so a crowd of them adds no load.
    pub async fn is_away(&self) -> bool {
        let mut probe = self.outage.probe.clone().lock_owned().await;
        if let Some((_, is_away)) = probe.verdict.filter(|(at, _)| at.elapsed() < PROBE_EVERY) {
            return is_away;
        }
        // A task of its own, so that a caller who leaves does not cost the probe its connection.
        let database = self.pool.connect_options();
        tokio::spawn(async move { probe.finds_away(&database).await }).await.unwrap_or(true)
    }
}

impl Probe {
    async fn finds_away(&mut self, database: &PgConnectOptions) -> bool {
        let kept = self.connection.take();
        let answering = async {
            if let Some(mut connection) = kept
                && connection.ping().await.is_ok()
            {
                return Ok(connection);
            }
            database.connect().await
        };
        let is_away = match timeout(SILENCE, answering).await {
            Ok(Ok(connection)) => {
                self.connection = Some(connection);
                false
            }
            // It has no room for the probe, and may well be serving the pool.
            Ok(Err(sqlx::Error::Database(error))) if error.code().as_deref() == Some("53300") => {
                false
            }
            _ => true,
        };
        self.verdict = Some((Instant::now(), is_away));
        is_away
    }
}
