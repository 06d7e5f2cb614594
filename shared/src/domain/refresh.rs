//! Fetching a live surface's sources again, which is no run.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ids::{DialogId, RunId};
use super::owner::Identity;
use super::surfaces::StoredSurface;

/// Of a watched dialog, this many live surfaces refresh by themselves: those drawn last.
pub const WATCHED_SURFACES: i32 = 10;

pub const NO_ROOM_TO_REFRESH: &str =
    "The dialog's surfaces have no room for the new data. Ask the agent to remove some.";

/// Names one request to refresh a surface. A later one for that surface takes its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RefreshId {
    pub dialog_id: DialogId,
    pub surface_id: String,
    pub asked_at: DateTime<Utc>,
}

/// A request that a worker has claimed.
#[derive(Debug)]
pub struct RefreshJob {
    pub id: RefreshId,
    pub agent: String,
    pub catalog_hash: String,
    /// The user who asked or watches, as of then.
    pub caller: Identity,
    /// A hash of that user's name.
    pub owner_key: i64,
    pub surface: StoredSurface,
    pub inputs: Option<Value>,
    pub wants_all: bool,
    /// Whether it has waited so long that the caller's roles may no longer hold.
    pub has_expired: bool,
}

/// Whose requests a worker has room for.
#[derive(Debug, PartialEq)]
pub struct RefreshRoom {
    pub agents: Vec<String>,
    /// The keys of the users who have their share.
    pub but_owners: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RefreshAnswer {
    /// With the number of its `ui.refreshed`.
    Changed(i64),
    Unchanged,
    /// It has failed as before, so the data is no fresher.
    StillFailing,
    /// This run's draft has touched the surface.
    Drafted(RunId),
    /// The surface is no longer the one that was asked about.
    Outdated,
    /// The dialog's surfaces would pass their limit.
    NoRoom,
}

impl RefreshAnswer {
    /// Whether the surface now has what the tools said.
    pub fn is_fetched(self) -> bool {
        matches!(self, Self::Changed(_) | Self::Unchanged | Self::StillFailing)
    }
}
