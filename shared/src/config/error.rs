/// An API can have thousands of operations, which no one wants in an error.
const MOST_LISTED: usize = 40;

/// A mistake in the config, in words that say what to mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub String);

impl ConfigError {
    /// The setting `key` gives a `name` that no thing of that `kind` has.
    pub fn unknown(
        key: &str,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self(format!("{key}: there is no {kind} `{name}`. {}", advice(name, known)))
    }
}

/// What to write in place of an unknown name.
pub fn advice(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(nearest) if likeness(nearest) > 0.75 => format!("Did you mean `{nearest}`?"),
        Some(nearest) if known.len() > MOST_LISTED => format!("The nearest is `{nearest}`."),
        Some(_) => format!("Use one of: {}", known.join(", ")),
        None => "None is configured.".into(),
    }
}
