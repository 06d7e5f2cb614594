//! Components that only show something.

use serde_json::{Map, Value, json};

use super::{Drawer, Drawn, Scope, without_nulls};
use crate::outline::tree::{Node, Row};
use crate::outline::words::{Kind, TONES};
use crate::outline::{cells, line, names, text};
use crate::problem::quote;

impl Drawer<'_> {
    pub(super) fn markdown(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let written = node.cells.get("text").unwrap_or_default();
        let words = written.trim_start_matches('#');
        let (variant, words) = match (written.len() - words.len(), written.strip_prefix('>')) {
            (level @ 1..=6, _) if words.starts_with(char::is_whitespace) => {
                (Some(["h2", "h3", "h4", "h5"][level.min(4) - 1]), words)
            }
            (_, Some(words)) => (Some("caption"), words),
            _ => (None, written),
        };
        // Renderers read no Markdown in headings and captions.
        let words = if variant.is_some() { words.trim().replace("**", "") } else { words.into() };
        let mut lines = vec![self.text(&words.replacen("• ", "- ", 1), scope)?];
        for row in &node.rows {
            match self.text(&row.text.replacen("• ", "- ", 1), scope) {
                Ok(item) => lines.extend(["\n".into(), item]),
                Err(fault) => self.fault(row.line, fault),
            }
        }
        Ok(json!({ "component": "Text", "text": text::join(lines), "variant": variant }))
    }

    pub(super) fn code(node: &Node) -> Value {
        let margin = |row: &Row| row.text.bytes().take_while(|b| matches!(b, b' ' | b'\t')).count();
        let common = node.rows.iter().filter(|row| !row.text.is_empty()).map(margin).min();
        let lines = node.rows.iter().map(|row| row.text.get(common.unwrap_or(0)..).unwrap_or(""));
        let code = Vec::from_iter(lines).join("\n");
        match (code.trim_matches('\n'), node.cells.get("language")) {
            ("", None) => json!({ "component": "Column", "children": [] }),
            ("", Some(only_line)) => json!({ "component": "Code", "code": only_line }),
            (code, language) => json!({ "component": "Code", "code": code, "language": language }),
        }
    }

    /// A component whose properties are its cells.
    pub(super) fn simple(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let signature = &node.word.signature;
        let mut component = json!({ "component": node.word.name });
        for name in &signature.required {
            component[name] = self.text(node.cells.get(name).unwrap_or_default(), scope)?;
        }
        for name in &signature.optional {
            component[name] = self.cell(node, name, scope)?;
        }
        for (name, _) in &signature.choices {
            component[name] = node.cells.get(name).into();
        }
        match node.kind() {
            Kind::Badge => component["tones"] = Self::tones(node),
            Kind::Image => component["fit"] = "cover".into(),
            _ => {}
        }
        Self::check_url(&component["url"]).map(|()| component)
    }

    /// Any text is a path on this site, so the URL rule would let a sentence pass.
    fn check_url(url: &Value) -> Drawn<()> {
        match url.as_str().filter(|url| url.is_empty() || url.contains(' ')) {
            Some(url) => Err(format!("{} is no URL; start a sentence with `Text `", quote(url))),
            None => Ok(()),
        }
    }

    /// Reads `success=paid,sent|danger=overdue`.
    pub(super) fn tones(node: &Node) -> Value {
        let labels = |tone: &'static str| {
            let labels = node.cells.get(tone).into_iter().flat_map(|labels| labels.split(','));
            labels.map(move |label| (label.trim().to_owned(), Value::from(tone)))
        };
        let tones = Map::from_iter(TONES.into_iter().flat_map(labels));
        if tones.is_empty() { Value::Null } else { tones.into() }
    }

    pub(super) fn progress_bar(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let percent =
            self.number("percent", node.cells.get("percent").unwrap_or_default(), scope)?;
        let label = self.text(node.cells.get("label").unwrap_or_default(), scope)?;
        let tone = node.cells.get("tone");
        Ok(json!({ "component": "Progress", "label": label, "percent": percent, "tone": tone }))
    }

    pub(super) fn tags(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let first = node.cells.get("tag").unwrap_or_default();
        if node.cells.more.is_empty()
            && text::sole_reference(first).is_some()
            && let Ok((path, _)) = self.list(first, scope)
        {
            return Ok(json!({ "component": "Tags", "tags": text::binding(&path) }));
        }
        let cells = [first].into_iter().chain(node.cells.more.iter().map(String::as_str));
        let tags = cells.map(|cell| self.text(cell, scope)).collect::<Drawn<Vec<_>>>()?;
        Ok(json!({ "component": "Tags", "tags": tags }))
    }

    pub(super) fn icon(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let cell = node.cells.get("name").unwrap_or_default();
        if text::sole_reference(cell).is_some() {
            return Ok(json!({ "component": "Icon", "name": self.raw(cell, scope)? }));
        }
        let icons = self.cx.catalog.icon_names();
        match icons.iter().find(|icon| names::folded(icon) == names::folded(cell)) {
            Some(name) => Ok(json!({ "component": "Icon", "name": name })),
            None => Err(match names::nearest(cell, icons) {
                Some(meant) => format!("there is no icon {}; did you mean {meant}?", quote(cell)),
                None => format!(
                    "there is no icon {}; use a listed one, or an emoji as text",
                    quote(cell)
                ),
            }),
        }
    }

    pub(super) fn items(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let keys: &[&str] = match node.kind() {
            Kind::Facts => &["label", "value"],
            Kind::Steps => &["title", "note"],
            _ => &["url", "description", "caption"],
        };
        let items = self.each_row(node, |this, mut cells| {
            if node.kind() == Kind::Facts && cells.len() < 2 {
                let (label, value) =
                    cells[0].split_once(": ").ok_or("a row here is label|value")?;
                cells = vec![label.to_owned(), value.to_owned()];
            }
            let mut item = json!({});
            for (key, cell) in keys.iter().zip(Self::at_most(keys.len(), cells)) {
                let is_needed = *key == keys[0] || *key == "value";
                item[key] = if cell.is_empty() && !is_needed {
                    Value::Null
                } else {
                    this.text(&cell, scope)?
                };
            }
            Self::check_url(&item["url"]).map(|()| without_nulls(item))
        })?;
        let current = node.cells.get("current").map(|cell| self.number("current", cell, scope));
        Ok(json!({ "component": node.word.name, "items": items, "current": current.transpose()? }))
    }

    /// A bar in a row's last cell needs no backslash.
    pub(super) fn at_most(count: usize, mut cells: Vec<String>) -> Vec<String> {
        if cells.len() > count {
            let last = cells.split_off(count.saturating_sub(1)).join(" | ");
            cells.push(last);
        }
        cells
    }

    /// Reads each row's cells. A bad row is a fault of its own line, and is left out.
    pub(super) fn each_row<T>(
        &mut self,
        node: &Node,
        mut read: impl FnMut(&mut Self, Vec<String>) -> Drawn<T>,
    ) -> Drawn<Vec<T>> {
        if node.rows.is_empty() {
            return Err(Self::lacks(node, "its rows"));
        }
        let mut rows = Vec::new();
        for Row { line, text } in &node.rows {
            let is_rule = text.contains("--") && text.chars().all(|c| "|-: ".contains(c));
            let text = if line::is_barred(text) { &text[1..text.len() - 1] } else { text };
            if is_rule && (rows.len() == 1 || text.len() < 2) && node.kind() == Kind::Table {
                continue;
            }
            self.work += 1 + text.len() / 64;
            match cells::split(text).and_then(|cells| read(self, cells)) {
                Ok(row) => rows.push(row),
                Err(fault) => self.fault(*line, fault),
            }
        }
        Ok(rows)
    }
}
