//! Turns texts into vectors, with the model that `[memory.embeddings]` names.

mod bert;
mod endpoint;
mod hub;
mod model;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use surfaced_shared::config::{Config, ConfigError, EmbeddingsConfig};
use surfaced_shared::domain::{Embedding, Owner, RunId};
use surfaced_shared::engine::Engine;
use surfaced_shared::features::memory::{Meaning, Vector};

use bert::ModelFiles;
use endpoint::Endpoint;
use hub::HubModel;
use model::Model;
pub(super) use model::{Embedded, Refusal};

const SETTING: &str = "memory.embeddings";
/// A longer query is embedded by its two ends, where a question would be.
const QUERY_BYTES: usize = 1000;
/// Of a longer text, the rest is found by its words alone.
const TEXT_BYTES: usize = 6000;
/// After a failure, runs do not wait for the model for this long.
const REST: Duration = Duration::from_secs(10);

enum Source {
    Endpoint(Arc<Endpoint>),
    Folder(ModelFiles),
    Hub(HubModel),
}

pub(super) struct Embedder {
    engine: Engine,
    config: EmbeddingsConfig,
    source: Source,
    /// For the log and the usage ledger.
    name: String,
    loaded: OnceLock<Arc<dyn Model>>,
    failed_at: Mutex<Option<Instant>>,
}

/// Whose usage an embedding is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Payer<'a> {
    pub owner: Option<&'a Owner>,
    pub agent: &'a str,
    pub run_id: Option<RunId>,
}

impl Embedder {
    pub fn new(config: &Config, engine: &Engine) -> Result<Option<Self>, ConfigError> {
        let Some(settings) = &config.memory.embeddings else { return Ok(None) };
        let fault = |fault: &str| Err(ConfigError(format!("{SETTING}{fault}")));
        if !(0.0..1.0).contains(&settings.min_similarity) {
            return fault(".min_similarity must be at least 0, and less than 1");
        }
        let has_key = settings.api_key_env.is_some() || !settings.headers_env.is_empty();
        let (name, source) = match (&settings.model, &settings.base_url, &settings.folder) {
            (Some(model), Some(url), None) => (
                model.clone(),
                Source::Endpoint(Endpoint::new(SETTING, settings, model, url)?.into()),
            ),
            (_, None, _) if has_key => return fault(" has a key for an API, but no base_url"),
            (Some(model), None, None) => {
                let cache = settings.cache_dir.as_ref().map(|folder| config.path(folder));
                (model.clone(), Source::Hub(HubModel::new(SETTING, model, cache)?))
            }
            (None, None, Some(folder)) => {
                let files = ModelFiles::find(config.path(folder))
                    .map_err(|error| ConfigError(format!("{SETTING}.folder: {error}")))?;
                (folder.display().to_string(), Source::Folder(files))
            }
            _ => {
                return fault(" needs `model` and `base_url`, or `model` alone, or `folder` alone");
            }
        };
        let loaded = match &source {
            Source::Endpoint(endpoint) => OnceLock::from(endpoint.clone() as Arc<dyn Model>),
            Source::Folder(_) | Source::Hub(_) => OnceLock::new(),
        };
        let (engine, config) = (engine.clone(), settings.clone());
        Ok(Some(Self { engine, config, source, name, loaded, failed_at: Mutex::default() }))
    }

    /// Readies the model, which may take a download. Until then, search is lexical.
    pub async fn load(&self) -> anyhow::Result<String> {
        let model: Arc<dyn Model> = match &self.source {
            Source::Endpoint(endpoint) => endpoint.clone(),
            Source::Folder(files) => Arc::new(files.clone().load().await?),
            Source::Hub(hub) => Arc::new(ModelFiles::find(hub.download().await?)?.load().await?),
        };
        tracing::info!(model = self.name, "the embedding model is ready");
        Ok(self.identity(&**self.loaded.get_or_init(|| model)))
    }

    /// Loads the model and embeds one text, without the database.
    pub async fn check(&self) -> anyhow::Result<()> {
        self.load().await?;
        self.embed_texts(&["This is a check."]).await.map(drop)
    }

    /// Vectors are compared only if this is the same for both.
    fn identity(&self, model: &dyn Model) -> String {
        format!("{} {:?}", model.identity(), self.config.text_prefix)
    }

    /// `None` if the model is not ready, fails or is slow. A run goes on all the same.
    pub async fn meaning(&self, query: &str, payer: Payer<'_>) -> Option<Meaning> {
        let is_resting = self.failed_at.lock().is_some_and(|at| at.elapsed() < REST);
        let model = self.loaded.get().filter(|_| !is_resting && !query.trim().is_empty())?;
        let input = format!("{}{}", self.config.query_prefix, ends_of(query));
        let began = Instant::now();
        let embedding =
            tokio::time::timeout(self.config.query_seconds.duration(), model.embed(vec![input]));
        let embedded = match embedding.await.unwrap_or_else(|late| Err(late.into())) {
            Ok(embedded) => embedded,
            Err(error) => {
                tracing::warn!(
                    "searching by words alone, since the embedding model failed: {error:#}"
                );
                if !error.is::<Refusal>() {
                    *self.failed_at.lock() = Some(Instant::now());
                }
                return None;
            }
        };
        self.count(payer, &embedded, 1.0, began.elapsed()).await;
        Some(Meaning {
            model: self.identity(&**model),
            vector: Vector::new(embedded.vectors.first()?)?,
            min_similarity: self.config.min_similarity,
        })
    }

    /// One vector for each text. None of them may be blank.
    pub async fn embed_texts(&self, texts: &[&str]) -> anyhow::Result<Embedded> {
        let model = self.loaded.get().ok_or_else(|| anyhow::anyhow!("the model is not loaded"))?;
        let input = |text: &&str| {
            let start = &text[..text.floor_char_boundary(TEXT_BYTES)];
            format!("{}{start}", self.config.text_prefix)
        };
        let embedded = model.embed(texts.iter().map(input).collect()).await?;
        *self.failed_at.lock() = None;
        Ok(embedded)
    }

    /// Enters one payer's share of a request in the usage ledger.
    pub async fn count(&self, payer: Payer<'_>, embedded: &Embedded, share: f64, took: Duration) {
        let Payer { owner, agent, run_id } = payer;
        let embedding = Embedding {
            owner,
            agent,
            model: &self.name,
            price: self.config.price,
            run_id,
            tokens: (f64::from(embedded.tokens) * share).round() as u32,
            is_estimate: embedded.is_estimate || share < 1.0,
            took,
        };
        if let Err(error) = self.engine.count_embedding(embedding).await {
            tracing::warn!(%error, "could not count an embedding's tokens");
        }
    }
}

fn ends_of(query: &str) -> String {
    if query.len() <= QUERY_BYTES {
        return query.into();
    }
    let head = query.floor_char_boundary(QUERY_BYTES / 2);
    let tail = query.ceil_char_boundary(query.len() - QUERY_BYTES / 2);
    format!("{} … {}", &query[..head], &query[tail..])
}
