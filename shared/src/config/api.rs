use std::path::PathBuf;

use serde::Deserialize;
use url::Url;

use super::{ConfigError, Seconds};

/// The `[api]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ApiConfig {
    /// Where users reach the API, with any path prefix that a proxy takes off.
    pub public_url: Option<Url>,
    /// A built front end to serve at `/`.
    pub static_dir: Option<PathBuf>,
    /// Other origins whose pages may call the API, with their users' cookies too.
    pub cors_origins: Vec<String>,
    /// Replaces the policy that pages are served with.
    pub content_security_policy: Option<String>,
    /// How often a quiet stream sends a comment, so that proxies keep it open.
    pub heartbeat_seconds: Seconds,
    /// How long a connection may take over a request's head, idle time included. Keep it above
    /// the load balancer's idle timeout, or that may send on a connection which is closing.
    pub head_seconds: Seconds,
    /// How long a request's whole body may take.
    pub body_seconds: Seconds,
    /// How long a client may take in nothing while there is something to send.
    pub stall_seconds: Seconds,
}

impl Default for ApiConfig {
    fn default() -> Self {
        Self {
            public_url: None,
            static_dir: None,
            cors_origins: Vec::new(),
            content_security_policy: None,
            heartbeat_seconds: Seconds::of(15),
            head_seconds: Seconds::of(75),
            body_seconds: Seconds::of(30),
            stall_seconds: Seconds::of(30),
        }
    }
}

impl ApiConfig {
    /// The path of `public_url`, with no slash at its end.
    pub fn path_prefix(&self) -> &str {
        self.public_url.as_ref().map_or("", |url| url.path().trim_end_matches('/'))
    }

    pub(super) fn check(&self) -> Result<(), ConfigError> {
        if self.public_url.as_ref().is_some_and(|url| !matches!(url.scheme(), "http" | "https")) {
            return Err(ConfigError("api.public_url must start with http:// or https://".into()));
        }
        let is_origin = |text: &&String| {
            !text.contains('*')
                && Url::parse(text).is_ok_and(|url| {
                    // Web views have schemes of their own, such as capacitor://localhost.
                    format!("{}://{}", url.scheme(), url.authority()) == **text
                })
        };
        match self.cors_origins.iter().find(|text| !is_origin(text)) {
            Some(text) => Err(ConfigError(format!(
                "api.cors_origins has `{text}`. Write each origin as a browser sends it, \
                 such as https://app.example.com, with no path and no `*`"
            ))),
            None => Ok(()),
        }
    }
}
