//! `Source` lines: their arguments, their first data, and the tables that page through them.

use serde_json::{Map, Value, json};

use super::{Drawer, Drawn, InputValues, Progress, Scope};
use crate::data_source::{
    self, Argument, DataSource, DateRange, FetchError, REFRESH_EVENT, STATUS_KEY,
};
use crate::derived::Operation;
use crate::outline::text::{self, Part, binding, call, join};
use crate::outline::tree::Node;
use crate::outline::words::Kind;
use crate::outline::{limits, names};
use crate::problem::quote;
use crate::source::ButtonPlace;
use crate::{data, projection};

impl Progress {
    /// The data as a client gets it, or `None` if that is all of it.
    pub(in crate::outline) fn shown_data(&self) -> Option<Value> {
        if self.source.sources.is_empty() {
            return None;
        }
        let mut shown = self.data.clone();
        for source in &self.source.sources {
            source.fill(&mut shown, &self.data[&source.key]);
        }
        self.source.derived.iter().for_each(|derived| _ = derived.update(&mut shown));
        Some(shown)
    }
}

impl<'a> Drawer<'a> {
    pub(super) fn source(&mut self, index: usize) -> Drawn<()> {
        let node = self.node(index);
        if self.tree.ancestors(index).any(|(_, up)| up.list().is_some() || up.is_conditional()) {
            return Err("a Source cannot be in a list or under a condition; unindent it".into());
        }
        let mut source = self.definition(node)?;
        self.progress.source.sources.retain(|other| other.key != source.key);
        if self.progress.source.sources.len() >= limits::SOURCES {
            return Err(format!("a screen may have {} sources", limits::SOURCES));
        }
        self.first_fetch(&mut source)?;
        self.progress.source.sources.push(source);
        self.set_data(STATUS_KEY, data_source::status(&self.progress.source.sources));
        self.status_line();
        Ok(())
    }

    fn definition(&mut self, node: &Node) -> Drawn<DataSource> {
        let tool = node.cells.get("tool").unwrap_or_default();
        self.cx.tools.map_or(Ok(()), |tools| tools.ensure_read(tool))?;
        let seconds = |cell: &str| {
            let seconds = cell.trim_end_matches('s').parse().ok();
            seconds
                .filter(|seconds| (1..=limits::EVERY_SECONDS).contains(seconds))
                .ok_or_else(|| format!("every= takes seconds from 1 to {}", limits::EVERY_SECONDS))
        };
        let mut source = DataSource {
            key: names::key(node.name.as_deref().unwrap_or_default()),
            tool: tool.into(),
            every: node.cells.get("every").map(seconds).transpose()?,
            ..DataSource::default()
        };
        let cells = node.cells.others.iter().map(|(name, cell)| (name.as_str(), cell.as_str()));
        // Any other line takes this cell for its width.
        for (name, cell) in cells.chain(node.cells.get("weight").map(|cell| ("weight", cell))) {
            let path = self.argument_path(tool, name);
            self.argument_kind(tool, &path)?;
            source.arguments.insert(path, self.source_argument(cell)?);
        }
        let inputs = source.input_keys().filter_map(|(key, _)| self.tree.names.get(&key).copied());
        for index in Vec::from_iter(inputs) {
            // A wrong rule is a fault of its own line.
            let (input, path) = (self.node(index), self.input_path(index));
            source.checks.extend(self.rules(input, &path).unwrap_or_default());
            let has_times = matches!(input.cells.get("kind"), Some("time" | "datetime"));
            if input.kind() == Kind::Date && !has_times {
                let [min, max] = ["min", "max"]
                    .map(|name| self.cell(input, name, &Scope::default()).unwrap_or_default());
                source.date_ranges.push(DateRange { value: binding(&path), min, max });
            }
        }
        Ok(source)
    }

    fn source_argument(&mut self, cell: &str) -> Drawn<Argument> {
        let scope = &Scope::default();
        let Some(name) = text::sole_reference(cell).filter(|name| !name.contains(':')) else {
            if text::parts(cell).iter().any(|part| matches!(part, Part::Reference(_))) {
                return Err("an argument is plain text, or one {input} with no format".into());
            }
            return self.text(cell, scope).map(Argument::Fixed);
        };
        let named = self.tree.named(name.split('/').next().unwrap_or_default().trim());
        let kind = named.map(|index| self.node(index).kind());
        if let Some(argument) = Argument::of_table(name).filter(|_| kind.is_none()) {
            return Ok(argument);
        }
        if kind == Some(Kind::Source) {
            return Err("a Source cannot take another's data".into());
        }
        let target = self.target(name, scope)?;
        if target.is_password {
            return Err(format!("{{{name}}} is a password, which no Source may take"));
        }
        let is_typed = matches!(kind, Some(Kind::Input | Kind::Slider | Kind::Date));
        Ok(match target.is_input {
            true => Argument::Input { path: target.path, is_typed },
            false => Argument::Fixed(self.current(&binding(&target.path))),
        })
    }

