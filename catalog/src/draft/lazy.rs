//! A draft against surfaces of which only some are loaded, and with sources to fetch.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Accepted, Draft, Piece};
use crate::problem::{Problem, Rejection, Rule};
use crate::{Catalog, Fetched, Limits, Shorthand, SourceCall, Surfaces, UrlPolicy};

/// A [`Draft`] that pauses when it needs a surface which is not loaded. Once it has been given the
/// [`missing`](Self::missing) ones it reads the reply again, and goes on where it had stopped. So
/// its verdict is the one that all the surfaces would have led to. It pauses in the same way
/// for the [`wanted`](Self::wanted) calls of its sources.
#[derive(Debug)]
pub struct LazyDraft {
    draft: Draft,
    replay: Replay,
    /// The inputs from the one on that made it pause.
    waiting: VecDeque<Input>,
    missing: Vec<String>,
    wanted: Vec<SourceCall>,
    fed_bytes: usize,
    has_ended: bool,
}

/// What it takes to bring a new draft as far as this one has come.
#[derive(Debug)]
struct Replay {
    catalog: Arc<Catalog>,
    limits: Limits,
    urls: UrlPolicy,
    inputs: VecDeque<Input>,
    reread_bytes: usize,
    stored: Surfaces,
    fetched: Vec<(SourceCall, Fetched)>,
}

#[derive(Debug)]
enum Input {
    Text(String),
    Trust(Vec<String>),
    Allow(Shorthand),
    End,
    Mend,
}

impl Input {
    fn apply(&self, draft: &mut Draft) -> Vec<Piece> {
        match self {
            Self::Text(text) => return draft.feed(text),
            Self::Trust(urls) => draft.trust(urls.iter().cloned()),
            Self::Allow(shorthand) => draft.allow(shorthand.clone()),
            Self::End => draft.end(),
            Self::Mend => return draft.mend().map(|(_, pieces)| pieces).unwrap_or_default(),
        }
        Vec::new()
    }

    fn append_to(self, inputs: &mut VecDeque<Self>) {
        match (inputs.back_mut(), self) {
            // What an outline's preview shows depends on which lines arrived together.
            (Some(Self::Text(text)), Self::Text(more)) if !more.contains('\n') => {
                text.push_str(&more);
            }
            (_, input) => inputs.push_back(input),
        }
    }
}

impl LazyDraft {
    pub fn new(catalog: Arc<Catalog>, stored: Surfaces, limits: Limits, urls: UrlPolicy) -> Self {
        let replay = Replay {
            catalog: catalog.clone(),
            limits: limits.clone(),
            urls: urls.clone(),
            inputs: VecDeque::new(),
            reread_bytes: 0,
            stored: stored.clone(),
            fetched: Vec::new(),
        };
        Self {
            draft: Draft::new(catalog, stored, limits, urls),
            replay,
            waiting: VecDeque::new(),
            missing: Vec::new(),
            wanted: Vec::new(),
            fed_bytes: 0,
            has_ended: false,
        }
    }

    /// See [`Draft::trust`].
    pub fn trust(&mut self, urls: Vec<String>) {
        self.give(Input::Trust(urls));
    }

    /// See [`Draft::allow`].
    pub fn allow(&mut self, shorthand: Shorthand) {
        self.give(Input::Allow(shorthand));
    }

    /// See [`Draft::feed`]. While it is paused it releases nothing.
    pub fn feed(&mut self, chunk: &str) -> Vec<Piece> {
        if self.is_hopeless() {
            return Vec::new();
        }
        self.fed_bytes += chunk.len();
        self.give(Input::Text(chunk.into()))
    }

    /// Ends the reply. Its last checks may find more surfaces missing.
    pub fn end(&mut self) {
        self.give(Input::End);
        self.has_ended = true;
    }

    /// See [`Draft::mend`]. Call it after [`Self::end`], once no surfaces are missing.
    pub fn mend(&mut self) -> Option<(Rejection, Vec<Piece>)> {
        let rejection = self.draft.turn.mendable().filter(|_| !self.is_paused())?;
        self.has_ended = false;
        Some((rejection, self.give(Input::Mend)))
    }

    /// See [`Draft::is_hopeless`].
    pub fn is_hopeless(&self) -> bool {
        self.fed_bytes > self.draft.turn.limits.reply_bytes
    }

    /// The ids of the surfaces to load. It is paused while there are any.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// The calls whose results it waits for.
    pub fn wanted(&self) -> &[SourceCall] {
        &self.wanted
    }

    pub fn is_paused(&self) -> bool {
        !(self.missing.is_empty() && self.wanted.is_empty())
    }

    /// Goes on with the results of all the calls that have been made.
    pub fn supply(&mut self, fetched: Vec<(SourceCall, Fetched)>) -> Vec<Piece> {
        self.replay.fetched = fetched;
        self.resume(self.replay.stored.clone())
    }

    /// Goes on with the same stored surfaces, of which more are loaded now.
    pub fn resume(&mut self, stored: Surfaces) -> Vec<Piece> {
        let replay = &mut self.replay;
        let (catalog, limits) = (replay.catalog.clone(), replay.limits.clone());
        self.draft = Draft::new(catalog, stored.clone(), limits, replay.urls.clone());
        self.draft.use_fetches(replay.fetched.clone());
        // Their pieces have been released.
        replay.inputs.iter().for_each(|input| drop(input.apply(&mut self.draft)));
        replay.reread_bytes += self.fed_bytes;
        replay.stored = stored;
        self.missing.clear();
        self.wanted.clear();
        self.advance()
    }

    pub fn finish(mut self) -> Result<Accepted, Rejection> {
        self.end();
        if self.is_paused() {
            let message = "it needs surfaces or data that are not loaded";
            self.draft.turn.report([Problem::new(Rule::Surface, message)]);
        }
        self.draft.verdict()
    }

    fn give(&mut self, input: Input) -> Vec<Piece> {
        if !self.has_ended {
            input.append_to(&mut self.waiting);
        }
        self.advance()
    }

    fn advance(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while !self.is_paused()
            && let Some(input) = self.waiting.pop_front()
        {
            let released = input.apply(&mut self.draft);
            self.missing = self.replay.widen(self.draft.turn.missing());
            // Without its surface, a source would be called with the wrong inputs.
            if self.missing.is_empty() {
                self.wanted = self.draft.turn.fetches.wanted.take();
            }
            if self.is_paused() {
                self.waiting.push_front(input);
                break;
            }
            input.append_to(&mut self.replay.inputs);
            pieces.extend(released);
        }
        pieces
    }
}

impl Replay {
    /// Asks for all surfaces once reading the reply again has cost more than loading them would.
    fn widen(&self, missing: Vec<String>) -> Vec<String> {
        let unloaded_bytes = || self.stored.unloaded().map(|(_, bytes)| bytes).sum();
        if !missing.is_empty() && self.reread_bytes > unloaded_bytes() {
            return self.stored.unloaded_ids();
        }
        missing
    }
}
