//! What the customer wants, going by keywords.

use serde_json::{Map, Value};

use super::bounds;
use crate::stock::{Filters, KINDS, LIGHTS};

/// A lamp's id, or `None` for the selected lamp.
pub type Which = Option<String>;

#[derive(Debug, PartialEq)]
pub enum Wish {
    Search(Filters),
    /// With no filters, the lamps of the last search.
    Compare(Option<Filters>),
    Details(Which),
    MoreCompact(Which),
    Cheaper(Which),
    Reserve(Which),
    Filters,
    Unclear,
}

impl Wish {
    /// The other clicks are direct actions, which no agent sees.
    pub fn of_action(name: &str, context: &Map<String, Value>) -> Self {
        let id = context.get("id").and_then(Value::as_str).map(str::to_owned);
        match name {
            "more_compact" => Self::MoreCompact(id),
            "reserve" => Self::Reserve(id),
            "compare" => Self::Compare(None),
            "open_filters" => Self::Filters,
            _ => Self::Unclear,
        }
    }

    pub fn of_text(text: &str) -> Self {
        let text = text.to_lowercase();
        let words: Vec<_> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
        let says = |keys: &[&str]| words.iter().any(|word| keys.contains(word));
        let mut search = search_in(&words);
        bounds::read_into(&mut search, &text);
        let has_filters = search != Filters::default();

        if says(&["reserve"]) {
            Self::Reserve(name_after(&words, &["reserve"]))
        } else if says(&["compare", "comparison"]) {
            if !has_filters {
                search.ids = names_after(&words, &["compare", "comparison"]).collect();
            }
            let is_given = search != Filters::default() || says(&["all", "everything"]);
            Self::Compare(is_given.then_some(search))
        } else if says(&["compact", "smaller", "shorter"]) && !has_filters {
            Self::MoreCompact(name_after(&words, &["than", "to", "like"]))
        } else if says(&["cheaper"]) && !has_filters {
            Self::Cheaper(name_after(&words, &["than", "to", "like"]))
        } else if has_filters {
            Self::Search(search)
        } else if says(&["filter", "filters", "choose", "help"]) {
            Self::Filters
        } else if says(&["about", "details"]) {
            Self::Details(name_after(&words, &["about", "details"]))
        } else if says(&["lamp", "lamps", "all", "everything"]) {
            Self::Search(search)
        } else {
            Self::Unclear
        }
    }
}

fn search_in(words: &[&str]) -> Filters {
    let some_of = |options: &[&str]| {
        let singular = words.iter().map(|word| word.trim_end_matches('s'));
        singular.filter(|word| options.contains(word)).map(str::to_owned).collect()
    };
    Filters {
        kinds: some_of(&KINDS),
        lights: some_of(&LIGHTS),
        in_stock_only: words.contains(&"stock"),
        ..Filters::default()
    }
}

fn name_after(words: &[&str], keys: &[&str]) -> Which {
    names_after(words, keys).next()
}

/// The words after the last of the keys that could be lamps' names.
fn names_after(words: &[&str], keys: &[&str]) -> impl Iterator<Item = String> {
    const FILLERS: &str = "a about all and everything for it lamp lamps me of one please price \
                           prices that the their them these this those to vs with";
    let key = words.iter().rposition(|word| keys.contains(word));
    let after = &words[key.map_or(words.len(), |key| key + 1)..];
    let names = after.iter().filter(|word| !FILLERS.split(' ').any(|filler| filler == **word));
    names.map(|name| (*name).to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_customer_is_understood() {
        let search = |filters| Wish::Search(serde_json::from_value(filters).unwrap());
        let compare = |filters| Wish::Compare(Some(serde_json::from_value(filters).unwrap()));
        for (text, wish) in [
            (
                "Show desk lamps with warm light",
                search(json!({"kinds": ["desk"], "lights": ["warm"]})),
            ),
            ("Floor lamps under €300", search(json!({"kinds": ["floor"], "max_price_eur": 300}))),
            ("pendants below 30 cm", search(json!({"kinds": ["pendant"], "max_height_cm": 30}))),
            ("under €1,000", search(json!({"max_price_eur": 1000}))),
            ("more than €100", search(json!({"min_price_eur": 100}))),
            ("no more than 99.50 euros", search(json!({"max_price_eur": 99}))),
            ("up to 100eur", search(json!({"max_price_eur": 100}))),
            ("100eur", search(json!({"max_price_eur": 100}))),
            ("€100 or less", search(json!({"max_price_eur": 100}))),
            ("taller than 40cm", search(json!({"min_height_cm": 40}))),
            ("between 50 and 120", search(json!({"min_price_eur": 50, "max_price_eur": 120}))),
            ("2 floor lamps", search(json!({"kinds": ["floor"]}))),
            ("similar, but more compact", Wish::MoreCompact(None)),
            ("Cheaper than the Heron?", Wish::Cheaper(Some("heron".into()))),
            ("Reserve it, please", Wish::Reserve(None)),
            ("Tell me about Wren", Wish::Details(Some("wren".into()))),
            ("Compare the Heron with Wren", compare(json!({"ids": ["heron", "wren"]}))),
            ("Compare desk lamps", compare(json!({"kinds": ["desk"]}))),
            ("Compare all the lamps", compare(json!({}))),
            ("Compare their prices", Wish::Compare(None)),
            ("Help me choose", Wish::Filters),
            ("Как дела?", Wish::Unclear),
        ] {
            assert_eq!(Wish::of_text(text), wish, "{text}");
        }
    }
}
