//! Reads the lines of an outline, and finds its end.

use super::event::Event;
use super::probe::{self, Probe};

#[derive(Debug, Default)]
pub(super) struct LineScanner {
    line: String,
    /// The indentation of the first line. A tag that is indented further is part of a row or of code.
    margin: Option<usize>,
}

pub(super) enum Scanned {
    /// This many bytes, after which the outline goes on.
    Some(usize),
    /// This many, which end it.
    End(usize),
    /// Only more text can tell whether the outline ends here.
    Nothing,
}

impl LineScanner {
    pub fn scan(&mut self, text: &str, is_last: bool, events: &mut Vec<Event>) -> Scanned {
        if self.line.is_empty() {
            match probe::outline_end(text, self.margin, is_last) {
                Probe::Yes(length) => {
                    events.push(Event::OutlineEnd);
                    return Scanned::End(length);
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
        events.push(self.take_line());
        Scanned::Some(rest.len() + 1)
    }

    pub fn finish(&mut self, events: &mut Vec<Event>) {
        if !self.line.is_empty() {
            events.push(self.take_line());
        }
        events.push(Event::OutlineEnd);
    }

    fn take_line(&mut self) -> Event {
        let mut line = std::mem::take(&mut self.line);
        line.truncate(line.trim_end().len());
        if !line.is_empty() {
            self.margin.get_or_insert(line.len() - line.trim_start().len());
        }
        Event::Line(line)
    }
}
