use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use surfaced_shared::config::Account;
use surfaced_shared::domain::{AccountToConnect, Page};
use utoipa::ToSchema;

use crate::app::App;
use crate::auth::{Caller, SignedIn};
use crate::extract::{Body, Id, at_most};
use crate::problem::{Problem, Reply};

const LONGEST_CODE: usize = 16 * 1024;

#[derive(Serialize, ToSchema)]
pub(super) struct Connection {
    #[serde(flatten)]
    account: AccountToConnect,
    connected: bool,
}

impl Connection {
    fn of(account: &Account, connected: bool) -> Self {
        Self { account: account.to_connect(), connected }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct ConnectionAttempt {
    /// The provider's page, to open in a browser.
    url: String,
    /// What the browser will come back with, beside its code.
    state: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FinishConnection {
    state: String,
    code: String,
}

/// List the accounts that you can connect
#[utoipa::path(get, path = "/v1/connections", tag = "Connections",
    responses((status = 200, body = Page<Connection>, description = "All of them, on one page")))]
pub(super) async fn list_connections(
    State(app): State<App>,
    Extension(owner): Caller,
) -> Reply<Page<Connection>> {
    let mut items = Vec::new();
    for known in app.accounts.all() {
        items.push(Connection::of(&known.account, known.is_connected(&owner).await?));
    }
    Ok(Json(Page { items, next: None }))
}

/// Begin to connect an account
#[utoipa::path(post, path = "/v1/connections/{account}/attempts", tag = "Connections",
    params(("account" = String, Path)),
    responses((status = 200, body = ConnectionAttempt, description = "It is good for 30 minutes, and only for you")))]
pub(super) async fn begin_connection(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<String>,
) -> Reply<ConnectionAttempt> {
    let (url, state) = app.accounts.named(&id)?.begin(&owner).await?;
    Ok(Json(ConnectionAttempt { url, state }))
}

/// Connect an account, with what the provider has sent back
///
/// Your runs that wait for this account go on.
#[utoipa::path(put, path = "/v1/connections/{account}", tag = "Connections", request_body = FinishConnection,
    params(("account" = String, Path)),
    responses((status = 200, body = Connection, description = "It replaces any earlier connection")))]
pub(super) async fn finish_connection(
    State(app): State<App>,
    Extension(who): SignedIn,
    Id(id): Id<String>,
    Body(FinishConnection { state, code }): Body<FinishConnection>,
) -> Reply<Connection> {
    at_most("code", code.len(), LONGEST_CODE)?;
    let known = app.accounts.named(&id)?;
    known.finish(&who.owner, &state, &code).await?;
    app.engine.resume_after_connecting(&who, &id).await?;
    Ok(Json(Connection::of(&known.account, true)))
}

/// Remove a connection
#[utoipa::path(delete, path = "/v1/connections/{account}", tag = "Connections",
    params(("account" = String, Path)),
    responses((status = 204, description = "Its tokens are deleted, and revoked if the provider offers that")))]
pub(super) async fn remove_connection(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<String>,
) -> Result<StatusCode, Problem> {
    app.accounts.named(&id)?.remove(&owner).await?;
    Ok(StatusCode::NO_CONTENT)
}
