//! Who is calling.

use std::net::IpAddr;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use surfaced_shared::Owner;

use crate::app::App;
use crate::problem::{Code, Problem};

/// Who may call without a credential.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// Nobody.
    Production,
    /// Programs and pages on this machine, as the user `local`.
    Development,
}

/// The verified owner of a request.
pub(crate) type Caller = Extension<Owner>;

pub(crate) async fn authenticate(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let refuse = |detail| Problem::new(Code::Unauthenticated, detail);
    let owner = match request.headers().get(header::AUTHORIZATION) {
        None if app.access == Access::Development => Owner::new(Owner::DEFAULT_TENANT, "local"),
        credential => {
            let token = (credential.and_then(|value| value.to_str().ok()?.split_once(' ')))
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                .ok_or_else(|| refuse("Send `Authorization: Bearer TOKEN`."))?
                .1;
            let owner = app.store.token_owner(token.trim()).await?;
            owner.ok_or_else(|| refuse("The token is unknown, or has been revoked."))?
        }
    };
    request.extensions_mut().insert(owner);
    Ok(next.run(request).await)
}

/// In development anyone on loopback is trusted, and that includes the user's browser. This stops
/// a page from elsewhere from driving the server, directly or through a name that it rebinds.
pub(crate) async fn keep_local(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if app.access == Access::Development && !is_local(request.headers()) {
        let detail = "`surfaced dev` answers only to localhost, and only to pages from there.";
        return Err(Problem::new(Code::Forbidden, detail));
    }
    Ok(next.run(request).await)
}

fn is_local(headers: &HeaderMap) -> bool {
    let is_loopback = |host: &str| {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
    };
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let origin_is_local = headers.get(header::ORIGIN).is_none_or(|origin| {
        let origin = Uri::try_from(origin.as_bytes());
        origin.is_ok_and(|origin| origin.host().is_some_and(is_loopback))
    });
    origin_is_local && host.is_some_and(|host| is_loopback(host.host()))
}
