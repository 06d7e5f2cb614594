//! An agent with many tools is offered two in their place: one finds a tool, and one calls it.
//! The offer then never changes within a run, which Codex needs and a provider's cache rewards.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use surfaced_shared::domain::{Effect, name_in_words};
use surfaced_shared::json::abridge;

use super::coerce::coerce;
use super::{Tool, ToolCall, ToolError, ToolOffer, ToolOutput, ToolSpec};

pub(super) const FIND_TOOLS: &str = "find_tools";
pub(super) const CALL_TOOL: &str = "call_tool";

/// Models choose worse among more tools than this.
const MOST_OFFERED: usize = 40;
/// So few are always offered, since a search would bring most of them anyway.
const ALWAYS_OFFERED: usize = 8;
const MOST_WHOLE_MATCHES: usize = 3;
const MOST_MATCHES: usize = 15;
const MOST_QUERY_WORDS: usize = 24;

/// How much an agent's model can read.
#[derive(Clone, Copy)]
pub(crate) struct SearchRoom {
    /// For the definitions of all tools in a prompt.
    pub offer_bytes: usize,
    pub result_bytes: usize,
}

pub(super) fn are_too_many(offers: &[Arc<ToolOffer>], room: SearchRoom) -> bool {
    let bytes = || offers.iter().map(|offer| whole(offer).to_string().len()).sum::<usize>();
    offers.len() > MOST_OFFERED || (offers.len() > ALWAYS_OFFERED && bytes() > room.offer_bytes)
}

pub(super) fn call_tool_offer() -> ToolOffer {
    ToolOffer {
        name: CALL_TOOL.into(),
        description: format!("Calls a tool whose input_schema you have read with {FIND_TOOLS}."),
        input_schema: json!({
            "type": "object",
            "properties": {
                "name": { "type": "string" },
                "arguments": { "type": "object", "additionalProperties": true },
            },
            "required": ["name", "arguments"],
        }),
        effect: Effect::Read,
    }
}

/// The tool and the arguments within the arguments of `call_tool`.
pub(super) fn inner_call(mut outer: Value) -> (String, Value) {
    coerce(&mut outer, &call_tool_offer().input_schema);
    let name = abridge(outer["name"].as_str().unwrap_or_default(), 100);
    let mut fields = outer.as_object_mut().map(std::mem::take).unwrap_or_default();
    fields.shift_remove("name");
    // What stands beside `arguments` was meant for the tool too, and its schema will judge it.
    match fields.shift_remove("arguments") {
        Some(Value::Object(inner)) => fields.extend(inner),
        Some(Value::Null) | None => {}
        Some(other) => return (name, other),
    }
    (name, fields.into())
}

pub(super) struct FindTools {
    pub offers: Vec<Arc<ToolOffer>>,
    pub room: SearchRoom,
}

#[async_trait]
impl Tool for FindTools {
    fn spec(&self) -> ToolSpec {
        let mut description = format!(
            "Finds tools among {} more that you have, by keywords or by name, and returns their \
             input schemas. Search before you say that you cannot do something. Then use \
             {CALL_TOOL}.",
            self.offers.len()
        );
        let names = Vec::from_iter(self.offers.iter().map(|offer| &*offer.name)).join(", ");
        if names.len() <= self.room.offer_bytes / 8 {
            description += &format!(" They are: {names}");
        }
        let query = json!({ "query": { "type": "string" } });
        let schema = json!({ "type": "object", "properties": query, "required": ["query"] });
        ToolSpec::read(FIND_TOOLS, &description, schema).with_title("Look for a tool")
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let matches = self.matches(call.arguments["query"].as_str().unwrap_or_default());
        if matches.is_empty() {
            return Ok(ToolOutput::Empty);
        }
        let (mut tools, mut others) = (Vec::new(), Vec::new());
        let mut left = self.room.result_bytes / 4 * 3;
        for offer in matches.iter().take(MOST_MATCHES) {
            let mut tool = whole(offer);
            if tools.is_empty() && tool.to_string().len() > left {
                drop_descriptions(&mut tool["input_schema"]);
                tool["note"] = "Its schema is long, so it is shown without descriptions.".into();
            }
            let bytes = tool.to_string().len();
            if tools.is_empty() || (tools.len() < MOST_WHOLE_MATCHES && bytes <= left) {
                left = left.saturating_sub(bytes);
                tools.push(tool);
            } else {
                let summary = abridge(offer.description.lines().next().unwrap_or_default(), 100);
                others.push(format!("{}: {summary}", offer.name));
            }
        }
        let mut found = json!({ "tools": tools, "matches": matches.len() });
        if !others.is_empty() {
            found["next_best_to_search_by_name"] = others.into();
        }
        Ok(ToolOutput::Data(found))
    }
}

impl FindTools {
    /// The best first. A rare word counts for more, as does one in a name or a short text.
    fn matches(&self, query: &str) -> Vec<&ToolOffer> {
        let offers = self.offers.iter().map(|offer| &**offer);
        let terms = Vec::from_iter(query.split([' ', ',']).filter(|term| !term.is_empty()));
        let named = Vec::from_iter(offers.clone().filter(|offer| terms.contains(&&*offer.name)));
        if named.len() == terms.len() {
            return named;
        }
        let texts = offers.clone().map(|offer| {
            let summary = offer.description.lines().next().unwrap_or_default();
            [(2.0, stems(&offer.name)), (2.0, stems(summary)), (1.0, stems(&offer.description))]
        });
        let texts = Vec::from_iter(texts);
        let mut scored = Vec::from_iter(offers.map(|offer| (0.0, offer)));
        for word in stems(query).iter().take(MOST_QUERY_WORDS) {
            let weights = Vec::from_iter(texts.iter().map(|fields| {
                let holding = fields.iter().filter(|(_, stems)| stems.contains(word));
                holding.map(|(weight, stems)| weight / (2.0 + stems.len() as f64).ln()).sum::<f64>()
            }));
            let holders = weights.iter().filter(|weight| **weight > 0.0).count();
            let rarity = (1.0 + weights.len() as f64 / holders.max(1) as f64).ln();
            scored.iter_mut().zip(weights).for_each(|((score, _), w)| *score += w * rarity);
        }
        scored.retain(|(score, _)| *score > 0.0);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, offer)| offer).collect()
    }
}

/// The words of a name or a sentence, cut so that "invoices" finds "invoice".
fn stems(text: &str) -> Vec<String> {
    let words = name_in_words(text).to_lowercase();
    let words = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = |word: &str| {
        let endings = ["ies", "ing", "es", "ed", "s", "e", "y"].iter();
        let mut stems = endings.filter_map(|ending| word.strip_suffix(ending));
        stems.find(|stem| stem.len() >= 3 && !word.ends_with("ss")).unwrap_or(word).to_owned()
    };
    words.map(stem).collect()
}

fn whole(ToolOffer { name, description, input_schema, effect }: &ToolOffer) -> Value {
    json!({ "name": name, "effect": effect, "description": description, "input_schema": input_schema })
}

fn drop_descriptions(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            fields.retain(|key, value| key != "description" || !value.is_string());
            fields.values_mut().for_each(drop_descriptions);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_descriptions),
        _ => {}
    }
}
