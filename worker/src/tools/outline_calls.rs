//! Checks the calls that an outline's lines would make, against the tools that its user may call.

use std::fmt;

use serde_json::Value;
use surfaced_catalog::{ArgumentKind, Tools};
use surfaced_shared::config::advice;
use surfaced_shared::domain::{argument_choices, argument_kind};
use surfaced_shared::json::abridge;

use super::coerce::coerce;
use super::registry::{Registered, Toolset};

impl Toolset {
    /// A built-in is left out: it asks for no approval, and its result is meant for the agent.
    pub(crate) fn project_tool(&self, name: &str) -> Result<&Registered, String> {
        let own = || self.tools.values().filter(|tool| !tool.is_builtin);
        let found = self.tools.get(name).filter(|tool| !tool.is_builtin);
        found.map(|tool| &**tool).ok_or_else(|| {
            let name = abridge(name, 100);
            let advice = advice(&name, own().map(|tool| &tool.spec.name));
            format!("there is no tool `{name}` for a screen to call. {advice}")
        })
    }
}

impl Tools for Toolset {
    fn argument(&self, tool: &str, path: &str) -> Result<ArgumentKind, String> {
        argument_kind(&self.project_tool(tool)?.spec.input_schema, path).map_err(|known| {
            let (path, known) = (abridge(path, 100), abridge(&known.join(", "), 600));
            format!("{tool} has no argument `{path}`; it has [{known}]")
        })
    }

    fn choices(&self, tool: &str, path: &str) -> Option<Vec<String>> {
        argument_choices(&self.project_tool(tool).ok()?.spec.input_schema, path)
    }

    fn ensure_read(&self, tool: &str) -> Result<(), String> {
        self.read_tool(tool).map(drop)
    }

    fn check(&self, name: &str, arguments: &Value, unknown: &[String]) -> Result<(), String> {
        let (tool, mut arguments) = (self.project_tool(name)?, arguments.clone());
        coerce(&mut arguments, &tool.spec.input_schema);
        let problem = tool.input.problem_beside(&arguments, unknown);
        problem.map_or(Ok(()), |problem| Err(format!("the arguments do not fit {name}: {problem}")))
    }
}

impl fmt::Debug for Toolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.tools.keys()).finish()
    }
}
