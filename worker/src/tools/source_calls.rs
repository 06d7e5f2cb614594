//! Calls a read tool for a `Source`. No step is stored, and no agent sees the result.

use chrono::{SecondsFormat, Utc};
use serde_json::{Map, Value, json};
use surfaced_catalog::{FetchError, Fetched, RawJson, SourceCall, UrlPolicy, urls_from_tool};
use surfaced_shared::domain::{Effect, StepId, argument_choices, is_on_by_default, takes_list};
use surfaced_shared::engine::Engine;
use surfaced_shared::json::abridge;
use uuid::Uuid;

use super::registry::{Registered, Toolset};
use super::verify::{self, Verdict};
use super::{
    CredentialError, ResultMemory, ToolCall, ToolError, coerce, failure_to_show, handler,
    result_urls,
};

const LONGEST_ERROR: usize = 500;

/// What a filter's first option often says, where the tool wants no argument at all.
const NO_FILTER: [&str; 2] = ["all", "any"];

impl Toolset {
    pub(crate) fn read_tool(&self, name: &str) -> Result<&Registered, String> {
        let tool = self.project_tool(name)?;
        match tool.spec.effect {
            Effect::Read => Ok(tool),
            Effect::Write => Err(format!("{name} writes, and a Source may only read")),
        }
    }
}

/// Makes the calls of one user's sources in one dialog.
pub(crate) struct SourceCaller<'a> {
    pub engine: &'a Engine,
    /// Narrowed to the user.
    pub toolset: &'a Toolset,
    pub memory: &'a ResultMemory,
    /// All that the calls have in common.
    pub context: ToolCall,
    /// The arguments that agents have written, whose addresses no result makes trusted.
    pub written: Value,
    pub urls: &'a UrlPolicy,
}

impl SourceCaller<'_> {
    pub async fn fetch(&self, call: &SourceCall) -> Fetched {
        let at = Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true);
        let result = self.result(call).await;
        let urls = match &result {
            Ok(result) => self.urls_in(result, call).await,
            Err(_) => Vec::new(),
        };
        Fetched { result, at, urls }
    }

    async fn result(&self, source: &SourceCall) -> Result<RawJson, FetchError> {
        let unavailable = |_| FetchError::Failed("You may no longer use this data's tool.".into());
        let tool = self.toolset.read_tool(&source.tool).map_err(unavailable)?;
        if let Some(fault) = &source.fault {
            return Err(FetchError::Failed(fault.clone()));
        }
        let Some(arguments) = arguments_for(tool, source)? else { return Ok(Value::Null.into()) };
        let step_id: Uuid = StepId::generate().into();
        let credential = self.context.credential.for_another_call();
        let call = ToolCall { arguments, step_id, credential, ..self.context.clone() };
        let answer = handler::answer(&*tool.tool, tool.spec.timeout, call.clone(), self.memory);
        let result = answer.await.map_err(|error| {
            if let Some(lack) = call.credential.lack() {
                return without_credential(&lack);
            }
            let cause = abridge(&error.to_string(), LONGEST_ERROR);
            match error {
                ToolError::Refused(_) => FetchError::Refused(cause),
                _ => FetchError::Failed(failure_to_show(&cause, false)),
            }
        })?;
        match verify::verify(tool, &call, result.as_ref(), self.memory).await {
            Some((Verdict::Contradicted, _)) => {
                Err(FetchError::Failed("The tool's answer did not pass its check.".into()))
            }
            _ => Ok(result.unwrap_or_else(|| Value::Null.into())),
        }
    }

    async fn urls_in(&self, result: &RawJson, call: &SourceCall) -> Vec<String> {
        let own = Value::from_iter(call.arguments.values().cloned());
        let find = |result| urls_from_tool(&result, &[&self.written, &own], self.urls);
        let dialog_id = self.context.dialog_id.into();
        result_urls(self.engine, dialog_id, self.memory, result, find).await.unwrap_or_default()
    }
}

/// The agent can ask for an account, and no other line would mend the rest.
fn without_credential(lack: &CredentialError) -> FetchError {
    match lack {
        CredentialError::NotConnected(_) => FetchError::Refused(lack.to_string()),
        _ => FetchError::Failed(lack.to_string()),
    }
}

/// `None` if the tool needs an input that is still empty, so that there is nothing to show yet.
fn arguments_for(tool: &Registered, call: &SourceCall) -> Result<Option<Value>, FetchError> {
    let schema = &tool.spec.input_schema;
    let values =
        call.arguments.iter().map(|(path, value)| (path, as_argument(schema, path, value)));
    let (given, empty): (Vec<_>, Vec<_>) = values.partition(|(_, value)| !value.is_null());
    // A box that is not ticked filters nothing, unless the tool needs to be told.
    let (unticked, given): (Vec<_>, Vec<_>) = given
        .into_iter()
        .partition(|(path, _)| call.unticked.contains(path) && !is_on_by_default(schema, path));
    let mut arguments = json!({});
    given.into_iter().for_each(|(path, value)| put(&mut arguments, path, value));
    coerce(&mut arguments, schema);
    if !unticked.is_empty() && tool.input.check(&arguments).is_err() {
        unticked.into_iter().for_each(|(path, value)| put(&mut arguments, path, value));
    }
    let Err(problems) = tool.input.check(&arguments) else { return Ok(Some(arguments)) };

    empty.iter().for_each(|(path, _)| put(&mut arguments, path, "".into()));
    let empty = Vec::from_iter(empty.iter().map(|(path, _)| format!("/{path}")));
    if !empty.is_empty() && tool.input.problem_beside(&arguments, &empty).is_none() {
        return Ok(None);
    }
    let problem = format!("The arguments do not fit {}: {problems}", call.tool);
    Err(FetchError::Refused(abridge(&problem, LONGEST_ERROR)))
}

/// An input gives its option's label, where a schema may want another case, or a list.
fn as_argument(schema: &Value, path: &str, value: &Value) -> Value {
    let choices = argument_choices(schema, path).unwrap_or_default();
    let chosen = |value: &Value| match value.as_str() {
        Some(text) if !choices.is_empty() && !choices.iter().any(|choice| choice == text) => {
            let is_alike = |other: &str| other.eq_ignore_ascii_case(&text.replace(' ', "_"));
            match choices.iter().find(|choice| is_alike(choice)) {
                Some(choice) => choice.as_str().into(),
                None if NO_FILTER.into_iter().any(is_alike) => Value::Null,
                None => value.clone(),
            }
        }
        _ => value.clone(),
    };
    match value {
        Value::Array(items) => items.iter().map(chosen).filter(|item| !item.is_null()).collect(),
        single => match chosen(single) {
            item if !item.is_null() && takes_list(schema, path) => json!([item]),
            item => item,
        },
    }
}

fn put(arguments: &mut Value, path: &str, value: Value) {
    let place = path.split('/').fold(arguments, |place, name| {
        if !place.is_object() {
            *place = Map::new().into();
        }
        &mut place[name]
    });
    *place = value;
}
