use axum::extract::State;
use axum::{Extension, Json};
use serde::Serialize;
use surfaced_shared::domain::Identity;
use utoipa::ToSchema;

use crate::app::App;
use crate::auth::SignedIn;

/// Say who you are
#[utoipa::path(get, path = "/v1/me", tag = "Sign-in",
    responses((status = 200, body = Identity, description = "What your credential says of you")))]
pub(super) async fn get_me(Extension(who): SignedIn) -> Json<Identity> {
    Json(who)
}

#[derive(Serialize, ToSchema)]
pub(super) struct SignInPlace {
    /// Null if browsers do not sign in at this server.
    #[schema(required)]
    login_url: Option<String>,
}

/// Say where a browser signs in again
#[utoipa::path(get, path = "/v1/sign-in", tag = "Sign-in",
    responses((status = 200, body = SignInPlace, description = "For a run that has failed as `sign_in_required`")))]
pub(super) async fn get_sign_in(State(app): State<App>) -> Json<SignInPlace> {
    Json(SignInPlace { login_url: app.auth.login_url() })
}
