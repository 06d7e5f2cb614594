//! Tools by name, each checked once at start-up, and the toolset that an agent gets of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use surfaced_shared::config::{AgentConfig, Config, ConfigError, ReadBack, WritesConfig};
use surfaced_shared::domain::{ApprovalForm, Effect, INTENT, Identity, Title};
use surfaced_shared::json::{Schema, abridge};

use super::notes::{Note, is_note};
use super::search::{self, CALL_TOOL, FIND_TOOLS, FindTools, SearchRoom};
use super::{Delegates, Tool, ToolOffer, ToolSpec};
use crate::template;

pub(crate) struct Registry {
    tools: BTreeMap<String, Arc<Registered>>,
    writes_enabled: bool,
}

pub(crate) struct Registered {
    pub tool: Arc<dyn Tool>,
    pub spec: ToolSpec,
    offer: Arc<ToolOffer>,
    title: Title,
    pub input: Schema,
    pub result: Option<Schema>,
    pub read_back: Option<Arc<Registered>>,
    pub needs_approval: bool,
    pub is_builtin: bool,
}

/// What one agent may call.
pub(crate) struct Toolset {
    pub(crate) tools: BTreeMap<String, Arc<Registered>>,
    pub(crate) notes: Vec<Note>,
    pub(crate) delegates: Delegates,
    pub(crate) offers: Vec<ToolOffer>,
    /// Set if the agent searches for the project's tools, which are then not among the offers.
    search: Option<SearchRoom>,
}

impl Toolset {
    fn new(
        mut tools: BTreeMap<String, Arc<Registered>>,
        notes: Vec<Note>,
        delegates: Delegates,
        search: Option<SearchRoom>,
    ) -> Self {
        let mut own = own_offers(&tools);
        if let Some(room) = search {
            let offers = std::mem::replace(&mut own, vec![Arc::new(search::call_tool_offer())]);
            let finder = Registered::builtin(Arc::new(FindTools { offers, room }));
            tools.extend(finder.map(|finder| (FIND_TOOLS.into(), finder)));
        }
        let builtins = tools.values().filter(|tool| tool.is_builtin).map(|tool| &tool.offer);
        let offers = own.iter().chain(builtins).map(|offer| ToolOffer::clone(offer));
        let offers = offers.chain(delegates.offer()).chain(notes.iter().map(|note| note.offer()));
        Self { offers: offers.collect(), tools, notes, delegates, search }
    }

    pub fn has_tools(&self) -> bool {
        !self.tools.is_empty()
    }

    /// Without the tools whose `allow` rule leaves the caller out.
    pub(crate) fn narrowed_to(self: &Arc<Self>, who: &Identity) -> Arc<Self> {
        let is_allowed = |tool: &Arc<Registered>| tool.spec.allow.admits(who);
        if self.tools.values().all(is_allowed) && self.delegates.all_admit(who) {
            return self.clone();
        }
        let mut tools = self.tools.clone();
        tools.retain(|_, tool| is_allowed(tool));
        Arc::new(Self::new(tools, self.notes.clone(), self.delegates.narrowed_to(who), self.search))
    }

    /// The call that is meant, which `call_tool` only wraps.
    pub fn unwrap_call(&self, name: &str, arguments: Value) -> (String, Value) {
        match self.search.is_some() && name == CALL_TOOL {
            true => search::inner_call(arguments),
            false => (abridge(name, 100), arguments),
        }
    }

    /// Also for a tool that is searched for.
    pub fn offer(&self, name: &str) -> Option<&ToolOffer> {
        let of_tool = self.tools.get(name).map(|tool| &*tool.offer);
        of_tool.or_else(|| self.offers.iter().find(|offer| offer.name == name))
    }
}

fn own_offers(tools: &BTreeMap<String, Arc<Registered>>) -> Vec<Arc<ToolOffer>> {
    tools.values().filter(|tool| !tool.is_builtin).map(|tool| tool.offer.clone()).collect()
}

/// What an agent has beside the tools that its config names.
pub(crate) struct Additions {
    pub builtins: Vec<Arc<dyn Tool>>,
    /// These go to an agent that has other tools, unless one of those has the name.
    pub context_tools: Vec<Arc<dyn Tool>>,
    pub delegates: Delegates,
    pub search_room: SearchRoom,
    /// A program can read any number of tools.
    pub is_model: bool,
}

