//! What makes the server fit for the internet.

pub mod allow_rules;
mod bearer_jwts;
mod browser;
mod canary;
mod connections;
mod cookies;
mod existing_apps;
mod issuer;
mod own_credentials;
mod personal_data;
mod provider_double;
mod providers;
mod quotas;
mod retention;
mod schemathesis;
pub mod slow_clients;
