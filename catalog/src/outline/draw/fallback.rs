//! Rebuilds a component of the rich catalog from basic ones, for a client that has only those.

use serde_json::{Value, json};

use super::{Drawer, Drawn, Scope};
use crate::derived::Operation;
use crate::outline::text::{binding, call, join};
use crate::outline::tree::Node;
use crate::outline::words::Kind;

/// The columns of a `Grid`, since basic rows do not wrap.
const GRID_COLUMNS: usize = 3;

fn text(words: &Value, variant: &str) -> Value {
    let variant = Some(variant).filter(|variant| *variant != "body");
    json!({ "component": "Text", "text": join([words.clone()]), "variant": variant })
}

fn column(children: impl Into<Value>) -> Value {
    json!({ "component": "Column", "children": children.into() })
}

fn row(children: impl Into<Value>) -> Value {
    json!({ "component": "Row", "children": children.into(), "align": "center" })
}

fn weighted(mut component: Value) -> Value {
    component["weight"] = 1.into();
    component
}

fn list(value: &Value) -> impl Iterator<Item = (usize, &Value)> {
    value.as_array().into_iter().flatten().enumerate()
}

/// The basic component with those properties of the rich one that it has too.
fn keeping(name: &str, rich: &Value, properties: &[&str]) -> Value {
    let mut basic = json!({ "component": name });
    properties.iter().for_each(|property| basic[property] = rich[property].clone());
    basic
}

