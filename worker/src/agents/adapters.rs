//! The adapters that come with Surfaced, by the name that an agent's `adapter` setting gives.

use std::sync::Arc;

use strum::VariantNames;
use surfaced_shared::config::{AgentConfig, Config, ConfigError};

use super::{Agent, Scripted, a2a, ag_ui, codex, model};

/// Builds the built-in adapter that `[agents.NAME]` asks for.
pub(crate) fn built_in(
    config: &Config,
    name: &str,
    agent: &AgentConfig,
) -> Result<Arc<dyn Agent>, ConfigError> {
    match agent.adapter.as_str() {
        vendor if model::Vendor::VARIANTS.contains(&vendor) => {
            Ok(Arc::new(model::ModelAgent::from_config(config, name, agent)?))
        }
        "codex" => Ok(Arc::new(codex::Codex::from_config(config, name, agent)?)),
        "ag-ui" => Ok(Arc::new(ag_ui::AgUi::from_config(name, agent)?)),
        "a2a" => Ok(Arc::new(a2a::A2a::from_config(name, agent)?)),
        "scripted" => Ok(Arc::new(Scripted::from_config(config, name, agent)?)),
        unknown => {
            let known = model::Vendor::VARIANTS
                .iter()
                .copied()
                .chain(["codex", "ag-ui", "a2a", "scripted"]);
            Err(ConfigError::unknown(&format!("agents.{name}.adapter"), "adapter", unknown, known))
        }
    }
}