    /// Puts all of the result into the data, so that later lines are checked against it.
    fn first_fetch(&mut self, source: &mut DataSource) -> Drawn<()> {
        let values = match &self.progress.input_values {
            InputValues::From(values) => values,
            InputValues::Drawn | InputValues::Unknown => &self.progress.data,
        };
        let inputs =
            source.input_keys().filter_map(|(key, _)| Some((key.clone(), values.get(key)?)));
        let mut model = Value::from_iter(inputs.map(|(key, value)| (key, value.clone())));
        if let Some(key) = source.paging_key() {
            self.start_paging(source, &key, &mut model);
        }
        source.fetched_with = source.call(&model);
        let is_ready = match self.progress.input_values {
            InputValues::Drawn => source.input_keys().all(|(key, _)| model.get(key).is_some()),
            InputValues::Unknown => false,
            InputValues::From(_) => true,
        };
        let is_ready = is_ready && self.cx.tools.is_some();
        let mut result = Value::Null;
        if let Some(fetched) = is_ready.then(|| (self.cx.fetched)(&source.fetched_with)).flatten() {
            match &fetched.result {
                Ok(data) => (result, source.fetched_at) = (data.parse(), Some(fetched.at.clone())),
                Err(FetchError::Failed(cause)) => source.error = Some(cause.clone()),
                Err(FetchError::Refused(cause)) => return Err(cause.clone()),
            }
        }
        // Only what is kept of it counts as work.
        self.progress.data[&source.key] = result;
        self.changed_keys.insert(source.key.clone());
        Ok(())
    }

    /// The user stays on their page if the source asks for the same rows as before.
    fn start_paging(&mut self, source: &mut DataSource, key: &str, model: &mut Value) {
        let before = self.cx.before.filter(|_| self.cx.keeps_typing);
        let old = before.and_then(|before| {
            let sources = &before.outline.as_ref()?.sources;
            Some((sources.iter().find(|old| old.key == source.key)?, before.data.get(key)?))
        });
        if let Some((old, paging)) = old {
            (source.sortable, model[key]) = (old.sortable.clone(), paging.clone());
        }
        if old.is_none_or(|(old, _)| old.fetched_with != source.call(model)) {
            let first = if self.cx.catalog.draws_rich("Table") { json!(1) } else { json!("1") };
            (source.sortable, model[key]) = (Vec::new(), json!({ "page": first }));
        }
        self.set_data(key, model[key].clone());
        let name = format!("the page of {}", source.key);
        self.progress.source.named_data.insert(key.into(), name);
    }

