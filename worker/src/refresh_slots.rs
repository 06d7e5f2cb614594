//! Shares a worker's refreshes out, so that an API that hangs, or one user, cannot hold them all.

use std::collections::HashMap;
use std::hash::Hash;

use surfaced_shared::domain::{RefreshJob, RefreshRoom};

/// Each comes with its surface, which may be large. A claim may pass a share by up to this many.
const MOST_IN_A_CLAIM: usize = 32;

struct Shares {
    all: usize,
    of_an_agent: usize,
    of_a_user: usize,
}

const SHARES: Shares = Shares { all: 512, of_an_agent: 256, of_a_user: 64 };
/// The rest is kept for users who wait.
const TIMERS_SHARES: Shares = Shares { all: 256, of_an_agent: 128, of_a_user: 16 };

/// A refresh that is under way.
pub(crate) struct Slot {
    agent: String,
    owner_key: i64,
    /// Or a write's.
    is_timers: bool,
}

impl Slot {
    pub fn of(job: &RefreshJob) -> Self {
        Self { agent: job.agent.clone(), owner_key: job.owner_key, is_timers: job.wants_all }
    }
}

/// What the next claim may take.
pub(crate) struct Room {
    pub most: usize,
    pub for_all: RefreshRoom,
    pub for_timers: RefreshRoom,
}

impl Room {
    pub fn beside<'s>(held: impl Iterator<Item = &'s Slot>, agents: &[String]) -> Self {
        let mut held = Vec::from_iter(held);
        let most = MOST_IN_A_CLAIM.min(SHARES.all.saturating_sub(held.len()));
        let for_all = SHARES.room(&held, agents);
        held.retain(|slot| slot.is_timers);
        Self { most, for_all, for_timers: TIMERS_SHARES.room(&held, agents) }
    }

    /// Whether requests may be waiting for a refresh to end.
    pub fn is_tight(&self, agents: &[String]) -> bool {
        let is_tight = |room: &RefreshRoom| room.agents != agents || !room.but_owners.is_empty();
        is_tight(&self.for_all) || is_tight(&self.for_timers)
    }
}

impl Shares {
    fn room(&self, held: &[&Slot], agents: &[String]) -> RefreshRoom {
        let full = at_least(self.of_an_agent, held.iter().map(|slot| &slot.agent));
        let has_room = |agent: &&String| held.len() < self.all && !full.contains(agent);
        RefreshRoom {
            agents: agents.iter().filter(has_room).cloned().collect(),
            but_owners: at_least(self.of_a_user, held.iter().map(|slot| slot.owner_key)),
        }
    }
}

/// The keys that come so many times.
fn at_least<K: Eq + Hash>(times: usize, keys: impl Iterator<Item = K>) -> Vec<K> {
    let mut counts = HashMap::<K, usize>::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts.into_iter().filter(|(_, count)| *count >= times).map(|(key, _)| key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_whose_api_hangs_leaves_room_for_others_and_its_timers_for_its_users() {
        let agents = ["hung".to_owned(), "well".to_owned()];
        let room = |count: i64, is_timers| {
            let slot = |owner_key| Slot { agent: "hung".into(), owner_key, is_timers };
            let room = Room::beside(Vec::from_iter((0..count).map(slot)).iter(), &agents);
            (room.for_all.agents.join(" "), room.for_timers.agents.join(" "))
        };

        assert_eq!(room(127, true), ("hung well".into(), "hung well".into()));
        assert_eq!(room(128, true), ("hung well".into(), "well".into()));
        assert_eq!(room(256, false).0, "well");
    }
}
