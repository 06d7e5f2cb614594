//! Forward auth: an existing app's own endpoint says whose cookie or header this is.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use hashlink::LruCache;
use parking_lot::Mutex;
use serde::Deserialize;
use surfaced_shared::config::{ConfigError, ForwardConfig};
use surfaced_shared::domain::{Identity, Owner};
use surfaced_shared::store::credentials::SecretHash;
use tokio::sync::OnceCell;

use super::headers::cookie;
use super::provider::{AuthError, AuthProvider};

const MAX_CACHED_ANSWERS: usize = 10_000;

/// Requests that come together share one question.
type Answer = Arc<OnceCell<Result<Identity, AuthError>>>;

pub(super) struct Forward {
    config: ForwardConfig,
    header: Option<HeaderName>,
    lifetime: Duration,
    http: reqwest::Client,
    answers: Mutex<LruCache<SecretHash, (Instant, Answer)>>,
}

#[derive(Deserialize)]
struct UserReply {
    user: Name,
    tenant: Option<Name>,
    roles: Option<Vec<String>>,
    name: Option<String>,
}

/// Many apps number their users.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a whole number")]
enum Name {
    Text(String),
    Number(u64),
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        match name {
            Name::Text(text) => text,
            Name::Number(number) => number.to_string(),
        }
    }
}

impl Forward {
    pub fn new(
        config: &ForwardConfig,
        lifetime: Duration,
        http: reqwest::Client,
    ) -> Result<Self, ConfigError> {
        let header = config.header.as_ref().map(HeaderName::try_from).transpose();
        let header =
            header.map_err(|_| ConfigError("auth.forward.header is not a header's name".into()))?;
        let answers = Mutex::new(LruCache::new(MAX_CACHED_ANSWERS));
        Ok(Self { config: config.clone(), header, lifetime, http, answers })
    }

    /// The named cookie and header, and nothing else of the request.
    pub fn credentials(&self, headers: &HeaderMap) -> Vec<(HeaderName, HeaderValue)> {
        let cookie = self.config.cookie.as_ref().and_then(|name| {
            Some((header::COOKIE, format!("{name}={}", cookie(headers, name)?).try_into().ok()?))
        });
        let header =
            self.header.as_ref().and_then(|name| Some((name.clone(), headers.get(name)?.clone())));
        cookie.into_iter().chain(header).collect()
    }

    fn answer_for(&self, credentials: &[(HeaderName, HeaderValue)]) -> Answer {
        let lines = credentials.iter().flat_map(|(name, value)| [name.as_ref(), value.as_bytes()]);
        let hash = SecretHash::of(lines.collect::<Vec<&[u8]>>().join(&b'\n'));
        let mut answers = self.answers.lock();
        match answers.get(&hash) {
            // A refusal is not kept: some apps sign a user in under the cookie that they had.
            Some((asked_at, answer))
                if asked_at.elapsed() < self.lifetime && !matches!(answer.get(), Some(Err(_))) =>
            {
                answer.clone()
            }
            _ => {
                let answer = Answer::default();
                answers.insert(hash, (Instant::now(), answer.clone()));
                answer
            }
        }
    }

    async fn ask(&self, credentials: HeaderMap) -> Result<Identity, AuthError> {
        let failed = |error: reqwest::Error| {
            AuthError::unavailable("asking auth.forward.url", &error.without_url())
        };
        let request = self.http.get(self.config.url.clone()).headers(credentials);
        let request = request.header(header::ACCEPT, "application/json");
        let response = request.send().await.map_err(failed)?;
        match response.status() {
            StatusCode::OK => {
                let body = response.bytes().await.map_err(failed)?;
                // Not the parser's words, which quote the body, and so perhaps the cookie.
                let Ok(UserReply { user, tenant, roles, name }) = serde_json::from_slice(&body)
                else {
                    let cause = "auth.forward.url must answer 200 with JSON such as \
                        {\"user\": \"7\", \"tenant\": \"acme\", \"roles\": [\"staff\"]}";
                    return Err(AuthError::Unavailable(cause.into()));
                };
                let tenant = tenant.map_or_else(|| Owner::DEFAULT_TENANT.into(), String::from);
                let (owner, roles) = (Owner::new(tenant, user), roles.unwrap_or_default());
                Ok(Identity { name, ..Identity::new(owner, roles) })
            }
            StatusCode::FORBIDDEN => {
                Err(AuthError::Forbidden("The app does not let you in.".into()))
            }
            // A redirect leads to the app's sign-in page.
            status if status == StatusCode::UNAUTHORIZED || status.is_redirection() => {
                Err(AuthError::Invalid("You are not signed in to the app.".into()))
            }
            status => Err(AuthError::Unavailable(format!("auth.forward.url answered {status}"))),
        }
    }
}

#[async_trait]
impl AuthProvider for Forward {
    async fn identify(&self, headers: &HeaderMap) -> Result<Option<Identity>, AuthError> {
        let credentials = self.credentials(headers);
        if credentials.is_empty() {
            return Ok(None);
        }
        let answer = self.answer_for(&credentials);
        answer.get_or_init(|| self.ask(credentials.into_iter().collect())).await.clone().map(Some)
    }
}