    /// The line that says how old the data is. It stands in the place of the first `Source`.
    pub(super) fn first_source(&self) -> Option<&'a Node> {
        let mut named = self.tree.names.values().map(|index| self.node(*index));
        named.find(|node| node.kind() == Kind::Source)
    }

    fn status_line(&mut self) {
        let Some(node) = self.first_source() else { return };
        let keys = self.progress.source.sources.iter().flat_map(DataSource::input_keys);
        let context =
            Map::from_iter(keys.map(|(key, _)| (key.clone(), binding(&format!("/{key}")))));
        let label = if context.is_empty() { "Refresh" } else { "Apply" };
        let action = json!({ "event": { "name": REFRESH_EVENT, "context": context } });
        let status = |field: &str| binding(&format!("/{STATUS_KEY}{field}"));
        let mut id = Value::from(node.id.as_str());
        let line = if self.cx.catalog.draws_rich("Refresh") {
            json!({ "component": "Refresh", "status": status(""), "action": action })
        } else {
            let button = self.basic_button(node, &json!({ "label": label, "action": action }));
            id = self.part(node, "apply", button);
            let time = json!({ "value": status("/at"), "format": "d MMM yyyy, HH:mm" });
            let age = join(["Data from ".into(), call("formatDate", time)]);
            let age = json!({ "component": "Text", "text": age, "variant": "caption" });
            // A basic text is Markdown, so it does not quote the tool.
            let failure =
                json!({ "component": "Text", "text": "The data could not be refreshed." });
            let mut children = vec![id.clone()];
            for (name, field, text) in [("age", "/at", age), ("failure", "/error", failure)] {
                let is_set = Operation::If { equals: None, is_negated: false };
                let mut template = self.compute(status(field), is_set, &Scope::default());
                template["componentId"] = self.part(node, &format!("{name}.if"), text);
                let holder = json!({ "component": "Column", "children": template });
                children.push(self.part(node, name, holder));
            }
            json!({ "component": "Row", "children": children, "align": "center" })
        };
        let place = ButtonPlace { line: node.line, label: label.into(), within: None, call: None };
        self.progress.source.buttons.insert(id.as_str().unwrap_or_default().into(), place);
        self.put(node, &node.id, line);
    }

    /// Whether `pattern` lies in the data of a source.
    pub(super) fn is_live(&self, pattern: &str) -> bool {
        let named = data::segments(pattern).next().and_then(|key| self.tree.names.get(&*key));
        named.is_some_and(|index| self.node(*index).kind() == Kind::Source)
    }

    /// Whether a source was asked for these rows, and gave none whose fields could be looked up.
    pub(super) fn lacks_rows(&mut self, rows: &Scope) -> bool {
        self.cx.tools.is_some()
            && self.source_at(&rows.all_rows).is_some()
            && self.sample(&rows.all_rows).is_null()
    }

    pub(super) fn is_paged(&mut self, pattern: &str) -> bool {
        self.source_at(pattern).is_some_and(|(source, _)| source.is_paged())
    }

    /// The source that `pattern` lies in, and the rest of the pattern.
    fn source_at<'p>(&mut self, pattern: &'p str) -> Option<(&mut DataSource, &'p str)> {
        self.progress.source.sources.iter_mut().find_map(|source| {
            let rest = data::below(pattern.strip_prefix('/')?, &source.key)?;
            Some((source, rest))
        })
    }

    /// Lets the field at `pattern` leave the server, if it is a source's.
    pub(super) fn name_field(&mut self, pattern: &str) {
        if self.source_at(pattern).is_some_and(|(source, rest)| source.fields.insert(rest.into())) {
            self.touch(pattern);
        }
    }

    /// The same, with all that lies below it.
    pub(super) fn name_whole(&mut self, pattern: &str) {
        self.name_field(&format!("{pattern}{}", projection::WHOLE));
    }

    /// Has a table turn the pages of the source that its rows come from, and sort them there.
    pub(super) fn page_table(&mut self, node: &Node, table: &mut Value) -> Drawn<()> {
        let rows = table["rows"]["path"].as_str().unwrap_or_default().to_owned();
        let tools = self.cx.tools;
        let found =
            self.source_at(&rows).and_then(|(source, _)| Some((source.paging_key()?, source)));
        let is_paged = found.as_ref().is_some_and(|(_, source)| source.is_paged());
        let columns = table["columns"].as_array().map_or(&[][..], Vec::as_slice);
        if is_paged && columns.iter().any(|column| !column["total"].is_null()) {
            return Err("a Col's total would be that of one page; leave it out".into());
        }
        let Some((key, source)) = found else {
            return match node.cells.get("total") {
                // Its source may be a bad line.
                Some(_) if self.source_at(&rows).is_some() || !self.is_live(&rows) => {
                    Err("total= needs a Source with page={page} or offset={offset}".into())
                }
                _ => Ok(()),
            };
        };
        let sort = source.arguments.iter().find(|(_, argument)| **argument == Argument::Sort);
        let choices =
            sort.map(|(path, _)| tools.and_then(|tools| tools.choices(&source.tool, path)));
        let sort_key = |column: &Value| {
            let field =
                column["field"].as_str().or(column["field"][0].as_str()).unwrap_or_default();
            match &choices {
                Some(Some(known)) if !known.iter().any(|known| known == field) => String::new(),
                Some(_) => field.to_owned(),
                None => String::new(),
            }
        };
        let sort_keys = Vec::from_iter(columns.iter().map(sort_key));
        source.sortable.extend(sort_keys.iter().filter(|key| !key.is_empty()).cloned());
        source.sortable.sort();
        source.sortable.dedup();
        source.table_rows = Some(rows);

        let total = self.cell_as_total(node)?;
        if self.cx.catalog.draws_rich("Table") {
            table["paging"] = binding(&format!("/{key}"));
            (table["paged"], table["sortKeys"], table["total"]) =
                (is_paged.into(), sort_keys.into(), total);
        } else if is_paged {
            let value = binding(&format!("/{key}/page"));
            let page = json!({ "component": "TextField", "label": "Page", "value": value, "variant": "number" });
            let basic = self.fall_back(node, &Scope::default(), table.take())?;
            let children = [self.part(node, "table", basic), self.part(node, "page", page)];
            *table = json!({ "component": "Column", "children": children });
        }
        Ok(())
    }

    fn cell_as_total(&mut self, node: &Node) -> Drawn {
        let total = node.cells.get("total");
        total.map_or(Ok(Value::Null), |cell| self.number("total", cell, &Scope::default()))
    }

    /// Rows beyond the first page must not be out of the user's reach.
    pub(super) fn check_sources(&mut self) {
        let unpaged = self.progress.source.sources.iter().filter(|source| {
            self.faults.is_empty() && source.paging_key().is_some() && source.table_rows.is_none()
        });
        for key in Vec::from_iter(unpaged.map(|source| source.key.clone())) {
            let line = self.tree.names.get(&key).map_or(1, |index| self.node(*index).line);
            let fault = format!(
                "{{page}}, {{offset}}, {{sort}} and {{order}} follow a Table, and none shows {}",
                quote(&key)
            );
            self.fault(line, fault);
        }
    }
}
