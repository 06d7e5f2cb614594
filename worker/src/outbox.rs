//! Works through one recipient's entries in the outbox, for as long as the process lives.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::future::join_all;
use surfaced_shared::engine::Storage;
use surfaced_shared::store::outbox::{self, OutboxEntry, Recipient};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

/// From a second, doubling up to an hour.
const PAUSES: ExponentialBuilder =
    ExponentialBuilder::new().with_max_delay(Duration::from_secs(3600));

pub(crate) struct DeliveryLimits {
    pub at_once: u16,
    /// For one try.
    pub timeout: Duration,
    pub tries: usize,
    pub poll: Duration,
    /// Ends the wait for the next poll.
    pub wake: Option<Arc<Notify>>,
}

impl DeliveryLimits {
    /// For entries that any process may add.
    pub const fn polled(at_once: u16, timeout: Duration, tries: usize) -> Self {
        Self { at_once, timeout, tries, poll: Duration::from_millis(500), wake: None }
    }
}

pub(crate) async fn drain<F>(
    storage: &Storage,
    to: Recipient<'_>,
    limits: DeliveryLimits,
    handle: impl Fn(OutboxEntry) -> F,
) where
    F: Future<Output = anyhow::Result<()>>,
{
    let deliver = async |entry: OutboxEntry| {
        let (id, tries) = (entry.id, entry.tries.unsigned_abs() as usize);
        let outcome =
            timeout(limits.timeout, handle(entry)).await.unwrap_or_else(|late| Err(late.into()));
        let pause = outcome.err().and_then(|error| {
            let pause =
                PAUSES.with_max_times(limits.tries - 1).build().nth(tries.saturating_sub(1));
            tracing::warn!(%id, tries, gave_up = pause.is_none(), "{to}: {error:#}");
            pause
        });
        // If this fails, the entry falls due again by itself.
        let _ = match pause {
            Some(pause) => outbox::postpone(&mut storage.db(), id, pause).await,
            None => outbox::delete(&mut storage.db(), id).await.map(drop),
        };
    };
    loop {
        match outbox::take(&mut storage.db(), to, limits.at_once, limits.timeout * 2).await {
            Ok(entries) if !entries.is_empty() => {
                drop(join_all(entries.into_iter().map(&deliver)).await)
            }
            _ => match &limits.wake {
                Some(wake) => timeout(limits.poll, wake.notified()).await.unwrap_or_default(),
                None => sleep(limits.poll).await,
            },
        }
    }
}
