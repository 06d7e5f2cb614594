//! The accounts that users connect, for the tools that have `credential = "oauth"`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::auth::is_secure;
use crate::domain::AccountToConnect;

/// The parameters of an authorization request that the config may not replace.
const OWN_PARAMETERS: [&str; 8] = [
    "client_id",
    "code_challenge",
    "code_challenge_method",
    "redirect_uri",
    "resource",
    "response_type",
    "scope",
    "state",
];

/// The `oauth` table beside `credential = "oauth"`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OAuthConfig {
    /// What the user is asked to connect, such as `GitHub`.
    pub name: Option<String>,
    pub client_id: String,
    pub client_secret_env: Option<String>,
    /// For a provider that does not take the secret by HTTP Basic, and has no metadata to say so.
    #[serde(default)]
    pub secret_in_form: bool,
    /// Its metadata gives the three addresses below.
    pub issuer: Option<Url>,
    pub authorize_url: Option<Url>,
    pub token_url: Option<Url>,
    pub revoke_url: Option<Url>,
    #[serde(default)]
    pub scopes: Vec<String>,
    /// As in RFC 8707. An MCP server's is its `url`, unless this is set.
    pub resource: Option<String>,
    /// More for the authorization request, such as Google's `access_type`.
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
}

impl OAuthConfig {
    /// What is wrong with it, if anything, from the name of the key on.
    pub(super) fn problem(&self, is_mcp: bool) -> Option<&'static str> {
        let Self { issuer, authorize_url, token_url, revoke_url, .. } = self;
        let mut urls = [issuer, authorize_url, token_url, revoke_url].into_iter().flatten();
        match (issuer, authorize_url, token_url) {
            _ if !urls.all(is_secure) => {
                Some("oauth: each address must start with https://, unless it is on localhost")
            }
            _ if OWN_PARAMETERS.iter().any(|name| self.parameters.contains_key(*name)) => {
                Some("oauth.parameters may not replace one that Surfaced sends, such as `scope`")
            }
            (Some(_), None, None) | (None, Some(_), Some(_)) => None,
            (None, None, None) if is_mcp => None,
            _ => Some("oauth needs either an issuer, or an authorize_url and a token_url"),
        }
    }
}

/// An account that each user connects for themselves.
#[derive(Clone, Debug)]
pub struct Account {
    /// The table that asks for it, such as `rest_apis.billing`.
    pub id: String,
    pub name: String,
    /// Where its tokens are sent.
    pub url: Url,
    /// The page at which a browser begins, and to which the provider sends it back. Each account
    /// has its own, so that one provider's code cannot be passed off as another's.
    pub page: String,
    pub settings: OAuthConfig,
    pub tools: Vec<String>,
}

impl Account {
    pub fn to_connect(&self) -> AccountToConnect {
        AccountToConnect {
            account: self.id.clone(),
            name: self.name.clone(),
            url: self.page.clone(),
        }
    }

    /// A connection is stored under this. So once the config names another host or asks for other
    /// rights, the old tokens are not found.
    pub fn fingerprint(&self) -> String {
        let OAuthConfig { client_id, issuer, token_url, scopes, resource, .. } = &self.settings;
        let host = self.url.origin().ascii_serialization();
        json!([host, client_id, issuer, token_url, scopes, resource]).to_string()
    }
}
