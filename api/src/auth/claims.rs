//! From an issuer's verified claims to a user of ours, alike for browsers and bearer JWTs.

use serde_json::Value;
use surfaced_shared::config::{Admit, OidcConfig};
use surfaced_shared::domain::{Identity, Owner};

use super::issuer;
use super::provider::AuthError;

pub(super) fn identity(oidc: &OidcConfig, claims: &Value) -> Result<Identity, AuthError> {
    let refuse = |detail: String| AuthError::Forbidden(detail);
    let issuer = issuer::trusted(oidc, claims)
        .ok_or_else(|| AuthError::Invalid("The token is from another issuer.".into()))?;
    check_admitted(oidc, claims).map_err(|why| {
        refuse(format!("Your account is not one of those that may enter here. {why}"))
    })?;
    let single = |name: &str| match <[String; 1]>::try_from(values(claims, name)) {
        Ok([value]) => Ok(value),
        Err(_) => {
            Err(refuse(format!("Your account needs exactly one value in the claim `{name}`.")))
        }
    };
    // Each Entra tenant assigns its own roles, so by default they do not share a tenant here.
    let tenant_claim = oidc.tenant_claim.as_deref().or(issuer::template(oidc).map(|_| "tid"));
    let tenant = tenant_claim.map(single).transpose()?;
    // An email can change hands, and a subject is unique only at its issuer, which has no `#`.
    let user = format!("{issuer}#{}", single("sub")?);
    let name = ["name", "email"].iter().find_map(|name| claims[name].as_str());
    let who = Identity {
        owner: Owner::new(tenant.unwrap_or_else(|| Owner::DEFAULT_TENANT.into()), user),
        roles: oidc.roles_claim.iter().flat_map(|name| values(claims, name)).collect(),
        name: name.map(|name| name.replace(char::is_control, "")),
        sign_in: None,
    };
    who.check().map_err(|problem| refuse(format!("Your account cannot be used: {problem}.")))?;
    Ok(who)
}

/// The error tells the user why they may not enter.
fn check_admitted(oidc: &OidcConfig, claims: &Value) -> Result<(), &'static str> {
    let Admit { anyone, domains, claims: wanted } = &oidc.admit;
    let has_value = |(name, wanted): (&String, &Vec<String>)| {
        values(claims, name).iter().any(|value| wanted.contains(value))
    };
    if *anyone || wanted.iter().any(has_value) {
        return Ok(());
    }
    let is_listed = |domain: &str| domains.iter().any(|listed| listed.eq_ignore_ascii_case(domain));
    let address = claims["email"].as_str().and_then(|email| email.rsplit_once('@'));
    if address.is_none() && !domains.is_empty() {
        Err("admit.domains needs an email address, and the provider sent none in `email`.")
    } else if !address.is_some_and(|(_, domain)| is_listed(domain)) {
        Err("It matches nothing in auth.oidc.admit.")
    } else if claims["email_verified"].is_null() {
        Err("admit.domains needs a verified address, and the provider sent no `email_verified`. \
             The operator can use admit.claims instead, with a claim such as Entra's `tid`.")
    } else if values(claims, "email_verified") != ["true"] {
        // Many providers let anyone type in any address.
        Err("Its email address is not verified.")
    } else if issuer::is_google(oidc) && values(claims, "hd").is_empty() {
        // A personal account can have a company's address, and keeps it after its owner has left.
        // `hd` need not be listed: it may be the primary domain of a Workspace that has several.
        Err("It is not a Google Workspace account: the provider sent no `hd`.")
    } else {
        Ok(())
    }
}

/// `name` may be a JSON pointer.
pub(super) fn find<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    if name.starts_with('/') { claims.pointer(name) } else { claims.get(name) }
}

/// What a claim holds: one value, a list, or the keys of an object, as with Zitadel's roles.
fn values(claims: &Value, name: &str) -> Vec<String> {
    let text = |item: &Value| match item {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
        _ => None,
    };
    match find(claims, name) {
        Some(Value::Array(items)) => items.iter().filter_map(text).collect(),
        Some(Value::Object(entries)) => {
            // Other values may be a denial, as in `{"admin": false}` or `{"admin": "no"}`.
            let granted = entries.iter().filter(|(_, value)| value.is_object() || **value == true);
            granted.map(|(key, _)| key.clone()).collect()
        }
        one => one.and_then(text).into_iter().collect(),
    }
}
