//! How an approval shows its arguments, and what the user may change in them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::title::{Format, INTENT, Shape, Title, name_in_words, schema_at};
use crate::json::{MAX_DEPTH, Schema, is_too_deep};

/// An object that lies deeper is shown whole, as JSON.
const MOST_LEVELS: usize = 4;

/// What an approval needs of its tool. It is stored with the step while that waits, because the
/// API, which takes the decision, knows no tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApprovalForm {
    pub input_schema: Value,
    /// The tool's template.
    pub title: Option<String>,
    /// Arguments or their parts, such as `body/amount`.
    pub editable: Vec<String>,
    /// The operator's outline, as it was drawn for this call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub a2ui: Vec<Value>,
}

/// One argument of an approval, or one part of it, as a person reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ApprovalField {
    /// Where its value is in `arguments`, as a JSON Pointer. An editable one may have no value yet.
    pub pointer: String,
    /// Its title in the tool's schema, or else its name in words.
    pub label: String,
    /// The value in its format, if it has one, such as `€800.00`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Set if the user may change it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub editor: Option<FieldEditor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FieldEditor {
    Text,
    Date,
    Number {
        currency: Option<String>,
        /// The value is the amount times ten to this power: 2 for cents.
        scale: usize,
    },
    Choice {
        values: Vec<Value>,
    },
    /// For a list.
    Json,
}

impl ApprovalForm {
    /// Refuses an `editable` that names no argument.
    pub fn check(&self) -> Result<(), String> {
        for path in &self.editable {
            if path.split('/').any(str::is_empty) || path == INTENT {
                return Err(format!("`{path}` names no argument"));
            }
            schema_at(&self.input_schema, path)?;
        }
        Ok(())
    }

    /// Together they show every argument whole.
    pub fn fields(&self, arguments: &Value) -> Vec<ApprovalField> {
        let mut lister = Lister { form: self, title: self.title(), fields: Vec::new() };
        lister.add_parts(vec![&self.input_schema], arguments, "", &[]);
        lister.fields
    }

    /// The arguments with the user's changes, and the title that they then have.
    pub fn edit(
        &self,
        tool: &str,
        arguments: &Value,
        changes: &Map<String, Value>,
    ) -> Result<(Value, String), String> {
        self.check_editable(changes, "")?;
        let edited = with_changes(arguments, changes);
        if is_too_deep(&edited) {
            return Err(format!("Arguments may nest {MAX_DEPTH} levels deep."));
        }
        // The stand-in for a password need not fit. The worker checks all again, with the real one.
        let schema = Schema::new("input_schema", &self.input_schema)?;
        let known = Vec::from_iter(schema.problems(arguments));
        let new = Vec::from_iter(schema.problems(&edited).filter(|it| !known.contains(it)).take(5));
        if !new.is_empty() {
            return Err(format!("The arguments do not fit the schema: {}", new.join("; ")));
        }
        let title = self.title().of_call(tool, &self.input_schema, &edited);
        Ok((edited, title))
    }

    fn check_editable(&self, changes: &Map<String, Value>, parent: &str) -> Result<(), String> {
        for (name, change) in changes {
            let pointer = pointer_to(parent, name);
            match change {
                _ if self.allows(&pointer) => {}
                Value::Object(inner) if self.allows_within(&pointer) => {
                    self.check_editable(inner, &pointer)?;
                }
                _ => return Err(format!("`{}` is not editable.", &pointer[1..])),
            }
        }
        Ok(())
    }

    /// Whether the user may change what is at this pointer, or a part of it.
    pub fn may_change(&self, pointer: &str) -> bool {
        self.allows(pointer) || self.allows_within(pointer)
    }

    fn allows(&self, pointer: &str) -> bool {
        self.editable.iter().any(|path| format!("{pointer}/").starts_with(&format!("/{path}/")))
    }

    fn allows_within(&self, pointer: &str) -> bool {
        self.editable.iter().any(|path| format!("/{path}").starts_with(&format!("{pointer}/")))
    }

    /// The worker that stored the form has checked its template.
    fn title(&self) -> Title {
        Title::new(self.title.as_deref(), &self.input_schema).unwrap_or_default()
    }
}

/// A JSON merge patch (RFC 7396): objects are merged, and null removes a field.
pub fn with_changes(value: &Value, changes: &Map<String, Value>) -> Value {
    let mut fields = value.as_object().cloned().unwrap_or_default();
    for (name, change) in changes {
        match change {
            Value::Null => fields.shift_remove(name),
            Value::Object(inner) => fields.insert(name.clone(), with_changes(&value[name], inner)),
            _ => fields.insert(name.clone(), change.clone()),
        };
    }
    fields.into()
}

