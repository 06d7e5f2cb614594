//! Keeps the credential of a request that may lead to a tool call, if a tool is set to act as the user.

use std::time::Duration;

use axum::extract::MatchedPath;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use surfaced_shared::domain::{Grant, Owner, SignIn, SignInId};
use surfaced_shared::store::credentials::{self, Token};
use tokio::time::Instant;

use super::authenticator::Authenticator;
use super::headers::bearer;
use super::login::cookies::{SESSION_COOKIE, session_of};
use super::validity::Validity;
use crate::problem::Problem;

/// Where a `POST` starts a run of the user's, decides an approval or refreshes a surface.
const ROUTES: [&str; 6] = [
    "/v1/agents/{name}/a2a",
    "/v1/agents/{name}/ag-ui",
    "/v1/dialogs/{id}/commands",
    "/v1/dialogs/{id}/surfaces/{surface_id}/refresh",
    "/v1/generations",
    "/v1/runs/{id}/approvals/{approval_id}",
];

pub(super) fn is_needed_for(request: &Parts) -> bool {
    request.method == Method::POST && ROUTES.iter().any(|known| route_of(request).ends_with(known))
}

/// Live surfaces are refreshed with the credential of whoever holds their dialog's stream open.
pub(super) fn is_watcher(request: &Parts) -> bool {
    request.method == Method::GET && route_of(request).ends_with("/v1/dialogs/{id}/events")
}

fn route_of(request: &Parts) -> &str {
    request.extensions.get::<MatchedPath>().map_or("", MatchedPath::as_str)
}

/// How long a credential that came with a request is kept, at most.
pub(super) fn longest_kept(auth: &Authenticator) -> Duration {
    let limits = &auth.config.limits;
    limits.queued_seconds.duration()
        + limits.run_seconds.duration()
        + limits.approval_seconds.duration()
}

/// The same as [`keep`], but a user whose provider's tokens have ended may still read the stream.
pub(super) async fn keep_for_watcher(
    auth: &Authenticator,
    owner: &Owner,
    validity: &Validity,
    headers: &HeaderMap,
) -> Result<Option<SignInId>, Problem> {
    match (&auth.vault, validity) {
        (Some(vault), Validity::Stored(hash)) if session_of(headers) == Some(*hash) => {
            Ok(vault.of_session(owner, *hash).await?)
        }
        _ => keep(auth, owner, validity, headers).await,
    }
}

/// `validity` tells which of the request's credentials was the one that passed. No other is kept.
pub(super) async fn keep(
    auth: &Authenticator,
    owner: &Owner,
    validity: &Validity,
    headers: &HeaderMap,
) -> Result<Option<SignInId>, Problem> {
    let Some(vault) = &auth.vault else { return Ok(None) };
    let mut lifetime = longest_kept(auth);
    let grant = match (validity, bearer(headers), &auth.forward) {
        (Validity::Stored(hash), ..) if session_of(headers) == Some(*hash) => {
            if let Some(id) = vault.of_session(owner, *hash).await? {
                return Ok(Some(id));
            }
            // Only a new sign-in brings new tokens.
            credentials::close_session(&mut auth.engine.db(), *hash).await?;
            return Err(auth.refuse("Your sign-in has expired. Sign in again."));
        }
        (Validity::Until(expiry), Some(token), _) => {
            // In whole seconds, since Postgres takes no nanoseconds.
            let left = expiry.saturating_duration_since(Instant::now()).as_secs();
            lifetime = lifetime.min(Duration::from_secs(left));
            Grant::bearer(token, None, chrono::Utc::now())
        }
        (Validity::Rechecked(answer), _, Some(forward))
            if std::ptr::addr_eq(&*answer.0, &**forward) =>
        {
            let passed_on = forward.credentials(headers).into_iter().filter_map(|(name, value)| {
                Some((name.to_string(), String::from_utf8(value.as_bytes().into()).ok()?))
            });
            let headers = passed_on.filter(|(_, value)| !is_ours(value)).collect();
            Grant { headers, renew_at: None }
        }
        _ => return Ok(None),
    };
    if grant.headers.is_empty() {
        return Ok(None);
    }
    Ok(Some(vault.keep(owner, &SignIn::new(grant, None), lifetime).await?))
}

fn is_ours(header: &str) -> bool {
    let mut words = header.split([' ', '\t', '=', ';', ',', '"']);
    words.any(|word| word.starts_with(Token::PREFIX) || word == SESSION_COOKIE)
}
