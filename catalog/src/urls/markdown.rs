use indexmap::IndexSet;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde_json::Value;

use super::Link;
use crate::{data, expression};

/// The links and pictures in Markdown. The specification rules them out, but renderers draw them.
pub(crate) fn markdown_links(text: &str) -> Vec<Link> {
    if !text.contains([']', '<']) {
        return Vec::new();
    }
    let link = |event| match event {
        Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => None,
        Event::Start(Tag::Link { dest_url, .. }) if is_contact(&dest_url) => None,
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(Link::Url(dest_url.into_string()))
        }
        // A renderer either loads what the HTML names, or escapes it and reads the Markdown inside.
        Event::Html(html) | Event::InlineHtml(html) => {
            let lower = html.to_lowercase();
            let has_link =
                ["]", "src", "href", "url(", "//"].iter().any(|sign| lower.contains(sign));
            has_link.then(|| Link::Html(html.into_string()))
        }
        _ => None,
    };
    Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(link).collect()
}

/// The links that a call's text would have with data that is chosen to do harm: to move a URL to
/// another host, to complete half a link, or to pick each form of a plural.
pub(crate) fn computed_markdown_links(call: &Value) -> Vec<Link> {
    let mut has_markup = false;
    data::each_string(call, &mut |text| has_markup |= text.contains(['[', ']', '<']));
    let probes = ["/", ".x", "@x", "://x", "(//x)", "zero", "one", "two", "few", "many"];
    let texts = probes.into_iter().filter(|_| has_markup).filter_map(|probe| {
        let probe = Value::from(probe);
        expression::text(call, &mut |_| Some(&probe))
    });
    let links: IndexSet<_> = texts.flat_map(|text| markdown_links(&text)).collect();
    links.into_iter().collect()
}

/// An address or number with no subject or body, which could carry data.
pub(super) fn is_contact(url: &str) -> bool {
    (url.starts_with("mailto:") || url.starts_with("tel:")) && !url.contains('?')
}
