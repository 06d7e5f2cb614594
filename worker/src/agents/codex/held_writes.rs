//! Codex calls a tool while the model's response is still arriving, and a write stops Codex until
//! it is approved. So a write waits for the end of its response, which has the token count.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tokio::sync::watch;

use crate::tools::{Observation, ToolOffer, Toolbox};

/// A response that was cut never ends.
const LONGEST_HOLD: Duration = Duration::from_secs(10);

pub(super) struct HeldWrites {
    tools: Arc<dyn Toolbox>,
    received: AtomicUsize,
    /// How many calls the model has made in responses that have ended.
    counted: watch::Receiver<usize>,
}

impl HeldWrites {
    pub fn new(tools: Arc<dyn Toolbox>, counted: watch::Receiver<usize>) -> Self {
        Self { tools, received: AtomicUsize::new(0), counted }
    }
}

#[async_trait]
impl Toolbox for HeldWrites {
    fn offers(&self) -> &[ToolOffer] {
        self.tools.offers()
    }

    fn is_write(&self, tool: &str, arguments: &Value) -> bool {
        self.tools.is_write(tool, arguments)
    }

    async fn call(&self, tool: &str, arguments: Value) -> Observation {
        let number = self.received.fetch_add(1, Ordering::Relaxed) + 1;
        if self.is_write(tool, &arguments) {
            let mut counted = self.counted.clone();
            let ended = counted.wait_for(|counted| *counted >= number);
            if tokio::time::timeout(LONGEST_HOLD, ended).await.is_err() {
                tracing::warn!(tool, "the response that asked for a write has not ended");
            }
        }
        self.tools.call(tool, arguments).await
    }
}
