//! What a surface keeps of a `Source` line: the read that fills a part of its data.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::amount::as_number;
use crate::expression::Evaluator;
use crate::raw_json::RawJson;
use crate::{data, projection};

/// The event of a button that has its surface's sources fetched, and starts no run.
pub const REFRESH_EVENT: &str = "surfaced.refresh";

/// The key of the data that tells a client how old the sources are, and which inputs they use.
pub(crate) const STATUS_KEY: &str = "_live";

/// One call of a source's tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceCall {
    pub tool: String,
    /// By paths such as `filter/status`. An input that is empty gives null.
    pub arguments: IndexMap<String, Value>,
    /// The paths of the arguments that come from a box which is not ticked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unticked: Vec<String>,
    /// The message of a check that an input fails. Such a call is never made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// What came of a [`SourceCall`].
#[derive(Clone, Debug)]
pub struct Fetched {
    pub result: Result<RawJson, FetchError>,
    /// When it was asked for, in RFC 3339.
    pub at: String,
    /// The URLs in the result that may be shown.
    pub urls: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    /// The call is wrong. While the outline is being written, that is a bad line.
    #[error("{0}")]
    Refused(String),
    /// No other line would have helped, so the surface shows it.
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DataSource {
    /// Of its data.
    pub key: String,
    pub tool: String,
    pub arguments: IndexMap<String, Argument>,
    /// Those of the inputs that it names. An empty input passes them.
    pub checks: Vec<Value>,
    pub date_ranges: Vec<DateRange>,
    pub every: Option<u32>,
    /// The patterns below `key` that the outline names. See [`projection::keep`].
    pub fields: BTreeSet<String>,
    /// The pointer of the rows of the table that pages or sorts it.
    pub table_rows: Option<String>,
    /// The fields that this table may sort by.
    pub sortable: Vec<String>,
    /// The call that gave its data, and when.
    pub fetched_with: SourceCall,
    pub fetched_at: Option<String>,
    /// Why the latest fetch gave none.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Argument {
    Fixed(Value),
    #[serde(rename_all = "camelCase")]
    Input {
        path: String,
        /// Whether it changes key by key, so that a client waits for a pause.
        is_typed: bool,
    },
    Page,
    Offset,
    Sort,
    Order,
}

/// The `min=` and `max=` of a `Date` of days, which no function of a check can express.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DateRange {
    /// Each is a dynamic value.
    pub value: Value,
    pub min: Value,
    pub max: Value,
}

impl Argument {
    /// The names by which an argument follows the table over its source.
    pub fn of_table(name: &str) -> Option<Self> {
        match name {
            "page" => Some(Self::Page),
            "offset" => Some(Self::Offset),
            "sort" => Some(Self::Sort),
            "order" => Some(Self::Order),
            _ => None,
        }
    }

    fn turns_pages(&self) -> bool {
        matches!(self, Self::Page | Self::Offset)
    }
}

impl DataSource {
    pub fn is_paged(&self) -> bool {
        self.arguments.values().any(Argument::turns_pages)
    }

    /// The key under which its table keeps `{page, size, sort, order}`, if it follows a table.
    pub fn paging_key(&self) -> Option<String> {
        let follows = |a: &Argument| !matches!(a, Argument::Fixed(_) | Argument::Input { .. });
        self.arguments.values().any(follows).then(|| format!("_paging_{}", self.key))
    }

    /// The keys of the data that a client may change, each with whether it is typed.
    pub fn input_keys(&self) -> impl Iterator<Item = (String, bool)> {
        let inputs = self.arguments.values().filter_map(|argument| match argument {
            Argument::Input { path, is_typed } => {
                Some((data::segments(path).next()?.into_owned(), *is_typed))
            }
            _ => None,
        });
        inputs.chain(self.paging_key().map(|key| (key, false)))
    }

