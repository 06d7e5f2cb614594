//! Buttons that call a tool. A client is sent only the bindings that their arguments need.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::formats::Format;
use super::{Drawer, Drawn, Scope};
use crate::button_call::Argument;
use crate::outline::text::{self, Part};
use crate::outline::tree::Node;
use crate::outline::words::Kind;
use crate::problem::quote;
use crate::{ArgumentKind, data};

/// Cells that the line itself takes, so that an argument of that name needs a slash before it.
const OWN_CELLS: [&str; 2] = ["event", "weight"];

impl Node {
    pub(super) fn called_tool(&self) -> Option<&str> {
        self.cells.others.get("call").map(String::as_str)
    }

    /// Whether it has `event=` or `call=`.
    pub(super) fn names_its_action(&self) -> bool {
        self.cells.get("event").is_some() || self.called_tool().is_some()
    }
}

impl Drawer<'_> {
    /// The arguments by their pointers. `context` comes with the fields that the button submits,
    /// and gains the bindings of its `cells`.
    pub(super) fn call_arguments(
        &mut self,
        index: usize,
        tool: &str,
        cells: &[(&str, &str)],
        scope: &Scope,
        context: &mut Map<String, Value>,
    ) -> Drawn<IndexMap<String, Argument>> {
        if tool.is_empty() || tool.contains('{') {
            return Err("call= takes the name of a tool".into());
        }
        let is_written = |name: &&&str| self.node(index).cells.get(name).is_some();
        if let Some(name) = OWN_CELLS.iter().filter(is_written).find(|n| self.declares(tool, n)) {
            return Err(format!("write /{name}= for the tool's argument of that name"));
        }
        let fields = context.clone();
        let mut arguments = IndexMap::new();
        for (name, cell) in cells.iter().filter(|(name, _)| *name != "call") {
            let path = self.argument_path(tool, name);
            let is_text = self.argument_kind(tool, &path)? == ArgumentKind::Text;
            let pointer = format!("/{path}");
            let argument = self.call_argument(&pointer, cell, is_text, scope, context)?;
            arguments.insert(pointer, argument);
        }
        for (name, field) in &fields {
            let is_passed = context.iter().any(|(key, bound)| key != name && bound == field);
            if !is_passed && let Some(pointer) = self.place_of_field(index, tool, name)? {
                if arguments.contains_key(&pointer) {
                    return Err(format!("its Form has a field {} too; keep one", quote(name)));
                }
                arguments.insert(pointer, Argument::Input(name.clone()));
            }
        }
        self.check_call(tool, &arguments).map(|()| arguments)
    }

    /// Models also write `body.amount`, while some APIs have a dot in a name.
    pub(super) fn argument_path(&self, tool: &str, name: &str) -> String {
        let name = name.trim_start_matches('/');
        if self.declares(tool, name) { name.into() } else { name.replace('.', "/") }
    }

    pub(super) fn argument_kind(&self, tool: &str, path: &str) -> Drawn<ArgumentKind> {
        self.cx.tools.map_or(Ok(ArgumentKind::Undeclared), |tools| tools.argument(tool, path))
    }

    fn declares(&self, tool: &str, path: &str) -> bool {
        self.argument_kind(tool, path).is_ok_and(|kind| kind != ArgumentKind::Undeclared)
    }

    fn call_argument(
        &mut self,
        key: &str,
        cell: &str,
        is_text: bool,
        scope: &Scope,
        context: &mut Map<String, Value>,
    ) -> Drawn<Argument> {
        if let Some(reference) = text::sole_reference(cell) {
            return self.bound_argument(key.into(), reference, scope, context);
        }
        let (mut parts, mut words) = (Vec::new(), Some(String::new()));
        for part in text::parts(cell) {
            parts.push(match part {
                Part::Literal(literal) => {
                    words.iter_mut().for_each(|words| words.push_str(literal));
                    Argument::Fixed(literal.into())
                }
                Part::Reference(reference) if reference.contains(':') => {
                    return Err("a value within an argument's text takes no format".into());
                }
                Part::Reference(reference) if self.target(reference, scope)?.is_password => {
                    return Err("a password can only be a whole argument".into());
                }
                Part::Reference(reference) => {
                    words = None;
                    let key = format!("{key}#{}", parts.len());
                    self.bound_argument(key, reference, scope, context)?
                }
            });
        }
        Ok(match words {
            Some(words) if is_text => Argument::Fixed(words.into()),
            Some(words) => Argument::Fixed(text::scalar(&words)),
            None => Argument::Text(parts),
        })
    }

    fn bound_argument(
        &mut self,
        key: String,
        reference: &str,
        scope: &Scope,
        context: &mut Map<String, Value>,
    ) -> Drawn<Argument> {
        let value = self.raw(&format!("{{{reference}}}"), scope)?;
        if !value.is_object() {
            return Ok(Argument::Fixed(value));
        }
        // The slash stays only where it tells an argument from a field of the form.
        let key = if context.contains_key(&key[1..]) { key } else { key[1..].to_owned() };
        context.insert(key.clone(), value);
        let is_input = self.target(Format::split(reference)?.0, scope)?.is_input;
        Ok(if is_input { Argument::Input(key) } else { Argument::Data(key) })
    }

    /// The argument that a field is by its name. What a user fills in must not go nowhere, unless
    /// it is a box that they must tick.
    fn place_of_field(&self, button: usize, tool: &str, name: &str) -> Drawn<Option<String>> {
        let paths = [name.to_owned(), format!("body/{name}")];
        if let Some(path) = paths.iter().find(|path| self.declares(tool, path)) {
            return Ok(Some(format!("/{path}")));
        }
        let fields = self.progress.fields.get(&self.form_of(button)).into_iter().flatten();
        let mut nodes =
            fields.filter(|(_, field)| field.name == name).map(|(at, _)| self.node(*at));
        if nodes.any(|node| node.kind() == Kind::Checkbox && node.cells.is_on("required")) {
            return Ok(None);
        }
        match self.argument_kind(tool, name) {
            Ok(_) => Ok(Some(format!("/{name}"))),
            Err(cause) => Err(format!(
                "{cause}. Pass its Form's field as ARGUMENT={{{name}}}, or remove that field"
            )),
        }
    }

    fn check_call(&self, tool: &str, arguments: &IndexMap<String, Argument>) -> Drawn<()> {
        let (mut known, mut unknown) = (Value::from(Map::new()), Vec::new());
        for (pointer, argument) in arguments {
            let is_within = |other: &&String| {
                *other != pointer && data::below(pointer, other.as_str()).is_some()
            };
            if let Some(whole) = arguments.keys().find(is_within) {
                return Err(format!("it gives both {} and a part of it", &whole[1..]));
            }
            let value = match argument {
                Argument::Fixed(value) => value.clone(),
                _ => {
                    unknown.push(pointer.clone());
                    "".into()
                }
            };
            data::check_path(pointer)?;
            data::write(&mut known, pointer, Some(value))
                .map_err(|_| format!("{} is no argument's name", quote(&pointer[1..])))?;
        }
        self.cx.tools.map_or(Ok(()), |tools| tools.check(tool, &known, &unknown))
    }
}
