//! Makes an operation's request from the arguments of a call.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use reqwest::Method;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use url::{Url, form_urlencoded};
use uuid::Uuid;

use super::document::{entries, items};
use super::style::{Kind, Style};

/// The argument that holds the body.
pub(super) const BODY: &str = "body";
pub(super) const FORM: &str = "application/x-www-form-urlencoded";

pub(super) struct RequestTemplate {
    pub method: Method,
    pub base_url: Url,
    /// Such as `/invoices/{id}`.
    pub path: String,
    /// The paths of other operations that an argument could spell, such as `/invoices/export`.
    pub rival_paths: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// The names, in lower case, that an object's keys may not take in the query.
    pub taken_query_names: Vec<String>,
    /// The same for the fields of a form, which many servers merge with the query.
    pub taken_form_names: Vec<String>,
    /// The API's own names for `Idempotency-Key`.
    pub idempotency_headers: Vec<HeaderName>,
    pub body: Option<Body>,
}

pub(super) struct Parameter {
    /// What the agent calls it.
    pub argument: String,
    /// What the API calls it.
    pub name: String,
    pub place: Place,
    pub style: Style,
}

#[derive(PartialEq)]
pub(super) enum Place {
    Path,
    Query,
    Header(HeaderName),
}

pub(super) enum Body {
    /// With its media type.
    Json(HeaderValue),
    /// With the styles that its fields declare.
    Form(BTreeMap<String, Style>),
}

pub(super) struct Request {
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
}

impl RequestTemplate {
    /// The error tells the agent what is wrong with its arguments.
    pub fn fill(&self, arguments: &Value, step_id: Uuid) -> Result<Request, String> {
        let mut url = self.base_url.clone();
        let prefix = self.base_url.path().trim_end_matches('/');
        url.set_path(&format!("{prefix}{}", self.fill_path(arguments)?));
        let query = self.fill_query(arguments)?;
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));

        let mut headers = HeaderMap::new();
        let mut add = |name: &HeaderName, text: String| {
            let value = HeaderValue::try_from(text);
            let value = value.map_err(|_| format!("`{name}` may hold no control character."))?;
            headers.insert(name, value);
            Ok::<_, String>(())
        };
        for (parameter, value) in self.given(arguments) {
            if let Place::Header(name) = &parameter.place {
                add(name, parameter.style.in_header(value))?;
            }
        }
        self.idempotency_headers.iter().try_for_each(|name| add(name, step_id.to_string()))?;

        let body = match (&self.body, arguments.get(BODY)) {
            (Some(Body::Json(media_type)), Some(body)) => {
                // Laravel and others take the method from a JSON body too.
                if let Some((key, _)) =
                    entries(body).find(|(key, _)| key.eq_ignore_ascii_case("_method"))
                {
                    return Err(format!("`{BODY}` may not hold the key `{key}`."));
                }
                headers.insert(CONTENT_TYPE, media_type.clone());
                Some(body.to_string())
            }
            (Some(Body::Form(styles)), Some(body)) => {
                headers.insert(CONTENT_TYPE, HeaderValue::from_static(FORM));
                Some(self.fill_form(styles, body)?)
            }
            _ => None,
        };
        // Some servers answer 411 to a POST that does not say it is empty.
        if body.as_ref().is_none_or(String::is_empty) && !self.method.is_safe() {
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        Ok(Request { url, headers, body })
    }

    fn given<'a>(
        &'a self,
        arguments: &'a Value,
    ) -> impl Iterator<Item = (&'a Parameter, &'a Value)> {
        let values = self.parameters.iter().map(|p| (p, &arguments[&p.argument]));
        values.filter(|(_, value)| !value.is_null())
    }

    fn fill_path(&self, arguments: &Value) -> Result<String, String> {
        let mut path = self.path.clone();
        for Parameter { argument, name, style, .. } in
            self.parameters.iter().filter(|parameter| parameter.place == Place::Path)
        {
            let text = style.in_path(name, &arguments[argument]);
            // No encoding protects these. A URL's parser reads `%2E%2E` as `..`, a proxy may decode
            // `%2F` before it resolves the dots, and Java's servers read `..;` as `..`.
            let decoded = percent_decode_str(&text).decode_utf8_lossy();
            let climbs = |part: &str| matches!(part.split(';').next(), Some("." | ".."));
            if decoded.trim_matches(['/', '\\']).is_empty()
                || decoded.split(['/', '\\']).any(climbs)
            {
                return Err(format!(
                    "`{argument}` is part of a path, so it may not be empty, or have `.` or `..` \
                     as a segment."
                ));
            }
            path = path.replace(&format!("{{{name}}}"), &text);
        }
        match self.rival_paths.iter().find(|rival| fits(&path, rival)) {
            Some(rival) => {
                Err(format!("These arguments spell {rival}, which is another operation."))
            }
            None => Ok(path),
        }
    }

    fn fill_query(&self, arguments: &Value) -> Result<String, String> {
        let mut pairs = Vec::from_iter(self.base_url.query().map(String::from));
        for (Parameter { argument, name, place, style }, value) in self.given(arguments) {
            if *place != Place::Query {
                continue;
            }
            let is_taken = |key: &str| {
                let stem = key.split('[').next().unwrap_or_default().to_lowercase();
                !key.eq_ignore_ascii_case(name)
                    && [stem, key.to_lowercase()].iter().any(|k| self.taken_query_names.contains(k))
            };
            if let Some((key, _)) =
                entries(value).find(|(k, _)| style.spreads_keys() && is_taken(k))
            {
                return Err(format!("`{argument}` may not hold the key `{key}`."));
            }
            pairs.extend(style.pairs(name, value)?);
        }
        Ok(pairs.join("&"))
    }

    fn fill_form(&self, styles: &BTreeMap<String, Style>, body: &Value) -> Result<String, String> {
        let text = form(styles, body)?;
        let is_taken = |key: &str| {
            let stem = key.split('[').next().unwrap_or_default().trim_start().to_lowercase();
            // PHP reads `.method` as `_method`.
            [stem.replace(['.', ' '], "_"), stem].iter().any(|k| self.taken_form_names.contains(k))
        };
        if let Some((key, _)) = form_urlencoded::parse(text.as_bytes()).find(|(k, _)| is_taken(k)) {
            return Err(format!("`{BODY}` may not hold the key `{key}`."));
        }
        Ok(text)
    }
}

/// Whether a server could route `path` to `template`.
pub(super) fn fits(path: &str, template: &str) -> bool {
    let (given, wanted) = (path.split('/'), template.split('/'));
    given.clone().count() == wanted.clone().count()
        && given.zip(wanted).all(|(given, wanted)| match wanted.split_once('{') {
            Some((before, rest)) => {
                given.starts_with(before) && given.ends_with(rest.rsplit('}').next().unwrap_or(""))
            }
            None => given.eq_ignore_ascii_case(wanted),
        })
}

fn form(styles: &BTreeMap<String, Style>, body: &Value) -> Result<String, String> {
    if !body.is_object() {
        return Err(format!("`{BODY}` is a form, so it must be an object."));
    }
    let mut pairs = Vec::new();
    for (name, value) in entries(body) {
        // OpenAPI's default for a field that is not plain is JSON.
        let usual = match value.is_object() || items(value).any(Value::is_object) {
            true => Style::JSON,
            false => Style { kind: Kind::Form, explode: true },
        };
        pairs.extend(styles.get(name).unwrap_or(&usual).pairs(name, value)?);
    }
    Ok(pairs.join("&"))
}
