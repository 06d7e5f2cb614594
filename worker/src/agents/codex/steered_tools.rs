//! Codex asks its model again as soon as it has its tools' results. So a result waits until Codex has
//! been given what the user has said meanwhile.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::agents::steering::{Steering, in_words};
use crate::tools::{Observation, ToolOffer, Toolbox};

/// Texts for `turn/steer`. Dropping the sender says that Codex has them.
pub(super) type Steer = (Vec<String>, oneshot::Sender<()>);

pub(super) struct SteeredTools {
    pub tools: Arc<dyn Toolbox>,
    pub steering: Arc<dyn Steering>,
    pub steers: mpsc::UnboundedSender<Steer>,
}

#[async_trait]
impl Toolbox for SteeredTools {
    fn offers(&self) -> &[ToolOffer] {
        self.tools.offers()
    }

    fn is_write(&self, tool: &str, arguments: &Value) -> bool {
        self.tools.is_write(tool, arguments)
    }

    async fn call(&self, tool: &str, arguments: Value) -> Observation {
        let observation = self.tools.call(tool, arguments).await;
        let texts = Vec::from_iter(self.steering.hear().await.iter().map(in_words));
        if !texts.is_empty() {
            let (done, given) = oneshot::channel();
            let _ = self.steers.send((texts, done));
            let _ = given.await;
        }
        observation
    }
}
