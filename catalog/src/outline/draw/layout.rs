//! Components that hold others.

use serde_json::{Value, json};

use super::{Drawer, Drawn, Scope, without_nulls};
use crate::outline::tree::Node;
use crate::outline::words::Kind;
use crate::outline::{line, text};

impl Drawer<'_> {
    /// The ids of a node's children. Buttons that follow one another share a row.
    pub(super) fn child_ids(&mut self, node: &Node) -> Vec<Value> {
        let mut children = self.children_of(node);
        children.retain(|child| match child.kind() {
            Kind::Source => self.first_source().is_some_and(|first| first.id == child.id),
            kind => !matches!(kind, Kind::Data | Kind::Col),
        });
        let is_stack = !matches!(node.kind(), Kind::Row | Kind::Grid | Kind::Table | Kind::Own);
        let share =
            |a: &&Node, b: &&Node| is_stack && a.kind() == Kind::Button && b.kind() == Kind::Button;
        let id = |run: &[&Node]| match run {
            [only] => self.unwrapped(only).id.as_str().into(),
            _ => {
                let ids = Vec::from_iter(run.iter().map(|button| &button.id));
                let row = json!({ "component": "Row", "children": ids, "align": "center" });
                self.part(run[0], "row", row)
            }
        };
        children.chunk_by(share).map(id).collect()
    }

    /// A project's component that stands for one line is drawn as that line, with nothing around.
    fn unwrapped<'n>(&'n self, node: &'n Node) -> &'n Node {
        let is_plain = node.kind() == Kind::Defined
            && !node.is_conditional()
            && node.cells.get("weight").is_none();
        match node.children[..] {
            [only] if is_plain && !self.node(only).is_data() => self.unwrapped(self.node(only)),
            _ => node,
        }
    }

    /// The same, but an `Each` that is an only child becomes the node's own template.
    pub(super) fn children(&mut self, node: &Node, scope: &Scope) -> Value {
        if let [only] = node.children[..]
            && let each = self.node(only)
            && Self::is_merged(each, node)
            && let Ok(template) = self.template(each, scope)
        {
            return template;
        }
        self.child_ids(node).into()
    }

    fn is_merged(each: &Node, parent: &Node) -> bool {
        each.kind() == Kind::Each
            && !each.is_conditional()
            && parent.children.len() == 1
            && matches!(parent.kind(), Kind::Row | Kind::Grid | Kind::Own)
    }

    fn template(&mut self, each: &Node, scope: &Scope) -> Drawn {
        let (path, _) =
            self.list(each.list().ok_or("its list is missing: `Each {list}`")?, scope)?;
        let item = match &self.child_ids(each)[..] {
            [] => return Err("indent under it the lines to repeat for each row".into()),
            [only] => only.clone(),
            ids => self.part(each, "item", json!({ "component": "Column", "children": ids })),
        };
        Ok(json!({ "componentId": item, "path": path }))
    }

    /// Null if its parent has drawn it.
    pub(super) fn each(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let template = self.template(node, scope)?;
        if Self::is_merged(node, self.node(node.parent)) {
            return Ok(Value::Null);
        }
        Ok(json!({ "component": "Column", "children": template }))
    }

    pub(super) fn container(&mut self, node: &Node, scope: &Scope) -> Drawn {
        if self.unwrapped(node).id != node.id {
            return Ok(Value::Null);
        }
        let name = match node.kind() {
            Kind::Row | Kind::Grid => &node.word.name,
            _ => "Column",
        };
        let (align, justify) = (node.cells.get("align"), node.cells.get("justify"));
        let children = self.children(node, scope);
        Ok(json!({ "component": name, "children": children, "align": align, "justify": justify }))
    }

    pub(super) fn frame(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let mut frame = json!({ "component": node.word.name });
        let title = node.cells.get("title").filter(|_| node.cells.get("subtitle").is_none());
        if self.is_final && node.children.is_empty() {
            match node.kind() {
                Kind::Card if !title.is_some_and(line::is_sentence) => {}
                Kind::Card => return Err(line::sentence_fault("Card")),
                _ => return Err(Self::lacks(node, "what it holds")),
            }
        }
        if node.kind() != Kind::Form {
            for name in ["title", "subtitle", "label"] {
                frame[name] = self.cell(node, name, scope)?;
            }
        }
        frame["children"] = self.children(node, scope);
        Ok(frame)
    }

    pub(super) fn lacks(node: &Node, what: &str) -> String {
        format!("indent {what} under this {}, or start a sentence with `Text `", node.word.name)
    }

    pub(super) fn pages(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let (kind, key) = match node.kind() {
            Kind::Tabs => (Kind::Tab, "tabs"),
            _ => (Kind::Section, "sections"),
        };
        let mut pages = Vec::new();
        for child in self.children_of(node) {
            if child.kind() != kind {
                self.fault(child.line, format!("put it under a {kind:?} line"));
            } else if let (None, false) = (&child.fault, child.is_conditional())
                && let Ok(title) = self.cell(child, "title", scope)
                && self.cell(child, "text", scope).is_ok()
                && !title.is_null()
            {
                let open = child.cells.is_on("open").then_some(true);
                pages.push(without_nulls(
                    json!({ "title": title, "child": child.id, "open": open }),
                ));
            }
        }
        if node.children.is_empty() {
            return Err(Self::lacks(node, &format!("{kind:?} lines")));
        }
        Ok(match pages.is_empty() {
            true => json!({ "component": "Column", "children": [] }),
            false => json!({ "component": node.word.name, key: pages }),
        })
    }

    pub(super) fn page(&mut self, node: &Node, scope: &Scope) -> Drawn {
        let holder = if node.kind() == Kind::Tab { Kind::Tabs } else { Kind::Accordion };
        if self.node(node.parent).kind() != holder {
            return Err(format!("a {} belongs under a line `{holder:?}`", node.word.name));
        }
        if self.cell(node, "title", scope)?.is_null() {
            return Err("its title is missing".into());
        }
        let mut children = self.child_ids(node);
        if let Some(cell) = node.cells.get("text") {
            let text = json!({ "component": "Text", "text": self.text(cell, scope)? });
            children.insert(0, self.part(node, "text", text));
        }
        Ok(json!({ "component": "Column", "children": children }))
    }

    /// Puts a heading above a component that has no title of its own.
    pub(super) fn titled(&mut self, node: &Node, scope: &Scope, component: Value) -> Drawn {
        let is_untitled =
            matches!(node.kind(), Kind::Form | Kind::Facts | Kind::Steps | Kind::Gallery);
        let Some(title) = node.cells.get("title").filter(|_| is_untitled) else {
            return Ok(component);
        };
        let heading =
            json!({ "component": "Text", "text": self.text(title, scope)?, "variant": "h4" });
        let children = [self.part(node, "heading", heading), self.part(node, "titled", component)];
        Ok(json!({ "component": "Column", "children": children }))
    }

    /// The rich catalog's rows size their children. The basic one's must be told to share.
    pub(super) fn weight(&self, node: &Node) -> Drawn<Option<Value>> {
        if let Some(cell) = node.cells.get("weight") {
            return text::number(cell).map(Some).ok_or("its weight must be a number".into());
        }
        let is_small =
            matches!(
                node.kind(),
                Kind::Button | Kind::Badge | Kind::Icon | Kind::Link | Kind::Modal | Kind::Divider
            ) || matches!(node.kind(), Kind::Text | Kind::Paragraph | Kind::Tags | Kind::Own);
        let mut holder = self.node(node.parent);
        while self.unwrapped(holder).id != holder.id {
            holder = self.node(holder.parent);
        }
        let is_in_row = matches!(holder.kind(), Kind::Row | Kind::Grid);
        Ok((is_in_row && !is_small && !self.cx.catalog.draws_rich("Grid")).then(|| 1.into()))
    }
}