fn pointer_to(parent: &str, name: &str) -> String {
    format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"))
}

struct Lister<'a> {
    form: &'a ApprovalForm,
    title: Title,
    fields: Vec<ApprovalField>,
}

impl<'a> Lister<'a> {
    /// In the schema's order, and then what the schema does not declare.
    fn add_parts(&mut self, schemas: Vec<&'a Value>, object: &Value, at: &str, parents: &[&str]) {
        let form = self.form;
        let shape = Shape::of(&form.input_schema, schemas);
        let declared: Map<_, _> = shape
            .declarations()
            .flat_map(Map::keys)
            .map(|name| (name.clone(), Value::Null))
            .collect();
        let others = object.as_object().into_iter().flat_map(Map::keys);
        for name in declared.keys().chain(others.filter(|name| !declared.contains_key(*name))) {
            let (pointer, value) = (pointer_to(at, name), object.get(name));
            if value.is_none() && !form.allows(&pointer) && !form.allows_within(&pointer) {
                continue;
            }
            let property = shape.property(name);
            let label = match property.iter().find_map(|schema| schema["title"].as_str()) {
                Some(title) => title.into(),
                // A name that the agent made up must not pass for one of the tool's.
                None if property.is_empty() && !declared.is_empty() => format!("“{name}”"),
                None => name_in_words(name),
            };
            let inner = Shape::of(&form.input_schema, property.clone());
            let has_parts = match value {
                Some(value) => value.as_object().is_some_and(|fields| !fields.is_empty()),
                None => false,
            } || (value.is_none_or(Value::is_object)
                && inner.declarations().next().is_some());
            let path = [parents, &[label.as_str()]].concat();
            if has_parts && pointer.matches('/').count() < MOST_LEVELS {
                // "Body" is HTTP's word, and tells the user nothing.
                let is_silent = pointer == "/body"
                    && !inner.declarations().flat_map(Map::keys).any(|n| declared.contains_key(n));
                let parents = if is_silent { parents } else { &path };
                self.add_parts(property, value.unwrap_or(&Value::Null), &pointer, parents);
            } else {
                self.add(&inner, value, pointer, path.join(" › "));
            }
        }
    }

    fn add(&mut self, shape: &Shape, value: Option<&Value>, pointer: String, label: String) {
        // A title may show a moment as its day alone, which here would hide a part of it.
        let format = self.title.format_at(&pointer).filter(|format| format.is_exact());
        let text = value.and_then(|value| match (format, shape.keyword("format").as_str()) {
            (Some(format), _) => format.apply(value),
            (None, Some("date" | "date-time")) => {
                let day = Format::Date.apply(value)?;
                Some(Format::Time.apply(value).map_or(day.clone(), |time| format!("{day}, {time}")))
            }
            _ => None,
        });
        let editor = self.form.allows(&pointer).then(|| editor(shape, value, format)).flatten();
        if value.is_some() || editor.is_some() {
            self.fields.push(ApprovalField { pointer, label, text, editor });
        }
    }
}

/// `None` for an object that is shown whole, which only the API can change.
fn editor(shape: &Shape, value: Option<&Value>, format: Option<&Format>) -> Option<FieldEditor> {
    if let Some(values) = shape.keyword("enum").as_array() {
        let values = Vec::from_iter(values.iter().filter(|value| !value.is_null()).cloned());
        if value.is_none_or(|value| value.is_null() || values.contains(value)) {
            return Some(FieldEditor::Choice { values });
        }
    }
    let declared = shape.keyword("type");
    let kind = match value {
        Some(Value::String(_)) => "string",
        Some(Value::Number(_)) => "number",
        Some(Value::Bool(_)) => "boolean",
        Some(Value::Array(_)) => "array",
        Some(Value::Object(_)) => "object",
        Some(Value::Null) | None => declared.as_str().or(declared[0].as_str()).unwrap_or("string"),
    };
    Some(match (kind, format) {
        ("number" | "integer", Some(Format::Currency { code, scale })) => {
            FieldEditor::Number { currency: Some(code.clone()), scale: *scale }
        }
        ("number" | "integer", _) => FieldEditor::Number { currency: None, scale: 0 },
        ("boolean", _) => FieldEditor::Choice { values: vec![true.into(), false.into()] },
        ("array", _) => FieldEditor::Json,
        ("object", _) => return None,
        _ if shape.keyword("format") == "date" => FieldEditor::Date,
        _ => FieldEditor::Text,
    })
}
