use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

use super::{Allow, Checks, Credential, ExchangeConfig, OAuthConfig, Seconds};
use crate::domain::Effect;

/// A `[rest_apis.NAME]` table: an API that an OpenAPI document describes.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestApiConfig {
    /// A path or a URL. The document is OpenAPI 3.0 or 3.1, in JSON or YAML.
    pub document: String,
    /// What the document's paths are added to. The document's own `servers` are never used, so
    /// that only the config decides where a credential goes.
    pub base_url: Url,
    /// Headers to send, each with the name of the variable that holds its value.
    #[serde(default)]
    pub headers_env: BTreeMap<String, String>,
    /// Makes calls with the user's own credential.
    pub credential: Option<Credential>,
    pub exchange: Option<ExchangeConfig>,
    pub oauth: Option<OAuthConfig>,
    /// The allow-list, by the names that agents use. The API's other operations do not exist.
    #[serde(default)]
    pub tools: BTreeMap<String, RestToolConfig>,
}

/// A `[rest_apis.NAME.tools.NAME]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestToolConfig {
    /// An `operationId`, or a method and a path, such as `GET /invoices`.
    pub operation: String,
    /// What a step and an approval are called.
    pub title: Option<String>,
    /// The arguments that the user may change before approving.
    #[serde(default)]
    pub editable: Vec<String>,
    /// Replaces the document's summary and description.
    pub description: Option<String>,
    /// By default, `GET` is a read and all else is a write.
    pub effect: Option<Effect>,
    pub timeout_seconds: Option<Seconds>,
    /// By default, a write's reply must fit the document's schema for it.
    pub verify: Option<Checks>,
    #[serde(default)]
    pub allow: Allow,
}

/// Replaces each `NAME.*` in an agent's list with the tools of that API.
pub(super) fn expand_tool_names(names: &mut Vec<String>, apis: &BTreeMap<String, RestApiConfig>) {
    for name in std::mem::take(names) {
        match name.strip_suffix(".*").and_then(|api| apis.get(api)) {
            Some(api) => names.extend(api.tools.keys().cloned()),
            None => names.push(name),
        }
    }
}
