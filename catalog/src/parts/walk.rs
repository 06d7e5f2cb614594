//! One pass over a value beside its shape. It expects any value, valid or not.

use serde_json::{Map, Value};

use super::{Child, Input, Parts, Reading, Watch};
use crate::catalog::{Catalog, Kind, Marks, Schema, Shape, Type};
use crate::data;
use crate::expression::{self, Pattern};
use crate::limits::JSON_DEPTH;
use crate::problem::{Problem, Rule, quote};
use crate::urls::{Link, computed_markdown_links, markdown_links};

pub(super) struct Walk<'a> {
    catalog: &'a Catalog,
    pub parts: Parts,
    pub problems: Vec<Problem>,
    at: String,
    /// Whether the schema knows that a call stands here. If not, its faults are not the schema's.
    is_declared: bool,
    /// Whether this is an event's context, which a client sends back.
    is_in_context: bool,
}

impl<'a> Walk<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            parts: Parts::default(),
            problems: Vec::new(),
            at: String::new(),
            is_declared: true,
            is_in_context: false,
        }
    }

    pub fn over(mut self, schema: &Schema, value: &Value) -> (Parts, Vec<Problem>) {
        self.value(&schema.shape, value, Marks::default());
        // Picking an option writes it to the data, with no server in between to stop a URL.
        if !self.parts.inputs.is_empty() {
            self.inside("options", |walk| {
                for option in value["options"].as_array().into_iter().flatten() {
                    if let Some(text) = option.get("value").unwrap_or(option).as_str() {
                        walk.link(Link::Choice(text.to_owned()));
                        walk.markdown(&format!("[{text}"));
                    }
                }
            });
        }
        (self.parts, self.problems)
    }

    fn value(&mut self, shape: &Shape, value: &Value, outer: Marks) {
        let marks = shape.marks.within(outer);
        match shape.kind {
            Some(Kind::ComponentId) if self.at == "/id" => {}
            Some(Kind::ComponentId) => self.child(value, None),
            Some(Kind::ChildList) => match value {
                Value::Array(ids) => ids.iter().for_each(|id| self.child(id, None)),
                template => self.child(&template["componentId"], template["path"].as_str()),
            },
            Some(Kind::Dynamic(holds)) => self.dynamic(value, holds, marks),
            Some(Kind::Binding) => self.dynamic(value, Type::Any, marks),
            Some(Kind::Call) => self.call(value, None),
            Some(Kind::Action) => self.action(value),
            Some(Kind::Check) => {
                self.parts.checks.push(value.clone());
                let condition = &value["condition"];
                self.inside("condition", |walk| {
                    walk.dynamic(condition, Type::Boolean, Marks::default())
                });
            }
            None => self.plain(shape, value, marks),
        }
    }

    fn plain(&mut self, shape: &Shape, value: &Value, marks: Marks) {
        let recursion = shape.recursion.as_ref().and_then(|target| self.catalog.shapes.get(target));
        for other in
            shape.alternatives.iter().filter(|other| other.may_hold(value)).chain(recursion)
        {
            self.value(other, value, marks);
        }
        let is_whole = shape.alternatives.is_empty() && recursion.is_none();
        let field = |walk: &mut Self, key: &str, field: &Value| {
            walk.inside(key, |walk| match shape.child(key) {
                Some(shape) => walk.value(shape, field, marks),
                None if is_whole => walk.undeclared(field, marks),
                None => {}
            });
        };
        match value {
            Value::String(text) if is_whole || shape.marks.regex.is_some() => {
                self.literal(text, marks)
            }
            Value::Array(items) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| field(self, &index.to_string(), item));
            }
            Value::Object(_) if is_whole && shape.properties.is_empty() && shape.rest.is_none() => {
                self.undeclared(value, marks);
            }
            Value::Object(fields) => {
                if is_whole {
                    self.refuse_lookalikes(fields, |key| !shape.properties.contains_key(key));
                }
                fields.iter().for_each(|(key, value)| field(self, key, value));
            }
            _ => {}
        }
    }

    /// Renderers look for bindings and calls at any depth, also where the schema allows anything.
    fn undeclared(&mut self, value: &Value, marks: Marks) {
        let was_declared = std::mem::replace(&mut self.is_declared, false);
        self.dynamic(value, Type::Any, marks);
        self.is_declared = was_declared;
    }

    fn dynamic(&mut self, value: &Value, holds: Type, marks: Marks) {
        match value {
            Value::String(text) => self.literal(text, marks),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.inside(&index.to_string(), |walk| walk.undeclared(item, marks));
                }
            }
            Value::Object(_) if value["call"].is_string() => {
                self.call(value, Some(holds));
                self.computed(value, marks);
            }
            Value::Object(fields) => {
                self.refuse_lookalikes(fields, |_| true);
                if let Some(path) = value["path"].as_str() {
                    self.binding(value, path, holds, marks);
                }
                for (key, field) in
                    fields.iter().filter(|(key, _)| *key != "path" || !value["path"].is_string())
                {
                    self.inside(key, |walk| walk.undeclared(field, marks));
                }
            }
            _ => {}
        }
    }

    fn literal(&mut self, text: &str, marks: Marks) {
        if marks.url == Some(true) {
            self.link(Link::Url(text.to_owned()));
        }
        if marks.markdown == Some(true) {
            self.markdown(text);
        }
        if marks.regex == Some(true)
            && let Err(cause) = Pattern::parse(text)
        {
            self.problem(
                Rule::Function,
                format!("the pattern {} cannot be used: {cause}", quote(text)),
            );
        }
    }

    fn binding(&mut self, value: &Value, path: &str, holds: Type, marks: Marks) {
        self.path(path);
        if marks.editable == Some(true) {
            self.parts.inputs.push(Input { path: path.to_owned(), holds });
        }
        if marks.url == Some(true) {
            self.watch(if holds == Type::String { Reading::Url } else { Reading::Urls }, value);
        }
        if marks.markdown == Some(true) {
            self.watch(Reading::Markdown, value);
        }
    }

    /// What the user types changes a computed value with no server in between. So a URL in it must
    /// be safe for any data, not only for today's.
    fn computed(&mut self, call: &Value, marks: Marks) {
        if marks.markdown == Some(true) {
            computed_markdown_links(call).into_iter().for_each(|link| self.link(link));
            self.watch(Reading::Markdown, call);
        }
        if marks.url == Some(true) {
            let template =
                call["args"]["value"].as_str().filter(|_| call["call"] == "formatString");
            match template.and_then(|template| expression::parse_template(template).ok()).as_deref()
            {
                Some([Value::String(url)]) => self.link(Link::Url(url.clone())),
                Some([Value::String(start), ..]) => self.link(Link::Prefix(start.clone())),
                Some([only]) if only["path"].is_string() => self.watch(Reading::Url, only),
                _ => self.problem(
                    Rule::Url,
                    "a URL can be computed only by a formatString with a fixed start, such as \
                     \"/images/${id}.png\"; or bind the whole URL",
                ),
            }
        }
    }

    /// `wanted` is `None` where the call is made for its effect.
    fn call(&mut self, call: &Value, wanted: Option<Type>) {
        let Some(name) = call["call"].as_str() else { return };
        let rule = if self.is_declared { Rule::Schema } else { Rule::Function };
        let Some(function) = self.catalog.functions.get(name) else {
            let names = Vec::from_iter(self.catalog.functions.keys().cloned()).join(", ");
            return self
                .problem(rule, format!("unknown function {}; allowed: {names}", quote(name)));
        };
        for problem in function.problems(call) {
            let message = format!("in {name}(), {}", problem.message);
            self.problems.push(Problem { rule, message, ..problem }.at(&self.at));
        }
        match (function.shape.returns(), wanted.map(Type::return_type)) {
            ("void", Some(_)) => self.problem(
                Rule::Function,
                format!("{name}() returns nothing; use it only as an action's functionCall"),
            ),
            (returns, Some(wanted)) if returns != wanted && returns != "any" && wanted != "any" => {
                self.problem(
                    Rule::Function,
                    format!("{name}() returns a {returns}; expected a {wanted}"),
                );
            }
            _ => {}
        }
        // The server could not tell such a value from one that the client made up.
        if self.is_in_context && expression::is_left_to_client(name, &call["args"]) {
            self.problem(
                Rule::Function,
                format!("the server cannot check this {name}() in a context; bind the raw value"),
            );
        }
        self.inside("args", |walk| {
            let args = &call["args"];
            match function.shape.child("args") {
                Some(shape) => walk.value(shape, args, Marks::default()),
                None => walk.undeclared(args, Marks::default()),
            }
            if name == "formatString" {
                walk.inside("value", |walk| match &args["value"] {
                    Value::String(template) => walk.template(template),
                    bound => walk.watch(Reading::Template, bound),
                });
            }
        });
    }

    pub fn template(&mut self, template: &str) {
        // Quoting lets format strings hold format strings, beyond the depth of the JSON.
        if self.at.matches('/').count() > 2 * JSON_DEPTH {
            return self.problem(Rule::Function, "format strings are nested too deeply");
        }
        match expression::parse_template(template) {
            Ok(parts) => parts.iter().for_each(|part| self.undeclared(part, Marks::default())),
            Err(cause) => {
                self.problem(
                    Rule::Function,
                    format!("the format string {} is broken: {cause}", quote(template)),
                );
            }
        }
    }

    fn action(&mut self, action: &Value) {
        self.inside("functionCall", |walk| walk.call(&action["functionCall"], None));
        let Some(event) = action.get("event") else { return };
        self.parts.events.push(event.clone());
        let Some(context) = event["context"].as_object() else { return };
        self.is_in_context = true;
        self.inside("event", |walk| {
            walk.inside("context", |walk| {
                walk.refuse_lookalikes(context, |_| true);
                for (key, value) in context {
                    walk.inside(key, |walk| walk.dynamic(value, Type::Any, Marks::default()));
                }
            });
        });
        self.is_in_context = false;
    }

    fn refuse_lookalikes(&mut self, fields: &Map<String, Value>, is_free: impl Fn(&str) -> bool) {
        for key in ["call", "function"] {
            if fields.get(key).is_some_and(Value::is_string) && is_free(key) {
                let message =
                    format!("renderers take the key {key:?} for a function call; rename it");
                self.problem(Rule::Function, message);
            }
        }
    }

    fn child(&mut self, id: &Value, list: Option<&str>) {
        list.inspect(|list| self.path(list));
        if let Some(id) = id.as_str() {
            self.parts.children.push(Child { id: id.to_owned(), list: list.map(str::to_owned) });
        }
    }

    fn path(&mut self, path: &str) {
        if let Err(cause) = data::check_path(path) {
            self.problem(Rule::Data, cause);
        }
    }

    fn markdown(&mut self, text: &str) {
        markdown_links(text).into_iter().for_each(|link| self.link(link));
    }

    fn link(&mut self, link: Link) {
        self.parts.links.push((self.at.clone(), link));
    }

    fn watch(&mut self, read_as: Reading, value: &Value) {
        self.parts.watches.push(Watch { read_as, value: value.clone(), at: self.at.clone() });
    }

    fn problem(&mut self, rule: Rule, message: impl Into<String>) {
        self.problems.push(Problem::new(rule, message).at(&self.at));
    }

    fn inside(&mut self, key: &str, visit: impl FnOnce(&mut Self)) {
        let length = self.at.len();
        self.at.extend(["/", &data::escape(key)]);
        visit(self);
        self.at.truncate(length);
    }
}