impl Drawer<'_> {
    pub(super) fn fall_back(&mut self, node: &Node, scope: &Scope, rich: Value) -> Drawn {
        let name = rich["component"].as_str().unwrap_or_default();
        let mut basic = match name {
            "Checks" | "Select" | "Radio" if self.draws_choice(node, name) => return Ok(rich),
            _ if !matches!(name, "Checks" | "Select" | "Radio")
                && self.cx.catalog.draws_rich(name) =>
            {
                return Ok(rich);
            }
            "Form" => column(rich["children"].clone()),
            "Grid" => self.grid_rows(node, &rich["children"]),
            "Card" => {
                let mut children =
                    self.texts(node, &rich, &[("title", "h3"), ("subtitle", "caption")]);
                children.extend(list(&rich["children"]).map(|(_, id)| id.clone()));
                self.card(node, column(children))
            }
            "Modal" => self.modal(node, &rich),
            "Accordion" => self.accordion(node, &rich),
            "Metric" => self.metric(node, &rich),
            "Callout" => self.callout(node, &rich),
            "Badge" => text(&rich["label"], "h5"),
            "Tags" => self.tag_line(node, &rich["tags"]),
            "Progress" => {
                let words =
                    [rich["label"].clone(), ": ".into(), rich["percent"].clone(), "%".into()];
                text(&join(words), "body")
            }
            "Link" => self.link(node, scope, &rich),
            "Code" => code(&rich),
            "Facts" | "Steps" | "Gallery" => self.item_list(node, &rich),
            "Table" | "Chart" => self.figures(node, &rich),
            "Input" => {
                let mut field = keeping("TextField", &rich, &["label", "value", "checks"]);
                field["variant"] = match rich["kind"].as_str() {
                    Some("number") => "number".into(),
                    Some("password") => "obscured".into(),
                    Some("long") => "longText".into(),
                    _ => Value::Null,
                };
                self.with_note(node, field, &rich["placeholder"])
            }
            "Switch" | "CheckBox" => {
                let field = keeping("CheckBox", &rich, &["label", "value", "checks"]);
                self.with_note(node, field, &rich["note"])
            }
            "Select" | "Radio" | "Checks" => picker(&rich),
            "Slider" => keeping("Slider", &rich, &["label", "min", "max", "value", "checks"]),
            "Date" => {
                let mut field = keeping("DateTimeInput", &rich, &["label", "value", "checks"]);
                let kind = rich["kind"].as_str().unwrap_or("date");
                (field["enableDate"], field["enableTime"]) =
                    ((kind != "time").into(), (kind != "date").into());
                // Basic bounds on a time need an offset, which a local time does not have.
                for bound in ["min", "max"].into_iter().filter(|_| kind == "date") {
                    field[bound] = rich[bound].clone();
                }
                field
            }
            "Upload" => text(
                &join([rich["label"].clone(), ": attach the file to a message.".into()]),
                "caption",
            ),
            // A basic modal has its own way to close.
            "Button" if rich["closes"] == true => column(json!([])),
            "Button" => self.basic_button(node, &rich),
            _ => return Ok(rich),
        };
        basic["weight"] = rich["weight"].clone();
        Ok(basic)
    }

    fn draws_choice(&self, node: &Node, name: &str) -> bool {
        !self.holds_choice_in_list(node) && self.cx.catalog.draws_rich(name)
    }

    /// A text for each of these properties that the component has.
    fn texts(&mut self, node: &Node, rich: &Value, properties: &[(&str, &str)]) -> Vec<Value> {
        let given = properties.iter().filter(|(name, _)| !rich[name].is_null());
        given.map(|(name, variant)| self.part(node, name, text(&rich[name], variant))).collect()
    }

    fn card(&mut self, node: &Node, content: Value) -> Value {
        json!({ "component": "Card", "child": self.part(node, "content", content) })
    }

    fn with_note(&mut self, node: &Node, field: Value, note: &Value) -> Value {
        if note.is_null() {
            return field;
        }
        column(vec![
            self.part(node, "field", field),
            self.part(node, "note", text(note, "caption")),
        ])
    }

    fn grid_rows(&mut self, node: &Node, children: &Value) -> Value {
        let Some(ids) = children.as_array() else {
            return json!({ "component": "List", "direction": "horizontal", "children": children });
        };
        let width = if ids.len() == GRID_COLUMNS + 1 { 2 } else { GRID_COLUMNS };
        let rows = ids.chunks(width).enumerate().map(|(at, ids)| {
            self.part(node, &at.to_string(), json!({ "component": "Row", "children": ids }))
        });
        column(Vec::from_iter(rows))
    }

    pub(super) fn basic_button(&mut self, node: &Node, rich: &Value) -> Value {
        let mut button = keeping("Button", rich, &["action", "checks"]);
        button["child"] = self.part(node, "label", text(&rich["label"], "body"));
        button["variant"] = match rich["variant"].as_str() {
            Some("primary") => "primary".into(),
            Some("quiet") => "borderless".into(),
            _ => Value::Null,
        };
        button
    }

    fn modal(&mut self, node: &Node, rich: &Value) -> Value {
        // A basic button must have an action, and opening a dialog should start no run.
        let nothing = json!({ "functionCall": call("not", json!({ "value": true })) });
        let trigger =
            self.basic_button(node, &json!({ "label": rich["label"], "action": nothing }));
        json!({
            "component": "Modal",
            "trigger": self.part(node, "trigger", trigger),
            "content": self.part(node, "content", column(rich["children"].clone())),
        })
    }

    fn accordion(&mut self, node: &Node, rich: &Value) -> Value {
        let mut children = Vec::new();
        for (at, section) in list(&rich["sections"]) {
            children.push(self.part(node, &at.to_string(), text(&section["title"], "h4")));
            children.push(section["child"].clone());
        }
        column(children)
    }

    fn metric(&mut self, node: &Node, rich: &Value) -> Value {
        let lines =
            self.texts(node, rich, &[("label", "caption"), ("value", "h2"), ("note", "caption")]);
        let mut around = std::iter::successors(Some(node), |node| {
            (node.id != "root").then(|| self.node(node.parent))
        });
        match around.any(|above| above.kind() == Kind::Card) {
            true => column(lines),
            false => self.card(node, column(lines)),
        }
    }

    /// Its sign is text, since a page may lack the font that the official icons need.
    fn callout(&mut self, node: &Node, rich: &Value) -> Value {
        let sign = match rich["tone"].as_str() {
            Some("success") => "✓ ",
            Some("warning" | "danger") => "⚠ ",
            _ => "",
        };
        let words =
            json!({ "title": join([sign.into(), rich["title"].clone()]), "text": rich["text"] });
        let words = self.texts(node, &words, &[("title", "h4"), ("text", "body")]);
        self.card(node, column(words))
    }

    fn tag_line(&mut self, node: &Node, tags: &Value) -> Value {
        if tags["path"].is_string() {
            let tag = self.part(node, "tag", text(&binding("."), "caption"));
            return row(json!({ "componentId": tag, "path": tags["path"] }));
        }
        let separated = list(tags).flat_map(|(_, tag)| [" · ".into(), tag.clone()]);
        text(&join(separated.skip(1)), "caption")
    }

    fn link(&mut self, node: &Node, scope: &Scope, rich: &Value) -> Value {
        if Self::can_open(&rich["url"]) {
            let label = join([rich["label"].clone(), " ↗".into()]);
            let action = Self::open(rich["url"].clone());
            let button = json!({ "label": label, "variant": "quiet", "action": action });
            return self.basic_button(node, &button);
        }
        let link = join([
            "[".into(),
            rich["label"].clone(),
            "](<".into(),
            rich["url"].clone(),
            ">)".into(),
        ]);
        if link.is_string() {
            return text(&link, "body");
        }
        // The URL rule allows no link that a renderer puts together, so the server does that.
        let row = binding(if scope.rows.is_empty() { "/" } else { "." });
        text(&self.compute(row, Operation::Text(link), scope), "body")
    }

    fn item_list(&mut self, node: &Node, rich: &Value) -> Value {
        let mut ids = Vec::new();
        for (at, item) in list(&rich["items"]) {
            let cells = match node.kind() {
                Kind::Facts => vec![
                    weighted(text(&item["label"], "h5")),
                    weighted(text(&item["value"], "body")),
                ],
                Kind::Steps => {
                    let title = join([format!("{}. ", at + 1).into(), item["title"].clone()]);
                    vec![text(&title, "h5"), text(&item["note"], "body")]
                }
                _ => {
                    let mut image = keeping("Image", item, &["url", "description"]);
                    image["fit"] = "cover".into();
                    vec![image, text(&item["caption"], "caption")]
                }
            };
            let cells = cells.into_iter().filter(|cell| cell["text"] != "").enumerate();
            let cells =
                Vec::from_iter(cells.map(|(n, cell)| self.part(node, &format!("{at}.{n}"), cell)));
            let item = if node.kind() == Kind::Facts { row(cells) } else { column(cells) };
            ids.push(self.part(node, &at.to_string(), item));
        }
        column(ids)
    }

    /// A table, or a chart as a table of its figures.
    fn figures(&mut self, node: &Node, rich: &Value) -> Value {
        let columns = &rich["columns"];
        let actions = &rich["actions"]["componentId"];
        let mut children =
            self.texts(node, rich, &[("title", "h4"), ("y", "caption"), ("y2", "caption")]);
        let line = |this: &mut Self, name: &str, variant, cell: &dyn Fn(usize, &Value) -> Value| {
            let mut cells = Vec::from_iter(list(columns).map(|(at, column)| cell(at, column)));
            cells.extend(actions.as_str().map(|_| "".into()));
            let cells = cells.iter().enumerate().map(|(at, cell)| {
                this.part(node, &format!("{name}.{at}"), weighted(text(cell, variant)))
            });
            let cells = Vec::from_iter(cells);
            this.part(node, name, row(cells))
        };
        let divider = json!({ "component": "Divider" });
        if list(columns).any(|(_, column)| column["heading"] != "") {
            children.push(line(self, "head", "h5", &|_, column| column["heading"].clone()));
            children.push(self.part(node, "rule", divider.clone()));
        }
        for (at, cells) in list(&rich["rows"]) {
            children.push(line(self, &at.to_string(), "body", &|column, _| cells[column].clone()));
        }
        if let Some(path) = rich["rows"]["path"].as_str() {
            let mut cells = Vec::new();
            for (at, column) in list(columns) {
                let field = binding(column["field"].as_str().unwrap_or_default());
                cells.push(match column["cell"].get("componentId") {
                    Some(id) => id.clone(),
                    None => self.part(node, &format!("cell.{at}"), weighted(text(&field, "body"))),
                });
            }
            if !actions.is_null() {
                cells.push(self.part(node, "end", weighted(column(vec![actions.clone()]))));
            }
            let template =
                json!({ "componentId": self.part(node, "row", row(cells)), "path": path });
            children.push(self.part(node, "rows", column(template)));
        }
        if list(columns).any(|(_, column)| !column["total"].is_null()) {
            children.push(self.part(node, "last-rule", divider));
            children.push(line(self, "totals", "h5", &|_, column| column["total"].clone()));
        }
        column(children)
    }
}

fn picker(rich: &Value) -> Value {
    let mut picker = keeping("ChoicePicker", rich, &["label", "value", "checks"]);
    let option = |(_, option): (usize, &Value)| {
        let note = option.get("note").into_iter().flat_map(|note| [" – ".into(), note.clone()]);
        let label = join([option["label"].clone()].into_iter().chain(note));
        json!({ "label": label, "value": option["value"] })
    };
    picker["options"] = list(&rich["options"]).map(option).collect();
    picker["variant"] = (rich["component"] == "Checks").then_some("multipleSelection").into();
    let is_compact = rich["component"] == "Select" || rich["variant"] == "chips";
    picker["displayStyle"] = is_compact.then_some("chips").into();
    picker
}

fn code(rich: &Value) -> Value {
    let code = rich["code"].as_str().unwrap_or_default();
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let language = rich["language"].as_str().unwrap_or_default().replace('`', "");
    text(&format!("{fence}{language}\n{code}\n{fence}").into(), "body")
}
