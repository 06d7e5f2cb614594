//! Items that are numbered 1.1, 1.2 and so on look like decimals, but 1.10 is not 1.1.

use std::collections::HashSet;

use super::cell::Cell;
use super::numbers::is_digits;

/// The place of an item such as 1.10 that directly follows 1.9.
pub(super) fn tenth_item(cells: &[Cell]) -> Option<usize> {
    let mut items = cells.iter().enumerate().filter_map(|(at, cell)| Some((at, parts(cell)?)));
    let mut before = items.next()?.1;
    items.find_map(|(at, item)| {
        let ninth = std::mem::replace(&mut before, item);
        (item.1 == "10" && ninth == (item.0, "9")).then_some(at)
    })
}

/// The place of a cell such as 1.10 in a column that also has 1.1.
pub(super) fn twin(cells: &[Cell]) -> Option<usize> {
    let short: HashSet<_> =
        cells.iter().filter_map(parts).filter(|(_, end)| end.len() == 1).collect();
    cells.iter().position(|cell| {
        parts(cell).is_some_and(|(whole, end)| {
            end.strip_suffix('0').is_some_and(|end| short.contains(&(whole, end)))
        })
    })
}

fn parts(cell: &Cell) -> Option<(&str, &str)> {
    let Cell::Text(text) = cell else { return None };
    text.split_once('.').filter(|(whole, end)| is_digits(whole) && is_digits(end))
}
