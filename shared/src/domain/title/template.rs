//! A configured title, such as `Refund {amount_cents:EUR/100} on invoice {invoice_id}`.

use serde_json::Value;

use super::format::Format;
use super::names::INTENT;
use super::text;

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('\'', '\''), ('‘', '’'), ('„', '“'), ('«', '»'), ('「', '」')];

pub(super) struct Template(Vec<Part>);

enum Part {
    Text(String),
    Argument { pointer: String, format: Option<Format> },
}

impl Template {
    pub fn parse(template: &str, schema: &Value) -> Result<Self, String> {
        if template.trim().is_empty() {
            return Err("it is empty".into());
        }
        if template.contains(char::is_control) {
            return Err("it must be one line".into());
        }
        let (mut parts, mut rest) = (Vec::new(), template);
        while let Some(at) = rest.find(['{', '}']) {
            parts.push(Part::Text(rest[..at].into()));
            let (brace, after) = rest[at..].split_at(1);
            rest = if let Some(after) = after.strip_prefix(brace) {
                parts.push(Part::Text(brace.into()));
                after
            } else if brace == "}" {
                return Err("a `}` closes nothing. Write `}}` for the character".into());
            } else {
                let unclosed = || format!("`{{{after}` is not closed with `}}`");
                let (reference, after) = after.split_once('}').ok_or_else(unclosed)?;
                let part = argument(reference, schema);
                parts.push(part.map_err(|problem| format!("`{{{reference}}}`: {problem}"))?);
                after
            };
        }
        parts.push(Part::Text(rest.into()));
        Ok(Self(parts))
    }

    pub fn fill(&self, arguments: &Value) -> String {
        let filled = self.0.iter().enumerate().map(|(index, part)| match part {
            Part::Text(text) => text.clone(),
            Part::Argument { pointer, format } => {
                let Some(value) = arguments.pointer(pointer) else { return "(not given)".into() };
                match format.as_ref().map(|format| format.apply(value)) {
                    Some(Some(formatted)) => formatted,
                    _ if self.is_in_quotes(index) => text::within_quotes(value),
                    Some(None) => text::always_quoted(value),
                    None => text::quoted(value),
                }
            }
        });
        filled.collect()
    }

    pub fn format_at(&self, wanted: &str) -> Option<&Format> {
        self.0.iter().find_map(|part| match part {
            Part::Argument { pointer, format } if pointer == wanted => format.as_ref(),
            _ => None,
        })
    }

    /// Whether the template's own words put quotes right around this part, or around a phrase
    /// that holds it. A straight or single mark further off may be an inch or an apostrophe.
    fn is_in_quotes(&self, index: usize) -> bool {
        let words = |parts: &[Part]| -> String {
            let texts = parts.iter().map(|part| match part {
                Part::Text(text) => text.as_str(),
                Part::Argument { .. } => "{}",
            });
            texts.collect()
        };
        let (before, after) = (words(&self.0[..index]), words(&self.0[index + 1..]));
        let is_around = |&(open, close): &(char, char)| {
            let is_open = open != close || before.matches(open).count() % 2 == 1;
            is_open && before.ends_with(open) && after.starts_with(close)
        };
        let is_in_phrase = before.rfind('“') > before.rfind('”')
            && after.find('”').is_some_and(|end| !after[..end].contains('“'));
        is_in_phrase || QUOTES.iter().any(is_around)
    }
}

fn argument(reference: &str, schema: &Value) -> Result<Part, String> {
    let (path, format) = match reference.split_once(':') {
        Some((path, format)) => (path.trim(), Some(Format::parse(format.trim())?)),
        None => (reference.trim(), None),
    };
    if path.split('/').any(str::is_empty) {
        return Err("it names no argument".into());
    }
    if path == INTENT {
        return Err("a title may not hold the agent's own words".into());
    }
    let declared = schema_at(schema, path)?;
    if let Some((format, kind)) = format.as_ref().zip(declared["type"].as_str())
        && !format.takes(kind)
    {
        return Err(format!("that format cannot show an argument of the type {kind}"));
    }
    Ok(Part::Argument { pointer: format!("/{path}"), format })
}

/// The schema of an argument such as `address/city`. Null if the schema does not say what lies there.
pub(in crate::domain) fn schema_at<'s>(schema: &'s Value, path: &str) -> Result<&'s Value, String> {
    path.split('/').try_fold(schema, schema_of_part)
}

fn schema_of_part<'s>(schema: &'s Value, name: &str) -> Result<&'s Value, String> {
    if schema["type"] == "array" && name.parse::<usize>().is_ok() {
        return Ok(&schema["items"]);
    }
    let may_declare_more = ["$ref", "allOf", "anyOf", "oneOf", "patternProperties"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some());
    match schema["properties"].as_object() {
        Some(declared) if !declared.contains_key(name) && !may_declare_more => {
            let known = Vec::from_iter(declared.keys().map(String::as_str)).join(", ");
            Err(format!("the input schema has no `{name}`. It has: {known}"))
        }
        _ => Ok(&schema["properties"][name]),
    }
}
