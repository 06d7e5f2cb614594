//! Our side of the conversation with an OpenID provider.

use std::time::{Duration, Instant};

use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreErrorResponseType,
    CoreProviderMetadata,
};
use openidconnect::{
    AccessToken, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, TokenResponse,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use surfaced_shared::config::{ConfigError, OidcConfig, secret};
use tokio::sync::Mutex;
use url::Url;

use crate::auth::AuthError;

/// Short, so that a new signing key is soon known, and long enough that strangers cannot make
/// us flood the provider.
const DISCOVERY_LASTS: Duration = Duration::from_secs(5);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub(super) struct Issuer {
    url: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    callback: RedirectUrl,
    scopes: Vec<Scope>,
    http: reqwest::Client,
    discovered: Mutex<Option<(Instant, Result<Client, AuthError>)>>,
}

/// What ties the provider's answer to our request.
#[derive(Serialize, Deserialize)]
pub(super) struct Proofs {
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

impl Issuer {
    pub fn new(
        oidc: &OidcConfig,
        client_id: &str,
        callback: String,
        http: reqwest::Client,
    ) -> Result<Self, ConfigError> {
        let no_url = |error| ConfigError(format!("auth.oidc.issuer or api.public_url: {error}"));
        let read = |name| secret("auth.oidc.client_secret_env", name).map(ClientSecret::new);
        let scopes = oidc.scopes.iter().filter(|scope| *scope != "openid");
        Ok(Self {
            url: IssuerUrl::new(oidc.issuer.clone()).map_err(no_url)?,
            client_id: ClientId::new(client_id.into()),
            client_secret: oidc.client_secret_env.as_deref().map(read).transpose()?,
            callback: RedirectUrl::new(callback).map_err(no_url)?,
            scopes: scopes.cloned().map(Scope::new).collect(),
            http,
            discovered: Mutex::default(),
        })
    }

    /// Where to send the browser, with which `state`, and what to keep until it is back.
    pub async fn authorization(&self) -> Result<(Url, String, Proofs), AuthError> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let (url, state, nonce) = (self.client().await?)
            .authorize_url(flow, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(self.scopes.clone())
            .set_pkce_challenge(challenge)
            .url();
        Ok((url, state.into_secret(), Proofs { nonce, verifier }))
    }

    /// Trades the code for the user's verified claims. The provider's tokens are not kept.
    pub async fn redeem(&self, code: String, proofs: Proofs) -> Result<Value, AuthError> {
        let client = self.client().await?;
        let request = client.exchange_code(AuthorizationCode::new(code));
        let request = request.map_err(|error| AuthError::unavailable("discovery", &error))?;
        let send = |request| send(self.http.clone(), request);
        let tokens = request.set_pkce_verifier(proofs.verifier).request_async(&send).await;
        let tokens = tokens.map_err(|error| match error {
            RequestTokenError::ServerResponse(said) => match said.error() {
                CoreErrorResponseType::InvalidGrant => AuthError::Invalid(
                    "The provider's code is used or has expired. Sign in again.".into(),
                ),
                // Only the code, since the description may quote our secret.
                code => AuthError::Unavailable(format!("the provider refused our client: {code}")),
            },
            error => AuthError::unavailable("redeeming a code", &error),
        })?;

        let unsound = |why: &dyn std::fmt::Display| {
            tracing::warn!(%why, "an ID token was refused");
            AuthError::Invalid("The provider's ID token did not pass. Sign in again.".into())
        };
        let id_token = tokens.id_token().ok_or_else(|| unsound(&"there was none"))?;
        id_token.claims(&client.id_token_verifier(), &proofs.nonce).map_err(|e| unsound(&e))?;
        // The token has passed. This reads the claims that the library has no fields for.
        let signed: Map<String, Value> =
            jsonwebtoken::dangerous::insecure_decode_claims(id_token.to_string())
                .map_err(|error| unsound(&error))?;

        Ok(merge(signed, self.user_info(&client, tokens.access_token()).await).into())
    }

    /// Many providers keep email and groups out of the ID token. Without them a user can only
    /// get less, so a failure here does not fail the sign-in.
    async fn user_info(&self, client: &Client, token: &AccessToken) -> Map<String, Value> {
        let Some(url) = client.user_info_url() else { return Map::new() };
        let request = self.http.get(url.as_str()).bearer_auth(token.secret());
        let claims = async { request.send().await?.error_for_status()?.json().await };
        claims.await.unwrap_or_else(|error: reqwest::Error| {
            tracing::warn!(%error, "the provider gave no user info");
            Map::new()
        })
    }

    async fn client(&self) -> Result<Client, AuthError> {
        let mut discovered = self.discovered.lock().await;
        match discovered.as_ref().filter(|(at, _)| at.elapsed() < DISCOVERY_LASTS) {
            Some((_, client)) => client.clone(),
            None => {
                let client = self.discover().await;
                *discovered = Some((Instant::now(), client.clone()));
                client
            }
        }
    }

    async fn discover(&self) -> Result<Client, AuthError> {
        let send = |request| send(self.http.clone(), request);
        let provider = CoreProviderMetadata::discover_async(self.url.clone(), &send).await;
        let provider = provider.map_err(|error| AuthError::unavailable("discovery", &error))?;
        let takes_basic = (provider.token_endpoint_auth_methods_supported())
            .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let (id, secret) = (self.client_id.clone(), self.client_secret.clone());
        Ok(CoreClient::from_provider_metadata(provider, id, secret)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(self.callback.clone()))
    }
}

/// The ID token's claims, filled up from the user info if that is about the same person.
fn merge(mut signed: Map<String, Value>, mut info: Map<String, Value>) -> Map<String, Value> {
    if info.get("sub") != signed.get("sub") {
        return signed;
    }
    // That an address is verified counts only beside that address.
    match signed.get("email") {
        None => drop(signed.remove("email_verified")),
        email if email != info.get("email") => drop(info.remove("email_verified")),
        _ => {}
    }
    info.extend(signed);
    info
}

async fn send(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let response = http.execute(request.try_into()?).await?;
    let mut answer = HttpResponse::default();
    (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
    *answer.body_mut() = response.bytes().await?.into();
    Ok(answer)
}
