//! Finds where one JSON message ends, and where each of its components does. `serde_json` does
//! the parsing; this only follows strings and brackets, and drops trailing commas.

use serde_json::Value;

use super::Event;
use crate::message::{self, COMPONENTS, VERSIONS};

/// How many brackets are open inside `{"updateComponents": {"components": [`.
const LIST_DEPTH: usize = 3;

#[derive(Debug, Default)]
pub(super) struct MessageScanner {
    json: String,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    has_met_list: bool,
    stream: Option<Stream>,
}

/// A list of components that is being handed out one by one.
#[derive(Debug)]
struct Stream {
    surface_id: String,
    is_open: bool,
    count: usize,
    /// Where the current component starts in `json`.
    start: usize,
}

impl MessageScanner {
    /// `None` while the message goes on. Then the bytes used, as an `Err` if its end is unknown.
    pub fn scan(&mut self, text: &str, events: &mut Vec<Event>) -> Option<Result<usize, usize>> {
        let mut copied = 0;
        for (at, byte) in text.bytes().enumerate() {
            if self.is_in_string {
                self.is_in_string = self.is_escaped || byte != b'"';
                self.is_escaped = !self.is_escaped && byte == b'\\';
                continue;
            }
            if !matches!(byte, b'{' | b'[' | b'}' | b']' | b'<' | b'`') {
                self.is_in_string = byte == b'"';
                continue;
            }
            self.json.push_str(&text[copied..at]);
            copied = at + 1;
            match byte {
                b'{' | b'[' => self.open(byte.into(), events),
                b'}' | b']' => self.close(byte.into(), events),
                _ => {
                    events.push(self.unfinished());
                    return Some(Err(at));
                }
            }
            if self.depth == 0 {
                return Some(self.complete(events).map(|()| copied).map_err(|()| copied));
            }
        }
        self.json.push_str(&text[copied..]);
        None
    }

    fn open(&mut self, bracket: char, events: &mut Vec<Event>) {
        if self.depth == LIST_DEPTH
            && let Some(stream) = &mut self.stream
        {
            stream.start = self.json.len();
        }
        self.json.push(bracket);
        self.depth += 1;
        if bracket == '['
            && self.depth == LIST_DEPTH
            && !std::mem::replace(&mut self.has_met_list, true)
        {
            self.stream = self.surface_of_list().map(|surface_id| {
                events.push(Event::Components(surface_id.clone()));
                Stream { surface_id, is_open: true, count: 0, start: 0 }
            });
        }
    }

    /// The surface, if the list just opened holds components and the message has named it already.
    fn surface_of_list(&self) -> Option<String> {
        let head: Value = serde_json::from_str(&format!("{}]}}}}", self.json)).ok()?;
        let (operation, id) = message::target(&head)?;
        let is_ours =
            head.get("version").is_none_or(|version| VERSIONS.iter().any(|known| version == known));
        (is_ours && operation == COMPONENTS && head[COMPONENTS]["components"].is_array())
            .then(|| id.to_owned())
    }

    fn close(&mut self, bracket: char, events: &mut Vec<Event>) {
        if let Some(before) = trim_end(&self.json).strip_suffix(',')
            && !trim_end(before).ends_with(['[', '{'])
        {
            self.json.truncate(before.len());
        }
        self.json.push(bracket);
        self.depth -= 1;

        let Some(stream) = self.stream.as_mut().filter(|stream| stream.is_open) else { return };
        if self.depth < LIST_DEPTH {
            stream.is_open = false;
        } else if self.depth == LIST_DEPTH && self.json[stream.start..].starts_with('{') {
            events.push(
                parse(&self.json[stream.start..]).map_or_else(Event::Broken, Event::Component),
            );
            self.json.replace_range(stream.start.., "{}");
            stream.count += 1;
        }
    }

    fn complete(&mut self, events: &mut Vec<Event>) -> Result<(), ()> {
        let message = parse(&self.json).map_err(|cause| events.push(self.broken(cause)))?;
        // In JSON the last of two equal keys wins, but the first has been acted on.
        let is_as_streamed = self.stream.as_ref().is_none_or(|stream| {
            let body = &message[COMPONENTS];
            let objects =
                body["components"].as_array().into_iter().flatten().filter_map(Value::as_object);
            body["surfaceId"] == stream.surface_id
                && objects.map(serde_json::Map::len).eq(std::iter::repeat_n(0, stream.count))
        });
        events.push(match is_as_streamed {
            true => Event::Message(message),
            false => Event::Broken("an updateComponents message has the same key twice".to_owned()),
        });
        Ok(())
    }

    /// A quotation must not show the agent the `{}` that stands in for each of its components.
    fn broken(&self, cause: String) -> Event {
        Event::Broken(if self.stream.is_some() { cause.replace("{}", "{…}") } else { cause })
    }

    fn unfinished(&self) -> Event {
        self.broken(match serde_json::from_str::<Value>(&self.json) {
            Err(error) if !error.is_eof() => explain(&self.json, &error),
            _ => {
                let end = trim_end(&self.json);
                format!(
                    "a message breaks off with {} brackets open, after: {}",
                    self.depth,
                    near(end, end.len())
                )
            }
        })
    }
}

fn trim_end(json: &str) -> &str {
    json.trim_ascii_end()
}

fn parse(json: &str) -> Result<Value, String> {
    serde_json::from_str(json).map_err(|error| explain(json, &error))
}

/// A line and column in a fragment would help nobody, so this quotes the place.
fn explain(json: &str, error: &serde_json::Error) -> String {
    let lines_before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines_before.map(str::len).sum::<usize>() + error.column();
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    format!("broken JSON ({cause}) at the end of: {}", near(json, at))
}

fn near(json: &str, at: usize) -> String {
    let before =
        &json[json.floor_char_boundary(at.saturating_sub(80))..json.ceil_char_boundary(at)];
    before
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
