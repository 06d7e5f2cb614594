//! Words for a mistake in the config: where it is, and what was probably meant.

use config::ConfigError as Cause;

use super::{Config, ConfigError};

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

fn advice(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(nearest) if likeness(nearest) > 0.75 => format!("Did you mean `{nearest}`?"),
        Some(_) => format!("Use one of: {}", known.join(", ")),
        None => "None is configured.".into(),
    }
}

/// Blames the variable that set the faulty key, or else the line of `file`, whose text is `text`.
pub(super) fn explain(
    cause: Cause,
    file: &str,
    text: &str,
    variables: &[(String, String)],
) -> ConfigError {
    let (key, message) = match cause {
        Cause::At { error, key, .. } => (key.unwrap_or_default(), error.to_string()),
        Cause::Type { unexpected, expected, key, .. } => {
            (key.unwrap_or_default(), format!("expected {expected}, not {unexpected}"))
        }
        Cause::NotFound(key) => (key, "this key is missing".into()),
        Cause::Message(message) => (String::new(), message),
        syntax => return ConfigError(format!("{file}: {}", syntax.to_string().trim_end())),
    };
    let key = match refused_name(&message, "field") {
        Some((name, _)) => format!("{key}.{name}").trim_start_matches('.').to_owned(),
        None => key,
    };
    let as_variable = format!("SURFACED_{}__", key.replace('.', "__").to_uppercase());
    let sets_key = |name: &&String| format!("{}__", name.to_uppercase()).starts_with(&as_variable);
    let (place, message) = match variables.iter().map(|(name, _)| name).find(sets_key) {
        Some(variable) => (variable.clone(), message),
        None => match in_file(text, &key) {
            Some((line, message)) => (format!("{file}:{line}"), message),
            None => (file.to_owned(), message),
        },
    };
    let message = match (refused_name(&message, "field"), refused_name(&message, "variant")) {
        (Some((name, known)), _) => format!("there is no such key. {}", advice(name, known)),
        (_, Some((name, known))) => format!("`{name}` is not allowed. {}", advice(name, known)),
        _ => message.clone(),
    };
    ConfigError(format!("{place}: {key}: {message}"))
}

/// Merging the sources loses line numbers and an enum's choices, so the file is read again alone.
fn in_file(text: &str, key: &str) -> Option<(usize, String)> {
    let document = toml::Deserializer::parse(text).ok()?;
    let error = serde_path_to_error::deserialize::<_, Config>(document).err()?;
    let before = text.get(..error.inner().span()?.start)?;
    (error.path().to_string() == key)
        .then(|| (before.matches('\n').count() + 1, error.inner().message().to_owned()))
}

/// Serde gives the name that it refuses, and those that it knows, only within its message.
fn refused_name<'m>(message: &'m str, kind: &str) -> Option<(&'m str, Vec<&'m str>)> {
    let (name, rest) = message.strip_prefix(&format!("unknown {kind} `"))?.split_once('`')?;
    Some((name, rest.split('`').skip(1).step_by(2).collect()))
}
