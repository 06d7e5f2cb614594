//! The cap on one user's refreshes in this process.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use surfaced_shared::domain::Owner;
use tokio::time::Instant;

const MINUTE: Duration = Duration::from_secs(60);

pub(crate) struct RefreshQuota {
    per_minute: u32,
    /// When this minute began, and each user's count since.
    used: Mutex<(Instant, HashMap<Owner, u32>)>,
}

impl RefreshQuota {
    pub fn new(per_minute: u32) -> Self {
        Self { per_minute, used: Mutex::new((Instant::now(), HashMap::new())) }
    }

    /// Counts `count` more, unless the quota is used up. Then it says for how long.
    pub fn take(&self, owner: &Owner, count: u32) -> Result<(), Duration> {
        let (since, counts) = &mut *self.used.lock();
        if since.elapsed() >= MINUTE {
            (*since, *counts) = (Instant::now(), HashMap::new());
        }
        let used = counts.entry(owner.clone()).or_default();
        if *used >= self.per_minute {
            return Err(MINUTE.saturating_sub(since.elapsed()));
        }
        *used += count;
        Ok(())
    }
}
