//! Sign-in for browsers: the code flow with PKCE, then a session of ours.
//!
//! A sign-in under way lives in a cookie. So any replica can finish it, only in the browser that
//! began it, and a stranger cannot fill a table.

mod issuer;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cookie::{Cookie, SameSite};
use serde::{Deserialize, Serialize};
use surfaced_shared::config::{ApiConfig, ConfigError, OidcConfig};
use surfaced_shared::store::SecretHash;
use url::Url;

use super::{claims, cookie, origin};
use crate::app::App;
use crate::extract::query;
use crate::problem::{Code, Problem};
use issuer::{Issuer, Proofs};

/// With this prefix, a browser takes the cookie from no sibling domain and over no plain HTTP.
const SESSION_COOKIE: &str = "__Host-surfaced_session";
/// Followed by the `state`, so that sign-ins in two tabs do not meet.
const ATTEMPT_COOKIE: &str = "__Host-surfaced_login_";
const ATTEMPT_LASTS: Duration = Duration::from_secs(600);
/// It must fit into the attempt's cookie.
const LONGEST_RETURN: usize = 2000;

pub(super) struct Login {
    oidc: OidcConfig,
    /// `api.public_url`, with no slash at its end.
    base: String,
    home: Url,
    issuer: Issuer,
}

#[derive(Serialize, Deserialize)]
struct Attempt {
    proofs: Proofs,
    return_to: String,
}

impl Login {
    pub fn new(
        oidc: &OidcConfig,
        api: &ApiConfig,
        http: reqwest::Client,
    ) -> Result<Option<Self>, ConfigError> {
        let (Some(client_id), Some(home)) = (&oidc.client_id, &api.public_url) else {
            return Ok(None);
        };
        let base = home.as_str().trim_end_matches('/').to_owned();
        let issuer = Issuer::new(oidc, client_id, format!("{base}/auth/callback"), http)?;
        Ok(Some(Self { oidc: oidc.clone(), base, home: home.clone(), issuer }))
    }

    pub fn url(&self) -> String {
        format!("{}/auth/login", self.base)
    }

    /// Resolved as a browser would, so that no spelling of another host passes for a path.
    fn destination(&self, return_to: Option<&str>) -> Result<String, Problem> {
        let Some(return_to) = return_to else { return Ok(format!("{}/", self.base)) };
        let is_ours =
            |url: &Url| url.scheme() == self.home.scheme() && url.origin() == self.home.origin();
        let url = self.home.join(return_to).ok().filter(is_ours).map(String::from);
        url.filter(|url| url.len() <= LONGEST_RETURN).ok_or_else(|| {
            Problem::invalid(format!(
                "return_to must be an address in this app, of at most {LONGEST_RETURN} bytes."
            ))
        })
    }
}

pub(crate) fn routes(app: &App) -> Router<App> {
    let Some(login) = app.gate.login.clone() else { return Router::new() };
    Router::new()
        .route("/auth/login", get(begin))
        .route("/auth/callback", get(finish))
        .route("/auth/logout", post(sign_out))
        .layer(Extension(login))
}

pub(super) fn session_of(headers: &HeaderMap) -> Option<SecretHash> {
    cookie(headers, SESSION_COOKIE).map(SecretHash::of)
}

#[derive(Deserialize)]
struct Begin {
    return_to: Option<String>,
}

async fn begin(Extension(login): Extension<Arc<Login>>, parts: Parts) -> Result<Response, Problem> {
    let Begin { return_to } = query(&parts)?;
    let return_to = login.destination(return_to.as_deref())?;
    let (url, state, proofs) = login.issuer.authorization().await?;
    let attempt = serde_json::json!(Attempt { proofs, return_to }).to_string();
    let name = format!("{ATTEMPT_COOKIE}{state}");
    let cookie = set_cookie(&name, &URL_SAFE_NO_PAD.encode(attempt), ATTEMPT_LASTS);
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
    State(app): State<App>,
    Extension(login): Extension<Arc<Login>>,
    parts: Parts,
) -> Result<Response, Problem> {
    let Callback { state, code, error } = query(&parts)?;
    let name = format!("{ATTEMPT_COOKIE}{state}");
    let attempt = cookie(&parts.headers, &name)
        .and_then(|value| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(value).ok()?).ok());
    let Some(Attempt { proofs, return_to }) = attempt else {
        let detail = "This sign-in began in another browser, or too long ago. Sign in again.";
        return Err(app.gate.refuse(detail));
    };
    let Some(code) = code else {
        let detail = format!("The provider did not sign you in: {error:?}.");
        return Err(Problem::new(Code::Forbidden, detail));
    };
    let destination = login.destination(Some(&return_to))?;
    let who = claims::identity(&login.oidc, &login.issuer.redeem(code, proofs).await?)?;

    if let Some(earlier) = session_of(&parts.headers) {
        app.store.close_session(earlier).await?;
    }
    let lifetime = login.oidc.session_seconds.duration();
    let secret = app.store.open_session(&who, lifetime).await?;
    let cookies =
        [set_cookie(SESSION_COOKIE, &secret, lifetime), set_cookie(&name, "", Duration::ZERO)];
    Ok((AppendHeaders(cookies), Redirect::to(&destination)).into_response())
}

async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Result<Response, Problem> {
    origin::refuse_forgery(&app.config.api, &Method::POST, &headers)?;
    if let Some(session) = session_of(&headers) {
        app.store.close_session(session).await?;
    }
    Ok((StatusCode::NO_CONTENT, [set_cookie(SESSION_COOKIE, "", Duration::ZERO)]).into_response())
}

fn set_cookie(name: &str, value: &str, lifetime: Duration) -> (HeaderName, String) {
    let cookie = Cookie::build((name, value))
        .path("/")
        .secure(true)
        .http_only(true)
        // `Strict` would hold it back on the way home from the provider.
        .same_site(SameSite::Lax)
        .max_age(lifetime.try_into().unwrap_or_default());
    (header::SET_COOKIE, cookie.to_string())
}
