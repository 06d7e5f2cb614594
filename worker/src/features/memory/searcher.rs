//! Searches memories, documents and a dialog's turns on behalf of a run.

use std::sync::Arc;

use async_trait::async_trait;
use surfaced_shared::domain::{DialogId, Result};
use surfaced_shared::engine::Engine;
use surfaced_shared::features::memory::{self, KnownPassage, Meaning, Memory, Query, knowledge};
use tokio::sync::Notify;

use super::embedder::{Embedder, Payer};
use crate::turn_index::{Asker, TurnIndex};

#[derive(Clone)]
pub(super) struct Searcher {
    pub engine: Engine,
    pub embedder: Option<Arc<Embedder>>,
    /// Tells this worker's indexer that there are new texts.
    pub new_texts: Arc<Notify>,
}

/// Where to search, and for how many of each.
pub(super) struct Scope {
    pub memories: bool,
    pub documents: bool,
    pub most: u16,
}

#[derive(Default)]
pub(super) struct Found {
    pub memories: Vec<Memory>,
    pub documents: Vec<KnownPassage>,
}

impl Searcher {
    /// The episodes of the asker's own dialog are left out. Its turns are in its history, which
    /// alone knows those that a fresh context hides.
    pub async fn search(&self, asker: Asker<'_>, text: &str, scope: Scope) -> Result<Found> {
        let (engine, mut found) = (&self.engine, Found::default());
        if scope.most == 0 || !(scope.memories || scope.documents) {
            return Ok(found);
        }
        let meaning = self.meaning(asker, text).await;
        let query = Query { text, meaning: meaning.as_ref() };
        if scope.memories {
            found.memories =
                memory::recall(engine, asker.owner, query, asker.dialog_id, scope.most).await?;
        }
        if scope.documents {
            found.documents = knowledge::look_up(engine, asker.agent, query, scope.most).await?;
        }
        Ok(found)
    }

    async fn meaning(&self, asker: Asker<'_>, text: &str) -> Option<Meaning> {
        let Asker { owner, agent, run_id, .. } = asker;
        let payer = Payer { owner: Some(owner), agent, run_id: Some(run_id) };
        self.embedder.as_ref()?.meaning(text, payer).await
    }
}

#[async_trait]
impl TurnIndex for Searcher {
    async fn add_turns(&self, dialog_id: DialogId) {
        match memory::turns::queue(&self.engine, dialog_id).await {
            Ok(()) => self.new_texts.notify_one(),
            Err(error) => tracing::warn!(%error, "could not queue a dialog's turns for embedding"),
        }
    }

    async fn nearest(&self, asker: Asker<'_>, before: Option<u32>, text: &str) -> Result<Vec<u32>> {
        let Some(meaning) = self.meaning(asker, text).await else { return Ok(Vec::new()) };
        memory::turns::nearest(&self.engine, asker.dialog_id, before, &meaning).await
    }
}
