//! A component that a project's catalog adds. Its schema says what each cell is.

use serde_json::{Map, Value, json};

use super::{Drawer, Drawn, Scope};
use crate::catalog::{Kind, Shape, Type};
use crate::outline::cells::is_yes;
use crate::outline::text;
use crate::outline::tree::Node;
use crate::outline::words::{Role, is_boolean, roles};

impl Drawer<'_> {
    pub(super) fn own(&mut self, index: usize, scope: &Scope) -> Drawn {
        let node = self.node(index);
        let schema = self.cx.catalog.components.get(&node.word.name).ok_or("it is unknown")?;
        let mut component = json!({ "component": node.word.name });
        let mut filled = Vec::new();
        let mut checks = Value::Null;
        for (name, shape, role) in roles(&schema.shape) {
            // The lines under it, its event and its name each go to the first property that fits.
            let is_first = !filled.contains(&role);
            let is_required = schema.shape.required.iter().any(|required| required == name);
            let has_children = is_required || !node.children.is_empty();
            filled.push(role);
            component[name] = match (role, node.cells.get(name)) {
                (Role::Cell | Role::Rows, Some(cell)) => self.typed(name, shape, cell, scope)?,
                (Role::Children, _) if is_first && has_children => self.children(node, scope),
                (Role::Child, _)
                    if is_first && has_children && !filled.contains(&Role::Children) =>
                {
                    let column = json!({ "component": "Column", "children": self.child_ids(node) });
                    self.part(node, "content", column)
                }
                (Role::Rows, _) if is_first && (is_required || !node.rows.is_empty()) => {
                    self.own_rows(node, shape, scope)?
                }
                (Role::Action, _) if is_first && (is_required || node.names_its_action()) => {
                    self.event(index, scope, Map::new())?
                }
                (Role::Input, _) if is_first => {
                    let first = match self.first_value(node, scope)? {
                        Value::Null => empty(shape),
                        Value::String(cell) if !cell.contains('{') => {
                            self.typed("value", shape, &cell, scope)?
                        }
                        given => given,
                    };
                    let kind = std::mem::discriminant(&first);
                    let fits = |typed: &Value| std::mem::discriminant(typed) == kind;
                    let binding;
                    (binding, checks) = self.bind_input(index, scope, first, &fits)?;
                    binding
                }
                _ => Value::Null,
            };
        }
        if filled.contains(&Role::Checks) {
            component["checks"] = checks;
        }
        Ok(component)
    }

    fn own_rows(&mut self, node: &Node, list: &Shape, scope: &Scope) -> Drawn {
        let item = list.rest.as_deref().cloned().unwrap_or_default();
        let rows = self.each_row(node, |this, cells| {
            if item.properties.is_empty() {
                return cells.iter().map(|cell| this.typed("row", &item, cell, scope)).collect();
            }
            let mut fields = Map::new();
            for ((name, shape), cell) in
                item.properties.iter().zip(Self::at_most(item.properties.len(), cells))
            {
                fields.insert(name.clone(), this.typed(name, shape, &cell, scope)?);
            }
            Ok(vec![fields.into()])
        })?;
        Ok(rows.concat().into())
    }

    fn typed(&mut self, name: &str, shape: &Shape, cell: &str, scope: &Scope) -> Drawn {
        let is_reference = text::sole_reference(cell).is_some();
        let value = match shape.kind {
            _ if is_number(shape) => self.number(name, cell, scope)?,
            _ if is_boolean(shape) && !is_reference => is_yes(cell).into(),
            Some(Kind::Dynamic(Type::StringList)) if !is_reference => {
                cell.split(',').map(str::trim).collect()
            }
            Some(Kind::Dynamic(Type::String)) => self.text(cell, scope)?,
            _ if shape.types == ["string"] => self.text(cell, scope)?,
            _ if cell.contains(':') && is_reference => self.text(cell, scope)?,
            _ => self.raw(cell, scope)?,
        };
        // A property that takes no binding gets the value as it is now.
        let is_dynamic = shape.kind.is_some() || !shape.alternatives.is_empty();
        Ok(if is_dynamic { value } else { self.current(&value) })
    }
}

fn is_number(shape: &Shape) -> bool {
    shape.types == ["number"]
        || shape.types == ["integer"]
        || shape.kind == Some(Kind::Dynamic(Type::Number))
}

fn empty(shape: &Shape) -> Value {
    match shape.kind {
        _ if is_number(shape) => 0.into(),
        _ if is_boolean(shape) => false.into(),
        Some(Kind::Dynamic(Type::StringList)) => json!([]),
        _ => "".into(),
    }
}
