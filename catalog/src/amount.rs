//! Reads numbers as people write them, for charts and sums.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::problem::show;

/// What stands for no value in a column of figures.
pub(crate) const BLANKS: [&str; 5] = ["", "-", "–", "—", "null"];

const UNITS: [char; 5] = ['$', '€', '£', '¥', '%'];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Amount {
    pub number: f64,
    /// A currency's sign, or a percent sign.
    pub unit: Option<char>,
}

impl Amount {
    /// A number, perhaps with a unit, and with commas only between its thousands.
    pub fn parse(text: &str) -> Option<Self> {
        static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let digits = r"([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?";
            Regex::new(&format!(r"^[-+−]?([$€£¥]\s*[-+−]?{digits}|{digits}\s*[$€£¥%]?)$")).ok()
        });
        let text = Some(text.trim()).filter(|text| FORM.iter().any(|form| form.is_match(text)))?;
        let is_dropped = |c: char| c == ',' || c.is_whitespace() || UNITS.contains(&c);
        let number = text.replace(is_dropped, "").replace('−', "-").parse().ok();
        let unit = text.chars().find(|c| UNITS.contains(c));
        Some(Self { number: number.filter(|n: &f64| n.is_finite())?, unit })
    }

    pub fn of(value: &Value) -> Option<Self> {
        let plain = as_number(value).map(|number| Self { number, unit: None });
        plain.or_else(|| Self::parse(value.as_str()?))
    }

    /// Leaves out only blanks, since a total without some other value would be a wrong one.
    pub fn sum(values: &[&Value]) -> Result<Self, String> {
        let is_blank = |value: &Value| {
            value.is_null() || value.as_str().is_some_and(|text| BLANKS.contains(&text.trim()))
        };
        values.iter().filter(|value| !is_blank(value)).try_fold(Self::default(), |sum, value| {
            let Self { number, unit } = Self::of(value).ok_or_else(|| {
                format!("a sum takes amounts such as 1200.50, not {}", show(value))
            })?;
            match sum.unit.zip(unit) {
                Some((one, other)) if one != other => {
                    Err(format!("a sum cannot add {one} to {other}"))
                }
                _ => Ok(Self { number: sum.number + number, unit: sum.unit.or(unit) }),
            }
        })
    }
}

pub(crate) fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok().filter(|n: &f64| n.is_finite()))
}
