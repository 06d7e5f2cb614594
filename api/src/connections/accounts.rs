//! The authorization code flow, with PKCE.
//!
//! Nothing is stored until it ends. Its `state` is signed for one user and one account, and its
//! verifier is derived from that. The provider's redirect connects nothing by itself: the code must
//! come back in a request of the same user, so it makes no difference how they sign in.

use chrono::Utc;
use serde_json::json;
use surfaced_shared::config::{Account, ConfigError};
use surfaced_shared::domain::Owner;
use surfaced_shared::engine::{Engine, Vault};
use surfaced_shared::oauth::{Failure, OAuthClient, Provider};
use surfaced_shared::store::credentials::SecretHash;
use uuid::Uuid;

use crate::problem::{Code, Problem};

/// How long a user may take at the provider.
const ATTEMPT_SECONDS: i64 = 30 * 60;

pub(crate) struct Accounts(Vec<Connectable>);

pub(crate) struct Connectable {
    pub account: Account,
    client: OAuthClient,
    vault: Vault,
}

impl Accounts {
    pub fn new(engine: &Engine) -> Result<Self, ConfigError> {
        let Some(vault) = Vault::if_needed(engine)? else { return Ok(Self(Vec::new())) };
        let connectable = |account| {
            Ok(Connectable {
                client: OAuthClient::of_account(&account)?,
                account,
                vault: vault.clone(),
            })
        };
        engine.config.accounts().into_iter().map(connectable).collect::<Result<_, _>>().map(Self)
    }

    pub fn all(&self) -> &[Connectable] {
        &self.0
    }

    pub fn named(&self, id: &str) -> Result<&Connectable, Problem> {
        let unknown = || Problem::new(Code::NotFound, "There is no such account to connect.");
        self.0.iter().find(|known| known.account.id == id).ok_or_else(unknown)
    }
}

impl Connectable {
    pub async fn is_connected(&self, owner: &Owner) -> Result<bool, Problem> {
        Ok(self.vault.is_connected(owner, &self.account).await?)
    }

    /// The provider's page to send the user to, and the `state` with which they will come back.
    pub async fn begin(&self, owner: &Owner) -> Result<(String, String), Problem> {
        let provider = Provider::of(&self.account).await.map_err(|why| self.explain(why))?;
        let attempt =
            format!("{}.{}", Utc::now().timestamp() + ATTEMPT_SECONDS, Uuid::now_v7().simple());
        let state = format!("{attempt}.{}", self.signature(owner, &attempt));
        let verifier = self.verifier(owner, &provider, &state);
        Ok((provider.authorization_url(&self.account, &state, &verifier).into(), state))
    }

    pub async fn finish(&self, owner: &Owner, state: &str, code: &str) -> Result<(), Problem> {
        let (attempt, signature) = state.rsplit_once('.').unwrap_or_default();
        let ends_at = attempt.split('.').next().and_then(|time| time.parse::<i64>().ok());
        // By their hashes, so that the time it takes says nothing of the right one.
        let is_theirs = SecretHash::of(signature) == SecretHash::of(self.signature(owner, attempt));
        if !is_theirs || ends_at.is_none_or(|end| end < Utc::now().timestamp()) {
            let detail = "This was begun by another user, for another account, or too long ago. \
                Connect again.";
            return Err(Problem::new(Code::Forbidden, detail));
        }
        let redeem = async {
            let provider = Provider::of(&self.account).await?;
            let verifier = self.verifier(owner, &provider, state);
            self.client.redeem(&provider, &self.account.page, code, &verifier).await
        };
        let tokens = redeem.await.map_err(|why| self.explain(why))?;
        Ok(self.vault.connect(owner, &self.account, &tokens).await?)
    }

    /// The tokens are deleted even if the provider cannot be told.
    pub async fn remove(&self, owner: &Owner) -> Result<(), Problem> {
        let Some(tokens) = self.vault.disconnect(owner, &self.account).await? else {
            return Ok(());
        };
        let revoke =
            async { self.client.revoke(&Provider::of(&self.account).await?, &tokens).await };
        if let Err(Failure::Unavailable(cause)) = revoke.await {
            tracing::warn!(
                account = self.account.id,
                cause,
                "a removed connection was not revoked"
            );
        }
        Ok(())
    }

    fn signature(&self, owner: &Owner, attempt: &str) -> String {
        self.vault.derive_secret(owner, &json!(["state", self.account.fingerprint(), attempt]))
    }

    /// If the metadata names another token endpoint by the end, that one learns nothing of use.
    fn verifier(&self, owner: &Owner, provider: &Provider, state: &str) -> String {
        self.vault.derive_secret(owner, &json!(["verifier", provider.token_url, state]))
    }

    fn explain(&self, failure: Failure) -> Problem {
        let Account { id, name, .. } = &self.account;
        match failure {
            Failure::Expired => {
                Problem::invalid(format!("{name} refused the code. Connect again."))
            }
            Failure::Unavailable(cause) => {
                tracing::warn!(account = id, cause, "an account could not be connected");
                let detail = format!("{name} cannot be connected now. The server's log says why.");
                Problem::new(Code::Unavailable, detail)
            }
        }
    }
}