    /// The call that the inputs in `model` make. A client wrote the paging, so it is only read as
    /// numbers and as a choice among the table's columns.
    pub fn call(&self, model: &Value) -> SourceCall {
        let paging = self.paging_key().map_or(&Value::Null, |key| &model[key]);
        let whole = |name: &str| as_number(&paging[name]).map_or(1, |n| n.clamp(1.0, 1e6) as u64);
        let sort = self.sortable.iter().find(|field| paging["sort"] == **field);
        let order = if paging["order"] == "desc" { "desc" } else { "asc" };
        let value = |argument: &Argument| match argument {
            Argument::Fixed(value) => value.clone(),
            Argument::Input { path, .. } => {
                let is_given = |value: &&Value| *value != "" && **value != json!([]);
                data::get(model, path).filter(is_given).cloned().unwrap_or_default()
            }
            Argument::Page => whole("page").into(),
            Argument::Offset => ((whole("page") - 1) * whole("size")).into(),
            Argument::Sort => sort.cloned().into(),
            Argument::Order => sort.map(|_| order).into(),
        };
        let arguments = self.arguments.iter().map(|(path, it)| (path.clone(), value(it)));
        let fault = self.failed_check(model);
        let is_unticked =
            |it: &Argument| matches!(it, Argument::Input { .. }) && value(it) == false;
        let unticked = self.arguments.iter().filter(|(_, it)| is_unticked(it));
        let unticked = unticked.map(|(path, _)| path.clone()).collect();
        SourceCall { tool: self.tool.clone(), arguments: arguments.collect(), unticked, fault }
    }

    fn failed_check(&self, model: &Value) -> Option<String> {
        let mut evaluator = Evaluator::default();
        let mut read = |path: &str| Some(data::get(model, path).cloned().unwrap_or_default());
        let fails = |check: &&Value| evaluator.truth(&check["condition"], &mut read) == Some(false);
        if let Some(check) = self.checks.iter().find(fails) {
            return Some(check["message"].as_str().unwrap_or_default().into());
        }
        // ISO 8601 sorts as text.
        let mut day = |value: &Value| {
            Some(evaluator.value(value, &mut read)?.as_str()?.get(.."2030-01-15".len())?.to_owned())
        };
        self.date_ranges.iter().find_map(|range| {
            let chosen = day(&range.value)?;
            let early = day(&range.min).filter(|min| chosen < *min);
            let late = day(&range.max).filter(|max| chosen > *max);
            (early.map(|min| format!("Enter {min} or later.")))
                .or(late.map(|max| format!("Enter {max} or earlier.")))
        })
    }

    /// Keeps the message that it has if only numbers differ, such as a request's id. Each poll of
    /// an outage would store an event otherwise.
    pub fn set_error(&mut self, error: Option<String>) {
        fn words(text: &str) -> Vec<&str> {
            text.split_whitespace().filter(|word| !word.contains(char::is_numeric)).collect()
        }
        if self.error.as_deref().map(words) != error.as_deref().map(words) {
            self.error = error;
        }
    }

    /// Goes back to the first page if the rows are no longer filtered and sorted as they were.
    pub fn reset_page(&self, model: &mut Value) {
        let call = self.call(model);
        let mut others = self.arguments.iter().filter(|(_, argument)| !argument.turns_pages());
        if others.any(|(path, _)| call.arguments.get(path) != self.fetched_with.arguments.get(path))
            && let Some(page) =
                self.paging_key().and_then(|key| model.get_mut(key)?.get_mut("page"))
        {
            // The basic catalog's field holds it as text.
            *page = if page.is_string() { "1".into() } else { 1.into() };
        }
    }

    /// Puts those fields of a result that the outline names into `model`.
    pub fn fill(&self, model: &mut Value, result: &Value) {
        model[&self.key] = projection::keep(result, &self.fields);
        // Tools name a page's size in many ways, or not at all. The first page shows it.
        let rows = self.table_rows.as_ref().and_then(|rows| data::get(model, rows)?.as_array());
        let size = rows.map_or(0, Vec::len);
        if let Some(Value::Object(paging)) = self.paging_key().and_then(|key| model.get_mut(key))
            && self.is_paged()
            && paging.get("page").and_then(as_number).is_none_or(|page| page < 2.0)
        {
            paging.insert("size".into(), size.into());
        }
    }
}

/// The data under [`STATUS_KEY`].
pub(crate) fn status(sources: &[DataSource]) -> Value {
    let inputs = IndexMap::<_, _>::from_iter(sources.iter().flat_map(DataSource::input_keys));
    let typed = inputs.iter().filter(|(_, is_typed)| **is_typed).map(|(key, _)| key);
    let oldest = sources.iter().filter_map(|source| source.fetched_at.as_deref()).min();
    let error = sources.iter().find_map(|source| source.error.as_deref());
    json!({
        "at": oldest.unwrap_or_default(),
        "error": error.unwrap_or_default(),
        "inputs": Vec::from_iter(inputs.keys()),
        "typed": Vec::from_iter(typed),
    })
}
