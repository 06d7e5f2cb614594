//! JSON Schema validation, with errors that name the allowed values.

use std::sync::LazyLock;

use indexmap::IndexMap;
use jsonschema::error::ValidationErrorKind as Failed;
use jsonschema::{Draft, Registry, ValidationError, Validator};
use serde_json::{Value, json};

use super::CatalogError;
use super::document::COMMON_TYPES;
use super::shape::{Shape, ShapeReader, Shapes};
use crate::data;
use crate::problem::{Problem, Rule, show, some_of};

/// Where the official schemas expect to find the catalog in use.
const CATALOG: &str = "https://a2ui.org/specification/v0_9/catalog.json";

static COMMON: LazyLock<Value> =
    LazyLock::new(|| built_in(include_str!("../../protocol/common_types.json")));

/// The schema of a message, short of its theme and components.
pub(crate) static ENVELOPE: LazyLock<Schema> = LazyLock::new(|| {
    let mut schema = built_in(include_str!("../../protocol/server_to_client.json"));
    schema.as_object_mut().map(|fields| fields.shift_remove("$id"));
    Compiler::new(&json!({"message": schema}))
        .and_then(|mut compiler| compiler.schema("message"))
        .expect("the built-in envelope compiles")
});

fn built_in(text: &str) -> Value {
    serde_json::from_str(text).expect("the built-in schemas are JSON")
}

/// One component, function or theme.
pub(crate) struct Schema {
    validator: Validator,
    pub shape: Shape,
}

impl Schema {
    /// All that is wrong with `value`, with paths relative to it.
    pub fn problems(&self, value: &Value) -> Vec<Problem> {
        if self.validator.is_valid(value) {
            return Vec::new();
        }
        let explain = |error: ValidationError| {
            let path = error.instance_path().as_str();
            Some(Problem::new(Rule::Schema, self.explain(&error, path)?).at(path))
        };
        let problems: Vec<_> =
            self.validator.iter_errors(value).filter_map(explain).take(50).collect();
        if problems.is_empty() {
            return vec![Problem::new(Rule::Schema, format!("expected {}", self.shape))];
        }
        problems
    }

    /// `None` for an error that merely follows from another.
    fn explain(&self, error: &ValidationError, path: &str) -> Option<String> {
        let shape = data::segments(path).try_fold(&self.shape, |shape, key| shape.child(&key));
        let found = || show(error.instance());
        Some(match (error.kind(), shape) {
            (
                Failed::AdditionalProperties { unexpected }
                | Failed::UnevaluatedProperties { unexpected },
                Some(shape),
            ) => {
                // When one part of an `allOf` fails, all its properties count as unevaluated.
                let is_unknown = |key: &&str| !shape.properties.contains_key(*key);
                let unknown = some_of(unexpected.iter().map(String::as_str).filter(is_unknown));
                if unknown.is_empty() {
                    return None;
                }
                let allowed = if shape.kind.is_some() || shape.properties.is_empty() {
                    format!("expected {}", shape.in_full())
                } else {
                    format!(
                        "allowed: {}",
                        Vec::from_iter(shape.properties.keys().cloned()).join(", ")
                    )
                };
                format!("unknown property {unknown}; {allowed}")
            }
            (Failed::Required { property }, _) => {
                match shape.and_then(|shape| shape.properties.get(property.as_str()?)) {
                    Some(missing) => {
                        format!("{property} is missing; expected {}", missing.in_full())
                    }
                    None => format!("{property} is missing"),
                }
            }
            (Failed::Enum { options }, _) => format!("{} is not one of {options}", found()),
            (Failed::Constant { expected_value }, _) => {
                format!("found {}; expected {expected_value}", found())
            }
            (
                Failed::Type { .. }
                | Failed::AnyOf { .. }
                | Failed::OneOfNotValid { .. }
                | Failed::OneOfMultipleValid { .. }
                | Failed::MinProperties { .. }
                | Failed::MaxProperties { .. },
                Some(shape),
            ) => match &shape.description {
                Some(hint) => format!("found {}; expected {}. {hint}", found(), shape.in_full()),
                None => format!("found {}; expected {}", found(), shape.in_full()),
            },
            _ => error.masked_with(found()).to_string(),
        })
    }
}

/// Refuses what is no JSON Schema, such as `"type": "text"`.
pub(super) fn check_syntax(document: &Value) -> Result<(), CatalogError> {
    for section in ["components", "functions", "$defs"] {
        for (name, schema) in document[section].as_object().into_iter().flatten() {
            jsonschema::draft202012::meta::validate(schema).map_err(|error| {
                let cause = format!("invalid JSON Schema at {}: {error}", error.instance_path());
                CatalogError::new(format!("{section}/{name}"), cause)
            })?;
        }
    }
    Ok(())
}

pub(super) struct Compiler<'a> {
    document: &'a Value,
    registry: Registry<'static>,
    shapes: ShapeReader<'a>,
}

impl<'a> Compiler<'a> {
    pub fn new(document: &'a Value) -> Result<Self, CatalogError> {
        // A catalog's own `$id` is often its opaque catalogId, which need not be a URI.
        let mut resource = document.clone();
        if let Some(fields) = resource.as_object_mut() {
            fields.retain(|key, _| key != "$id" && key != "$schema");
        }
        let registry = Registry::new()
            .add(COMMON_TYPES, &*COMMON)
            .and_then(|registry| registry.add(CATALOG, resource)?.prepare())
            .map_err(|error| CatalogError::new("$defs", error))?;
        Ok(Self { document, registry, shapes: ShapeReader::new(document, &COMMON) })
    }

    pub fn section(&mut self, section: &str) -> Result<IndexMap<String, Schema>, CatalogError> {
        let entries = self.document[section].as_object().into_iter().flatten();
        entries
            .map(|(name, _)| Ok((name.clone(), self.schema(&format!("{section}/{name}"))?)))
            .collect()
    }

    pub fn schema(&mut self, place: &str) -> Result<Schema, CatalogError> {
        let shape = self.shapes.read(place).map_err(|cause| CatalogError::new(place, cause))?;
        let validator = jsonschema::options()
            .with_draft(Draft::Draft202012)
            .with_registry(&self.registry)
            .offline()
            .should_validate_formats(true)
            .build(&json!({"$ref": format!("{CATALOG}#/{place}")}))
            .map_err(|error| CatalogError::new(place, error))?;
        Ok(Schema { validator, shape })
    }

    pub fn finish(self) -> Shapes {
        self.shapes.finish()
    }
}
