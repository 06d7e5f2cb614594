use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::domain::{LogId, RefreshAnswer, RefreshId, RunId, StoredEvent};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Signal {
    /// Copies of events that have been committed.
    Events(LogId, Vec<StoredEvent>),
    /// The log has events up to this number, which are too large to copy.
    Reached(LogId, i64),
    LogDeleted(LogId),
    /// A run of this agent waits for a worker.
    JobQueued(String),
    /// This run's agent should stop.
    Stop(RunId),
    /// A live surface of this agent waits for a worker to fetch its sources.
    RefreshAsked(String),
    RefreshAnswered(RefreshId, RefreshAnswer),
}

/// What a process can ask to hear. It is sent nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub enum Topic {
    #[display("log:{_0}")]
    Log(LogId),
    #[display("jobs:{_0}")]
    Jobs(String),
    #[display("stops")]
    Stops,
}

impl Signal {
    pub(super) fn topic(&self) -> Topic {
        match self {
            Self::Events(id, _) | Self::Reached(id, _) | Self::LogDeleted(id) => Topic::Log(*id),
            Self::RefreshAnswered(id, _) => Topic::Log(id.dialog_id.into()),
            Self::JobQueued(agent) | Self::RefreshAsked(agent) => Topic::Jobs(agent.clone()),
            Self::Stop(_) => Topic::Stops,
        }
    }
}

pub(super) enum TopicChange {
    /// The sender is dropped once the subscription holds, or cannot be made for now.
    Subscribe {
        topic: Topic,
        _pending: oneshot::Sender<()>,
    },
    Unsubscribe(Topic),
}
