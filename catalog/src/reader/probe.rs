//! Looks a short, fixed way ahead to tell the start of A2UI from prose.

use super::syntax::{FENCE, OPEN_TAG, OUTLINE_END, is_space};
use super::tag::{Mode, Tag};
use crate::message::{OPERATIONS, SHOW_VIEW};

/// No opening is longer. The bound keeps reading linear, and little prose waits on it.
const WINDOW: usize = 256;

pub(super) enum Probe<T> {
    Yes(T),
    No,
    /// The text ends too soon to tell.
    More,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Opening {
    pub is_tagged: bool,
    pub is_fenced: bool,
}

/// A tag or A2UI's own JSON, either perhaps in a code fence. Gives the length of the delimiters.
pub(super) fn opening(text: &str, is_last: bool) -> Probe<(Opening, usize)> {
    let mut cursor = Cursor::new(text, is_last);
    let is_fenced = cursor.fence();
    cursor.skip(is_space);
    let fence_length = cursor.at;
    let found = if cursor.eat(OPEN_TAG) {
        Some((true, cursor.at))
    } else if is_last && cursor.rest().len() >= "<a2ui".len() && OPEN_TAG.starts_with(cursor.rest())
    {
        Some((true, cursor.text.len()))
    } else {
        cursor.message().then_some((false, fence_length))
    };
    cursor.verdict(found.map(|(is_tagged, length)| (Opening { is_tagged, is_fenced }, length)))
}

/// An outline's tag, perhaps in a code fence. Gives whether it is, and the length of both.
pub(super) fn outline(text: &str, is_last: bool) -> Probe<(Tag, bool, usize)> {
    let mut cursor = Cursor::new(text, is_last);
    let is_fenced = cursor.fence();
    cursor.skip(is_space);
    let found = cursor.outline_tag().map(|tag| (tag, is_fenced, cursor.at));
    cursor.verdict(found)
}

/// At the start of a line: `</ui>` and its length, or the next outline's tag and no length.
/// A line that is indented further than `margin` is neither.
pub(super) fn outline_end(text: &str, margin: Option<usize>, is_last: bool) -> Probe<usize> {
    let mut cursor = Cursor::new(text, is_last);
    cursor.skip(is_blank);
    let found = if margin.is_some_and(|margin| cursor.at > margin) {
        None
    } else if cursor.eat(OUTLINE_END) {
        Some(cursor.at)
    } else {
        cursor.outline_tag().map(|_| 0)
    };
    cursor.verdict(found)
}

fn is_blank(c: char) -> bool {
    c != '\n' && is_space(c)
}

/// A code fence with its language.
pub(super) fn fence(text: &str, is_last: bool) -> Probe<usize> {
    let mut cursor = Cursor::new(text, is_last);
    let found = cursor.fence().then_some(cursor.at);
    cursor.verdict(found)
}

pub(super) fn closing_fence(text: &str, is_last: bool) -> Probe<usize> {
    let mut cursor = Cursor::new(text, is_last);
    cursor.skip(is_space);
    let found = cursor.eat(FENCE).then_some(cursor.at);
    cursor.verdict(found)
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
    is_last: bool,
    /// No more text will come into view.
    is_final: bool,
    /// Some step could have gone another way with more text.
    ran_out: bool,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str, is_last: bool) -> Self {
        let is_full = text.len() >= WINDOW;
        let text = &text[..text.floor_char_boundary(WINDOW)];
        Self {
            text,
            at: 0,
            is_last: is_last && !is_full,
            is_final: is_last || is_full,
            ran_out: false,
        }
    }

    fn verdict<T>(&self, found: Option<T>) -> Probe<T> {
        if self.ran_out && !self.is_final {
            Probe::More
        } else {
            found.map_or(Probe::No, Probe::Yes)
        }
    }

    fn fence(&mut self) -> bool {
        let is_fence = self.eat(FENCE);
        if is_fence {
            self.skip(|c| c.is_ascii_alphanumeric() || matches!(c, '`' | '-'));
        }
        is_fence
    }

    /// The tag ends its line, so prose that only mentions one stays prose.
    fn outline_tag(&mut self) -> Option<Tag> {
        self.eat("<ui").then_some(())?;
        let start = self.at;
        self.skip(|c| !matches!(c, '>' | '<' | '\n'));
        let inside = &self.text[start..self.at];
        (self.eat(">") && inside.chars().next().is_none_or(is_space)).then_some(())?;
        let (tag, end) = (Tag::read(inside), self.at);
        if tag.mode == Mode::Delete {
            self.at = if self.token(OUTLINE_END) { self.at } else { end };
            return Some(tag);
        }
        self.skip(is_blank);
        (self.eat("\n") || self.is_last && self.rest().is_empty()).then_some(tag)
    }

    /// A message names its operation first, or right after its version. Other JSON does not.
    fn message(&mut self) -> bool {
        self.token("[");
        if !self.token("{") {
            return false;
        }
        if !self.token("\"version\"") {
            return self.operation();
        }
        if !(self.token(":") && self.token("\"")) {
            return false;
        }
        let is_ours = self.rest().starts_with("v0.9");
        self.skip(|c| c != '"');
        let is_message = self.token("\"") && self.token(",") && self.operation();
        // A reply that stops right here was cut off, and must not pass as prose.
        is_message || (is_ours && self.is_last && self.ran_out)
    }

    fn operation(&mut self) -> bool {
        // The last three are of A2UI 0.8. They are refused with a reason, not shown as prose.
        let others = [SHOW_VIEW, "beginRendering", "surfaceUpdate", "dataModelUpdate"];
        let mut names = OPERATIONS.iter().chain(&others);
        self.token("\"") && names.any(|name| self.eat(name)) && self.eat("\"")
    }

    fn token(&mut self, token: &str) -> bool {
        self.skip(is_space);
        self.eat(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_match = self.rest().starts_with(token);
        self.ran_out |= !is_match && token.starts_with(self.rest());
        self.at += if is_match { token.len() } else { 0 };
        is_match
    }

    fn skip(&mut self, over: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.rest().trim_start_matches(over).len();
        self.ran_out |= self.at == self.text.len();
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}
