//! What is wrong with a reply, in words that an agent or a person can act on.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// The kind of check that a reply failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rule {
    /// A block is not JSON, or is cut off.
    Json,
    /// The protocol's or the catalog's JSON Schema.
    Schema,
    /// The life cycle of surfaces.
    Surface,
    /// Ids, the root, missing children and cycles.
    Graph,
    /// Pointers and writes to the data model.
    Data,
    /// Return types, regular expressions and format strings.
    Function,
    Url,
    Limit,
    /// A line of an outline, which an edit can mend.
    Outline,
}

/// One fault in a reply.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub rule: Rule,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component_id: Option<String>,
    /// A JSON Pointer into the message's body, such as `/components/0/text`. Empty when the fault
    /// lies in the surface as a whole.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Box<BadLine>>,
    pub message: String,
}

/// The line of an outline that is at fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct BadLine {
    /// The line after `<ui NAME>` is the first.
    pub number: usize,
    pub text: String,
}

impl Problem {
    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            rule,
            surface_id: None,
            component_id: None,
            path: String::new(),
            line: None,
            message,
        }
    }

    /// Places the problem under `parent`.
    pub(crate) fn at(mut self, parent: &str) -> Self {
        self.path.insert_str(0, &shorten(parent));
        self
    }

    pub(crate) fn on_surface(self, id: &str) -> Self {
        Self { surface_id: Some(shorten(id)), ..self }
    }

    pub(crate) fn in_component(self, id: &str) -> Self {
        Self { component_id: Some(shorten(id)), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut place = Vec::new();
        place.extend(self.surface_id.iter().map(|id| format!("surface {id:?}")));
        place.extend(self.component_id.iter().map(|id| format!("component {id:?}")));
        place.extend(self.line.iter().map(|line| format!("line {} `{}`", line.number, line.text)));
        if !self.path.is_empty() {
            place.push(format!("at {}", self.path.escape_debug()));
        }
        if !place.is_empty() {
            write!(f, "{}: ", place.join(", "))?;
        }
        f.write_str(&self.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RejectionKind {
    InvalidJson,
    InvalidA2ui,
}

/// Why a reply was refused. It displays as one problem a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub kind: RejectionKind,
    pub problems: Vec<Problem>,
}

impl Rejection {
    pub(crate) fn new(problems: Vec<Problem>) -> Self {
        let broken = problems.iter().any(|problem| problem.rule == Rule::Json);
        let kind = if broken { RejectionKind::InvalidJson } else { RejectionKind::InvalidA2ui };
        Self { kind, problems }
    }

    /// What to tell the agent after [`Draft::mend`](crate::Draft::mend), so that it sends an edit.
    pub fn edit_prompt(&self) -> String {
        let problems: String =
            self.problems.iter().map(|problem| format!("- {problem}\n")).collect();
        let first = self.problems.first();
        let id = first.and_then(|problem| problem.surface_id.as_deref()).unwrap_or("NAME");
        let line = first.and_then(|problem| problem.line.as_ref()).map_or(1, |line| line.number);
        format!(
            "The user sees your reply, but for these lines:\n{problems}\
             Answer with only an edit that mends them, and no prose. `{line}: ` replaces that line, \
             with its indentation, `{line}+ ` adds one after it, and `{line}-` removes it with its \
             children:\n<ui {id} edit>\n{line}: the mended line\n</ui>"
        )
    }

    /// What to tell the agent, so that its next reply is valid.
    pub fn repair_prompt(&self) -> String {
        let cause = match self.kind {
            RejectionKind::InvalidJson => "its JSON is broken",
            RejectionKind::InvalidA2ui => "its A2UI is invalid",
        };
        let problems: String =
            self.problems.iter().map(|problem| format!("- {problem}\n")).collect();
        format!(
            "Your reply was discarded whole, because {cause}:\n{problems}\
             None of it was kept, and the surfaces are as they were before it. Send the whole \
             reply again, prose and every message, with these faults mended. Do not mention them."
        )
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.problems.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Rejection {}

/// Cuts text that is about to be quoted, so that a huge value cannot make a huge error.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", shorten(text))
}

pub(crate) fn show(value: &Value) -> String {
    shorten(&value.to_string())
}

/// The first few of `names`, quoted.
pub(crate) fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let listed = names.by_ref().take(10).map(quote).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
