//! Tables, their columns, and lists of data.

use serde_json::{Map, Value, json};

use super::formats::Format;
use super::{Drawer, Drawn, Scope, without_nulls};
use crate::derived::Operation;
use crate::limits::LIST_ROWS;
use crate::outline::line::Line;
use crate::outline::text::{self, Part, binding};
use crate::outline::tree::Node;
use crate::outline::words::Kind;
use crate::outline::{limits, names};

fn is_button(row: &str) -> bool {
    let line = row.strip_prefix("Button ").map(|cells| Line::of(Kind::Button.word(), cells));
    line.is_some_and(|line| line.fault.is_none())
}

impl Drawer<'_> {
    pub(super) fn data_rows(&mut self, node: &Node) -> Drawn<()> {
        let mut rows = self.grid(node, |_, cell| Ok(cell.into()))?.into_iter();
        let headings = rows.next().unwrap_or_default();
        let keys = headings.iter().map(|heading| names::key(heading.as_str().unwrap_or_default()));
        let keys = Vec::from_iter(keys);
        if let Some(twice) = keys.iter().enumerate().find(|(at, key)| keys[..*at].contains(key)) {
            let line = node.rows[0].line;
            self.fault(line, format!("the field {} is named twice", headings[twice.0]));
        }
        let mut rows = Vec::from_iter(rows);
        Self::type_columns(&mut rows);
        let rows = rows.into_iter().map(|row| Map::from_iter(keys.iter().cloned().zip(row)));
        self.set_data(&names::key(node.name.as_deref().unwrap_or_default()), rows.collect());
        Ok(())
    }

    /// A column becomes numbers only if no cell would then be shown otherwise than it was written.
    fn type_columns(rows: &mut [Vec<Value>]) {
        for column in 0..rows.first().map_or(0, Vec::len) {
            let typed = rows.iter().map(|row| row[column].as_str().map(text::scalar));
            let typed = Vec::from_iter(typed.map(Option::unwrap_or_default));
            if typed.iter().all(|value| value.is_number() || value.is_boolean() || value == "") {
                rows.iter_mut().zip(typed).for_each(|(row, value)| row[column] = value);
            }
        }
    }

    /// The heading row and the others, which are filled up to its width.
    fn grid(
        &mut self,
        node: &Node,
        mut read: impl FnMut(&mut Self, &str) -> Drawn,
    ) -> Drawn<Vec<Vec<Value>>> {
        if node.rows.len() > LIST_ROWS + 1 {
            return Err(format!("a list may have {LIST_ROWS} rows"));
        }
        let first = node.rows.first().map(|row| row.text.matches('|').count() + 1);
        if first.unwrap_or(0) * node.rows.len() * r#""","#.len() > self.cx.data_bytes {
            return Err(format!("its cells would take more than {} bytes", self.cx.data_bytes));
        }
        let mut width = None;
        self.each_row(node, |this, mut cells| {
            let width = *width.get_or_insert(cells.len());
            while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if cells.len() > width {
                let count = cells.len();
                return Err(format!(
                    "it has {count} cells for {width} headings; write \\| for a bar"
                ));
            }
            cells.resize(width, String::new());
            cells.iter().map(|cell| read(this, cell)).collect()
        })
    }

    pub(super) fn table(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let mut table = json!({ "component": "Table", "title": self.cell(node, "title", scope)? });
        if let Some(list) = node.list() {
            let (path, rows) = self.list(list, scope)?;
            table["rows"] = binding(&path);
            table["columns"] = self.columns(node, &path, &rows)?.into();
            let actions = self.child_ids(node);
            if !actions.is_empty() {
                let row =
                    self.part(node, "actions", json!({ "component": "Row", "children": actions }));
                table["actions"] = json!({ "componentId": row, "path": path });
            }
        } else {
            if let Some(row) = node.rows.iter().skip(1).rfind(|row| is_button(&row.text)) {
                let fault = "under a Table with its own rows, a Button is read as a row. Unindent \
                    it, or for one in each row use Data and `Table {list}`";
                self.fault(row.line, fault.into());
            }
            let mut rows = self.grid(node, |this, cell| this.text(cell, scope))?.into_iter();
            let headings = rows.next().ok_or("its headings are missing")?;
            table["columns"] = Self::numbered_columns(headings).into();
            table["rows"] = self.literal_rows(node, rows.collect())?;
        }
        if self.cx.catalog.draws_rich("Table") && scope.rows.is_empty() {
            self.bind_table(node, &mut table);
        } else if node.name.is_some() {
            return Err("this client cannot tick rows; leave select= out, and add a Button".into());
        }
        self.page_table(node, &mut table)?;
        Ok(table)
    }

    /// Binds what the user has ticked, and how they have sorted, searched and paged.
    fn bind_table(&mut self, node: &Node, table: &mut Value) {
        let key = format!("_seen_{}", node.id);
        table["view"] = binding(&format!("/{key}"));
        let name = format!("what the user sees of line {}", node.line);
        if let Some(seen) = self.cx.before.and_then(|before| before.data.get(&key)) {
            self.set_data(&key, seen.clone());
        }
        self.progress.source.named_data.insert(key, name);
        if let Some(name) = &node.name {
            let path = format!("/{}", names::key(name));
            let has_ids = table["rows"]["path"].as_str().map(|rows| format!("{rows}/*/id"));
            let has_ids = has_ids.is_some_and(|pattern| !self.sample(&pattern).is_null());
            table["rowKey"] = node.cells.get("key").or(has_ids.then_some("id")).into();
            if let Some((rows, key)) = table["rows"]["path"].as_str().zip(table["rowKey"].as_str())
            {
                self.name_field(&format!("{rows}/*/{key}"));
            }
            table["selected"] = binding(&path);
            self.start_input(name, &path, &Scope::default(), json!([]), &Value::is_array);
        }
    }

    pub(super) fn numbered_columns(headings: Vec<Value>) -> Vec<Value> {
        let column =
            |(at, heading): (usize, _)| json!({ "heading": heading, "field": at.to_string() });
        headings.into_iter().enumerate().map(column).collect()
    }

    /// Rows go in the data, where each new one costs only itself. Data can hold no binding.
    pub(super) fn literal_rows(&mut self, node: &Node, rows: Vec<Vec<Value>>) -> Drawn {
        if !rows.iter().flatten().any(Value::is_object) {
            let key = format!("_rows_{}", node.id);
            self.set_data(&key, rows.into());
            return Ok(binding(&format!("/{key}")));
        }
        match rows.iter().map(Vec::len).sum::<usize>() {
            0..=limits::CELLS => Ok(rows.into()),
            _ => Err(format!("with references in its rows, it may have {} cells", limits::CELLS)),
        }
    }

    pub(super) fn check_col(&self, node: &Node) -> Drawn<()> {
        let holder = self.node(node.parent);
        match holder.list().filter(|_| holder.kind() != Kind::Each) {
            Some(_) => Ok(()),
            None => Err("a Col belongs under `Table {list}` or `Chart {list}`".into()),
        }
    }

    /// Those of the `Col` lines, or without any, one for each field that holds a plain value.
    pub(super) fn columns(&mut self, node: &Node, path: &str, rows: &Scope) -> Drawn<Vec<Value>> {
        let rows = &Scope { is_column: true, ..rows.clone() };
        let mut cols = self.children_of(node);
        cols.retain(|child| child.kind() == Kind::Col);
        let mut columns = Vec::new();
        for col in cols.iter().filter(|col| col.fault.is_none()) {
            match self.column(col, path, rows) {
                Ok(column) => columns.push(column),
                Err(fault) => self.fault(col.line, fault),
            }
        }
        if cols.is_empty() && self.is_final {
            for key in self.keys_at(&rows.all_rows, true) {
                let field = crate::data::escape(&key);
                let sample = self.sample(&format!("{}/{field}", rows.all_rows));
                if !(sample.is_array() || sample.is_object()) {
                    self.name_field(&format!("{}/{field}", rows.all_rows));
                    columns.push(json!({ "heading": key, "field": field }));
                }
            }
        }
        match (columns.is_empty(), cols.is_empty() || !self.is_final) {
            (true, true) => Err(Self::lacks(node, "lines `Col heading|{field}`")),
            (true, false) => Ok(vec![json!({ "heading": "", "field": "0" })]),
            _ => Ok(columns),
        }
    }

    fn column(&mut self, col: &Node, path: &str, rows: &Scope) -> Drawn {
        let heading = col.cells.get("heading").unwrap_or_default();
        let cell = match col.cells.get("value") {
            Some(cell) if cell.contains('{') => cell.to_owned(),
            Some(field) => format!("{{{field}}}"),
            None if !col.children.is_empty() => String::new(),
            None if heading.contains('{') => heading.to_owned(),
            None if self.lacks_rows(rows) => {
                return Err(
                    "its Source has no rows now, so name the {field} as its tool does".into()
                );
            }
            None => format!("{{{heading}}}"),
        };
        let heading = match self.text(heading, rows)? {
            Value::String(literal) => literal.into(),
            _ => self.text(heading, &Scope::default())?,
        };
        let mut column = self.typed_column(&cell, rows)?;
        let is_typed = column["field"].is_string();
        let is_table = self.node(col.parent).kind() == Kind::Table;
        column["heading"] = heading;
        column["tones"] = Self::tones(col);
        if col.cells.is_on("badge") || !column["tones"].is_null() {
            column["type"] = "badge".into();
        }
        column["secondAxis"] = (col.cells.is_on("y2") && !is_table).then_some(true).into();

        let is_native = self.cx.catalog.draws_rich(&self.node(col.parent).word.name);
        if col.cells.is_on("total") && is_table {
            self.total(&mut column, &cell, path, rows)?;
        }
        if !is_native || is_table && !(is_typed && col.children.is_empty()) {
            let text = json!({ "component": "Text", "text": self.text(&cell, rows)? });
            let mut drawn = match &self.child_ids(col)[..] {
                [] => text,
                ids if cell.is_empty() => json!({ "component": "Row", "children": ids }),
                ids => {
                    let ids = [&[self.part(col, "text", text)], ids].concat();
                    json!({ "component": "Column", "children": ids })
                }
            };
            drawn["weight"] = (!is_native).then_some(1).into();
            column["cell"] = json!({ "componentId": self.part(col, "cell", drawn), "path": path });
        }
        Ok(without_nulls(column))
    }

    /// A cell with one field has its type, for sorting and export. Unless that field is all of the
    /// cell, the column lists its fields.
    fn typed_column(&mut self, cell: &str, rows: &Scope) -> Drawn {
        let mut fields = Vec::new();
        let references =
            text::parts(cell).into_iter().filter(|part| matches!(part, Part::Reference(_))).count();
        for part in text::parts(cell) {
            let Part::Reference(reference) = part else { continue };
            let Some(field) = self.raw(&format!("{{{reference}}}"), rows)?["path"]
                .take()
                .as_str()
                .map(str::to_owned)
            else {
                continue;
            };
            if field.starts_with('/') {
                continue;
            }
            let format = Format::split(reference)?.1.pop();
            let sample = self.sample(&format!("{}/{field}", rows.all_rows));
            let mut column = match format.filter(|format| Self::reads(*format, sample)) {
                _ if references > 1 || field == "." => Value::Null,
                Some(Format::Plural(..)) => Value::Null,
                Some(Format::Currency(code, divisor)) => {
                    json!({ "type": "currency", "currency": code, "divisor": divisor })
                }
                Some(Format::Date(name, _)) => json!({ "type": name }),
                Some(Format::Percent) => json!({ "type": "percent" }),
                Some(_) => json!({ "type": "number" }),
                None => json!({}),
            };
            if column.is_object() {
                let is_whole = text::sole_reference(cell).is_some();
                column["field"] = if is_whole { json!(field) } else { json!([field]) };
                return Ok(column);
            }
            fields.push(field);
        }
        Ok(json!({ "field": fields }))
    }

    /// Gives a column its total: for the basic catalog, the total itself.
    fn total(&mut self, column: &mut Value, cell: &str, path: &str, rows: &Scope) -> Drawn<()> {
        let reference = text::sole_reference(cell).ok_or("only a single field has a total")?;
        let (name, mut formats) = Format::split(reference)?;
        let shown = formats.pop().unwrap_or(Format::Number);
        let field = self.target(name, rows)?.path;
        let outer = rows.rows.strip_suffix(&format!("/{path}/*")).unwrap_or_default();
        let outer = Scope { rows: outer.into(), ..Scope::default() };
        let all = format!("{path}/{field}");
        if !self.cx.catalog.draws_rich("Table") {
            let sum = self.sum(&all, shown, &outer)?;
            column["total"] = self.show_as(sum, shown, &outer);
            return Ok(());
        }
        column["total"] = "sum".into();
        // A client reads the units of a column with no format. With one, it adds plain numbers only.
        if column["type"].is_string() && self.check_sum(&all, shown, &outer)? {
            let plain = self.compute(binding(&field), Operation::Divide(1.0), rows);
            column["field"] = plain["path"].clone();
        }
        Ok(())
    }
}
