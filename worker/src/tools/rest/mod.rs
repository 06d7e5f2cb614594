//! Tools from an OpenAPI document: `[rest_apis.NAME]`.

mod api;
mod document;
mod inputs;
mod listing;
mod replies;
mod request;
mod schema;
mod shape;
mod source;
mod style;
mod tool;
mod withheld;

use std::sync::Arc;

use surfaced_shared::config::{Config, ConfigError, RestApiConfig};

use super::Tool;

pub use listing::{OperationListing, list_operations};

/// Reads the API's document, and returns the operations that the config lists.
pub(super) async fn tools(
    config: &Config,
    name: &str,
    settings: &RestApiConfig,
) -> Result<Vec<Arc<dyn Tool>>, ConfigError> {
    api::Api::load(config, name, settings).await?.tools()
}
