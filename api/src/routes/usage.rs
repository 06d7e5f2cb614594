use axum::extract::State;
use axum::http::request::Parts;
use axum::{Extension, Json};
use chrono::{Datelike, NaiveDate};
use serde::Deserialize;
use surfaced_shared::domain::Page;
use surfaced_shared::store::usage::{self, DailyUsage, Days};
use utoipa::IntoParams;

use crate::app::App;
use crate::auth::Caller;
use crate::extract::query;
use crate::problem::{Problem, Reply};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct UsageQuery {
    /// The first day, in UTC.
    since: Option<NaiveDate>,
    /// The last day, in UTC.
    until: Option<NaiveDate>,
}

/// List the caller's tokens and cost
///
/// One item for each day, agent and model. Estimates have items of their own.
#[utoipa::path(get, path = "/v1/usage", tag = "Runs", params(UsageQuery),
    responses((status = 200, body = Page<DailyUsage>, description = "Newest first, on one page")))]
pub(super) async fn list_usage(
    State(app): State<App>,
    Extension(owner): Caller,
    request: Parts,
) -> Reply<Page<DailyUsage>> {
    let UsageQuery { since, until } = query(&request)?;
    if since.iter().chain(&until).any(|day| !(0..=9999).contains(&day.year())) {
        return Err(Problem::invalid("A day is written as 2027-01-31."));
    }
    let days = Days::new(since, until)?;
    let items = usage::of_owner(&mut app.engine.db(), &owner, days).await?;
    Ok(Json(Page { items, next: None }))
}
