use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use url::Url;

/// The names of the built-in catalogs.
pub const BASIC: &str = "basic";
pub const RICH: &str = "rich";

/// A `[catalogs.NAME]` table: where the catalog comes from. Exactly one source is set.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CatalogSource {
    /// A catalog document, or a folder of component files.
    pub path: Option<PathBuf>,
    /// Where to fetch the document.
    pub url: Option<Url>,
    /// An MCP server that has the document as `resource`.
    pub mcp_url: Option<Url>,
    pub resource: Option<String>,
    /// Headers for the source, each with the name of the variable that holds its value.
    pub headers_env: BTreeMap<String, String>,
}
