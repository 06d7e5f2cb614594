//! `[approvals.TOOL]`: the operator's outline for an approval, and what it looks up.
//!
//! It is drawn once, as the step begins to wait. So it may use nothing that the user can edit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use surfaced_catalog::{Catalog, RawJson, ReadOnlyView, UrlPolicy};
use surfaced_shared::config::{ApprovalConfig, Config, ConfigError, LookUp};
use surfaced_shared::domain::{ApprovalForm, Effect, Identity, Step, StepId, argument_kind};

use super::registry::{Registered, Registry};
use super::{ResultMemory, ToolCall, handler};
use crate::template;

const ARGUMENTS: &str = "arguments";
/// The user is waiting for the approval, which says what it could not look up.
const LOOK_UP_TIME: Duration = Duration::from_secs(5);

pub(crate) struct ApprovalOutline {
    view: ReadOnlyView,
    /// Each with its tool, and the template of its arguments.
    look_ups: BTreeMap<String, (Arc<Registered>, Value)>,
}

/// What an outline's look-ups have found.
pub(crate) struct LookedUp {
    /// By their names, with null for one that has no result.
    pub results: RawJson,
    /// A sentence for the user about each of those.
    warnings: Vec<String>,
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

    /// Makes the look-ups like `call`, which is the one that waits.
    pub async fn look_up(
        &self,
        call: &ToolCall,
        who: &Identity,
        memory: &ResultMemory,
    ) -> LookedUp {
        let roots = &json!({ ARGUMENTS: call.arguments });
        let look_ups = self.look_ups.values().map(|(reader, arguments)| async move {
            if !reader.spec.allow.admits(who) {
                return Err("the user may not call its tool");
            }
            let arguments = template::fill_from(arguments, roots).ok();
            let arguments = arguments.filter(|arguments| reader.input.check(arguments).is_ok());
            let arguments = arguments.ok_or("its arguments do not fit")?;
            let read = ToolCall { arguments, step_id: StepId::generate().into(), ..call.clone() };
            let limit = reader.spec.timeout.min(LOOK_UP_TIME);
            match handler::answer(&*reader.tool, limit, read, memory).await {
                Ok(Some(found)) => Ok(memory.inspect(&found, |found| found).await),
                Ok(None) => Ok(Value::Null),
                Err(_) => Err("its tool failed"),
            }
        });
        let answers = join_all(look_ups).await;
        let (mut results, mut warnings) = (json!({}), Vec::new());
        for (name, answer) in self.look_ups.keys().zip(answers) {
            let words = name.replace('_', " ");
            match &answer {
                Ok(Value::Null) => warnings.push(format!("Nothing was found for “{words}”.")),
                Ok(_) => {}
                Err(cause) => {
                    tracing::warn!(look_up = name, cause, "an approval lacks a look-up");
                    warnings.push(format!("“{words}” could not be looked up."));
                }
            }
            results[name] = answer.unwrap_or_default();
        }
        LookedUp { results: results.into(), warnings }
    }

    /// The A2UI for the step that waits. `urls` are those of the look-ups that may be shown.
    ///
    /// The agent picks the arguments, so data that cannot be drawn must not take the operator's own
    /// words with it. The error is for the log.
    pub fn draw(
        &self,
        step: &Step,
        LookedUp { results, mut warnings }: LookedUp,
        urls: Vec<String>,
        config: &Config,
        catalog: &Arc<Catalog>,
    ) -> Result<Vec<Value>, String> {
        let mut policy = UrlPolicy::new(&config.ui.media_hosts);
        policy.trust(urls);
        let surface_id = format!("approval-{}", step.id);
        let draw = |data: Value, warnings: &[String]| {
            let limits = config.limits.ui.clone();
            self.view.draw(&surface_id, data, warnings, catalog, limits, policy.clone())
        };
        let mut data = results.parse();
        data[ARGUMENTS] = step.arguments.clone();
        draw(data, &warnings).or_else(|cause| {
            tracing::warn!(tool = step.tool, cause, "an approval's outline lacks its data");
            warnings.push("The details of this summary could not be shown.".into());
            let names = self.look_ups.keys().map(String::as_str).chain([ARGUMENTS]);
            draw(names.map(|name| (name, Value::Null)).collect(), &warnings)
        })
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
