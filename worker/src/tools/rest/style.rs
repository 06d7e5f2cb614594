//! Writes a value in the style that its parameter declares. Whatever is in a URL is
//! percent-encoded before the style's own marks are added, so a value stays one value.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "camelCase")]
pub(super) enum Kind {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    DeepObject,
    /// For a parameter that has `content` in place of a style.
    Json,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    pub kind: Kind,
    pub explode: bool,
}

impl Style {
    pub const JSON: Self = Self { kind: Kind::Json, explode: false };

    /// Of a parameter, or of a form field's `encoding`.
    pub fn of(declaration: &Value, usual: Kind) -> Result<Self, String> {
        if declaration.get("content").is_some() {
            return Ok(Self::JSON);
        }
        let kind = match declaration["style"].as_str() {
            Some(name) => name.parse().map_err(|_| format!("there is no style `{name}`"))?,
            None => usual,
        };
        Ok(Self { kind, explode: declaration["explode"].as_bool().unwrap_or(kind == Kind::Form) })
    }

    /// Whether an object's own keys become names in the query.
    pub fn spreads_keys(self) -> bool {
        self.explode && !matches!(self.kind, Kind::DeepObject | Kind::Json)
    }

    pub fn in_path(self, name: &str, value: &Value) -> String {
        let name = encode(name);
        match (self.kind, self.explode, value) {
            (Kind::Label, true, _) => format!(".{}", self.pieces(value, encode).join(".")),
            (Kind::Label, ..) => format!(".{}", self.pieces(value, encode).join(",")),
            (Kind::Matrix, true, Value::Object(_)) => {
                format!(";{}", self.pieces(value, encode).join(";"))
            }
            (Kind::Matrix, true, _) => {
                self.pieces(value, encode).iter().map(|piece| format!(";{name}={piece}")).collect()
            }
            (Kind::Matrix, ..) => format!(";{name}={}", self.pieces(value, encode).join(",")),
            _ => self.pieces(value, encode).join(","),
        }
    }

    pub fn in_header(self, value: &Value) -> String {
        self.pieces(value, str::to_owned).join(",")
    }

    /// Each `name=value` of a query or a form.
    pub fn pairs(self, name: &str, value: &Value) -> Result<Vec<String>, String> {
        let (key, pieces) = (encode(name), self.pieces(value, encode));
        let delimiter = match self.kind {
            Kind::DeepObject => return deep_pairs(&key, value),
            _ if self.explode && value.is_object() => return Ok(pieces),
            _ if self.explode => return Ok(pieces.iter().map(|p| format!("{key}={p}")).collect()),
            Kind::SpaceDelimited => "%20",
            Kind::PipeDelimited => "%7C",
            _ => ",",
        };
        // These two delimiters are encoded themselves, so nothing tells them from a value's own.
        if !value.is_string() && pieces.iter().any(|piece| piece.contains(delimiter)) {
            return Err(format!("An item of `{name}` holds the character that separates them."));
        }
        Ok(vec![format!("{key}={}", pieces.join(delimiter))])
    }

    /// A list's items, an object's fields, or the one value.
    fn pieces(self, value: &Value, escape: fn(&str) -> String) -> Vec<String> {
        match value {
            _ if self.kind == Kind::Json => vec![escape(&value.to_string())],
            Value::Array(items) => items.iter().map(|item| escape(&text(item))).collect(),
            Value::Object(fields) => {
                let pairs = fields.iter().map(|(key, field)| [escape(key), escape(&text(field))]);
                match self.explode {
                    true => pairs.map(|pair| pair.join("=")).collect(),
                    false => pairs.flatten().collect(),
                }
            }
            _ => vec![escape(&text(value))],
        }
    }
}

/// `a[b][0]=1`. OpenAPI defines one level, and the APIs that use this style nest it so.
fn deep_pairs(key: &str, value: &Value) -> Result<Vec<String>, String> {
    let inner: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, v)| (name.clone(), v)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(n, v)| (n.to_string(), v)).collect(),
        _ => return Ok(vec![format!("{key}={}", encode(&text(value)))]),
    };
    let mut pairs = Vec::new();
    for (name, value) in inner {
        // Servers decode a key before they split it.
        if name.contains(['[', ']']) {
            return Err(format!("The key `{name}` may not hold a square bracket."));
        }
        pairs.extend(deep_pairs(&format!("{key}%5B{}%5D", encode(&name)), value)?);
    }
    Ok(pairs)
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        // A schema takes 5.0 for an integer, and a server's parser does not.
        _ if value.is_f64() => value.as_f64().unwrap_or_default().to_string(),
        _ => value.to_string(),
    }
}

fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

#[test]
fn each_style_is_written_as_openapi_defines_it() {
    use serde_json::json;
    let values = [json!("a/b"), json!([1, 2.0]), json!({ "x": 1, "y": "&" })];
    for (kind, explode, written) in [
        (Kind::Simple, false, ["a%2Fb", "1,2", "x,1,y,%26"]),
        (Kind::Simple, true, ["a%2Fb", "1,2", "x=1,y=%26"]),
        (Kind::Label, false, [".a%2Fb", ".1,2", ".x,1,y,%26"]),
        (Kind::Label, true, [".a%2Fb", ".1.2", ".x=1.y=%26"]),
        (Kind::Matrix, false, [";v=a%2Fb", ";v=1,2", ";v=x,1,y,%26"]),
        (Kind::Matrix, true, [";v=a%2Fb", ";v=1;v=2", ";x=1;y=%26"]),
        (Kind::Form, false, ["v=a%2Fb", "v=1,2", "v=x,1,y,%26"]),
        (Kind::Form, true, ["v=a%2Fb", "v=1&v=2", "x=1&y=%26"]),
        (Kind::SpaceDelimited, false, ["v=a%2Fb", "v=1%202", "v=x%201%20y%20%26"]),
        (Kind::PipeDelimited, false, ["v=a%2Fb", "v=1%7C2", "v=x%7C1%7Cy%7C%26"]),
        (Kind::DeepObject, true, ["v=a%2Fb", "v%5B0%5D=1&v%5B1%5D=2", "v%5Bx%5D=1&v%5By%5D=%26"]),
    ] {
        let style = Style { kind, explode };
        let write = |value| match kind {
            Kind::Simple | Kind::Label | Kind::Matrix => style.in_path("v", value),
            _ => style.pairs("v", value).unwrap().join("&"),
        };
        assert_eq!(values.each_ref().map(write), written, "{style:?}");
    }
    assert_eq!(Style::JSON.pairs("v", &json!(["a"])).unwrap(), ["v=%5B%22a%22%5D"]);
    let style = |kind| Style { kind, explode: false };
    assert!(style(Kind::PipeDelimited).pairs("v", &json!(["a|b"])).is_err());
    assert!(style(Kind::DeepObject).pairs("v", &json!({ "a][b": 1 })).is_err());
}
