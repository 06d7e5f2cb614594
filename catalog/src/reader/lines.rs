//! Reads the lines of an outline, and finds its end.

use super::event::Event;
use super::probe::{self, Probe};
use super::syntax::{FENCE, OUTLINE_END};

/// The lines under these words are data or code, in which a tag is only text.
const ROW_WORDS: [&str; 10] =
    ["Code", "Data", "Table", "Chart", "Facts", "Steps", "Gallery", "Select", "Radio", "Checks"];

#[derive(Debug)]
pub(super) struct LineScanner {
    line: String,
    /// Whether a code fence was opened before the outline's tag.
    is_fenced: bool,
    has_begun: bool,
    /// The indentation of the line whose rows are being read.
    rows_under: Option<usize>,
    fence: Option<Fence>,
}

/// A code fence that is open inside the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fence {
    AroundAll,
    AroundCode,
}

pub(super) enum Scanned {
    /// This many bytes, after which the outline goes on.
    Some(usize),
    /// This many, which end it. Its code fence may still be open.
    End { used: usize, is_fenced: bool },
    /// Only more text can tell whether the outline ends here.
    Nothing,
}

impl LineScanner {
    pub fn new(is_fenced: bool) -> Self {
        Self { line: String::new(), is_fenced, has_begun: false, rows_under: None, fence: None }
    }

    pub fn scan(&mut self, text: &str, is_last: bool, events: &mut Vec<Event>) -> Scanned {
        if self.line.is_empty() && self.fence != Some(Fence::AroundCode) {
            match probe::outline_end(text, self.rows_under, is_last) {
                Probe::Yes(used) => {
                    events.push(Event::OutlineEnd);
                    return Scanned::End { used, is_fenced: self.is_fenced };
                }
                Probe::More => return Scanned::Nothing,
                Probe::No => {}
            }
        }
        let Some((rest, _)) = text.split_once('\n') else {
            self.line.push_str(text);
            return Scanned::Some(text.len());
        };
        self.line.push_str(rest);
        let used = rest.len() + 1;
        if !self.end_line(events) {
            return Scanned::Some(used);
        }
        events.push(Event::OutlineEnd);
        Scanned::End { used, is_fenced: self.is_fenced }
    }

    pub fn finish(&mut self, events: &mut Vec<Event>) {
        if !self.line.is_empty() {
            self.end_line(events);
        }
        events.push(Event::OutlineEnd);
    }

    /// Hands the line on, and says whether it has ended the outline.
    fn end_line(&mut self, events: &mut Vec<Event>) -> bool {
        let whole = std::mem::take(&mut self.line);
        let (mut line, words) = (whole.trim_end(), whole.trim());
        let indent = line.len() - words.len().min(line.len());
        let is_row = self.rows_under.is_some_and(|above| indent > above);
        let mut is_end = false;
        match (self.fence, words.strip_prefix(FENCE)) {
            (Some(Fence::AroundCode), Some("")) => self.fence = None,
            (Some(Fence::AroundCode), _) => {}
            _ if is_row || words.is_empty() => {}
            (Some(Fence::AroundAll), Some("")) => (self.fence, line) = (None, ""),
            (None, Some("")) if self.is_fenced => {
                self.is_fenced = false;
                return true;
            }
            (None, Some("" | "ui" | "text")) if !self.has_begun => {
                (self.fence, line) = (Some(Fence::AroundAll), "");
            }
            (_, Some(_)) => (self.fence, self.rows_under) = (Some(Fence::AroundCode), None),
            (_, None) => {
                let word = words.split(' ').next().unwrap_or_default();
                self.rows_under = ROW_WORDS.contains(&word).then_some(indent);
                // A tag that is a word or a cell of its own is being quoted.
                let before =
                    line.strip_suffix(OUTLINE_END).filter(|b| !b.ends_with([' ', '|', '=']));
                (is_end, line) = (before.is_some(), before.unwrap_or(line));
            }
        }
        self.has_begun |= !words.is_empty();
        events.push(Event::Line(line.to_owned()));
        is_end
    }
}
