//! Compares a number that is held as text. The official renderer's text field holds text even for
//! a number, and its `numeric` check refuses text, so only a pattern can bound such a field.

pub(super) const ANY: &str = r"^-?(?:\d+(?:\.\d*)?|\.\d+)$";

/// A pattern, and whether a number matches it or fails to when it is within the bound.
pub(super) fn bound(limit: f64, is_min: bool) -> (String, bool) {
    let is_negative = limit < 0.0 || limit == 0.0 && is_min;
    // Away from zero the bound itself is allowed. Towards zero, all is allowed but what exceeds it.
    let must_match = is_min != is_negative;
    let digits = limit.abs().to_string();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let whole = whole.trim_start_matches('0');

    let mut forms = vec![format!(r"[1-9]\d{{{},}}(?:\.|$)", whole.len())];
    forms.extend(greater(whole).map(|(start, rest)| format!(r"{start}\d{{{rest}}}(?:\.|$)")));
    forms.extend(greater(fraction).map(|(start, _)| format!(r"{whole}\.{start}")));
    forms.push(match (must_match, fraction) {
        (true, "") => format!(r"{whole}(?:\.|$)"),
        (true, _) => format!(r"{whole}\.{fraction}"),
        (false, _) => format!(r"{whole}\.{fraction}0*[1-9]"),
    });
    (format!("^{}0*(?:{})", if is_negative { "-" } else { "" }, forms.join("|")), must_match)
}

/// Each way to begin like `digits` and then have a greater one, with how many digits are left.
fn greater(digits: &str) -> impl Iterator<Item = (String, usize)> {
    let places = digits.bytes().enumerate().filter(|(_, digit)| *digit < b'9');
    places.map(|(at, digit)| {
        (format!("{}[{}-9]", &digits[..at], char::from(digit + 1)), digits.len() - at - 1)
    })
}

#[test]
fn the_patterns_agree_with_arithmetic() {
    let limits = [-120.5, -10.0, -0.05, 0.0, 0.05, 1.0, 9.0, 10.0, 12.25, 99.0, 109.0, 1000.0];
    let near = limits
        .iter()
        .flat_map(|limit| [-100.0, -1.0, -0.25, 0.0, 0.001, 1.0, 90.0].map(|by| limit + by));
    let texts = near.flat_map(|n| [format!("{n}"), format!("{n:.4}"), format!("{n:09.3}")]);
    let texts = Vec::from_iter(texts.chain([".5", "-.01", "9.", "-0"].map(String::from)));
    for (limit, is_min) in limits.into_iter().flat_map(|limit| [(limit, true), (limit, false)]) {
        let (pattern, must_match) = bound(limit, is_min);
        assert!(crate::expression::Pattern::parse(&pattern).is_ok(), "{pattern}");
        let pattern = regex::Regex::new(&pattern).expect("it is a pattern");
        for text in &texts {
            let number: f64 = text.parse().expect("it is a number");
            let is_within = if is_min { number >= limit } else { number <= limit };
            assert_eq!(pattern.is_match(text) == must_match, is_within, "{text} by {pattern}");
        }
    }
}
