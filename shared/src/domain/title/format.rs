//! The formats that may follow a colon in a title. Numbers are handled as decimal digits and never
//! rounded, so that a user approves exactly the amount that is sent.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use serde_json::Value;

/// The most digits of a number that is formatted. A longer one is shown as any other text.
const MOST_DIGITS: usize = 40;

pub(in crate::domain) enum Format {
    /// `EUR/100` has a `scale` of 2.
    Currency {
        code: String,
        scale: usize,
    },
    Number,
    Percent,
    Date,
    Time,
    Plural {
        one: String,
        many: String,
    },
}

impl Format {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_code = |code: &str| code.len() == 3 && code.bytes().all(|b| b.is_ascii_uppercase());
        let is_word = |word: &str| word.starts_with(char::is_alphabetic);
        let is_power_of_ten = |divisor: &str| divisor.trim_end_matches('0') == "1";
        Ok(match (text, text.split_once('/')) {
            ("number", _) => Self::Number,
            ("percent", _) => Self::Percent,
            ("date", _) => Self::Date,
            ("time", _) => Self::Time,
            (code, None) if is_code(code) => Self::Currency { code: code.into(), scale: 0 },
            (_, Some((code, divisor))) if is_code(code) && is_power_of_ten(divisor) => {
                Self::Currency { code: code.into(), scale: divisor.len() - 1 }
            }
            (_, Some((one, many))) if is_word(one) && is_word(many) => {
                Self::Plural { one: one.into(), many: many.into() }
            }
            _ => {
                return Err(format!(
                    "`{text}` is not a format. Use a currency such as EUR or EUR/100, \
                     number, percent, date, time, or two words such as item/items"
                ));
            }
        })
    }

    /// Whether a value of this JSON Schema type can have the format.
    pub fn takes(&self, kind: &str) -> bool {
        kind == "string"
            || (matches!(kind, "integer" | "number") && !matches!(self, Self::Date | Self::Time))
    }

    /// Whether what it shows is all of the value.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Currency { .. } | Self::Number | Self::Percent)
    }

    /// None if the value is not of the format's kind.
    pub fn apply(&self, value: &Value) -> Option<String> {
        let number = || Decimal::read(value);
        Some(match self {
            Self::Currency { code, scale } => {
                let (symbol, decimals) = match code.as_str() {
                    "EUR" => ("€".into(), 2),
                    "USD" => ("$".into(), 2),
                    "GBP" => ("£".into(), 2),
                    "JPY" => ("¥".into(), 0),
                    other => (format!("{other} "), 2.max(*scale)),
                };
                number()?.divided(*scale).show(&symbol, decimals)
            }
            Self::Number => number()?.show("", 0),
            Self::Percent => number()?.times_hundred().show("", 0) + "%",
            Self::Plural { one, many } => {
                if number()?.show("", 0) == "1" { one } else { many }.clone()
            }
            Self::Date => {
                let text = value.as_str()?;
                let day = moment(text).map(|(at, _)| at.date());
                day.or_else(|| text.parse::<NaiveDate>().ok())?.format("%-d %b %Y").to_string()
            }
            Self::Time => {
                let text = value.as_str()?;
                let (time, zone) = match moment(text) {
                    Some((at, zone)) => (at.time(), zone),
                    None => (text.parse::<NaiveTime>().ok()?, String::new()),
                };
                let layout = if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" };
                format!("{}{zone}", time.format(layout))
            }
        })
    }
}

/// The time as it was written, and its zone as a suffix. The server does not know the user's zone.
fn moment(text: &str) -> Option<(NaiveDateTime, String)> {
    if let Ok(at) = DateTime::parse_from_rfc3339(text) {
        let is_utc = at.offset().local_minus_utc() == 0;
        let zone = if is_utc { " UTC".into() } else { format!(" {}", at.offset()) };
        return Some((at.naive_local(), zone));
    }
    let local = text.parse().or_else(|_| NaiveDateTime::parse_from_str(text, "%Y-%m-%dT%H:%M"));
    Some((local.ok()?, String::new()))
}

struct Decimal {
    sign: &'static str,
    whole: String,
    fraction: String,
}

impl Decimal {
    /// Takes a string of digits too, which is how many APIs write money.
    fn read(value: &Value) -> Option<Self> {
        let text = match value {
            Value::Number(number) => number.to_string(),
            Value::String(text) => text.clone(),
            _ => return None,
        };
        let (sign, digits) = text.strip_prefix('-').map_or(("", &*text), |digits| ("-", digits));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let is_number = !whole.is_empty()
            && digits.len() <= MOST_DIGITS
            && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        is_number.then(|| Self { sign, whole: whole.into(), fraction: fraction.into() })
    }

    /// Divides by ten to the power of `scale`.
    fn divided(self, scale: usize) -> Self {
        let mut whole = "0".repeat(scale) + &self.whole;
        let fraction = whole.split_off(whole.len() - scale) + &self.fraction;
        Self { whole, fraction, ..self }
    }

    fn times_hundred(self) -> Self {
        let mut moved = self.fraction + "00";
        let fraction = moved.split_off(2);
        Self { sign: self.sign, whole: self.whole + &moved, fraction }
    }

    /// With at least this many decimals, and all that are not zero.
    fn show(&self, symbol: &str, decimals: usize) -> String {
        let whole = format!("{:0>1}", self.whole.trim_start_matches('0'));
        let mut shown = format!("{}{symbol}", self.sign);
        for (index, digit) in whole.chars().enumerate() {
            if index > 0 && (whole.len() - index).is_multiple_of(3) {
                shown.push(',');
            }
            shown.push(digit);
        }
        match format!("{:0<decimals$}", self.fraction.trim_end_matches('0')).as_str() {
            "" => shown,
            fraction => format!("{shown}.{fraction}"),
        }
    }
}
