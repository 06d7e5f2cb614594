//! `[approvals.TOOL]`: the operator's outline for an approval, and what it looks up.
//!
//! It is drawn once, as the step begins to wait. So it may use nothing that the user can edit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;
use serde_json::{Value, json};
use surfaced_catalog::{Catalog, ReadOnlyView, UrlPolicy, urls_from_tool};
use surfaced_shared::config::{ApprovalConfig, Config, ConfigError, LookUp};
use surfaced_shared::domain::{ApprovalForm, Effect, Identity, StepId, argument_kind};

use super::registry::{Registered, Registry};
use super::{ResultMemory, ToolCall, handler};
use crate::template;

const ARGUMENTS: &str = "arguments";
/// The user is waiting for the approval, which is complete without its outline.
const LOOK_UP_TIME: Duration = Duration::from_secs(5);

pub(crate) struct ApprovalOutline {
    view: ReadOnlyView,
    /// Each with its tool, and the template of its arguments.
    look_ups: BTreeMap<String, (Arc<Registered>, Value)>,
}

/// For whom, and with what, an outline is drawn.
pub(crate) struct Drawing<'a> {
    pub config: &'a Config,
    pub caller: &'a Identity,
    pub catalog: &'a Arc<Catalog>,
    pub memory: &'a ResultMemory,
}

impl ApprovalOutline {
    /// By the names of their tools.
    pub fn all(config: &Config, tools: &Registry) -> Result<BTreeMap<String, Self>, ConfigError> {
        let read = |(name, settings): (&String, _)| {
            let key = format!("approvals.{name}");
            Ok((name.clone(), Self::new(&key, tools.named(&key, name)?, settings, tools)?))
        };
        config.approvals.iter().map(read).collect()
    }

    fn new(
        key: &str,
        tool: &Registered,
        settings: &ApprovalConfig,
        tools: &Registry,
    ) -> Result<Self, ConfigError> {
        let refuse = |problem: String| ConfigError(format!("{key}.{problem}"));
        if tool.spec.effect != Effect::Write {
            return Err(ConfigError(format!("{key}: only a write has an approval")));
        }
        let form = tool.approval_form();
        for reference in settings.outline.split("{arguments").skip(1) {
            let pointer = reference.split(['}', ':']).next().unwrap_or_default();
            check_use(&form, pointer).map_err(|problem| refuse(format!("outline: {problem}")))?;
        }
        let mut look_ups = BTreeMap::new();
        for (name, LookUp { tool, arguments }) in &settings.look_up {
            let refuse = |problem: &str| refuse(format!("look_up.{name}: {problem}"));
            let reader = tools.named(&format!("{key}.look_up.{name}.tool"), tool)?;
            if reader.spec.effect != Effect::Read {
                return Err(refuse("its tool must be a read"));
            }
            if name == ARGUMENTS || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                return Err(refuse("its name must be one word, and not `arguments`"));
            }
            let arguments = Value::from(arguments.clone());
            let checked = |root: &str, pointer: &str| {
                (root == ARGUMENTS).then(|| check_use(&form, pointer).map(|()| Value::Null))
            };
            template::check(&arguments, &[ARGUMENTS]).map_err(|problem| refuse(&problem))?;
            template::fill(&arguments, &checked).map_err(|problem| refuse(&problem))?;
            look_ups.insert(name.clone(), (reader.clone(), arguments));
        }
        let names = Vec::from_iter(look_ups.keys().map(String::as_str).chain([ARGUMENTS]));
        let view = ReadOnlyView::parse(&settings.outline, &names);
        Ok(Self { view: view.map_err(|problem| refuse(format!("outline: {problem}")))?, look_ups })
    }

    /// The A2UI for the call that waits. The error is for the log.
    pub async fn draw(&self, call: &ToolCall, with: Drawing<'_>) -> Result<Vec<Value>, String> {
        let Drawing { config, caller, catalog, memory } = with;
        let roots = &json!({ ARGUMENTS: call.arguments });
        let look_ups = self.look_ups.iter().map(|(name, (reader, arguments))| async move {
            if !reader.spec.allow.admits(caller) {
                return Err(format!("the user may not call the tool of `{name}`"));
            }
            let arguments = template::fill_from(arguments, roots)?;
            reader
                .input
                .check(&arguments)
                .map_err(|_| format!("the arguments of `{name}` do not fit"))?;
            let read = ToolCall { arguments, step_id: StepId::generate().into(), ..call.clone() };
            let limit = reader.spec.timeout.min(LOOK_UP_TIME);
            match handler::answer(&*reader.tool, limit, read, memory).await {
                Ok(Some(found)) => Ok((name.as_str(), memory.inspect(&found, |found| found).await)),
                Ok(None) => Err(format!("`{name}` found nothing")),
                Err(_) => Err(format!("`{name}` failed")),
            }
        });
        let mut data = Value::from_iter(try_join_all(look_ups).await?);
        let mut urls = UrlPolicy::new(&config.ui.media_hosts);
        let found = urls_from_tool(&data, &[&call.arguments], &urls);
        urls.trust(found);
        data[ARGUMENTS] = as_plain_text(&call.arguments);
        let surface_id = format!("approval-{}", call.step_id);
        self.view.draw(&surface_id, data, catalog, config.limits.ui.clone(), urls)
    }
}

fn check_use(form: &ApprovalForm, pointer: &str) -> Result<(), String> {
    if form.may_change(pointer) {
        return Err(format!("the user can edit arguments{pointer}, so only its field may show it"));
    }
    let path = pointer.trim_start_matches('/');
    match argument_kind(&form.input_schema, path) {
        Err(known) if !path.is_empty() => {
            Err(format!("the tool has no argument `{path}`; it has: {}", known.join(", ")))
        }
        _ => Ok(()),
    }
}

/// An outline's text is Markdown, with which the agent could draw. The fields show such text whole.
fn as_plain_text(value: &Value) -> Value {
    let is_plain = |c: char| c.is_alphanumeric() || " .,:;!?'\"()/@%&+=_-€$£".contains(c);
    match value {
        Value::String(text) if !text.chars().all(is_plain) => "…".into(),
        Value::Array(items) => items.iter().map(as_plain_text).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| (key, as_plain_text(it))).collect(),
        plain => plain.clone(),
    }
}
