//! What the read tools return. Views bind to it as it is, so it carries their labels too.

use serde::Serialize;

use crate::stock::{Filters, Lamp};

const PAGE_SIZE: usize = 6;

#[derive(Serialize)]
pub struct Offer {
    #[serde(flatten)]
    lamp: Lamp,
    available: bool,
    stock: String,
    tone: &'static str,
}

impl From<Lamp> for Offer {
    fn from(lamp: Lamp) -> Self {
        let (stock, tone) = match lamp.in_stock {
            0 => ("Sold out".into(), "negative"),
            few @ 1..=3 => (format!("Only {few} left"), "caution"),
            _ => ("In stock".into(), "positive"),
        };
        Self { available: lamp.in_stock > 0, lamp, stock, tone }
    }
}

/// One page of a search. It repeats the filters, so that its buttons can search again.
#[derive(Serialize)]
pub struct Listing {
    total: usize,
    summary: String,
    filters: Filters,
    page: usize,
    other_pages: Vec<PageLink>,
    lamps: Vec<Offer>,
}

#[derive(Serialize)]
struct PageLink {
    label: &'static str,
    page: usize,
}

impl Listing {
    /// Stock changes between clicks, so a page past the end is the last one.
    pub fn of(found: Vec<Lamp>, filters: Filters, page: usize) -> Option<Self> {
        let (total, pages) = (found.len(), found.len().div_ceil(PAGE_SIZE));
        let page = page.max(1).min(pages);
        let skipped = page.checked_sub(1)? * PAGE_SIZE;
        let lamps = found.into_iter().skip(skipped).take(PAGE_SIZE).map(Offer::from).collect();
        let other_pages = [("Previous page", page - 1), ("Next page", page + 1)]
            .into_iter()
            .filter(|(_, page)| (1..=pages).contains(page))
            .map(|(label, page)| PageLink { label, page })
            .collect();
        let summary = format!("{total} found · page {page} of {pages}");
        Some(Self { total, summary, filters, page, other_pages, lamps })
    }
}
