//! Identifies the caller of each request, and ends a stream when its credential does.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use futures::StreamExt;
use surfaced_shared::domain::{Identity, Owner};
use surfaced_shared::store::credentials::{self, SecretHash, Token};
use tokio::time::timeout;

use super::access::Access;
use super::authenticator::Authenticator;
use super::headers::bearer;
use super::login::cookies::session_of;
use super::provider::AuthError;
use super::validity::Validity;
use super::{origin, sign_ins};
use crate::problem::Problem;

/// The verified owner of a request.
pub(crate) type Caller = Extension<Owner>;

/// The same with their roles, for routes that `allow` rules bear on.
pub(crate) type SignedIn = Extension<Identity>;

/// On a response: the last frame of its stream if the credential expires, for clients that take a
/// silent end for success.
#[derive(Clone)]
pub(crate) struct ExpiryFrame(pub serde_json::Value);

pub(crate) async fn authenticate(
    State(auth): State<Arc<Authenticator>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let scoped = bearer(&parts.headers).and_then(|token| {
        let kind = auth.scoped_tokens.iter().find(|kind| token.starts_with(kind.prefix()))?;
        Some((kind, SecretHash::of(token)))
    });
    let mut kept_for = None;
    let validity = match scoped {
        Some((kind, hash)) => {
            if !kind.admit(&mut auth.engine.db(), hash, &mut parts).await? {
                return Err(auth.refuse(kind.refusal()));
            }
            Validity::Stored(hash)
        }
        None => {
            let (mut who, validity) = identify(&auth, &parts.method, &parts.headers).await?;
            if sign_ins::is_needed_for(&parts) {
                who.sign_in = sign_ins::keep(&auth, &who.owner, &validity, &parts.headers).await?;
            } else if sign_ins::is_watcher(&parts) {
                let kept = sign_ins::keep_for_watcher(&auth, &who.owner, &validity, &parts.headers);
                who.sign_in = kept.await?;
                kept_for = who.sign_in.map(|_| sign_ins::longest_kept(&auth));
            }
            parts.extensions.insert(who.owner.clone());
            parts.extensions.insert(who);
            validity
        }
    };
    let mut response = next.run(Request::from_parts(parts, body)).await;

    // Here, so that no route's stream can outlive the credential that opened it.
    let media_type = response.headers().get(header::CONTENT_TYPE);
    if !media_type.is_some_and(|value| value.as_bytes().starts_with(b"text/event-stream")) {
        return Ok(response);
    }
    let expiry_frame = response.extensions_mut().remove::<ExpiryFrame>();
    let recheck = auth.config.auth.recheck_seconds.duration();
    let expired = validity.end(auth.revocations.clone(), recheck);
    // A watcher's client connects again, and so brings its credential anew.
    let expired = async move {
        match kept_for {
            Some(time) => drop(timeout(time, expired).await),
            None => expired.await,
        }
    };
    Ok(response.map(|body| {
        let mut frames = body.into_data_stream().take_until(Box::pin(expired));
        Body::from_stream(async_stream::stream! {
            while let Some(frame) = frames.next().await {
                yield frame;
            }
            if let (Some(()), Some(ExpiryFrame(data))) = (frames.take_result(), expiry_frame) {
                yield Ok(format!("data: {data}\n\n").into());
            }
        })
    }))
}

pub(crate) async fn identify(
    auth: &Authenticator,
    method: &Method,
    headers: &HeaderMap,
) -> Result<(Identity, Validity), Problem> {
    match (bearer(headers), &auth.jwts) {
        (Some(token), _) if token.starts_with(Token::PREFIX) => {
            let hash = SecretHash::of(token);
            let who = credentials::token_holder(&mut auth.engine.db(), hash).await?;
            let unknown = || auth.refuse("The token is unknown, or has been revoked.");
            return Ok((who.ok_or_else(unknown)?, Validity::Stored(hash)));
        }
        // Another issuer's token may be the app's own.
        (Some(token), Some(jwts)) if auth.providers.is_empty() || jwts.is_issuer_of(token) => {
            let (who, expiry) = jwts.verify(token).await?;
            return Ok((who, Validity::Until(expiry)));
        }
        _ => {}
    }

    if let Some(found) = identify_browser(auth, headers).await? {
        origin::refuse_forgery(&auth.config.api, method, headers)?;
        Ok(found)
    } else if headers.contains_key(header::AUTHORIZATION) {
        Err(auth.refuse("The token is unknown. Send `Authorization: Bearer TOKEN`."))
    } else if auth.access == Access::Development {
        Ok((Owner::local().into(), Validity::Endless))
    } else {
        Err(auth.refuse("Sign in, or send `Authorization: Bearer TOKEN`."))
    }
}

/// By a credential that a browser may have added by itself.
async fn identify_browser(
    auth: &Authenticator,
    headers: &HeaderMap,
) -> Result<Option<(Identity, Validity)>, Problem> {
    if let Some(hash) = auth.login.as_ref().and_then(|_| session_of(headers))
        && let Some(who) = credentials::session_holder(&mut auth.engine.db(), hash).await?
    {
        return Ok(Some((who, Validity::Stored(hash))));
    }
    for provider in &auth.providers {
        if let Some(who) = provider.identify(headers).await? {
            who.check().map_err(AuthError::Unavailable)?;
            let answer = Box::new((provider.clone(), headers.clone(), who.clone()));
            return Ok(Some((who, Validity::Rechecked(answer))));
        }
    }
    Ok(None)
}
