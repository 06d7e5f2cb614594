//! What a schema means, beyond what it allows: which properties are children, URLs or inputs.
//! A shape is a schema with its `$ref`s and `allOf`s folded in. It never decides validity.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::document::COMMON_TYPES;

/// The type of a dynamic value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    String,
    Number,
    Boolean,
    StringList,
    Any,
}

/// The common types that mean something to the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    ComponentId,
    ChildList,
    Dynamic(Type),
    Binding,
    Call,
    Action,
    Check,
}

impl Kind {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "ComponentId" => Self::ComponentId,
            "ChildList" => Self::ChildList,
            "DynamicString" => Self::Dynamic(Type::String),
            "DynamicNumber" => Self::Dynamic(Type::Number),
            "DynamicBoolean" => Self::Dynamic(Type::Boolean),
            "DynamicStringList" => Self::Dynamic(Type::StringList),
            "DynamicValue" => Self::Dynamic(Type::Any),
            "DataBinding" => Self::Binding,
            "FunctionCall" => Self::Call,
            "Action" => Self::Action,
            "CheckRule" => Self::Check,
            _ => return None,
        })
    }
}

/// A schema's `x-` marks. `None` leaves the choice to a default.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    pub url: Option<bool>,
    pub editable: Option<bool>,
    pub markdown: Option<bool>,
    pub regex: Option<bool>,
    pub withheld: Option<bool>,
}

impl Marks {
    /// These marks, with the gaps filled from the schema around them.
    pub fn within(self, outer: Self) -> Self {
        Self {
            url: self.url.or(outer.url),
            editable: self.editable.or(outer.editable),
            markdown: self.markdown.or(outer.markdown),
            ..self
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub kind: Option<Kind>,
    pub marks: Marks,
    pub types: Vec<String>,
    /// From `enum` or `const`.
    pub options: Vec<Value>,
    pub properties: IndexMap<String, Shape>,
    pub required: Vec<String>,
    /// Of the items of a list, or of an object's other properties.
    pub rest: Option<Box<Shape>>,
    /// From `oneOf`, `anyOf`, `then` and `else`.
    pub alternatives: Vec<Shape>,
    /// The `$ref` of a schema that contains itself, to be looked up in [`Shapes`].
    pub recursion: Option<String>,
    pub description: Option<String>,
    /// Keywords that an agent should know of, such as `default` and `maximum`.
    pub notes: IndexMap<&'static str, Value>,
}

/// The shapes that contain themselves, by `$ref`.
pub(crate) type Shapes = HashMap<String, Shape>;

impl Shape {
    pub fn child(&self, key: &str) -> Option<&Shape> {
        self.properties.get(key).or(self.rest.as_deref())
    }

    /// Whether this alternative may be the one that `value` takes, judged by its surface alone.
    pub fn may_hold(&self, value: &Value) -> bool {
        let is_type = |name: &String| match value {
            Value::Null => name == "null",
            Value::Bool(_) => name == "boolean",
            Value::Number(_) => name == "number" || name == "integer",
            Value::String(_) => name == "string",
            Value::Array(_) => name == "array",
            Value::Object(_) => name == "object",
        };
        let is_option = |shape: &Shape, value| {
            shape.options.is_empty() || shape.options.iter().any(|o| crate::data::same(o, value))
        };
        (self.types.is_empty() || self.types.iter().any(is_type))
            && is_option(self, value)
            && value.as_object().is_none_or(|fields| {
                self.required.iter().all(|key| fields.contains_key(key))
                    && fields
                        .iter()
                        .all(|(k, v)| self.properties.get(k).is_none_or(|p| is_option(p, v)))
            })
    }
}

const NOTES: [&str; 11] = [
    "default",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "pattern",
    "format",
];

pub(super) struct ShapeReader<'a> {
    document: &'a Value,
    common: &'a Value,
    /// The `$ref`s being followed, each with the depth in a value at which it was met.
    following: Vec<(String, usize)>,
    recursive: Shapes,
    /// `$ref`s are folded in, so a small document could unfold without end.
    budget: usize,
}

impl<'a> ShapeReader<'a> {
    pub fn new(document: &'a Value, common: &'a Value) -> Self {
        Self { document, common, following: Vec::new(), recursive: Shapes::new(), budget: 500_000 }
    }

    pub fn read(&mut self, place: &str) -> Result<Shape, String> {
        let mut shape = Shape::default();
        self.follow(&mut shape, &format!("#/{place}"), "", 0)?;
        // Catalogs in the official shape carry no marks, yet their Text and inputs work as ever.
        let is_input = shape.properties.contains_key("checks");
        if is_input && let Some(value) = shape.properties.get_mut("value") {
            value.marks.editable.get_or_insert(true);
        }
        if place == "components/Text"
            && let Some(text) = shape.properties.get_mut("text")
        {
            text.marks.markdown.get_or_insert(true);
        }
        Ok(shape)
    }

    pub fn finish(self) -> Shapes {
        self.recursive
    }

