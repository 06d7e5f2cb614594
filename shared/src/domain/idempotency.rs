use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::error::{Error, Result};

/// A client's name for one request, so that sending it again does nothing twice.
#[derive(Clone, Debug)]
pub struct IdempotencyKey {
    pub(crate) key: String,
    pub(crate) fingerprint: Vec<u8>,
}

/// What is stored under a key that has been used.
#[derive(Clone, Debug)]
pub struct UsedKey {
    /// Empty if the request held a password, which could be guessed from its hash.
    pub fingerprint: Vec<u8>,
    pub made: Uuid,
}

/// Writes a value with the fields of each object in order, without a copy of it.
struct Sorted<'a>(&'a Value);

impl Serialize for Sorted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Sorted)),
            Value::Object(fields) => {
                let sorted = fields.iter().map(|(key, value)| (key, Sorted(value)));
                BTreeMap::from_iter(sorted).serialize(serializer)
            }
            plain => plain.serialize(serializer),
        }
    }
}

impl IdempotencyKey {
    /// Spacing and the order of fields do not make a request another one.
    pub fn new(key: String, route: &str, body: &Value) -> Self {
        let body = serde_json::to_string(&Sorted(body)).unwrap_or_default();
        Self { key, fingerprint: Sha256::digest(format!("{route}\n{body}")).to_vec() }
    }

    /// For a protocol that names its requests in its own way. `name` may be of any size.
    pub fn derived(mut name: Value, body: Value) -> Self {
        name.sort_all_objects();
        Self::new(hex::encode(Sha256::digest(name.to_string())), "", &body)
    }

    /// Keeps the keys of one of a user's senders apart from those of the others.
    #[must_use]
    pub fn scoped_to(self, sender: Uuid) -> Self {
        Self { key: format!("{sender} {}", self.key), ..self }
    }

    /// The id of what this request has made before, if `used` says that it has.
    pub fn made_before<Id: From<Uuid>>(&self, used: Option<&UsedKey>) -> Result<Option<Id>> {
        match used {
            Some(used) if !used.fingerprint.is_empty() && used.fingerprint != self.fingerprint => {
                Err(Error::KeyReused)
            }
            used => Ok(used.map(|used| used.made.into())),
        }
    }
}
