//! Bounds the memory that whole files, and whole sheets, take in one worker.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;

use crate::tools::ToolError;

const AT_ONCE: usize = 2;

pub(super) struct Turns(Arc<Semaphore>);

pub(super) struct Turn(Arc<Option<OwnedSemaphorePermit>>);

impl Turns {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(AT_ONCE)))
    }

    pub async fn take(&self) -> Turn {
        Turn(Arc::new(self.0.clone().acquire_owned().await.ok()))
    }
}

impl Turn {
    /// For work that would hold up the runtime's threads, which also renew the leases. Its error is a
    /// refusal. It goes on if the call is cancelled, so the turn lasts until it has ended.
    pub async fn off_the_runtime<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, String> + Send + 'static,
    ) -> Result<T, ToolError> {
        let permit = self.0.clone();
        let working = spawn_blocking(move || {
            let _permit = permit;
            work()
        });
        let done = working.await.map_err(|_| ToolError::NoAnswer("The tool crashed.".into()))?;
        done.map_err(ToolError::Refused)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_cancelled_call_keeps_its_turn_until_its_work_ends() {
        let (turns, (finish, finished)) = (Turns::new(), std::sync::mpsc::channel::<()>());
        let (_other, turn) = (turns.take().await, turns.take().await);
        let work = move || finished.recv().map_err(|error| error.to_string());
        assert!(turn.off_the_runtime(work).now_or_never().is_none());
        drop(turn);
        assert!(turns.take().now_or_never().is_none());
        finish.send(()).unwrap();
        turns.take().await;
    }
}
