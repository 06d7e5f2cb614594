//! Numbers as people and spreadsheets write them.

use std::borrow::Cow;

/// A float holds this many digits exactly. A longer run of them is an id.
const EXACT_DIGITS: usize = 15;
/// A plus before this many digits makes a telephone number.
const PHONE_DIGITS: usize = 7;
const MINUS: [char; 3] = ['-', '−', '–'];
const GROUPING: [char; 8] = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const UNITS: [&str; 25] = [
    "%", "€", "$", "£", "¥", "￥", "₽", "₹", "₩", "₺", "₴", "円", "US$", "R$", "zł", "kr", "Kč",
    "руб.", "EUR", "USD", "GBP", "CHF", "JPY", "RUB", "CNY",
];

/// The number and its unit, if the text is one with this decimal mark. A percentage is a fraction.
pub(super) fn read(text: &str, mark: char) -> Option<(f64, Option<&'static str>)> {
    let text = &*narrow(text);
    let has_dash = text.contains(MINUS);
    let (text, outer_minus) = without_minus(text);
    let (text, unit) = without_unit(text.trim());
    // Excel's accounting format shows zero as a dash beside the currency.
    if text.is_empty() && has_dash && unit.is_some_and(|unit| unit != "%") {
        return Some((0.0, unit));
    }
    let (text, inner_minus) = if outer_minus { (text, false) } else { without_minus(text) };
    let (text, has_plus) = text.strip_prefix('+').map_or((text, false), |rest| (rest, true));

    let (digits, exponent) = match text.split_once(['e', 'E']) {
        // "12E3" is more often a code.
        Some((digits, power)) if digits.contains(mark) || power.starts_with(['+', '-']) => {
            (digits, i32::from(power.parse::<i16>().ok()?))
        }
        _ => (text, 0),
    };
    let (whole, fraction) = match digits.split_once(mark) {
        Some((_, fraction)) if !is_digits(fraction) => return None,
        Some(("", fraction)) => ("0", fraction),
        Some(parts) => parts,
        None => (digits, ""),
    };
    let whole = ungrouped(whole)?;
    let is_id = whole.len() > EXACT_DIGITS
        || (whole.len() > 1 && whole.starts_with('0'))
        || (has_plus && unit.is_none() && fraction.is_empty() && whole.len() >= PHONE_DIGITS);
    let sign = if outer_minus || inner_minus { "-" } else { "" };
    let exponent = exponent - if unit == Some("%") { 2 } else { 0 };
    let number: f64 = format!("{sign}{whole}.{fraction}0e{exponent}").parse().ok()?;
    (!is_id && number.is_finite()).then_some((number, unit))
}

/// With ASCII in place of the full-width digits and signs that a Japanese keyboard types.
pub(super) fn narrow(text: &str) -> Cow<'_, str> {
    const WIDE: std::ops::RangeInclusive<char> = '！'..='～';
    let ascii = |c: char| char::from((u32::from(c) - u32::from('！')) as u8 + b'!');
    match !text.is_ascii() && text.contains(|c| WIDE.contains(&c)) {
        true => text.chars().map(|c| if WIDE.contains(&c) { ascii(c) } else { c }).collect(),
        false => text.into(),
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Some accounting programs put the minus last, or brackets in its place.
fn without_minus(text: &str) -> (&str, bool) {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let rest = bracketed.or_else(|| text.strip_prefix(MINUS)).or_else(|| text.strip_suffix(MINUS));
    (rest.unwrap_or(text), rest.is_some())
}

fn without_unit(text: &str) -> (&str, Option<&'static str>) {
    let is_digit = |c: char| c.is_ascii_digit();
    if text.starts_with(is_digit) && text.ends_with(is_digit) {
        return (text, None);
    }
    let found = UNITS.into_iter().filter_map(|unit| {
        Some((text.strip_suffix(unit).or_else(|| text.strip_prefix(unit))?.trim(), Some(unit)))
    });
    found.min_by_key(|(rest, _)| rest.len()).unwrap_or((text, None))
}

/// The digits, if they are in groups of three, or of two before the last as in India.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find(|c| GROUPING.contains(c)) else {
        return is_digits(whole).then(|| whole.into());
    };
    let groups = Vec::from_iter(whole.split(separator));
    let [first, middle @ .., last] = &groups[..] else { return None };
    let all_have =
        |length: usize| first.len() <= length && middle.iter().all(|group| group.len() == length);
    let is_regular = last.len() == 3 && (all_have(3) || (separator == ',' && all_have(2)));
    (is_regular && groups.iter().all(|group| is_digits(group))).then(|| groups.concat())
}
