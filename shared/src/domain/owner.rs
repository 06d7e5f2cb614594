use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ids::SignInId;

/// A verified user. Every store call made for a caller takes one, and tools get it from the run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Owner {
    /// The organisation. The same user name in two tenants is two people.
    pub tenant: String,
    /// The user's name within the tenant.
    pub user: String,
}

impl Owner {
    /// The tenant of users whose credential names none.
    pub const DEFAULT_TENANT: &str = "default";

    /// Whoever calls `dev` with no credential.
    pub fn local() -> Self {
        Self::new(Self::DEFAULT_TENANT, "local")
    }

    pub fn new(tenant: impl Into<String>, user: impl Into<String>) -> Self {
        Self { tenant: tenant.into(), user: user.into() }
    }
}

/// A verified user, with what their credential says of them. Only `owner` decides what is theirs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Identity {
    #[serde(flatten)]
    pub owner: Owner,
    /// What `allow` rules go by, besides the tenant.
    pub roles: Vec<String>,
    /// For display only.
    pub name: Option<String>,
    /// Set by Surfaced, if it has kept the credential of this request for the tools that need it.
    #[serde(skip)]
    pub sign_in: Option<SignInId>,
}

impl Identity {
    /// Tenant and user must fit an index entry together with an idempotency key.
    const LONGEST_NAME: usize = 1000;

    pub fn new(owner: Owner, roles: Vec<String>) -> Self {
        Self { owner, roles, name: None, sign_in: None }
    }

    /// Says what is wrong with names that came from outside.
    pub fn check(&self) -> Result<(), String> {
        let names = [("tenant", &self.owner.tenant), ("user", &self.owner.user)];
        let mut names = names.into_iter().chain(self.roles.iter().map(|role| ("role", role)));
        let is_unfit = |name: &str| {
            !(1..=Self::LONGEST_NAME).contains(&name.len()) || name.contains(char::is_control)
        };
        match names.find(|(_, name)| is_unfit(name)) {
            Some((kind, _)) => Err(format!(
                "a {kind} must have 1 to {} bytes, and no control characters",
                Self::LONGEST_NAME
            )),
            None => Ok(()),
        }
    }
}

impl From<Owner> for Identity {
    fn from(owner: Owner) -> Self {
        Self::new(owner, Vec::new())
    }
}
