//! A log of events, which a dialog and a space each have.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::ids::RunId;

/// Where a log ends, as of one read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogHead {
    pub last_seq: i64,
    /// Grows with each change. A change that was made from an older version is not stored.
    /// `None` for a log that does not exist yet.
    pub version: Option<i64>,
    /// The number of the last write of the attempt that is running in the log's dialog.
    pub writes: i32,
}

/// A log has the events after `pruned_seq`, up to `last_seq`.
#[derive(Clone, Copy, Debug)]
pub struct KeptEvents {
    pub pruned_seq: i64,
    pub last_seq: i64,
}

/// An event as Postgres holds it and Redis carries it. It is serialised once, whoever reads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredEvent {
    pub seq: i64,
    pub run_id: Option<RunId>,
    pub kind: String,
    /// In a dialog's log, a `NumberedEvent`.
    pub data: Box<RawValue>,
}

impl StoredEvent {
    pub fn read<T: serde::de::DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.data.get())
    }

    pub fn ends_run(&self) -> bool {
        matches!(self.kind.as_str(), "run.completed" | "run.failed" | "run.cancelled")
    }

    /// Whether it says that this waiting command will have no run.
    pub fn ends_command(&self, id: RunId) -> bool {
        #[derive(Deserialize)]
        struct Ended {
            pending_run_id: RunId,
        }
        matches!(self.kind.as_str(), "command.withdrawn" | "command.merged")
            && self.read::<Ended>().is_ok_and(|ended| ended.pending_run_id == id)
    }

    pub fn asks_approval(&self) -> bool {
        self.kind == "approval.requested"
    }
}
