use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::Deserialize;

use crate::domain::life::Timeouts;
use crate::domain::{CostLimits, QuotaLimits};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// A run's running time, over all its attempts. Waiting does not count.
    pub run_seconds: Seconds,
    /// How long a run may wait for a worker.
    pub queued_seconds: Seconds,
    /// How long a run may wait for its owner's approval.
    pub approval_seconds: Seconds,
    /// How long stored work outlasts the last process that has its agent, tool or webhook.
    pub leftover_seconds: Seconds,
    /// Tool calls in one run.
    pub steps: usize,
    /// The most that an agent is shown of one tool result, however large its window.
    pub tool_result_bytes: Option<usize>,
    /// The most that an agent is shown of earlier turns, however large its window.
    pub history_bytes: Option<usize>,
    /// The task state of one dialog.
    pub task_state_bytes: usize,
    pub unfinished_runs_per_user: u32,
    /// Exact, so while it is set the commands of one tenant commit one after another.
    pub unfinished_runs_per_tenant: Option<u32>,
    /// Over all users, by a count that is up to a second old.
    pub unfinished_runs: u32,
    /// The user's commands that wait in one busy dialog.
    pub waiting_commands: u32,
    /// For one user.
    pub commands_per_minute: u32,
    /// For one user: no new dialog is made while this many were active in the last minute.
    pub dialogs_per_minute: u32,
    pub schedules_per_user: u32,
    /// How many tasks one run may delegate.
    pub delegations: usize,
    /// How many delegated runs may lie below the user's own.
    pub delegation_depth: usize,
    /// Model tokens, in and out, for one user in a UTC day. A run under way is left to finish.
    pub tokens_per_day: Option<u64>,
    pub cost: CostLimits,
    /// For one user on one API process.
    pub streams_per_user: u32,
    /// For one user on one API process. As many again may come from timers and writes.
    pub refreshes_per_minute: u32,
    pub ui: surfaced_catalog::Limits,
    pub memory: MemoryLimits,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            run_seconds: Seconds::of(300),
            queued_seconds: Seconds::of(3600),
            approval_seconds: Seconds::of(3600),
            leftover_seconds: Seconds::of(3600),
            steps: 12,
            tool_result_bytes: None,
            history_bytes: None,
            task_state_bytes: 16 * 1024,
            unfinished_runs_per_user: 8,
            unfinished_runs_per_tenant: None,
            unfinished_runs: 10_000,
            waiting_commands: 20,
            commands_per_minute: 120,
            dialogs_per_minute: 1000,
            schedules_per_user: 100,
            delegations: 8,
            delegation_depth: 3,
            tokens_per_day: None,
            cost: CostLimits::default(),
            streams_per_user: 64,
            refreshes_per_minute: 600,
            ui: surfaced_catalog::Limits::default(),
            memory: MemoryLimits::default(),
        }
    }
}

impl Limits {
    pub fn timeouts(&self) -> Timeouts {
        Timeouts {
            queued: self.queued_seconds.duration(),
            approval: self.approval_seconds.duration(),
        }
    }

    pub fn quotas(&self) -> QuotaLimits {
        QuotaLimits {
            commands_per_minute: self.commands_per_minute,
            tokens_per_day: self.tokens_per_day,
            cost: self.cost,
            unfinished_runs_per_user: self.unfinished_runs_per_user,
            unfinished_runs_per_tenant: self.unfinished_runs_per_tenant,
        }
    }
}

/// The `[limits.memory]` table: one process's budgets of bytes in flight.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryLimits {
    /// Large bodies, files and events on their way to or from clients.
    pub api_transfer_bytes: NonZeroUsize,
    /// Large JSON that an API has parsed.
    pub api_json_bytes: NonZeroUsize,
    /// How long a request waits for room before it gets 503.
    pub wait_seconds: Seconds,
    /// Large tool results that a worker is checking or storing.
    pub worker_json_bytes: NonZeroUsize,
    /// Large tool results that a worker's runs keep, as text.
    pub worker_result_bytes: NonZeroUsize,
}

impl Default for MemoryLimits {
    fn default() -> Self {
        let mib = |count: usize| NonZeroUsize::new(count << 20).unwrap_or(NonZeroUsize::MIN);
        Self {
            api_transfer_bytes: mib(64),
            api_json_bytes: mib(96),
            wait_seconds: Seconds::of(10),
            worker_json_bytes: mib(192),
            worker_result_bytes: mib(192),
        }
    }
}

/// A setting in whole seconds, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Seconds(NonZeroU32);

impl Seconds {
    /// Zero counts as one.
    pub fn of(seconds: u32) -> Self {
        Self(NonZeroU32::new(seconds).unwrap_or(NonZeroU32::MIN))
    }

    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.get().into())
    }
}
