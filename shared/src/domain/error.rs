use std::time::Duration;

use super::ids::RunId;
use super::step::Step;

pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why something was not done.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It does not exist, or is someone else's.
    #[error("not found")]
    NotFound,
    #[error("the caller may not use the agent {0}")]
    AgentForbidden(String),
    #[error("the agent {0} is no longer configured")]
    AgentGone(String),
    #[error("the dialog is busy with run {0}")]
    DialogBusy(RunId),
    #[error("{0}")]
    StaleAction(String),
    #[error("{0}")]
    InvalidAction(String),
    /// The dialog cannot be taken back to before that turn, for this reason.
    #[error("{0}")]
    CannotRewind(String),
    #[error("the turns that would be replaced have made writes")]
    WritesMade(Vec<Step>),
    /// The request cannot be carried out as it is, for this reason.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("the idempotency key was used for another request")]
    KeyReused,
    #[error("the approval is closed")]
    ApprovalClosed,
    #[error("the page cursor is not one of ours")]
    BadCursor,
    #[error("the events after the cursor have been pruned")]
    CursorExpired,
    #[error("{detail}")]
    QuotaExceeded { detail: String, retry_after: Duration },
    /// The run has ended, or passed to another attempt.
    #[error("the attempt no longer holds its run")]
    LeaseLost,
    #[error("{0}")]
    Schema(String),
    /// Trying again may help. A commit may or may not have happened.
    #[error("Postgres is unavailable: {0}")]
    Unavailable(Cause),
    #[error("{0}")]
    Internal(Cause),
}

impl Error {
    /// A quota that no waiting restores: something must be deleted, or read.
    pub(crate) fn full(detail: impl Into<String>) -> Self {
        Self::QuotaExceeded { detail: detail.into(), retry_after: Duration::from_secs(60) }
    }

    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.into())
    }
}

impl From<surfaced_catalog::ActionError> for Error {
    fn from(error: surfaced_catalog::ActionError) -> Self {
        Self::InvalidAction(error.to_string())
    }
}
