use std::num::NonZeroU16;

use serde::Deserialize;

use super::Seconds;

/// The `[retention]` table. What has no age here is kept.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// A run's events, from its end.
    pub events_days: Option<NonZeroU16>,
    /// A run with its steps and events, from its end. The dialog's history and surfaces stay.
    pub runs_days: Option<NonZeroU16>,
    /// A one-shot generation, from its end. By default, `runs_days`.
    pub generations_days: Option<NonZeroU16>,
    /// A whole dialog, from the end of its last run.
    pub dialogs_days: Option<NonZeroU16>,
    /// How often one of the workers applies these ages. Without it, only `surfaced prune` does.
    pub every_seconds: Option<Seconds>,
}

impl Retention {
    pub fn keeps_everything(&self) -> bool {
        self.events_days
            .or(self.runs_days)
            .or(self.generations_days)
            .or(self.dialogs_days)
            .is_none()
    }
}
