//! The user's own credential, for the tools that have `credential` set.

mod renewal;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use surfaced_shared::config::{Account, Config, ConfigError, Credential, ExchangeConfig};
use surfaced_shared::domain::{Grant, Identity, Owner, RunId, SignInId};
use surfaced_shared::oauth::{Exchange, Failure, OAuthClient};
use tokio::time::timeout;

use renewal::{Connected, Wanted};

pub use renewal::SignIns;

/// Why a call was not made as the user. The agent and the user read these texts.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CredentialError {
    #[error(
        "This tool acts with the user's own credential, and this run has none. \
         Only a request from a user who has signed in to the app brings one."
    )]
    Missing,
    #[error(
        "Your sign-in has expired, or the tool did not accept it. Sign in again, and then retry."
    )]
    Expired,
    #[error("The user's credential could not be obtained, so the tool was not called.")]
    Unavailable,
    #[error("Your {0} account is not connected. The assistant asks for it by calling this tool.")]
    NotConnected(String),
    /// The same where there is no run, and so no card.
    #[error("Connect your {name} account at {page} or ask the assistant to, and then refresh.")]
    ToConnect { name: String, page: String },
    #[error(
        "This tool acts with the user's {0} account, which is not used for a request from another \
         member of a space."
    )]
    NotForPeers(String),
    #[error("{0} does not accept the account that you have connected.")]
    NotAccepted(String),
}

/// How a tool wants the user's credential.
#[derive(Clone)]
pub(super) struct Need {
    exchange: Option<Arc<Exchange>>,
    connected: Option<Arc<Connected>>,
}

impl Need {
    pub fn of(
        config: &Config,
        table: &str,
        credential: Option<Credential>,
        exchange: Option<&ExchangeConfig>,
    ) -> Result<Option<Self>, ConfigError> {
        let exchange = exchange.map(|settings| Exchange::new(table, settings)).transpose()?;
        let connected = |account: Account| {
            OAuthClient::of_account(&account).map(|client| Arc::new(Connected { account, client }))
        };
        let connected = config.account(table).map(connected).transpose()?;
        Ok(credential.map(|_| Self { exchange: exchange.map(Arc::new), connected }))
    }
}

/// One call's way to the credential of its run. A project's own tools cannot read it.
#[derive(Clone, Default)]
pub struct RunCredential(Option<Arc<Source>>);

struct Source {
    sign_ins: Arc<SignIns>,
    owner: Owner,
    origin: Origin,
    lack: Mutex<Option<CredentialError>>,
}

/// What brought the user's sign-in.
#[derive(Clone, Copy)]
enum Origin {
    Run(RunId),
    Request(Option<SignInId>),
}

/// A credential that is ready to be sent.
pub(super) struct UserHeaders {
    pub headers: HeaderMap,
    grant: Grant,
}

impl UserHeaders {
    /// What a tool might quote of them.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.grant.headers.iter().map(|(name, value)| {
            let cookie = value.split_once('=').filter(|_| name == "cookie");
            cookie.map_or(value.as_str(), |(_, value)| value)
        })
    }
}

impl RunCredential {
    /// `first_run` is the one that the user's command started, which may have delegated to this one.
    pub(crate) fn new(sign_ins: Option<&Arc<SignIns>>, owner: &Owner, first_run: RunId) -> Self {
        Self::from_origin(sign_ins, owner, Origin::Run(first_run))
    }

    /// For a call that belongs to no run.
    pub(crate) fn of_request(sign_ins: Option<&Arc<SignIns>>, who: &Identity) -> Self {
        Self::from_origin(sign_ins, &who.owner, Origin::Request(who.sign_in))
    }

    fn from_origin(sign_ins: Option<&Arc<SignIns>>, owner: &Owner, origin: Origin) -> Self {
        Self(sign_ins.map(|sign_ins| {
            let (sign_ins, owner) = (sign_ins.clone(), owner.clone());
            Arc::new(Source { sign_ins, owner, origin, lack: Mutex::default() })
        }))
    }

    /// The same credential, with nothing of what this call has found.
    pub(super) fn for_another_call(&self) -> Self {
        let again = |it: &Arc<Source>| Self::from_origin(Some(&it.sign_ins), &it.owner, it.origin);
        self.0.as_ref().map(again).unwrap_or_default()
    }

    /// Why the call could not be made as the user, if that is how it failed.
    pub(super) fn lack(&self) -> Option<CredentialError> {
        self.0.as_ref()?.lack.lock().clone()
    }

