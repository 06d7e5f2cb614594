//! What the customer wants, going by keywords.

use serde_json::{Map, Value};

use crate::stock::{KINDS, LIGHTS, Search};

/// A lamp's id, or `None` for the selected lamp.
pub type Which = Option<String>;

#[derive(Debug, PartialEq)]
pub enum Wish {
    Search(Search),
    BackToResults,
    Details(Which),
    MoreCompact(Which),
    Cheaper(Which),
    Reserve(Which),
    Filters,
    Unclear,
}

impl Wish {
    pub fn of_action(name: &str, context: &Map<String, Value>) -> Self {
        let field = |key: &str| context.get(key).unwrap_or(&Value::Null);
        let id = field("id").as_str().map(str::to_owned);
        let choice = |key| field(key)[0].as_str().filter(|one| *one != "any").map(str::to_owned);
        match name {
            "details" => Self::Details(id),
            "more_compact" => Self::MoreCompact(id),
            "reserve" => Self::Reserve(id),
            "back_to_results" => Self::BackToResults,
            "open_filters" => Self::Filters,
            "apply_filters" => Self::Search(Search {
                kind: choice("kind"),
                light: choice("light"),
                max_price_eur: field("max_price_eur").as_f64().map(|price| price as u32),
                max_height_cm: field("max_height_cm").as_f64().map(|height| height as u32),
                in_stock_only: field("in_stock_only") == true,
            }),
            _ => Self::Unclear,
        }
    }

    pub fn of_text(text: &str) -> Self {
        let text = text.to_lowercase();
        let words: Vec<_> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
        let says = |keys: &[&str]| words.iter().any(|word| keys.contains(word));
        let search = search_in(&words);
        let has_filters = search != Search::default();

        if says(&["reserve"]) {
            Self::Reserve(name_after(&words, &["reserve"]))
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

fn search_in(words: &[&str]) -> Search {
    let one_of = |options: &[&str]| {
        let mut singular = words.iter().map(|word| word.trim_end_matches('s'));
        singular.find(|word| options.contains(word)).map(str::to_owned)
    };
    let mut search = Search {
        kind: one_of(&KINDS),
        light: one_of(&LIGHTS),
        in_stock_only: words.contains(&"stock"),
        ..Search::default()
    };
    for (index, word) in words.iter().enumerate().skip(1) {
        let is_limit = ["under", "below", "than", "to", "max"].contains(&words[index - 1]);
        let number = word.trim_end_matches("cm").parse().ok().filter(|_| is_limit);
        if word.ends_with("cm") || words.get(index + 1) == Some(&"cm") {
            search.max_height_cm = number.or(search.max_height_cm);
        } else {
            search.max_price_eur = number.or(search.max_price_eur);
        }
    }
    search
}

fn name_after(words: &[&str], keys: &[&str]) -> Which {
    const FILLERS: [&str; 12] =
        ["a", "about", "for", "it", "lamp", "me", "of", "one", "please", "that", "the", "this"];
    let start = words.iter().rposition(|word| keys.contains(word))? + 1;
    words[start..].iter().find(|word| !FILLERS.contains(word)).map(|name| (*name).to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_customer_is_understood() {
        let search = |filters| Wish::Search(serde_json::from_value(filters).unwrap());
        for (text, wish) in [
            ("Show desk lamps with warm light", search(json!({"kind": "desk", "light": "warm"}))),
            ("Floor lamps under €300", search(json!({"kind": "floor", "max_price_eur": 300}))),
            ("pendants below 30 cm", search(json!({"kind": "pendant", "max_height_cm": 30}))),
            ("similar, but more compact", Wish::MoreCompact(None)),
            ("Cheaper than the Heron?", Wish::Cheaper(Some("heron".into()))),
            ("Reserve it, please", Wish::Reserve(None)),
            ("Tell me about Wren", Wish::Details(Some("wren".into()))),
            ("Help me choose", Wish::Filters),
            ("Как дела?", Wish::Unclear),
        ] {
            assert_eq!(Wish::of_text(text), wish, "{text}");
        }
    }
}
