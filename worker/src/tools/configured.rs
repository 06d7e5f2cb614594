//! The tools that `surfaced.toml` declares.

use std::sync::Arc;

use futures::future::try_join_all;
use surfaced_shared::config::{Config, ConfigError};

use super::http::HttpTool;
use super::{Tool, mcp_client, rest};

/// Builds the HTTP tools, reads the APIs' documents, and connects to each MCP server to learn its tools.
pub(crate) async fn configured(config: &Config) -> Result<Vec<Arc<dyn Tool>>, ConfigError> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    for (name, tool) in config.tools.iter().filter(|(_, tool)| !tool.is_for_another_tool()) {
        tools.push(Arc::new(HttpTool::new(config, name, tool)?));
    }
    let apis = config.rest_apis.iter().map(|(name, api)| rest::tools(config, name, api));
    tools.extend(try_join_all(apis).await?.into_iter().flatten());
    let servers =
        config.mcp_servers.iter().map(|(name, server)| mcp_client::tools(config, name, server));
    tools.extend(try_join_all(servers).await?.into_iter().flatten());
    Ok(tools)
}
