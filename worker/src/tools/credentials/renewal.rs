//! Finds a user's current token. However many workers need a new one, one of them asks the
//! provider: a refresh token that is used twice may end the user's sign-in.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use surfaced_shared::config::ConfigError;
use surfaced_shared::domain::{Grant, Owner, SignIn, SignInId};
use surfaced_shared::engine::{Engine, Opened, Vault};
use tokio::time::sleep;

use super::token_endpoint::{Exchange, Failure, OAuthClient, REQUEST_TIMEOUT};

/// Room for a refresh, an exchange, and storing them.
const LEASE: Duration = REQUEST_TIMEOUT.saturating_mul(3);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// A worker's access to the credentials that users have signed in with.
pub struct SignIns {
    pub(super) vault: Vault,
    client: Option<OAuthClient>,
}

#[derive(Clone)]
pub(super) struct Wanted {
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
        let outcome = self.ask_provider(&mut opened.sign_in, &wanted).await;
        match outcome {
            Err(Failure::Expired) => self.vault.forget(&opened).await?,
            // Also after a failed exchange, since the refresh before it may have worked.
            _ => self.vault.save(&opened).await?,
        }
        outcome.map(Some)
    }

    async fn ask_provider(&self, sign_in: &mut SignIn, wanted: &Wanted) -> Result<Grant, Failure> {
        if !wanted.accepts(&sign_in.own) {
            let (client, refresh) =
                self.client.as_ref().zip(sign_in.refresh.as_mut()).ok_or(Failure::Expired)?;
            sign_in.own = client.refresh(refresh).await?;
        }
        let Some(exchange) = &wanted.exchange else { return Ok(sign_in.own.clone()) };
        let grant = exchange.trade(&sign_in.own).await?;
        sign_in.exchanged.insert(exchange.name.clone(), grant.clone());
        Ok(grant)
    }
}
