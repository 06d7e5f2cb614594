//! Asks an OAuth provider for a token: for a code, by a refresh token, or by exchange (RFC 8693).

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chrono::Utc;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use serde_json::{Value, json};
use url::Url;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::failure::Failure;
use super::provider::{Provider, client_for};
use crate::config::{Account, ConfigError, ExchangeConfig, OidcConfig, secret};
use crate::domain::{Grant, Refresh, SignIn};

const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";

/// Who we are to a provider.
pub struct OAuthClient {
    id: String,
    secret: Option<String>,
    /// What its tokens are for, as in RFC 8707.
    resource: Option<String>,
}

impl OAuthClient {
    fn new(table: &str, id: &str, variable: Option<&str>) -> Result<Self, ConfigError> {
        let read = |name| secret(&format!("{table}.client_secret_env"), name);
        Ok(Self { id: id.into(), secret: variable.map(read).transpose()?, resource: None })
    }

    pub fn of_account(Account { id, settings, .. }: &Account) -> Result<Self, ConfigError> {
        let variable = settings.client_secret_env.as_deref();
        let client = Self::new(&format!("{id}.oauth"), &settings.client_id, variable)?;
        Ok(Self { resource: settings.resource.clone(), ..client })
    }

    /// Trades the code with which the user has come back to `page`.
    pub async fn redeem(
        &self,
        provider: &Provider,
        page: &str,
        code: &str,
        verifier: &str,
    ) -> Result<SignIn, Failure> {
        let Provider { token_url, takes_basic_auth, .. } = provider;
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", page),
            ("code_verifier", verifier),
        ];
        let reply = self.ask(token_url, *takes_basic_auth, &form).await?;
        let refresh = reply["refresh_token"].as_str().map(|token| Refresh {
            token: token.into(),
            token_url: token_url.to_string(),
            takes_basic_auth: *takes_basic_auth,
        });
        Ok(SignIn::new(grant_in(&reply)?, refresh))
    }

    /// Ends the tokens at the provider too, if it offers that (RFC 7009).
    pub async fn revoke(&self, provider: &Provider, tokens: &SignIn) -> Result<(), Failure> {
        let refresh = tokens.refresh.as_ref().map(|refresh| refresh.token.as_str());
        if let Some((url, token)) =
            provider.revoke_url.as_ref().zip(refresh.or(tokens.own.bearer_token()))
        {
            self.ask(url, provider.takes_basic_auth, &[("token", token)]).await?;
        }
        Ok(())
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
        let http = client_for(url)?;
        let (mut request, mut form) = (http.post(url.clone()), form.to_vec());
        form.extend(self.resource.as_deref().map(|resource| ("resource", resource)));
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
        let response = request.send().await?;
        let status = response.status();
        let reply: Value = serde_json::from_slice(&response.bytes().await?).unwrap_or_default();
        // Only the code is logged, since the description may quote a token.
        match reply["error"].as_str().unwrap_or_default() {
            "" if status.is_success() => Ok(reply),
            // RFC 8693 gives the second for a token that is not good, and for a policy's refusal.
            // The last three are GitHub's and Slack's words for the first.
            code @ ("invalid_grant"
            | "invalid_request"
            | "bad_refresh_token"
            | "bad_verification_code"
            | "invalid_refresh_token") => {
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
pub struct Exchange {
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
