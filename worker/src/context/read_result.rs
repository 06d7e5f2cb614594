//! The tool with which an agent reads on in a result that it was shown in part.

use std::sync::Arc;

use async_trait::async_trait;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use surfaced_catalog::{RawJson, StepRef};
use surfaced_shared::domain::Preview;
use surfaced_shared::engine::Engine;
use surfaced_shared::store::history;

use super::window::Window;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

/// For what a page says about itself.
const FRAME_BYTES: usize = 100;

pub(super) struct ReadResult {
    pub engine: Engine,
    pub window: Arc<Window>,
}

#[derive(Deserialize)]
struct Arguments {
    step: Value,
    #[serde(default)]
    pointer: String,
    #[serde(default)]
    from: usize,
    count: Option<usize>,
}

#[async_trait]
impl Tool for ReadResult {
    fn spec(&self) -> ToolSpec {
        let schema = json!({
            "type": "object",
            "properties": {
                "step": { "type": "string", "description": "\"2\", or \"12.2\" for an earlier turn's" },
                "pointer": { "type": "string", "description": "JSON Pointer to a list, object or text" },
                "from": { "type": "integer", "minimum": 0 },
                "count": { "type": "integer", "minimum": 1 },
            },
            "required": ["step"],
        });
        ToolSpec::read("read_result", "Reads on in a tool result that you saw in part.", schema)
            .with_title("Read more of a result")
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let Arguments { step, pointer, from, count } = call.parse()?;
        let step = StepRef::from_json(&step).map_err(ToolError::Refused)?;
        let (mut db, dialog_id) = (self.engine.db(), call.dialog_id.into());
        let record = history::step(&mut db, dialog_id, step.turn, step.step).await?;
        let refuse = |why: String| ToolError::Refused(format!("Step {step} {why}."));
        let result = record.and_then(|record| record.result);
        let result = result.ok_or_else(|| refuse("has no result".into()))?;
        let part = result.pointer(if pointer == "/" { "" } else { &pointer });
        let part = part.ok_or_else(|| refuse(format!("has nothing at {pointer:?}")))?;
        let room = self.window.budget().result_room().bytes.saturating_sub(FRAME_BYTES);
        Ok(ToolOutput::Data(page(part, from, count.unwrap_or(usize::MAX), room)))
    }
}

/// As many of a value's items, fields or characters as fit, and always one.
pub(super) fn page(json: &str, from: usize, count: usize, room: usize) -> Value {
    let fitting = |sizes: &mut dyn Iterator<Item = usize>| {
        let mut taken = 0;
        let sizes = sizes.skip(from).take(count).enumerate();
        let fits = |(index, size): &(usize, usize)| {
            taken += size;
            *index == 0 || taken <= room
        };
        sizes.take_while(fits).count()
    };
    let mut cuts = None;
    let mut value = |raw: &RawValue| {
        let whole = serde_json::from_str(raw.get()).unwrap_or_else(|_| RawJson::from(Value::Null));
        let preview = Preview::if_too_large(&whole, room);
        cuts = preview.describe_cuts();
        preview.data.parse()
    };
    let (key, part, shown, total) = if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json)
    {
        let shown = fitting(&mut items.iter().map(|item| item.get().len() + 1));
        let part: Value = items.iter().skip(from).take(shown).map(|item| value(item)).collect();
        ("items", part, shown, items.len())
    } else if let Ok(fields) = serde_json::from_str::<IndexMap<String, &RawValue>>(json) {
        let shown = fitting(&mut fields.iter().map(|(key, raw)| key.len() + raw.get().len() + 4));
        let part = fields.iter().skip(from).take(shown).map(|(key, raw)| (key, value(raw)));
        ("fields", part.collect(), shown, fields.len())
    } else {
        let text = serde_json::from_str::<String>(json).unwrap_or_else(|_| json.into());
        let escaped = |c: char| c.len_utf8() + usize::from(c.is_control() || "\"\\".contains(c));
        let shown = fitting(&mut text.chars().map(escaped));
        let part = String::from_iter(text.chars().skip(from).take(shown));
        ("text", part.into(), shown, text.chars().count())
    };
    let mut page = json!({ "from": from, "total": total, key: part });
    if from.saturating_add(shown) < total {
        page["next_from"] = json!(from + shown);
    }
    if let Some(cuts) = cuts {
        page["cut"] = cuts.into();
    }
    page
}

#[test]
fn pages_add_up_to_the_whole() {
    let rows = Value::from_iter((0..100).map(|id| json!({ "id": id })));
    let (mut from, mut read) = (Some(0), Vec::new());
    while let Some(next) = from {
        let page = page(&rows.to_string(), next as usize, usize::MAX, 75);
        read.extend_from_slice(page["items"].as_array().unwrap());
        from = page["next_from"].as_u64();
    }
    assert_eq!(json!(read), rows);
    let text = json!({ "from": 1, "total": 4, "text": "ñb", "next_from": 3 });
    assert_eq!(page("\"añbc\"", 1, 2, 100), text);
    assert_eq!(page("{\"a\":1}", usize::MAX, 2, 100)["fields"], json!({}));
}
