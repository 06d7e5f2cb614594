//! A question of the server's own as a surface, for a client that can show nothing but A2UI.

use serde_json::{Value, json};

use crate::{BASIC_CATALOG_ID, message};

/// Its texts are shown as they are, never as Markdown.
pub struct Question<'a> {
    pub surface_id: &'a str,
    pub title: &'a str,
    pub lines: Vec<String>,
    /// The name of each button's event.
    pub event: &'a str,
    /// Each button's label and context. The first is the primary one.
    pub answers: Vec<(&'a str, Value)>,
}

impl Question<'_> {
    pub fn draw(&self) -> Vec<Value> {
        let text = |id: &str, words: &str, variant: &str| json!({ "id": id, "component": "Text", "text": literal(words), "variant": variant });
        let (mut rows, mut buttons) = (vec!["title".to_owned()], Vec::new());
        let mut components = vec![text("title", self.title, "h4")];
        for (number, line) in self.lines.iter().enumerate() {
            let id = format!("line{number}");
            components.push(text(&id, line, "body"));
            rows.push(id);
        }
        for (number, (label, context)) in self.answers.iter().enumerate() {
            let (id, child) = (format!("answer{number}"), format!("label{number}"));
            components.push(text(&child, label, "body"));
            components.push(json!({
                "id": id,
                "component": "Button",
                "child": child,
                "variant": if number == 0 { "primary" } else { "default" },
                "action": { "event": { "name": self.event, "context": context } },
            }));
            buttons.push(id);
        }
        rows.push("answers".into());
        components.extend([
            json!({ "id": "answers", "component": "Row", "children": buttons }),
            json!({ "id": "rows", "component": "Column", "children": rows }),
            json!({ "id": "root", "component": "Card", "child": "rows" }),
        ]);
        vec![
            message::create(self.surface_id, BASIC_CATALOG_ID, None, false),
            message::components(self.surface_id, components),
        ]
    }

    /// The message that takes a question away.
    pub fn removal(surface_id: &str) -> Value {
        message::delete(surface_id)
    }
}

fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if r"\`*_[]<>#~|&".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