impl Registry {
    pub fn new(all: Vec<Arc<dyn Tool>>, config: &Config) -> Result<Self, ConfigError> {
        let writes = &config.writes;
        let mut all: Vec<_> = all.into_iter().map(|tool| (tool.spec(), tool)).collect();
        for (spec, _) in &mut all {
            if let Some(table) = config.tools.get(&spec.name).filter(|t| t.is_for_another_tool()) {
                spec.title = table.title.clone().or(spec.title.take());
                spec.editable =
                    table.editable.clone().unwrap_or(std::mem::take(&mut spec.editable));
            }
        }
        // A tool comes after the one that it reads back through.
        all.sort_by_key(|(spec, _)| spec.checks.read_back.is_some());
        let mut registry = Self { tools: BTreeMap::new(), writes_enabled: writes.enabled };
        for (spec, tool) in all {
            let name = spec.name.clone();
            let registered = registry
                .examine(spec, tool, writes)
                .map_err(|problem| ConfigError(format!("tool `{name}`: {problem}")))?;
            registry.tools.insert(name, Arc::new(registered));
        }
        for name in &writes.without_approval {
            registry.named("writes.without_approval", name)?;
        }
        for name in config.tools.keys() {
            registry.named(&format!("tools.{name} has no url"), name)?;
        }
        Ok(registry)
    }

    fn examine(
        &self,
        spec: ToolSpec,
        tool: Arc<dyn Tool>,
        writes: &WritesConfig,
    ) -> Result<Registered, String> {
        let (name, checks) = (&spec.name, &spec.checks);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if !(1..=64).contains(&name.len()) || !name.chars().all(is_plain) {
            return Err("a name is up to 64 letters, digits, `_` and `-`".into());
        }
        if self.tools.contains_key(name) || is_note(name) {
            return Err("another tool has that name".into());
        }
        if spec.input_schema["type"] != "object" {
            return Err("input_schema must have `type = \"object\"`".into());
        }
        let is_write = spec.effect == Effect::Write;
        let is_checked =
            checks.result_schema.is_some() || checks.read_back.is_some() || checks.code;
        if is_write && !is_checked && !checks.none_available {
            return Err(
                "a write needs a check: set `verify` to a result_schema or a read_back".into()
            );
        }
        if !spec.editable.is_empty() {
            if !is_write {
                return Err("editable: only a write has an approval, in which to edit".into());
            }
            form_of(&spec).check().map_err(|problem| format!("editable: {problem}"))?;
        }
        let read_back = checks.read_back.as_ref().map(|read_back| {
            check_read_back(read_back)?;
            let reader = self.tools.get(&read_back.tool).filter(|r| r.spec.effect == Effect::Read);
            reader
                .cloned()
                .ok_or_else(|| format!("read_back needs a read tool `{}`", read_back.tool))
        });
        Ok(Registered {
            input: Schema::new("input_schema", &spec.input_schema)?,
            offer: offer_of(&spec),
            title: Title::new(spec.title.as_deref(), &spec.input_schema)?,
            result: checks
                .result_schema
                .as_ref()
                .map(|s| Schema::new("result_schema", s))
                .transpose()?,
            read_back: read_back.transpose()?,
            needs_approval: is_write && !writes.without_approval.contains(name),
            is_builtin: false,
            tool,
            spec,
        })
    }

