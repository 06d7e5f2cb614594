//! Embeds new texts in the background, and all texts again after a change of model.

use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::{ExponentialBuilder, Retryable};
use surfaced_shared::engine::Engine;
use surfaced_shared::features::memory::Vector;
use surfaced_shared::features::memory::embeddings::{self, PendingText};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::embedder::{Embedder, Payer, Refusal};

const BATCH: u16 = 32;
const POLL: Duration = Duration::from_millis(500);
/// If a worker dies, others take its batch after this long.
const TAKEN_FOR: Duration = Duration::from_secs(120);
/// Some servers refuse a bad key as they would a bad text, so a refusal is not for ever.
const AFTER_REFUSAL: Duration = Duration::from_secs(3600);
const PAUSES: ExponentialBuilder =
    ExponentialBuilder::new().with_max_delay(Duration::from_secs(60)).without_max_times();

pub(super) struct Indexer {
    pub engine: Engine,
    pub embedder: Arc<Embedder>,
    /// Ends the wait for the next poll.
    pub wake: Arc<Notify>,
}

impl Indexer {
    pub async fn run(self) {
        let warn = |error: &anyhow::Error, pause| {
            tracing::warn!(?pause, "the embedding model is not working: {error:#}");
        };
        let Ok(model) = (|| self.embedder.load()).retry(PAUSES).notify(warn).await else { return };
        let index = async {
            loop {
                let batch = (|| self.index_batch(&model)).retry(PAUSES).notify(warn);
                if !batch.await.unwrap_or_default() {
                    timeout(POLL, self.wake.notified()).await.unwrap_or_default();
                }
            }
        };
        tokio::join!(self.hold(&model), index);
    }

    async fn hold(&self, model: &str) {
        let (period, mut was_held) = (self.engine.config.worker.lease_seconds.duration(), true);
        loop {
            if let Ok(is_held) = embeddings::hold_model(&mut self.engine.db(), model, period).await
            {
                if was_held && !is_held {
                    tracing::info!(
                        "searching by words until the workers of the last embedding model are gone"
                    );
                }
                was_held = is_held;
            }
            sleep(period / 5).await;
        }
    }

    /// Says whether there was anything to do.
    async fn index_batch(&self, model: &str) -> anyhow::Result<bool> {
        let taken = embeddings::take(&self.engine, model, BATCH, TAKEN_FOR).await?;
        let (blank, texts): (Vec<_>, Vec<_>) =
            taken.iter().partition(|pending| pending.text.trim().is_empty());
        if !blank.is_empty() {
            let done = Vec::from_iter(blank.into_iter().map(|pending| (pending, None)));
            embeddings::store(&mut self.engine.db(), &done).await?;
        }
        // A refused batch is halved until the text at fault is alone, so that it holds up no other.
        let mut batches = vec![&texts[..]];
        while let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) {
            let Err(error) = self.embed(batch).await else { continue };
            if !error.is::<Refusal>() {
                embeddings::postpone(&mut self.engine.db(), &texts, Duration::ZERO).await?;
                return Err(error);
            } else if let [pending] = batch {
                tracing::warn!(id = %pending.id, "the embedding model refused a text: {error}");
                embeddings::postpone(&mut self.engine.db(), batch, AFTER_REFUSAL).await?;
            } else {
                batches.extend(batch.chunks(batch.len().div_ceil(2)));
            }
        }
        Ok(!taken.is_empty())
    }

    async fn embed(&self, batch: &[&PendingText]) -> anyhow::Result<()> {
        let texts = Vec::from_iter(batch.iter().map(|pending| pending.text.trim()));
        let began = Instant::now();
        let embedded = self.embedder.embed_texts(&texts).await?;
        let took = began.elapsed();

        // A request's tokens are shared among its payers by the size of their texts.
        let mut payers: Vec<(Payer<'_>, usize)> = Vec::new();
        for PendingText { owner, agent, text, .. } in batch.iter().copied() {
            let payer = Payer { owner: owner.as_ref(), agent, run_id: None };
            match payers.iter_mut().find(|(known, _)| *known == payer) {
                Some((_, bytes)) => *bytes += text.len(),
                None => payers.push((payer, text.len())),
            }
        }
        let all_bytes: usize = payers.iter().map(|(_, bytes)| bytes).sum();
        for (payer, bytes) in payers {
            self.embedder.count(payer, &embedded, bytes as f64 / all_bytes as f64, took).await;
        }

        let vectors = embedded.vectors.iter().map(|numbers| Vector::new(numbers));
        let done = Vec::from_iter(batch.iter().copied().zip(vectors));
        Ok(embeddings::store(&mut self.engine.db(), &done).await?)
    }
}
