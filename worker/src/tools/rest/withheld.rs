//! The parameters that an agent may not set, because they say who is calling or what is called.

use super::document::Document;
use crate::tools::http_caller::Destination;

/// Headers that belong to HTTP or to the caller.
const OWN_HEADERS: [&str; 13] = [
    "accept",
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "idempotency-key",
    "te",
    "traceparent",
    "transfer-encoding",
    "upgrade",
];
/// Many documents list a credential as a plain header, so its name is all there is to go by.
const WORDS_IN_HEADERS: [&str; 36] = [
    "account",
    "actas",
    "actor",
    "admin",
    "assertion",
    "auth",
    "behalf",
    "bearer",
    "cert",
    "clientid",
    "cookie",
    "credential",
    "email",
    "forward",
    "group",
    "identity",
    "impersonat",
    "jwt",
    "key",
    "login",
    "method",
    "org",
    "passw",
    "principal",
    "realip",
    "rewrite",
    "role",
    "runas",
    "scope",
    "secret",
    "session",
    "signature",
    "sudo",
    "tenant",
    "token",
    "user",
];
const QUERY_NAMES: [&str; 4] = ["access_token", "api_key", "apikey", "_method"];

pub(super) struct Withheld {
    headers: Vec<String>,
    /// In lower case.
    pub query: Vec<String>,
}

impl Withheld {
    pub fn new(document: &Document, api: &Destination) -> Self {
        let configured = api.headers.keys().map(|name| name.as_str());
        let configured = configured.chain(api.sign_in_header.as_deref());
        let headers = document.api_keys("header").into_iter().chain(configured);
        let fixed = api.url.query_pairs().map(|(name, _)| name.to_lowercase());
        let query = document.api_keys("query").into_iter().chain(QUERY_NAMES);
        Self {
            headers: headers.map(letters).collect(),
            query: query.map(str::to_lowercase).chain(fixed).collect(),
        }
    }

    pub fn has_header(&self, name: &str) -> bool {
        let name = letters(name);
        self.headers.contains(&name) || WORDS_IN_HEADERS.iter().any(|word| name.contains(word))
    }
}

/// Whether every request sets this header, or must be without it.
pub(super) fn is_own_header(name: &str) -> bool {
    OWN_HEADERS.iter().any(|own| letters(own) == letters(name))
}

/// Many servers read `X_Key` and `x-key` as the same header.
fn letters(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_lowercase()
}
