//! Two ways for an agent to write less: a reference to a tool's result, and a named view. Both
//! become standard A2UI here, before anything is checked, so no client ever sees them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::action::keep_inputs;
use crate::message::{self, DATA, SHOW_VIEW};
use crate::problem::{Problem, Rule, quote, show, some_of};
use crate::reader::{CLOSE_TAG, OPEN_TAG};
use crate::{Catalog, Definition, RawJson, StepRef, Surface, Tools, View, raw_json};

const STEP: &str = "$step";
const KEEP_INPUTS: &str = "keepInputs";
/// A reference scans its result, and uses up one byte of room for this many. That bounds the work.
const SCANNED_PER_BYTE: usize = 4096;

/// What a reply may refer to.
#[derive(Clone, Debug, Default)]
pub struct Shorthand {
    pub views: Arc<[Arc<View>]>,
    /// This turn's tool results, and those of earlier turns that have been loaded.
    pub results: BTreeMap<StepRef, RawJson>,
    /// The number of this turn, by which its own steps can be named too.
    pub turn: u32,
    /// The components that the project has defined by outlines.
    pub definitions: Arc<[Arc<Definition>]>,
    /// The events that call a tool with no agent in between. No button's label may lead to one.
    pub direct_events: Vec<String>,
    /// Without them, the tools that an outline names are not checked.
    pub tools: Option<Arc<dyn Tools>>,
}

/// A checked `showView`.
pub(crate) struct Showing {
    pub surface_id: String,
    view: Arc<View>,
    data: Value,
    pub keeps_inputs: bool,
}

impl Shorthand {
    /// Teaches an agent that has tools to refer to their results.
    pub const REFERENCES: &str = include_str!("../protocol/references.md");

    /// The same, for an agent that writes outlines.
    pub const OUTLINE_REFERENCES: &str = include_str!("../protocol/outline-references.md");

    /// The project's components, and those of its views that are outlines.
    pub fn all_definitions(&self) -> Vec<Arc<Definition>> {
        let views = self.views.iter().filter_map(|view| view.definition());
        self.definitions.iter().chain(views).cloned().collect()
    }

    /// Stands for a part of a step's result.
    pub fn reference(step: u64, pointer: &str) -> Value {
        json!({ STEP: step, "pointer": pointer })
    }

    /// A reply's block that shows a view.
    pub fn show(view: &str, surface_id: &str, data: Value) -> String {
        let message = json!({ SHOW_VIEW: { "view": view, "surfaceId": surface_id, "data": data } });
        format!("{OPEN_TAG}{message}{CLOSE_TAG}")
    }

    /// A step's data, or why there is none.
    pub fn result(&self, step: StepRef) -> Result<&RawJson, String> {
        let step = StepRef { turn: step.turn.filter(|turn| *turn != self.turn), ..step };
        self.results.get(&step).ok_or_else(|| match step.turn {
            Some(turn) => format!("turn {turn} has no step {} with data", step.step),
            None => {
                let own = self.results.keys().filter(|known| known.turn.is_none());
                let known = Vec::from_iter(own.map(|known| known.step));
                format!("step {step} of this turn has no data; these do: {known:?}")
            }
        })
    }

    /// Replaces the references in a tool's arguments. They may copy `room` bytes.
    pub fn fill_arguments(&self, arguments: &mut Value, mut room: usize) -> Result<(), String> {
        self.fill_value(arguments, &mut room).map_err(|problem| problem.to_string())
    }

    /// The same, but if the surface shows this view already, each input that `data` has no value
    /// for keeps its own.
    pub fn show_keeping_inputs(view: &str, surface_id: &str, data: Value) -> String {
        let body =
            json!({ "view": view, "surfaceId": surface_id, "data": data, KEEP_INPUTS: true });
        format!("{OPEN_TAG}{}{CLOSE_TAG}", json!({ SHOW_VIEW: body }))
    }

    /// Replaces the references in a message's data. They may copy `room` bytes, which shrinks.
    pub(crate) fn fill(&self, message: &mut Value, room: &mut usize) -> Result<(), Problem> {
        for (operation, key) in [(DATA, "value"), (SHOW_VIEW, "data")] {
            if let Some(value) = message.get_mut(operation).and_then(|body| body.get_mut(key)) {
                self.fill_value(value, room).map_err(|problem| problem.at(&format!("/{key}")))?;
            }
        }
        Ok(())
    }

