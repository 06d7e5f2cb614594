//! The bounds on price and height in a customer's words, such as "under €1,000" or "30 cm or less".

use std::sync::LazyLock;

use regex::Regex;

use crate::stock::Filters;

/// An amount with the words around it. A comma or point before three digits groups thousands.
const AMOUNT: &str = r"(?x)
    (?<before>\b(?:
        (?:not?\ )?(?:[a-z]+\ than|over|above|under|below) | at\ least | at\ most
        | up\ to | to | max(?:imum)? | min(?:imum)? | from | between | and
    )\ *)?
    (?<sign>€\ *|eur\ *)?
    (?<whole>[0-9]{1,3}(?:[,.][0-9]{3})+|[0-9]+) (?<cents>[,.][0-9]{1,2})?
    \ *(?<unit>€|eur(?:os?)?\b|cm\b)?
    (?<after>\ *(?:or|and)\ (?:less|under|below|more|over|above|up)\b)?";
const UPWARDS: [&str; 12] = [
    "more", "over", "above", "least", "min", "minimum", "from", "between", "up", "taller",
    "higher", "dearer",
];

/// Sets the bounds that `text`, in lower case, names. A bound includes its own amount.
pub fn read_into(filters: &mut Filters, text: &str) {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(AMOUNT).expect("the pattern is valid"));
    for found in PATTERN.captures_iter(text) {
        let part = |name| found.name(name).map_or("", |part| part.as_str().trim());
        let direction = if part("after").is_empty() { part("before") } else { part("after") };
        // A number with no word of direction and no unit may be anything, such as a count.
        let says_nothing =
            direction.is_empty() || (direction == "and" && !text.contains("between"));
        if says_nothing && part("sign").is_empty() && part("unit").is_empty() {
            continue;
        }
        let is_upwards = direction != "up to" && direction.split(' ').any(|w| UPWARDS.contains(&w));
        let is_lowest = is_upwards != direction.starts_with("no");
        let whole: u32 = part("whole").replace([',', '.'], "").parse().unwrap_or(u32::MAX);
        let has_cents = part("cents").contains(|c| matches!(c, '1'..='9'));
        let bound = match (part("unit") == "cm", is_lowest) {
            (true, true) => &mut filters.min_height_cm,
            (true, false) => &mut filters.max_height_cm,
            (false, true) => &mut filters.min_price_eur,
            (false, false) => &mut filters.max_price_eur,
        };
        *bound = Some(whole.saturating_add((is_lowest && has_cents).into()));
    }
}
