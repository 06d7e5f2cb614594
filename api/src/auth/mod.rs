//! Who is calling. One layer decides that for the whole of `/v1`.

mod access;
mod authenticator;
mod claims;
mod forward;
mod headers;
mod issuer;
mod jwt;
mod login;
mod login_routes;
mod middleware;
mod origin;
mod provider;
mod scoped_tokens;
mod sign_ins;
mod validity;

pub use access::Access;
pub(crate) use authenticator::Authenticator;
pub(crate) use login_routes::routes as browser_routes;
pub(crate) use middleware::{Caller, ExpiryFrame, SignedIn, authenticate, identify};
pub(crate) use origin::keep_local;
pub use provider::{AuthError, AuthProvider};
pub(crate) use scoped_tokens::ScopedTokens;