    /// Folds in the schema that `target` refers to from within `file`.
    fn follow(
        &mut self,
        shape: &mut Shape,
        target: &str,
        file: &str,
        depth: usize,
    ) -> Result<(), String> {
        let (named, pointer) = target.split_once('#').unwrap_or((target, ""));
        let file = if named.is_empty() { file } else { named };
        let root = if file == COMMON_TYPES { self.common } else { self.document };
        let schema =
            root.pointer(pointer).ok_or_else(|| format!("the $ref {target:?} leads nowhere"))?;
        let key = format!("{file}#{pointer}");

        if let Some((_, met_at)) = self.following.iter().find(|(other, _)| *other == key) {
            if *met_at == depth {
                return Err(format!("the $ref {target:?} leads only to itself"));
            }
            shape.recursion = Some(key.clone());
            self.recursive.entry(key).or_default();
            return Ok(());
        }
        if self.following.len() == 64 {
            return Err("its $refs are nested more than 64 deep".to_owned());
        }
        self.following.push((key.clone(), depth));
        match pointer.strip_prefix("/$defs/").and_then(Kind::named) {
            // Some catalogs carry their own copies of the common types, so the name decides.
            Some(kind) => {
                shape.kind = Some(kind);
                if file == COMMON_TYPES && !matches!(kind, Kind::Dynamic(_)) {
                    self.fold(shape, schema, file, depth)?;
                }
            }
            None => self.fold(shape, schema, file, depth)?,
        }
        if self.recursive.contains_key(&key) {
            let mut own = Shape::default();
            self.fold(&mut own, schema, file, depth)?;
            self.recursive.insert(key, own);
        }
        self.following.pop();
        Ok(())
    }

    fn fold(
        &mut self,
        shape: &mut Shape,
        schema: &Value,
        file: &str,
        depth: usize,
    ) -> Result<(), String> {
        self.budget =
            self.budget.checked_sub(1).ok_or("its $refs unfold into too large a schema")?;
        let list = |keyword: &str| schema[keyword].as_array().into_iter().flatten();

        // What a schema says itself comes before what it refers to.
        read_annotations(shape, schema)?;
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let child = shape.properties.entry(key.clone()).or_default();
            self.fold(child, property, file, depth + 1)?;
            if is_named_like_url(key) && child.options.is_empty() {
                child.marks.url.get_or_insert(true);
            }
        }
        let patterned =
            schema["patternProperties"].as_object().into_iter().flat_map(|p| p.values());
        let others =
            ["items", "additionalProperties", "unevaluatedProperties"].map(|key| &schema[key]);
        for rest in others.into_iter().chain(patterned).filter(|rest| rest.is_object()) {
            self.fold(shape.rest.get_or_insert_default(), rest, file, depth + 1)?;
        }
        for (index, item) in list("prefixItems").enumerate() {
            self.fold(
                shape.properties.entry(index.to_string()).or_default(),
                item,
                file,
                depth + 1,
            )?;
        }
        let dependent = schema["dependentSchemas"].as_object().into_iter().flat_map(|d| d.values());
        let branches = ["then", "else"].into_iter().filter_map(|keyword| schema.get(keyword));
        // A choice of which properties are required gives none of them another meaning. As
        // alternatives, its branches would have the whole value read again as undeclared.
        let only_requires = |branch: &Value| {
            branch.as_object().is_some_and(|keys| keys.len() == 1 && keys.contains_key("required"))
        };
        let choices = ["oneOf", "anyOf"].into_iter().filter(|name| !list(name).all(only_requires));
        for branch in choices.flat_map(list).chain(branches).chain(dependent) {
            let mut alternative = Shape::default();
            self.fold(&mut alternative, branch, file, depth)?;
            shape.alternatives.push(alternative);
        }
        if let Some(target) = schema["$ref"].as_str() {
            self.follow(shape, target, file, depth)?;
        }
        list("allOf").try_for_each(|part| self.fold(shape, part, file, depth))
    }
}

fn read_annotations(shape: &mut Shape, schema: &Value) -> Result<(), String> {
    let marks = &mut shape.marks;
    for (keyword, mark) in [
        ("x-url", &mut marks.url),
        ("x-editable", &mut marks.editable),
        ("x-markdown", &mut marks.markdown),
        ("x-regex", &mut marks.regex),
        ("x-withheld", &mut marks.withheld),
    ] {
        if let Some(value) = schema.get(keyword) {
            mark.get_or_insert(value.as_bool().ok_or(format!("{keyword} must be true or false"))?);
        }
    }
    if matches!(schema["format"].as_str(), Some("uri" | "uri-reference" | "iri" | "iri-reference"))
    {
        marks.url.get_or_insert(true);
    }

    let strings = |keyword: &str| {
        let mut found = Vec::new();
        crate::data::each_string(&schema[keyword], &mut |text| found.push(text.to_owned()));
        found
    };
    if shape.types.is_empty() {
        shape.types = strings("type");
    }
    if shape.options.is_empty() {
        shape.options.extend(schema["enum"].as_array().into_iter().flatten().cloned());
        shape.options.extend(schema.get("const").cloned());
    }
    shape.required.extend(strings("required"));
    shape.description = shape.description.take().or(strings("description").pop());
    for keyword in NOTES {
        if let Some(value) = schema.get(keyword) {
            shape.notes.entry(keyword).or_insert(value.clone());
        }
    }
    Ok(())
}

/// An author who forgets `x-url` should get a refused URL, not a leak.
fn is_named_like_url(key: &str) -> bool {
    matches!(key, "url" | "urls" | "uri" | "src" | "href")
        || ["Url", "Urls", "URL", "Uri", "Src", "Href", "_url", "_urls"]
            .iter()
            .any(|end| key.ends_with(end))
}
