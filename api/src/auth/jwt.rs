//! Bearer JWTs, checked against the issuer's published keys.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation};
use serde_json::Value;
use surfaced_shared::Identity;
use surfaced_shared::config::OidcConfig;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{AuthError, claims};

/// Public-key ones only: with a shared secret, whoever can check a token can make one.
const ALGORITHMS: &[Algorithm] = {
    use Algorithm::*;
    &[RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA]
};
const CLOCK_SKEW_SECONDS: u64 = 5;
/// After this, a key that the issuer has withdrawn stops working.
const KEYS_LAST: Duration = Duration::from_secs(300);
/// However many unknown keys are named, the issuer is asked no more often.
const FETCH_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_TERM: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Jwts {
    oidc: OidcConfig,
    audience: String,
    http: reqwest::Client,
    keys: RwLock<Option<Arc<Keys>>>,
    /// Held during a fetch. When the last one ended, and how.
    last_fetch: Mutex<Option<(Instant, Result<(), AuthError>)>>,
}

struct Keys {
    fetched_at: Instant,
    by_id: Vec<(Option<String>, DecodingKey)>,
}

impl Keys {
    fn matching(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let named = self.by_id.iter().filter(|(id, _)| header.kid.is_none() || *id == header.kid);
        named.map(|(_, key)| key).filter(|key| key.family().algorithms().contains(&header.alg))
    }
}

impl Jwts {
    pub fn new(oidc: &OidcConfig, http: reqwest::Client) -> Option<Self> {
        let (audience, oidc) = (oidc.audience.clone()?, oidc.clone());
        Some(Self { oidc, audience, http, keys: RwLock::default(), last_fetch: Mutex::default() })
    }

    /// By the token's own word, which only decides who checks it.
    pub fn is_issuer_of(&self, token: &str) -> bool {
        let claims = jsonwebtoken::dangerous::insecure_decode_claims::<Value>(token);
        claims.is_ok_and(|claims| claims["iss"] == self.oidc.issuer)
    }

    /// Returns the token's user, and when it expires.
    pub async fn verify(&self, token: &str) -> Result<(Identity, Instant), AuthError> {
        let header = jsonwebtoken::decode_header(token).ok();
        let header = header.filter(|header| ALGORITHMS.contains(&header.alg)).ok_or_else(|| {
            AuthError::Invalid(format!("The token is not a JWT signed with one of {ALGORITHMS:?}."))
        })?;
        let mut rules = Validation::new(header.alg);
        rules.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        rules.set_issuer(&[&self.oidc.issuer]);
        rules.set_audience(&[&self.audience]);
        (rules.leeway, rules.validate_nbf) = (CLOCK_SKEW_SECONDS, true);

        let keys = self.keys_for(&header).await?;
        let claims = (keys.matching(&header))
            .map(|key| jsonwebtoken::decode::<Value>(token, key, &rules).map_err(|e| e.into_kind()))
            .find(|checked| !matches!(checked, Err(ErrorKind::InvalidSignature)))
            .unwrap_or(Err(ErrorKind::InvalidSignature))
            .map_err(refusal)?
            .claims;
        let expiry = claims["exp"].as_f64().unwrap_or_default() as u64;
        let left =
            Duration::from_secs(expiry.saturating_sub(jsonwebtoken::get_current_timestamp()));
        // Not within the allowed skew, in which a client could open the stream over and over.
        let left = left.min(LONGEST_TERM) + Duration::from_secs(CLOCK_SKEW_SECONDS + 1);
        Ok((claims::identity(&self.oidc, &claims)?, Instant::now() + left))
    }

    /// Known keys go on working while the issuer is away, and only one request waits for it.
    async fn keys_for(&self, header: &Header) -> Result<Arc<Keys>, AuthError> {
        let usable = || self.known().filter(|keys| keys.matching(header).next().is_some());
        let mut last_fetch = match (usable(), self.last_fetch.try_lock()) {
            (Some(keys), _) if keys.fetched_at.elapsed() < KEYS_LAST => return Ok(keys),
            (Some(keys), Err(_)) => return Ok(keys),
            (_, Ok(last_fetch)) => last_fetch,
            (None, Err(_)) => self.last_fetch.lock().await,
        };
        let fetched = match last_fetch.clone().filter(|(at, _)| at.elapsed() < FETCH_PAUSE) {
            Some((_, fetched)) => fetched,
            None => {
                // Noted first, so that a caller who hangs up cannot cause a fetch each time.
                let abandoned = AuthError::Unavailable("fetching the keys was cut short".into());
                *last_fetch = Some((Instant::now(), Err(abandoned)));
                let fetched = self.fetch().await;
                *last_fetch = Some((Instant::now(), fetched.clone()));
                fetched
            }
        };
        usable().ok_or_else(|| fetched.err().unwrap_or(refusal(ErrorKind::InvalidSignature)))
    }

    async fn fetch(&self) -> Result<(), AuthError> {
        let url = match &self.oidc.jwks_url {
            Some(url) => url.to_string(),
            None => {
                let issuer = self.oidc.issuer.trim_end_matches('/');
                let about = self.get(&format!("{issuer}/.well-known/openid-configuration")).await?;
                about["jwks_uri"].as_str().unwrap_or_default().into()
            }
        };
        let Value::Array(published) = self.get(&url).await?["keys"].clone() else {
            return Err(AuthError::Unavailable(format!("{url} is not a key set")));
        };
        // One key of an unknown kind must not spoil the rest.
        let by_id = (published.into_iter().flat_map(serde_json::from_value::<Jwk>))
            .filter(|jwk| jwk.common.public_key_use != Some(PublicKeyUse::Encryption))
            .filter_map(|jwk| Some((jwk.common.key_id.clone(), DecodingKey::from_jwk(&jwk).ok()?)));
        let keys = Keys { fetched_at: Instant::now(), by_id: by_id.collect() };
        *self.keys.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(keys));
        Ok(())
    }

    async fn get(&self, url: &str) -> Result<Value, AuthError> {
        let json = async { self.http.get(url).send().await?.error_for_status()?.json().await };
        json.await.map_err(|error| AuthError::unavailable("fetching the issuer's keys", &error))
    }

    fn known(&self) -> Option<Arc<Keys>> {
        self.keys.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn refusal(kind: ErrorKind) -> AuthError {
    let why = match kind {
        ErrorKind::ExpiredSignature => "has expired".into(),
        ErrorKind::ImmatureSignature => "is not valid yet".into(),
        ErrorKind::InvalidAudience => "is for another audience".into(),
        ErrorKind::InvalidIssuer => "is from another issuer".into(),
        ErrorKind::InvalidSignature => "is not signed with one of the issuer's keys".into(),
        ErrorKind::MissingRequiredClaim(name) => format!("lacks the claim `{name}`"),
        _ => "is malformed".into(),
    };
    AuthError::Invalid(format!("The token {why}."))
}
