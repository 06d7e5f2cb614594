//! Splits an agent's text into prose and A2UI. It reads each byte a bounded number of times, and
//! finds the same whatever the chunks are.

mod event;
mod lines;
mod message;
mod probe;
mod syntax;
mod tag;

use crate::problem::quote;
use lines::{LineScanner, Scanned};
use message::MessageScanner;
use probe::{Opening, Probe};
use syntax::{FENCE, is_space};

pub(crate) use event::Event;
pub(crate) use syntax::{CLOSE_TAG, OPEN_TAG};
pub(crate) use tag::{Mode, Tag};

#[derive(Debug, Default)]
pub(crate) struct Reader {
    /// The end of the input so far, which only what follows can explain.
    undecided: String,
    state: State,
    prose: Prose,
}

#[derive(Debug, Default)]
enum State {
    #[default]
    Prose,
    /// Between the messages of a block.
    Block(Block),
    Message(Block, MessageScanner),
    /// Looking for the end of a broken block.
    Skipping(Block),
    Outline(LineScanner),
    /// After a block that had a code fence around its tags.
    ClosingFence,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    opening: Opening,
    is_in_list: bool,
    has_json: bool,
}

impl Block {
    fn end(self) -> Option<&'static str> {
        match self.opening {
            Opening { is_tagged: true, .. } => Some(CLOSE_TAG),
            Opening { is_fenced: true, .. } => Some(FENCE),
            _ => None,
        }
    }

    /// The state after a message or a list. With no delimiters, that is the end of the block.
    fn after_json(self) -> State {
        if self.end().is_none() && !self.is_in_list { State::Prose } else { State::Block(self) }
    }

    fn after_end(self) -> State {
        if self.opening.is_tagged && self.opening.is_fenced {
            State::ClosingFence
        } else {
            State::Prose
        }
    }
}

impl Reader {
    pub fn feed(&mut self, chunk: &str) -> Vec<Event> {
        self.read(chunk, false)
    }

    pub fn finish(&mut self) -> Vec<Event> {
        let mut events = self.read("", true);
        if let State::Block(block) | State::Message(block, _) = self.state {
            let end = block.end().unwrap_or("the end of its JSON");
            events.push(Event::Broken(format!("a block is cut off: the reply stops before {end}")));
        }
        if let State::Outline(mut scanner) = std::mem::take(&mut self.state) {
            scanner.finish(&mut events);
        }
        events
    }

    fn read(&mut self, chunk: &str, is_last: bool) -> Vec<Event> {
        let input = std::mem::take(&mut self.undecided) + chunk;
        let (mut rest, mut events) = (input.as_str(), Vec::new());
        while !rest.is_empty() {
            let (state, used) = match std::mem::take(&mut self.state) {
                State::Prose => self.prose(rest, is_last, &mut events),
                State::Block(block) => between_messages(block, rest, is_last, &mut events),
                State::Message(block, mut scanner) => match scanner.scan(rest, &mut events) {
                    None => (State::Message(block, scanner), Some(rest.len())),
                    Some(Ok(used)) => (block.after_json(), Some(used)),
                    Some(Err(used)) => (State::Skipping(block), Some(used)),
                },
                State::Skipping(block) => skip(block, rest),
                State::Outline(mut scanner) => match scanner.scan(rest, is_last, &mut events) {
                    Scanned::Some(used) => (State::Outline(scanner), Some(used)),
                    Scanned::Nothing => (State::Outline(scanner), None),
                    Scanned::End { used, is_fenced } => (after_outline(is_fenced), Some(used)),
                },
                State::ClosingFence => match probe::closing_fence(rest, is_last) {
                    Probe::Yes(length) => (State::Prose, Some(length)),
                    Probe::No => (State::Prose, Some(0)),
                    Probe::More => (State::ClosingFence, None),
                },
            };
            self.state = state;
            let Some(used) = used else { break };
            rest = &rest[used..];
        }
        self.undecided = rest.to_owned();
        events
    }

