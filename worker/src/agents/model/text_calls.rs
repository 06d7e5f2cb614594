//! Tool calls as JSON in plain text, for models that have no tool calling of their own.
//!
//! The tags are those that many open models were trained on.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::call::{Call, Exchange};
use crate::tools::ToolOffer;

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";
const OPEN_UI: &str = "<a2ui-json>";
const CLOSE_UI: &str = "</a2ui-json>";
const FORM: &str = r#"<tool_call>{"name": "TOOL", "arguments": {...}}</tool_call>"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Action {
    name: String,
    #[serde(default)]
    arguments: Map<String, Value>,
}

pub(super) fn instructions(offers: &[ToolOffer]) -> String {
    let tools = offers.iter().map(|ToolOffer { name, description, input_schema, .. }| {
        json!({ "name": name, "description": description, "parameters": input_schema }).to_string()
    });
    format!(
        "# Tools\nTo call tools, end your message with one block for each call:\n{FORM}\n\
         Then stop: the results come in the next message. A message with no such block is your \
         final answer. The tools are:\n{}",
        tools.collect::<Vec<_>>().join("\n")
    )
}

/// One JSON line for each, so that a tool's data cannot pass for the user's words.
pub(super) fn results(exchanges: &[Exchange]) -> String {
    let lines = exchanges.iter().map(|Exchange { call, observation }| {
        json!({ "name": call.tool, "arguments": call.arguments, "result": observation.json })
            .to_string()
    });
    format!("# Results of your tool calls\n{}", lines.collect::<Vec<_>>().join("\n"))
}

pub(super) fn correction(breach: &str) -> String {
    format!(
        "Your last message was discarded, and no tool was called: {breach}. Write it again. \
         Each call has exactly this form, and nothing follows the last one:\n{FORM}"
    )
}

/// The calls in a response, or how it breaks the protocol. `withheld` is the end of `text`, as
/// [`Splitter`] found it.
pub(super) fn parse(text: &str, withheld: &str) -> Result<Vec<Call>, String> {
    let bare = text.trim().trim_start_matches("```json").trim_matches('`');
    if serde_json::from_str::<Value>(bare).is_ok_and(|json| json.get("arguments").is_some()) {
        return Err(format!("a call must stand between {OPEN} and {CLOSE}"));
    }
    let mut calls = Vec::new();
    let mut rest = withheld;
    while !rest.is_empty() {
        let block = rest.strip_prefix(OPEN).ok_or("there is text after a call")?;
        // The JSON decides where the block ends, since a string in it may hold the closing tag.
        let mut json = serde_json::Deserializer::from_str(block).into_iter::<Action>();
        let action = json.next().ok_or("a call is empty")?;
        let action = action.map_err(|error| format!("the JSON of a call is wrong ({error})"))?;
        calls.push(Call { tool: action.name, arguments: action.arguments.into(), state: None });
        let after = block[json.byte_offset()..].trim_start().strip_prefix(CLOSE);
        rest = after.ok_or_else(|| format!("{CLOSE} must follow the JSON of a call"))?.trim_start();
    }
    Ok(calls)
}

/// Lets a streamed response through up to its first call, and withholds the rest.
pub(super) struct Splitter {
    place: Place,
    held: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// The model calls tools natively, so all its text is for the user.
    Anywhere,
    Prose,
    /// A tag in here is data that the UI shows.
    Ui,
    Calls,
}

impl Splitter {
    pub fn new(calls_in_text: bool) -> Self {
        Self {
            place: if calls_in_text { Place::Prose } else { Place::Anywhere },
            held: String::new(),
        }
    }

    /// The text that is now known to be for the user.
    pub fn push(&mut self, piece: &str) -> String {
        self.held.push_str(piece);
        let free = match self.place {
            Place::Anywhere => self.held.len(),
            Place::Calls => 0,
            Place::Prose | Place::Ui => self.scan(),
        };
        self.held.drain(..free).collect()
    }

    /// Finds where a call starts, or a tag that the next piece may complete.
    fn scan(&mut self) -> usize {
        for (at, _) in self.held.match_indices('<') {
            let rest = &self.held[at..];
            let exits: &[_] = match self.place {
                Place::Ui => &[(CLOSE_UI, Place::Prose)],
                _ => &[(OPEN, Place::Calls), (OPEN_UI, Place::Ui)],
            };
            match exits.iter().find(|(tag, _)| rest.starts_with(tag)) {
                Some((_, place)) => self.place = *place,
                None if exits.iter().any(|(tag, _)| tag.starts_with(rest)) => return at,
                None => {}
            }
            if self.place == Place::Calls {
                return at;
            }
        }
        self.held.len()
    }

    /// The last of the user's text, and the calls.
    pub fn finish(self) -> (String, String) {
        match self.place {
            Place::Calls => (String::new(), self.held),
            _ => (self.held, String::new()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(pieces: &[&str]) -> (String, String) {
        let mut splitter = Splitter::new(true);
        let shown: String = pieces.iter().map(|piece| splitter.push(piece)).collect();
        let (last, withheld) = splitter.finish();
        (shown + &last, withheld)
    }

    fn calls_in(text: &str) -> Result<Vec<Call>, String> {
        parse(text, &split(&[text]).1)
    }

    #[test]
    fn a_call_is_withheld_wherever_the_stream_is_cut() {
        let prose = r#"Å < b <tool <a2ui-json>["<tool_call>"]</a2ui-json> so: "#;
        let call = r#"<tool_call>{"name": "find"}</tool_call>"#;
        let text = format!("{prose}{call}");
        for (cut, _) in text.char_indices() {
            assert_eq!(split(&[&text[..cut], &text[cut..]]), (prose.into(), call.into()));
        }
        assert_eq!(split(&["It ends in <tool_"]), ("It ends in <tool_".into(), String::new()));
    }

    #[test]
    fn several_calls_are_read_even_if_an_argument_holds_the_closing_tag() {
        let text = "Looking.<tool_call>\n{\"name\": \"a\", \"arguments\": {\"q\": \"</tool_call>\"}}\n\
                    </tool_call>\r\n<tool_call>{\"name\": \"b\"}</tool_call>\n";
        let call = |tool: &str, arguments| Call { tool: tool.into(), arguments, state: None };
        let expected = vec![call("a", json!({ "q": CLOSE })), call("b", json!({}))];
        assert_eq!(calls_in(text), Ok(expected));
        assert_eq!(calls_in("No call here."), Ok(Vec::new()));
    }

    #[test]
    fn each_breach_is_named() {
        for (text, named) in [
            (r#"<tool_call>{"name": "a",}</tool_call>"#, "trailing comma"),
            (r#"<tool_call>{"tool": "a"}</tool_call>"#, "unknown field `tool`"),
            (r#"<tool_call>{"name": "a"}"#, "</tool_call> must follow"),
            (r#"<tool_call>{"name": "a"}</tool_call> It gave 3."#, "text after a call"),
            ("<tool_call>", "empty"),
            ("```json\n{\"name\": \"a\", \"arguments\": {}}\n```", "must stand between"),
        ] {
            let breach = calls_in(text).unwrap_err();
            assert!(breach.contains(named), "{text}: {breach}");
        }
    }
}
