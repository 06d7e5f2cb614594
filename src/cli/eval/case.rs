//! A file of cases: what the user does, what the tools answer, and what must come of it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};
use surfaced_shared::config::{ConfigError, read_text};
use surfaced_shared::domain::{ApprovalAnswer, Decision};

use crate::{ToolError, ToolOutput};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// For every case, after its own.
    #[serde(default)]
    answers: Vec<Answer>,
    #[serde(default)]
    cases: Vec<Case>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Case {
    pub name: String,
    pub say: Vec<Move>,
    /// In place of those on the command line.
    pub roles: Option<Vec<String>>,
    pub answers: Vec<Answer>,
    pub calls: Vec<Call>,
    pub never_calls: Vec<Call>,
    /// In the last turn's prose or screen.
    pub shows: Vec<String>,
    pub never: Vec<String>,
    pub prose: Vec<String>,
    pub screen: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) enum Move {
    Say(String),
    /// By its label or its event's name. `with` fills inputs, and tells equal buttons apart.
    Click {
        name: String,
        with: Map<String, Value>,
    },
    Decide(ApprovalAnswer),
}

/// A call that was made, or one that is looked for.
#[derive(Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Call {
    pub tool: String,
    pub arguments: Value,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "AnswerTable")]
pub(super) struct Answer {
    pub to: Call,
    pub output: Result<ToolOutput, ToolError>,
}

pub(super) fn read(file: &Path, only: &[String]) -> Result<Vec<Case>> {
    let text = read_text(file)?;
    let cases = parse(&text).with_context(|| file.display().to_string())?;
    if let Some(unknown) = only.iter().find(|name| cases.iter().all(|case| case.name != **name)) {
        bail!(ConfigError::unknown("--case", "case", unknown, cases.iter().map(|case| &case.name)));
    }
    Ok(cases.into_iter().filter(|case| only.is_empty() || only.contains(&case.name)).collect())
}

fn parse(text: &str) -> Result<Vec<Case>> {
    let File { answers, mut cases } = toml::from_str(text)?;
    ensure!(!cases.is_empty(), "it has no [[cases]]");
    let mut names = HashSet::new();
    for (number, case) in (1..).zip(&mut cases) {
        ensure!(!case.name.trim().is_empty(), "case {number} has no `name`");
        ensure!(names.insert(case.name.clone()), "two cases are named `{}`", case.name);
        case.check().with_context(|| format!("case `{}`", case.name))?;
        case.answers.extend(answers.iter().cloned());
    }
    Ok(cases)
}

impl Case {
    fn check(&self) -> Result<()> {
        ensure!(matches!(self.say.first(), Some(Move::Say(_))), "`say` must begin with a message");
        let mut words = [&self.shows, &self.never, &self.prose, &self.screen].into_iter().flatten();
        ensure!(words.all(|words| !words.trim().is_empty()), "it looks for an empty text");
        let texts = [&self.shows, &self.never, &self.prose, &self.screen].map(Vec::len);
        let checks = texts.iter().sum::<usize>() + self.calls.len() + self.never_calls.len();
        // A click or a decision is a check too, since it may not be possible.
        let only_talks = self.say.iter().all(|next| matches!(next, Move::Say(_)));
        ensure!(checks > 0 || !only_talks, "it checks nothing: add `shows`, `never` or `calls`");
        Ok(())
    }

    pub fn tools_named(&self) -> impl Iterator<Item = &str> {
        let answered = self.answers.iter().map(|answer| &answer.to);
        self.calls.iter().chain(&self.never_calls).chain(answered).map(|call| call.tool.as_str())
    }
}

impl Call {
    /// Whether `made` is such a call. It may have more arguments.
    pub fn matches(&self, made: &Call) -> bool {
        self.tool == made.tool && is_part_of(&self.arguments, &made.arguments)
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.arguments.as_object().is_some_and(Map::is_empty) {
            true => f.write_str(&self.tool),
            false => write!(f, "{} {}", self.tool, self.arguments),
        }
    }
}

pub(super) fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => part
            .iter()
            .all(|(key, part)| whole.get(key).is_some_and(|whole| is_part_of(part, whole))),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() == whole.len() && part.iter().zip(whole).all(|(a, b)| is_part_of(a, b))
        }
        // A model may well write 2.0 for 2.
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => part == whole,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MoveTable {
    click: Option<String>,
    approve: Option<bool>,
    deny: Option<String>,
    #[serde(default)]
    with: toml::Table,
}

impl TryFrom<toml::Value> for Move {
    type Error = anyhow::Error;

    fn try_from(value: toml::Value) -> Result<Self> {
        if let toml::Value::String(text) = value {
            ensure!(!text.trim().is_empty(), "a message is empty");
            return Ok(Self::Say(text));
        }
        let MoveTable { click, approve, deny, with } = value.try_into()?;
        let with = fields_of(with);
        Ok(match (click, approve, deny) {
            (Some(name), None, None) => Self::Click { name, with },
            (None, Some(true), None) => Self::Decide(ApprovalAnswer {
                changes: with,
                ..ApprovalAnswer::new(Decision::Approve, None)
            }),
            (None, None, Some(reason)) if with.is_empty() => {
                let reason = Some(reason).filter(|reason| !reason.is_empty());
                Self::Decide(ApprovalAnswer::new(Decision::Deny, reason))
            }
            _ => bail!(
                r#"write "a message", {{ click = "Label" }}, {{ approve = true }} or {{ deny = "a reason" }}"#
            ),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallTable {
    tool: String,
    #[serde(default)]
    arguments: toml::Table,
}

impl TryFrom<toml::Value> for Call {
    type Error = toml::de::Error;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let CallTable { tool, arguments } = match value {
            toml::Value::String(tool) => CallTable { tool, arguments: toml::Table::new() },
            table => table.try_into()?,
        };
        Ok(Self { tool, arguments: fields_of(arguments).into() })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AnswerTable {
    tool: String,
    #[serde(default)]
    arguments: toml::Table,
    result: Option<toml::Value>,
    /// TOML has no null, and a real reply is pasted as it is.
    json: Option<String>,
    refusal: Option<String>,
    error: Option<String>,
}

impl TryFrom<AnswerTable> for Answer {
    type Error = anyhow::Error;

    fn try_from(table: AnswerTable) -> Result<Self> {
        let AnswerTable { tool, arguments, result, json, refusal, error } = table;
        let output = match (result, json, refusal, error) {
            (None, None, None, None) => Ok(ToolOutput::Empty),
            (Some(result), None, None, None) => Ok(ToolOutput::Data(json_of(result))),
            (None, Some(json), None, None) => match serde_json::from_str(&json) {
                Ok(data) => Ok(ToolOutput::Data(data)),
                Err(error) => bail!("the `json` of `{tool}` is not JSON: {error}"),
            },
            (None, None, Some(refusal), None) => Err(ToolError::Refused(refusal)),
            (None, None, None, Some(error)) => Err(ToolError::Source(error)),
            _ => bail!("an answer has only one of `result`, `json`, `refusal` and `error`"),
        };
        Ok(Self { to: Call { tool, arguments: fields_of(arguments).into() }, output })
    }
}

fn fields_of(table: toml::Table) -> Map<String, Value> {
    table.into_iter().map(|(key, value)| (key, json_of(value))).collect()
}

/// A date without quotes becomes its text.
fn json_of(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(moment) => moment.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(json_of).collect(),
        toml::Value::Table(table) => fields_of(table).into(),
        plain => serde_json::json!(plain),
    }
}
