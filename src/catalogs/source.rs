//! Where a catalog's document comes from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rmcp::ServiceExt;
use rmcp::model::{ReadResourceRequestParams, ResourceContents};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use sha2::{Digest, Sha256};
use surfaced_catalog::Catalog;
use surfaced_shared::config::{BASIC, CatalogSource, Config, RICH, read_text};
use surfaced_shared::outbound;
use surfaced_worker::tools::Secrets;
use url::Url;

const LARGEST_DOCUMENT: usize = 4 << 20;
const TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) enum Source {
    BuiltIn(fn() -> Arc<Catalog>),
    Path(PathBuf),
    /// With a `resource`, the URL is an MCP server's.
    Remote {
        url: Url,
        resource: Option<String>,
        client: reqwest::Client,
    },
}

impl Source {
    pub fn named(config: &Config, name: &str) -> Result<Self> {
        let setting = format!("catalogs.{name}");
        let Some(CatalogSource { path, url, mcp_url, resource, headers_env }) =
            config.catalogs.get(name)
        else {
            return match name {
                BASIC => Ok(Self::BuiltIn(Catalog::basic)),
                RICH => Ok(Self::BuiltIn(Catalog::rich)),
                _ => bail!("there is no [{setting}]"),
            };
        };
        match (path, url, mcp_url, resource) {
            (Some(path), None, None, None) => Ok(Self::Path(config.path(path))),
            (None, Some(url), None, None) | (None, None, Some(url), Some(_)) => {
                let headers = Secrets::default().headers(&setting, headers_env)?;
                let client = outbound::client_for(url).default_headers(headers);
                Ok(Self::Remote {
                    url: url.clone(),
                    resource: resource.clone(),
                    client: client.build()?,
                })
            }
            _ => bail!("{setting} needs one of: `path`; `url`; `mcp_url` with `resource`"),
        }
    }

    /// What a remote source's stored copy is filed under. A hash, since a URL may hold a key.
    pub fn copy_key(&self) -> Option<String> {
        let Self::Remote { url, resource, .. } = self else { return None };
        Some(hex::encode(Sha256::digest(format!(
            "{url} {}",
            resource.as_deref().unwrap_or_default()
        ))))
    }

    pub async fn load(&self) -> Result<Arc<Catalog>> {
        match self {
            Self::BuiltIn(catalog) => Ok(catalog()),
            Self::Path(folder) if folder.is_dir() => {
                let catalog = Catalog::from_files(files_in(folder)?);
                Ok(Arc::new(catalog.with_context(|| folder.display().to_string())?))
            }
            Self::Path(file) => {
                compile(&read_text(file)?).with_context(|| file.display().to_string())
            }
            Self::Remote { url, resource, client } => {
                let fetch = async {
                    match resource {
                        Some(resource) => read_resource(client, url, resource).await,
                        None => download(client, url).await,
                    }
                };
                let fetched = tokio::time::timeout(TIMEOUT, fetch).await.context("no answer");
                let origin = url.origin().ascii_serialization();
                fetched.flatten().and_then(|text| compile(&text)).map_err(|error| {
                    anyhow::anyhow!(
                        "{origin}: {}",
                        format!("{error:#}").replace(url.as_str(), &origin)
                    )
                })
            }
        }
    }
}

fn compile(text: &str) -> Result<Arc<Catalog>> {
    let document = serde_json::from_str(text.trim_start_matches('\u{feff}')).context("not JSON")?;
    Ok(Arc::new(Catalog::from_document(document)?))
}

fn files_in(folder: &Path) -> Result<Vec<(String, String)>> {
    // Editors and Kubernetes volumes keep copies under names that start with a dot.
    let is_visible =
        |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_visible)
    {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "json") {
            files.push((path.strip_prefix(folder)?.display().to_string(), read_text(&path)?));
        }
    }
    Ok(files)
}

async fn download(client: &reqwest::Client, url: &Url) -> Result<String> {
    let mut response = client.get(url.clone()).send().await?;
    ensure!(response.status().is_success(), "it answered {}", response.status());
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        ensure!(body.len() <= LARGEST_DOCUMENT, "a catalog may have {LARGEST_DOCUMENT} bytes");
    }
    Ok(String::from_utf8(body)?)
}

async fn read_resource(client: &reqwest::Client, url: &Url, resource: &str) -> Result<String> {
    let limits = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .max_json_response_size(LARGEST_DOCUMENT)
        .max_sse_event_size(LARGEST_DOCUMENT);
    let server =
        ().serve(StreamableHttpClientTransport::with_client(client.clone(), limits)).await?;
    let read = server.read_resource(ReadResourceRequestParams::new(resource)).await?;
    match read.contents.into_iter().next() {
        Some(ResourceContents::TextResourceContents { text, .. }) => Ok(text),
        _ => bail!("the resource {resource} has no text"),
    }
}
