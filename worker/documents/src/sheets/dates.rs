//! Dates and times as people and spreadsheets write them.

use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use regex::Regex;

use super::cell::Cell;
use super::numbers::{is_digits, narrow};
use crate::types::DateOrder;

/// Each month in English, German, French, Spanish and Russian. Three letters or more name one.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero января январь",
    "february februar février febrero февраля февраль",
    "march märz mrz mars marzo марта",
    "april avril abril апреля апрель",
    "may mai mayo мая май",
    "june juni juin junio июня июнь",
    "july juli juillet julio июля июль",
    "august août agosto августа",
    "september septembre septiembre сентября сентябрь",
    "october oktober octobre octubre октября октябрь",
    "november novembre noviembre ноября ноябрь",
    "december dezember décembre diciembre декабря декабрь",
];
/// A year of two digits is this one or later, as in Excel.
const EARLIEST_SHORT_YEAR: u32 = 1930;
const LONGEST: usize = 64;

static TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i)^(.+?)(?:T|,?\s+)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)?\s*([ap]m)?\s*(Z|UTC|[+-][0-9]{2}(?::?[0-9]{2})?)?$").ok()
});

/// `order` counts only where the text itself leaves it open. `dotted` is that of dates with dots.
pub(super) fn read(text: &str, order: DateOrder, dotted: DateOrder) -> Option<Cell> {
    if text.len() > LONGEST {
        return None;
    }
    let text = &*narrow(text);
    if !text.contains(':') {
        return Some(cell(day(text, order, dotted)?.into(), ""));
    }
    let found = TIME.as_ref()?.captures(text)?;
    let part = |at: usize| found.get(at).map_or("", |part| part.as_str());
    let number = |digits: &str| digits.parse::<u32>().unwrap_or(0);
    let hour = match (number(part(2)), &*part(6).to_ascii_lowercase()) {
        (hour, "") => hour,
        (hour @ 1..=12, half) => hour % 12 + if half == "pm" { 12 } else { 0 },
        _ => return None,
    };
    let nanoseconds = number(&format!("{:0<9}", part(5)));
    let time = NaiveTime::from_hms_nano_opt(hour, number(part(3)), number(part(4)), nanoseconds)?;
    let zone = match part(7).replace(':', "") {
        none if none.is_empty() => none,
        offset if offset.starts_with(['+', '-']) => {
            format!("{}:{:0<2}", &offset[..3], &offset[3..])
        }
        _ => "Z".into(),
    };
    Some(cell(day(part(1), order, dotted)?.and_time(time), &zone))
}

pub(super) fn cell(time: NaiveDateTime, zone: &str) -> Cell {
    Cell::Date(match time.time() == NaiveTime::MIN && zone.is_empty() {
        true => time.date().to_string().into(),
        false => format!("{}T{}{zone}", time.date(), time.time()).into(),
    })
}

fn day(text: &str, order: DateOrder, dotted: DateOrder) -> Option<NaiveDate> {
    let is_separator = |c: char| c.is_whitespace() || "-/.,年月日".contains(c);
    let mut parts = text.split(is_separator).filter(|part| !["", "de", "г"].contains(part));
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
    if parts.next().is_some() {
        return None;
    }
    let is_padded = a.len() == 2 && b.len() == 2;
    let (year, month, day) = if !is_digits(a) {
        (c, month_named(a)?, b)
    } else if !is_digits(b) {
        if a.len() == 4 { (a, month_named(b)?, c) } else { (c, month_named(b)?, a) }
    } else {
        let (year, month, day) = match if text.contains('.') { dotted } else { order } {
            _ if !text.contains(['-', '/', '.', '年']) => return None,
            _ if a.len() == 4 || text.contains('年') => (a, b, c),
            // "1.2.10" is a version.
            _ if text.contains('.') && c.len() != 4 && !is_padded => return None,
            // With dashes and a short year, it is as likely a bank's sort code.
            _ if text.contains('-') && c.len() != 4 => return None,
            DateOrder::Dmy => (c, b, a),
            DateOrder::Mdy => (c, a, b),
            DateOrder::Ymd => (is_padded && c.len() == 2).then_some((a, b, c))?,
        };
        (year, number_of(month, 2)?, day)
    };
    let year = match (year.len(), number_of(year, 4)?) {
        (4, year @ 1000..) => year,
        (2, short) => EARLIEST_SHORT_YEAR + (short + 100 - EARLIEST_SHORT_YEAR % 100) % 100,
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
    NaiveDate::from_ymd_opt(year.try_into().ok()?, month, number_of(day, 2)?)
}

fn number_of(digits: &str, longest: usize) -> Option<u32> {
    digits.parse().ok().filter(|_| is_digits(digits) && digits.len() <= longest)
}

fn month_named(word: &str) -> Option<u32> {
    let word = Some(word.to_lowercase()).filter(|word| word.chars().count() >= 3)?;
    let mut fitting =
        (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(&word)));
    fitting.next().filter(|_| fitting.next().is_none()).map(|(month, _)| month)
}
