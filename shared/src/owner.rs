use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A verified user. Every store call made for a caller takes one, and tools get it from the run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct Owner {
    /// The organisation. The same user name in two tenants is two people.
    pub tenant: String,
    /// The user's name within the tenant.
    #[sqlx(rename = "user_name")]
    pub user: String,
}

impl Owner {
    /// The tenant of users whose credential names none.
    pub const DEFAULT_TENANT: &str = "default";

    pub fn new(tenant: impl Into<String>, user: impl Into<String>) -> Self {
        Self { tenant: tenant.into(), user: user.into() }
    }
}
