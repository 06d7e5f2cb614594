//! Buttons, and the events that they send.

use serde_json::{Map, Value, json};

use super::{Drawer, Drawn, Scope};
use crate::button_call::CallTemplate;
use crate::outline::names;
use crate::outline::text::{self, binding, call};
use crate::outline::tree::Node;
use crate::outline::words::Kind;
use crate::source::ButtonPlace;

const QUIET: [&str; 2] = ["quiet", "borderless"];

impl Drawer<'_> {
    pub(super) fn button(&mut self, index: usize, scope: &Scope) -> Drawn {
        let node = self.node(index);
        let label = self.text(node.cells.get("label").unwrap_or_default(), scope)?;
        let variant = match node.cells.get("variant") {
            Some("borderless") => Some("quiet"),
            variant => variant.filter(|variant| *variant != "secondary"),
        };
        let mut button = json!({ "component": "Button", "label": label, "variant": variant });
        self.ensure_no_guess(node.cells.get("url").unwrap_or_default(), scope)?;
        match node.cells.get("url") {
            _ if Self::sends_event(node) => {
                let mut context = Map::new();
                let checks = self.carry_form(index, scope, &mut context);
                button["action"] = self.event(index, scope, context)?;
                button["checks"] = if checks.is_empty() { Value::Null } else { checks.into() };
            }
            Some(url) => match self.text(url, scope)? {
                url if Self::can_open(&url) => button["action"] = Self::open(url),
                url => {
                    return Ok(
                        json!({ "component": "Link", "label": button["label"], "url": url }),
                    );
                }
            },
            None if self.tree.ancestors(index).any(|(_, above)| above.kind() == Kind::Modal) => {
                button["closes"] = true.into();
            }
            None => return Err("only a Button in a Modal can close it".into()),
        }
        Ok(button)
    }

    fn sends_event(button: &Node) -> bool {
        let cells = &button.cells;
        button.names_its_action() || !(cells.is_on("close") || cells.get("url").is_some())
    }

    /// `openUrl` takes only a whole URL that is written out.
    pub(super) fn can_open(url: &Value) -> bool {
        url.as_str().is_some_and(|url| url.is_ascii() && url.contains("://"))
    }

    pub(super) fn open(url: Value) -> Value {
        json!({ "functionCall": call("openUrl", json!({ "url": url })) })
    }

    /// The action of a line, which carries `context` and the line's own named cells.
    pub(super) fn event(
        &mut self,
        index: usize,
        scope: &Scope,
        mut context: Map<String, Value>,
    ) -> Drawn {
        let node = self.node(index);
        let url = node.cells.get("url").filter(|_| node.kind() == Kind::Button);
        let cells = node.cells.others.iter().map(|(key, cell)| (key.as_str(), cell.as_str()));
        let cells = Vec::from_iter(cells.chain(url.map(|url| ("url", url))));
        cells.iter().try_for_each(|(_, cell)| self.ensure_no_guess(cell, scope))?;
        let mut called = None;
        if let Some(tool) = node.called_tool() {
            called = Some((tool, self.call_arguments(index, tool, &cells, scope, &mut context)?));
        } else {
            for (key, cell) in cells {
                context.insert(key.to_owned(), self.raw(cell, scope)?);
            }
        }
        let is_of_row = |value: &Value| value["path"].as_str().is_some_and(|p| !p.starts_with('/'));
        if !scope.rows.is_empty() && !context.values().any(is_of_row) {
            let (key, path) = self.row_identity(scope)?;
            self.name_field(&crate::data::resolve(&scope.all_rows, &path));
            context.entry(key).or_insert(binding(&path));
        }

        let label = node.cells.get("label").unwrap_or(&node.word.name);
        let name = match (node.cells.get("event"), names::from_label(label)) {
            (Some(event), _) if event.contains('{') => {
                return Err("an event's name is fixed; pass data in a cell such as id={id}".into());
            }
            (Some(event), _) => event.to_owned(),
            (None, made) if made.is_empty() => "click".into(),
            (None, made) => made,
        };
        // A label must not call a tool because it happens to be worded like a direct action.
        let mut name = name;
        while node.cells.get("event").is_none() && self.cx.direct_events.contains(&name) {
            name.push_str("_clicked");
        }
        let titles = self.tree.ancestors(index).filter(|(_, above)| above.list().is_none());
        let mut titles = titles.filter_map(|(_, a)| a.cells.get("title").or(a.cells.get("label")));
        let within = titles.next().filter(|title| text::sole_reference(title).is_none());
        let call = called.map(|(tool, arguments)| CallTemplate {
            event: name.clone(),
            tool: tool.into(),
            arguments,
        });
        let place = ButtonPlace {
            line: node.line,
            label: label.into(),
            within: within.map(Into::into),
            call,
        };
        let id = if node.is_conditional() { format!("{}.if", node.id) } else { node.id.clone() };
        self.progress.source.buttons.insert(id, place);
        Ok(json!({ "event": { "name": name, "context": context } }))
    }

    /// A form with buttons must have one that carries its fields.
    pub(super) fn check_forms(&mut self) {
        for (form, button) in std::mem::take(&mut self.progress.idle_buttons) {
            if let Some(button) = button.filter(|_| self.progress.fields.contains_key(&form)) {
                let fault =
                    "no button of its Form carries the fields; make the one that submits primary";
                self.fault(self.node(button).line, fault.into());
            }
        }
    }

    /// The field that tells the agent which row was clicked: its key in the context, and its path.
    fn row_identity(&mut self, scope: &Scope) -> Drawn<(String, String)> {
        let is_plain = |sample: &Value| sample.is_string() || sample.is_number();
        // A source's other fields stay on the server until a line names them.
        let is_live = self.is_live(&scope.all_rows);
        let mut keys = self.keys_at(&scope.all_rows, true);
        keys.retain(|key| !is_live || key == "id");
        keys.sort_by_key(|key| key != "id");
        for key in keys {
            let path = crate::data::escape(&key).into_owned();
            if is_plain(self.sample(&format!("{}/{path}", scope.all_rows))) {
                return Ok((key, path));
            }
        }
        match self.sample(&scope.all_rows) {
            Value::Null if is_live => Ok(("id".into(), "id".into())),
            row if is_live && !is_plain(row) => {
                Err("its rows have no id; add a cell that tells them apart, as key={field}".into())
            }
            _ => Ok(("row".into(), ".".into())),
        }
    }

    /// A form's primary or only button carries its fields. Gives the checks that hold it back.
    fn carry_form(
        &mut self,
        index: usize,
        scope: &Scope,
        context: &mut Map<String, Value>,
    ) -> Vec<Value> {
        let mut checks = Vec::new();
        let (form, cells) = (self.form_of(index), &self.node(index).cells);
        let is_primary = cells.get("variant") == Some("primary");
        let submits = match self.node(form).kind() {
            Kind::Form => is_primary || !self.has_other_button(form, index),
            // Where the `Form` was left out. A named event may call a tool that takes no more.
            _ => is_primary && !self.node(index).names_its_action(),
        };
        if self.node(form).kind() == Kind::Form && scope.rows.is_empty() {
            let idle = self.progress.idle_buttons.entry(form).or_insert(Some(index));
            *idle = idle.filter(|_| !submits);
        }
        if !submits {
            return checks;
        }
        for field in self.progress.fields.get(&form).into_iter().flat_map(|all| all.values()) {
            if field.rows.is_empty() || field.rows == scope.all_rows {
                context.insert(field.name.clone(), binding(&field.path));
                checks.extend(field.checks.iter().cloned());
            } else if let Some((list, _)) = field.rows.split_once("/*") {
                let name = list.rsplit('/').next().unwrap_or_default();
                context.insert(name.to_owned(), binding(list));
            }
        }
        checks
    }

    /// Those in a list's rows do not count, nor do quiet ones beside one that is not.
    fn has_other_button(&self, holder: usize, index: usize) -> bool {
        self.node(holder).children.iter().any(|&child| match self.node(child) {
            node if node.kind() == Kind::Button => {
                let is_quiet =
                    |at| self.node(at).cells.get("variant").is_some_and(|v| QUIET.contains(&v));
                child != index && Self::sends_event(node) && (!is_quiet(child) || is_quiet(index))
            }
            node if node.list().is_some() => self.tree.ancestors(index).any(|(at, _)| at == child),
            node => node.kind() != Kind::Form && self.has_other_button(child, index),
        })
    }
}
