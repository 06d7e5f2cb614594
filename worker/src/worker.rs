use std::sync::Arc;

use surfaced_shared::config::Config;
use surfaced_shared::engine::Engine;
use surfaced_shared::store::jobs::Claimant;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::heartbeat::Heartbeat;
use crate::leases::Leases;
use crate::mcp::McpEndpoint;
use crate::served_agents::ServedAgents;
use crate::tools::{ResultBudgets, SignIns};

/// A claim loop that has not turned for this many lease periods has stalled.
const LEASES_TO_STALL: u32 = 3;

/// Claims runs and sees them through.
pub struct Worker {
    pub(crate) config: Arc<Config>,
    pub(crate) engine: Engine,
    pub(crate) agents: ServedAgents,
    pub(crate) claimant: Claimant,
    pub(crate) heartbeat: Heartbeat,
    pub(crate) mcp: McpEndpoint,
    pub(crate) leases: Arc<Leases>,
    pub(crate) result_budgets: Arc<ResultBudgets>,
    pub(crate) sign_ins: Option<Arc<SignIns>>,
    pub(crate) new_jobs: Notify,
    pub(crate) new_refreshes: Notify,
    /// Fires when the worker should claim no more.
    pub(crate) draining: CancellationToken,
    /// Fires when the drain is over, and what still runs must be handed back.
    pub(crate) leaving: CancellationToken,
}

impl Worker {
    pub fn new(
        config: Arc<Config>,
        engine: Engine,
        agents: ServedAgents,
        mcp: McpEndpoint,
        sign_ins: Option<Arc<SignIns>>,
        shutdown: CancellationToken,
    ) -> Self {
        Self {
            leases: Arc::new(Leases::new(config.worker_slots())),
            result_budgets: ResultBudgets::new(&config.limits.memory),
            claimant: Claimant { name: fresh_name(), agents: agents.names() },
            heartbeat: Heartbeat::new(config.worker.lease_seconds.duration() * LEASES_TO_STALL),
            config,
            engine,
            agents,
            mcp,
            sign_ins,
            new_jobs: Notify::new(),
            new_refreshes: Notify::new(),
            draining: shutdown,
            leaving: CancellationToken::new(),
        }
    }

    pub fn heartbeat(&self) -> Heartbeat {
        self.heartbeat.clone()
    }
}

/// Containers reuse host names and process ids, and a name must not be inherited with its runs.
fn fresh_name() -> String {
    let host = nix::unistd::gethostname().unwrap_or_default();
    format!("{}/{}/{:08x}", host.display(), std::process::id(), rand::random::<u32>())
}