    /// What is copied in is not looked into, so a tool's data can never act as a reference.
    fn fill_value(&self, value: &mut Value, room: &mut usize) -> Result<(), Problem> {
        match value {
            Value::Object(fields) if fields.contains_key(STEP) => {
                let (result, found) =
                    self.look_up(value).map_err(|cause| Problem::new(Rule::Data, cause))?;
                let too_much = || Problem::new(Rule::Limit, "the references copy too much data");
                let cost = found.len() + result.text().len() / SCANNED_PER_BYTE;
                *room = room.checked_sub(cost).ok_or_else(too_much)?;
                *value = raw_json::parse(found);
                Ok(())
            }
            Value::Object(fields) => fields.values_mut().try_for_each(|v| self.fill_value(v, room)),
            Value::Array(items) => items.iter_mut().try_for_each(|v| self.fill_value(v, room)),
            _ => Ok(()),
        }
    }

    /// The step's result, and the text of the part that is meant.
    fn look_up(&self, reference: &Value) -> Result<(&RawJson, &str), String> {
        if let Some(key) = keys(reference).find(|key| ![STEP, "pointer"].contains(key)) {
            return Err(format!(
                "a reference has only \"{STEP}\" and \"pointer\", not {}",
                quote(key)
            ));
        }
        let step = StepRef::from_json(&reference[STEP])?;
        let result = self.result(step)?;
        let part = match reference.get("pointer") {
            None => result.text(),
            // As in A2UI's own paths, "/" is the whole.
            Some(pointer) if pointer == "/" => result.text(),
            Some(pointer) => {
                pointer.as_str().and_then(|at| result.pointer(at)).ok_or_else(|| {
                    let (pointer, keys) = (show(pointer), result.keys());
                    let keys = some_of(keys.iter().map(String::as_str));
                    format!(
                        "the data of step {step} has nothing at {pointer}; its keys are [{keys}]"
                    )
                })?
            }
        };
        Ok((result, part))
    }

    pub(crate) fn showing(&self, mut body: Value) -> Result<Showing, Vec<Problem>> {
        let refuse = |at, cause: String| vec![Problem::new(Rule::Schema, cause).at(at)];
        let is_stray = |key: &str| !["view", "surfaceId", "data", KEEP_INPUTS].contains(&key);
        let (Some(surface_id), false) = (body["surfaceId"].as_str(), keys(&body).any(is_stray))
        else {
            return Err(refuse("", format!("{SHOW_VIEW} takes view, surfaceId and data")));
        };
        let surface_id = surface_id.to_owned();
        let Some(view) = self.views.iter().find(|view| body["view"] == view.name()) else {
            let known = some_of(self.views.iter().map(|view| view.name()));
            return Err(refuse(
                "/view",
                format!("{} is not one of [{known}]", show(&body["view"])),
            ));
        };
        let data = body.get_mut("data").map_or_else(|| json!({}), Value::take);
        let problems = view.judge(&data);
        if !problems.is_empty() {
            return Err(problems
                .into_iter()
                .map(|p| p.at("/data").on_surface(&surface_id))
                .collect());
        }
        Ok(Showing {
            surface_id,
            view: view.clone(),
            data,
            keeps_inputs: body[KEEP_INPUTS] == true,
        })
    }
}

impl Showing {
    /// For a view that is an outline: the line that shows it, and its data.
    pub fn outline(&self) -> Option<(String, RawJson)> {
        Some((self.view.definition()?.line_for(&self.data).ok()?, RawJson::from(&self.data)))
    }

    /// A surface that has this view already gets only the new data, so it does not flicker.
    pub fn messages(mut self, live: Option<&Surface>, catalog: &Catalog) -> Vec<Value> {
        let (id, components) = (&self.surface_id, self.view.components());
        if let Some(live) = live.filter(|surface| surface.components.values().eq(components)) {
            if self.keeps_inputs {
                keep_inputs(catalog, live, &mut self.data);
            }
            return vec![message::data(id, "", Some(self.data))];
        }
        let data = message::data(id, "", Some(self.data));
        let create = message::create(id, catalog.id(), None, false);
        vec![message::delete(id), create, data, message::components(id, components.to_vec())]
    }
}

fn keys(value: &Value) -> impl Iterator<Item = &str> {
    value.as_object().into_iter().flat_map(|fields| fields.keys()).map(String::as_str)
}
