//! Our side of the conversation with an OpenID provider.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::dangerous::insecure_decode_claims;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreErrorResponseType, CoreIdToken,
    CoreProviderMetadata,
};
use openidconnect::{
    AccessToken, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, JsonWebKeySet, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError,
    Scope, TokenResponse,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use surfaced_shared::config::{ConfigError, OidcConfig, secret};
use surfaced_shared::domain::{Grant, Identity, Refresh, SignIn};
use tokio::sync::Mutex;
use url::Url;

use crate::auth::provider::AuthError;
use crate::auth::{claims, issuer};

/// Short, so that a new signing key is soon known, and long enough that strangers cannot make
/// us flood the provider.
const DISCOVERY_TTL: Duration = Duration::from_secs(5);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

type Claims = Map<String, Value>;
/// When discovery last ran, and what came of it.
type Discovery = (Instant, Result<Arc<Provider>, AuthError>);

struct Provider {
    metadata: CoreProviderMetadata,
    keys: Vec<Value>,
}

pub(in crate::auth) struct OidcClient {
    pub oidc: OidcConfig,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    callback: RedirectUrl,
    scopes: Vec<Scope>,
    http: reqwest::Client,
    discovered: Mutex<Option<Discovery>>,
}

/// What ties the provider's answer to our request.
#[derive(Serialize, Deserialize)]
pub(in crate::auth) struct LoginSecrets {
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

impl OidcClient {
    pub fn new(
        oidc: &OidcConfig,
        client_id: &str,
        callback: String,
        http: reqwest::Client,
    ) -> Result<Self, ConfigError> {
        let no_url = |error| ConfigError(format!("api.public_url: {error}"));
        let read = |name| secret("auth.oidc.client_secret_env", name).map(ClientSecret::new);
        let scopes = oidc.scopes.iter().filter(|scope| *scope != "openid");
        Ok(Self {
            oidc: oidc.clone(),
            client_id: ClientId::new(client_id.into()),
            client_secret: oidc.client_secret_env.as_deref().map(read).transpose()?,
            callback: RedirectUrl::new(callback).map_err(no_url)?,
            scopes: scopes.cloned().map(Scope::new).collect(),
            http,
            discovered: Mutex::default(),
        })
    }

    /// Where to send the browser, with which `state`, and what to keep until it is back.
    pub async fn authorization(&self) -> Result<(Url, String, LoginSecrets), AuthError> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let (url, state, nonce) = self
            .client(self.provider().await?.metadata.clone())
            .authorize_url(flow, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(self.scopes.clone())
            .set_pkce_challenge(challenge)
            .url();
        Ok((url, state.into_secret(), LoginSecrets { nonce, verifier }))
    }

    /// Trades the code for the user's identity, and the provider's tokens.
    pub async fn redeem(
        &self,
        code: String,
        secrets: LoginSecrets,
    ) -> Result<(Identity, SignIn), AuthError> {
        let provider = self.provider().await?;
        let client = self.client(provider.metadata.clone());
        let request = client.exchange_code(AuthorizationCode::new(code));
        let request = request.map_err(|error| AuthError::unavailable("discovery", &error))?;
        let send = |request| send(self.http.clone(), request);
        let tokens = request.set_pkce_verifier(secrets.verifier).request_async(&send).await;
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

        let id_token = tokens.id_token().ok_or_else(|| refuse_id_token("there was none"))?;
        let signed = self.verify(&provider, id_token, &secrets.nonce)?;
        let access_token = tokens.access_token();
        let from_access_token = access_token_claims(access_token, &signed);
        let from_user_info = self.user_info(&client, access_token).await;
        let all = Value::from(merge(merge(signed, from_user_info), from_access_token));
        if let Some(claim) = &self.oidc.roles_claim
            && claims::find(&all, claim).is_none()
        {
            tracing::warn!(claim, "a user has no roles: the provider did not send roles_claim");
        }
        let own = Grant::bearer(access_token.secret(), tokens.expires_in(), chrono::Utc::now());
        let refresh = tokens.refresh_token().zip(provider.metadata.token_endpoint());
        let refresh = refresh.map(|(token, url)| Refresh {
            token: token.secret().clone(),
            token_url: url.as_str().into(),
            takes_basic_auth: takes_basic_auth(&provider.metadata),
        });
        Ok((claims::identity(&self.oidc, &all)?, SignIn::new(own, refresh)))
    }

    /// Returns all of the token's claims, also those that the library has no fields for.
    fn verify(
        &self,
        provider: &Provider,
        id_token: &CoreIdToken,
        nonce: &Nonce,
    ) -> Result<Claims, AuthError> {
        // Not yet trusted. They only choose the issuer and the keys that the library checks with.
        let stated: Value =
            insecure_decode_claims(id_token.to_string()).map_err(refuse_id_token)?;
        let issuer = issuer::trusted(&self.oidc, &stated)
            .ok_or_else(|| refuse_id_token(format!("its issuer is {}", stated["iss"])))?;
        let keys = (provider.keys.iter())
            .filter(|key| issuer::key_may_sign(&self.oidc, key, &stated))
            .filter_map(|key| serde_json::from_value(key.clone()).ok());
        let metadata = (provider.metadata.clone())
            .set_issuer(IssuerUrl::new(issuer).map_err(refuse_id_token)?)
            .set_jwks(JsonWebKeySet::new(keys.collect()));
        let client = self.client(metadata);
        // Zitadel lists every client of a project in `aud`, and only `azp` says whose token it is.
        let is_ours = stated["azp"] == self.client_id.as_str();
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(move |_| is_ours);
        id_token.claims(&verifier, nonce).map_err(refuse_id_token)?;
        serde_json::from_value(stated).map_err(refuse_id_token)
    }

    /// Many providers keep email and groups out of the ID token. Without them a user can only
    /// get less, so a failure here does not fail the sign-in.
    async fn user_info(&self, client: &Client, token: &AccessToken) -> Claims {
        let Some(url) = client.user_info_url() else { return Map::new() };
        let request = self.http.get(url.as_str()).bearer_auth(token.secret());
        let claims = async { request.send().await?.error_for_status()?.json().await };
        claims.await.unwrap_or_else(|error: reqwest::Error| {
            tracing::warn!(%error, "the provider gave no user info");
            Map::new()
        })
    }

    async fn provider(&self) -> Result<Arc<Provider>, AuthError> {
        let mut discovered = self.discovered.lock().await;
        match discovered.as_ref().filter(|(at, _)| at.elapsed() < DISCOVERY_TTL) {
            Some((_, provider)) => provider.clone(),
            None => {
                let provider = self.discover().await.map(Arc::new);
                *discovered = Some((Instant::now(), provider.clone()));
                provider
            }
        }
    }

    /// Not the library's discovery, which refuses Entra's multi-tenant document.
    async fn discover(&self) -> Result<Provider, AuthError> {
        let metadata: CoreProviderMetadata =
            issuer::fetch_discovery(&self.http, &self.oidc).await?;
        let (named, expected) = (metadata.issuer().as_str(), &self.oidc.issuer);
        if named != expected && Some(named) != issuer::template(&self.oidc).as_deref() {
            return Err(AuthError::Unavailable(format!(
                "auth.oidc.issuer is {expected:?}, but the provider calls itself {named:?}"
            )));
        }
        let keys = issuer::fetch_keys(&self.http, metadata.jwks_uri().as_str()).await?;
        Ok(Provider { metadata, keys })
    }

    fn client(&self, metadata: CoreProviderMetadata) -> Client {
        let takes_basic = takes_basic_auth(&metadata);
        let (id, secret) = (self.client_id.clone(), self.client_secret.clone());
        CoreClient::from_provider_metadata(metadata, id, secret)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(self.callback.clone())
    }
}

fn takes_basic_auth(metadata: &CoreProviderMetadata) -> bool {
    (metadata.token_endpoint_auth_methods_supported())
        .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic))
}

fn refuse_id_token(why: impl std::fmt::Display) -> AuthError {
    tracing::warn!(%why, "an ID token was refused");
    AuthError::Invalid("The provider's ID token did not pass. Sign in again.".into())
}

/// Keycloak puts roles only in the access token. Like the user info, that token has come straight
/// from the provider and not through the browser, so it needs no signature to be believed.
fn access_token_claims(token: &AccessToken, id_token: &Claims) -> Claims {
    let claims = insecure_decode_claims::<Claims>(token.secret()).ok();
    claims.filter(|claims| claims.get("iss") == id_token.get("iss")).unwrap_or_default()
}

/// The ID token's claims, filled up from another source if that is about the same person.
fn merge(mut signed: Claims, mut info: Claims) -> Claims {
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
