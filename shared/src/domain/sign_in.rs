//! What a user signed in with, for the tools that act as that user. None of it is `Debug`, so that
//! it cannot be logged by mistake.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct SignIn {
    pub own: Grant,
    pub refresh: Option<Refresh>,
    /// What `own` has been exchanged for, by what was asked.
    pub exchanged: BTreeMap<String, Grant>,
}

impl SignIn {
    pub fn new(own: Grant, refresh: Option<Refresh>) -> Self {
        Self { own, refresh, exchanged: BTreeMap::new() }
    }
}

/// The headers that make a request the user's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// When it should be replaced, which is a little before it expires.
    pub renew_at: Option<DateTime<Utc>>,
}

impl Grant {
    /// The time that a request may take to arrive.
    const MARGIN: Duration = Duration::from_secs(30);

    pub fn bearer(token: &str, lifetime: Option<Duration>, now: DateTime<Utc>) -> Self {
        let renew_at = lifetime.and_then(|lifetime| {
            let usable = lifetime - Self::MARGIN.min(lifetime / 2);
            now.checked_add_signed(chrono::Duration::from_std(usable).ok()?)
        });
        Self { headers: [("authorization".into(), format!("Bearer {token}"))].into(), renew_at }
    }

    pub fn bearer_token(&self) -> Option<&str> {
        let (scheme, token) = self.headers.get("authorization")?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
    }

    pub fn is_fresh(&self, now: DateTime<Utc>) -> bool {
        self.renew_at.is_none_or(|renew_at| now < renew_at)
    }
}

/// A refresh token, and how its provider takes it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Refresh {
    pub token: String,
    pub token_url: String,
    /// Whether the client's secret goes in a header, and not in the form.
    pub takes_basic_auth: bool,
}
