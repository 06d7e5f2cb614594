//! Keeps users' sign-ins and connections encrypted. Each is bound to its id and its owner, so a row that is copied
//! to another user does not open.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::hmac;
use serde_json::json;

use super::storage::Storage;
use crate::config::{Account, ConfigError, SecretKey};
use crate::domain::{Error, Owner, Result, RunId, SignIn, SignInId};
use crate::store::credentials::SecretHash;
use crate::store::{Database, run_states, sign_ins};

/// After this the user connects again. It also ends the tokens of an account that the config has lost.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Clone)]
pub struct Vault {
    database: Database,
    keys: Arc<Keys>,
}

/// A sign-in as it was read. A change to it is stored only if the row is still the same.
pub struct Opened {
    pub sign_in: SignIn,
    owner: Owner,
    id: SignInId,
    sealed: Vec<u8>,
}

impl Vault {
    /// `None` if no tool needs a user's credential. Then none is kept.
    pub fn if_needed(storage: &Storage) -> Result<Option<Self>, ConfigError> {
        if !storage.config.needs_user_credentials() {
            return Ok(None);
        }
        let from_variable = || {
            let text = std::env::var(SecretKey::VARIABLE).unwrap_or_default();
            SecretKey::from_hex(SecretKey::VARIABLE, &text)
        };
        let key = storage.config.secret_key.clone().map_or_else(from_variable, Ok)?;
        let keys = Keys::new(&key).map_err(|_| ConfigError("the secret key is unfit".into()))?;
        Ok(Some(Self { database: storage.database.clone(), keys: Arc::new(keys) }))
    }

    /// Keeps the provider's tokens for as long as the browser's session lasts.
    pub async fn keep_for_session(
        &self,
        owner: &Owner,
        session: SecretHash,
        sign_in: &SignIn,
        lifetime: Duration,
    ) -> Result<()> {
        let id = self.keys.id(owner, session.as_bytes());
        let sealed = self.keys.seal(owner, id, sign_in)?;
        sign_ins::put(&mut self.database.db(), owner, id, Some(session), &sealed, lifetime).await
    }

    /// `None` if the session's tokens have ended, or were kept under another key.
    pub async fn of_session(&self, owner: &Owner, session: SecretHash) -> Result<Option<SignInId>> {
        let id = self.keys.id(owner, session.as_bytes());
        Ok(self.open(owner, id).await?.map(|_| id))
    }

    /// Keeps a credential that came with a request. The same one is stored once.
    pub async fn keep(
        &self,
        owner: &Owner,
        sign_in: &SignIn,
        lifetime: Duration,
    ) -> Result<SignInId> {
        let id = self.keys.id(owner, &serde_json::to_vec(&sign_in.own.headers)?);
        let sealed = self.keys.seal(owner, id, sign_in)?;
        sign_ins::put(&mut self.database.db(), owner, id, None, &sealed, lifetime).await?;
        Ok(id)
    }

    /// A run that began with no sign-in, such as a schedule's, gains none from an approval.
    pub async fn of_run(&self, run_id: RunId) -> Result<Option<SignInId>> {
        let (of_command, of_approval) = sign_ins::of_run(&mut self.database.db(), run_id).await?;
        Ok(of_command.map(|first| of_approval.unwrap_or(first)))
    }

    /// Whether this run and those that it delegates to may use their owner's accounts. With a
    /// peer's, one user could have another's mail read out.
    pub async fn may_use_connections(&self, first_run: RunId) -> Result<bool> {
        let (source, _) = run_states::source_of(&mut self.database.db(), first_run).await?;
        Ok(source.is_user())
    }

    /// Where the owner's tokens for this account are kept, if there are any.
    pub fn connection_id(&self, owner: &Owner, account: &Account) -> SignInId {
        self.keys.id(owner, format!("connection {}", account.fingerprint()).as_bytes())
    }

    pub async fn is_connected(&self, owner: &Owner, account: &Account) -> Result<bool> {
        Ok(self.open(owner, self.connection_id(owner, account)).await?.is_some())
    }

    pub async fn connect(&self, owner: &Owner, account: &Account, tokens: &SignIn) -> Result<()> {
        let id = self.connection_id(owner, account);
        let sealed = self.keys.seal(owner, id, tokens)?;
        sign_ins::replace(&mut self.database.db(), owner, id, &sealed, CONNECTION_LIFETIME).await
    }

    /// Returns the tokens that it has deleted.
    pub async fn disconnect(&self, owner: &Owner, account: &Account) -> Result<Option<SignIn>> {
        let id = self.connection_id(owner, account);
        let sealed = sign_ins::take(&mut self.database.db(), id).await?;
        Ok(sealed.and_then(|sealed| self.keys.open(owner, id, &sealed)))
    }

