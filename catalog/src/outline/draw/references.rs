//! Finds what a name in braces refers to: a field of the row, an input, a list of data or a step.

use serde_json::{Map, Value};

use super::{Drawer, Drawn, Scope};
use crate::data_source::DataSource;
use crate::derived::{self, without_derived};
use crate::outline::names;
use crate::outline::text::{self, Part};
use crate::problem::quote;
use crate::raw_json::{self, RawJson};
use crate::source::PASSWORD_KEY;
use crate::step_ref::StepRef;
use crate::{data, limits};

const VIEW_KEY: &str = "_view";

/// What a reference points to.
#[derive(Clone, Debug)]
pub(super) struct Target {
    /// For a binding. It is relative for a field of the row.
    pub path: String,
    /// A pointer with `*` for every index of a row.
    pub pattern: String,
    /// Whether it names a field of a list's items, as only a sum or a count may.
    pub is_spread: bool,
    pub is_input: bool,
    pub is_password: bool,
    /// Whether the user types it, as text.
    pub is_typed: bool,
    is_lenient: bool,
}

fn input_or_field(name: &str) -> String {
    format!(
        "its Source may have no rows, so write {{/{name}}} for the input or {{./{name}}} for the \
         row's field"
    )
}

impl Drawer<'_> {
    /// `name` is a reference without its formats.
    pub(super) fn target(&mut self, name: &str, scope: &Scope) -> Drawn<Target> {
        let mut steps = name.split('/').map(str::trim).filter(|step| !step.is_empty());
        let head = steps.next().filter(|_| !name.contains('*'));
        let head = head.ok_or_else(|| format!("{{{name}}} is no name; there is no arithmetic"))?;
        let steps = Vec::from_iter(steps);
        let is_in_row = !scope.rows.is_empty() && !name.starts_with('/');
        let start = |path: &str| Target {
            path: path.to_owned(),
            pattern: data::resolve(&scope.all_rows, path),
            is_spread: false,
            is_input: false,
            is_password: false,
            is_typed: false,
            is_lenient: scope.is_lenient,
        };

        let target = if head.starts_with('$') {
            let key = self.copy_step(head, &steps, scope.is_lenient)?;
            Target { is_lenient: scope.is_lenient || key == VIEW_KEY, ..start(&format!("/{key}")) }
        } else if is_in_row && head == "." {
            start(".")
        } else if is_in_row && let Some(field) = self.field(&scope.all_rows, head) {
            start(&field)
        } else if is_in_row && self.may_be_field_of_later_rows(head, scope) {
            // A column shows a field, and a filter is often named after one.
            if !scope.is_column && !self.is_filter(head) {
                return Err(input_or_field(head));
            }
            start(&data::escape(head))
        } else if let Some(index) = self.tree.named(head) {
            let is_password = self.node(index).cells.get("kind") == Some("password");
            let is_input = !self.node(index).is_data();
            let path = self.value_path(index);
            if !path.starts_with('/') && !is_in_row {
                return Err(format!("{{{head}}} is an input of each row, and only its row has it"));
            }
            let is_typed = self.holds_number_as_text(self.node(index));
            Target {
                is_input,
                is_password,
                is_typed,
                is_lenient: scope.is_lenient || is_input,
                ..start(&path)
            }
        } else if is_in_row && (scope.is_lenient || self.sample(&scope.all_rows).is_null()) {
            start(&data::escape(head))
        } else {
            let fields = self.keys_at(&scope.all_rows, is_in_row);
            let known = fields.iter().chain(self.tree.names.keys()).map(String::as_str);
            let hint = names::hint(head, known);
            return Err(format!("nothing is named {}{hint}. Write \\{{ for a brace", quote(head)));
        };
        let target = steps.iter().try_fold(target, |target, step| self.descend(target, step))?;
        self.name_field(&target.pattern);
        data::check_path(&target.path).map(|()| target)
    }

    /// What a button sends or opens must not rest on a guess.
    pub(super) fn ensure_no_guess(&mut self, cell: &str, scope: &Scope) -> Drawn<()> {
        for part in text::parts(cell) {
            let Part::Reference(reference) = part else { continue };
            let head = reference.split(['/', ':']).next().unwrap_or_default().trim();
            if !scope.rows.is_empty() && self.may_be_field_of_later_rows(head, scope) {
                return Err(input_or_field(head));
            }
        }
        Ok(())
    }

    /// Whether a source takes the input of this name.
    fn is_filter(&self, name: &str) -> bool {
        let mut keys = self.progress.source.sources.iter().flat_map(DataSource::input_keys);
        keys.any(|(key, _)| key == names::key(name))
    }

    /// Whether it is an input's name, among the rows of a source that has none yet.
    fn may_be_field_of_later_rows(&mut self, name: &str, scope: &Scope) -> bool {
        self.is_live(&scope.all_rows)
            && self.tree.named(name).is_some_and(|index| !self.node(index).is_data())
            && self.sample(&scope.all_rows).is_null()
    }

    /// The path of a list, and the scope of its rows.
    pub(super) fn list(&mut self, cell: &str, scope: &Scope) -> Drawn<(String, Scope)> {
        let name = text::sole_reference(cell).unwrap_or(cell);
        let target = self.target(name, scope)?;
        let sample = self.sample(&target.pattern);
        if target.is_spread || !(sample.is_array() || sample.is_null()) {
            let lists = sample.as_object().into_iter().flatten().filter(|(_, v)| v.is_array());
            return Err(match lists.map(|(key, _)| key).next() {
                Some(key) => format!("{{{name}}} is no list; did you mean {{{name}/{key}}}?"),
                None => format!("{{{name}}} is no list"),
            });
        }
        if sample.as_array().is_some_and(|rows| rows.len() > limits::LIST_ROWS) {
            return Err(format!("a list may have {} rows", limits::LIST_ROWS));
        }
        let rows = format!("{}/*", data::resolve(&scope.rows, &target.path));
        let all_rows = format!("{}/*", target.pattern);
        Ok((target.path, Scope { rows, all_rows, is_lenient: target.is_lenient, is_column: false }))
    }

    /// The first value at `pattern` that is not null.
    pub(super) fn sample(&mut self, pattern: &str) -> &Value {
        let mut found = &Value::Null;
        derived::visit(&self.progress.data, pattern, &mut self.work, &mut |value| {
            found = value;
            !value.is_null()
        });
        found
    }

    /// The path that a reference to an input or a list of data is bound to.
    pub(super) fn value_path(&self, index: usize) -> String {
        let path = self.input_path(index);
        if self.holds_choice_in_list(self.node(index)) { format!("{path}/0") } else { path }
    }

    /// Where an input keeps its value: in its row, if it is drawn for each row of a list.
    pub(super) fn input_path(&self, index: usize) -> String {
        let node = self.node(index);
        let key = names::key(node.name.as_deref().unwrap_or_default());
        if node.cells.get("kind") == Some("password") {
            return format!("/{PASSWORD_KEY}{key}");
        }
        let is_in_row = self.tree.ancestors(index).any(|(_, above)| above.list().is_some());
        // The prefix keeps a label such as "Price" from making the row's own price editable.
        if is_in_row && !node.is_data() { format!("input_{key}") } else { format!("/{key}") }
    }

    fn descend(&mut self, mut target: Target, step: &str) -> Drawn<Target> {
        let is_index = step.parse::<usize>().is_ok();
        let sample = self.sample(&target.pattern);
        let is_unknown = sample.is_null() || sample.as_array().is_some_and(Vec::is_empty);
        target.is_spread |= sample.is_array() && !is_index;
        let key = match self.field(&target.pattern, step) {
            Some(key) => key,
            None if is_unknown || target.is_lenient => data::escape(step).into(),
            None => {
                let known = self.keys_at(&target.pattern, true);
                let hint = names::hint(step, known.iter().map(String::as_str));
                return Err(format!("the data has no {} there{hint}", quote(step)));
            }
        };
        target.path =
            if target.path == "." { key.clone() } else { format!("{}/{key}", target.path) };
        target.pattern.extend(["/", &key]);
        Ok(target)
    }

    /// The key that some value at `pattern` has for this name, whatever its case.
    fn field(&mut self, pattern: &str, name: &str) -> Option<String> {
        self.present(pattern, name).or_else(|| {
            let is_alike = |key: &String| names::folded(key) == names::folded(name);
            let alike = self.keys_at(pattern, true).into_iter().find(is_alike);
            self.present(pattern, &alike.unwrap_or_else(|| names::key(name)))
        })
    }

    /// The key, escaped for a path, if some value at `pattern` has it.
    fn present(&mut self, pattern: &str, key: &str) -> Option<String> {
        let key = data::escape(key).into_owned();
        let pattern = format!("{pattern}/{key}");
        derived::visit(&self.progress.data, &pattern, &mut self.work, &mut |_| true).then_some(key)
    }

    /// The keys of the first value at `pattern`, or of its first item.
    pub(super) fn keys_at(&mut self, pattern: &str, is_wanted: bool) -> Vec<String> {
        let sample = if is_wanted { self.sample(pattern) } else { &Value::Null };
        let fields = sample.get(0).unwrap_or(sample).as_object().into_iter().flat_map(Map::keys);
        fields.filter(|key| !key.starts_with(derived::KEY_PREFIX)).take(200).cloned().collect()
    }

    /// The end of a sentence about a step that this turn lacks, and that an earlier one may have.
    fn earlier_step(&self, head: &str) -> String {
        let is_of_this_turn = |step: &StepRef| step.turn == Some(self.cx.turn);
        let missing = head.parse().ok().filter(is_of_this_turn).filter(|_| self.cx.turn > 1);
        let Some(StepRef { step, .. }) = missing else { return String::new() };
        let source = self.cx.before.and_then(|before| before.outline.as_ref());
        let shown = source.into_iter().flat_map(|source| source.named_data.values());
        let mut shown = shown.filter_map(|name| name.strip_prefix('$')?.parse::<StepRef>().ok());
        match shown.find(|known| known.step == step && !is_of_this_turn(known)) {
            Some(known) => format!(". For the earlier turn's step, write {{${known}/…}}"),
            None => format!(". For a step of an earlier turn, write {{$TURN.{step}/…}}"),
        }
    }

    /// Copies the part of a step's result that is named into the data, and gives the step's key.
    /// What is copied is never read as an outline, so a tool's data cannot act as one.
    fn copy_step(&mut self, head: &str, steps: &[&str], is_lenient: bool) -> Drawn<String> {
        let (key, result) = match head.parse::<StepRef>() {
            Ok(step) => {
                (format!("_step{}", step.to_string().replace('.', "_")), (self.cx.result)(step))
            }
            Err(_) if head == "$view" => {
                (VIEW_KEY.into(), self.cx.view_data.cloned().ok_or("no view is being shown".into()))
            }
            Err(_) => return Err(format!("{} is no step, such as $2 or $12.2", quote(head))),
        };
        let pointer = |length: usize| -> String {
            steps[..length].iter().map(|step| format!("/{}", data::escape(step))).collect()
        };
        let is_copied =
            |length| self.progress.written.contains(&format!("/{key}{}", pointer(length)));
        if (0..=steps.len()).any(is_copied) {
            return Ok(key);
        }
        // An edit in a later turn finds in the surface what the outline has named before.
        let stored = || self.cx.before?.data.get(&key).map(|data| without_derived(data).into());
        let result: RawJson =
            result.or_else(|cause| stored().ok_or_else(|| cause + &self.earlier_step(head)))?;
        self.work += (steps.len() + 1) * result.text().len() / 1024;
        let mut found =
            (0..=steps.len()).rev().filter_map(|n| Some((n, result.pointer(&pointer(n))?)));
        let (length, part) = found.next().unwrap_or_default();

        if length < steps.len() && !part.starts_with('[') && part != "null" {
            if is_lenient || key == VIEW_KEY {
                // So that a later edit finds the step, and again finds nothing in it.
                if self.progress.data.get(&key).is_none() {
                    self.set_data(&key, Map::new().into());
                }
                return Ok(key);
            }
            let known = RawJson::from(raw_json::parse(part)).keys();
            let hint = names::hint(steps[length], known.iter().map(String::as_str));
            return Err(format!(
                "{{{head}{}}} has no {}{hint}",
                pointer(length),
                quote(steps[length])
            ));
        }
        if part.len() > self.cx.data_bytes {
            let (bytes, limit) = (part.len(), self.cx.data_bytes);
            return Err(format!(
                "that data has {bytes} bytes, and a screen holds {limit}; show less"
            ));
        }
        self.work += part.len() / limits::BYTES_PER_STEP;
        let mut place = &mut self.progress.data[&key];
        for step in &steps[..length] {
            if !place.is_object() {
                *place = Map::new().into();
            }
            place = &mut place[*step];
        }
        *place = raw_json::parse(part);
        self.progress.written.insert(format!("/{key}{}", pointer(length)));
        self.progress.source.named_data.insert(key.clone(), head.to_owned());
        self.changed_keys.insert(key.clone());
        Ok(key)
    }
}
