//! A project's named layout, which an agent shows by giving only its data.

use std::fmt::Write;
use std::sync::Arc;

use jsonschema::Validator;
use serde::Deserialize;
use serde_json::Value;

use crate::problem::{Problem, Rule, shorten};
use crate::{Definition, urls_in_value};

#[derive(Debug)]
pub struct View {
    name: String,
    layout: Layout,
}

#[derive(Debug)]
enum Layout {
    Json(Box<ViewFile>, Validator),
    Outline(Arc<Definition>),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ViewFile {
    description: String,
    data_schema: Value,
    components: Vec<Value>,
    /// Data to check the layout with.
    example: Option<Value>,
}

impl View {
    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let file: ViewFile = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let schema = jsonschema::validator_for(&file.data_schema)
            .map_err(|error| format!("data_schema is not a valid JSON Schema: {error}"))?;
        let view = Self { name: name.into(), layout: Layout::Json(file.into(), schema) };
        match view.example().iter().flat_map(|example| view.judge(example)).next() {
            Some(problem) => Err(problem.at("/example").to_string()),
            None => Ok(view),
        }
    }

    /// A view that is written as an outline. Its cells are the keys of its data.
    pub fn from_definition(definition: Definition) -> Self {
        Self { name: definition.name().into(), layout: Layout::Outline(definition.into()) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The URLs that the project wrote into the layout.
    pub fn urls(&self) -> Vec<String> {
        let in_json = self.components().iter().flat_map(urls_in_value);
        in_json.chain(self.definition().into_iter().flat_map(|outline| outline.urls())).collect()
    }

    /// Teaches an agent to show these views.
    pub fn prompt(views: &[Arc<Self>]) -> String {
        let mut prompt = include_str!("../protocol/views.md").to_owned();
        for view in views {
            let _ = match &view.layout {
                Layout::Json(file, _) => {
                    let ViewFile { description, data_schema, .. } = &**file;
                    writeln!(prompt, "- {}: {description} Data: {data_schema}", view.name)
                }
                Layout::Outline(outline) => {
                    writeln!(prompt, "- {} Data: an object with those keys.", outline.usage())
                }
            };
        }
        prompt
    }

    pub(crate) fn example(&self) -> Option<&Value> {
        match &self.layout {
            Layout::Json(file, _) => file.example.as_ref(),
            Layout::Outline(_) => None,
        }
    }

    /// Set if it is written as an outline.
    pub fn definition(&self) -> Option<&Arc<Definition>> {
        match &self.layout {
            Layout::Json(..) => None,
            Layout::Outline(definition) => Some(definition),
        }
    }

    pub(crate) fn components(&self) -> &[Value] {
        match &self.layout {
            Layout::Json(file, _) => &file.components,
            Layout::Outline(_) => &[],
        }
    }

    pub(crate) fn judge(&self, data: &Value) -> Vec<Problem> {
        let problem = |error: jsonschema::ValidationError| {
            // Masked, because the value may be long enough to crowd out the cause.
            let cause = shorten(&error.masked().to_string());
            let message = format!("the view {:?} cannot show this: {cause}", self.name);
            Problem::new(Rule::Data, message).at(error.instance_path().as_str())
        };
        match &self.layout {
            Layout::Json(_, schema) => schema.iter_errors(data).take(10).map(problem).collect(),
            Layout::Outline(outline) => Vec::from_iter(outline.line_for(data).err().map(|key| {
                Problem::new(Rule::Data, format!("the view {:?} needs {key:?}", self.name))
            })),
        }
    }
}
