use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

use super::{ApiConfig, ConfigError, Seconds};
use crate::domain::Identity;

/// The `[auth]` table. Tokens from `surfaced token create` work whatever it holds.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AuthConfig {
    pub oidc: Option<OidcConfig>,
    pub forward: Option<ForwardConfig>,
    /// How long forward auth's answer stands, and how often an open stream asks a provider again.
    pub recheck_seconds: Seconds,
}

impl Default for AuthConfig {
    fn default() -> Self {
        Self { oidc: None, forward: None, recheck_seconds: Seconds::of(10) }
    }
}

/// The `[auth.oidc]` table: one issuer, for browsers, for bearer JWTs, or for both.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OidcConfig {
    /// Exactly as in the `iss` claim, or one of Entra's multi-tenant addresses.
    pub issuer: String,
    /// Where the discovery document is, if not under the issuer.
    pub discovery_url: Option<Url>,
    #[serde(default)]
    pub admit: Admit,
    /// A claim's name, or a JSON pointer into the claims. With none, all share the default tenant,
    /// except that multi-tenant Entra goes by `tid`.
    pub tenant_claim: Option<String>,
    pub roles_claim: Option<String>,

    /// Turns on sign-in for browsers.
    pub client_id: Option<String>,
    pub client_secret_env: Option<String>,
    /// Asked for besides `openid`.
    #[serde(default = "email_and_profile")]
    pub scopes: Vec<String>,
    #[serde(default = "twelve_hours")]
    pub session_seconds: Seconds,

    /// Turns on bearer JWTs, which must name it in `aud`.
    pub audience: Option<String>,
    /// Turns on bearer JWTs, which must have been issued to one of these clients. An empty list
    /// passes only tokens that name no client.
    pub bearer_clients: Option<Vec<String>>,
    /// The keys for bearer JWTs, if the issuer has no discovery document.
    pub jwks_url: Option<Url>,
}

/// Which of the issuer's users may enter. One match is enough.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Admit {
    pub anyone: bool,
    /// Of a verified email address. With Google, also of the Workspace that manages the account.
    pub domains: Vec<String>,
    /// For each claim, the values that admit.
    pub claims: BTreeMap<String, Vec<String>>,
}

/// The `[auth.forward]` table: an existing app says who its users are.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForwardConfig {
    /// Answers a GET with `{user, tenant, roles}`.
    pub url: Url,
    /// The one cookie that is passed on.
    pub cookie: Option<String>,
    /// The one header that is passed on.
    pub header: Option<String>,
}

/// Who may use an agent or a tool. A list that is left out holds everyone, and both must match.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allow {
    pub tenants: Option<Vec<String>>,
    /// Any one of them is enough.
    pub roles: Option<Vec<String>>,
}

impl Allow {
    pub fn is_open(&self) -> bool {
        self.tenants.is_none() && self.roles.is_none()
    }

    pub fn admits(&self, who: &Identity) -> bool {
        let has_one = |roles: &Vec<String>| who.roles.iter().any(|role| roles.contains(role));
        self.tenants.as_ref().is_none_or(|tenants| tenants.contains(&who.owner.tenant))
            && self.roles.as_ref().is_none_or(has_one)
    }
}

impl AuthConfig {
    pub(super) fn check(&self, api: &ApiConfig) -> Result<(), ConfigError> {
        if let Some(forward) = &self.forward {
            ensure(
                forward.cookie.is_some() || forward.header.is_some(),
                "auth.forward needs the `cookie` or the `header` to pass on",
            )?;
            ensure(
                matches!(forward.url.scheme(), "http" | "https"),
                "auth.forward.url must start with http:// or https://",
            )?;
        }
        self.oidc.as_ref().map_or(Ok(()), |oidc| oidc.check(api))
    }
}

impl OidcConfig {
    pub fn accepts_bearer_jwts(&self) -> bool {
        self.audience.is_some() || self.bearer_clients.as_ref().is_some_and(|list| !list.is_empty())
    }

    pub fn discovery_url(&self) -> Result<Url, ConfigError> {
        let issuer = self.issuer.trim_end_matches('/');
        let standard = || format!("{issuer}/.well-known/openid-configuration").parse();
        let url = self.discovery_url.clone().map_or_else(standard, Ok);
        url.map_err(|error| ConfigError(format!("auth.oidc.issuer: {error}")))
    }

    fn check(&self, api: &ApiConfig) -> Result<(), ConfigError> {
        let Admit { anyone, domains, claims } = &self.admit;
        ensure(
            *anyone || !domains.is_empty() || !claims.is_empty(),
            "auth.oidc.admit must say who may enter: { domains = [\"example.com\"] }, \
             { claims = { groups = [\"staff\"] } } or { anyone = true }",
        )?;
        ensure(
            self.client_id.is_some() || self.accepts_bearer_jwts(),
            "auth.oidc needs a client_id for browsers, or an audience or bearer_clients for bearer JWTs",
        )?;
        ensure(
            !self.issuer.contains("{tenantid}"),
            "auth.oidc.issuer needs a tenant's id in place of {tenantid}, or `organizations` for many",
        )?;
        ensure(
            Url::parse(&self.issuer).is_ok_and(|issuer| is_secure(&issuer))
                && self.jwks_url.iter().chain(&self.discovery_url).all(is_secure),
            "auth.oidc.issuer, discovery_url and jwks_url must start with https://, \
             unless they are on localhost",
        )?;
        ensure(
            self.client_id.is_none() || api.public_url.as_ref().is_some_and(is_secure),
            "auth.oidc.client_id needs api.public_url, with https:// unless it is on localhost",
        )
    }
}

pub(crate) fn is_secure(url: &Url) -> bool {
    let is_loopback = url.host_str().is_some_and(crate::outbound::is_loopback);
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), ConfigError> {
    if holds { Ok(()) } else { Err(ConfigError(otherwise.into())) }
}

fn email_and_profile() -> Vec<String> {
    vec!["email".into(), "profile".into()]
}

fn twelve_hours() -> Seconds {
    Seconds::of(12 * 3600)
}
