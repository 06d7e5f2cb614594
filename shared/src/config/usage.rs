//! What is recorded about model requests, and the checks that keep their cost honest.

use std::num::NonZeroU16;

use serde::Deserialize;

use super::agents::AgentConfig;
use super::embeddings::EmbeddingsConfig;
use super::error::ConfigError;
use crate::domain::CostLimits;

/// The `[prompts]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PromptsConfig {
    /// Whether what is sent to a model, and what it answers, is stored. By default, only by `dev`.
    pub keep: Option<bool>,
    /// Workers delete them after this long.
    pub days: NonZeroU16,
}

impl Default for PromptsConfig {
    fn default() -> Self {
        Self { keep: None, days: const { NonZeroU16::new(7).unwrap() } }
    }
}

impl PromptsConfig {
    pub fn are_kept(&self) -> bool {
        self.keep == Some(true)
    }
}

/// A model with no price would pass a limit in money unseen.
pub(super) fn check_prices(
    name: &str,
    agent: &AgentConfig,
    limits: &CostLimits,
) -> Result<(), ConfigError> {
    let fallback = agent.fallback.as_ref().map(|model| (".fallback", true, model.price));
    let models = [("", agent.model.is_some(), agent.price)].into_iter().chain(fallback);
    for (table, is_model, price) in models {
        let fault = match price {
            Some(price) if !price.has_output() => "needs `output`",
            None if is_model && limits.is_any_set() => {
                "must be set, since limits.cost is. A free model has { input = 0, output = 0 }"
            }
            _ => continue,
        };
        return Err(ConfigError(format!("agents.{name}{table}.price {fault}")));
    }
    Ok(())
}

/// A model that the worker runs itself costs nothing.
pub(super) fn check_embedding_price(
    embeddings: Option<&EmbeddingsConfig>,
    limits: &CostLimits,
) -> Result<(), ConfigError> {
    if limits.is_any_set()
        && embeddings.is_some_and(|it| it.base_url.is_some() && it.price.is_none())
    {
        let fault = "must be set, since limits.cost is. A free model has { input = 0 }";
        return Err(ConfigError(format!("memory.embeddings.price {fault}")));
    }
    Ok(())
}
