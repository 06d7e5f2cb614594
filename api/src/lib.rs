//! Surfaced's HTTP API: sign-in, routes, event streams and the OpenAPI document.

mod app;
mod auth;
mod browsers;
mod doors;
mod extract;
mod offers;
mod openapi;
mod outage;
mod problem;
mod queue_gauges;
mod request_id;
mod routes;
mod streams;

pub use app::Api;
pub use auth::{Access, AuthError, AuthProvider};
pub use doors::{agent_card, card_path};
pub use offers::{CatalogOffer, Offers};
pub use openapi::document as openapi;
