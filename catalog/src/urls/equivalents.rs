//! Other ways to write a trusted URL, which a model falls into without meaning another address.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use url::{Position, Url};

/// Servers read these alike, whether or not they are percent-encoded.
const MARKS: &str = "~()'!*,[]|";
/// Which marks each spelling encodes: none, those that end a Markdown link, and all.
const SPELLINGS: [&str; 3] = ["", "()", MARKS];

/// The URL and its equivalents, each also without its fragment.
///
/// Each is spelt one way throughout. If any mixture passed, an agent could hide a message for the
/// URL's host in which characters it encodes.
pub(super) fn with_equivalents(url: Url) -> Vec<Url> {
    let (origin, rest) = (&url[..Position::BeforePath], &url[Position::BeforePath..]);
    let mut all = Vec::new();
    if rest.contains(|c| c == '%' || MARKS.contains(c)) {
        let spelt = SPELLINGS.map(|encoded| format!("{origin}{}", respell(rest, encoded)));
        all.extend(spelt.iter().flat_map(|text| Url::parse(text)));
    }
    all.push(url);
    let mut whole_pages =
        Vec::from_iter(all.iter().filter(|url| url.fragment().is_some()).cloned());
    whole_pages.iter_mut().for_each(|url| url.set_fragment(None));
    all.extend(whole_pages);
    all
}

fn respell(text: &str, encoded: &str) -> String {
    static CHARACTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("%[[:xdigit:]]{2}|[[:punct:]]").expect("the pattern is valid"));
    let spell = |found: &Captures| {
        let byte = percent_decode_str(&found[0]).next().unwrap_or_default();
        match char::from(byte) {
            c if encoded.contains(c) => format!("%{byte:02X}"),
            c if c.is_ascii_alphanumeric() || "-._".contains(c) || MARKS.contains(c) => c.into(),
            _ => found[0].to_uppercase(),
        }
    };
    CHARACTER.replace_all(text, spell).into_owned()
}
