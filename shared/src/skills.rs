//! Skills: instructions that an agent loads when it needs them, and the schemas that go with them.

use std::collections::BTreeMap;
use std::path::Path;

use include_dir::{Dir, include_dir};
use jsonschema::Validator;
use serde::Deserialize;
use serde_json::Value;

use crate::config::{Config, ConfigError, read_text};
use crate::json::abridge;

/// Conventions for spaces.
static OURS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills");

const INSTRUCTIONS: &str = "SKILL.md";
const SCHEMA: &str = "schema.json";

/// By name.
#[derive(Default)]
pub struct Skills(BTreeMap<String, Skill>);

pub struct Skill {
    pub description: String,
    pub instructions: String,
    /// For the content of a space's messages whose type is the skill's name.
    pub schema: Option<Value>,
    validator: Option<Validator>,
}

#[derive(Deserialize)]
struct FrontMatter {
    name: String,
    description: String,
}

impl Skills {
    /// The project's skills. With `spaces`, ours too, unless the project has one of that name.
    pub fn load(config: &Config, spaces: bool) -> Result<Self, ConfigError> {
        let mut skills = Self::default();
        for folder in OURS.dirs().filter(|_| spaces) {
            let text = |name| OURS.get_file(folder.path().join(name))?.contents_utf8();
            skills.add(folder.path(), text(INSTRUCTIONS).unwrap_or_default(), text(SCHEMA))?;
        }
        let Some(root) = config.skills_dir.as_ref().map(|root| config.path(root)) else {
            return Ok(skills);
        };
        let unreadable = |error| ConfigError(format!("skills_dir: {}: {error}", root.display()));
        for entry in root.read_dir().map_err(unreadable)? {
            let folder = entry.map_err(unreadable)?.path();
            if folder.join(INSTRUCTIONS).is_file() {
                let schema = Some(folder.join(SCHEMA)).filter(|file| file.is_file());
                let schema = schema.map(|file| read_text(&file)).transpose()?;
                skills.add(&folder, &read_text(&folder.join(INSTRUCTIONS))?, schema.as_deref())?;
            }
        }
        Ok(skills)
    }

    fn add(&mut self, folder: &Path, text: &str, schema: Option<&str>) -> Result<(), ConfigError> {
        let fault = |file: &str, why: &dyn std::fmt::Display| {
            ConfigError(format!("{}: {why}", folder.join(file).display()))
        };
        let parts = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
        let (head, body) = parts.ok_or_else(|| {
            fault(INSTRUCTIONS, &"it must start with `name` and `description` between `---` lines")
        })?;
        let FrontMatter { name, description } =
            serde_norway::from_str(head).map_err(|error| fault(INSTRUCTIONS, &error))?;
        if folder.file_name() != Some(name.as_ref()) {
            return Err(fault(INSTRUCTIONS, &format!("the name `{name}` must be its folder's")));
        }
        let schema: Option<Value> =
            schema.map(serde_json::from_str).transpose().map_err(|error| fault(SCHEMA, &error))?;
        let validator = schema.as_ref().map(jsonschema::validator_for).transpose();
        let validator = validator.map_err(|error| fault(SCHEMA, &error))?;
        self.0.insert(
            name,
            Skill { description, instructions: body.trim().into(), schema, validator },
        );
        Ok(())
    }

    pub fn all(&self) -> &BTreeMap<String, Skill> {
        &self.0
    }

    /// A type that no skill has a schema for takes any content.
    pub fn check_message(&self, kind: &str, content: &Value) -> Result<(), String> {
        let validator = self.0.get(kind).and_then(|skill| skill.validator.as_ref());
        match validator.and_then(|validator| validator.validate(content).err()) {
            Some(error) => Err(abridge(
                &format!(
                    "content{} does not fit the type `{kind}`: {error}",
                    error.instance_path()
                ),
                500,
            )),
            None => Ok(()),
        }
    }
}
