//! The model that lets memory search by meaning.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::Seconds;
use crate::domain::Price;

/// The `[memory.embeddings]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmbeddingsConfig {
    /// With `base_url`, its name there. Without, its name on a model hub, and the worker runs it.
    pub model: Option<String>,
    /// Of an OpenAI-style API.
    pub base_url: Option<url::Url>,
    pub api_key_env: Option<String>,
    pub headers_env: BTreeMap<String, String>,
    /// The files of a model for the worker to run, in place of `model`.
    pub folder: Option<PathBuf>,
    /// Where a hub's models are kept.
    pub cache_dir: Option<PathBuf>,
    /// What some models expect before a question, and before a text that is to be found.
    pub query_prefix: String,
    pub text_prefix: String,
    /// The cosine that unrelated texts reach with this model.
    pub min_similarity: f64,
    /// How long a run waits for its question's embedding before it searches by words alone.
    pub query_seconds: Seconds,
    pub price: Option<Price>,
}

impl Default for EmbeddingsConfig {
    fn default() -> Self {
        Self {
            model: None,
            base_url: None,
            api_key_env: None,
            headers_env: BTreeMap::new(),
            folder: None,
            cache_dir: None,
            query_prefix: String::new(),
            text_prefix: String::new(),
            min_similarity: 0.2,
            query_seconds: Seconds::of(3),
            price: None,
        }
    }
}
