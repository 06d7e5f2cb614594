//! Who is calling. One layer decides that for the whole of `/v1`.

mod claims;
mod forward;
mod jwt;
mod lapse;
mod login;
mod origin;
mod provider;

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use cookie::Cookie;
use futures::StreamExt;
use surfaced_shared::config::{Config, ConfigError};
use surfaced_shared::spaces::{Member, Part};
use surfaced_shared::store::{SecretHash, Store, Token};
use surfaced_shared::{Identity, Owner};
use tokio_util::sync::CancellationToken;

use crate::app::{App, Shared};
use crate::doors;
use crate::problem::{Code, Problem};
use forward::Forward;
use jwt::Jwts;
use lapse::{Revocations, Term};
use login::Login;

pub(crate) use login::routes as browser_routes;
pub(crate) use origin::keep_local;
pub use provider::{AuthError, AuthProvider};

/// How long an issuer, or an app's own endpoint, may take to answer.
const PATIENCE: Duration = Duration::from_secs(10);

/// Who may call without a credential.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// Nobody.
    Production,
    /// Programs and pages on this machine, as the user `local`.
    Development,
}

/// The verified owner of a request.
pub(crate) type Caller = Extension<Owner>;

/// The same with their roles, for routes that `allow` rules bear on.
pub(crate) type SignedIn = Extension<Identity>;

/// On a response: the last frame of its stream if the credential lapses, for clients that take a
/// silent end for success.
#[derive(Clone)]
pub(crate) struct Farewell(pub serde_json::Value);

/// The ways to sign in that the config and the builder have turned on.
pub(crate) struct Gate {
    login: Option<Arc<Login>>,
    jwts: Option<Jwts>,
    providers: Vec<Arc<dyn AuthProvider>>,
    revocations: Arc<Revocations>,
}

impl Gate {
    /// Asks nobody yet, so an issuer that is away does not keep the API from starting.
    pub fn start(
        config: &Config,
        mut providers: Vec<Arc<dyn AuthProvider>>,
        store: &Store,
        shutdown: &CancellationToken,
    ) -> Result<Self, ConfigError> {
        let (mut login, mut jwts) = (None, None);
        if let Some(oidc) = &config.auth.oidc {
            let issuer = oidc.issuer.parse();
            let http = http_client(
                &issuer.map_err(|error| ConfigError(format!("auth.oidc.issuer: {error}")))?,
            )?;
            login = Login::new(oidc, &config.api, http.clone())?.map(Arc::new);
            jwts = Jwts::new(oidc, http);
        }
        if let Some(forward) = &config.auth.forward {
            let lifetime = config.auth.recheck_seconds.duration();
            providers
                .insert(0, Arc::new(Forward::new(forward, lifetime, http_client(&forward.url)?)?));
        }
        let revocations = Revocations::start(store.clone(), shutdown.clone());
        Ok(Self { login, jwts, providers, revocations })
    }

    fn refuse(&self, detail: &str) -> Problem {
        let login_url = self.login.as_ref().map(|login| login.url());
        Problem::new(Code::Unauthenticated, detail).login_at(login_url.as_deref())
    }
}

fn http_client(url: &url::Url) -> Result<reqwest::Client, ConfigError> {
    let client = surfaced_shared::outbound::client_for(url);
    client.timeout(PATIENCE).build().map_err(|error| ConfigError(format!("auth: {error}")))
}

pub(crate) async fn authenticate(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let term = match bearer(&parts.headers).filter(|token| token.starts_with(Member::TOKEN_PREFIX))
    {
        // An outside agent is not its user, so it gets no `Owner`, and only the routes of spaces.
        Some(token) => {
            let (hash, path) = (SecretHash::of(token), parts.uri.path());
            let is_open = path.starts_with("/v1/spaces") || path == doors::mcp::PATH;
            let member = app.store.node_holder(hash).await?.filter(|_| is_open);
            let refusal = || {
                app.gate.refuse("A node's token is good for its space alone, until it is revoked.")
            };
            parts.extensions.insert(member.ok_or_else(refusal)?);
            Term::Stored(hash)
        }
        None => {
            let (who, term) = identify(&app, &parts.method, &parts.headers).await?;
            parts.extensions.insert(Member { owner: who.owner.clone(), part: Part::User });
            parts.extensions.insert(who.owner.clone());
            parts.extensions.insert(who);
            term
        }
    };
    let mut response = next.run(Request::from_parts(parts, body)).await;

    // Here, so that no route's stream can outlive the credential that opened it.
    let media_type = response.headers().get(header::CONTENT_TYPE);
    if !media_type.is_some_and(|value| value.as_bytes().starts_with(b"text/event-stream")) {
        return Ok(response);
    }
    let farewell = response.extensions_mut().remove::<Farewell>();
    Ok(response.map(|body| {
        let mut frames = body.into_data_stream().take_until(Box::pin(term.end(app)));
        Body::from_stream(async_stream::stream! {
            while let Some(frame) = frames.next().await {
                yield frame;
            }
            if let (Some(()), Some(Farewell(data))) = (frames.take_result(), farewell) {
                yield Ok(format!("data: {data}\n\n").into());
            }
        })
    }))
}

pub(crate) async fn identify(
    app: &Shared,
    method: &Method,
    headers: &HeaderMap,
) -> Result<(Identity, Term), Problem> {
    let gate = &app.gate;
    match (bearer(headers), &gate.jwts) {
        (Some(token), _) if token.starts_with(Token::PREFIX) => {
            let hash = SecretHash::of(token);
            let who = app.store.token_holder(hash).await?;
            let unknown = || gate.refuse("The token is unknown, or has been revoked.");
            return Ok((who.ok_or_else(unknown)?, Term::Stored(hash)));
        }
        // Another issuer's token may be the app's own.
        (Some(token), Some(jwts)) if gate.providers.is_empty() || jwts.is_issuer_of(token) => {
            let (who, expiry) = jwts.verify(token).await?;
            return Ok((who, Term::Until(expiry)));
        }
        _ => {}
    }

    if let Some(found) = identify_browser(app, headers).await? {
        origin::refuse_forgery(&app.config.api, method, headers)?;
        Ok(found)
    } else if headers.contains_key(header::AUTHORIZATION) {
        Err(gate.refuse("The token is unknown. Send `Authorization: Bearer TOKEN`."))
    } else if app.access == Access::Development {
        Ok((Owner::local().into(), Term::Endless))
    } else {
        Err(gate.refuse("Sign in, or send `Authorization: Bearer TOKEN`."))
    }
}

/// By a credential that a browser may have added by itself.
async fn identify_browser(
    app: &Shared,
    headers: &HeaderMap,
) -> Result<Option<(Identity, Term)>, Problem> {
    if let Some(hash) = app.gate.login.as_ref().and_then(|_| login::session_of(headers))
        && let Some(who) = app.store.session_holder(hash).await?
    {
        return Ok(Some((who, Term::Stored(hash))));
    }
    for provider in &app.gate.providers {
        if let Some(who) = provider.identify(headers).await? {
            who.check().map_err(AuthError::Unavailable)?;
            let vouched = Box::new((provider.clone(), headers.clone(), who.clone()));
            return Ok(Some((who, Term::Vouched(vouched))));
        }
    }
    Ok(None)
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// A cookie's value as it was sent. Other apps on the host may have set cookies in any encoding.
fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    headers.get_all(header::COOKIE).iter().find_map(|line| {
        let mut cookies = Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())).flatten();
        Some(cookies.find(|cookie| cookie.name() == name)?.value().to_owned())
    })
}
