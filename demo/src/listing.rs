//! What the read tools return. Views bind to it as it is, so it carries their labels too.

use serde::Serialize;

use crate::stock::{Filters, Lamp};

pub const PAGE_SIZE: usize = 6;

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
    previous_page: Option<usize>,
    next_page: Option<usize>,
    lamps: Vec<Offer>,
}

impl Listing {
    /// Stock changes between clicks, so a page past the end is the last one.
    pub fn of(found: Vec<Lamp>, filters: Filters, page: usize, page_size: usize) -> Option<Self> {
        let (total, pages) = (found.len(), found.len().div_ceil(page_size));
        let page = page.max(1).min(pages);
        let skipped = page.checked_sub(1)? * page_size;
        let lamps = found.into_iter().skip(skipped).take(page_size).map(Offer::from).collect();
        let previous_page = (page > 1).then_some(page - 1);
        let next_page = (page < pages).then_some(page + 1);
        let summary = format!("{total} found · page {page} of {pages}");
        Some(Self { total, summary, filters, page, previous_page, next_page, lamps })
    }
}
