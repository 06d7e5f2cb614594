//! Keeps thinking out of the answer when a server leaves it in the model's text.

const TAGS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<thought>", "</thought>")];
const OPEN: &str = TAGS[0].0;
const CLOSE: &str = TAGS[0].1;

/// Whether a response may begin in the middle of its thinking. It does if the model's chat
/// template writes the opening tag, since that is then part of the prompt.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unopened {
    Never,
    /// The text streams, and is taken back if a closing tag starts or ends a line.
    Possible,
    /// The text streams, and is taken back at any closing tag.
    Likely,
    /// The text is held back until a closing tag, or until the response ends without one.
    Expected,
}

/// What one model's responses have shown of how it thinks.
#[derive(Default)]
pub(super) struct ThinkingHabit {
    should_hold: bool,
    has_held_in_vain: bool,
    /// Whether it is known to leave out the opening tag.
    leaves_unopened: bool,
}

impl ThinkingHabit {
    pub fn of(model: &str) -> Self {
        let name = model.to_lowercase();
        let should_hold = ["deepseek-r1", "qwq", "thinking"].iter().any(|part| name.contains(part));
        Self { should_hold, has_held_in_vain: false, leaves_unopened: should_hold }
    }

    pub fn unopened(&self) -> Unopened {
        match self {
            Self { should_hold: true, .. } => Unopened::Expected,
            Self { leaves_unopened: true, .. } => Unopened::Likely,
            _ => Unopened::Possible,
        }
    }

    /// A model that thinks in tags may leave out the first. One that also answers without
    /// thinking is not held again until it does leave it out, since held text does not stream.
    pub fn learn(&mut self, filter: &ThinkFilter) {
        match filter.found {
            Found::Nothing => {}
            Found::Answer => self.has_held_in_vain |= std::mem::take(&mut self.should_hold),
            Found::Thinking => self.should_hold |= !self.has_held_in_vain,
            Found::UnopenedThinking => (self.should_hold, self.leaves_unopened) = (true, true),
        }
    }
}

/// What a response began with.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    Answer,
    Thinking,
    UnopenedThinking,
}

pub(super) struct ThinkFilter {
    place: Place,
    unopened: Unopened,
    held: String,
    /// How much of `held` is known to hold no closing tag.
    searched: usize,
    follows_newline: bool,
    /// In the text that has been let through.
    backticks: usize,
    found: Found,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    /// Until this tag.
    Thinking(&'static str),
    Answer,
}

/// What a piece of text turned out to be.
#[derive(Default)]
pub(super) struct Filtered {
    /// Whether all the text that was let through before was thinking.
    pub takes_back: bool,
    pub answer: String,
}

impl ThinkFilter {
    pub fn new(unopened: Unopened) -> Self {
        Self {
            place: Place::Start,
            unopened,
            held: String::new(),
            searched: 0,
            follows_newline: true,
            backticks: 0,
            found: Found::Nothing,
        }
    }

    /// The server sends thinking apart from the text, so there is none to wait for.
    pub fn expect_none_unopened(&mut self) {
        self.unopened = Unopened::Never;
    }

    pub fn push(&mut self, piece: &str) -> Filtered {
        self.held.push_str(piece);
        let mut filtered = Filtered::default();
        loop {
            let thinking_ends = match self.place {
                Place::Start => {
                    self.held.drain(..self.held.len() - self.held.trim_start().len());
                    let opened = TAGS.iter().find(|(open, _)| self.held.starts_with(open));
                    self.place = match opened {
                        Some((_, close)) => Place::Thinking(close),
                        None if TAGS.iter().any(|(open, _)| open.starts_with(&self.held)) => break,
                        None => Place::Answer,
                    };
                    if self.found == Found::Nothing {
                        self.found = if opened.is_some() { Found::Thinking } else { Found::Answer };
                    }
                    continue;
                }
                Place::Thinking(close) => self.end_of(close),
                Place::Answer if self.unopened == Unopened::Expected => self.end_of(CLOSE),
                Place::Answer => self.scan_answer(&mut filtered.answer),
            };
            let Some(end) = thinking_ends else { break };
            if self.place == Place::Answer {
                self.found = Found::UnopenedThinking;
                filtered = Filtered { takes_back: true, answer: String::new() };
            }
            self.held.drain(..end);
            (self.place, self.unopened, self.searched) = (Place::Start, Unopened::Never, 0);
        }
        filtered
    }

    fn end_of(&mut self, tag: &str) -> Option<usize> {
        let from = self.searched;
        self.searched = self.held.floor_char_boundary(self.held.len().saturating_sub(tag.len()));
        let mut places = self.held[from..].match_indices(tag).map(|(at, _)| from + at);
        places.find(|at| self.place != Place::Answer || !self.is_code(*at)).map(|at| at + tag.len())
    }

