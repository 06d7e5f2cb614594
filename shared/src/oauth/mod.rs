//! Surfaced as the client of an OAuth provider, for the tools that act as their user.

mod failure;
mod provider;
mod token_endpoint;

pub use failure::Failure;
pub use provider::{Provider, REQUEST_TIMEOUT};
pub use token_endpoint::{Exchange, OAuthClient};
