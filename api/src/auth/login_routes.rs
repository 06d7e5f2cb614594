//! `/auth/login`, `/auth/callback` and `/auth/logout`.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use surfaced_shared::store::credentials::{self, SecretHash};

use super::authenticator::Authenticator;
use super::headers::cookie;
use super::login::cookies::{ATTEMPT_COOKIE, SESSION_COOKIE, session_of, set_cookie};
use super::login::oidc_client::LoginSecrets;
use super::login::settings::Login;
use super::origin::refuse_forgery;
use crate::extract::query;
use crate::problem::{Code, Problem};

const ATTEMPT_TTL: Duration = Duration::from_secs(600);

#[derive(Serialize, Deserialize)]
struct Attempt {
    #[serde(rename = "proofs")]
    secrets: LoginSecrets,
    return_to: String,
}

pub(crate) fn routes<S>(auth: &Arc<Authenticator>) -> Router<S>
where
    S: Clone + Send + Sync + 'static,
{
    let Some(login) = auth.login.clone() else { return Router::new() };
    Router::new()
        .route("/auth/login", get(begin))
        .route("/auth/callback", get(finish))
        .route("/auth/logout", post(sign_out))
        .layer(Extension(login))
        .with_state(auth.clone())
}

#[derive(Deserialize)]
struct Begin {
    return_to: Option<String>,
}

async fn begin(Extension(login): Extension<Arc<Login>>, parts: Parts) -> Result<Response, Problem> {
    let Begin { return_to } = query(&parts)?;
    let return_to = login.destination(return_to.as_deref())?;
    let (url, state, secrets) = login.client.authorization().await?;
    let attempt = serde_json::json!(Attempt { secrets, return_to }).to_string();
    let name = format!("{ATTEMPT_COOKIE}{state}");
    let cookie = set_cookie(&name, &URL_SAFE_NO_PAD.encode(attempt), ATTEMPT_TTL);
    Ok(([cookie], Redirect::to(url.as_str())).into_response())
}

#[derive(Deserialize)]
struct Callback {
    #[serde(default)]
    state: String,
    code: Option<String>,
    #[serde(default)]
    error: String,
}

async fn finish(
    State(auth): State<Arc<Authenticator>>,
    Extension(login): Extension<Arc<Login>>,
    parts: Parts,
) -> Result<Response, Problem> {
    let Callback { state, code, error } = query(&parts)?;
    let name = format!("{ATTEMPT_COOKIE}{state}");
    let attempt = cookie(&parts.headers, &name)
        .and_then(|value| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(value).ok()?).ok());
    let Some(Attempt { secrets, return_to }) = attempt else {
        let detail = "This sign-in began in another browser, or too long ago. Sign in again.";
        return Err(auth.refuse(detail));
    };
    let Some(code) = code else {
        let detail = format!("The provider did not sign you in: {error:?}.");
        return Err(Problem::new(Code::Forbidden, detail));
    };
    let destination = login.destination(Some(&return_to))?;
    let (who, tokens) = login.client.redeem(code, secrets).await?;

    if let Some(earlier) = session_of(&parts.headers) {
        credentials::close_session(&mut auth.engine.db(), earlier).await?;
    }
    let lifetime = login.client.oidc.session_seconds.duration();
    let secret = credentials::open_session(&mut auth.engine.db(), &who, lifetime).await?;
    if let Some(vault) = &auth.vault {
        vault.keep_for_session(&who.owner, SecretHash::of(&secret), &tokens, lifetime).await?;
    }
    let cookies =
        [set_cookie(SESSION_COOKIE, &secret, lifetime), set_cookie(&name, "", Duration::ZERO)];
    Ok((AppendHeaders(cookies), Redirect::to(&destination)).into_response())
}

async fn sign_out(
    State(auth): State<Arc<Authenticator>>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    refuse_forgery(&auth.config.api, &Method::POST, &headers)?;
    if let Some(session) = session_of(&headers) {
        credentials::close_session(&mut auth.engine.db(), session).await?;
    }
    Ok((StatusCode::NO_CONTENT, [set_cookie(SESSION_COOKIE, "", Duration::ZERO)]).into_response())
}