    /// 64 hex digits that nobody can work out without the key, and that differ for each owner.
    pub fn derive_secret(&self, owner: &Owner, purpose: &serde_json::Value) -> String {
        hex::encode(hmac::sign(&self.keys.secrets, json!([owner, purpose]).to_string().as_bytes()))
    }

    pub async fn open(&self, owner: &Owner, id: SignInId) -> Result<Option<Opened>> {
        let Some(sealed) = sign_ins::sealed(&mut self.database.db(), owner, id).await? else {
            return Ok(None);
        };
        let Some(sign_in) = self.keys.open(owner, id, &sealed) else {
            tracing::warn!(
                "a stored credential does not open: is the secret key the same in all processes?"
            );
            return Ok(None);
        };
        Ok(Some(Opened { sign_in, owner: owner.clone(), id, sealed }))
    }

    /// Whether the caller is the one to renew it. If so, it must [`Self::save`] or [`Self::forget`]
    /// it within `lease`. No lock is held meanwhile, since a provider may be slow.
    pub async fn begin_renewal(&self, opened: &Opened, lease: Duration) -> Result<bool> {
        sign_ins::begin_renewal(&mut self.database.db(), opened.id, &opened.sealed, lease).await
    }

    pub async fn save(&self, opened: &Opened) -> Result<()> {
        let sealed = self.keys.seal(&opened.owner, opened.id, &opened.sign_in)?;
        sign_ins::finish_renewal(&mut self.database.db(), opened.id, &opened.sealed, &sealed).await
    }

    pub async fn forget(&self, opened: &Opened) -> Result<()> {
        sign_ins::delete(&mut self.database.db(), opened.id, &opened.sealed).await
    }
}

struct Keys {
    /// GCM-SIV, for which random nonces stay safe however many rows one key seals.
    cipher: LessSafeKey,
    ids: hmac::Key,
    secrets: hmac::Key,
}

impl Keys {
    fn new(key: &SecretKey) -> Result<Self, Unspecified> {
        let root = hmac::Key::new(hmac::HMAC_SHA256, &key.0);
        let derive = |purpose: &str| hmac::sign(&root, purpose.as_bytes());
        Ok(Self {
            cipher: LessSafeKey::new(UnboundKey::new(&AES_256_GCM_SIV, derive("seal").as_ref())?),
            ids: hmac::Key::new(hmac::HMAC_SHA256, derive("name").as_ref()),
            secrets: hmac::Key::new(hmac::HMAC_SHA256, derive("derive").as_ref()),
        })
    }

    /// Keyed, so that an id does not let anyone test guesses at a weak credential.
    fn id(&self, owner: &Owner, credential: &[u8]) -> SignInId {
        let tag =
            hmac::sign(&self.ids, &[json!(owner).to_string().as_bytes(), credential].concat());
        SignInId(uuid::Uuid::from_bytes(std::array::from_fn(|index| tag.as_ref()[index])))
    }

    fn seal(&self, owner: &Owner, id: SignInId, sign_in: &SignIn) -> Result<Vec<u8>> {
        let (nonce, mut text) = (rand::random::<[u8; NONCE_LEN]>(), serde_json::to_vec(sign_in)?);
        self.cipher
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                binding(owner, id),
                &mut text,
            )
            .map_err(|error| Error::Internal(error.into()))?;
        Ok([&nonce[..], &text].concat())
    }

    fn open(&self, owner: &Owner, id: SignInId, sealed: &[u8]) -> Option<SignIn> {
        let (nonce, text) = sealed.split_first_chunk::<NONCE_LEN>()?;
        let (nonce, mut text) = (Nonce::assume_unique_for_key(*nonce), text.to_vec());
        serde_json::from_slice(
            self.cipher.open_in_place(nonce, binding(owner, id), &mut text).ok()?,
        )
        .ok()
    }
}

fn binding(owner: &Owner, id: SignInId) -> Aad<String> {
    Aad::from(json!([owner.tenant, owner.user, id]).to_string())
}

#[test]
fn a_sign_in_opens_only_with_its_key_owner_and_id() {
    let new_keys = || Keys::new(&SecretKey::generate()).unwrap();
    let (keys, ada, id) = (new_keys(), Owner::new("acme", "ada"), SignInId::generate());
    let grant = crate::domain::Grant::bearer("a-token", None, chrono::Utc::now());
    let sealed = keys.seal(&ada, id, &SignIn::new(grant, None)).unwrap();

    assert_eq!(keys.open(&ada, id, &sealed).unwrap().own.bearer_token(), Some("a-token"));
    assert!(!String::from_utf8_lossy(&sealed).contains("a-token"));
    assert!(new_keys().open(&ada, id, &sealed).is_none());
    assert!(keys.open(&Owner::new("acme", "bob"), id, &sealed).is_none());
    assert!(keys.open(&Owner::new("other", "ada"), id, &sealed).is_none());
    assert!(keys.open(&ada, SignInId::generate(), &sealed).is_none());
    assert!(keys.open(&ada, id, &sealed[..5]).is_none());
}
