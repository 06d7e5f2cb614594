//! One reply of an agent, checked while it is being written.

mod lazy;
mod output;
mod trust;
mod turn;

use std::sync::Arc;

use crate::problem::{Problem, Rejection, Rule};
use crate::reader::{Event, Reader};
use crate::{Catalog, Fetched, Limits, Shorthand, SourceCall, Surfaces, UrlPolicy};
use turn::Turn;

pub use lazy::LazyDraft;
pub use output::{Accepted, Piece};

/// Reads a reply against the stored surfaces, which it never changes. If it is rejected or
/// abandoned, [`Surfaces::restore`] undoes what was released.
#[derive(Debug)]
pub struct Draft {
    reader: Reader,
    turn: Turn,
    text: String,
    /// The bytes that the reply may still have. `None` once it has had too many.
    room: Option<usize>,
    /// Whether what is being read is the agent's answer to [`Draft::mend`].
    is_mending: bool,
}

impl Draft {
    pub fn new(catalog: Arc<Catalog>, stored: Surfaces, limits: Limits, urls: UrlPolicy) -> Self {
        Self {
            reader: Reader::default(),
            room: Some(limits.reply_bytes),
            turn: Turn::new(catalog, stored, limits, urls),
            text: String::new(),
            is_mending: false,
        }
    }

    /// Allows more URLs, as when a tool has answered in the middle of the reply.
    pub fn trust(&mut self, urls: impl IntoIterator<Item = String>) {
        self.turn.trust.policy.trust(urls);
    }

    /// Sets the views and tool results that the rest of the reply may refer to.
    pub fn allow(&mut self, shorthand: Shorthand) {
        self.turn.shorthand = shorthand;
    }

    /// Gives the results of the calls that the reply's `Source` lines make.
    fn use_fetches(&mut self, made: Vec<(SourceCall, Fetched)>) {
        self.trust(made.iter().flat_map(|(_, fetched)| fetched.urls.clone()));
        self.turn.fetches.made = made;
    }

    /// Reads the next chunk. The components that it completes travel in one message. After a
    /// problem no more UI is released, but reading goes on, to report all problems in one round.
    pub fn feed(&mut self, chunk: &str) -> Vec<Piece> {
        let Some(room) = self.room else { return Vec::new() };
        let events = self.reader.feed(&chunk[..chunk.floor_char_boundary(room)]);
        self.apply(events);
        self.room = room.checked_sub(chunk.len());
        if self.room.is_none() {
            let limit = self.turn.limits.reply_bytes;
            let message = format!("the reply is longer than {limit} bytes; say and show less");
            self.turn.report([Problem::new(Rule::Limit, message)]);
        }
        self.turn.take_pieces()
    }

    /// Whether the reply is over its size limit, so that the agent should be stopped now.
    pub fn is_hopeless(&self) -> bool {
        self.room.is_none()
    }

    /// Ends the reply. If its only faults are lines of outlines, gives those, and the pieces that
    /// were not yet released. What is fed next is then an edit that mends them, whose prose is
    /// left out, while the client keeps what it has.
    pub fn mend(&mut self) -> Option<(Rejection, Vec<Piece>)> {
        self.end();
        let rejection = self.turn.mendable()?;
        (self.reader, self.is_mending) = (Reader::default(), true);
        Some((rejection, self.turn.take_pieces()))
    }

    pub fn finish(mut self) -> Result<Accepted, Rejection> {
        self.end();
        self.verdict()
    }

    fn end(&mut self) {
        if !self.is_hopeless() {
            let events = self.reader.finish();
            self.apply(events);
            self.turn.end();
        }
    }

    fn verdict(self) -> Result<Accepted, Rejection> {
        if self.is_hopeless() {
            return Err(self.turn.into_rejection());
        }
        self.turn.finish(self.text)
    }

    fn apply(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Prose(_) if self.is_mending => {}
                Event::Prose(text) => {
                    self.text.push_str(&text);
                    self.turn.say(text);
                }
                Event::Components(surface_id) => self.turn.begin_components(surface_id),
                Event::Component(component) => self.turn.component(component),
                Event::Message(message) => self.turn.message(message),
                Event::Broken(cause) => self.turn.broken(cause),
                Event::Outline(tag) => self.turn.begin_outline(tag),
                Event::Line(line) => self.turn.line(line),
                Event::OutlineEnd => self.turn.end_outline(),
            }
        }
    }
}
