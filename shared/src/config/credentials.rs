//! Tools that act with the user's own credential, and the key that such credentials are kept under.

use serde::Deserialize;
use url::Url;

use super::accounts::{Account, OAuthConfig};
use super::auth::is_secure;
use super::{ApiConfig, AuthConfig, ConfigError};
use crate::domain::name_in_words;
use crate::outbound::path_segment;

/// The `credential` of an HTTP tool, an MCP server or a REST API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    /// What the user signed in with.
    Forward,
    /// A token that is issued in exchange for it, as in RFC 8693.
    Exchange,
    /// The token of an account that the user connects.
    Oauth,
}

/// The `exchange` table beside `credential = "exchange"`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExchangeConfig {
    pub token_url: Url,
    pub client_id: String,
    pub client_secret_env: Option<String>,
    pub audience: Option<String>,
    pub resource: Option<String>,
    #[serde(default)]
    pub scopes: Vec<String>,
}

/// What one table of the config says about credentials.
pub(super) struct CredentialSettings<'c> {
    pub table: String,
    pub url: Option<&'c Url>,
    pub credential: Option<Credential>,
    pub exchange: Option<&'c ExchangeConfig>,
    pub oauth: Option<&'c OAuthConfig>,
    pub tools: Vec<&'c String>,
}

impl CredentialSettings<'_> {
    fn is_mcp(&self) -> bool {
        self.table.starts_with("mcp_servers.")
    }

    /// `None` unless it has all that `credential = "oauth"` needs.
    pub fn account(&self, api: &ApiConfig) -> Option<Account> {
        let (url, mut settings) = (self.url?.clone(), self.oauth?.clone());
        if self.is_mcp() {
            settings.resource.get_or_insert_with(|| url[..url::Position::AfterPath].into());
        }
        let base = api.public_url.as_ref()?.as_str().trim_end_matches('/');
        let own_name = || name_in_words(self.table.split_once('.').map_or("", |(_, name)| name));
        Some(Account {
            id: self.table.clone(),
            name: settings.name.clone().unwrap_or_else(own_name),
            page: format!("{base}/auth/connect/{}", path_segment(&self.table)),
            tools: self.tools.iter().map(|&tool| tool.clone()).collect(),
            url,
            settings,
        })
    }

    pub fn check(&self, auth: &AuthConfig, api: &ApiConfig) -> Result<(), ConfigError> {
        let forwarded_header = auth.forward.as_ref().and_then(|forward| forward.header.as_ref());
        let has_tokens = auth.oidc.is_some()
            || forwarded_header.is_some_and(|name| name.eq_ignore_ascii_case("authorization"));
        let problem = match (self.credential, self.exchange) {
            _ if self.oauth.is_some() && self.credential != Some(Credential::Oauth) => {
                "oauth needs credential = \"oauth\""
            }
            (None, None) => return Ok(()),
            (None | Some(Credential::Forward | Credential::Oauth), Some(_)) => {
                "exchange needs credential = \"exchange\""
            }
            _ if self.url.is_none() => "credential needs a `url` to be sent to",
            (Some(Credential::Oauth), _) => match self.oauth.map(|it| it.problem(self.is_mcp())) {
                None => "oauth is missing: it needs a client_id",
                Some(Some(problem)) => problem,
                _ if api.public_url.is_none() => {
                    "oauth needs api.public_url, to which the provider sends the user back"
                }
                _ => return Ok(()),
            },
            _ if auth.oidc.is_none() && auth.forward.is_none() => {
                "credential needs users who sign in by [auth.oidc] or [auth.forward]"
            }
            (Some(Credential::Exchange), None) => {
                "exchange is missing: it needs a token_url and a client_id"
            }
            (_, Some(_)) if !has_tokens => {
                "exchange needs a bearer token: [auth.oidc], or auth.forward.header = \"Authorization\""
            }
            (_, Some(exchange)) if !is_secure(&exchange.token_url) => {
                "exchange.token_url must start with https://, unless it is on localhost"
            }
            _ => return Ok(()),
        };
        Err(ConfigError(format!("{}.{problem}", self.table)))
    }
}

/// Encrypts users' credentials. It is written as 64 hex digits.
#[derive(Clone)]
pub struct SecretKey(pub(crate) [u8; 32]);

impl SecretKey {
    pub const VARIABLE: &str = "SURFACED_SECRET_KEY";

    pub fn generate() -> Self {
        Self(rand::random())
    }

    /// `source` is what an error calls the text, which it never quotes.
    pub fn from_hex(source: &str, text: &str) -> Result<Self, ConfigError> {
        hex::FromHex::from_hex(text.trim()).map(Self).map_err(|_| {
            ConfigError(format!(
                "{source} must hold 32 bytes in hex, since a tool has a `credential`. \
                 Make them with: openssl rand -hex 32"
            ))
        })
    }

    pub fn to_hex(&self) -> String {
        hex::encode(self.0)
    }
}

impl std::fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("SecretKey")
    }
}
