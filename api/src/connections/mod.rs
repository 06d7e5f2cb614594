//! Connecting a user's account at an OAuth provider, for the tools that have `credential = "oauth"`.

mod accounts;
mod page;

pub(crate) use accounts::Accounts;
pub(crate) use page::routes as page_routes;