    pub fn toolset(
        &self,
        name: &str,
        agent: &AgentConfig,
        additions: Additions,
    ) -> Result<Toolset, ConfigError> {
        let Additions { builtins, context_tools, delegates, search_room, is_model } = additions;
        let key = format!("agents.{name}.tools");
        let mut tools = BTreeMap::new();
        for tool_name in &agent.tools {
            tools.insert(tool_name.clone(), self.named(&key, tool_name)?.clone());
        }
        let taken = |name: &str| ConfigError(format!("{key}: a built-in has the name `{name}`"));
        if !delegates.is_empty() && tools.contains_key(Delegates::TOOL) {
            return Err(taken(Delegates::TOOL));
        }
        for tool in builtins {
            let builtin = Registered::builtin(tool)?;
            if let Some(earlier) = tools.insert(builtin.spec.name.clone(), builtin) {
                return Err(taken(&earlier.spec.name));
            }
        }
        tools.retain(|_, tool| self.writes_enabled || tool.spec.effect == Effect::Read);
        let notes: Vec<Note> = [(Note::Plan, agent.plan), (Note::TaskState, agent.task_state)]
            .into_iter()
            .filter_map(|(note, wanted)| wanted.unwrap_or(!tools.is_empty()).then_some(note))
            .collect();
        let has_tools = (!tools.is_empty() || !delegates.is_empty()) && !agent.is_outside();
        for tool in context_tools.into_iter().filter(|_| has_tools) {
            let builtin = Registered::builtin(tool)?;
            tools.entry(builtin.spec.name.clone()).or_insert(builtin);
        }
        let clash = [FIND_TOOLS, CALL_TOOL].into_iter().find(|name| tools.contains_key(*name));
        let searches = match (agent.tool_search, clash) {
            (Some(true), Some(name)) => return Err(taken(name)),
            (Some(wanted), _) => wanted,
            (None, Some(_)) => false,
            (None, None) => is_model && search::are_too_many(&own_offers(&tools), search_room),
        };
        let search = (searches && has_tools).then_some(search_room);
        Ok(Toolset::new(tools, notes, delegates, search))
    }

    pub(super) fn named(&self, key: &str, name: &str) -> Result<&Arc<Registered>, ConfigError> {
        let unknown = || ConfigError::unknown(key, "tool", name, self.tools.keys());
        self.tools.get(name).ok_or_else(unknown)
    }
}

/// Refuses a read-back that could never pass, and so would call every write a failure.
fn check_read_back(check: &ReadBack) -> Result<(), String> {
    if let Some(key) = check.expect.keys().find(|key| !key.is_empty() && !key.starts_with('/')) {
        return Err(format!("read_back.expect has JSON pointers for keys: write \"/{key}\""));
    }
    let mistyped = |root: &str, _: &str| {
        let is_near =
            ["result", "arguments"].iter().any(|known| root != *known && root.starts_with(known));
        is_near.then(|| {
            Err(format!("read_back names a part by a pointer, as in $result/id, not ${root}"))
        })
    };
    template::fill(&json!([check.arguments, check.expect]), &mistyped).map(drop)
}

impl Registered {
    fn builtin(tool: Arc<dyn Tool>) -> Result<Arc<Self>, ConfigError> {
        let spec = tool.spec();
        Ok(Arc::new(Self {
            input: Schema::new(&spec.name, &spec.input_schema).map_err(ConfigError)?,
            offer: offer_of(&spec),
            title: Title::new(spec.title.as_deref(), &spec.input_schema).map_err(ConfigError)?,
            result: None,
            read_back: None,
            needs_approval: false,
            is_builtin: true,
            tool,
            spec,
        }))
    }

    pub fn title_of(&self, arguments: &Value) -> String {
        self.title.of_call(&self.spec.name, &self.spec.input_schema, arguments)
    }

    pub fn approval_form(&self) -> ApprovalForm {
        form_of(&self.spec)
    }

    /// Takes the agent's reason out of its arguments.
    pub fn take_intent(&self, arguments: &mut Value) -> String {
        let arguments = arguments.as_object_mut().filter(|_| !has_own_intent(&self.spec));
        let given = arguments.and_then(|arguments| arguments.shift_remove(INTENT));
        abridge(given.as_ref().and_then(Value::as_str).unwrap_or_default().trim(), 300)
    }
}

fn offer_of(spec: &ToolSpec) -> Arc<ToolOffer> {
    let (name, description) = (spec.name.clone(), spec.description.clone());
    let mut input_schema = spec.input_schema.clone();
    if !has_own_intent(spec) {
        input_schema["properties"][INTENT] = json!({
            "type": "string",
            "description": "Why you make this call, in one short sentence for the user.",
        });
    }
    Arc::new(ToolOffer { name, description, input_schema, effect: spec.effect })
}

fn form_of(ToolSpec { input_schema, title, editable, .. }: &ToolSpec) -> ApprovalForm {
    ApprovalForm {
        input_schema: input_schema.clone(),
        title: title.clone(),
        editable: editable.clone(),
        a2ui: Vec::new(),
    }
}

fn has_own_intent(spec: &ToolSpec) -> bool {
    spec.input_schema["properties"].get(INTENT).is_some()
}