    /// Whether the call has found that the user must sign in again.
    pub(crate) fn has_expired(&self) -> bool {
        matches!(self.lack(), Some(CredentialError::Expired))
    }

    /// Whether the call has found that the user must connect its account, or connect it again.
    pub(crate) fn lacks_connection(&self) -> bool {
        matches!(self.lack(), Some(CredentialError::NotConnected(_)))
    }

    /// Runs `send` with the user's headers. It returns `None` for a 401, which proves that nothing
    /// was done, and then runs once more if the credential can be renewed.
    pub(super) async fn send<T, E, F>(
        &self,
        need: &Need,
        time_limit: Duration,
        send: impl Fn(Arc<UserHeaders>) -> F,
    ) -> Result<T, E>
    where
        F: Future<Output = Result<Option<T>, E>>,
        E: From<CredentialError>,
    {
        let source = self.0.as_ref().ok_or(CredentialError::Missing)?;
        let mut refused = None;
        for _ in 0..2 {
            let Need { exchange, connected } = need.clone();
            let wanted = Wanted { exchange, connected, refused: refused.take() };
            // A part of the tool's time, so that a write which was never sent does not time out.
            let user = timeout(time_limit / 3, source.headers(wanted)).await;
            let user = user.unwrap_or_else(|_| Err(unavailable("it took too long")));
            let user = Arc::new(user.map_err(|error| source.note(error))?);
            match send(user.clone()).await? {
                Some(answer) => return Ok(answer),
                None => refused = Some(user.grant.clone()),
            }
        }
        tracing::warn!(
            "a tool answered 401 to a new token: does it accept this issuer and audience?"
        );
        let error = match &need.connected {
            // Connecting again would bring only another such token.
            Some(connected) => CredentialError::NotAccepted(connected.account.name.clone()),
            None => CredentialError::Expired,
        };
        Err(source.note(error).into())
    }
}

impl Source {
    async fn of_sign_in(&self, wanted: Wanted) -> Result<Grant, CredentialError> {
        let id = match self.origin {
            Origin::Run(run_id) => self.sign_ins.vault.of_run(run_id).await,
            Origin::Request(id) => Ok(id),
        };
        let id = id.map_err(|error| explain(error.into()))?;
        let id = id.ok_or(CredentialError::Missing)?;
        let grant = self.sign_ins.grant(&self.owner, id, wanted).await;
        grant.map_err(explain)
    }

    /// A connection is the owner's, and serves only what the owner has asked for.
    async fn of_account(
        &self,
        account: &Account,
        wanted: Wanted,
    ) -> Result<Grant, CredentialError> {
        let (vault, name) = (&self.sign_ins.vault, account.name.clone());
        if let Origin::Run(run_id) = self.origin
            && !vault.may_use_connections(run_id).await.map_err(|error| explain(error.into()))?
        {
            return Err(CredentialError::NotForPeers(name));
        }
        let id = vault.connection_id(&self.owner, account);
        let grant = self.sign_ins.grant(&self.owner, id, wanted).await;
        grant.map_err(|failure| match (failure, self.origin) {
            (Failure::Expired, Origin::Run(_)) => CredentialError::NotConnected(name),
            (Failure::Expired, Origin::Request(_)) => {
                CredentialError::ToConnect { name, page: account.page.clone() }
            }
            (Failure::Unavailable(cause), _) => unavailable(&cause),
        })
    }

    async fn headers(&self, wanted: Wanted) -> Result<UserHeaders, CredentialError> {
        let grant = match wanted.connected.clone() {
            Some(connected) => self.of_account(&connected.account, wanted).await?,
            None => self.of_sign_in(wanted).await?,
        };
        let headers = grant.headers.iter().map(|(name, value)| {
            let mut value = HeaderValue::try_from(value).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::try_from(name).ok()?, value))
        });
        let headers = headers.collect::<Option<_>>();
        Ok(UserHeaders { headers: headers.ok_or_else(|| unavailable("it fits no header"))?, grant })
    }

    fn note(&self, error: CredentialError) -> CredentialError {
        *self.lack.lock() = Some(error.clone());
        error
    }
}

fn explain(failure: Failure) -> CredentialError {
    match failure {
        Failure::Expired => CredentialError::Expired,
        Failure::Unavailable(cause) => unavailable(&cause),
    }
}

fn unavailable(cause: &str) -> CredentialError {
    tracing::warn!(cause, "a user's credential could not be obtained");
    CredentialError::Unavailable
}

impl std::fmt::Debug for RunCredential {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("RunCredential")
    }
}
