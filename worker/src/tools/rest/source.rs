//! Reads an API's document from its file or its address.

use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use surfaced_shared::config::{Config, ConfigError, read_text};
use surfaced_shared::outbound;
use url::Url;

use super::document::Document;
use crate::tools::http_caller::{Destination, USER_AGENT};

/// GitHub's document, one of the largest, is a fifth of this.
const MOST_BYTES: usize = 64 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub(super) async fn load(
    config: &Config,
    location: &str,
    api: &Destination,
) -> Result<Document, ConfigError> {
    let address = Url::parse(location).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let text = match address {
        Some(url) => fetch(url, api).await.map_err(|cause| format!("cannot fetch it: {cause:#}")),
        None => read_text(&config.path(Path::new(location))).map_err(|error| error.0),
    };
    let document = text.and_then(|text| Document::parse(&text));
    document.map_err(|problem| ConfigError(format!("{}.document: {problem}", api.setting)))
}

async fn fetch(url: Url, api: &Destination) -> anyhow::Result<String> {
    let client = outbound::client_for(&url).user_agent(USER_AGENT).timeout(TIME_LIMIT).build()?;
    // The API's credentials go to no other host.
    let headers = (url.origin() == api.url.origin()).then(|| api.headers.clone());
    let sent = client.get(url).headers(headers.unwrap_or_default()).send().await;
    let mut response = sent.map_err(reqwest::Error::without_url)?;
    let status = response.status();
    ensure!(!status.is_redirection(), "it answered {status}, and redirects are not followed");
    ensure!(status.is_success(), "it answered {status}");
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= MOST_BYTES, "it is over {MOST_BYTES} bytes");
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&body);
    ensure!(!is_malformed, "it is not UTF-8");
    Ok(text.into_owned())
}
