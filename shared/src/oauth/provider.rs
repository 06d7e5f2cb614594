//! Finds an account's provider: in the config, in its issuer's metadata (RFC 8414), or from the
//! metadata of its MCP server (RFC 9728).

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::header::{ACCEPT, WWW_AUTHENTICATE};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::failure::Failure;
use crate::config::{Account, is_secure};
use crate::outbound;

pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const METADATA_BYTES: usize = 256 * 1024;

pub struct Provider {
    authorize_url: Url,
    pub token_url: Url,
    pub(super) revoke_url: Option<Url>,
    pub(super) takes_basic_auth: bool,
    scopes: Vec<String>,
}

#[derive(Deserialize)]
struct IssuerMetadata {
    issuer: Url,
    authorization_endpoint: Url,
    token_endpoint: Url,
    revocation_endpoint: Option<Url>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct ResourceMetadata {
    resource: Url,
    authorization_servers: Vec<Url>,
    #[serde(default)]
    scopes_supported: Vec<String>,
}

impl Provider {
    pub async fn of(Account { url, settings, .. }: &Account) -> Result<Self, Failure> {
        let (mut scopes, revoke_url) = (settings.scopes.clone(), settings.revoke_url.clone());
        let mut takes_basic_auth = !settings.secret_in_form;
        let issuer = match (&settings.authorize_url, &settings.token_url, &settings.issuer) {
            (Some(authorize_url), Some(token_url), _) => {
                let (authorize_url, token_url) = (authorize_url.clone(), token_url.clone());
                return Ok(Self { authorize_url, token_url, revoke_url, takes_basic_auth, scopes });
            }
            (.., Some(issuer)) => issuer.clone(),
            _ => {
                let (issuer, offered) = issuer_of_server(url).await?;
                scopes = if scopes.is_empty() { offered } else { scopes };
                issuer
            }
        };
        let found = metadata_of(&issuer).await?;
        if let Some(methods) = &found.token_endpoint_auth_methods_supported {
            takes_basic_auth &= methods.iter().any(|method| method == "client_secret_basic");
        }
        Ok(Self {
            authorize_url: found.authorization_endpoint,
            token_url: found.token_endpoint,
            revoke_url: revoke_url.or(found.revocation_endpoint),
            takes_basic_auth,
            scopes,
        })
    }

    /// Where the user is sent, to come back with a code that only `verifier` can redeem.
    pub fn authorization_url(&self, account: &Account, state: &str, verifier: &str) -> Url {
        let (mut url, settings) = (self.authorize_url.clone(), &account.settings);
        let scope = (!self.scopes.is_empty()).then(|| self.scopes.join(" "));
        url.query_pairs_mut()
            .extend_pairs([
                ("response_type", "code"),
                ("client_id", &settings.client_id),
                ("redirect_uri", &account.page),
                ("state", state),
                ("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))),
                ("code_challenge_method", "S256"),
            ])
            .extend_pairs(scope.map(|scope| ("scope", scope)))
            .extend_pairs(settings.resource.iter().map(|resource| ("resource", resource)))
            .extend_pairs(&settings.parameters);
        url
    }
}

pub(super) fn client_for(url: &Url) -> reqwest::Result<reqwest::Client> {
    outbound::client_for(url).timeout(REQUEST_TIMEOUT).build()
}

/// The first issuer that an MCP server names, and the scopes that it offers.
async fn issuer_of_server(server: &Url) -> Result<(Url, Vec<String>), Failure> {
    let name = "oauth-protected-resource";
    let usual = [well_known(server, name, server.path()), well_known(server, name, "")];
    let places = metadata_url_in_challenge(server).await?.into_iter().chain(usual);
    let found: ResourceMetadata = first_document(places.collect()).await?;
    let is_its_own = found.resource.origin() == server.origin();
    match found.authorization_servers.into_iter().next() {
        Some(issuer) if is_its_own && may_lead(server, &issuer) => {
            Ok((issuer, found.scopes_supported))
        }
        _ => Err(Failure::Unavailable(
            "the server's metadata is another's, or names no issuer with https".into(),
        )),
    }
}

async fn metadata_url_in_challenge(server: &Url) -> Result<Option<Url>, Failure> {
    let ping = json!({ "jsonrpc": "2.0", "id": 0, "method": "ping" });
    let request = client_for(server)?.post(server.clone()).json(&ping);
    let answer = request.header(ACCEPT, "application/json, text/event-stream").send().await?;
    let url = answer.headers().get_all(WWW_AUTHENTICATE).iter().find_map(|challenge| {
        let (_, rest) = challenge.to_str().ok()?.split_once("resource_metadata=\"")?;
        Url::parse(rest.split('"').next()?).ok()
    });
    Ok(url.filter(|url| url.origin() == server.origin()))
}

async fn metadata_of(issuer: &Url) -> Result<IssuerMetadata, Failure> {
    let path = issuer.path().trim_end_matches('/');
    let mut appended = issuer.clone();
    appended.set_path(&format!("{path}/.well-known/openid-configuration"));
    let inserted = ["oauth-authorization-server", "openid-configuration"]
        .map(|name| well_known(issuer, name, path));
    let found: IssuerMetadata = first_document([&inserted[..], &[appended]].concat()).await?;
    let endpoints = [&found.authorization_endpoint, &found.token_endpoint];
    let are_safe =
        endpoints.into_iter().chain(&found.revocation_endpoint).all(|url| may_lead(issuer, url));
    let bare = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
    if bare(&found.issuer) == bare(issuer) && are_safe {
        return Ok(found);
    }
    Err(Failure::Unavailable(format!(
        "the metadata of {issuer} names another issuer, or an address without https"
    )))
}

/// Only a document from this machine may lead to this machine.
fn may_lead(from: &Url, to: &Url) -> bool {
    let is_local = |url: &Url| url.host_str().is_some_and(outbound::is_loopback);
    is_secure(to) && (is_local(from) || !is_local(to))
}

fn well_known(base: &Url, name: &str, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("/.well-known/{name}{}", path.trim_end_matches('/')));
    url.set_query(None);
    url
}

async fn first_document<T: DeserializeOwned>(mut places: Vec<Url>) -> Result<T, Failure> {
    places.dedup();
    for url in &places {
        let mut response = client_for(url)?.get(url.clone()).send().await?;
        let mut body = Vec::new();
        while response.status().is_success()
            && body.len() <= METADATA_BYTES
            && let Some(chunk) = response.chunk().await?
        {
            body.extend_from_slice(&chunk);
        }
        if let Ok(document) = serde_json::from_slice(&body) {
            return Ok(document);
        }
    }
    let places = Vec::from_iter(places.iter().map(Url::as_str)).join(" or ");
    Err(Failure::Unavailable(format!("there is no OAuth metadata at {places}")))
}
