//! Finds the URLs that someone other than the agent brought into a dialog.

use std::sync::LazyLock;

use indexmap::IndexSet;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::{Surfaces, UrlPolicy, data};

/// Bounds the work of one call. URLs beyond it are not trusted.
const MOST_COMPARISONS: usize = 20_000_000;

/// The `http` and `https` URLs in prose, without the punctuation around them.
pub fn urls_in_text(text: &str) -> Vec<String> {
    static SCHEME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?i-u)https?://").expect("the pattern is valid"));
    let mut urls = IndexSet::new();
    let mut from = 0;
    while let Some(scheme) = SCHEME.find_at(text, from) {
        from = scheme.end() + url_length(&text[scheme.end()..]);
        let url =
            text[scheme.start()..from].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']);
        if Url::parse(url).is_ok() {
            urls.insert(url);
        }
    }
    urls.into_iter().map(str::to_owned).collect()
}

/// A URL ends at white space, a quote, or a bracket that it did not open.
fn url_length(text: &str) -> usize {
    let mut open = 0_usize;
    let is_end = |c: char| match c {
        '(' | '[' => {
            open += 1;
            false
        }
        ')' | ']' => open.checked_sub(1).map(|fewer| open = fewer).is_none(),
        _ => c.is_whitespace() || c.is_control() || "<>\"`\\“”‘’«»。，、".contains(c),
    };
    text.find(is_end).unwrap_or(text.len())
}

/// The URLs in all the strings of `value`.
pub fn urls_in_value(value: &Value) -> Vec<String> {
    let mut urls = IndexSet::new();
    each_text(value, &mut |text| {
        // A string that is one URL may end in punctuation, or hold a space.
        if text.starts_with("http") && !text.contains('\n') && Url::parse(text).is_ok() {
            urls.insert(text.to_owned());
        }
        urls.extend(urls_in_text(text));
    });
    urls.into_iter().collect()
}

/// The URLs in a tool's result that the agent did not write itself in `arguments`, which are those
/// of all its calls so far. A tool may echo a URL re-encoded, cut, extended or inside another.
/// One that `policy` trusts is not the agent's for being passed on, as to a tool that fetches it.
pub fn urls_from_tool(result: &Value, arguments: &[&Value], policy: &UrlPolicy) -> Vec<String> {
    let mut urls = urls_in_value(result);
    if !urls.is_empty() {
        let written = Written::new(arguments, policy);
        urls.truncate(MOST_COMPARISONS / (written.addresses.len() + written.text.len() / 64 + 1));
        urls.retain(|url| !written.is_source_of(url));
    }
    urls
}

/// What an agent has written that could come back in a later turn as a URL. One of that URL's
/// [`spellings`] would be among these.
pub fn addresses_in(arguments: &Value) -> Vec<String> {
    let mut all = IndexSet::<_>::from_iter(urls_in_value(arguments));
    each_text(arguments, &mut |text| {
        let words = text.split(|c: char| c.is_whitespace() || "<>\"'`".contains(c));
        for word in words.filter(|word| word.contains('.')).map(decode) {
            let rest = word.split_once("://").map_or(&*word, |(_, rest)| rest);
            let url = Url::parse(&format!("https://{rest}"));
            // A host alone carries nothing.
            all.extend(
                url.ok().map(|url| address_of(&url)).filter(|address| address.contains('/')),
            );
        }
    });
    all.into_iter().collect()
}

/// The URL, and its address as it was before a tool may have added a scheme or parameters.
pub fn spellings(url: &str) -> Vec<String> {
    let address = Url::parse(url).map(|url| address_of(&url)).unwrap_or_default();
    let cuts = address.match_indices(['?', '&', '#']).take(16).map(|(at, _)| address[..at].into());
    cuts.chain([url.into(), address.clone()]).collect()
}

fn address_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    decode(&format!("{host}{}", &url[url::Position::BeforePath..])).trim_end_matches('/').into()
}

/// The URLs in an action's context or in edited data that the agent did not put into `surfaces`
/// itself. Pass the surfaces as they were before the user's edits.
pub fn urls_from_user(input: &Value, surfaces: &Surfaces) -> Vec<String> {
    let parts =
        surfaces.iter().flat_map(|surface| surface.components.values().chain([&surface.data]));
    urls_from_tool(input, &Vec::from_iter(parts), &UrlPolicy::new(&[]))
}

/// What the agent wrote, decoded and in lower case.
struct Written {
    text: String,
    /// The host and path of whatever could be taken for a URL, and whether it had a scheme.
    addresses: IndexSet<(String, bool)>,
}

impl Written {
    fn new(values: &[&Value], policy: &UrlPolicy) -> Self {
        let mut text = String::new();
        for value in values {
            each_text(value, &mut |part| {
                for word in part.split_inclusive(char::is_whitespace) {
                    text += &decode(if policy.trusts(word.trim_end()) { " " } else { word });
                }
                text.push('\n');
            });
            each_key(value, &mut |key| text.extend([&*decode(key), "\n"]));
        }
        let words = text.split(|c: char| c.is_whitespace() || "<>\"'`()[]=,".contains(c));
        let bare =
            words.filter(|word| word.contains('.')).map(|word| (format!("https://{word}"), false));
        let full = text.match_indices("://").map(|(at, _)| {
            let rest = &text[at + 3..];
            let rest = &rest[..rest.floor_char_boundary(2048)];
            (format!("https://{}", &rest[..url_length(rest)]), true)
        });
        let addresses = bare.chain(full).filter_map(|(url, had_scheme)| {
            let url = Url::parse(url.trim_end_matches(['.', ',', ';', ':', '!', '\''])).ok()?;
            let address = format!("{}{}", url.host_str()?, decode(url.path()));
            Some((address.trim_end_matches('/').to_owned(), had_scheme))
        });
        Self { addresses: addresses.collect(), text }
    }

    fn is_source_of(&self, url: &str) -> bool {
        let Ok(url) = Url::parse(url) else { return true };
        let address = address_of(&url);
        self.text.contains(&address)
            || self.addresses.iter().any(|(written, had_scheme)| {
                // A bare word such as "lamp.png" counts only where a host stands.
                if *had_scheme { address.contains(written) } else { address.starts_with(written) }
            })
    }
}

fn decode(text: &str) -> String {
    // Each tool that passes a URL on may encode it once more.
    let once = |text: String, _| percent_decode_str(&text).decode_utf8_lossy().into_owned();
    (0..3).fold(text.to_owned(), once).to_lowercase()
}

/// Tools often answer with JSON inside a string, where `&` and `/` may be escaped.
fn each_text(value: &Value, visit: &mut dyn FnMut(&str)) {
    data::each_string(value, &mut |text| match serde_json::from_str::<Value>(text) {
        Ok(inner) if inner.is_object() || inner.is_array() => each_text(&inner, visit),
        _ => visit(text),
    });
}

fn each_key(value: &Value, visit: &mut dyn FnMut(&str)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| each_key(item, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            visit(key);
            each_key(field, visit);
        }),
        _ => {}
    }
}
