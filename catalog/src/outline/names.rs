//! Names made from labels, and the known name that a misspelt one may have meant.

use sha2::{Digest, Sha256};

use crate::problem::{quote, some_of};

/// "Choose Pro!" becomes `choose_pro`, in any script. References in the label are left out.
pub(super) fn from_label(label: &str) -> String {
    let outside = label.split('{').map(|part| part.split_once('}').map_or(part, |(_, rest)| rest));
    let words = outside.flat_map(|part| part.split(|c: char| !c.is_alphanumeric()));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()).take(6));
    words.join("_").to_lowercase().chars().take(60).collect()
}

/// Whether every renderer reads this as a key, in a path and in a format string.
pub(super) fn is_plain_key(key: &str) -> bool {
    let first_word = key.split('-').next().unwrap_or_default();
    key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
        && !["true", "false", "null", "constructor", "prototype", "__proto__"].contains(&first_word)
}

/// The key of a name in the data model. Keys that start with `_` are the compiler's own.
pub(super) fn key(name: &str) -> String {
    let mut forms = [name.to_owned(), from_label(name)].into_iter();
    let plain = forms.find(|key| is_plain_key(key) && !key.starts_with('_') && key.len() <= 100);
    plain.unwrap_or_else(|| format!("k{}", digest(name)))
}

/// What is left of a name when case and separators are ignored.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Twelve hex digits.
pub(super) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..6])
}

/// The known name that differs from `name` by a slip of the pen.
pub(super) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = Some(folded(name)).filter(|name| name.len() <= 40)?;
    let slips = match name.chars().count() {
        0..3 => 0,
        3..8 => 1,
        _ => 2,
    };
    let measured =
        known.into_iter().map(|other| (strsim::osa_distance(&name, &folded(other)), other));
    measured.filter(|(distance, _)| *distance <= slips).min().map(|(_, other)| other)
}

/// The end of a sentence about an unknown name: the one that was meant, or else the known ones.
pub(super) fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match (nearest(name, known.clone()), some_of(known)) {
        (Some(meant), _) => format!("; did you mean {}?", quote(meant)),
        (None, all) if all.is_empty() => all,
        (None, all) => format!("; there are {all}"),
    }
}
