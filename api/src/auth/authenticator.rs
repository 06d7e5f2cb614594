//! The ways to sign in that the config and the builder have turned on.

use std::sync::Arc;
use std::time::Duration;

use surfaced_shared::config::{Config, ConfigError};
use surfaced_shared::engine::{Engine, Vault};
use surfaced_shared::outbound;
use tokio_util::sync::CancellationToken;

use super::access::Access;
use super::forward::Forward;
use super::jwt::JwtVerifier;
use super::login::settings::Login;
use super::provider::AuthProvider;
use super::scoped_tokens::ScopedTokens;
use super::validity::Revocations;
use crate::problem::{Code, Problem};

/// How long an issuer, or an app's own endpoint, may take to answer.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Authenticator {
    pub(super) config: Arc<Config>,
    pub(super) engine: Engine,
    pub(super) access: Access,
    pub(super) scoped_tokens: Vec<Box<dyn ScopedTokens>>,
    pub(super) login: Option<Arc<Login>>,
    pub(super) jwts: Option<JwtVerifier>,
    pub(super) providers: Vec<Arc<dyn AuthProvider>>,
    /// Also the first of the `providers`.
    pub(super) forward: Option<Arc<Forward>>,
    pub(super) vault: Option<Vault>,
    pub(super) revocations: Arc<Revocations>,
}

impl Authenticator {
    /// Asks nobody yet, so an issuer that is away does not keep the API from starting.
    pub fn start(
        config: &Arc<Config>,
        access: Access,
        mut providers: Vec<Arc<dyn AuthProvider>>,
        scoped_tokens: Vec<Box<dyn ScopedTokens>>,
        engine: &Engine,
        shutdown: &CancellationToken,
    ) -> Result<Self, ConfigError> {
        let (mut login, mut jwts, mut forward) = (None, None, None);
        if let Some(oidc) = &config.auth.oidc {
            let http = http_client(&oidc.discovery_url()?)?;
            login = Login::new(oidc, &config.api, http.clone())?.map(Arc::new);
            jwts = JwtVerifier::new(oidc, http);
        }
        if let Some(settings) = &config.auth.forward {
            let lifetime = config.auth.recheck_seconds.duration();
            let provider = Arc::new(Forward::new(settings, lifetime, http_client(&settings.url)?)?);
            providers.insert(0, provider.clone());
            forward = Some(provider);
        }
        let vault = Vault::if_needed(engine)?.filter(|_| config.needs_sign_ins());
        let revocations = Revocations::start(engine.clone(), shutdown.clone());
        let (config, engine) = (config.clone(), engine.clone());
        Ok(Self {
            config,
            engine,
            access,
            scoped_tokens,
            login,
            jwts,
            providers,
            forward,
            vault,
            revocations,
        })
    }

    pub fn login_url(&self) -> Option<String> {
        self.login.as_ref().map(|login| login.url())
    }

    pub(super) fn refuse(&self, detail: &str) -> Problem {
        Problem::new(Code::Unauthenticated, detail).login_at(self.login_url().as_deref())
    }
}

fn http_client(url: &url::Url) -> Result<reqwest::Client, ConfigError> {
    let client = outbound::client_for(url);
    client.timeout(REQUEST_TIMEOUT).build().map_err(|error| ConfigError(format!("auth: {error}")))
}
