//! The links in an agent's prose. One that breaks the URL rule does not spoil the reply, as it
//! does in a surface: it is left off the list, and clients show it as text.

use indexmap::IndexSet;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::markdown::is_contact;
use super::{UrlPolicy, urls_in_text};

impl UrlPolicy {
    /// The allowed targets of the Markdown links in `prose`, and its allowed bare URLs.
    pub fn links_in(&self, prose: &str) -> Vec<String> {
        let target = |event| match event {
            Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                Some(format!("mailto:{dest_url}"))
            }
            Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
            _ => None,
        };
        let written = Parser::new_ext(prose, Options::ENABLE_TABLES).filter_map(target);
        let all: IndexSet<String> = written.chain(urls_in_text(prose)).collect();
        let is_allowed =
            |url: &String| !url.is_empty() && (is_contact(url) || self.judge_url(url).is_ok());
        all.into_iter().filter(is_allowed).collect()
    }
}
