//! A click on a button with `call=`: a direct action that the agent has composed.

use async_trait::async_trait;
use serde_json::Value;
use surfaced_catalog::ButtonCall;
use surfaced_shared::domain::name_in_words;

use super::direct::{UNSHOWN, answer_without_data};
use super::{Agent, AgentError, Reader, Turn};

/// Where a read's result is shown. The next one replaces it.
const SURFACE: &str = "button_result";

pub(crate) struct Button(pub ButtonCall);

#[async_trait]
impl Agent for Button {
    fn reader(&self) -> Reader {
        Reader::Nobody
    }

    fn reads_surfaces(&self) -> bool {
        false
    }

    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        if let Some(repair) = &turn.prompt.repair {
            return Err(AgentError::permanent(UNSHOWN).because(&repair.errors));
        }
        let ButtonCall { tool, arguments } = &self.0;
        let is_write = turn.tools.is_write(tool, arguments);
        let told = turn.tools.call(tool, arguments.clone()).await;
        let reply = match answer_without_data(&told, is_write, None)? {
            Some(words) => words.into(),
            None if is_write => "Done.".into(),
            None => {
                let data = told.json.get("data").unwrap_or(&told.json["partial_data"]);
                let lines = lines_for(&format!("${}", told.json["step"]), data);
                format!("<ui {SURFACE} reset>\n{lines}</ui>")
            }
        };
        turn.reply.write(&reply);
        Ok(())
    }
}

/// An outline of the data at `reference`: its plain fields as facts, and its lists as tables.
fn lines_for(reference: &str, data: &Value) -> String {
    let fields = match data {
        Value::Object(fields) => fields,
        Value::Array(rows) if rows.iter().all(Value::is_object) => {
            return format!("Table {{{reference}}}\n");
        }
        Value::Array(_) => return format!("Each {{{reference}}}\n Text {{.}}\n"),
        _ => return format!("Text {{{reference}}}\n"),
    };
    let (mut facts, mut rest) = (String::new(), String::new());
    for (key, value) in fields {
        // A key is the tool's text, which must not be read as a line or a cell.
        if key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            rest += "> A field cannot be shown here. Ask the agent for it.\n";
            continue;
        }
        let (label, reference) = (name_in_words(key), format!("{reference}/{key}"));
        match value {
            Value::Array(items) if items.is_empty() => facts += &format!(" {label}|None\n"),
            Value::Array(_) | Value::Object(_) => {
                rest += &format!("### {label}\n{}", lines_for(&reference, value));
            }
            _ => facts += &format!(" {label}|{{{reference}}}\n"),
        }
    }
    match (facts.is_empty(), rest.is_empty()) {
        (true, true) => "Text None\n".into(),
        (true, false) => rest,
        (false, _) => format!("Facts\n{facts}{rest}"),
    }
}
