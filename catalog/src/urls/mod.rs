//! Which URLs an agent may put in front of a browser. A picture loads unasked, so a URL that a
//! prompt-injected agent composes can carry the conversation to any host.

mod equivalents;
mod markdown;
mod prose;
mod provenance;

use std::collections::HashSet;

use url::{ParseError, Url};

pub(crate) use markdown::{computed_markdown_links, markdown_links};
pub use provenance::{
    addresses_in, spellings, urls_from_tool, urls_from_user, urls_in_text, urls_in_value,
};

use crate::problem::quote;

/// Something that a browser may load.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    Url(String),
    /// The fixed start of a URL whose rest comes from data.
    Prefix(String),
    /// A value that the user can pick. It need not be a URL at all.
    Choice(String),
    /// HTML that holds a link, which renderers read in different ways.
    Html(String),
}

/// Allows a link, or says why not.
pub(crate) type Judge<'a> = &'a mut dyn FnMut(&Link) -> Result<(), String>;

/// Allows paths on our own origin, URLs on the media hosts, and URLs that were trusted one by one.
#[derive(Clone, Debug, Default)]
pub struct UrlPolicy {
    media_hosts: Vec<String>,
    trusted: HashSet<Url>,
    is_deferred: bool,
}

impl UrlPolicy {
    /// A media host is `cdn.example.com`, `cdn.example.com:8443`, `*.example.com`, or `*` for all.
    pub fn new(media_hosts: &[String]) -> Self {
        let media_hosts = media_hosts.iter().map(|host| host.trim().to_lowercase()).collect();
        Self { media_hosts, ..Self::default() }
    }

    /// Allows everything, for a surface that is judged once it is finished.
    pub(crate) fn deferred() -> Self {
        Self { is_deferred: true, ..Self::default() }
    }

    /// Allows every `http` and `https` URL.
    pub fn any_host() -> Self {
        Self::new(&["*".to_owned()])
    }

    pub(crate) fn trusts(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.trusted.contains(&url))
    }

    /// Allows these URLs, also in a few equivalent spellings. Those that stored surfaces show need
    /// not be listed: a [`Draft`](crate::Draft) finds them itself.
    pub fn trust(&mut self, urls: impl IntoIterator<Item = String>) {
        let parsed = urls.into_iter().filter_map(|url| Url::parse(trim(&url)).ok());
        self.trusted.extend(parsed.flat_map(equivalents::with_equivalents));
    }

    pub(crate) fn judge(&self, link: &Link) -> Result<(), String> {
        match link {
            _ if self.is_deferred => Ok(()),
            Link::Url(text) => self.judge_url(text),
            Link::Choice(text) => match Target::of(text) {
                Target::Other(Some(scheme)) if !["javascript", "data"].contains(&&*scheme) => {
                    Ok(())
                }
                _ => self.judge_url(text),
            },
            Link::Prefix(start) => {
                // Each ending tries to move the URL to another host.
                let stays = |end: &&str| match Target::of(&format!("{start}{end}elsewhere.invalid"))
                {
                    Target::OwnOrigin => true,
                    Target::Web(url) => self.is_media(&url),
                    Target::Other(_) => false,
                };
                if ["/", ".", "@", "://"].iter().all(stays) {
                    return Ok(());
                }
                Err(format!(
                    "a URL may not be composed from {}; start it with a folder on this site, such \
                     as \"/images/\", or put the whole URL in the data and bind it",
                    quote(start)
                ))
            }
            Link::Html(html) => Err(format!("text may not hold links in HTML: {}", quote(html))),
        }
    }

    fn judge_url(&self, text: &str) -> Result<(), String> {
        let fault = match Target::of(text) {
            Target::OwnOrigin => return Ok(()),
            Target::Web(url) if self.is_media(&url) || self.trusted.contains(&url) => return Ok(()),
            Target::Web(_) => {
                "did not come from the user, the instructions or a tool, and its host is not among \
                 the media hosts; use a URL exactly as it was given, or leave it out"
            }
            Target::Other(_) => "must start with https:// or http://, or be a path on this site",
        };
        Err(format!("the URL {} {fault}", quote(text)))
    }

    fn is_media(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
        self.media_hosts.iter().any(|allowed| {
            let allowed = allowed.strip_suffix(&port).unwrap_or(allowed);
            match allowed.strip_prefix('*') {
                Some(domain) => {
                    domain.is_empty() || (domain.starts_with('.') && host.ends_with(domain))
                }
                None => host == allowed,
            }
        })
    }
}

/// Where a browser goes for some text, by the parsing rules that browsers use.
enum Target {
    OwnOrigin,
    Web(Url),
    /// With its scheme, if it has one.
    Other(Option<String>),
}

impl Target {
    fn of(text: &str) -> Self {
        let text = trim(text);
        match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Self::Web(url),
            Ok(url) => Self::Other(Some(url.scheme().to_owned())),
            Err(ParseError::RelativeUrlWithoutBase) if !names_a_host(text) => Self::OwnOrigin,
            Err(_) => Self::Other(None),
        }
    }
}

/// `//host`. Browsers read a backslash as a slash, and skip tabs and line breaks.
fn names_a_host(relative: &str) -> bool {
    let start = relative.chars().filter(|c| !matches!(c, '\t' | '\n' | '\r')).take(2);
    start.filter(|c| matches!(c, '/' | '\\')).count() == 2
}

/// Browsers strip control characters, and renderers call JavaScript's wider `trim` first.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c <= ' ' || c.is_whitespace() || c == '\u{feff}')
}
