//! Inputs, which bind themselves and keep what the user has typed.

use serde_json::{Value, json};

use super::{Drawer, Drawn, Field, Scope, validation, without_nulls};
use crate::amount::as_number;
use crate::outline::text::{self, binding};
use crate::outline::tree::{Node, ROOT};
use crate::outline::words::Kind;
use crate::outline::{cells, names};
use crate::problem::quote;
use crate::{data, derived};

/// Whether an input could hold a value that the user gave to an earlier form of it.
type Fits<'f> = &'f dyn Fn(&Value) -> bool;

impl Drawer<'_> {
    pub(super) fn text_input(&mut self, index: usize, scope: &Scope) -> Drawn {
        let node = self.node(index);
        let kind = node.cells.get("kind");
        let mut input = json!({ "component": node.word.name, "kind": kind });
        input["placeholder"] = self.cell(node, "placeholder", scope)?;
        input["accept"] = node.cells.get("accept").into();
        if node.kind() == Kind::Date {
            for name in ["min", "max"] {
                input[name] = self.cell(node, name, scope)?;
            }
            let value = self.first_value(node, scope)?;
            validation::check_dates(kind, &value, &input["min"], &input["max"])?;
        }
        let first = match (self.first_value(node, scope)?, kind) {
            (Value::Null, _) | (_, Some("password")) => "".into(),
            (Value::String(text), Some("number")) => text::number(&text)
                .ok_or_else(|| format!("its value must be a number, not {}", quote(&text)))?,
            (value @ Value::String(_), _) | (value @ Value::Number(_), Some("number")) => value,
            (other, _) => other.to_string().into(),
        };
        let first = if self.holds_number_as_text(node) { plain(&first).into() } else { first };
        let takes_number = kind == Some("number") && !self.holds_number_as_text(node);
        let fits = |typed: &Value| {
            kind != Some("password") && (typed.is_string() || takes_number && typed.is_number())
        };
        self.input(index, scope, input, first, &fits)
    }

    pub(super) fn toggle(&mut self, index: usize, scope: &Scope) -> Drawn {
        let node = self.node(index);
        let first = match self.first_value(node, scope)? {
            Value::String(text) => cells::is_yes(&text),
            other => other == true || node.cells.is_on("on"),
        };
        let note = self.cell(node, "note", scope)?;
        let name = if node.kind() == Kind::Switch { "Switch" } else { "CheckBox" };
        let toggle = json!({ "component": name, "note": note });
        self.input(index, scope, toggle, first.into(), &Value::is_boolean)
    }

    pub(super) fn slider(&mut self, index: usize, scope: &Scope) -> Drawn {
        let node = self.node(index);
        let mut slider = json!({ "component": "Slider" });
        for name in ["min", "max", "step"] {
            if let Some(cell) = node.cells.get(name) {
                let number = self.number(name, cell, scope)?;
                slider[name] = self.current(&number);
            }
        }
        let range = slider["min"].as_f64().zip(slider["max"].as_f64());
        let (min, max) = range.filter(|(min, max)| min < max).ok_or("min must be below max")?;
        let fits = |value: &Value| value.as_f64().is_some_and(|n| (min..=max).contains(&n));
        let first = match self.first_value(node, scope)? {
            Value::Null => slider["min"].clone(),
            value => as_number(&value).map(derived::number).filter(fits).ok_or_else(|| {
                format!("its value must be a number from {min} to {max}, not {value}")
            })?,
        };
        self.input(index, scope, slider, first, &fits)
    }

    pub(super) fn choice(&mut self, index: usize, scope: &Scope) -> Drawn {
        let node = self.node(index);
        let (options, placeholder) = self.options(node, scope)?;
        let is_multiple = Self::is_multiple(node);
        let mut choice = match node.kind() {
            Kind::Select if is_multiple => json!({ "component": "Checks", "variant": "chips" }),
            _ => json!({ "component": node.word.name, "placeholder": placeholder }),
        };
        let values = Vec::from_iter(options.iter().filter_map(|option| option["value"].as_str()));
        let offered = |wanted: &str| {
            let alike =
                || values.iter().find(|value| names::folded(value) == names::folded(wanted));
            values.iter().find(|value| **value == wanted).or_else(alike).map(|v| Value::from(*v))
        };
        let wanted = match self.first_value(node, scope)? {
            Value::Null => Vec::new(),
            Value::Array(items) => items.iter().map(plain).collect(),
            Value::String(list) if is_multiple && offered(&list).is_none() => {
                list.split(',').map(|item| item.trim().to_owned()).collect()
            }
            other => vec![plain(&other)],
        };
        let mut first = Vec::new();
        for wanted in wanted.iter().filter(|wanted| !wanted.is_empty()) {
            first.push(offered(wanted).ok_or_else(|| {
                let hint = names::hint(wanted, values.iter().copied());
                format!("its value {} is not among its options{hint}", quote(wanted))
            })?);
        }
        let is_list = is_multiple || self.holds_choice_in_list(node);
        let first = if is_list { first.into() } else { first.pop().unwrap_or_else(|| "".into()) };
        let is_final = self.is_final;
        let is_offered = |typed: &Value| !is_final || values.iter().any(|value| typed == value);
        let fits = |typed: &Value| match typed.as_array() {
            Some(all) => is_list && (is_multiple || all.len() < 2) && all.iter().all(is_offered),
            None => !is_list && (typed == "" || is_offered(typed)),
        };
        choice["options"] = options.clone().into();
        self.input(index, scope, choice, first, &fits)
    }

    pub(super) fn holds_number_as_text(&self, node: &Node) -> bool {
        node.kind() == Kind::Input && !self.cx.catalog.draws_rich("Input")
    }

    pub(super) fn is_multiple(node: &Node) -> bool {
        node.kind() == Kind::Checks || node.cells.is_on("multiple")
    }

    /// The basic catalog's picker holds a list even for a single choice.
    pub(super) fn holds_choice_in_list(&self, node: &Node) -> bool {
        matches!(node.kind(), Kind::Select | Kind::Radio)
            && !Self::is_multiple(node)
            && !self.cx.catalog.draws_rich(&node.word.name)
    }

    /// The options, and the placeholder.
    fn options(&mut self, node: &Node, scope: &Scope) -> Drawn<(Vec<Value>, Value)> {
        let mut placeholder = node.cells.get("placeholder");
        let mut listed = node.cells.more.clone();
        // With its options on its own line, only a request to choose is a placeholder.
        let is_request = |cell: &str| {
            cell.ends_with("…")
                || cell.ends_with("...")
                || ["Select ", "Choose ", "Pick "].iter().any(|s| cell.starts_with(s))
        };
        let is_list = |cell: &str| text::sole_reference(cell).is_some() && node.rows.is_empty();
        let is_option = |cell: &mut &str| is_list(cell) || !listed.is_empty() && !is_request(cell);
        if let Some(option) = placeholder.take_if(is_option) {
            listed.insert(0, option.to_owned());
        }
        let mut options = Vec::new();
        for cell in &listed {
            options.extend(self.option(cell, None, scope)?);
        }
        if listed.is_empty() && node.rows.is_empty() {
            return Err(Self::lacks(node, "its options"));
        } else if !node.rows.is_empty() {
            let rows = self.each_row(node, |this, mut cells| {
                if let Some(label) = cells[0].strip_prefix("- ") {
                    cells[0] = label.to_owned();
                }
                let has_label = cells.len() > 1;
                let value = cells.pop_if(|cell| has_label && cell.starts_with("value="));
                if node.rows.len() > 1 || value.is_some() {
                    let cells = Self::at_most(2, cells);
                    let mut options = this.option(&cells[0], cells.get(1), scope)?;
                    if let ([option], Some(value)) = (&mut options[..], value) {
                        option["value"] = value["value=".len()..].into();
                    }
                    return Ok(options);
                }
                let each = cells.iter().map(|cell| this.option(cell, None, scope));
                Ok(each.collect::<Drawn<Vec<_>>>()?.concat())
            });
            options.extend(rows?.concat());
        }
        let mut seen = std::collections::HashSet::new();
        options.retain(|option| option["value"] != "" && seen.insert(option["value"].to_string()));
        Ok((options, placeholder.map_or(Ok(Value::Null), |cell| self.text(cell, scope))?))
    }

    /// One option, or one for each value if the cell names a list or a field of its rows.
    fn option(&mut self, cell: &str, note: Option<&String>, scope: &Scope) -> Drawn<Vec<Value>> {
        let option = |label: Value| json!({ "label": label, "value": label });
        if let Some(name) = text::sole_reference(cell).filter(|name| !name.contains(':')) {
            let target = self.target(name, &Scope { rows: String::new(), ..scope.clone() })?;
            let labels = derived::items(&self.progress.data, &target.pattern, &mut self.work);
            if labels.iter().any(|label| label.is_object() || label.is_array()) {
                return Err(format!("name the field to choose from, as in {{{name}/name}}"));
            }
            return Ok(labels.into_iter().map(|label| option(plain(label).into())).collect());
        }
        let label = self.text(cell, &Scope::default())?;
        let mut option = option(plain(&self.current(&label)).into());
        if let Some(note) = note.filter(|note| !note.is_empty()) {
            option["note"] = self.text(note, scope)?;
        }
        Ok(vec![option])
    }

    /// What `value=` says, or null.
    pub(super) fn first_value(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let Some(cell) = node.cells.get("value") else { return Ok(Value::Null) };
        let value = if cell.contains('{') { self.raw(cell, scope)? } else { cell.into() };
        let is_of_row = value["path"].as_str().is_some_and(|path| !path.starts_with('/'));
        Ok(if is_of_row { Value::Null } else { self.current(&value) })
    }

    /// Adds what all our inputs have: a label, a binding and checks.
    fn input(
        &mut self,
        index: usize,
        scope: &Scope,
        mut input: Value,
        first: Value,
        fits: Fits,
    ) -> Drawn {
        let node = self.node(index);
        input["label"] = self.text(node.cells.get("label").unwrap_or_default(), scope)?;
        let takes_mark = !matches!(node.kind(), Kind::Checkbox | Kind::Switch | Kind::Slider);
        input["required"] = (takes_mark && node.cells.is_on("required")).then_some(true).into();
        (input["value"], input["checks"]) = self.bind_input(index, scope, first, fits)?;
        Ok(without_nulls(input))
    }

    /// Gives an input's binding, and its checks or null.
    pub(super) fn bind_input(
        &mut self,
        index: usize,
        scope: &Scope,
        first: Value,
        fits: Fits,
    ) -> Drawn<(Value, Value)> {
        let node = self.node(index);
        let name = node.name.clone().unwrap_or_default();
        if self.is_live(&scope.all_rows) {
            return Err("the rows of a Source are replaced, so they can hold no input".into());
        }
        let mut path = self.input_path(index);
        let given = node.cells.get("value").filter(|cell| text::sole_reference(cell).is_some());
        let given = given.map(|cell| self.raw(cell, scope)).transpose()?.unwrap_or_default();
        // In a row, `value={done}` lets the user change that field.
        if let Some(field) = given["path"].as_str().filter(|field| !field.starts_with('/')) {
            if self.holds_choice_in_list(node) {
                return Err("this client cannot preset a choice in a row; leave value= out".into());
            }
            path = field.to_owned();
        }
        let checks = self.checks(node, &path)?;
        if node.kind() == Kind::Upload && !self.cx.catalog.draws_rich("Upload") {
            return Ok((binding(&path), Value::Null));
        }
        self.start_input(&name, &path, scope, first, fits);
        match node.cells.get("kind").filter(|_| node.kind() == Kind::Input) {
            Some("password") if !scope.rows.is_empty() => {
                return Err("a password cannot be asked for in a row".into());
            }
            Some("password") => {
                self.progress.source.named_data.shift_remove(&path[1..]);
                self.progress.source.passwords.push(path.clone());
            }
            Some("number") => self.progress.source.numbers.push(path.clone()),
            _ => {}
        }

        let form = self.form_of(index);
        // A field that a condition hides must not hold its form back.
        let mut inside = self.tree.ancestors(index).take_while(|(above, _)| *above != form);
        let may_hide = node.is_conditional() || inside.any(|(_, above)| above.is_conditional());
        let field = Field {
            name,
            path: if self.holds_choice_in_list(node) { format!("{path}/0") } else { path.clone() },
            rows: scope.all_rows.clone(),
            checks: if may_hide { Vec::new() } else { checks.clone() },
        };
        self.progress.fields.entry(form).or_default().insert(index, field);
        Ok((binding(&path), if checks.is_empty() { Value::Null } else { checks.into() }))
    }

    /// Gives an input its first value. What the user typed stays, unless that value is a new one.
    pub(super) fn start_input(
        &mut self,
        name: &str,
        path: &str,
        scope: &Scope,
        first: Value,
        fits: Fits,
    ) {
        let pattern = data::resolve(&scope.rows, path);
        let before = self.cx.before.filter(|_| self.cx.keeps_typing);
        let before = before.and_then(|before| Some((&before.data, before.outline.as_ref()?)));
        let key = names::key(name);
        let is_own_path = matches!(path.strip_suffix(&key), Some("/" | "input_"));
        let former_key = self.tree.former_keys.get(&key).filter(|_| is_own_path);
        for pointer in derived::pointers(&self.progress.data, &pattern) {
            let former = pointer.strip_suffix(&key).zip(former_key);
            let former = former.map_or(pointer.clone(), |(place, key)| format!("{place}{key}"));
            self.work += 1;
            let own = data::get(&self.progress.data, &pointer).filter(|_| !scope.rows.is_empty());
            let mut value = match own.filter(|own| !own.is_null()) {
                // The official renderer's checks of text refuse a number.
                Some(own) if first.is_string() && !fits(own) => plain(own).into(),
                own => own.unwrap_or(&first).clone(),
            };
            if let Some((data, source)) = before
                && source.typed_over.get(&former).is_some_and(|was| data::same(was, &value))
                && let Some(typed) = data::get(data, &former).filter(|typed| fits(typed))
                && (scope.rows.is_empty() || is_same_row(data, &self.progress.data, &pointer))
            {
                let was = std::mem::replace(&mut value, typed.clone());
                self.progress.source.typed_over.insert(pointer.clone(), was);
            }
            // A row that is a plain value has no place for a field, and its input starts empty.
            let _ = data::write(&mut self.progress.data, &pointer, Some(value));
        }
        self.touch(&pattern);
        self.progress.inputs.extend(scope.rows.is_empty().then(|| pattern.clone()));
        let key = data::segments(&pattern).next().unwrap_or_default().into_owned();
        let name = if scope.rows.is_empty() { name.to_owned() } else { key.clone() };
        self.progress.source.named_data.entry(key).or_insert(name);
    }

    /// The `Form` around a node. Without one, its card or page serves, or else the whole screen.
    pub(super) fn form_of(&self, index: usize) -> usize {
        let nearest = |kinds: &[Kind]| {
            self.tree.ancestors(index).find(|(_, above)| kinds.contains(&above.kind()))
        };
        let frame = || nearest(&[Kind::Card, Kind::Tab, Kind::Section, Kind::Modal]);
        nearest(&[Kind::Form]).or_else(frame).map_or(ROOT, |(form, _)| form)
    }
}

/// Rows are told apart by their id, or else by their first field.
fn is_same_row(old: &Value, new: &Value, field: &str) -> bool {
    let row = field.rsplit_once('/').map_or("", |(row, _)| row);
    let identity = |data| {
        let fields = data::get(data, row)?.as_object()?;
        fields.get("id").or(fields.values().next())
    };
    identity(old) == identity(new)
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