    /// Each step gives the next state and the bytes that it used, or `None` to wait for more.
    fn prose(
        &mut self,
        text: &str,
        is_last: bool,
        events: &mut Vec<Event>,
    ) -> (State, Option<usize>) {
        let plain = text.find(['<', '[', '{', '`']).unwrap_or(text.len());
        if plain > 0 {
            self.prose.push(&text[..plain], events);
            return (State::Prose, Some(plain));
        }
        // A2UI in `backticks` is being talked about, and a fence that ends a listing opens nothing.
        let is_quoted =
            self.prose.follows_backtick || (self.prose.is_in_fence && text.starts_with('`'));
        match if is_quoted { Probe::No } else { probe::outline(text, is_last) } {
            Probe::Yes((tag, is_fenced, length)) => {
                self.prose.break_paragraph();
                let state = match tag.mode {
                    Mode::Delete => after_outline(is_fenced),
                    _ => State::Outline(LineScanner::new(is_fenced)),
                };
                events.push(Event::Outline(tag));
                return (state, Some(length));
            }
            Probe::More => return (State::Prose, None),
            Probe::No => {}
        }
        match if is_quoted { Probe::No } else { probe::opening(text, is_last) } {
            Probe::Yes((opening, length)) => {
                self.prose.break_paragraph();
                (State::Block(Block { opening, is_in_list: false, has_json: false }), Some(length))
            }
            Probe::More => (State::Prose, None),
            Probe::No if !is_last && text.len() < FENCE.len() && FENCE.starts_with(text) => {
                (State::Prose, None)
            }
            Probe::No => {
                let length = if text.starts_with(FENCE) { FENCE.len() } else { 1 };
                self.prose.push(&text[..length], events);
                (State::Prose, Some(length))
            }
        }
    }
}

fn after_outline(is_fenced: bool) -> State {
    if is_fenced { State::ClosingFence } else { State::Prose }
}

fn between_messages(
    mut block: Block,
    text: &str,
    is_last: bool,
    events: &mut Vec<Event>,
) -> (State, Option<usize>) {
    let mut broken = |message: String, state| {
        events.push(Event::Broken(message));
        state
    };
    if let Some(end) = block.end() {
        if text.starts_with(end) {
            let state = match block {
                Block { is_in_list: true, .. } => {
                    broken(format!("a list has no ] before {end}"), block.after_end())
                }
                Block { has_json: false, .. } => {
                    broken("a block is empty".to_owned(), block.after_end())
                }
                _ => block.after_end(),
            };
            return (state, Some(end.len()));
        }
        if end.starts_with(text) {
            return (State::Block(block), None);
        }
    }
    let Some(next) = text.chars().next() else { return (State::Block(block), None) };
    match next {
        '{' => {
            (State::Message(Block { has_json: true, ..block }, MessageScanner::default()), Some(0))
        }
        '[' | ']' if block.is_in_list == (next == ']') => {
            (block.is_in_list, block.has_json) = (next == '[', true);
            (block.after_json(), Some(1))
        }
        _ if next == ',' || is_space(next) => (State::Block(block), Some(next.len_utf8())),
        _ => match if block.opening.is_tagged { probe::fence(text, is_last) } else { Probe::No } {
            Probe::Yes(length) => (State::Block(block), Some(length)),
            Probe::More => (State::Block(block), None),
            Probe::No => {
                let found = quote(&next.to_string());
                let message = format!(
                    "a block holds {found} where a JSON message should start or the block end"
                );
                (broken(message, State::Skipping(block)), Some(0))
            }
        },
    }
}

fn skip(block: Block, text: &str) -> (State, Option<usize>) {
    let Some(end) = block.end() else { return (State::Skipping(block), Some(text.len())) };
    match text.find(end) {
        Some(at) => (block.after_end(), Some(at + end.len())),
        None => {
            let passed = text.floor_char_boundary(text.len().saturating_sub(end.len()));
            (State::Skipping(block), (passed > 0).then_some(passed))
        }
    }
}

/// Holds white space back until more prose follows, so the whole comes out trimmed.
#[derive(Debug, Default)]
struct Prose {
    has_begun: bool,
    space: String,
    /// A block lies between the last prose and the next.
    is_broken: bool,
    /// One that opens inline code.
    follows_backtick: bool,
    is_in_code: bool,
    is_in_fence: bool,
}

impl Prose {
    fn push(&mut self, text: &str, events: &mut Vec<Event>) {
        self.is_in_code = (self.is_in_code ^ (text == "`")) && !text.contains('\n');
        self.follows_backtick = text == "`" && self.is_in_code;
        self.is_in_fence ^= text == FENCE;
        let words = text.trim_end_matches(is_space);
        if !words.is_empty() {
            let space = std::mem::take(&mut self.space);
            let (space, words) = match (self.has_begun, self.is_broken) {
                (true, false) => (space.as_str(), words),
                (true, true) => ("\n\n", words.trim_start_matches(is_space)),
                (false, _) => ("", words.trim_start_matches(is_space)),
            };
            (self.has_begun, self.is_broken) = (true, false);
            match events.last_mut() {
                Some(Event::Prose(prose)) => prose.extend([space, words]),
                _ => events.push(Event::Prose([space, words].concat())),
            }
        }
        self.space.push_str(&text[words.len()..]);
    }

    fn break_paragraph(&mut self) {
        self.is_broken = true;
    }
}
