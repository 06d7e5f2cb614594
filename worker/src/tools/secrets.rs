//! The credentials of a tool, and keeping them out of what it says.

use std::collections::BTreeMap;
use std::mem::take;

use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use surfaced_shared::config::{ConfigError, secret};

use super::ToolOutput;

/// The most of a tool's own words that an error carries.
const DETAIL_BYTES: usize = 2048;
const HIDDEN: &str = "[secret]";

/// The secrets that one tool or server is given.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn read(&mut self, setting: &str, variable: &str) -> Result<String, ConfigError> {
        let value = secret(setting, variable)?;
        self.add(&value);
        Ok(value)
    }

    /// These and more, for one call.
    pub(super) fn and<'a>(&self, more: impl Iterator<Item = &'a str>) -> Self {
        let mut all = self.clone();
        more.for_each(|value| all.add(value));
        all
    }

    pub(crate) fn add_all(&mut self, others: &Self) {
        others.0.iter().for_each(|value| self.add(value));
    }

    pub(crate) fn add(&mut self, value: &str) {
        // Word by word, since a tool may quote a token without its `Bearer`. Hiding short words
        // would only garble the text.
        for word in value.split_whitespace() {
            // A server may decode a cookie before it quotes it, and PHP's JSON escapes slashes.
            for plain in [word, &percent_decode_str(word).decode_utf8_lossy()] {
                for form in [plain.to_owned(), plain.replace('/', "\\/")] {
                    if form.len() >= 8 && !self.0.contains(&form) {
                        self.0.push(form);
                    }
                }
            }
        }
    }

    pub fn headers(
        &mut self,
        setting: &str,
        variables: &BTreeMap<String, String>,
    ) -> Result<HeaderMap, ConfigError> {
        let mut headers = HeaderMap::new();
        for (name, variable) in variables {
            let setting = format!("{setting}.headers_env.{name}");
            let value = HeaderValue::from_str(self.read(&setting, variable)?.trim());
            let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), value) else {
                return Err(ConfigError(format!("{setting} does not make a valid header")));
            };
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }

    /// A tool's result, less any credential that it quotes.
    pub fn hide(&self, mut output: ToolOutput) -> ToolOutput {
        if let ToolOutput::Data(result) = &mut output {
            // A shorter value, such as an API's version, may well be honest data too.
            self.hide_in(result, 16);
        }
        output
    }

    /// The value, less even the short ones.
    pub(crate) fn without(&self, mut value: Value) -> Value {
        self.hide_in(&mut value, 0);
        value
    }

    fn hide_in(&self, result: &mut Value, shortest: usize) {
        let long = || self.0.iter().filter(|secret| secret.len() >= shortest);
        let is_quoted = |text: &String| long().any(|secret| text.contains(secret));
        let hide = |text: String| long().fold(text, |text, secret| text.replace(secret, HIDDEN));
        match result {
            Value::String(text) if is_quoted(text) => *text = hide(take(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item, shortest)),
            Value::Object(fields) => {
                if fields.keys().any(is_quoted) {
                    *fields = take(fields).into_iter().map(|(key, v)| (hide(key), v)).collect();
                }
                fields.values_mut().for_each(|field| self.hide_in(field, shortest));
            }
            _ => {}
        }
    }

    /// A tool's own words about a failure, made fit for the agent, the user and the log.
    pub fn redact(&self, text: &str) -> String {
        let hide = |text: String, secret: &String| text.replace(secret, HIDDEN);
        let mut text = self.0.iter().fold(text.trim().to_owned(), hide);
        text.truncate(text.floor_char_boundary(DETAIL_BYTES));
        text
    }
}

#[test]
fn a_secret_is_hidden_in_keys_and_in_values() {
    let (secret, json) =
        ("0123456789abcdef", |word: &str| serde_json::json!([{ word: [word, 1] }]));
    let hidden = Secrets(vec![secret.into()]).hide(ToolOutput::Data(json(secret)));
    assert_eq!(hidden, ToolOutput::Data(json(HIDDEN)));
}
