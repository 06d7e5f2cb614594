//! What an endpoint and a model in the worker have in common.

use async_trait::async_trait;

#[async_trait]
pub(super) trait Model: Send + Sync {
    /// Differs between any two models whose vectors cannot be compared.
    fn identity(&self) -> &str;

    async fn embed(&self, texts: Vec<String>) -> anyhow::Result<Embedded>;
}

pub(crate) struct Embedded {
    /// In the order of the texts.
    pub vectors: Vec<Vec<f32>>,
    pub tokens: u32,
    pub is_estimate: bool,
}

/// The model is there, but will not take one of these texts.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refusal(pub String);
