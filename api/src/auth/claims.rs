//! From an issuer's verified claims to a user of ours, alike for browsers and bearer JWTs.

use serde_json::Value;
use surfaced_shared::config::{Admit, OidcConfig};
use surfaced_shared::{Identity, Owner};

use super::AuthError;

pub(super) fn identity(oidc: &OidcConfig, claims: &Value) -> Result<Identity, AuthError> {
    let refuse = |detail: String| AuthError::Forbidden(detail);
    if !is_admitted(&oidc.admit, claims) {
        return Err(refuse("Your account is not one of those that may enter here.".into()));
    }
    let single = |name: &str| match <[String; 1]>::try_from(values(claims, name)) {
        Ok([value]) => Ok(value),
        Err(_) => {
            Err(refuse(format!("Your account needs exactly one value in the claim `{name}`.")))
        }
    };
    let tenant = oidc.tenant_claim.as_deref().map(single).transpose()?;
    // An email can change hands, and a subject is unique only at its issuer, which has no `#`.
    let user = format!("{}#{}", oidc.issuer, single("sub")?);
    let name = ["name", "email"].iter().find_map(|name| claims[name].as_str());
    let who = Identity {
        owner: Owner::new(tenant.unwrap_or_else(|| Owner::DEFAULT_TENANT.into()), user),
        roles: oidc.roles_claim.iter().flat_map(|name| values(claims, name)).collect(),
        name: name.map(|name| name.replace(char::is_control, "")),
    };
    who.check().map_err(|problem| refuse(format!("Your account cannot be used: {problem}.")))?;
    Ok(who)
}

fn is_admitted(admit: &Admit, claims: &Value) -> bool {
    // Many providers let anyone type in any address.
    let is_verified = values(claims, "email_verified") == ["true"];
    let address = claims["email"].as_str().filter(|_| is_verified).and_then(|e| e.rsplit_once('@'));
    let is_listed = |(_, domain): (&str, &str)| {
        admit.domains.iter().any(|listed| listed.eq_ignore_ascii_case(domain))
    };
    let has_value = |(name, wanted): (&String, &Vec<String>)| {
        values(claims, name).iter().any(|value| wanted.contains(value))
    };
    admit.anyone || address.is_some_and(is_listed) || admit.claims.iter().any(has_value)
}

/// What a claim holds, be it one value or a list. `name` may be a JSON pointer.
fn values(claims: &Value, name: &str) -> Vec<String> {
    let claim = if name.starts_with('/') { claims.pointer(name) } else { claims.get(name) };
    let items = match claim {
        Some(Value::Array(items)) => items.as_slice(),
        Some(one) => std::slice::from_ref(one),
        None => &[],
    };
    let text = |item: &Value| match item {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
        _ => None,
    };
    items.iter().filter_map(text).collect()
}
