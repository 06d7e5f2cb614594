//! How an agent names a tool's result: `2` is a step of this turn, and `12.2` a step of turn 12.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepRef {
    /// `None` for the turn that is being answered.
    pub turn: Option<u32>,
    pub step: u64,
}

impl StepRef {
    /// The longest text that [`Self::mentioned_in`] needs to see in one piece.
    pub const LONGEST_MENTION: usize = 64;

    /// Reads `2`, `"2"` or `"12.2"`. The number `12.10` is refused, since it equals `12.1`.
    pub fn from_json(value: &Value) -> Result<Self, String> {
        let read = value.as_u64().map(Self::from).or_else(|| value.as_str()?.parse().ok());
        read.ok_or_else(|| {
            "a step is a whole number, or for an earlier turn a string such as \"12.2\"".into()
        })
    }

    /// The steps of earlier turns that a reply may be naming, in either notation.
    pub fn mentioned_in(text: &str) -> impl Iterator<Item = Self> {
        static MENTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r#"\$(?:step"\s*:\s*"\$?)?([1-9][0-9]*\.[1-9][0-9]*)"#).ok()
        });
        let found = MENTION.iter().flat_map(move |mention| mention.captures_iter(text));
        found.filter_map(|found| found[1].parse().ok())
    }
}

impl From<u64> for StepRef {
    fn from(step: u64) -> Self {
        Self { turn: None, step }
    }
}

impl FromStr for StepRef {
    type Err = std::num::ParseIntError;

    /// A `$` may come first.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.strip_prefix('$').unwrap_or(text);
        Ok(match text.split_once('.') {
            Some((turn, step)) => Self { turn: Some(turn.parse()?), step: step.parse()? },
            None => Self::from(text.parse::<u64>()?),
        })
    }
}

impl fmt::Display for StepRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.turn {
            Some(turn) => write!(f, "{turn}.{}", self.step),
            None => write!(f, "{}", self.step),
        }
    }
}

#[test]
fn an_earlier_step_is_found_in_either_notation_and_never_read_from_a_fraction() {
    let text = "Table $3.10/rows and {\"$step\" : \"12.2\"}, but not $4 or 5.5";
    let found = Vec::from_iter(StepRef::mentioned_in(text).map(|step| step.to_string()));
    assert_eq!(found, ["3.10", "12.2"]);
    assert_eq!(StepRef::from_json(&serde_json::json!("2")), Ok(StepRef::from(2)));
    assert!(StepRef::from_json(&serde_json::json!(12.10)).is_err());
}
