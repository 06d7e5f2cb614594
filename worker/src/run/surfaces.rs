//! Reads the stored surfaces, and has the sources fetched, that an answer turns out to need.

use futures::future::BoxFuture;
use surfaced_catalog::SourceCall;
use surfaced_shared::domain::{Error, Lease};
use surfaced_shared::engine::Engine;
use tokio_util::sync::CancellationToken;

use super::CheckedReply;
use super::retry::DatabaseRetry;
use crate::agents::AgentError;

pub(super) struct SurfaceLoader<'a> {
    pub engine: &'a Engine,
    pub lease: Lease,
    pub retry: &'a DatabaseRetry,
    pub reply: &'a CheckedReply,
    pub fetch_sources: &'a (dyn Fn(Vec<SourceCall>) -> BoxFuture<'a, ()> + Sync),
}

impl SurfaceLoader<'_> {
    pub async fn describe(&self, bytes: usize) -> Result<String, AgentError> {
        let live = self.reply.surfaces();
        let describe = || self.engine.describe_surfaces(self.lease, &live, bytes);
        self.retry.run(describe).await.map_err(unread)
    }

    pub async fn load_all(&self) -> Result<(), AgentError> {
        let ids = self.reply.surfaces().unloaded_ids();
        if ids.is_empty() { Ok(()) } else { self.load(&ids).await }
    }

    pub async fn load_missing(&self) -> Result<(), AgentError> {
        loop {
            let (ids, calls) = (self.reply.missing_surfaces(), self.reply.wanted_calls());
            if !ids.is_empty() {
                self.load(&ids).await?;
            } else if !calls.is_empty() {
                (self.fetch_sources)(calls).await;
            } else {
                return Ok(());
            }
        }
    }

    /// Keeps the reply streaming until it is `written`. A read that is under way then is finished.
    pub async fn follow_reply(&self, written: &CancellationToken) -> Result<(), AgentError> {
        while written.run_until_cancelled(self.reply.paused()).await.is_some() {
            self.load_missing().await?;
        }
        Ok(())
    }

    async fn load(&self, ids: &[String]) -> Result<(), AgentError> {
        let loaded = self.retry.run(|| self.engine.load_surfaces(self.lease, ids)).await;
        self.reply.supply(loaded.map_err(unread)?);
        Ok(())
    }
}

fn unread(error: Error) -> AgentError {
    AgentError::transient("The server could not read this dialog's surfaces.").because(error)
}
