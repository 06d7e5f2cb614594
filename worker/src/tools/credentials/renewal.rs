//! Finds a user's current token. However many workers need a new one, one of them asks the
//! provider: a refresh token that is used twice may end the user's sign-in.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use surfaced_shared::config::{Account, ConfigError};
use surfaced_shared::domain::{Grant, Owner, SignIn, SignInId};
use surfaced_shared::engine::{Engine, Opened, Vault};
use surfaced_shared::oauth::{Exchange, Failure, OAuthClient, REQUEST_TIMEOUT};
use tokio::time::sleep;

/// Room for a refresh, an exchange, and storing them.
const LEASE: Duration = REQUEST_TIMEOUT.saturating_mul(3);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// A worker's access to the credentials that users have signed in with.
pub struct SignIns {
    pub(crate) vault: Vault,
    client: Option<OAuthClient>,
}

/// An account that users connect, and who we are to its provider.
pub(super) struct Connected {
    pub account: Account,
    pub client: OAuthClient,
}

#[derive(Clone)]
pub(super) struct Wanted {
    /// Set if the tokens are those of a connection, and not of a sign-in.
    pub connected: Option<Arc<Connected>>,
    /// With none, the sign-in's own credential is wanted.
    pub exchange: Option<Arc<Exchange>>,
    /// What the tool has just answered 401 to.
    pub refused: Option<Grant>,
}

impl Wanted {
    fn found_in(&self, sign_in: &SignIn) -> Option<Grant> {
        let grant = match &self.exchange {
            Some(exchange) => sign_in.exchanged.get(&exchange.name)?,
            None => &sign_in.own,
        };
        self.accepts(grant).then(|| grant.clone())
    }

    fn accepts(&self, grant: &Grant) -> bool {
        grant.is_fresh(Utc::now()) && self.refused.as_ref() != Some(grant)
    }
}

impl SignIns {
    /// `None` if no tool needs a user's credential.
    pub fn if_needed(engine: &Engine) -> Result<Option<Arc<Self>>, ConfigError> {
        let Some(vault) = Vault::if_needed(engine)? else { return Ok(None) };
        let client = OAuthClient::of_sign_in(engine.config.auth.oidc.as_ref())?;
        Ok(Some(Arc::new(Self { vault, client })))
    }

    pub(super) async fn grant(
        self: &Arc<Self>,
        owner: &Owner,
        id: SignInId,
        wanted: Wanted,
    ) -> Result<Grant, Failure> {
        loop {
            let opened = self.vault.open(owner, id).await?.ok_or(Failure::Expired)?;
            if let Some(grant) = wanted.found_in(&opened.sign_in) {
                return Ok(grant);
            }
            // A task of its own, so that a cancelled call does not lose the new refresh token.
            let renewing = tokio::spawn(self.clone().renew(opened, wanted.clone()));
            match renewing.await.map_err(|error| Failure::Unavailable(error.to_string()))?? {
                Some(grant) => return Ok(grant),
                None => sleep(LOOK_AGAIN_AFTER).await,
            }
        }
    }

    /// `None` if another call is renewing it, or just has.
    async fn renew(
        self: Arc<Self>,
        mut opened: Opened,
        wanted: Wanted,
    ) -> Result<Option<Grant>, Failure> {
        if !self.vault.begin_renewal(&opened, LEASE).await? {
            return Ok(None);
        }
        let sign_in = &mut opened.sign_in;
        let outcome = match self.refresh(sign_in, &wanted).await {
            Ok(()) => grant_for(sign_in, &wanted).await,
            // One tool's refusal does not end a sign-in that other tools may still accept.
            Err(Failure::Expired)
                if wanted.connected.is_some()
                    || sign_in.refresh.is_some()
                    || !sign_in.own.is_fresh(Utc::now()) =>
            {
                self.vault.forget(&opened).await?;
                return Err(Failure::Expired);
            }
            Err(failure) => Err(failure),
        };
        // Also after a failed exchange, since the refresh before it may have worked.
        self.vault.save(&opened).await?;
        outcome.map(Some)
    }

    async fn refresh(&self, sign_in: &mut SignIn, wanted: &Wanted) -> Result<(), Failure> {
        if !wanted.accepts(&sign_in.own) {
            let client = wanted.connected.as_ref().map(|it| &it.client).or(self.client.as_ref());
            let (client, refresh) = client.zip(sign_in.refresh.as_mut()).ok_or(Failure::Expired)?;
            sign_in.own = client.refresh(refresh).await?;
        }
        Ok(())
    }
}

async fn grant_for(sign_in: &mut SignIn, wanted: &Wanted) -> Result<Grant, Failure> {
    let Some(exchange) = &wanted.exchange else { return Ok(sign_in.own.clone()) };
    let traded = exchange.trade(&sign_in.own).await;
    if matches!(traded, Err(Failure::Expired)) && sign_in.refresh.is_some() {
        // A policy and a revoked token get the same answer, so the next call tries a new token.
        sign_in.own.renew_at = Some(Utc::now());
    }
    let grant = traded?;
    sign_in.exchanged.insert(exchange.name.clone(), grant.clone());
    Ok(grant)
}
