//! A reply's schema in a line that a model reads cheaply: `{items: [{id: string}], total: integer}`.

use serde_json::Value;
use surfaced_shared::json::abridge;

use super::document::{Document, items};

const MOST_BYTES: usize = 1200;
const MOST_LEVELS: usize = 4;
const MOST_ENUM_VALUES: usize = 8;

/// As deep as fits. Of a very wide object it gives only the names.
pub(super) fn describe(document: &Document, schema: &Value) -> String {
    let write = |levels, has_types| {
        let mut writer = Writer { document, has_types, text: String::new(), open: Vec::new() };
        writer.value(schema, levels);
        writer.text
    };
    let attempts = (1..=MOST_LEVELS).rev().flat_map(|levels| [(levels, true), (levels, false)]);
    let mut texts = attempts.map(|(levels, has_types)| write(levels, has_types));
    texts
        .find(|text| text.len() <= MOST_BYTES)
        .unwrap_or_else(|| abridge(&write(1, false), MOST_BYTES))
}

struct Writer<'d> {
    document: &'d Document,
    has_types: bool,
    text: String,
    /// The schemas that are being written, so that a circle is written once.
    open: Vec<&'d Value>,
}

impl<'d> Writer<'d> {
    fn value(&mut self, schema: &'d Value, levels: usize) {
        let target = self.document.resolve(schema).unwrap_or(schema);
        if self.text.len() > MOST_BYTES || self.open.iter().any(|open| std::ptr::eq(*open, target))
        {
            return self.text.push('…');
        }
        self.open.push(target);
        let (parts, properties) = (self.document.parts(schema), self.document.properties(schema));
        let keyword = |name: &str| parts.iter().find_map(|part| part.get(name));
        if !properties.is_empty() {
            self.object(properties, levels);
        } else if let Some(item) = keyword("items") {
            self.text.push('[');
            self.value(item, levels);
            self.text.push(']');
        } else if let Some(branches) = keyword("oneOf").or(keyword("anyOf")) {
            for (index, branch) in items(branches).enumerate() {
                self.text.push_str(if index > 0 { "|" } else { "" });
                self.value(branch, levels);
            }
        } else {
            let values = keyword("enum").filter(|values| items(values).count() <= MOST_ENUM_VALUES);
            let is_moment =
                |format: &&Value| format.as_str().is_some_and(|f| f.starts_with("date"));
            let words = match (values, keyword("format").filter(is_moment).or(keyword("type"))) {
                (Some(values), _) => items(values).map(Value::to_string).collect(),
                (_, Some(Value::String(name))) => vec![name.clone()],
                (_, Some(names)) => {
                    items(names).map(|n| n.as_str().unwrap_or("null").into()).collect()
                }
                _ => vec!["any".into()],
            };
            self.text.push_str(&words.join("|"));
        }
        self.open.pop();
    }

    fn object(&mut self, mut properties: indexmap::IndexMap<&str, &'d Value>, levels: usize) {
        if levels == 0 {
            return self.text.push_str("{…}");
        }
        properties.retain(|_, property| !self.document.is_marked(property, "writeOnly"));
        self.text.push('{');
        for (index, (name, property)) in properties.into_iter().enumerate() {
            self.text.extend([if index > 0 { ", " } else { "" }, name]);
            let after_name = self.text.len();
            self.text.push_str(": ");
            self.value(property, levels - 1);
            let has_fields = self.text[after_name..].replace("{…}", "").contains('{');
            if !self.has_types && !has_fields {
                self.text.truncate(after_name);
            }
        }
        self.text.push('}');
    }
}

#[test]
fn a_shape_ends_at_a_circle_and_keeps_the_names_of_a_wide_object() {
    use serde_json::json;
    let folder = json!({ "$ref": "#/components/schemas/Folder" });
    let wide: Value = (0..100).map(|n| (format!("f{n}"), json!({ "type": "integer" }))).collect();
    let root = json!({ "openapi": "3.1.0", "components": { "schemas": { "Folder": { "properties": {
        "kind": { "enum": ["own", "shared"] },
        "made": { "type": "string", "format": "date" },
        "size": { "type": ["integer", "null"] },
        "pin": { "type": "string", "writeOnly": true },
        "inside": { "items": folder },
    }}}}});
    let document = Document::parse(&root.to_string()).unwrap();

    assert_eq!(
        describe(&document, &json!({ "items": folder })),
        r#"[{kind: "own"|"shared", made: date, size: integer|null, inside: […]}]"#
    );
    let page = json!({ "properties": { "data": { "items": { "properties": wide } } } });
    let shape = describe(&document, &page);
    assert!(shape.starts_with("{data: [{f0, f1, ") && shape.ends_with("f99}]}"), "{shape}");
}
