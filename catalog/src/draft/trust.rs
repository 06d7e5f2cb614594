use crate::parts::Parts;
use crate::scene::Scene;
use crate::urls::Link;
use crate::{Catalog, Surface, Surfaces, UrlPolicy};

/// A policy that also allows the URLs which the stored surfaces show, however old their source.
///
/// Only URLs in URL properties count. Any other string was never checked, and would let an agent
/// store a URL in one turn and load it in the next.
#[derive(Debug)]
pub(super) struct Trust {
    pub policy: UrlPolicy,
    /// Searched at the first refusal, which most turns never meet.
    unsearched: Surfaces,
    /// Whether it has refused a URL, which a surface that is not loaded may show.
    pub has_refused_url: bool,
}

impl Trust {
    pub fn new(policy: UrlPolicy, stored: Surfaces) -> Self {
        Self { policy, unsearched: stored, has_refused_url: false }
    }

    pub fn judge(&mut self, catalog: &Catalog, link: &Link) -> Result<(), String> {
        self.policy.judge(link).or_else(|_| {
            for surface in std::mem::take(&mut self.unsearched).iter() {
                self.policy.trust(shown_urls(catalog, surface));
            }
            let verdict = self.policy.judge(link);
            self.has_refused_url |=
                verdict.is_err() && matches!(link, Link::Url(_) | Link::Choice(_));
            verdict
        })
    }
}

fn shown_urls(catalog: &Catalog, surface: &Surface) -> Vec<String> {
    let mut urls = Vec::new();
    let mut note = |link: &Link| {
        if let Link::Url(url) | Link::Choice(url) = link {
            urls.push(url.clone());
        }
        Ok(())
    };
    let scene = Scene::of_stored(catalog, surface, &mut note);
    let theme =
        surface.theme.as_ref().map(|theme| Parts::check_against(catalog, &catalog.theme, theme).0);
    for parts in scene.graph.all_parts().chain(&theme) {
        parts.judge_links(&mut note);
    }
    urls
}
