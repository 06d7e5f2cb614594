//! What the adapters of remote models share: the provider's address and key, and what users are
//! told when it fails.

use std::fmt::Display;

use surfaced_shared::config::{ConfigError, Limits, secret};
use url::Url;

use super::AgentError;

/// The most model requests in one answer. The step budget normally ends a loop first; this ends
/// one whose calls never become steps.
pub(super) fn most_requests(limits: &Limits) -> usize {
    limits.steps.saturating_mul(4).saturating_add(8)
}

/// A provider's own service, used when the config names no other.
pub(super) struct Service {
    pub base_url: &'static str,
    pub key_env: &'static str,
}

pub(super) const OPENAI: Service =
    Service { base_url: "https://api.openai.com/v1", key_env: "OPENAI_API_KEY" };

/// Where a model is served, and the key that opens it.
#[derive(Clone)]
pub(super) struct Provider {
    /// With no slash at the end.
    pub base_url: String,
    key: Option<String>,
}

impl Provider {
    /// `setting` is the table that the values come from, for errors.
    pub fn new(
        setting: &str,
        service: &Service,
        base_url: Option<&str>,
        key_env: Option<&str>,
    ) -> Result<Self, ConfigError> {
        let base_url = base_url.unwrap_or(service.base_url).trim_end_matches('/');
        if !Url::parse(base_url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            let example = service.base_url;
            return Err(ConfigError(format!("{setting}.base_url must be a URL like {example}")));
        }
        // The usual variable is read only for the provider's own service, so that its key never
        // travels to another host unasked.
        let key_env = key_env.or((base_url == service.base_url).then_some(service.key_env));
        let key =
            key_env.map(|name| secret(&format!("{setting}.api_key_env"), name)).transpose()?;
        let key = key.map(|key| key.trim().to_owned());
        if key.as_ref().is_some_and(|key| key.is_empty() || key.contains(char::is_control)) {
            return Err(ConfigError(format!("{setting}.api_key_env: the key is not one line")));
        }
        Ok(Self { base_url: base_url.into(), key })
    }

    pub fn keyless(base_url: String) -> Self {
        Self { base_url, key: None }
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// An error as it may be logged. Some providers quote the key that they refuse.
    pub fn redact(&self, error: impl Display) -> String {
        redact(error, self.key.as_deref())
    }
}

pub(super) fn redact(error: impl Display, key: Option<&str>) -> String {
    let mut text = format!("{error:#}");
    if let Some(key) = key {
        text = text.replace(key, "[key]");
    }
    text.truncate(text.floor_char_boundary(4096));
    text
}

/// Why a model gave no usable answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ModelError {
    Busy,
    Unreachable,
    Silent,
    Unauthorized,
    QuotaSpent,
    UnknownModel,
    Rejected,
    Outgrown,
    Malformed,
    TooLong,
    Declined,
    Empty,
    Confused,
}

impl ModelError {
    pub fn of_status(status: u64) -> Self {
        match status {
            401 | 403 => Self::Unauthorized,
            402 => Self::QuotaSpent,
            404 => Self::UnknownModel,
            408 | 429 | 500.. => Self::Busy,
            _ => Self::Rejected,
        }
    }

    /// Whether the same request is worth sending again. A silent model has used up the user's
    /// patience already.
    pub fn may_pass(self) -> bool {
        matches!(self, Self::Busy | Self::Unreachable | Self::Malformed)
    }
}

impl From<ModelError> for AgentError {
    fn from(kind: ModelError) -> Self {
        match kind {
            ModelError::Busy => Self::transient("The model is busy. Try again in a moment."),
            ModelError::Unreachable => Self::transient("The connection to the model failed."),
            ModelError::Silent => Self::transient("The model stopped answering."),
            ModelError::Unauthorized => {
                Self::permanent("The model's provider refused this server's key.")
            }
            ModelError::Rejected => Self::permanent("The model's provider refused the request."),
            ModelError::QuotaSpent => {
                Self::permanent("This server has used up its quota at the model's provider.")
            }
            ModelError::UnknownModel => {
                Self::permanent("The provider does not know the model that this server asks for.")
            }
            ModelError::Outgrown => Self::outgrown(),
            ModelError::Malformed => Self::transient("The model's answer was malformed."),
            ModelError::TooLong => Self::cut_off(),
            ModelError::Declined => Self::permanent("The model declined to answer."),
            ModelError::Empty => Self::transient("The model gave an empty answer."),
            ModelError::Confused => {
                Self::transient("The model could not work out how to use its tools.")
            }
        }
    }
}
