//! Prices and costs, in whatever currency the config means. The arithmetic is exact.

use std::fmt;
use std::iter::Sum;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use super::run::Usage;

/// A price has six decimals and is for a million tokens, so one token's cost has twelve.
const DECIMALS: usize = 12;
const UNIT: u128 = 10u128.pow(DECIMALS as u32);
const MILLION: u128 = 1_000_000;
/// No product of such an amount and a count of tokens overflows.
const LARGEST: f64 = 1e15;

/// An amount that is not negative. It is a number in JSON and in the config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = f64)]
pub struct Money(u128);

/// For a million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: Rate,
    /// Input that the provider reads from its cache. By default, `input`.
    cached_input: Option<Rate>,
    /// Input that the provider writes to its cache. By default, `input`.
    cache_write: Option<Rate>,
    /// Only an embedding model has none.
    output: Option<Rate>,
}

/// What one token costs.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Money")]
struct Rate(u128);

impl Price {
    pub fn has_output(&self) -> bool {
        self.output.is_some()
    }

    /// `cache_writes` are among the input tokens, as the cached ones are.
    pub fn of(&self, usage: Usage, cache_writes: u32) -> Money {
        let cached = usage.cached_input_tokens;
        let fresh = usage.input_tokens.saturating_sub(cached).saturating_sub(cache_writes);
        let parts = [
            (fresh, self.input),
            (cached, self.cached_input.unwrap_or(self.input)),
            (cache_writes, self.cache_write.unwrap_or(self.input)),
            (usage.output_tokens, self.output.unwrap_or(Rate(0))),
        ];
        parts.into_iter().map(|(tokens, rate)| Money(u128::from(tokens) * rate.0)).sum()
    }
}

impl TryFrom<Money> for Rate {
    type Error = &'static str;

    fn try_from(Money(of_a_million): Money) -> Result<Self, Self::Error> {
        let rate = of_a_million.is_multiple_of(MILLION).then_some(Self(of_a_million / MILLION));
        rate.ok_or("a price is for a million tokens, and has at most six decimals")
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.fold(0, |sum, amount| sum.saturating_add(amount.0)))
    }
}

impl Money {
    /// `None` if none of them is known.
    pub fn total(costs: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        costs.into_iter().flatten().reduce(|sum, cost| Self(sum.0.saturating_add(cost.0)))
    }
}

impl From<Money> for f64 {
    /// By way of the digits, so that it is the nearest number and prints as they do.
    fn from(amount: Money) -> Self {
        amount.to_string().parse().unwrap_or_default()
    }
}

/// All its digits, and at least two decimals.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = format!("{:0DECIMALS$}", self.0 % UNIT);
        write!(f, "{}.{:0<2}", self.0 / UNIT, decimals.trim_end_matches('0'))
    }
}

impl FromStr for Money {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        let units = format!("{whole}{decimals:0<DECIMALS$}").parse().ok();
        let units = units.filter(|_| decimals.len() <= DECIMALS);
        units.map(Self).ok_or("an amount is 0 or more, and has at most twelve decimals")
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64((*self).into())
    }
}

impl<'de> Deserialize<'de> for Money {
    /// A float prints as the shortest digits that lead to it, which are those that were written.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let expected = |_| D::Error::custom("an amount is a number with no currency, such as 2.5");
        match f64::deserialize(deserializer).map_err(expected)? {
            amount if amount > LARGEST => Err(D::Error::custom("an amount is at most 1e15")),
            amount => amount.to_string().parse().map_err(D::Error::custom),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn each_kind_of_token_has_its_rate_and_sums_do_not_drift() {
        let price =
            json!({ "input": 0.1, "cached_input": 0.000001, "cache_write": 2, "output": 0.7 });
        let price: Price = from_value(price).unwrap();
        let usage = Usage { input_tokens: 10, cached_input_tokens: 3, output_tokens: 1 };

        let cost = price.of(usage, 2);

        assert_eq!(cost.to_string(), "0.000005200003");
        assert_eq!(std::iter::repeat_n(cost, 1_000_000).sum::<Money>().to_string(), "5.200003");
        assert_eq!(from_value::<Money>(json!(cost)).unwrap(), cost);
    }

    #[test]
    fn a_price_that_could_not_be_exact_is_refused() {
        for input in [-1.0, 0.000_000_1, 1e-20, 1e300] {
            assert!(from_value::<Price>(json!({ "input": input })).is_err(), "{input}");
        }
    }
}