    /// Whether this place in `held` is in a fence or between backticks, where a tag is only quoted.
    fn is_code(&self, at: usize) -> bool {
        (self.backticks + self.held[..at].matches('`').count()) % 2 == 1
    }

    /// Moves the answer's text on, or finds the end of thinking that was never opened.
    fn scan_answer(&mut self, answer: &mut String) -> Option<usize> {
        let mut free = self.held.len();
        for (at, _) in self.held.match_indices('<') {
            let (before, rest) = self.held.split_at(at);
            let starts_line = before.ends_with('\n') || (at == 0 && self.follows_newline);
            let is_end = |after: &str| {
                let stands_out = starts_line || after.starts_with(['\n', '\r']);
                (stands_out || self.unopened == Unopened::Likely) && !self.is_code(at)
            };
            if self.unopened == Unopened::Never || rest.starts_with(OPEN) {
                self.unopened = Unopened::Never;
                break;
            } else if rest.strip_prefix(CLOSE).is_some_and(is_end) {
                return Some(at + CLOSE.len());
            } else if CLOSE.starts_with(rest) || OPEN.starts_with(rest) {
                free = at;
                break;
            }
        }
        if free > 0 {
            self.follows_newline = self.held[..free].ends_with('\n');
            self.backticks += self.held[..free].matches('`').count();
            answer.push_str(self.held.drain(..free).as_str());
        }
        None
    }

    /// The rest of the answer, once the response is whole.
    pub fn finish(self) -> String {
        if matches!(self.place, Place::Thinking(_)) { String::new() } else { self.held }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The answer, and whether anything else was ever let through.
    fn filter<'t>(unopened: Unopened, pieces: impl Iterator<Item = &'t str>) -> (String, bool) {
        let (mut filter, mut shown, mut has_leaked) =
            (ThinkFilter::new(unopened), String::new(), false);
        for piece in pieces {
            let Filtered { takes_back, answer } = filter.push(piece);
            has_leaked |= takes_back && !std::mem::take(&mut shown).is_empty();
            shown += &answer;
        }
        (shown + &filter.finish(), has_leaked)
    }

    #[test]
    fn a_model_is_held_back_only_while_that_is_likely_to_hide_thinking() {
        let mut habit = ThinkingHabit::of("local");
        for (response, is_held_next) in [
            ("Yes", false),
            ("<think>Hm</think>Yes", true),
            ("", true),
            ("Yes", false),
            ("<think>Hm</think>Yes", false),
            ("Hm\n</think>Yes", true),
        ] {
            let mut filter = ThinkFilter::new(habit.unopened());
            filter.push(response);
            habit.learn(&filter);
            assert_eq!(habit.should_hold, is_held_next, "{response}");
        }
    }

    #[test]
    fn thinking_is_removed_wherever_the_stream_is_cut() {
        use Unopened::{Expected, Likely, Never, Possible};
        let fenced = "Example:\n```\n</think>\n```\nThat is the tag.";
        let quoting = "It ends with `</think>`, as in:\n<think>\nÅ\n</think>\n";
        for (unopened, text, answer, may_leak) in [
            (Never, "\n<think>Å <a2ui-json>[</think>\n\nYes < no", "Yes < no", false),
            (
                Possible,
                "<think>a</think><thinking>b</thinking>Yes\n</think>",
                "Yes\n</think>",
                false,
            ),
            (Possible, "<think>Never closed", "", false),
            (Possible, "<thin", "<thin", false),
            (Possible, "Å <a2ui-json>\n</think>Yes", "Yes", true),
            (Possible, "Å.</think>\nYes", "Yes", true),
            (Possible, quoting, quoting, false),
            (Possible, fenced, fenced, false),
            (Expected, fenced, fenced, false),
            (Likely, "Å `b`</think>Yes", "Yes", true),
            (Expected, "Å.</think>Yes", "Yes", false),
            (Expected, "<think>Å</think>Yes", "Yes", false),
            (Expected, "No thinking at all", "No thinking at all", false),
            (Never, "Å\n</think>\nYes", "Å\n</think>\nYes", false),
        ] {
            let halves = text.char_indices().map(|(cut, _)| vec![&text[..cut], &text[cut..]]);
            for pieces in halves.chain([text.split_inclusive(|_| true).collect()]) {
                let (shown, has_leaked) = filter(unopened, pieces.iter().copied());
                assert_eq!(shown, answer, "{pieces:?}");
                assert!(may_leak || !has_leaked, "{pieces:?}");
            }
        }
    }
}
