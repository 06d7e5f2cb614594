//! Charts, of rows that the outline lists or of a list in the data.

use serde_json::{Value, json};

use super::{Drawer, Drawn, Scope};
use crate::amount::{Amount, BLANKS};
use crate::derived;
use crate::outline::text::{self, binding};
use crate::outline::tree::Node;
use crate::outline::words::Kind;
use crate::problem::quote;

impl Drawer<'_> {
    pub(super) fn chart(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let mut chart = json!({
            "component": "Chart",
            "kind": node.cells.get("kind"),
            "stacked": node.cells.is_on("stacked").then_some(true),
        });
        for name in ["title", "y", "y2"] {
            chart[name] = self.cell(node, name, scope)?;
        }
        let (rows, mut columns) = match node.list() {
            Some(list) => {
                for child in self.children_of(node) {
                    if child.kind() != Kind::Col {
                        self.fault(child.line, "only Col lines belong under `Chart {list}`".into());
                    }
                }
                let (path, rows) = self.list(list, scope)?;
                (binding(&path), self.columns(node, &path, &rows)?)
            }
            None => self.listed_series(node, scope)?,
        };
        if let (Some(x), Some(first)) = (node.cells.get("x"), columns.first_mut()) {
            first["heading"] = self.text(x, scope)?;
        }
        let has_second_axis = columns.iter().any(|column| column["secondAxis"] == true);
        if let [_, _, .., last] = &mut columns[..]
            && !chart["y2"].is_null()
            && !has_second_axis
        {
            last["secondAxis"] = true.into();
        }
        (chart["rows"], chart["columns"]) = (rows, columns.into());
        Ok(chart)
    }

    /// The outline has a row for each series, and the component one for each category.
    fn listed_series(&mut self, node: &Node, scope: &Scope) -> Drawn<(Value, Vec<Value>)> {
        let is_pie = matches!(node.cells.get("kind"), Some("pie" | "donut"));
        let mut headings: Option<Vec<Value>> = None;
        let mut second_axis = Vec::new();
        let series = self.each_row(node, |this, mut cells| {
            let is_on_second_axis = cells.len() > 1 && cells.pop_if(|cell| cell == "y2").is_some();
            // Pairs of a label and a number need no heading row.
            let is_pair = matches!(&cells[..], [_, value] if this.figure(value, scope).is_ok());
            let is_year =
                |cell: &String| cell.parse().is_ok_and(|n: u32| (1900..2100).contains(&n));
            let is_one_year = !is_pie && node.rows.len() == 2 && cells.last().is_some_and(is_year);
            if headings.is_none() && (!is_pair || is_one_year) {
                let is_scatter = node.cells.get("kind") == Some("scatter");
                let heading = |(at, cell): (usize, &String)| match figure(cell) {
                    Some(number) if is_scatter && at > 0 => Ok(number),
                    _ => this.text(cell, scope),
                };
                headings = Some(cells.iter().enumerate().map(heading).collect::<Drawn<_>>()?);
                return Ok(None);
            }
            let width = headings.get_or_insert_with(|| vec!["".into(), "".into()]).len();
            if cells.len() != width {
                return Err(format!("it has {} cells, and the first row {width}", cells.len()));
            }
            let mut row = vec![this.text(&cells[0], scope)?];
            for cell in &cells[1..] {
                row.push(this.figure(cell, scope)?);
            }
            second_axis.push(is_on_second_axis);
            Ok(Some(row))
        })?;
        let series = Vec::from_iter(series.into_iter().flatten());
        let headings = headings.filter(|headings| headings.len() > 1);
        let headings = headings.ok_or("its first row is the axis's name and the categories")?;
        if node.rows.len() == 1 && series.is_empty() {
            return Err(
                "add a row for each series: its name, then a number for each category".into()
            );
        }
        if headings.len() == 2 {
            return Ok((self.literal_rows(node, series)?, Self::numbered_columns(headings)));
        }
        let across = |at: usize| {
            Vec::from_iter([&headings].into_iter().chain(&series).map(|row| row[at].clone()))
        };
        let mut columns = Self::numbered_columns(across(0));
        for (column, _) in columns[1..].iter_mut().zip(second_axis).filter(|(_, is)| *is) {
            column["secondAxis"] = true.into();
        }
        Ok((self.literal_rows(node, (1..headings.len()).map(across).collect())?, columns))
    }

    fn figure(&mut self, cell: &str, scope: &Scope) -> Drawn {
        match figure(cell) {
            Some(number) => Ok(number),
            None if BLANKS.contains(&cell) => Ok("".into()),
            None if text::sole_reference(cell).is_some() => self.raw(cell, scope),
            None => Err(format!("a chart takes plain numbers, not {}", quote(cell))),
        }
    }
}

fn figure(cell: &str) -> Option<Value> {
    Amount::parse(cell).map(|amount| derived::number(amount.number))
}
