//! Asks an OAuth provider for a token: by a refresh token, or by exchange (RFC 8693).

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chrono::Utc;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use serde_json::{Value, json};
use surfaced_shared::config::{ConfigError, ExchangeConfig, OidcConfig, secret};
use surfaced_shared::domain::{Grant, Refresh};
use surfaced_shared::outbound;
use url::Url;
use url::form_urlencoded::{Serializer, byte_serialize};

pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";

/// Why there is no token.
pub(super) enum Failure {
    /// The credential has ended, or was refused.
    Expired,
    /// It may work later. The text is for the log, and holds no secret.
    Unavailable(String),
}

impl From<surfaced_shared::domain::Error> for Failure {
    fn from(error: surfaced_shared::domain::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

/// Who we are to a provider.
pub(super) struct OAuthClient {
    id: String,
    secret: Option<String>,
}

impl OAuthClient {
    fn new(table: &str, id: &str, variable: Option<&str>) -> Result<Self, ConfigError> {
        let read = |name| secret(&format!("{table}.client_secret_env"), name);
        Ok(Self { id: id.into(), secret: variable.map(read).transpose()? })
    }

    /// The client that browsers sign in with, if they do.
    pub fn of_sign_in(oidc: Option<&OidcConfig>) -> Result<Option<Self>, ConfigError> {
        let Some(OidcConfig { client_id: Some(id), client_secret_env, .. }) = oidc else {
            return Ok(None);
        };
        Self::new("auth.oidc", id, client_secret_env.as_deref()).map(Some)
    }

    /// Takes over the new refresh token, if the provider issues one.
    pub async fn refresh(&self, refresh: &mut Refresh) -> Result<Grant, Failure> {
        let url = refresh.token_url.parse().map_err(|_| Failure::Expired)?;
        let form = [("grant_type", "refresh_token"), ("refresh_token", &*refresh.token)];
        let reply = self.ask(&url, refresh.takes_basic_auth, &form).await?;
        if let Some(next) = reply["refresh_token"].as_str() {
            refresh.token = next.into();
        }
        grant_in(&reply)
    }

    async fn ask(
        &self,
        url: &Url,
        in_header: bool,
        form: &[(&str, &str)],
    ) -> Result<Value, Failure> {
        let failed = |error: reqwest::Error| {
            Failure::Unavailable(format!("{:#}", anyhow::Error::new(error.without_url())))
        };
        let http = outbound::client_for(url).timeout(REQUEST_TIMEOUT).build().map_err(failed)?;
        let (mut request, mut form) = (http.post(url.clone()), form.to_vec());
        match &self.secret {
            Some(secret) if in_header => {
                let [id, secret] = [&self.id, secret]
                    .map(|part| String::from_iter(byte_serialize(part.as_bytes())));
                let pair = STANDARD.encode(format!("{id}:{secret}"));
                request = request.header(AUTHORIZATION, format!("Basic {pair}"));
            }
            Some(secret) => form.extend([("client_id", &*self.id), ("client_secret", &**secret)]),
            None => form.push(("client_id", &self.id)),
        }
        let body = Serializer::new(String::new()).extend_pairs(form).finish();
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let request = request.header(ACCEPT, "application/json").body(body);
        let response = request.send().await.map_err(failed)?;
        let status = response.status();
        let reply: Value =
            serde_json::from_slice(&response.bytes().await.map_err(failed)?).unwrap_or_default();
        // Only the code is logged, since the description may quote a token.
        match reply["error"].as_str().unwrap_or_default() {
            "" if status.is_success() => Ok(reply),
            // RFC 8693 gives the second for a token that is not good, and for a policy's refusal.
            code @ ("invalid_grant" | "invalid_request") => {
                tracing::info!(code, "the provider refused a user's token");
                Err(Failure::Expired)
            }
            code => Err(Failure::Unavailable(format!("the provider answered {status} {code:.40}"))),
        }
    }
}

fn grant_in(reply: &Value) -> Result<Grant, Failure> {
    let is_bearer =
        reply["token_type"].as_str().is_none_or(|kind| kind.eq_ignore_ascii_case("bearer"));
    let token = reply["access_token"].as_str().filter(|_| is_bearer);
    let token =
        token.ok_or_else(|| Failure::Unavailable("the provider sent no bearer token".into()))?;
    Ok(Grant::bearer(token, reply["expires_in"].as_u64().map(Duration::from_secs), Utc::now()))
}

/// An `exchange` table.
pub(super) struct Exchange {
    /// The same for all tools that ask for the same token.
    pub name: String,
    settings: ExchangeConfig,
    client: OAuthClient,
}

impl Exchange {
    pub fn new(table: &str, settings: &ExchangeConfig) -> Result<Self, ConfigError> {
        let ExchangeConfig { token_url, client_id, client_secret_env, audience, resource, scopes } =
            settings;
        Ok(Self {
            name: json!([token_url, client_id, audience, resource, scopes]).to_string(),
            settings: settings.clone(),
            client: OAuthClient::new(
                &format!("{table}.exchange"),
                client_id,
                client_secret_env.as_deref(),
            )?,
        })
    }

    pub async fn trade(&self, own: &Grant) -> Result<Grant, Failure> {
        let no_token = || Failure::Unavailable("the user signed in with no bearer token".into());
        let ExchangeConfig { token_url, audience, resource, scopes, .. } = &self.settings;
        let scope = (!scopes.is_empty()).then(|| scopes.join(" "));
        let mut form = vec![
            ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
            ("subject_token", own.bearer_token().ok_or_else(no_token)?),
            ("subject_token_type", ACCESS_TOKEN),
            ("requested_token_type", ACCESS_TOKEN),
        ];
        let wishes = [("audience", audience), ("resource", resource), ("scope", &scope)];
        form.extend(wishes.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?))));
        grant_in(&self.client.ask(token_url, true, &form).await?)
    }
}
