//! An OpenAPI document. It is walked as plain JSON, because the typed libraries each read only
//! one of 3.0 and 3.1, and drop schema keywords that they do not know.

use std::collections::VecDeque;
use std::fmt;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;

const METHODS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];
/// Ends a walk through references that lead in a circle.
const MOST_HOPS: usize = 64;

pub(super) struct Document(Value);

/// One method of one path.
#[derive(Clone, Copy)]
pub(super) struct Operation<'d> {
    /// In lower case.
    pub method: &'d str,
    pub path: &'d str,
    pub definition: &'d Value,
    path_item: &'d Value,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, String> {
        let root: Value = match text.trim_start().starts_with('{') {
            true => serde_json::from_str(text).map_err(|e| format!("it is not valid JSON: {e}"))?,
            false => from_yaml(text).map_err(|e| format!("it is not valid YAML: {e}"))?,
        };
        // YAML reads an unquoted 3.1 as a number.
        let version = root["openapi"].to_string().replace('"', "");
        if version.starts_with("3.0") || version.starts_with("3.1") {
            return Ok(Self(root));
        }
        Err(match (root.get("openapi"), root.get("swagger")) {
            (Some(_), _) => format!("it is OpenAPI {version}, and only 3.0 and 3.1 are read"),
            (_, Some(_)) => "it is Swagger 2.0. Convert it with `npx swagger2openapi`".into(),
            _ => "it is not an OpenAPI document, since it has no `openapi` field".into(),
        })
    }

    pub fn operations(&self) -> Result<Vec<Operation<'_>>, String> {
        let mut operations = Vec::new();
        for (path, item) in entries(&self.0["paths"]).filter(|(path, _)| path.starts_with('/')) {
            let path_item = self.resolve(item)?;
            let methods = entries(path_item).filter(|(method, _)| METHODS.contains(method));
            operations.extend(methods.map(|(method, definition)| Operation {
                method,
                path,
                definition,
                path_item,
            }));
        }
        Ok(operations)
    }

    /// The operation's own parameters, and those of its path that it does not replace.
    pub fn parameters<'d>(&'d self, operation: Operation<'d>) -> Result<Vec<&'d Value>, String> {
        let mut parameters = IndexMap::new();
        for holder in [operation.path_item, operation.definition] {
            for parameter in items(&holder["parameters"]) {
                let parameter = self.resolve(parameter)?;
                let key = (parameter["in"].as_str(), parameter["name"].as_str());
                parameters.insert(key, parameter);
            }
        }
        Ok(parameters.into_values().collect())
    }

    /// The names under which the API takes a key in this place, `header` or `query`.
    pub fn api_keys(&self, place: &str) -> Vec<&str> {
        let schemes = entries(&self.0["components"]["securitySchemes"]);
        let schemes = schemes.filter_map(|(_, scheme)| self.resolve(scheme).ok());
        schemes.filter(|scheme| scheme["in"] == place).filter_map(|s| s["name"].as_str()).collect()
    }

    /// What a `$ref` points to.
    pub fn target(&self, reference: &str) -> Result<&Value, String> {
        let pointer = reference.strip_prefix('#').ok_or_else(|| {
            format!(
                "`{reference}` is in another file. Join the files with `npx @redocly/cli bundle`"
            )
        })?;
        let target = self.0.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        target.ok_or_else(|| format!("the document has nothing at `{reference}`"))
    }

    /// The value itself, or the end of the `$ref`s that start there.
    pub fn resolve<'d>(&'d self, start: &'d Value) -> Result<&'d Value, String> {
        let mut value = start;
        for _ in 0..MOST_HOPS {
            match value["$ref"].as_str() {
                Some(reference) => value = self.target(reference)?,
                None => return Ok(value),
            }
        }
        Err(format!("the reference {} leads only to itself", start["$ref"]))
    }

    /// The schemas that all apply to a value, through `$ref` and `allOf`.
    pub fn parts<'d>(&'d self, schema: &'d Value) -> Vec<&'d Value> {
        let (mut parts, mut waiting) = (Vec::<&Value>::new(), VecDeque::from([schema]));
        while let Some(part) = waiting.pop_front() {
            if parts.len() < MOST_HOPS && !parts.iter().any(|seen| std::ptr::eq(*seen, part)) {
                parts.push(part);
                waiting.extend(part["$ref"].as_str().and_then(|to| self.target(to).ok()));
                waiting.extend(items(&part["allOf"]));
            }
        }
        parts
    }

    /// The properties that any of a schema's [parts](Self::parts) declares.
    pub fn properties<'d>(&'d self, schema: &'d Value) -> IndexMap<&'d str, &'d Value> {
        self.parts(schema).into_iter().flat_map(|part| entries(&part["properties"])).collect()
    }

    /// Whether a schema has a mark such as `readOnly`.
    pub fn is_marked(&self, schema: &Value, mark: &str) -> bool {
        self.parts(schema).iter().any(|part| part[mark] == true)
    }
}

impl<'d> Operation<'d> {
    pub fn id(&self) -> Option<&'d str> {
        self.definition["operationId"].as_str()
    }

    /// Whether the config means this operation by `name`.
    pub fn is_called(&self, name: &str) -> bool {
        let is_route = |(method, path): (&str, &str)| {
            method.eq_ignore_ascii_case(self.method) && path.trim() == self.path
        };
        self.id() == Some(name) || name.trim().split_once(' ').is_some_and(is_route)
    }
}

impl fmt::Display for Operation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method.to_uppercase(), self.path)
    }
}

/// By way of YAML's own values, which take `200:` as a key and `<<:` as a merge.
fn from_yaml(text: &str) -> anyhow::Result<Value> {
    let mut yaml: serde_norway::Value = serde_norway::from_str(text)?;
    yaml.apply_merge()?;
    Ok(serde_json::to_value(yaml)?)
}

pub(super) fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A media type without its parameters.
pub(super) fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_lowercase()
}

pub(super) fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// The entry of a `content` map that takes JSON. Generators write `*/*` for it too.
pub(super) fn json_content(content: &Value) -> Option<(&str, &Value)> {
    let find = |fits: fn(&str) -> bool| entries(content).find(|(media_type, _)| fits(media_type));
    let plain = find(|media_type| essence(media_type) == "application/json");
    let (media_type, entry) = plain.or_else(|| find(is_json)).or_else(|| find(|t| t == "*/*"))?;
    Some((if media_type.contains('*') { "application/json" } else { media_type }, entry))
}
